"""Accepting, editing, rejecting and writing items, and the suite file that results."""

import json
import stat

import openpyxl
import pytest
from review.client import lines
from support.sound import tone, write_wav

import otoscope


@pytest.fixture
def suite(project, rows):
    return project.write("suite.jsonl", rows)


def test_an_item_stays_unreviewed_until_its_evidence_was_heard(suite, review):
    page, before = review(), suite.read_bytes()
    task = page.item("q1")
    assert page.decide(task, action="accept").json["code"] == "listen"
    page.listen(task["media"], [[2, 4]])
    assert page.decide(task, action="accept").status == 403
    assert suite.read_bytes() == before
    page.listen(task["media"], [[1, 1.5]])
    assert page.decide(task, action="accept").status == 200
    assert lines(suite)["q1"]["tags"] == {"made_by": "rules", "review": "accepted", "reviewed_by": "reviewer-1"}
    assert page.decide(page.item("q3"), action="accept").status == 403, "without evidence, all must be heard"


def test_rejecting_needs_no_listening_and_new_evidence_spares_hearing_the_whole(suite, review):
    page = review()
    assert page.decide(page.item("q1"), action="reject").status == 200
    page.listen((task := page.item("q3"))["media"], [[3, 4]])
    assert page.decide(task, action="accept", form=task["form"] | {"evidence": {"audio": [[3, 4]]}}).status == 200


def test_what_a_reviewer_heard_outlasts_a_restart_but_not_a_new_recording(project, suite, review):
    page = review()
    page.listen((task := page.item("q1"))["media"])
    assert review(reviewer="reviewer-2").decide(task, action="accept").status == 403
    assert review().decide(task, action="accept").status == 200
    write_wav(project.folder / "call.wav", tone(300, 5))
    assert review().decide(page.item("q2"), action="accept").status == 403


def test_drafts_are_marked_and_counted_and_the_next_command_comes_last(project, suite, review):
    page = review()
    for name in ("q1", "q2"):
        page.post(f"drafts/{page.item(name)['key']}", {"revision": 0, "draft": {"note": "unsure"}})
    assert [task["id"] for task in page.vote("q1").json["tasks"] if task["draft"]] == ["q2"]
    *_, drafts, command = page.server.mode.closing_words()
    assert "1 draft is not in the suite" in drafts and command.startswith(f"Next: otoscope diagnose {suite} --model")


def test_moving_the_evidence_does_not_spare_hearing_the_old(suite, review):
    page = review()
    task = page.item("q1")
    page.listen(task["media"], [[3, 4]])
    assert page.decide(task, action="accept", form=task["form"] | {"evidence": {"audio": [[3, 4]]}}).status == 403


def test_no_more_listening_is_believed_than_there_was_time_for(suite, review):
    now = [0]
    page = review(clock=lambda: now[0])
    assert [page.vote("q3").status for _ in range(3)] == [403] * 3
    now[0] = 1
    assert page.vote("q3").status == 403
    now[0] = 2
    assert page.vote("q3").status == 200


def test_an_edit_changes_its_fields_and_nothing_else(project, rows, review):
    odd = (
        '{"audio":"call.wav","Question":"Price?","standard_answer":1.50,"extra":{"kept":[0.10]},"review":"unreviewed"}'
    )
    untouched = '{"id":"z",  "audio":"call.wav","question":"Who?","answer":"x"}'
    suite = project.folder / "suite.jsonl"
    suite.write_text(f"{odd}\n{untouched}\n")
    suite.chmod(0o600)
    derived = otoscope.load_suite(suite)[0].id
    assert review().vote(derived, question="价格是多少？", evidence={"audio": [[0.5, 2.25]]}).status == 200
    first, second = suite.read_text("utf-8").splitlines()
    assert second == untouched and '"standard_answer": 1.50, "extra": {"kept": [0.10]}, "review": "edited"' in first
    item = otoscope.load_suite(suite)[0]
    assert (item.id, item.question, item.answer) == (derived, "价格是多少？", "1.50")
    assert item.evidence.audio[0].end == 2.25 and stat.S_IMODE(suite.stat().st_mode) == 0o600


