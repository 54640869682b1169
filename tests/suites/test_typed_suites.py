"""Suites and replies as people type them and programs save them."""

import gzip
import json

import pytest

import otoscope
from otoscope.core.item import Evidence
from otoscope.core.span import Span

ROW = {"audio": "a.wav", "question": "Who?", "answer": "Jack"}
CLEAN = "id,audio,question,answer,dimension,dimension_weight\nq1,a.wav,Which code?,007,long_memory,1.5\n"


def load(project, text, name="suite.csv", **options):
    (project.folder / name).write_text(text, encoding="utf-8")
    return otoscope.load_suite(name, **options)


def item(project, **fields):
    return otoscope.load_suite(project.write("suite.jsonl", [ROW | fields]))[0]


def outcomes(project, suite, replies, *more):
    (project.folder / "suite.csv").write_text(suite, encoding="utf-8")
    (project.folder / "replies.csv").write_text(replies, encoding="utf-8")
    done = project.otoscope("score", "suite.csv", "replies.csv", "--out", "out", *more)
    return done.err if done.status == 2 else [row["outcome"] for row in project.rows()]


@pytest.mark.parametrize(
    ("clean", "varied"),
    [
        ("id,", 'sep=,\n"Calls" of May\n\nID ,'),
        ("007", '"=""007"""'),
        ("007", "007\0"),
        ("007", "\x1b[32m007\x1b[0m"),
        ("long_memory", "Long Memory."),
        ("long_memory", "ｌｏｎｇ_ｍｅｍｏｒｙ"),
        ("1.5", '"1,5"'),
        ("1.5", "１.５"),
        ("1.5", "1.5E+00"),
        ("audio,question,answer", "音频,问题,答案"),
        ("audio,", "file_name,"),
        ("a.wav", ".\\a.wav"),
    ],
)
def test_a_varied_file_gives_the_clean_one_s_items(project, clean, varied):
    suite = load(project, CLEAN.replace(clean, varied))
    assert (suite.items, suite.problems) == (load(project, CLEAN).items, ())


@pytest.mark.parametrize("text", [json.dumps({"data": [ROW]}), json.dumps(ROW, indent=1), json.dumps(ROW) + ","])
def test_json_may_wrap_its_rows_or_hold_one(project, text):
    assert load(project, text, "suite.json")[0] == item(project)


def test_a_gzipped_suite_is_read(project):
    (project.folder / "suite.jsonl.gz").write_bytes(gzip.compress(json.dumps(ROW).encode()))
    assert otoscope.load_suite("suite.jsonl.gz")[0] == item(project)


def test_a_decimal_comma_accepts_either_spelling(project):
    suite = "id;question;answer;options\na;How long?;3,5\nb;How long?;3,5\nc;How long?;3,5\nd;Which?;2,5;1.5|2.5\n"
    assert outcomes(project, suite, "id;reply\na;3.5\nb;3,5\nc;35\nd;B\n") == ["correct", "correct", "wrong", "correct"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("question;answer\nHow far?;1,234\n", "could be 1234 or 1.234"),
        ("question,answer\nWhich number?,1.38E+11\n", "cuts a long number short"),
        ("question,answer\nWhat was the score?,4-Mar\n", "also makes of 3-4"),
    ],
)
def test_a_number_that_a_spreadsheet_has_put_in_doubt_is_refused(project, text, words):
    with pytest.raises(otoscope.InputError, match=f"suite.csv:2: .*{words}"):
        load(project, text)


def test_times_that_could_mean_two_things_are_told_once(project):
    rows = "".join(f"{question},Jo,00:13:00-00:15:00\n" for question in ("Who?", "When?"))
    (problem,) = load(project, f"question,answer,evidence\n{rows}").problems
    assert "read as 13 minutes" in problem.message and problem.place == "suite.csv:2"


def test_tags_that_differ_only_in_spelling_are_warned_of(project):
    assert "count apart" in str(otoscope.check(load(project, "question,answer,task\nA?,1,Tone\nB?,2,tone\n")))


@pytest.mark.parametrize(
    "names", ["A,B,C", "Option A,Option B,Option C", "option1,option2,option3", "选项A,选项B,选项C"]
)
def test_options_stand_in_columns(project, names):
    assert load(project, f"question,{names},answer\nWho?,Jo,Al,,B\n")[0].options == ("Jo", "Al")
    for cells in ("Jo,,Al", ",Jo,Al"):
        with pytest.raises(otoscope.InputError, match="close the gap"):
            load(project, f"question,{names},answer\nWho?,{cells},Al\n")


