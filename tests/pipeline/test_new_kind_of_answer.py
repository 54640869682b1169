"""A kind of answer needs a target, its fields and a scorer. The rest of the pipeline takes it as it is."""

from dataclasses import dataclass

import pytest

import otoscope
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Target
from otoscope.scoring import scorers
from otoscope.scoring.scorers.base import Scorer
from otoscope.suites import targets
from otoscope.suites.write import write_suite


@dataclass(frozen=True)
class Between(Target):
    low: float
    high: float


class BetweenFields(targets.TargetFields):
    key = "between"
    kind = Between

    between: tuple[float, float]

    def target(self, row):
        return Between("{:g} to {:g}".format(*self.between), *self.between)

    @staticmethod
    def row(target):
        return {"between": [target.low, target.high]}


class BetweenScorer(Scorer):
    kind = Between
    instruction = {"en": "Give one number.", "zh": "只给出一个数字。"}  # noqa: RUF012

    def score(self, item, target, reply):
        return Score(Outcome.CORRECT if target.low <= float(reply.text) <= target.high else Outcome.WRONG, reply.text)


@pytest.fixture
def suite(project, monkeypatch):
    monkeypatch.setattr(targets, "FORMS", [*targets.FORMS, BetweenFields])
    monkeypatch.setitem(scorers._scorers(), Between, BetweenScorer())
    rows = project.tone_rows(3)
    rows[0] |= {"answer": None, "between": [190, 205]}
    rows[1] |= {"answer": None, "between": [300, 400]}
    rows[2] |= {"between": "calls"}
    return project.write("suite.jsonl", rows)


def test_it_is_asked_scored_stored_and_compared(project, suite, serve):
    server = serve(lambda call: "200" if "Give one number." in call.text else "220")
    assert project.run(server).status == 0
    asked = [(row["answer"], row["outcome"], row["tags"]) for row in project.rows()]
    assert asked == [
        ("190 to 205", "correct", {}),
        ("300 to 400", "wrong", {}),
        ("220", "correct", {"between": "calls"}),
    ]
    before = project.rows()
    assert project.otoscope("report", "out").status == 0 and project.rows() == before
    assert not otoscope.compare("out", "out").regressed


def test_it_is_written_as_it_was_read(project, suite):
    items = otoscope.load_suite(suite).items
    write_suite(project.folder / "copy.jsonl", items)
    assert otoscope.load_suite(project.folder / "copy.jsonl").items == items
