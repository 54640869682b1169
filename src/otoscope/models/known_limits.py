"""What open models take, by name. Past these limits most are cut without an error, whichever server runs them."""

import re
from dataclasses import replace

from otoscope.core.request import Capabilities
from otoscope.models.base import named_as_thinker

# Matched against the name without its punctuation, since served names and GGUF files respell it.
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


def known_limits(name: str, *, within: float | None = None) -> Capabilities:
    """`within` is the longest clip that the server takes of any model, in seconds."""
    plain = re.sub("[^a-z0-9]", "", name.lower())
    known = next((known for pattern, known in _KNOWN.items() if re.search(pattern, plain)), Capabilities())
    longest = min(filter(None, (known.max_audio_seconds, within)), default=None)
    return replace(known, max_audio_seconds=longest, thinks=known.thinks or named_as_thinker(name))
