"""Why an item came out as it did. This is the only vocabulary of it: the outputs' keys are derived from it here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from otoscope.analysis.summary import Summary


class Cause(Enum):
    NO_ANSWER = auto()
    """The reply is unreadable, refused, cut short or a recital."""
    MISSED_TONE = auto()
    """Only the voice holds the answer, and the model missed it."""
    UNDERSTANDING = auto()
    REASONING = auto()
    PERCEPTION = auto()
    """Something was lost between the sound and the words. The next seven say what."""
    WRONG_SPEAKER = auto()
    MISHEARD = auto()
    """The answer's own words were heard as others."""
    ASR_LOSS = auto()
    """The recogniser's text is not enough to answer from, though the reference is."""
    NOT_FOUND = auto()
    """The model can answer from the evidence, but does not find it in the recording."""
    NOT_LISTENING = auto()
    """The sound helps no more than none, or than another recording's."""
    CUT_OFF = auto()
    """The model hears only the start of the recording."""
    NOT_SEEN = auto()
    """It finds the sound's evidence, and not the picture's."""
    UNEXPLAINED = auto()
    RETRACTED_NUMBER = auto()
    HEARD_BUT_WRONG = auto()
    LONG_UNFINISHED = auto()
    LONG_FAILING = auto()
    UNSTABLE = auto()
    WINDOWED = auto()

    # Why an item was answered correctly.
    SOLVED = auto()
    ACOUSTIC_GAIN = auto()
    """The sound gave what the reference transcript did not."""
    ASR_RECOVERED = auto()
    RESTS_ON_CITATION = auto()
    GUESSABLE = auto()
    """The answer can be had without hearing it."""


class Method(Enum):
    """How an item was put down to a cause. Several methods may find the same one."""

    ORACLE = auto()
    """From its outcomes under `audio` and `oracle`. It gives an item one cause at most: its `verdict`."""
    CONDITIONS = auto()
    """From its results under the other conditions: its `flags`."""
    RULES = auto()
    """By rules on its replies: the `patterns`."""
    MASKS = auto()
    """By hiding parts of its recording: the `ablations`."""
    EXPERIMENTS = auto()
    """By the experiments of `diagnose`. It gives each failed item one: its `cause`."""

    @property
    def keys(self) -> Mapping[Cause, str]:
        """The causes that it can find, in the order in which they are reported, each with its key in the outputs."""
        return _KEYS[self]


_KEYS = {
    Method.ORACLE: {
        Cause.SOLVED: "solved",
        Cause.PERCEPTION: "perception",
        Cause.UNDERSTANDING: "understanding",
        Cause.REASONING: "reasoning",
        Cause.ACOUSTIC_GAIN: "acoustic_gain",
        Cause.MISSED_TONE: "paralinguistic",
        Cause.NO_ANSWER: "no_answer",
    },
    Method.CONDITIONS: {
        Cause.WRONG_SPEAKER: "needs_speakers",
        Cause.ASR_LOSS: "asr_loss",
        Cause.MISHEARD: "answer_misheard",
        Cause.ASR_RECOVERED: "asr_recovered",
        Cause.GUESSABLE: "guessable",
        Cause.WINDOWED: "windowed",
    },
    Method.RULES: {
        Cause.RETRACTED_NUMBER: "retracted_number",
        Cause.WRONG_SPEAKER: "tangled_names",
        Cause.MISSED_TONE: "missed_tone",
        Cause.MISHEARD: "invented_digits",
        Cause.NO_ANSWER: "narration",
        Cause.UNSTABLE: "unstable",
        Cause.LONG_UNFINISHED: "long_unfinished",
        Cause.LONG_FAILING: "long_failing",
        Cause.HEARD_BUT_WRONG: "heard_but_wrong",
        Cause.ACOUSTIC_GAIN: "audio_beats_oracle",
        Cause.GUESSABLE: "always_right",
    },
    Method.EXPERIMENTS: {
        cause: cause.name.lower()
        for cause in (
            *(Cause.NO_ANSWER, Cause.MISSED_TONE, Cause.UNDERSTANDING, Cause.REASONING, Cause.NOT_LISTENING),
            *(Cause.CUT_OFF, Cause.WRONG_SPEAKER, Cause.MISHEARD, Cause.NOT_SEEN, Cause.NOT_FOUND, Cause.UNEXPLAINED),
        )
    },
    Method.MASKS: {
        Cause.NOT_FOUND: "not_found",
        Cause.GUESSABLE: "without_evidence",
        Cause.RESTS_ON_CITATION: "rests_on_citation",
    },
}


@dataclass(frozen=True)
class Attribution:
    """The items that one method puts down to one cause."""

    method: Method
    cause: Cause
    ids: tuple[str, ...]
    """Each item once, in the suite's order."""
    conditions: dict[str, tuple[str, ...]]
    """Those under each condition, where the method looks at one at a time."""

    @property
    def key(self) -> str:
        return self.method.keys[self.cause]


def attribute(
    summary: Summary, method: Method, found: Iterable[tuple[Cause, str | None, str]]
) -> dict[Cause, Attribution]:
    """`found` holds a cause, a condition or `None`, and an item's id. Causes that do not occur are left out."""
    by_cause: dict[Cause, dict[str | None, list[str]]] = {cause: defaultdict(list) for cause in method.keys}
    for cause, condition, item_id in found:
        by_cause[cause][condition].append(item_id)

    def attribution(cause: Cause) -> Attribution:
        every = {item_id for ids in by_cause[cause].values() for item_id in ids}
        conditions = {name: tuple(by_cause[cause][name]) for name in summary.conditions if name in by_cause[cause]}
        return Attribution(method, cause, tuple(item_id for item_id in summary.rows if item_id in every), conditions)

    return {cause: attribution(cause) for cause in by_cause if by_cause[cause]}
