"""Cells and rows that can be read in more than one way."""

import csv
import re

import pytest

import otoscope
from otoscope.core.span import Span
from otoscope.suites.write import write_suite

ROW = {"audio": "a.wav", "question": "Who?", "answer": "Robert"}


def sheet(*rows, **options):
    with open("suite.csv", "w", newline="", encoding="utf-8") as file:  # noqa: PTH123
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return otoscope.load_suite("suite.csv", **options)


@pytest.mark.parametrize(
    ("cells", "accepted"),
    [
        ({"aliases": "Bob; Bobby"}, ("Robert", "Bob", "Bobby")),
        ({"aliases": "鲍勃、小罗"}, ("Robert", "鲍勃", "小罗")),
        ({"aliases": "Smith, Bob|a; b"}, ("Robert", "Smith, Bob", "a; b")),
        ({"aliases": "March 5, 2024"}, ("Robert", "March 5, 2024")),
        ({"answer": "Robert | Bob", "aliases": "Rob"}, ("Robert", "Bob", "Rob")),
        ({"answer": "['Robert', 'Bob']"}, ("Robert", "Bob")),
        ({"answer": '["left; right | up"]'}, ("left; right | up",)),
        ({"answer": "P(A|B)"}, ("P(A|B)",)),
        ({"answer": "[laughter]"}, ("[laughter]",)),
        ({"answer": "a|b", "options": '["a|b", "c"]'}, ("a|b",)),
    ],
)
def test_several_answers_in_one_cell(project, cells, accepted):
    items = sheet(ROW | cells).items
    assert items[0].target.accepted == accepted
    write_suite(project.folder / "again.jsonl", items)
    assert otoscope.load_suite("again.jsonl").items == items


def test_a_list_in_json_gives_aliases_and_a_semicolon_there_is_text(project):
    rows = [ROW | {"answer": [21, "twenty-one"]}, ROW | {"answer": "stop; wait"}]
    suite = otoscope.load_suite(project.write("suite.jsonl", rows))
    assert [item.target.accepted for item in suite] == [("21", "twenty-one"), ("stop; wait",)]


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"aliases": "Bob, Bobby"}, 'write Bob|Bobby, and for one ["Bob, Bobby"]'),
        ({"aliases": "Bob/Bobby"}, "write Bob|Bobby"),
        ({"answer": "Robert; Bob"}, 'write Robert|Bob, and for one ["Robert; Bob"]'),
        ({"answer": "[1, 2]"}, 'write 1|2, and for one ["[1, 2]"]'),
        ({"answer": "A|B", "options": "x|y"}, "names several options"),
        ({"start": 1, "end": 2}, "--map audio_start=start,audio_end=end"),
        ({"Start time": "0:01", "End time": "0:02", "evidence": "1-2"}, "--map evidence_start=start_time"),
        ({"segment_start": 1, "segment_end": 2}, "audio_start=segment_start"),
        ({"Start Time (s)": 1, "End Time (s)": 2}, "audio_start=start_time_(s),audio_end=end_time_(s)"),
        ({"audio_start_time": 1, "audio_end_time": 2}, "audio_start=audio_start_time"),
        ({"start_ms": 1000, "end_ms": 2000}, "audio_end in seconds"),
        ({"offset": 1, "duration": 2}, "audio_end in seconds"),
        ({"language": "Englsh", "transcript": "hi"}, "language 'Englsh' is not known"),
    ],
)
def test_what_could_mean_two_things_is_refused(project, cells, words):
    with pytest.raises(otoscope.InputError, match=re.escape(words)):
        sheet(ROW | cells)


def test_start_and_end_are_read_as_mapped_and_as_a_review_stored_them(project):
    row = ROW | {"start": 1, "end": 2}
    assert sheet(row, map="audio_start=start,audio_end=end")[0].excerpt == Span(1, 2)
    (marked,) = sheet(row, map="evidence_start=start,evidence_end=end")
    assert (marked.excerpt, marked.evidence.audio) == (None, (Span(1, 2),))
    assert otoscope.load_suite(project.write("suite.reviewed.jsonl", [row])).items == (marked,)
    assert sheet(ROW | {"start": "Paris", "end": "Rome"})[0].tags == {"start": "Paris", "end": "Rome"}


