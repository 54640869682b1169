"""One encrypted file of nameless parts.

    header | part 0 | part 1 | ... | index | the index's size

scrypt makes the key from the passphrase and a salt that is new for every file. Each part is AES-256-GCM in chunks.
A chunk's nonce is its place in the file and its associated data the header, so none can be moved or come from
another file; the index, which is the last part, fixes where each other part lies and how long it is.
"""

import hmac
import os
import secrets
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from otoscope.core.errors import InputError

FORMAT = 1
COST = 17
"""scrypt's N as a power of two: 128 MB for each guess."""

_MAGIC = b"OTOSCOPE-SEALED\n"
_HEADER = struct.Struct(">16sHB16s16s")
"""Magic, format, cost, salt, and a value that tells a wrong passphrase from damage further on."""
_FOOTER = struct.Struct(">Q")
_COSTS = range(10, 21)
"""The cost is read before anything is authenticated, and must not be able to exhaust the memory."""
_CHUNK, _TAG = 2**20, 16


@dataclass(frozen=True, slots=True)
class Part:
    offset: int
    size: int
    """In the clear."""

    @property
    def stored(self) -> int:
        return self.size + _TAG * -(-self.size // _CHUNK)


class VaultWriter:
    def __init__(self, file: BinaryIO, passphrase: str) -> None:
        salt = secrets.token_bytes(16)
        self._cipher, proof = _derive(passphrase, salt, COST)
        self._file, self._header = file, _HEADER.pack(_MAGIC, FORMAT, COST, salt, proof)
        file.write(self._header)

    def add(self, source: BinaryIO, purpose: bytes = b"") -> Part:
        offset, size = self._file.tell(), 0
        while chunk := source.read(_CHUNK):
            self._file.write(self._cipher.encrypt(_nonce(self._file.tell()), chunk, self._header + purpose))
            size += len(chunk)
        return Part(offset, size)

    def finish(self, index: BinaryIO, size: int) -> None:
        # Bound to its size, the index cannot be cut at a chunk's edge, nor another part passed off as it.
        footer = _FOOTER.pack(size)
        self.add(index, footer)
        self._file.write(footer)


class Vault:
    """Holds no open file, so that a new edition can take this one's place on any system."""

    def __init__(self, path: Path, passphrase: str) -> None:
        self._path = path
        with path.open("rb") as file:
            self._header = file.read(_HEADER.size)
            end = file.seek(0, os.SEEK_END) - _FOOTER.size
            if not self._header.startswith(_MAGIC) or end < _HEADER.size:
                raise self._damaged()
            file.seek(end)
            self._footer = file.read(_FOOTER.size)
        _, version, cost, salt, proof = _HEADER.unpack(self._header)
        if version != FORMAT:
            raise InputError(f"{path} has format {version}, and this reads {FORMAT}; upgrade Otoscope")
        (size,) = _FOOTER.unpack(self._footer)
        self._index = Part(end - Part(0, size).stored, size)
        if cost not in _COSTS or not size or self._index.offset < _HEADER.size:
            raise self._damaged()
        self._cipher, expected = _derive(passphrase, salt, cost)
        if not hmac.compare_digest(proof, expected):
            raise InputError(f"wrong passphrase for {path}, unless its header was altered; give the one that sealed it")

    def index(self) -> bytes:
        return b"".join(self.read(self._index, self._footer))

    def read(self, part: Part, purpose: bytes = b"") -> Iterator[bytes]:
        """Each chunk is authenticated before it is given."""
        with self._path.open("rb") as file:
            file.seek(part.offset)
            for start in range(0, part.size, _CHUNK):
                nonce, stored = _nonce(file.tell()), file.read(min(_CHUNK, part.size - start) + _TAG)
                try:
                    yield self._cipher.decrypt(nonce, stored, self._header + purpose)
                except InvalidTag:
                    raise self._damaged() from None

    def _damaged(self) -> InputError:
        return InputError(f"{self._path} is damaged or was altered; restore it from a copy, or seal the suite again")


def _derive(passphrase: str, salt: bytes, cost: int) -> tuple[AESGCM, bytes]:
    secret = Scrypt(salt, length=48, n=2**cost, r=8, p=1).derive(passphrase.encode("utf-8", "surrogateescape"))
    return AESGCM(secret[:32]), secret[32:]


def _nonce(offset: int) -> bytes:
    return offset.to_bytes(12)
