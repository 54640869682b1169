"""Noticing from a server's token counts that it hears only the start of a long clip.

The counts in a run's own replies raise the suspicion. A few requests with the first seconds of the longest clip then
settle it, since a model that pads sound to whole chunks also gives equal counts for unequal lengths.
"""

import math
from dataclasses import dataclass, replace

from otoscope.core.audio import Audio
from otoscope.core.errors import NeedsAudio
from otoscope.core.request import Ask, Reply, Request, Role, one_message
from otoscope.core.span import Span

USUAL_CUTOFF = 30
"""Seconds: the window of Whisper's encoder, which most audio models use."""
_SHORT = 5
_FEWEST_TOKENS = 60
"""No encoder makes fewer of 10 s. A smaller count that never changes is a placeholder."""
_USUAL_RATES = (6.25, 7, 10, 12.5, 13, 25, 32, 40, 50)
"""Audio tokens a second."""
_CHARACTERS_A_TOKEN = 4


@dataclass(frozen=True)
class _Count:
    request: Request
    reply: Reply

    @property
    def clip(self) -> Audio:
        return self.request.audio[0]

    @property
    def tokens(self) -> float:
        """Of the sound. It is an estimate where the server counts only the whole prompt, as vLLM does by default."""
        usage, text = self.reply.usage, self.request.text + (self.request.system or "")
        text += "".join(tool.name + tool.description + tool.parameters for tool in self.request.tools)
        if usage.audio_tokens is not None:
            return usage.audio_tokens
        return (usage.input_tokens or 0) - len(text) / _CHARACTERS_A_TOKEN

    @property
    def rate(self) -> float:
        return self.tokens / self.clip.seconds


class AudioCounts:
    """One reply for each length of clip that the model under test was sent."""

    def __init__(self) -> None:
        self._by_length: dict[float, _Count] = {}

    def note(self, request: Request, reply: Reply) -> None:
        if request.role is not Role.LISTENER or request.video or request.is_dialogue or len(request.audio) != 1:
            return
        count = _Count(request, reply)
        if count.clip.seconds and count.tokens > 0:
            # The same one is kept whichever reply came first, so that a resume finds its checks in the journal.
            kept = self._by_length.get(count.clip.seconds, count)
            self._by_length[count.clip.seconds] = min(kept, count, key=_order)

    async def cutoff(self, ask: Ask) -> int | None:
        """The seconds of a clip that the model hears, if it was sent more. Raises `CallFailed` if a check fails."""
        longest = self._suspect()
        return await _measure(longest, ask) if longest else None

    @property
    def suspicious(self) -> bool:
        return self._suspect() is not None

    def _suspect(self) -> _Count | None:
        """The longest clip, unless its count is in proportion to its length."""
        counts = [self._by_length[seconds] for seconds in sorted(self._by_length, reverse=True)]
        if not counts or (longest := counts[0]).clip.seconds < 2 * _SHORT or longest.tokens < _FEWEST_TOKENS:
            return None
        shorter = [count for count in counts if count.clip.seconds <= longest.clip.seconds - 1]
        if not shorter:
            usual = any(math.isclose(longest.rate, rate, rel_tol=0.03) for rate in _USUAL_RATES)
            return None if usual or longest.clip.seconds <= USUAL_CUTOFF else longest
        much_shorter = next((each for each in shorter if each.clip.seconds <= 0.9 * longest.clip.seconds), shorter[-1])
        return longest if shorter[0].tokens >= longest.tokens or longest.rate < 0.95 * much_shorter.rate else None


def _order(count: _Count) -> tuple[object, ...]:
    return count.clip.key, count.request.describe(), count.request.repeat, count.request.max_tokens


async def _measure(longest: _Count, ask: Ask) -> int | None:
    request, clip, apart = longest.request, longest.clip, longest.reply.usage.audio_tokens is not None

    def counted(reply: Reply) -> int:
        return (reply.usage.audio_tokens if apart else reply.usage.input_tokens) or 0

    async def tokens_with(seconds: float) -> int:
        start = [clip.cut(Span(clip.span.start, clip.span.start + seconds))] if seconds else []
        parts = [each for part in request.parts for each in (start if part == clip else [part])]
        return counted(await ask(replace(request, messages=one_message(*parts))))

    # Where the sound is not counted apart, the same request without it shows what the text takes.
    try:
        text = 0 if apart else await tokens_with(0)
    except NeedsAudio:
        return None
    whole = counted(longest.reply) - text
    for seconds in (each for each in (USUAL_CUTOFF, _SHORT) if each < clip.seconds):
        if (start := await tokens_with(seconds) - text) <= 0:
            return None
        if start < whole:
            heard = seconds * whole / start
            if heard > clip.seconds - 1:
                return None
            # Two clips of clearly different lengths must get the same count.
            flat = await tokens_with((heard + clip.seconds) / 2) - text >= whole
            return math.floor(heard) if flat else None
    # Every clip gets the same count, as in Gemma 3n, so the model has one window and pads what is shorter.
    return USUAL_CUTOFF if clip.seconds > USUAL_CUTOFF else None
