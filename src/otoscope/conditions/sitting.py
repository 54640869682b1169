"""One item being put to the models, and what happened on the way to its reply."""

import asyncio
from collections.abc import Awaitable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from otoscope.conditions.prompts import Prompt, Wording
from otoscope.core.audio import Audio, Recording
from otoscope.core.item import Item
from otoscope.core.request import Ask, Capabilities, Part, Reply, Request, Role

LONG_RECORDING = 120
"""Seconds past which a reply gets the larger token budget."""
SHORT_BUDGET, LONG_BUDGET, THINKING_BUDGET = 64, 256, 8192

T = TypeVar("T")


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

    @property
    def cascade(self) -> bool:
        return Role.CASCADE_RECOGNISER in self.accepts

    def audio_limit(self, role: Role, beside: float = 0) -> float | None:
        """The longest clip that `role` may be sent in a request with `beside` seconds of other clips."""
        accepts = self.accepts[role]
        limits = [
            accepts.max_audio_seconds,
            None if accepts.max_request_seconds is None else accepts.max_request_seconds - beside,
            self.max_audio_seconds if role is Role.LISTENER else None,
        ]
        return min((limit for limit in limits if limit is not None), default=None)


@dataclass
class Sitting:
    item: Item
    recording: Recording | None
    setup: Setup
    ask: Ask
    request: Request | None = None
    """The one that the final reply answers."""
    heard: str | None = None
    windows: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def wording(self) -> Wording:
        return self.setup.prompt.wording(self.item)

    @property
    def audio(self) -> Audio:
        assert self.recording, "an item without a recording is skipped under conditions that need one"
        return self.recording.audio

    async def put(self, role: Role, parts: Iterable[Part], *, note: bool = False) -> tuple[Request, Reply]:
        """Ask for an answer, or for a note, with the run's decoding settings."""
        setup = self.setup
        long = note or (self.recording is not None and self.audio.seconds > LONG_RECORDING)
        budget = (LONG_BUDGET if long else SHORT_BUDGET) + THINKING_BUDGET * setup.accepts[role].thinks
        if setup.max_tokens:
            budget = max(setup.max_tokens, LONG_BUDGET) if note else setup.max_tokens
        request = Request(role, _joined(parts), setup.system, budget, setup.temperature, setup.repeat)
        return request, await self.ask(request)


def _joined(parts: Iterable[Part]) -> tuple[Part, ...]:
    joined: list[Part] = []
    for part in parts:
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += f"\n\n{part}"
        else:
            joined.append(part)
    return tuple(joined)


async def all_of(steps: Iterable[Awaitable[T]]) -> list[T]:
    """Run steps side by side. If one fails the others still finish and are stored, and then it is raised."""
    done: list[T] = []
    for outcome in await asyncio.gather(*steps, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        done.append(outcome)
    return done
