"""A condition's accuracy, and what became of the replies that were not right."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import accuracy, counted, pairs_right
from otoscope.analysis.intervals import Estimate, proportion
from otoscope.analysis.summary import Summary
from otoscope.core.request import Finish
from otoscope.core.result import Result
from otoscope.core.score import Outcome


@dataclass(frozen=True)
class OutcomeFigures:
    accuracy: Estimate | None
    exact: Estimate | None
    errors_as_wrong: Estimate | None
    """Accuracy with failed calls counted as wrong, where there are any."""
    pairs_right: Estimate | None
    chance: float | None
    """What guessing would score, if all items have options."""
    coverage: float | None
    """Of the items that were not skipped, the share with a reply."""
    counts: dict[Outcome, int]
    reasons: dict[Outcome, dict[str, int]]
    """Why calls failed or items were skipped."""
    warnings: dict[str, int]
    windowed: int
    blocked: int
    """Refusals by the service's filter, and not by the model."""
    truncated_thinking: bool
    """Whether a reply that ran out of tokens had spent some on thinking."""


def outcome_figures(results: Sequence[Result]) -> OutcomeFigures:
    attempts = [result.attempt for result in results]
    counts = Counter(result.outcome for result in results)
    asked = [result for result in results if result.outcome is not Outcome.SKIPPED]
    # Not by outcomes: a benchmark's rule may score a failed call.
    failed = sum(bool(attempt.error) for attempt in attempts)
    reasons = {
        Outcome.ERROR: tally(attempt.error for attempt in attempts),
        Outcome.SKIPPED: tally(attempt.skipped for attempt in attempts),
    }
    scored = counted(results)
    worst = [*scored, *(result for result in results if result.outcome is Outcome.ERROR)]
    return OutcomeFigures(
        accuracy=accuracy(results),
        exact=accuracy(results, lambda result: result.score.exact),
        errors_as_wrong=(
            proportion([float(result.correct) for result in worst], [result.item.cluster for result in worst])
            if counts[Outcome.ERROR] and (scored or not counts[Outcome.UNGRADED])
            else None
        ),
        pairs_right=pairs_right(results),
        chance=_chance(results),
        coverage=max(0, len(asked) - failed) / len(asked) if asked else None,
        counts={outcome: counts[outcome] for outcome in Outcome if counts[outcome]},
        reasons={outcome: own for outcome, own in reasons.items() if own},
        warnings=tally(warning for attempt in attempts for warning in attempt.warnings),
        windowed=sum(bool(attempt.windows) for attempt in attempts),
        blocked=sum(bool(attempt.reply and attempt.reply.finish is Finish.BLOCKED) for attempt in attempts),
        truncated_thinking=any(
            reply.thinking or reply.usage.thinking_tokens or "<think" in reply.text
            for result in results
            if (reply := result.attempt.reply) and result.outcome is Outcome.TRUNCATED
        ),
    )


def lead_condition(summary: Summary) -> str | None:
    """The one that stands for the model in use: the fullest view of the recording that was scored."""
    return lead_among(summary.per_condition(accuracy))


def lead_among(names: Collection[str]) -> str | None:
    return next((name for name in ("av", "audio", "video+asr", "video", "asr", *names) if name in names), None)


def tally(values: Iterable[str | None]) -> dict[str, int]:
    """The commonest first."""
    return dict(Counter(value for value in values if value).most_common())


def _chance(results: Sequence[Result]) -> float | None:
    items = [result.item for result in results if result.outcome.scored]
    chances = [chance for item in items if (chance := item.target.chance) is not None]
    return sum(chances) / len(chances) if items and len(chances) == len(items) else None
