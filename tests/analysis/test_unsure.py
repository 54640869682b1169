"""No claim is made that the unsure replies could overturn."""

import html

import pytest

import otoscope
from otoscope.core.errors import RunStopped
from otoscope.models.entailment import Entailment
from otoscope.scoring.text.loops import loops

RIGHT, WRONG, UNSURE = "green", "red", "emerald"


@pytest.fixture
def score(project):
    def run(columns, *more, dimensions="a", **fields):
        count = len(next(iter(columns.values())))
        rows = [
            {"id": f"q{n}", "question": f"Door {n}?", "answer": "green", "dimension": dimensions[n % len(dimensions)]}
            | {"decoys": [WRONG]}
            | fields
            for n in range(count)
        ]
        replies = [
            {"id": f"q{n}", "condition": name, "reply": reply}
            for name, own in columns.items()
            for n, reply in enumerate(own)
        ]
        files = project.write("suite.jsonl", rows), project.write("replies.jsonl", replies)
        done = project.otoscope("score", *files, "--out", "out", *more)
        return done, project.summary(), html.unescape((project.folder / "out/report.html").read_text("utf-8"))

    return run


def test_the_headline_gives_the_range_and_the_remedy(score):
    done, summary, page = score({"audio": [RIGHT, RIGHT, WRONG, UNSURE], "oracle": [RIGHT] * 4})
    audio, oracle = summary["conditions"].values()
    assert (audio["unsure"], audio["accuracy_range"]) == (1, [0.5, 0.75])
    assert (oracle["unsure"], oracle["accuracy_range"]) == (0, [1, 1])
    assert audio["basis"] == {"rules": 3, "unsure": 1, "grader": 0, "person": 0}
    assert all("from 50.0% to 75.0%" in text and "--grader local" in text for text in (done.out, page))


def test_another_language_needs_another_grader(score):
    done, _, _ = score({"audio": ["她很开心"]}, question="她心情怎么样？", answer="高兴")
    assert "--grader MODEL" in done.out and "--grader local" not in done.out


def test_a_verdict_that_cannot_be_read_is_counted_apart(score, serve):
    grader = "--grader", "openai:grader", "--grader-base-url", serve(lambda call: "Hard to say").url
    done, summary, page = score({"audio": [RIGHT, UNSURE]}, *grader)
    assert [summary["conditions"]["audio"][key] for key in ("unsure", "unreadable_verdicts")] == [1, 1]
    assert all("verdict on 1 could not be read" in text for text in (done.out, page))


def test_a_grader_that_cannot_load_is_named_with_a_remedy_for_every_command(project, score, monkeypatch):
    def load(self):
        raise RunStopped("no weights")

    monkeypatch.setattr(Entailment, "load", load)
    scored, _, _ = score({"audio": [UNSURE, None]}, "--grader", "local")
    for done in (scored, project.otoscope("report", "out"), project.otoscope("report", "out", "--grader", "local")):
        assert done.status == 3
        assert all(words in done.out for words in ("no weights", "Add their replies", "folder with --grader local"))


@pytest.mark.parametrize(("failure", "established"), [(WRONG, True), (UNSURE, False)])
def test_a_claim_needs_failures_that_are_sure(score, failure, established):
    failed, right = [failure] * 24, [RIGHT] * 24
    columns = {"audio": right, "blind": failed, "audio@noise:20": right, "audio@noise:0": failed}
    _, summary, page = score(columns | {"audio@no-cited": failed, "audio@random-mask": right})
    assert ("do not show that the recording helps" not in page) == established
    assert (summary["audiograms"]["audio@noise"]["threshold_ci95"] != [None, None]) == established
    assert ("costs more than a random mask" in page) == established
    assert (summary["ablations"]["audio"]["rests_on_citation"]["ci95"][0] > 0.5) == established

    _, summary, page = score({"audio": [failure, RIGHT] * 24, "oracle": right * 2}, dimensions="ab")
    assert summary["delta_oracle"]["value"] == -0.5
    assert summary["delta_oracle"].get("range") == (None if established else [-0.5, 0])
    assert summary["bottleneck"] == ("perception" if established else None)
    assert ("significantly lower in a than in b" in page) == established
    assert ("depends on the unsure replies" in page) != established


def test_equal_replies_cancel(score):
    _, summary, _ = score({"audio": [WRONG] * 12 + [UNSURE] * 30, "oracle": [RIGHT] * 12 + [UNSURE] * 30})
    assert summary["bottleneck"] == "perception" and "range" not in summary["delta_oracle"]


def test_an_unsure_reply_may_yet_be_among_those_that_a_mask_tests(score):
    _, summary, _ = score({"audio": [WRONG] * 20 + [UNSURE] * 20, "audio@only-evidence": [RIGHT] * 20 + [UNSURE] * 20})
    found = summary["ablations"]["audio"]["not_found"]
    assert found["value"] == 0.5 and found["ci95"][0] > 0.3 and found["ci95"][1] == 1


@pytest.mark.parametrize(
    ("reference", "heard", "expected"),
    [
        ("Thank you for calling.", "Thank you for calling. " * 8, True),
        ("请稍等一下", "请稍等" + "一下" * 12, True),
        ("No, no, no, I said five five five five.", "no no no no I said five five five five", False),
        ("la " * 30, "la " * 32, False),
        ("Hello.", "", False),
    ],
)
def test_a_loop_is_a_repeat_that_the_reference_lacks(reference, heard, expected):
    assert loops(reference, heard) is expected


def test_looping_recordings_are_counted_and_named(project):
    said = ["the door is green", "the gate is red"]
    rows = [
        {"id": f"q{n}", "question": "Colour?", "answer": "green", "condition": "asr", "reply": "green"}
        | {"transcript": text, "asr_transcript": text + " thank you" * 20 * n}
        for n, text in enumerate(said)
    ]
    summary = otoscope.score(project.write("replies.jsonl", rows), out="out").summary
    rate = summary["conditions"]["asr"]["error_rate"]
    assert (rate["looping"], rate["looping_recordings"]) == (["q1"], 1)
    assert any("over and over" in note and "q1" in note for note in summary["notes"])
