"""Opening a finished run, and its results as rows."""

import json
import shutil
from pathlib import Path

import pytest

import otoscope

STORED = Path(__file__).parents[1] / "stored" / "v1"


@pytest.fixture
def finished(project):
    project.tones(2)
    return otoscope.run("suite.jsonl", lambda request: "200", out="out", conditions="audio,oracle", progress=False)


def files(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def test_a_run_loads_as_it_was_returned_and_nothing_is_written(project, finished):
    before = files(project.folder)
    loaded = otoscope.Run.load("out")
    assert (loaded.summary, loaded.results) == (finished.summary, finished.results)
    assert loaded.complete and loaded.report.is_file() and files(project.folder) == before
    assert not otoscope.compare(loaded, finished).regressed
    with pytest.raises(otoscope.InputError, match="rescore"):
        _ = loaded.analysis


def test_it_is_not_scored_again(project, finished):
    project.write("out/results.jsonl", [row | {"outcome": "refused"} for row in finished.results])
    shutil.rmtree("out/record")
    assert {row["outcome"] for row in otoscope.Run.load("out").results} == {"refused"}


def test_released_folders_load():
    folders = [path.parent for path in STORED.rglob("summary.json") if path.with_name("results.jsonl").exists()]
    assert folders
    for folder in folders:
        loaded = otoscope.Run.load(folder)
        assert loaded.summary == json.loads((folder / "summary.json").read_bytes())
        assert loaded.results == list(map(json.loads, (folder / "results.jsonl").read_bytes().splitlines()))


def test_results_are_a_plain_row_for_each_item_and_condition(finished):
    """That is all that `pandas.DataFrame` needs."""
    assert type(finished.results) is list and {type(row) for row in finished.results} == {dict}
    assert [(row["id"], row["condition"], row["outcome"]) for row in finished.results] == [
        ("q0", "audio", "correct"),
        ("q0", "oracle", "correct"),
        ("q1", "audio", "wrong"),
        ("q1", "oracle", "wrong"),
    ]


@pytest.mark.parametrize(
    ("folder", "words"), [("none", "does not exist"), ("suite.jsonl", "is a file"), (".", "holds no results")]
)
def test_what_is_no_run_folder_is_refused(project, folder, words):
    project.tones(1)
    with pytest.raises(otoscope.InputError, match=words):
        otoscope.Run.load(folder)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"summary.json": None}, "has no summary.json.*otoscope report"),
        ({"summary.json": None, "record/attempts.jsonl": None}, "going on, or was killed"),
        ({"results.jsonl": None, "record/attempts.jsonl": None, "record/edition": b"1"}, "sealed suite"),
        ({"summary.json": b'{"format": 2}'}, "upgrade Otoscope"),
        ({"summary.json": b'{"accuracy": 1}'}, "is not Otoscope's"),
        ({"summary.json": b"\xff"}, "summary.json is damaged"),
        ({"results.jsonl": b'\n{"id": '}, "results.jsonl:2 is damaged"),
    ],
)
def test_a_folder_without_whole_outputs_is_refused(finished, changes, words):
    for name, content in changes.items():
        path = finished.folder / name
        path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(otoscope.InputError, match=words):
        otoscope.Run.load("out")
