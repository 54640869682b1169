"""Having the lines of scripts spoken, each once."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from otoscope.authoring.synth.dialogue import SpokenLine, tidy
from otoscope.authoring.synth.script import ScriptLine
from otoscope.core.errors import CallFailed
from otoscope.core.request import Ask, PinnedVoice, Request, Role, one_message
from otoscope.models.tts.base import Synthesiser, Voice
from otoscope.runs.context import RunContext


class SpeechSynthesis:
    def __init__(
        self, synthesiser: Synthesiser, voices: Mapping[str, Voice], *, concurrency: int = 8, retries: int = 8
    ) -> None:
        self._synthesiser, self._voices = synthesiser, voices
        self._concurrency, self._retries = concurrency, retries
        self.used: set[tuple[str, str, str | None]] = set()
        """The voice, words and instructions of every line so far."""
        self.voiced = 0
        """Those of them that were not in the cache."""

    def say(self, lines: Sequence[ScriptLine]) -> list[SpokenLine]:
        # A context holds its replies until it closes, so one for the whole build would hold hours of sound.
        with RunContext(concurrency=self._concurrency, retries=self._retries) as context:
            context.add({Role.SYNTHESISER: self._synthesiser}, journal=None)
            outcomes = context.round([partial(self._say, line, context.ask) for line in lines])
        if context.stop:
            raise context.stop
        self.voiced += context.ask.traffic[Role.SYNTHESISER].sent
        said = []
        for _, outcome in sorted(outcomes.items()):
            if isinstance(outcome, CallFailed):
                raise outcome
            said.append(outcome)
        return said

    async def _say(self, line: ScriptLine, ask: Ask) -> SpokenLine | CallFailed:
        """A failure is returned, so that the lines in flight, which are paid for, are finished and kept."""
        name = self._voices[line.voice].name
        self.used.add((name, line.text, line.instructions))
        voice = PinnedVoice(name, self._synthesiser.revision(name))
        try:
            reply = await ask(Request(Role.SYNTHESISER, one_message(line.text), system=line.instructions, voice=voice))
        except CallFailed as failure:
            return CallFailed(f"{name} could not say {line.text!r}: {failure}")
        return SpokenLine(line, tidy(np.frombuffer(reply.audio, np.float32)))
