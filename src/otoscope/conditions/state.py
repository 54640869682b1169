"""What a condition works on, and what it returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from otoscope.conditions.dialogue import as_accepted, joined
from otoscope.conditions.fitting import THINKING_BUDGET, ask_fitted
from otoscope.conditions.prompts import Prompt, Wording
from otoscope.conditions.recognition import Recogniser
from otoscope.conditions.references import Clock, clock_in
from otoscope.core.audio import Audio
from otoscope.core.errors import CallFailed
from otoscope.core.item import Item
from otoscope.core.request import Ask, Capabilities, Message, Part, Reply, Request, Role, one_message
from otoscope.core.target import Calls, Form, Rubric, TextTarget
from otoscope.core.video import Media
from otoscope.storage.files import digest_of

LONG_RECORDING = 120
"""Seconds past which a reply gets the larger token budget."""
SHORT_BUDGET, LONG_BUDGET, EVIDENCE_BUDGET = 64, 256, 512
_BUDGETS: dict[type, int] = {Form: 512, Calls: 512, Rubric: 1024}


@dataclass(frozen=True)
class Setup:
    """What is the same for every item."""

    accepts: Mapping[Role, Capabilities]
    """Of each role that the run has a model for."""
    prompt: Prompt
    system: str | None = None
    max_tokens: int | None = None
    temperature: float = 0.0
    max_audio_seconds: float | None = None
    repeat: int = 0
    evidence: bool = False
    """Whether every item asks for intervals, and not only those with video evidence."""
    seed: int = 0
    seeds_sampling: bool = False
    """Whether `seed` reaches the models too, and not only the modifiers."""
    noises: tuple[Audio, ...] = ()
    """The user's recordings, for `@noise`."""

    @property
    def cascade(self) -> bool:
        return Role.CASCADE_RECOGNISER in self.accepts

    @property
    def viewer(self) -> Role:
        """The role of the model under test, which alone is shown media."""
        return Role.READER if self.cascade else Role.LISTENER

    def cites(self, item: Item) -> bool:
        return isinstance(item.target, TextTarget) and (self.evidence or bool(item.evidence.video))

    def audio_limit(self, role: Role, beside: float = 0) -> float | None:
        """The longest clip that `role` may be sent in a request with `beside` seconds of other clips."""
        accepts = self.accepts[role]
        limits = [
            accepts.max_audio_seconds,
            None if accepts.max_request_seconds is None else accepts.max_request_seconds - beside,
            self.max_audio_seconds if role is Role.LISTENER else None,
        ]
        return min((limit for limit in limits if limit is not None), default=None)


class Inapplicable(Exception):
    """The condition proves not to apply to the item. The message is the reason for skipping it."""


@dataclass(frozen=True)
class TaskOutput:
    """The model's reply to an item under a condition, and what happened on the way to it."""

    request: Request
    reply: Reply
    seconds: float | None
    """The length of the recording as it was shown."""
    stretch: float
    heard: str | None = None
    windows: int = 0
    rotations: tuple[Reply, ...] = ()
    warnings: tuple[str, ...] = ()
    changed_sound: str | None = None
    heard_earlier: tuple[str, ...] = ()


class FailedAfterRecognition(CallFailed):
    """The model's call failed. What the recogniser heard before that still counts towards its error rate."""

    def __init__(self, failure: CallFailed, heard: str) -> None:
        super().__init__(str(failure))
        self.heard = heard


@dataclass(frozen=True)
class TaskState:
    """One item on its way to the models. A modifier hands on a changed copy."""

    item: Item
    media: Media
    setup: Setup
    ask: Ask
    voices: Audio | None = None
    """What voice samples are cut from, where that is not the recording as it is shown."""
    stretch: float = 1.0
    """How many times as long the recording has been made."""
    changed_sound: str | None = None
    """The cache's key for the sound, once a modifier has changed it."""
    history: tuple[Message, ...] = ()
    """The item's, once the view has put something in the place of each spoken turn."""

    @property
    def wording(self) -> Wording:
        return self.setup.prompt.wording(self.item)

    @property
    def cites(self) -> bool:
        return self.setup.cites(self.item)

    @property
    def clock(self) -> Clock | None:
        """How a transcript writes its times, if the item needs them."""
        return clock_in(self.item, self.media.seconds) or (str if self.cites else None)

    @property
    def question(self) -> str:
        return self.wording.question(self.item, cites=self.cites)

    @property
    def audio(self) -> Audio:
        assert self.media.recording, "an item without audio is skipped under conditions that need it"
        return self.media.recording.audio

    def recogniser(self, role: Role) -> Recogniser:
        return Recogniser(self.ask, role, self.setup.accepts[role])

    async def put(self, role: Role, parts: Iterable[Part], *, note: bool = False) -> tuple[Request, Reply]:
        """Ask for an answer, or for a note, with the run's decoding settings."""
        setup, item = self.setup, self.item
        messages = one_message(*joined(parts) or [self.wording.no_speech])
        request = Request(role, messages, setup.system, self._budget(role, note), setup.temperature, setup.repeat)
        if not note:
            system = "\n\n".join(filter(None, [setup.system, item.system])) if item.system else setup.system
            request = replace(request, messages=(*self.history, *messages), system=system, tools=item.tools)
            request = as_accepted(request, setup.accepts[role], self.wording)
        if setup.seeds_sampling and setup.accepts[role].takes_seed:
            request = replace(request, seed=_sampling_seed(setup.seed, request))
        return await ask_fitted(self.ask, request, setup.accepts[role], fixed_budget=bool(setup.max_tokens))

    def _budget(self, role: Role, note: bool) -> int:
        setup = self.setup
        if setup.max_tokens:
            return max(setup.max_tokens, LONG_BUDGET * note)
        long = note or (self.media.seconds or 0) / self.stretch > LONG_RECORDING
        needs = [
            LONG_BUDGET if long else SHORT_BUDGET,
            *([] if note else [EVIDENCE_BUDGET * self.cites, setup.prompt.budget, self._budget_of_kind]),
        ]
        return max(needs) + THINKING_BUDGET * setup.accepts[role].thinks

    @property
    def _budget_of_kind(self) -> int:
        return max((tokens for kind, tokens in _BUDGETS.items() if isinstance(self.item.target, kind)), default=0)


def _sampling_seed(seed: int, request: Request) -> int:
    """With one seed for all items, a lucky draw for "A" would favour it in each, and no interval allows for that."""
    content = [part if isinstance(part, str) else part.key for part in request.parts]
    return (int(digest_of([seed, content])[:8], 16) + request.repeat) % 2**31
