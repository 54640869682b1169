"""BERTScore. It takes a model, so it is asked for once and stored with the attempt."""

from otoscope.core.request import Ask, Request, Role, one_message
from otoscope.core.result import Result
from otoscope.scoring.metrics.base import SHORT_ANSWER_TABLE, Metric, short_answer_given

BERTSCORE = Metric(
    "bertscore",
    "BERTScore",
    lambda result: result.attempt.measurements.get("bertscore"),
    SHORT_ANSWER_TABLE,
    "With `--bertscore`, for short answers: the F1 of BERTScore.",
)


async def ask_bertscore(result: Result, ask: Ask) -> float | None:
    """The best over the accepted answers."""
    if (given := short_answer_given(result)) is None:
        return None
    replies = [await ask(Request(Role.BERTSCORE, one_message(given, answer))) for answer in result.item.target.accepted]
    return max(reply.value or 0.0 for reply in replies)
