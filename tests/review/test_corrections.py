"""Corrected transcripts: from the page to the suite, and from there to runs, reports and new questions."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest
from review.client import lines
from support.sound import tone, write_wav

import otoscope
from otoscope.authoring.annotate.annotation import Annotation, Segment
from otoscope.authoring.annotate.stored import is_edited, store
from otoscope.core.errors import InputError
from otoscope.core.span import Span
from otoscope.core.transcript import Origin
from otoscope.suites.read import read_suite
from otoscope.suites.transcription import read_items
from otoscope.suites.write import write_suite

TURNS = [
    {"speaker": "a", "start": 0, "end": 1, "text": "hello there"},
    {"speaker": "b", "start": 1, "end": 2, "text": "the code is tambourine", "doubtful": True},
    {"speaker": "a", "start": 3, "end": 4, "text": "thank you"},
]
RIGHT = "the code is tangerine"
SAID = [
    "shall we move the launch to march",
    "i would rather wait until testing ends",
    "our budget is only three thousand hounds",
    "somebody should ring the printers this afternoon",
    "the green folder went missing on friday",
    "nobody told me about any new deadline",
]


@pytest.fixture
def make(project):
    write_wav(project.folder / "call.wav", tone(300, 4))

    def suite(**fields):
        asked = [("q1", "What is the code?", "tangerine", [1, 2]), ("q2", "How does it end?", "thanks", [3, 4])]
        rows = [{"id": i, "question": q, "answer": a, "evidence": {"audio": [e]}} for i, q, a, e in asked]
        return project.write("suite.jsonl", [row | {"audio": "call.wav"} | fields for row in rows])

    return suite


def opened(page, item="q1"):
    return page.get(f"tasks/{page.item(item)['transcript']['key']}")


def correct(page, action, item="q1", **edit):
    done = page.decide(opened(page, item), edit={"action": action} | edit)
    assert done.status == 200, done.body


def check(page, item="q1"):
    page.listen(opened(page, item)["media"])
    correct(page, "check", item)


def states(page):
    return {task["id"]: task["state"] for task in page.overview()["tasks"] if task["id"]}


def test_a_machines_words_are_a_reference_only_once_checked_and_are_scored_against_it(project, make, review):
    suite, page, shown = make(asr_transcript=TURNS), review(), []

    def run(out):
        shown.clear()
        model = lambda request: shown.append(str(request)) or "tangerine"  # noqa: E731
        return otoscope.run(suite, model=model, conditions=["oracle", "asr"], out=out, grader="rules").summary

    correct(page, "words", at=1, text=RIGHT)
    outdated, partly = (problem.message for problem in read_suite(suite).problems)
    assert "'q1': depends on a turn that was corrected" in outdated and "partly corrected" in partly
    summary = run("partly")
    assert not any("tangerine" in text for text in shown)
    assert summary["transcripts"]["machine"] == 1 and "wer" not in summary["conditions"]["asr"]
    assert page.decide(opened(page), edit={"action": "check"}).json["code"] == "listen"
    check(page)
    summary = run("checked")
    assert [sum(word in text for text in shown) for word in (RIGHT, "tambourine")] == [2, 2]
    assert summary["conditions"]["asr"]["wer"] == pytest.approx(1 / 8)
    assert summary["transcripts"] == {"given": 0, "corrected": 0, "checked": 1, "machine": 0, "machine_as_reference": 0}
    assert "A person has checked the transcript of 1 recording" in project.otoscope("report", "checked").out
    assert "A person has checked" in (project.folder / "checked/report.html").read_text("utf-8")
    assert read_items(suite, "transcribe").items[0].transcript.words == f"hello there {RIGHT} thank you"
    assert lines(suite)["q1"]["asr_transcript"] == TURNS
    write_suite(copy := project.folder / "export/suite.jsonl", read_suite(suite).items)
    assert read_suite(copy).items[0].transcript.origin is Origin.CHECKED
    correct(page, "uncheck")
    assert read_suite(suite).items[0].transcript is None


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("call.whisper.txt", "hello"),
        ("call.json", json.dumps({"text": "hello", "segments": [{"start": 0, "end": 1, "text": "hello"}]})),
        ("call.json", json.dumps([{"start": 0, "end": 1, "text": "hello", "words_by": "whisper"}])),
    ],
)
def test_a_machines_file_that_is_given_as_the_reference_stays_a_machines(project, make, review, name, content):
    (project.folder / name).write_text(content)
    suite = make(transcript=name)
    assert read_suite(suite).items[0].transcript.origin is Origin.MACHINE
    correct(review(), "words", at=0, text="hullo")
    transcript = read_suite(suite).items[0].transcript
    assert (transcript.words, transcript.origin) == ("hullo", Origin.MACHINE)
    assert (project.folder / name).read_text() == content


def test_only_items_on_a_changed_turn_go_back_and_undo_restores_them_after_a_restart(make, review):
    suite, page = make(transcript=TURNS), review()
    page.vote("q1"), page.vote("q2")
    assert list(states(page).items()) == [("call.wav", "doubtful"), ("q1", "accepted"), ("q2", "accepted")]
    stale = page.item("q1")
    correct(page, "words", at=1, text=RIGHT)
    assert page.decide(stale, action="accept").status == 409
    page.server.close()
    page = review()
    assert [row["tags"]["review"] for row in lines(suite).values()] == ["unreviewed", "accepted"]
    why = page.item("q1")["outdated"]
    assert (why["reasons"], why["was"][0]["text"], why["now"][0]["text"]) == (["evidence"], TURNS[1]["text"], RIGHT)
    correct(page, "undo")
    assert lines(suite)["q1"]["tags"]["review"] == "accepted"
    assert read_suite(suite).items[0].transcript.origin is Origin.GIVEN


def test_a_new_vote_starts_over_and_a_rejected_item_stays_out(make, review):
    suite, page, other = make(transcript=TURNS), review(), review(reviewer="reviewer-2")
    page.vote("q1"), page.vote("q2", "reject")
    correct(page, "words", at=1, text=RIGHT), correct(page, "words", at=2, text="bye")
    assert other.vote("q1", answer="a tangerine").status == 200
    assert states(other) == {"call.wav": "doubtful", "q1": "edited", "q2": "check"}
    assert list(lines(suite)) == ["q1"]
    assert "reviewer-1's" in other.decide(opened(other), edit={"action": "undo"}).json["message"]
    other.post("undo", {})
    assert (states(other)["q1"], lines(suite)["q1"]["tags"]["review"]) == ("outdated", "unreviewed")


def test_a_verdict_that_only_a_tag_holds_lapses_and_returns(make, review):
    suite, page = make(transcript=TURNS, tags={"review": "accepted"}), review()
    correct(page, "speaker", at=1, speaker="a")
    assert [row["tags"]["review"] for row in lines(suite).values()] == ["unreviewed", "accepted"]
    correct(page, "undo")
    assert lines(suite)["q1"]["tags"] == {"review": "accepted"}


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({"options": ["Nobody", 'The speaker who says "is tambourine"'], "answer": "Nobody"}, "outdated"),
        ({"options": ["Nobody", "说“is tambourine”的人"], "answer": "Nobody"}, "outdated"),
        ({"answer": 'Whoever says "is tambourine"'}, "outdated"),
        ({"answer": None, "rubric": ['Repeats "is tambourine"']}, "outdated"),
        ({"options": ["Nobody", 'The speaker who says "hello there"'], "answer": "Nobody"}, "accepted"),
        ({"answer": None, "fields": {"code": "thanks"}}, "accepted"),
    ],
)
def test_a_quotation_sends_an_item_back_wherever_it_stands(make, review, fields, state):
    make(transcript=TURNS, tags={"review": "accepted"}, **fields)
    correct(page := review(), "words", at=1, text=RIGHT)
    assert states(page)["q2"] == state
    assert state == "accepted" or [turn["text"] for turn in page.item("q2")["outdated"]["now"]] == [RIGHT]


def test_an_accepted_fact_stays_in_the_suite_while_outdated_and_each_file_is_counted(project, make, review):
    first, second = lines(suite := make(transcript=TURNS)).values()
    fact = first | {"tags": {"set_aside": "similar words are said"}}
    project.write("suite.jsonl", [second])
    aside = project.write("suite.set-aside.jsonl", [fact | {"id": name} for name in ("q1", "q3", "q4")])
    (page := review()).vote("q1"), page.vote("q4", "reject")
    correct(page, "words", at=1, text=RIGHT)
    for each in (page, review()):
        assert (list(lines(suite)), list(lines(aside)), states(each)["q1"]) == (["q2", "q1"], ["q3"], "outdated")
        assert [task["id"] for task in each.overview()["tasks"] if task.get("aside")] == ["q3"]
        counts = [line.rpartition(": ")[2] for line in each.server.mode.closing_words()[:3]]
        assert counts == ["2 unreviewed, 0 accepted, 0 edited, 0 disputed", "1", "1"]
    assert project.otoscope("check", suite).status == 0
    page.post("undo", {}), page.post("undo", {})
    assert list(lines(suite)) == ["q2"]


def test_an_item_that_names_a_speaker_follows_the_name(make, review):
    make(transcript=[TURNS[0] | {"speaker": "Ann"}], question="What does Ann say?")
    (page := review()).vote("q1")
    correct(page, "rename", old="Ann", new="Agent")
    assert page.item("q1")["outdated"]["reasons"] == ["name"]
    correct(page, "undo")
    assert states(page)["q1"] == "accepted"


@pytest.mark.parametrize(
    ("name", "content", "written"),
    [
        ("nemo.jsonl", '{"audio_filepath": "call.wav", "text": "a tambourine"}\n', "nemo.jsonl"),
        ("clips.csv", "audio,sentence\ncall.wav,a tambourine\n", "clips.reviewed.jsonl"),
    ],
)
def test_a_suite_without_questions_has_its_references_corrected(project, make, review, name, content, written):
    (project.folder / name).write_text(content)
    (task,) = (page := review(name)).tasks()
    assert page.decide(task, edit={"action": "words", "at": 0, "text": "a tangerine"}).status == 200
    assert "--task transcribe" in page.server.mode.closing_words()[-1]
    run = otoscope.run(written, task="transcribe", model=lambda request: "a tambourine", out="out")
    assert (run.summary["conditions"]["audio"]["wer"], run.summary["transcripts"]["corrected"]) == (0.5, 1)
    assert list(project.results()) == [("call", "audio")]


def test_a_second_tab_overwrites_nothing(make, review):
    make(transcript=TURNS)
    page, other = review(), review()
    stale = opened(other)
    correct(page, "join", at=0)
    assert other.decide(stale, edit={"action": "words", "at": 1, "text": "lost"}).status == 409
    assert [turn["text"] for turn in opened(other)["turns"]] == ["hello there the code is tambourine", "thank you"]


def test_plain_text_in_a_csv_suite_is_corrected_in_its_copy(project, make, review):
    source = project.folder / "sheet.csv"
    content = "id,audio,question,answer,transcript\nq1,call.wav,Code?,tangerine,the code is tambourine\n"
    source.write_text(content)
    correct(review("sheet.csv"), "words", at=0, text=RIGHT)
    assert review("sheet.csv").item("q1")["outdated"]["reasons"] == ["answer"]
    transcript = read_suite(project.folder / "sheet.reviewed.jsonl").items[0].transcript
    assert (transcript.words, transcript.origin, source.read_text()) == (RIGHT, Origin.CORRECTED, content)


def test_a_stretch_is_corrected_and_checked_alone(project, make, review):
    first, second = lines(make(asr_transcript=TURNS)).values()
    suite = project.write("suite.jsonl", [first | {"audio_start": 1, "audio_end": 2.5}, second])
    correct(page := review(), "words", at=0, text=RIGHT)
    check(page)
    part, whole = read_suite(suite).items
    assert ([(turn.text, turn.span) for turn in part.transcript.turns], whole.transcript) == (
        [(RIGHT, Span(0, 1))],
        None,
    )
    suite.write_text(suite.read_text().replace('"audio_end": 2.5', '"audio_end": 4'))
    assert "made for another audio_start and audio_end" in read_suite(suite).problems[0].message


def test_an_item_written_later_and_a_suite_generated_anew_get_the_corrections(make, review):
    suite, page = make(transcript=TURNS), review()
    correct(page, "words", at=1, text=RIGHT)
    new = page.get(f"tasks/{page.item('q1')['new_key']}")
    page.listen(new["media"])
    page.decide(new, version="token", action="accept", form={"question": "Which?", "answer": "tangerine"})
    assert states(page)["call-q1"] == "accepted"
    assert [RIGHT in item.transcript.words for item in read_suite(suite)] == [True] * 3
    make(transcript=TURNS), review()
    assert [RIGHT in item.transcript.words for item in read_suite(suite)] == [True] * 2


def test_new_questions_rest_on_confirmed_and_corrected_turns(project, review):
    for name, doubts in (("a", {2}), ("b", range(6))):
        write_wav(path := project.folder / f"{name}.wav", tone(300, 25))
        turns = [Segment(Span(4 * n + 1, 4 * n + 4), t, "xy"[n % 2], doubtful=n in doubts) for n, t in enumerate(SAID)]
        clip = Annotation(
            name=name, recording=path, source=path, span=Span(0, 25), segments=tuple(turns), words_by="asr"
        )
        store(clip, project.folder / "notes")
    original = (project.folder / "notes/transcripts/a.seglst.json").read_bytes()

    def build(out):
        assert project.otoscope("build", "questions", "notes", "--out", out, "--unbalanced").status == 0
        return read_suite(project.folder / out).items

    assert not any(span.overlap(Span(9, 12)) for item in build("suite.jsonl") for span in item.evidence.audio)
    page = review()
    listed = page.overview()["tasks"]
    assert [(task["id"], task["doubts"]) for task in listed[:2]] == [("a.wav", 1), ("b.wav", 6)]
    correct(page, "words", listed[2]["id"], at=2, text="our budget is only three thousand pounds")
    correct(page, "confirm", listed[2]["id"], at=2)
    assert any("otoscope build questions notes --out " in line for line in page.server.mode.closing_words())
    items = build("suite.jsonl")
    assert any(Span(9, 12) in item.evidence.audio for item in items)
    assert not any("hounds" in item.question + str(item.options) or item.transcript for item in items)
    assert "outdated" not in states(page).values()
    check(page, items[0].id)
    item = build("other.jsonl")[0]
    assert "pounds" in item.transcript.words and "hounds" in item.asr_transcript.words
    assert is_edited(project.folder / "notes", "a") and not is_edited(project.folder / "notes", "b")
    assert (project.folder / "notes/transcripts/a.seglst.json").read_bytes() == original


def test_stored_corrections_are_read_and_can_be_undone(project, review):
    shutil.copytree(Path(__file__).parents[1] / "stored/v1/corrected", project.folder, dirs_exist_ok=True)
    transcript = read_suite(suite := project.folder / "suite.jsonl").items[0].transcript
    assert (transcript.turns[1].text, transcript.turns[1].speaker, transcript.origin) == (RIGHT, "caller", "checked")
    page = review()
    assert states(page) == {"call.flac": "checked", "q1": "outdated", "q2": "accepted"}
    for _ in range(3):
        correct(page, "undo")
    assert states(page) == {"call.flac": "doubtful", "q1": "accepted", "q2": "accepted"}
    (path,) = project.folder.glob("suite.transcripts/*.json")
    path.write_text(path.read_text().replace('"format": 1', '"format": 2'))
    assert "upgrade Otoscope" in read_suite(suite).problems[0].message


def test_taking_a_check_back_brings_back_the_doubts_that_only_it_had_settled(make, review):
    make(asr_transcript=[turn | {"doubtful": True} for turn in TURNS])
    correct(page := review(), "confirm", at=0)
    check(page)
    correct(page, "words", at=1, text=RIGHT), correct(page, "speaker", at=2, speaker="b"), correct(page, "uncheck")
    assert [turn["doubtful"] for turn in opened(page)["turns"]] == [False, True, False]


def test_an_item_goes_back_while_its_turn_is_doubtful_again(make, review):
    make(asr_transcript=TURNS)
    correct(page := review(), "confirm", at=1)
    page.vote("q1"), page.vote("q2")
    correct(page, "undo")
    assert (states(page)["q1"], states(page)["q2"]) == ("outdated", "accepted")
    correct(page, "confirm", at=1)
    assert states(page)["q1"] == "accepted"


def test_a_review_refuses_corrections_that_are_missing_or_of_another_recording(project, make, review):
    make(transcript=TURNS, transcript_corrections="elsewhere/settings.json")
    with pytest.raises(InputError, match=r"'q1'.*settings.json.*remove transcript_corrections"):
        review()
    suite = make(transcript=TURNS)
    correct(review(), "words", at=1, text=RIGHT)
    shutil.copy(project.folder / "call.wav", project.folder / "other.wav")
    first, second = lines(suite).values()
    project.write("suite.jsonl", [first, second | {"audio": "other.wav"}])
    with pytest.raises(InputError, match=r"'q2'.*corrects the transcript of call.wav"):
        review()


def test_a_recording_with_a_long_chinese_name_is_corrected(project, make, review):
    (project.folder / "call.wav").rename(project.folder / (name := "话" * 80 + ".wav"))
    make(transcript=TURNS, audio=name)
    correct(review(), "words", at=1, text=RIGHT)


def annotated(project, said=SAID, **by):
    write_wav(path := project.folder / "a.wav", tone(300, 25))
    turns = tuple(Segment(Span(4 * n + 1, 4 * n + 4), text, "xy"[n % 2]) for n, text in enumerate(said))
    store(
        Annotation(name="a", recording=path, source=path, span=Span(0, 25), segments=turns, **by),
        project.folder / "notes",
    )
    return project.otoscope("build", "questions", "notes", "--out", "suite.jsonl", "--unbalanced")


def test_unreviewed_questions_on_a_persons_transcript_give_way_once_it_is_corrected(project, review):
    annotated(project)
    first = next(iter(lines(suite := project.folder / "suite.jsonl")))
    correct(page := review(), "words", first, at=2, text="our budget is only three thousand pounds")
    annotated(project)
    assert not any("hounds" in item.question + str(item.options) for item in read_suite(suite))
    assert "outdated" not in states(page).values()


def test_corrections_that_hide_a_newer_annotation_are_named(project, review):
    annotated(project, words_by="asr")
    correct(review(), "words", next(iter(lines(project.folder / "suite.jsonl"))), at=0, text="shall we move it")
    assert "has changed since" not in annotated(project, words_by="asr").err
    assert "has changed since it was corrected" in annotated(project, SAID[::-1], words_by="asr").err


def test_questions_are_built_from_annotations_that_cannot_be_written(project, review, monkeypatch):
    """Permissions do not hold for root, so they are played."""
    mkdir, access = Path.mkdir, os.access

    def refusing(path, *args, **options):
        if path.name == "corrections":
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        mkdir(path, *args, **options)

    monkeypatch.setattr(Path, "mkdir", refusing)
    monkeypatch.setattr(
        os, "access", lambda path, mode: (Path(path).name, mode) != ("notes", os.W_OK) and access(path, mode)
    )
    assert annotated(project, words_by="asr").status == 0
    correct(review(), "words", next(iter(lines(project.folder / "suite.jsonl"))), at=0, text="shall we move it")
    assert "used as corrected" in annotated(project, words_by="asr").err
