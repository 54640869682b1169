"""The judge and the auxiliary figures never change the score."""

import pytest
from support.server import error

from otoscope.scoring.metrics.rouge import rouge_l

REPLIES = {"right": "a physician", "reworded": "a doctor", "decoy": "a nurse", "other": "a pilot", "empty": ""}


def judged(project, judge, *more):
    rows = [
        {"id": name, "question": "Who?", "answer": "physician", "decoys": ["nurse"], "reply": reply}
        for name, reply in REPLIES.items()
    ]
    flags = ["--judge", "openai:judge", "--judge-base-url", judge.url] if judge else []
    return project.otoscope("score", project.write("suite.jsonl", rows), "--out", "out", *flags, *more)


def test_a_judge_sees_only_what_the_rules_cannot_settle_and_is_reported_apart(project, serve):
    judge = serve(lambda call: "Yes." if "doctor" in call.text else "No, it does not.")
    done = judged(project, judge)
    audio = project.summary()["conditions"]["audio"]
    assert done.status == 0 and len(judge.calls) == 2
    assert (audio["accuracy"], audio["judged"]["accuracy"], audio["judged"]["accepted"]) == (0.2, 0.4, ["reworded"])
    assert project.results()["reworded", "audio"]["outcome"] == "wrong"
    assert project.otoscope("report", "out").status == 0 and project.summary()["conditions"]["audio"] == audio
    judged(project, judge)
    assert len(judge.calls) == 2


def test_a_judge_that_fails_leaves_the_run_incomplete(project, serve):
    done = judged(project, serve(lambda call: error(400)))
    assert done.status == 3 and project.summary()["conditions"]["audio"]["judged"]["undecided"] == 2


def test_a_run_can_be_judged_afterwards_without_asking_the_model_again(project, serve):
    project.tones(2)
    server = serve(lambda call: "yes" if call.body["model"] == "judge" else "low")
    project.run(server)
    assert project.run(server, "--judge", "openai:judge").status == 0
    assert [call.body["model"] for call in server.calls[2:]] == ["judge"] * 2


@pytest.mark.parametrize(
    ("reply", "answer", "value"),
    [("The blue folder", "blue folder", 0.8), ("中國證監會", "证监会", 0.75), ("", "x", 0)],
)
def test_rouge_l(reply, answer, value):
    assert rouge_l(reply, answer) == pytest.approx(value)


@pytest.mark.real_models
def test_bertscore_ranks_a_synonym_above_another_word(project):
    assert judged(project, None, "--bertscore", "distilbert/distilbert-base-uncased").status == 0
    scores = {row["id"]: row["bertscore"] for row in project.rows()}
    assert scores["right"] > scores["reworded"] > scores["other"] > scores["empty"] == 0
    assert project.rows()[0]["rouge_l"] == pytest.approx(2 / 3)
