"""A JSON request that holds files, whose size is known before the files are encoded."""

import json
import math
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from pybase64 import b64encode  # Many times as fast as the standard library's.

from otoscope.core.once import Once
from otoscope.media.wav import WavFile

_STEP = 3 * 2**17
"""Bytes encoded in one call. A multiple of three, so that the pieces join without padding."""

_ENCODED = Once[list[bytes]](keep=4, at_once=2)


@dataclass(frozen=True)
class Base64:
    """Stands in a body for a string: `prefix`, then `content` in base64."""

    content: bytes | WavFile
    prefix: str = ""


class JsonBody:
    """`json` holds the interpreter's lock for a whole call, so on a long recording it would stall the event loop
    even from another thread. Here files are encoded in steps and never meet `json`.

    >>> body = JsonBody({"data": Base64(b"sound", "data:;base64,")})
    >>> b"".join(body.pieces()), body.size
    (b'{"data": "data:;base64,c291bmQ="}', 33)
    """

    def __init__(self, value: object) -> None:
        self._files: list[bytes | WavFile] = []
        marker = secrets.token_hex(16)

        def hold(file: Base64) -> str:
            self._files.append(file.content)
            return file.prefix + marker

        self._between = json.dumps(value, default=hold).encode().split(marker.encode())
        self.size = sum(map(len, self._between)) + sum(4 * math.ceil(len(file) / 3) for file in self._files)

    def pieces(self) -> Iterable[bytes]:
        """The body in order. They are never joined: a short recording's pieces are the same objects in every request,
        and a long one's are made as they are sent."""
        runs: list[Iterable[bytes]] = [self._between[:1]]
        for file, after in zip(self._files, self._between[1:], strict=True):
            runs += [_in_base64(file) if isinstance(file, bytes) else _streamed(file), [after]]
        return chain.from_iterable(runs)


def _streamed(file: WavFile) -> Iterator[bytes]:
    held = b""
    for piece in file:
        held += piece
        whole = len(held) - len(held) % _STEP
        yield from (b64encode(held[start : start + _STEP]) for start in range(0, whole, _STEP))
        held = held[whole:]
    yield b64encode(held)


def _in_base64(file: bytes) -> list[bytes]:
    if len(file) <= _STEP:
        return [b64encode(file)]
    view, starts = memoryview(file), range(0, len(file), _STEP)
    return _ENCODED.get(file, lambda: [b64encode(view[start : start + _STEP]) for start in starts])
