"""Having lines spoken: each once, through the retry loop and the cache."""

import asyncio
from collections.abc import Mapping, Sequence

from otoscope.authoring.synth.dialogue import Said, tidy
from otoscope.authoring.synth.script import Line
from otoscope.core.errors import CallFailed
from otoscope.models.tts.base import Synthesiser, Voice
from otoscope.runs.loop import drive
from otoscope.runs.retry import Caller


class Studio:
    def __init__(
        self, synthesiser: Synthesiser, voices: Mapping[str, Voice], *, concurrency: int = 8, retries: int = 8
    ) -> None:
        self._synthesiser, self._voices = synthesiser, voices
        self._concurrency, self._retries = concurrency, retries
        self.used: set[tuple[str, str]] = set()
        """The voice and words of every line so far."""
        self.voiced = 0
        """Those of them that were not in the cache."""

    def say(self, lines: Sequence[Line]) -> list[Said]:
        wanted = [(self._voices[line.voice].name, line.text) for line in lines]
        self.used.update(wanted)
        if missing := [each for each in dict.fromkeys(wanted) if self._synthesiser.spoken(*each) is None]:
            drive(self._voice_all(missing))
        said = []
        for line, each in zip(lines, wanted, strict=True):
            if (samples := self._synthesiser.spoken(*each)) is None:
                raise CallFailed("the cache was cleared during the build")
            said.append(Said(line, tidy(samples)))
        return said

    async def _voice_all(self, missing: Sequence[tuple[str, str]]) -> None:
        caller = Caller(self._synthesiser, concurrency=self._concurrency, retries=self._retries)

        async def voice(name: str, text: str) -> CallFailed | None:
            async with caller.throttle.slot():
                try:
                    await caller.call(self._synthesiser.request(name, text))
                except CallFailed as failure:
                    # The lines in flight are paid for, so they are finished and kept.
                    return CallFailed(f"{name} could not say {text!r}: {failure}")
            self.voiced += 1
            return None

        tasks = [asyncio.create_task(voice(*each)) for each in missing]
        try:
            failures = await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self._synthesiser.close(complete=False)
        if failure := next(filter(None, failures), None):
            raise failure
