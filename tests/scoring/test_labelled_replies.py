"""Model-labelled replies, grouped by item and then by the outcome that they should get."""

import json
from pathlib import Path

import pytest
from support.items import make_item

from otoscope.core.request import Reply
from otoscope.core.target import Decoy
from otoscope.scoring.scorers import score_reply

ROWS = json.loads(Path(__file__).with_name("labelled_replies.json").read_text(encoding="utf-8"))
CASES = [
    pytest.param(row, reply, outcome, id=f"{row['answer']}: {reply}")
    for row in ROWS
    for outcome, replies in row["replies"].items()
    for reply in replies
]


@pytest.mark.parametrize(("row", "reply", "outcome"), CASES)
def test_reply_gets_its_labelled_outcome(row, reply, outcome):
    decoys = tuple(Decoy(text) for text in row.get("decoys", ()))
    item = make_item(
        id="x", question=row["question"], answer=row["answer"], options=tuple(row.get("options", ())), decoys=decoys
    )
    assert score_reply(item, Reply(reply)).outcome == outcome
