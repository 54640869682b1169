"""Model-labelled replies, grouped by item and then by the outcome that they should get."""

import json
from pathlib import Path

import pytest
from support.project import Project

import otoscope

ITEMS = json.loads(Path(__file__).with_name("labelled_replies.json").read_text(encoding="utf-8"))
CASES = [
    ({name: value for name, value in item.items() if name != "replies"} | {"reply": reply}, outcome)
    for item in ITEMS
    for outcome, replies in item["replies"].items()
    for reply in replies
]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("scored"))
    suite = project.write("replies.jsonl", [row | {"id": str(at)} for at, (row, _) in enumerate(CASES)])
    return [
        result["outcome"]
        for result in otoscope.score(suite, out=project.folder / "out", grader="rules", progress=False).results
    ]


@pytest.mark.parametrize("at", range(len(CASES)), ids=[f"{row['answer']}: {row['reply']}" for row, _ in CASES])
def test_reply_gets_its_labelled_outcome(outcomes, at):
    assert outcomes[at] == CASES[at][1]
