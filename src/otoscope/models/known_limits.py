"""What open models take, by name. Past these limits most are cut without an error, whichever server runs them."""

import re
from dataclasses import replace

from otoscope.core.request import Capabilities
from otoscope.models.base import named_as_thinker

_KNOWN = {
    "qwen2audio": Capabilities(max_audio_seconds=30),
    "qwen25omni": Capabilities(max_audio_seconds=300),
    "gemma(3n|4e)": Capabilities(max_audio_seconds=30),
    "audioflamingo3": Capabilities(max_audio_seconds=600, max_clips=1),
    "voxtral": Capabilities(max_request_seconds=40 * 60, max_clips=5),
    "granite.*speech": Capabilities(max_clips=1),
    # Inferred from the servers' source. A limit that is too low shows as windows; one too high would not show.
    "kimiaudio": Capabilities(max_audio_seconds=30, max_clips=1),
    "stepaudio2": Capabilities(max_audio_seconds=25),
    "mimov2": Capabilities(thinks=True),
}
_BLIND = re.compile(
    r"qwen\d*audio|qwen\d*asr|omni.*captioner|audioflamingo|musicflamingo|voxtral|granite.*speech|kimiaudio|stepaudio"
    r"|mimoaudio|ultravox|midashenglm|gpt(4o(mini)?)?(audio|realtime)"
)
"""Models that take no pictures. Any other is sent them, and its server takes or refuses them."""


def named(name: str, pattern: str | re.Pattern[str]) -> bool:
    """`pattern` meets the name in lower case and without punctuation, since servers and GGUF files respell it."""
    return bool(re.search(pattern, re.sub("[^a-z0-9]", "", name.lower())))


def known_limits(name: str, *, within: float | None = None) -> Capabilities:
    """`within` is the longest clip that the server takes of any model, in seconds."""
    known = next((known for pattern, known in _KNOWN.items() if named(name, pattern)), Capabilities())
    longest = min(filter(None, (known.max_audio_seconds, within)), default=None)
    modalities = known.modalities if named(name, _BLIND) else known.modalities | {"video"}
    return replace(
        known, modalities=modalities, max_audio_seconds=longest, thinks=known.thinks or named_as_thinker(name)
    )
