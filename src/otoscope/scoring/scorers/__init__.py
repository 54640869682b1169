"""One scorer for each kind of target. A module here adds one by defining `SCORER`."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from otoscope.core.item import Item
from otoscope.core.request import Finish, Reply
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Target
from otoscope.scoring.scorers.base import Scorer

VERSION = "4"
"""Part of every signature. Raise it with any change that can alter a score."""


def score_reply(item: Item, reply: Reply) -> Score:
    scorer = scorer_for(type(item.target))
    refused = reply.finish is Finish.BLOCKED or (reply.finish is Finish.REFUSAL and not scorer.may_decline)
    score = Score(Outcome.REFUSED) if refused else scorer.score(item, item.target, reply)
    # A reply without an answer has every field wrong.
    unanswered = {} if score.outcome.answered else dict.fromkeys(scorer.field_names(item.target), False)
    return replace(score, fields=unanswered) if unanswered else score


def scorer_for(kind: type[Target]) -> Scorer[Any]:
    return next(_scorers()[each] for each in kind.__mro__ if each in _scorers())


@cache
def _scorers() -> dict[type[Target], Scorer[Any]]:
    modules = (import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__))
    return {module.SCORER.kind: module.SCORER for module in modules if hasattr(module, "SCORER")}
