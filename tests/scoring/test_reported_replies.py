"""Kinds of reply that evaluation harnesses are known to misread."""

import json
from pathlib import Path

import pytest

import otoscope

CASES = Path(__file__).with_name("replies.jsonl")


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    run = otoscope.score(CASES, out=tmp_path_factory.mktemp("scored"), grader="rules", progress=False)
    return {result["id"]: result["outcome"] for result in run.results}


@pytest.mark.parametrize("row", list(map(json.loads, CASES.read_bytes().splitlines())), ids=lambda row: row["id"])
def test_reply_gets_its_expected_outcome(outcomes, row):
    assert outcomes[row["id"]] == row["expect"]