def test_the_answer_and_the_kinds_follow_edited_options(suite, review):
    options = [{"text": "无法判断", "kind": "unknown"}, {"text": "来电者", "kind": "wrong_speaker"}, {"text": "客服"}]
    assert review().vote("q2", options=options, right=2).status == 200
    item = otoscope.load_suite(suite)[1]
    assert (item.answer, item.target.option_kinds) == ("客服", ("unknown", "wrong_speaker", "correct"))


def test_saving_without_a_change_is_accepting(suite, review):
    review().vote("q2", question=" 谁挂断了电话？ ")
    assert lines(suite)["q2"]["tags"]["review"] == "accepted" and lines(suite)["q2"]["answer"] == "B"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"question": " "}, "question is missing"),
        ({"evidence": {"audio": [[3, 9]]}}, "outside the recording"),
        ({"evidence": {"audio": [[2, 1]]}}, "is empty"),
        ({"options": [{"text": "a"}, {"text": "b"}]}, "mark the correct option"),
        ({"decoys": ["tangerine"]}, "both accepted and a decoy"),
        ({"audio": "other.wav"}, "audio"),
    ],
)
def test_an_edit_that_would_break_the_suite_is_refused(suite, review, change, complaint):
    before, refusal = suite.read_bytes(), review().vote("q1", **change)
    assert refusal.status == 400 and complaint in refusal.json["message"] and suite.read_bytes() == before
    assert "--" not in refusal.json["message"]


def test_a_rejected_item_leaves_the_suite_and_can_come_back(project, suite, review):
    page, rejected = review(), project.folder / "suite.rejected.jsonl"
    for item_id in ("q1", "q2", "q3"):
        page.vote(item_id, "reject")
    assert lines(suite) == {} and otoscope.load_suite(rejected)[0].tags["review"] == "rejected"
    review().vote("q2")
    assert [item.id for item in otoscope.load_suite(suite)] == ["q2"] and list(lines(rejected)) == ["q1", "q3"]


def test_an_item_whose_recording_is_missing_can_only_be_rejected(project, suite, review):
    (project.folder / "call.wav").unlink()
    page = review()
    assert "does not exist" in page.vote("q1").json["message"] and page.vote("q1", "reject").status == 200


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_spreadsheet_is_copied_with_all_its_columns_and_never_written(project, rows, review, name):
    table = [
        ["id", "audio", "question", "A", "B", "answer", "Cost centre"],
        ["q", "call.wav", "Who?", "x", "y", "B", "007"],
    ]
    source, book = project.folder / name, openpyxl.Workbook()
    for row in table:
        book.active.append(row)
    book.save(source) if "xlsx" in name else source.write_text("\n".join(map(",".join, table)))
    before, page = source.read_bytes(), review(name)
    assert page.vote("q", options=[{"text": "x"}, {"text": "z"}]).status == 200
    (item,) = otoscope.load_suite(project.folder / "sheet.reviewed.jsonl")
    assert source.read_bytes() == before and "sheet.reviewed.jsonl" in page.server.notices[0]
    assert (item.options, item.answer) == (("x", "z"), "z")
    assert item.tags == {"cost_centre": "007", "review": "edited", "reviewed_by": "reviewer-1"}
    assert review(name).item("q")["state"] == review("sheet.reviewed.jsonl").item("q")["state"] == "edited"


def test_a_folder_of_recordings_gets_a_suite(project, review):
    (project.folder / "calls/五月").mkdir(parents=True)
    write_wav(project.folder / "calls/五月/a.wav", tone(300, 2))
    page = review("calls")
    (task,) = page.tasks()
    written = {"version": "token", "action": "accept", "form": {"question": "几点？", "answer": "九点"}}
    assert page.decide(task, **written).status == 403
    page.listen(task["media"])
    assert [page.decide(task, **written).status for _ in "12"] == [200, 200]
    (item,) = otoscope.load_suite(project.folder / "calls/suite.jsonl")
    assert (item.id, item.answer, item.tags["made_by"]) == ("a-q1", "九点", "human:reviewer-1")
    assert otoscope.check(project.folder / "calls/suite.jsonl") == ()


