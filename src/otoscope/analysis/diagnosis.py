"""Where each item failed, from its outcomes under several conditions."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from otoscope.analysis.accuracy import LAYERS
from otoscope.analysis.recognition import heard_in
from otoscope.core.result import Result
from otoscope.core.score import Outcome
from otoscope.scoring.text.short_answer import mentions_answer


class Verdict(StrEnum):
    SOLVED = "solved"
    PERCEPTION = "perception"
    UNDERSTANDING = "understanding"
    REASONING = "reasoning"
    ACOUSTIC_GAIN = "acoustic_gain"
    PARALINGUISTIC = "paralinguistic"
    NO_ANSWER = "no_answer"


class Flag(StrEnum):
    NEEDS_SPEAKERS = "needs_speakers"
    ASR_LOSS = "asr_loss"
    ANSWER_MISHEARD = "answer_misheard"
    ASR_RECOVERED = "asr_recovered"
    GUESSABLE = "guessable"
    WINDOWED = "windowed"


@dataclass(frozen=True, slots=True)
class Diagnosis:
    verdict: Verdict | None
    """`None` unless the item was scored under both `audio` and `oracle`."""
    flags: tuple[Flag, ...]


def diagnose(results: Mapping[str, Result]) -> Diagnosis:
    """`results` are one item's, by condition."""
    return Diagnosis(_verdict(results.get("audio"), results.get("oracle")), _flags(results))


def _verdict(audio: Result | None, oracle: Result | None) -> Verdict | None:
    if not (audio and oracle and audio.outcome.scored and oracle.outcome.scored):
        return None
    if not audio.outcome.answered:
        return Verdict.NO_ANSWER
    if not audio.item.text_sufficient:
        return Verdict.ACOUSTIC_GAIN if audio.correct else Verdict.PARALINGUISTIC
    if not oracle.outcome.answered:
        return Verdict.NO_ANSWER
    if audio.correct:
        return Verdict.SOLVED if oracle.correct else Verdict.ACOUSTIC_GAIN
    if oracle.correct:
        return Verdict.PERCEPTION
    layer = LAYERS.get(audio.item.tags.get("dimension", ""))
    return Verdict.UNDERSTANDING if layer == "understanding" else Verdict.REASONING


def _flags(results: Mapping[str, Result]) -> tuple[Flag, ...]:
    right = {condition for condition, result in results.items() if result.correct}
    wrong = {condition for condition, result in results.items() if result.outcome is Outcome.WRONG}
    same_words = "oracle@plain" if "oracle@plain" in results else "oracle"
    raised = {
        Flag.NEEDS_SPEAKERS: "oracle" in right and "oracle@plain" in wrong,
        Flag.ASR_LOSS: same_words in right and "asr" in wrong,
        Flag.ANSWER_MISHEARD: _misheard(results.get("asr") or results.get("audio")),
        Flag.ASR_RECOVERED: "audio" in right and "asr" in wrong,
        Flag.GUESSABLE: "blind" in right,
        Flag.WINDOWED: any(result.attempt.windows for result in results.values()),
    }
    return tuple(flag for flag, holds in raised.items() if holds)


def _misheard(result: Result | None) -> bool:
    if result is None or result.item.transcript is None or (heard := heard_in(result)) is None:
        return False
    return mentions_answer(result.item.target, result.item.transcript.words) and not mentions_answer(
        result.item.target, heard
    )
