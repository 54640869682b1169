"""Recordings as FLAC, for requests that are too large with WAV."""

import asyncio
import io

from otoscope.core.audio import Audio
from otoscope.media.encode import write_encoded
from otoscope.media.signal import Signal

_KEPT_BYTES = 256 * 2**20
"""About four hours of speech: room for every window of the recordings whose questions are being asked."""


def _encoded(audio: Audio) -> bytes:
    write_encoded(file := io.BytesIO(), Signal.of(audio), "flac")
    return file.getvalue()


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
                content = await asyncio.to_thread(_encoded, audio)
                while self._files and sum(map(len, self._files.values())) + len(content) > _KEPT_BYTES:
                    del self._files[next(iter(self._files))]
                self._files[audio.key] = content
            return self._files[audio.key]