def test_items_written_in_a_folder_get_the_transcripts_beside_their_recordings(project, review):
    (folder := project.folder / "calls/may").mkdir(parents=True)
    for name in "abc":
        write_wav(folder / f"{name}.wav", tone(300, 2))
    texts = {"a.txt": "at nine", "a.whisper.txt": "at night", "b.json": "{broken"}
    for name, text in texts.items():
        (folder / name).write_text(text)
    page = review("calls")
    for at, task in enumerate(tasks := page.tasks()):
        page.listen(task["media"])
        page.decide(task, version=f"token-{at}", action="accept", form={"question": "When?", "answer": "nine"})
    first, *others = otoscope.load_suite(project.folder / "calls/suite.jsonl")
    assert (tasks[0]["turns"][0]["text"], first.transcript.words) == ("at nine", "at nine")
    assert first.asr_transcript.words == "at night" and [item.transcript for item in others] == [None, None]
    assert ["b.wav get no transcript" in notice for notice in page.server.notices] == [True]


def test_a_new_item_takes_the_transcript_of_its_recording(suite, review):
    page = review()
    task = page.get(f"tasks/{page.item('q1')['new_key']}")
    page.listen(task["media"])
    page.decide(task, version="token", action="accept", form={"question": "Which fruit?", "answer": "tangerine"})
    assert lines(suite)["call-q1"]["transcript"] == "the code is tangerine"


def test_a_new_item_joins_its_recordings_cluster_however_the_columns_are_spelt(project, rows, review):
    row = {"id": "q1", "audio": "call.wav", "question": "Who?", "answer": "x", "Transcript": "hello", "Cluster": "bank"}
    suite = project.write("suite.jsonl", [row])
    page = review()
    task = page.get(f"tasks/{page.item('q1')['new_key']}")
    page.listen(task["media"])
    page.decide(task, version="token", action="accept", form={"question": "Which fruit?", "answer": "tangerine"})
    old, new = otoscope.load_suite(suite)
    assert (new.cluster, new.transcript) == ("bank", old.transcript)


def test_repeated_rows_keep_their_ids(project, rows, review):
    suite = project.write("suite.jsonl", [{"audio": "call.wav", "question": "Who?", "answer": "x"}] * 2)
    ids = [item.id for item in otoscope.load_suite(suite)]
    review().vote(ids[0], answer="y")
    assert [item.id for item in otoscope.load_suite(suite)] == ids


def test_a_change_in_the_file_is_kept_and_voids_the_votes(project, suite, review):
    page = review()
    page.vote("q1", answer="orange")
    project.write(
        "suite.jsonl", [row | {"answer": "tangerine"} if key == "q1" else row for key, row in lines(suite).items()]
    )
    page.vote("q2")
    for reopened in (page, review()):
        assert reopened.item("q1")["state"] == "unreviewed" and lines(suite)["q1"]["answer"] == "tangerine"
    assert lines(suite)["q1"]["tags"]["review"] == "unreviewed"


def test_a_suite_that_is_generated_anew_gets_its_review_back(project, rows, suite, review):
    page = review()
    page.vote("q1", answer="orange")
    page.vote("q2", "reject")
    project.write("suite.jsonl", [row | {"screened": "yes"} for row in rows])
    review()
    assert list(lines(suite)) == ["q1", "q3"] and list(lines(project.folder / "suite.rejected.jsonl")) == ["q2"]
    assert (lines(suite)["q1"]["answer"], lines(suite)["q1"]["screened"]) == ("orange", "yes")


def test_a_suite_with_a_faulty_row_is_not_written_over(project, suite, review):
    page = review()
    task = page.item("q1")
    page.listen(task["media"])
    suite.write_text(broken := suite.read_text("utf-8") + json.dumps({"question": "half"}), "utf-8")
    assert "suite.jsonl:4" in page.decide(task, action="accept").json["message"]
    assert project.otoscope("review", suite, "--port", 0).status == 2 and suite.read_text("utf-8") == broken


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["absent.jsonl"], "no such file"),
        (["empty"], "holds no recordings"),
        (["suite.jsonl", "--sample", "3"], "no run folder"),
        (["suite.jsonl", "--reviewer", "a,b"], "--reviewer"),
        (["suite.jsonl", "--baseline", "b", "--conditions", "oracle"], "audio and av"),
    ],
)
def test_bad_usage_is_explained(project, suite, arguments, complaint):
    (project.folder / "empty").mkdir()
    done = project.otoscope("review", *arguments, "--port", 0)
    assert done.status == 2 and complaint in done.err and not list(project.folder.rglob("*.review"))
