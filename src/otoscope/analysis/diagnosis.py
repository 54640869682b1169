"""Where each item failed, from its outcomes under several conditions."""

from dataclasses import dataclass

from otoscope.analysis.accuracy import aligned
from otoscope.analysis.causes import Attribution, Cause, Method, attribute
from otoscope.analysis.deltas import deltas
from otoscope.analysis.intervals import Estimate, proportion
from otoscope.analysis.recognition import heard_in
from otoscope.analysis.spoken_values import has_values, missed_values
from otoscope.analysis.summary import ItemResults, Summary
from otoscope.core.dimensions import layer_of
from otoscope.core.result import Result
from otoscope.core.score import Outcome
from otoscope.core.target import ShortAnswer
from otoscope.scoring.text.short_answer import mentions_answer


@dataclass(frozen=True)
class VerdictShare:
    """The items with one verdict."""

    estimate: Estimate
    """Among all that have one."""
    right: int
    wrong: int
    """Like `right`, under `audio`."""


@dataclass(frozen=True)
class Diagnosis:
    verdicts: dict[Cause, Attribution]
    flags: dict[Cause, Attribution]
    verdict_of: dict[str, Cause]
    """For each item that was scored under both `audio` and `oracle`."""
    flags_of: dict[str, list[Cause]]
    shares: dict[Cause, VerdictShare]
    beyond_hearing: Estimate | None
    """Of the failures under `audio`, the share that are wrong under `oracle` too."""
    unsure: int
    """The verdicts that rest on an unsure reply."""
    bottleneck: bool
    """Whether audio trails the oracle beyond chance, also among the replies that were answers."""


def diagnose(summary: Summary) -> Diagnosis:
    pairs = aligned(summary.columns.get("audio", ()), summary.columns.get("oracle", ()))
    verdict_of = {audio.item.id: _verdict(audio, oracle) for audio, oracle in pairs}
    flags_of = {item_id: _flags(row) for item_id, row in summary.rows.items()}
    verdicts = attribute(summary, Method.ORACLE, ((cause, None, key) for key, cause in verdict_of.items()))
    flags = attribute(summary, Method.CONDITIONS, ((each, None, key) for key, own in flags_of.items() for each in own))

    def share(verdict: Attribution) -> VerdictShare:
        holds = [float(cause is verdict.cause) for cause in verdict_of.values()]
        right = sum(summary.rows[item_id]["audio"].correct for item_id in verdict.ids)
        estimate = proportion(holds, [audio.item.cluster for audio, _ in pairs])
        return VerdictShare(estimate, right, len(verdict.ids) - right)

    gaps = summary.figures(deltas)
    failed = [audio.item for audio, _ in pairs if not audio.correct]
    from_both = [float(verdict_of[item.id] in (Cause.UNDERSTANDING, Cause.REASONING)) for item in failed]
    return Diagnosis(
        verdicts,
        flags,
        verdict_of,
        flags_of,
        shares={cause: share(verdict) for cause, verdict in verdicts.items()},
        beyond_hearing=proportion(from_both, [each.cluster for each in failed]) if failed else None,
        unsure=sum(audio.unsure or oracle.unsure for audio, oracle in pairs),
        bottleneck=all(gap and gap.ci95[1] < 0 for gap in (gaps.oracle, gaps.oracle_answered)),
    )


def _verdict(audio: Result, oracle: Result) -> Cause:
    if not audio.outcome.answered:
        return Cause.NO_ANSWER
    if not audio.item.text_sufficient:
        return Cause.ACOUSTIC_GAIN if audio.correct else Cause.MISSED_TONE
    if not oracle.outcome.answered:
        return Cause.NO_ANSWER
    if audio.correct:
        return Cause.SOLVED if oracle.correct else Cause.ACOUSTIC_GAIN
    if oracle.correct:
        return Cause.PERCEPTION
    layer = layer_of(audio.item.tags.get("dimension"))
    return Cause.UNDERSTANDING if layer == "understanding" else Cause.REASONING


def _flags(results: ItemResults) -> list[Cause]:
    right = {condition for condition, result in results.items() if result.correct}
    wrong = {condition for condition, result in results.items() if result.outcome is Outcome.WRONG}
    same_words = "oracle@plain" if "oracle@plain" in results else "oracle"
    raised = {
        Cause.WRONG_SPEAKER: "oracle" in right and "oracle@plain" in wrong,
        Cause.ASR_LOSS: same_words in right and "asr" in wrong,
        Cause.MISHEARD: _misheard(results.get("asr") or results.get("audio")),
        Cause.ASR_RECOVERED: "audio" in right and "asr" in wrong,
        Cause.GUESSABLE: "blind" in right,
        Cause.WINDOWED: any(result.attempt.windows for result in results.values()),
    }
    return [cause for cause, holds in raised.items() if holds]


def _misheard(result: Result | None) -> bool:
    if result is None or result.item.transcript is None or (heard := heard_in(result)) is None:
        return False
    item = result.item
    said, heard = " ".join(words for _, words in item.user_speech), " ".join([*result.attempt.heard_earlier, heard])
    answers = (
        [ShortAnswer(value) for value in missed_values(result.score)] if has_values(item.target) else [item.target]
    )
    return any(mentions_answer(answer, said) and not mentions_answer(answer, heard) for answer in answers)
