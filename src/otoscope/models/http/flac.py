"""Recordings as FLAC, for requests that are too large with WAV."""

import asyncio

from otoscope.core.audio import Audio
from otoscope.media.encode import encode
from otoscope.media.wav import read_samples

_KEPT_BYTES = 256 * 2**20
"""About four hours of speech: room for every window of the recordings whose questions are being asked."""


class FlacFiles:
    """Encodes a recording once, however many questions ask for it at a time."""

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}
        self._encoding = asyncio.Lock()

    async def of(self, audio: Audio) -> bytes:
        if audio.key in self._files:
            return self._files[audio.key]
        async with self._encoding:
            if audio.key not in self._files:
                content = await asyncio.to_thread(lambda: encode(read_samples(audio), "flac"))
                while self._files and sum(map(len, self._files.values())) + len(content) > _KEPT_BYTES:
                    del self._files[next(iter(self._files))]
                self._files[audio.key] = content
            return self._files[audio.key]
