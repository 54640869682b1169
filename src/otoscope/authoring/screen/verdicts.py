"""What the models' runs show about one item."""

from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.authoring.screen.needs import Needs
from otoscope.authoring.screen.trials import Trials
from otoscope.core.score import Outcome

DIFFICULTIES = ("all_right", "most_right", "half_right", "few_right", "none_right")


@dataclass(frozen=True)
class ItemScreening:
    shortcuts: tuple[str, ...]
    """The lesser conditions under which every run was right."""
    difficulty: str | None
    """Under the item's own condition."""
    undecided: tuple[str, ...]
    """The conditions that no model could take, or that failed calls left open."""


def judge(item_id: str, needs: Needs, trials: Trials, *, twin: bool) -> ItemScreening:
    """`twin` says that items with the same words have the other answers, so a right one under `blind` is luck."""
    always = {condition: always_right(trials.of(item_id, condition)) for condition in needs.lesser}
    if twin and always.get("blind"):
        always["blind"] = False
    difficulty = _difficulty(trials.of(item_id, needs.whole))
    undecided = [condition for condition, right in always.items() if right is None]
    undecided += [needs.whole] * (difficulty is None)
    return ItemScreening(tuple(condition for condition, right in always.items() if right), difficulty, tuple(undecided))


def always_right(outcomes: Sequence[Outcome]) -> bool | None:
    """A failed call is neither right nor wrong, so it leaves the matter open unless another run has settled it."""
    if any(outcome.scored and outcome is not Outcome.CORRECT for outcome in outcomes):
        return False
    return True if set(outcomes) - {Outcome.SKIPPED} == {Outcome.CORRECT} else None


def _difficulty(outcomes: Sequence[Outcome]) -> str | None:
    runs, right = sum(outcome.scored for outcome in outcomes), outcomes.count(Outcome.CORRECT)
    if not runs or Outcome.ERROR in outcomes:
        return None
    if right in (0, runs):
        return "all_right" if right else "none_right"
    return "half_right" if 2 * right == runs else "most_right" if 2 * right > runs else "few_right"
