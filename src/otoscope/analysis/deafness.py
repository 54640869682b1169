"""Whether a run shows that the sound never reached the model, or made no difference to it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from otoscope.analysis.accuracy import accuracy, aligned
from otoscope.analysis.run_setup import baselines
from otoscope.analysis.summary import Summary
from otoscope.core.request import Finish
from otoscope.core.result import Result
from otoscope.scoring.text.thinking import without_thinking

_FEWEST_RECORDINGS = 4
"""With a wrong reply. Fewer equal replies may be chance."""
_NEARLY_ALL = 0.9
_BEYOND_GUESSING = 0.15


class Sign(StrEnum):
    NO_AUDIO_TOKENS = "no_audio_tokens"
    SAME_REPLY = "same_reply"
    """Different recordings, which have different answers, got one reply."""
    SAME_AS_BLIND = "same_as_blind"


@dataclass(frozen=True)
class Deafness:
    sign: Sign
    count: int
    """The replies that show it."""
    n: int
    """The replies in which it could show."""


def deafness(summary: Summary) -> Deafness | None:
    """Under `audio`. With a picture beside the sound, neither the counts nor the replies would tell."""
    results = [result for result in summary.columns.get("audio", ()) if result.outcome.scored and result.attempt.reply]
    blind = baselines(summary).get("blind", ())
    if all(result.correct for result in results):
        return None
    found = (_no_tokens(results, blind), _same_reply(results), _same_as_blind(results, blind))
    return next(filter(None, found), None)


def dropped_audio(results: Sequence[Result]) -> int | None:
    """The replies for which a server that does count audio tokens counted none."""
    counts = [result.attempt.usage.audio_tokens for result in results if result.attempt.reply]
    return counts.count(0) if any(counts) and 0 in counts else None


def _no_tokens(results: Sequence[Result], blind: Sequence[Result]) -> Deafness | None:
    counts = [count for result in results if (count := result.attempt.usage.audio_tokens) is not None]
    # Some gateways report 0 for every count that they do not have.
    if not counts or counts.count(0) < _NEARLY_ALL * len(counts) or _beats_guessing(results, blind):
        return None
    return Deafness(Sign.NO_AUDIO_TOKENS, counts.count(0), len(counts))


def _beats_guessing(results: Sequence[Result], blind: Sequence[Result]) -> bool:
    heard, unheard = accuracy(results), accuracy(blind)
    guessing = max(
        sum(result.item.target.chance or 0 for result in results) / len(results),
        max(Counter(result.item.answer for result in results).values()) / len(results),
        unheard.value if unheard else 0,
    )
    return heard is not None and (heard.value > (1 + guessing) / 2 or heard.ci95[0] > guessing + _BEYOND_GUESSING)


def _same_reply(results: Sequence[Result]) -> Deafness | None:
    """Among all the replies, or else among those to each question that several recordings share."""
    spoken = [result for result in results if _said(result)]
    by_question: dict[object, list[Result]] = defaultdict(list)
    for result in spoken:
        by_question[result.item.question, result.item.options].append(result)
    for groups in ([spoken], list(by_question.values())):
        telling = [group for group in groups if _recordings(group) > 1 and len({r.item.answer for r in group}) > 1]
        same = [result for group in telling for result in _with_commonest_reply(group)]
        # A few such questions say nothing of a suite whose other questions are each asked once.
        if 2 * (n := sum(map(len, telling))) >= len(spoken) and _convinces(same, n):
            return Deafness(Sign.SAME_REPLY, len(same), n)
    return None


def _same_as_blind(results: Sequence[Result], blind: Sequence[Result]) -> Deafness | None:
    pairs = [(heard, unheard) for heard, unheard in aligned(results, blind) if _said(heard)]
    same = [heard for heard, unheard in pairs if _said(heard) == _said(unheard)]
    return Deafness(Sign.SAME_AS_BLIND, len(same), len(pairs)) if _convinces(same, len(pairs)) else None


def _convinces(same: Sequence[Result], n: int) -> bool:
    """Replies that are alike because they are right show nothing, so those that differ must be few beside the wrong."""
    wrong = [result for result in same if not result.correct]
    return _recordings(wrong) >= _FEWEST_RECORDINGS and len(wrong) >= _NEARLY_ALL * (len(wrong) + n - len(same))


def _with_commonest_reply(results: Sequence[Result]) -> list[Result]:
    [(commonest, _)] = Counter(map(_said, results)).most_common(1)
    return [result for result in results if _said(result) == commonest]


def _recordings(results: Sequence[Result]) -> int:
    return len({result.attempt.media or result.item.cluster for result in results})


def _said(result: Result) -> str:
    """Nothing for a reply that was blocked or cut short, which has another cause."""
    reply = result.attempt.reply
    if reply is None or reply.finish in (Finish.LENGTH, Finish.BLOCKED):
        return ""
    return " ".join(without_thinking(result.attempt.said).casefold().split()).rstrip(".。")