@pytest.mark.parametrize(
    ("times", "excerpt"),
    [
        ({"offset": 1.5, "duration": 2}, Span(1.5, 3.5)),
        ({"offset": 0, "duration": 2}, Span(0, 2)),
        ({"duration": 2}, None),
    ],
)
def test_a_nemo_manifest(project, times, excerpt):
    row = {"audio_filepath": "a.wav", "text": "hi Bob", "pred_text": "hi Rob", "question": "Who?", "answer": "Bob"}
    (item,) = otoscope.load_suite(project.write("manifest.json", [row | times]))
    assert (item.audio.name, item.excerpt) == ("a.wav", excerpt)
    assert (item.transcript.words, item.asr_transcript.words) == ("hi Bob", "hi Rob")


def test_a_language_may_be_given_by_any_code_or_name(project):
    codes = {
        "English": "en",
        "eng": "en",
        "EN": "en",
        "en-US": "en-US",
        "Mandarin": "zh",
        "中文": "zh",
        "Deutsch": "de",
    }
    suite = sheet(*(ROW | {"id": name, "language": name} for name in codes))
    assert {item.id: item.language for item in suite} == codes


@pytest.mark.parametrize(
    ("oracle", "asr", "heard"),
    [
        ({"transcript": "Robert"}, {"transcript": "Rupert"}, "Rupert"),
        ({"transcript": "Robert", "audio": ""}, {"asr_transcript": "Rupert", "audio": ""}, "Rupert"),
        ({"audio": "said/a.txt"}, {"audio": "heard/a.txt"}, "Rupert"),
        ({"transcript": "Robert", "id": "second"}, {"id": "third"}, None),
    ],
)
def test_rows_that_differ_in_their_condition_and_what_it_shows_are_one_item(project, oracle, asr, heard):
    for folder, text in (("said", "Robert"), ("heard", "Rupert")):
        (project.folder / folder).mkdir()
        (project.folder / folder / "a.txt").write_text(text)
    rows = [{"condition": "Audio"}, {"condition": "oracle"} | oracle, {"condition": "asr"} | asr]
    (item,) = sheet(*(ROW | row for row in rows))
    assert (item.condition, item.audio.name, item.cluster, item.transcript.words) == (None, "a.wav", "a.wav", "Robert")
    assert (item.asr_transcript and item.asr_transcript.words) == heard


def test_a_row_that_could_belong_to_two_items_is_refused(project):
    rows = [ROW | {"audio": name, "condition": "audio"} for name in ("a.wav", "b.wav")]
    with pytest.raises(otoscope.InputError, match=r"suite\.csv:4: .*could belong to .*:2 or at .*:3"):
        sheet(*rows, ROW | {"audio": "", "condition": "oracle", "transcript": "Robert"})


def test_a_row_for_each_condition_is_diagnosed_when_run_and_when_scored(project):
    conditions = ("audio", "oracle", "blind")
    rows = [
        row | {"id": f"{row['id']}-{name}", "condition": name, "reply": row["answer"] if name == "oracle" else "1"}
        for name in conditions
        for row in project.tone_rows(2, 0.2)
    ]
    sheet(*rows)

    def reads(request):
        return next((row["answer"] for row in rows if row["transcript"] in request.text), "1")

    apart = project.write("replies.jsonl", [{"id": row["id"], "reply": row["reply"]} for row in rows])
    for run in (
        otoscope.run("suite.csv", reads, out="run", progress=False),
        otoscope.score("suite.csv", out="scored"),
        otoscope.score("suite.csv", apart, out="apart"),
    ):
        assert run.summary["diagnosis"] == {"perception": 2}
        assert {name: each["n"] for name, each in run.summary["conditions"].items()} == dict.fromkeys(conditions, 2)
