"""Paired differences between the conditions of one run."""

from dataclasses import dataclass

from otoscope.analysis.accuracy import difference
from otoscope.analysis.intervals import Difference
from otoscope.analysis.run_setup import baselines, one_model
from otoscope.analysis.summary import Summary
from otoscope.core.condition import Effect

_PAIRS = (
    ("asr", "oracle"),
    ("audio", "asr"),
    ("oracle@plain", "oracle"),
    ("asr@channels", "asr"),
    ("audio", "blind"),
    ("av", "video"),
    ("av", "audio"),
    ("av", "video+asr"),
    ("av", "blind"),
)


@dataclass(frozen=True)
class Deltas:
    oracle: Difference | None
    """Delta-Oracle: `audio` less `oracle`."""
    oracle_answered: Difference | None
    """The same without the items to which either reply was no answer at all."""
    others: dict[tuple[str, str], Difference]


def deltas(summary: Summary) -> Deltas:
    modified = [(name, condition.parent) for name, condition in summary.conditions.items() if condition.parent]
    return Deltas(
        _delta(summary, "audio", "oracle"),
        _delta(summary, "audio", "oracle", answered=True),
        {pair: gap for pair in dict.fromkeys([*_PAIRS, *modified]) if (gap := _delta(summary, *pair))},
    )


def _delta(summary: Summary, first: str, second: str, *, answered: bool = False) -> Difference | None:
    one, other = summary.conditions.get(first), summary.conditions.get(second)
    # A gap between two models says nothing of what either one heard.
    if not (one and other and one_model(summary.manifest, one, other)):
        return None
    changed = one.parent == second and one.last_modification and one.last_modification.effect is not Effect.KEEPS
    columns = summary.figures(baselines) if changed else summary.columns
    # A reply that the rules could not read, and are unsure of, may yet be an answer.
    kept = (
        [r for r in columns.get(name, ()) if r.outcome.answered or r.unsure or not answered] for name in (first, second)
    )
    return difference(*kept)
