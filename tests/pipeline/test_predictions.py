"""Suites without answers, which run and are never scored."""

import json

import pytest
from support.project import hears_pitch
from support.server import error
from support.sound import pitch

import otoscope

NAMED = ("--model", "python:support.watcher:model", "--conditions", "audio")


def without_answers(rows):
    return [{name: value for name, value in row.items() if name != "answer"} for row in rows]


@pytest.fixture
def keyed(project):
    """Writes `suite.jsonl` without answers, and returns its twin that has them."""
    rows = project.tone_rows(2, 0.1)
    rows[1]["options"] = ["200", "210"]
    project.write("suite.jsonl", without_answers(rows))
    return project.write("keyed.jsonl", rows)


def test_predictions_are_written_with_no_accuracy_and_can_be_scored_later(project, serve, keyed):
    server = serve(lambda call: "B" if "A. 200" in call.text else hears_pitch(call))
    done = project.run(server, conditions="audio,oracle")
    assert done.status == 0 and "audio: 2 replied, 0 failed" in done.out and "predictions.jsonl" in done.out
    assert "accuracy" not in (done.out + json.dumps(project.summary()["conditions"])).lower()
    assert {path.name for path in (project.folder / "out").iterdir()} == {"predictions.jsonl", "record", "summary.json"}
    rows = project.rows(name="predictions.jsonl")
    assert [(row["prediction"], row.get("option")) for row in rows if row["condition"] == "audio"] == [
        ("200", None),
        ("210", "B"),
    ]
    assert otoscope.Run.load("out").results == rows
    assert project.otoscope("report", "out").status == 0 and project.rows(name="predictions.jsonl") == rows
    assert project.otoscope("score", keyed, "out/predictions.jsonl", "--out", "scored").status == 0
    assert [(own["n"], own["accuracy"]) for own in project.summary("scored")["conditions"].values()] == [(2, 1)] * 2


def test_predictions_with_repeats_can_be_scored_later(project, watcher, keyed):
    watcher.reset(lambda request: ["200", "210"][request.repeat])
    watcher.run("audio", "--repeats", 2)
    assert [row["prediction"] for row in project.rows(name="variants.jsonl")] == ["210", "210"]
    assert project.otoscope("score", keyed, "out/predictions.jsonl", "--out", "scored").status == 0
    assert [row["outcome"] for row in project.rows("scored")] == ["correct", "wrong"]
    watcher.run("audio")
    assert not (project.folder / "out/variants.jsonl").exists()


def test_a_skipped_item_in_a_leaderboards_file_is_told_of(project, watcher):
    rows = without_answers(project.tone_rows(2, 0.1))
    project.write("suite.jsonl", [row | {"options": ["yes", "no"], "leaderboard": "mmau"} for row in rows])
    (project.folder / "clip1.wav").unlink()
    assert "1 of its predictions are empty" in watcher.run("audio", "--skip-faulty").out


def test_an_item_is_asked_as_it_would_be_with_its_answer(project, watcher, keyed):
    watcher.run("audio,oracle,blind")
    hidden, watcher.requests = watcher.requests, []
    project.otoscope("run", keyed, *NAMED[:3], "audio,oracle,blind", "--out", "keyed")
    assert len(hidden) == 6 and set(hidden) == set(watcher.requests)


def test_a_leaderboards_file_is_written_only_once_every_reply_is_in(project, serve):
    rows = without_answers(project.tone_rows(2, 0.1))
    project.write("suite.jsonl", [row | {"options": ["low", "high"], "leaderboard": "mmau"} for row in rows])
    server = serve(lambda call: "low" if pitch(call.audio[0]) == 200 else error(400))
    done, path = project.run(server), project.folder / "out/submission.json"
    assert done.status == 3 and "1 of 2 predictions have no reply" in done.out and not path.exists()
    server.answer = lambda call: "low" if pitch(call.audio[0]) == 200 else "The answer is B."
    assert "Only a part" in project.run(server, "--limit", 1).out and not path.exists()
    assert project.run(server).status == 0
    assert json.loads(path.read_bytes()) == [
        {"id": "q0", "model_prediction": "low"},
        {"id": "q1", "model_prediction": "high"},
    ]


@pytest.mark.parametrize(
    ("header", "cells", "status"),
    [
        ("answer", ("", ""), 0),
        ("task", ("music", "speech"), 0),
        ("answer,accent", (",north", ",south"), 0),
        ("answer_withheld,accent", ("TRUE,north", "TRUE,south"), 0),
        ("answer", ("200", ""), 2),
        ("answer,answer_withheld", ("200,", ",true"), 2),
        ("answer,gold", (",200", ",210"), 2),
        ("Lösung", ("200", "210"), 2),
        ("anwser", ("200", "210"), 2),
    ],
)
def test_answers_that_were_lost_or_misnamed_are_not_taken_for_withheld(project, watcher, header, cells, status):
    project.tone_rows(2, 0.1)
    lines = [f"audio,question,{header}", *(f"clip{n}.wav,Which pitch?,{own}" for n, own in enumerate(cells))]
    (project.folder / "suite.csv").write_text("\n".join(lines), encoding="utf-8")
    done = project.otoscope("run", "suite.csv", *NAMED, "--out", "out")
    assert (done.status, len(watcher.requests)) == (status, 0 if status else 2), done.err


@pytest.mark.parametrize(
    "command",
    [
        ("diagnose", "suite.jsonl", *NAMED[:2], "--out", "new"),
        ("score", "suite.jsonl", "out/predictions.jsonl", "--out", "new"),
        ("compare", "out", "scored"),
        ("report", "out", "--export", "jsonl"),
        ("build", "screen", "suite.jsonl"),
        ("run", "keyed.jsonl", *NAMED, "--out", "out"),
        ("run", "suite.jsonl", *NAMED, "--out", "scored"),
        ("run", "suite.jsonl", *NAMED[:3], "audio@rotate", "--out", "new"),
    ],
)
def test_what_needs_answers_is_refused_before_any_request(project, watcher, keyed, command):
    watcher.run("audio")
    project.otoscope("run", keyed, *NAMED, "--out", "scored")
    watcher.requests.clear()
    done = project.otoscope(*command)
    assert done.status == 2 and "answers" in done.err and not watcher.requests


def test_it_runs_beside_a_suite_with_answers_and_is_in_no_table(project, watcher, keyed):
    done = project.otoscope("run", keyed, "suite.jsonl", *NAMED, "--out", "out")
    assert done.status == 0 and len(project.rows("out/suite", "predictions.jsonl")) == 2
    assert {name.split("/")[0] for name in json.loads((project.folder / "out/metrics.json").read_bytes())} == {"keyed"}
    assert "\nsuite," not in (project.folder / "out/suites.csv").read_text("utf-8")
