"""What kind of wrong answer was given, as the suite labels its options and decoys."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import grouped
from otoscope.analysis.intervals import Estimate, proportion
from otoscope.analysis.outcomes import tally
from otoscope.core.result import Result

_KINDS = ("wrong_speaker", "hallucination", "unknown", "format")


@dataclass(frozen=True)
class ErrorKinds:
    counts: dict[str, int]
    ids: dict[str, list[str]]
    """Every failure, by its kind. One without is under its outcome, or `other` if that is `wrong`."""
    shares: dict[str, Estimate]
    """Of the failures, for each of those."""
    shares_by_tier: dict[str, dict[str, Estimate]]


def error_kinds(results: Sequence[Result]) -> ErrorKinds:
    failures = [result for result in results if result.outcome.scored and not result.correct]
    kinds = [each.score.error_kind or ("other" if each.outcome.answered else str(each.outcome)) for each in failures]
    ids = defaultdict(list)
    for kind, result in zip(kinds, failures, strict=True):
        ids[kind].append(result.item.id)
    return ErrorKinds(
        tally(result.score.error_kind for result in results),
        dict(ids),
        _shares_of(ids, kinds, failures),
        {tier: shares for tier, own in grouped(results, "tier").items() if (shares := _shares(own))},
    )


def _shares(results: Iterable[Result]) -> dict[str, Estimate]:
    """Of the scored results that are not correct, the share of each kind. The shares add up to 1."""
    failures = [result for result in results if result.outcome.scored and not result.correct]
    kinds = [result.score.error_kind or ("other" if result.outcome.answered else "format") for result in failures]
    return _shares_of(dict.fromkeys([*_KINDS, *sorted(kinds)]) if failures else (), kinds, failures)


def _shares_of(names: Iterable[str], kinds: Sequence[str], failures: Sequence[Result]) -> dict[str, Estimate]:
    clusters = [result.item.cluster for result in failures]
    return {name: proportion([float(kind == name) for kind in kinds], clusters) for name in names}
