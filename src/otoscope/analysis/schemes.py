"""Which ways of pointing at a speaker are harder."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from otoscope.analysis.accuracy import contrast
from otoscope.analysis.intervals import Difference
from otoscope.core.result import Result


def scheme_contrasts(results: Sequence[Result]) -> dict[tuple[str, str], Difference]:
    """For each two schemes, the first less the second, on the facts (`pair`) that are asked under both.

    The fact is the same, so a gap is a failure to find the speaker and not to understand.
    """
    facts: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        if result.outcome.scored and result.item.pair and (scheme := result.item.tags.get("scheme")):
            facts[scheme][result.item.pair].append(result)
    contrasts = {}
    for first, second in combinations(sorted(facts), 2):
        pairs = [
            pair for fact, own in facts[first].items() for pair in zip(own, facts[second].get(fact, ()), strict=False)
        ]
        if pairs:
            contrasts[first, second] = contrast(pairs)
    return contrasts
