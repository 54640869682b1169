"""The 16 speaker tasks, the six spoken task types and the 15 audio-visual capabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from otoscope.core.errors import InputError
from otoscope.suites.importers.msu_tasks import find_task


@dataclass(frozen=True, kw_only=True)
class QuestionType:
    code: str
    family: str
    tags: Mapping[str, str] = field(compare=False)
    brief: str | None = None
    """What a model is told to ask. Without one, only rules write the task."""
    hears: bool = False
    """The words alone cannot give the answer."""
    one_speaker: bool = False
    """It is about one speaker, whom the question must point at."""
    extractive: bool = False
    """The answer is said in the recording."""
    shortest: float = 0
    """Seconds that a recording must last."""

    @property
    def sees(self) -> bool:
        return self.family == "av"

    @property
    def short_answer(self) -> bool:
        return self.family == "spoken"

    @property
    def offers_unknown(self) -> bool:
        return self.family == "speaker"


def _speaker(code: str, brief: str | None = None, *, one: bool = False) -> QuestionType:
    known = find_task(code)
    assert known
    tags = {"task": code, "tier": str(known.tier), "capability": known.capability}
    return QuestionType(code=code, family="speaker", tags=tags, brief=brief, hears=known.needs_voice, one_speaker=one)


def _spoken(code: str, dimension: str, brief: str, *, extractive: bool = False, shortest: float = 0) -> QuestionType:
    tags = {"task": code, "dimension": dimension}
    return QuestionType(code=code, family="spoken", tags=tags, brief=brief, extractive=extractive, shortest=shortest)


def _av(level: int, capability: str, brief: str) -> QuestionType:
    code = capability.lower().replace(" ", "_").replace("-", "_")
    return QuestionType(code=code, family="av", tags={"level": str(level), "capability": capability}, brief=brief)


_ALL = (
    *map(_speaker, ("SC", "SV", "SR", "RSR")),
    _speaker("SVS", "which view one speaker holds, put in other words", one=True),
    _speaker("AI", "which accent one speaker has", one=True),
    _speaker("AR", "which age group one speaker's voice suggests", one=True),
    _speaker("GI", "which gender one speaker's voice suggests", one=True),
    _speaker("ER", "which emotion one speaker's voice shows at some point", one=True),
    _speaker("SP", "which description of voice, age and manner fits one speaker", one=True),
    _speaker("BI", "the setting or purpose of the conversation, which nobody states outright"),
    _speaker("RII", "which role or job one speaker has in the conversation", one=True),
    _speaker("DAR", "what one speaker does with some words, such as requesting, refusing or confirming", one=True),
    _speaker("QASI", "who answers a question that somebody asks, or with what"),
    _speaker("EIR", "how one speaker's feeling changes in response to another's"),
    _speaker("MSVS", "where several speakers agree and where they differ"),
    _spoken(
        "perceptual_qa", "acoustic_perception", "a number, name or word that must be heard exactly", extractive=True
    ),
    _spoken(
        "self_correction",
        "language_reference",
        "the value that stands after a speaker has corrected themselves; the retracted one is a superseded decoy",
        extractive=True,
    ),
    _spoken("pragmatics", "pragmatic_reasoning", "what a speaker means but does not say: sarcasm, a hint, an intent"),
    _spoken("spoken_reasoning", "logical_reasoning", "a result that takes arithmetic or a condition on what is said"),
    _spoken(
        "long_audio_locating",
        "long_memory",
        "a fact that is said only once, far from the start and the end",
        extractive=True,
        shortest=180,
    ),
    _spoken(
        "instruction_following", "logical_reasoning", "the outcome of following a spoken instruction of several steps"
    ),
    _av(1, "Temporal Alignment", "what is on screen at the moment of a sound or of some words"),
    _av(1, "Event Binding", "which visible event makes a sound"),
    _av(1, "Entity Binding", "which visible person or thing a voice, sound or name belongs to"),
    _av(2, "Causal Understanding", "why something happens, with cause and effect split between sound and picture"),
    _av(2, "Emotion Understanding", "what somebody feels, from voice and face together"),
    _av(2, "Intent Understanding", "what somebody is trying to do, from words and actions together"),
    _av(2, "Atmosphere Understanding", "the mood that sound and picture make together"),
    _av(2, "Implicit Event Understanding", "an event that is not shown but that sound and picture imply"),
    _av(2, "Disambiguation", "something that the sound leaves open and the picture settles, or the reverse"),
    _av(2, "Temporal Understanding", "the order of events of which some are heard and some seen"),
    _av(2, "Spatial Understanding", "where the source of a sound, or a thing that is spoken of, is"),
    _av(2, "Conditional Counting", "how often something is seen while something is heard"),
    _av(3, "Multi-Hop Reasoning", "something found by going from sound to picture and back"),
    _av(3, "Long-Range Reasoning", "a link between a sound and a sight that lie far apart in time"),
    _av(3, "Multi-Evidence Chain", "a conclusion that needs three or more moments of sound and picture"),
)
TASKS = {task.code: task for task in _ALL}


def find_tasks(names: Sequence[str]) -> list[QuestionType]:
    """By code or family; all of them if there are no names."""
    known = {name.casefold(): name for task in _ALL for name in (task.code, task.family)}
    wanted = {name.casefold() for name in names}
    for name in sorted(wanted - known.keys()):
        near = get_close_matches(name, known, 1)
        hint = f"did you mean {known[near[0]]}?" if near else f"choose from {', '.join(known.values())}"
        raise InputError(f"--tasks: there is no task '{name}'; {hint}")
    return [task for task in _ALL if not wanted or wanted & {task.code.casefold(), task.family}]
