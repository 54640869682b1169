"""The copy that is reviewed in a spreadsheet's place."""

import json
import shutil

import pytest
from review.client import lines

import otoscope


@pytest.fixture
def sheet(project, rows):
    def write(name, *items, head="id,question,answer"):
        text = "\n".join([f"audio,{head}", *(f"call.wav,{item}" for item in items)])
        (project.folder / name).write_text(text.replace(",", "\t") if name.endswith("tsv") else text)
        return name

    return write


def ids(page):
    return [task["id"] for task in page.overview()["tasks"] if task["id"]]


def as_released(project):
    """Version 0.1.0 kept only the time of copying."""
    (project.folder / "x.reviewed.review/source.json").unlink()
    (project.folder / "x.reviewed.review/copied").touch()


@pytest.mark.parametrize("released", [False, True])
def test_two_sheets_of_one_name_have_a_copy_each(project, sheet, review, released):
    review(sheet("x.csv", "a,Who?,Ann", "b,When?,noon")).vote("a", answer="Anne")
    if released:
        as_released(project)
    other = review(sheet("x.tsv", "a,Where?,here"))
    other.vote("a", "reject")
    assert (ids(other), ids(review("x.tsv")), ids(review("x.csv"))) == (["a"], ["a"], ["a", "b"])
    assert lines(project.folder / "x.reviewed.jsonl")["a"]["answer"] == "Anne"
    assert list(lines(project.folder / "x.tsv.reviewed.rejected.jsonl")) == ["a"]


def test_jsonl_and_ndjson_of_one_name_share_no_votes(project, rows, review):
    shutil.copy(project.write("x.jsonl", rows), project.folder / "x.ndjson")
    review("x.jsonl").vote("q1", "reject")
    assert review("x.ndjson").item("q1")["state"] == "unreviewed"


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("head", ["id,question,answer", "name,question,answer"])
def test_a_row_that_is_added_later_reaches_the_copy_once(project, sheet, review, released, head):
    page = review(sheet("x.csv", "a,Who?,Ann", "b,When?,noon", head=head))
    first, second = ids(page)
    page.vote(first, question="Whose?")
    page.vote(second, "reject")
    if released:
        as_released(project)
    sheet("x.csv", "a,Who?,Ann", "b,When?,noon", "c,Where?,here", head=head)
    assert "1 added" in review("x.csv").server.notices[-1] and len(review("x.csv").server.notices) == 1
    assert [row["question"] for row in lines(project.folder / "x.reviewed.jsonl").values()] == ["Whose?", "Where?"]


def test_the_copy_follows_changed_and_removed_rows_and_keeps_reviewers_work(project, sheet, review):
    page = review(sheet("x.csv", *(f"{name},Who is {name}?,Ann" for name in "abcdef")))
    for name, change in {"a": {}, "b": {"answer": "Bo"}, "c": {"answer": "Cy"}, "d": {}}.items():
        page.vote(name, **change)
    sheet("x.csv", "a,Who is a?,Al,1", "b,Who is b?,Ann,2", "c,Who is c?,Col,", head="id,question,answer,level")
    notices, copy = " ".join(review("x.csv").server.notices), lines(project.folder / "x.reviewed.jsonl")
    assert [(row["answer"], row["tags"]["review"], row.get("level")) for row in copy.values()] == [
        ("Al", "unreviewed", "1"),
        ("Bo", "edited", "2"),
        ("Cy", "edited", None),
        ("Ann", "accepted", None),
    ]
    assert "has changed c, and so has the review" in notices and "no longer has d," in notices


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.csv", "audio;question;answer;transcript;asr_transcript\ncall.wav;Price?;3,5;;\ncall.wav;Who?;Ann;hi;"),
        ("x.csv", "audio;question;options;answer\ncall.wav;Price?;3.5|4.5;3,5"),
        ("x.json", '[{"audio": "call.wav", "question": "Who?", "answer": "Ann", "transcript": ""}]'),
    ],
)
def test_the_copy_reads_as_its_source_does(project, rows, review, name, text):
    (project.folder / name).write_text(text)
    review(name)
    assert otoscope.load_suite("x.reviewed.jsonl").items == otoscope.load_suite(name).items


def test_a_released_copy_opens_though_its_sheet_is_refused_now(project, sheet, review):
    row = {"id": "a", "audio": "call.wav", "question": "Who?", "answer": "Ann", "start": "1", "end": "2"}
    (project.folder / "x.reviewed.jsonl").write_text(json.dumps(row | {"transcript": ""}))
    assert otoscope.load_suite("x.reviewed.jsonl")[0].transcript is None
    page = review(sheet("x.csv", "a,Who?,Ann,1,2", head="id,question,answer,start,end"))
    assert page.item("a")["form"]["evidence"]["audio"] == [[1, 2]] and "no new row" in page.server.notices[-1]
