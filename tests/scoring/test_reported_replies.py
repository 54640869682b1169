"""Kinds of reply that evaluation harnesses are known to misread."""

import json
from pathlib import Path

import pytest
from support.items import make_item

from otoscope.core.request import Finish, Reply
from otoscope.core.target import LETTERS, Decoy
from otoscope.scoring.scorers import score_reply

LINES = Path(__file__).with_name("replies.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("row", [json.loads(line) for line in LINES], ids=lambda row: row["id"])
def test_reply_gets_its_expected_outcome(row):
    options = tuple(row.get("options", ()))
    item = make_item(
        id=row["id"],
        question=row["question"],
        answer=options[LETTERS.index(row["answer"])] if options else row["answer"],
        options=options,
        decoys=tuple(Decoy(**decoy) for decoy in row.get("decoys", ())),
    )
    reply = Reply(row["reply"], Finish(row.get("finish_reason", "stop")))
    assert score_reply(item, reply).outcome == row["expect"]
