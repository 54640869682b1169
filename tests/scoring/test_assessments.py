"""Whose verdict on a reply counts."""

import pytest
from support.items import make_attempt, make_item

from otoscope import Reply
from otoscope.core.assessment import Assessment, Assessor
from otoscope.scoring.official import OWN, find_rules
from otoscope.scoring.result import score_attempt

ITEM = make_item(id="a", question="Which animal?", answer="a dog", options=("a cat", "a dog"))


def said(by, correct, **more):
    return Assessment(by=Assessor(by), correct=correct, **more)


def scored(assessments, rules=OWN, reply="Something that barks."):
    attempt = make_attempt(id="a", condition="audio", reply=Reply(reply), assessments=tuple(assessments))
    score = score_attempt(ITEM, attempt, rules).score
    return score.outcome, score.basis


@pytest.mark.parametrize(
    ("assessments", "expected"),
    [
        ([], ("unreadable", "unsure")),
        ([said("judge", True)], ("unreadable", "unsure")),
        ([said("grader", True)], ("correct", "grader")),
        ([said("grader", None, error="timeout")], ("unreadable", "unsure")),
        ([said("grader", True), said("person", False)], ("wrong", "person")),
        ([said("grader", True), said("person", False, lapsed=True)], ("correct", "grader")),
        ([said("grader", True), said("person", False), said("person", True)], ("correct", "grader")),
    ],
)
def test_a_person_outranks_the_grader_and_the_grader_the_rules(assessments, expected):
    assert scored(assessments) == expected


def test_an_official_rule_is_never_overruled():
    assert scored([said("person", True)], find_rules("daily-omni"), "A") == ("wrong", "rules")


def test_only_a_person_overrules_what_the_rules_are_sure_of():
    assert scored([said("grader", True)], reply="A") == ("wrong", "rules")
    assert scored([said("person", True)], reply="A") == ("correct", "person")
