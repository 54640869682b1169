"""The edits of a transcript's turns, and the items that rest on each."""

import pytest
from pydantic import TypeAdapter

from otoscope.core.errors import InputError
from otoscope.core.item import Clip, Evidence, Item
from otoscope.core.span import Span
from otoscope.core.target import ShortAnswer, text_target
from otoscope.review.state.turn_edits import TurnEdit
from otoscope.suites.corrections import StoredTurn
from otoscope.suites.turn_changes import Changes, Grounds

SAID = [
    ("ann", (0, 2), "good morning this is the bank"),
    ("bob", (2, 4), "i have lost my card"),
    ("ann", (5, 7), "which card is it"),
    ("bob", (8, 10), "the debit one"),
]
TURNS = tuple(StoredTurn(speaker=who, span=span, text=text, doubtful=span[0] == 5) for who, span, text in SAID)
_EDIT = TypeAdapter(TurnEdit)


def edited(*edits, turns=TURNS):
    for edit in edits:
        turns = _EDIT.validate_python(edit).apply(turns)
    return turns


def said(turns):
    return [(turn.speaker, turn.span, turn.text) for turn in turns]


def words(at, text):
    return {"action": "words", "at": at, "text": text}


def speaker(at, name):
    return {"action": "speaker", "at": at, "speaker": name}


def rename(old, new):
    return {"action": "rename", "old": old, "new": new}


SPLIT = {"action": "split", "at": 2, "first": "which ", "second": "card is it"}


@pytest.mark.parametrize(
    ("edits", "middle"),
    [
        ([words(2, " which\ncart ")], [("ann", (5, 7), "which cart")]),
        ([words(2, " ")], []),
        ([speaker(2, "cy")], [("cy", (5, 7), "which card is it")]),
        ([SPLIT], [("ann", (5, 5.667), "which"), ("ann", (5.667, 7), "card is it")]),
        ([SPLIT, {"action": "start", "at": 3, "time": 6}], [("ann", (5, 6), "which"), ("ann", (6, 7), "card is it")]),
        ([SPLIT, {"action": "join", "at": 2}], [SAID[2]]),
        ([{"action": "add", "at": 0, "time": 7.5, "text": "um"}], [SAID[2], (None, (7.5, 8), "um")]),
    ],
)
def test_an_edit_changes_its_turn_alone(edits, middle):
    assert said(edited(*edits)) == [*SAID[:2], *middle, SAID[3]]


def test_chinese_is_joined_without_a_space_and_needs_no_times():
    turns = (StoredTurn(text="我的卡"), StoredTurn(text="丢了"))
    assert said(edited({"action": "join", "at": 0}, turns=turns)) == [(None, None, "我的卡丢了")]


@pytest.mark.parametrize(
    ("edit", "doubts"),
    [
        (words(2, "x"), 1),
        (SPLIT, 2),
        (rename("ann", "al"), 1),
        (speaker(2, "bob"), 0),
        ({"action": "confirm", "at": 2}, 0),
    ],
)
def test_only_a_word_on_the_speaker_lifts_a_doubt(edit, doubts):
    assert sum(turn.doubtful for turn in edited(edit)) == doubts


@pytest.mark.parametrize(
    "edit", [words(4, "x"), {"action": "join", "at": 3}, SPLIT | {"first": " "}, {"action": "end", "at": 2, "time": 5}]
)
def test_an_impossible_edit_is_refused(edit):
    with pytest.raises(InputError):
        edited(edit)


def item(question="What?", answer="x", evidence=((20, 21),), **more):
    more.setdefault("target", ShortAnswer(answer))
    return Item(id="q", question=question, evidence=Evidence(tuple(Span(*each) for each in evidence)), **more)


ITEMS = {
    "evidence": item(evidence=[(2, 4)]),
    "beside": item(evidence=[(4.5, 5.05)], answer="card"),
    "quotation": item("Who says “Which card is it?”"),
    "option": item(target=text_target("none", ("none", "Which card is it"))),
    "sample": item(clips=(Clip("Voice:", Span(5, 7)),)),
    "answer": item(answer="debit", evidence=()),
    "order": item("What does the second person to speak want?"),
    "count": item("录音中共有几个人说话？"),
    "name": item("What has Bob lost?"),
}


@pytest.mark.parametrize(
    ("edits", "back"),
    [
        ([words(1, "i have lost my cart")], {"evidence"}),
        ([words(1, "I have lost my card.")], set()),
        ([words(2, "which car is it")], {"quotation", "option", "sample"}),
        ([words(3, "the credit one")], {"answer"}),
        ([{"action": "confirm", "at": 2}], set()),
        ([rename("ann", "agent")], set()),
        ([rename("bob", "caller")], {"name"}),
        ([speaker(0, "bob")], {"order"}),
        ([speaker(3, "cy")], {"answer", "count"}),
        ([rename("bob", "ann")], {"evidence", "answer", "order", "count", "name"}),
        ([words(1, "no"), words(1, SAID[1][2])], set()),
    ],
)
def test_only_the_items_that_rest_on_a_change_go_back(edits, back):
    changes = Changes(TURNS, edited(*edits))
    assert {name for name, each in ITEMS.items() if changes.bears_on(Grounds.of(each))} == back
