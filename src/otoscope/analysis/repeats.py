"""Accuracy over repeats as papers give it: the mean, pass@k and the majority vote."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import comb
from statistics import fmean

from otoscope.analysis.accuracy import counted
from otoscope.analysis.intervals import Estimate, proportion
from otoscope.analysis.item_scores import repeats_of
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.scoring.scorers import score_reply, scorer_for


@dataclass(frozen=True)
class OverRepeats:
    """Of the first prompt. Each figure is a mean over items, and a failed call is in none."""

    count: int
    mean: Estimate
    pass_at: dict[int, Estimate]
    """For each k, on the items that have k replies or more."""
    majority: Estimate


def over_repeats(summary: Summary) -> dict[str, OverRepeats]:
    if not summary.variants:
        return {}
    found = {name: _over_repeats(list(items.values())) for name, items in repeats_of(summary).items()}
    return {name: each for name in summary.conditions if (each := found.get(name))}


def _over_repeats(asked: Sequence[Sequence[Result]]) -> OverRepeats | None:
    scored = set(map(id, counted(result for each in asked for result in each)))
    # An official rule may score a failed call as wrong.
    items = [own for each in asked if (own := [r for r in each if id(r) in scored and r.attempt.reply])]
    if not items or (count := max(map(len, asked))) < 2:
        return None
    tallies = [(len(own), sum(each.correct for each in own), own[0].item.cluster) for own in items]

    def estimate(value: Callable[[Sequence[Result]], float]) -> Estimate:
        return proportion(list(map(value, items)), [own[0].item.cluster for own in items])

    def passing(k: int) -> Estimate:
        enough = [(pass_at(k, replies, right), cluster) for replies, right, cluster in tallies if replies >= k]
        return proportion([chance for chance, _ in enough], [cluster for _, cluster in enough])

    return OverRepeats(
        count,
        estimate(lambda own: fmean(each.score.value for each in own)),
        {k: passing(k) for k in range(1, max(map(len, items)) + 1)},
        estimate(majority),
    )


@lru_cache(maxsize=4096)
def pass_at(k: int, replies: int, right: int) -> float:
    """The chance that k of the replies, drawn without replacement, include a right one (Chen et al., 2021)."""
    return (comb(replies, k) - comb(replies - right, k)) / comb(replies, k)


def majority(results: Sequence[Result]) -> float:
    """What one item's most frequent answer earns. A tie earns what drawing lots would, on average."""
    votes: dict[Hashable, list[float]] = defaultdict(list)
    for result in results:
        if result.outcome.answered and (reply := result.attempt.reply):
            # A rule that asks a judge extracts nothing, and no two worked replies are alike.
            answer = result.score.extracted or score_reply(result.item, reply).extracted or reply.text
            votes[scorer_for(type(result.item.target)).vote(result.item, answer)].append(result.score.value)
    most = max(map(len, votes.values()), default=0)
    return fmean(fmean(values) for values in votes.values() if len(values) == most) if votes else 0.0