@pytest.mark.parametrize(
    "cell",
    [
        "0:13-0:15; 1:02-1:05",
        "13-15,62-65",
        "13,0 to 15,0|62s–65s",
        "audio: ０：１３~0:15，1:02~1:05",
        [[13, 15], [62, 65]],
    ],
)
def test_evidence_is_typed_in_one_cell(project, cell):
    assert item(project, evidence=cell).evidence == Evidence(audio=(Span(13, 15), Span(62, 65)))


def test_a_video_s_evidence_names_its_modality(project):
    both = Evidence((Span(1, 2),), (Span(3, 4),))
    assert item(project, video="a.mp4", evidence="Audio: 1-2; video: 3-4").evidence == both
    assert item(project, video="a.mp4", audio_evidence="1-2", visual_evidence=[3, 4]).evidence == both
    with pytest.raises(otoscope.InputError, match="audio or the video"):
        item(project, video="a.mp4", evidence="1-2")


@pytest.mark.parametrize("cell", ["0:13", "1-2-3", "0:75-0:80", "1,5-2,5,3-4", "near the end", "5-3", "-1-2"])
def test_evidence_that_is_no_interval_is_refused(project, cell):
    with pytest.raises(otoscope.InputError, match=r"suite\.jsonl:1: evidence"):
        item(project, evidence=cell)


def test_a_path_on_a_windows_drive_is_explained_and_does_not_stop_scoring(project):
    project.write("suite.jsonl", [ROW | {"audio": "C:\\Users\\jo\\a.wav", "reply": "Jack"}])
    assert "Windows drive" in project.otoscope("check", "suite.jsonl").out
    assert project.otoscope("score", "suite.jsonl", "--out", "out").status == 0


def test_map_names_columns(project):
    text = "Titel\nDatei;Frage, kurz;Lösung;x;y;answer\na.wav;Wer?;B;Jo;Al;Jo\n"
    columns = "audio=Datei,question=Frage, kurz,answer=Lösung,options=x+y"
    (found,) = load(project, text, map=columns)
    assert (found.audio.name, found.question, found.answer, found.tags) == ("a.wav", "Wer?", "Al", {})
    assert "--map question=COLUMN" in project.otoscope("check", "suite.csv").err
    assert "1 item read" in project.otoscope("check", "suite.csv", "--map", columns).out
    project.otoscope("score", "suite.csv", "--map", columns, "--reply-field", "answer", "--out", "out")
    assert [(row["reply"], row["outcome"]) for row in project.rows()] == [("Jo", "wrong")]


def test_map_serves_a_run_and_a_file_of_replies(project, watcher):
    project.write("suite.jsonl", [{"prompt" if k == "question" else k: v for k, v in project.tone_rows(1)[0].items()}])
    assert watcher.run("audio", "--map", "question=prompt").status == 0
    (project.folder / "out").rename("run")
    columns = ["--map", "id=key", "--map", "reply_id=for,reply=said"]
    assert not isinstance(outcomes(project, "key,question,answer\n1,Who?,Jo\n", "for,said\n1,Jo\n", *columns), str)
    assert project.rows()[0]["outcome"] == "correct"


@pytest.mark.parametrize(
    ("columns", "words"),
    [("answer=gold", "no column 'gold'.*choose from id"), ("anser=id", "did you mean answer"), ("id", "FIELD=COLUMN")],
)
def test_a_wrong_map_is_explained(project, columns, words):
    with pytest.raises(otoscope.InputError, match=words):
        load(project, CLEAN, map=columns)


@pytest.mark.parametrize("reason", ["Length.", "ｌｅｎｇｔｈ", "FinishReason.MAX_TOKENS"])
def test_a_finish_reason_is_known_however_it_is_typed(project, reason):
    assert outcomes(project, CLEAN, f"id,reply,finish_reason\nq1,,{reason}\n") == ["truncated"]


@pytest.mark.parametrize(
    ("row", "words"), [("q1,007,cut", "'cut' is not known"), ("q1,,", "empty in every row"), ("q1,#NAME?,", "error")]
)
def test_replies_that_would_be_misjudged_are_refused(project, row, words):
    assert words in outcomes(project, CLEAN, f"id,reply,finish_reason\n{row}\n")
