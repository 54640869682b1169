"""Whether a media file is whole, from how its bytes are framed. FFmpeg plays what there is and says nothing."""

import io
import re
import struct
import zlib
from pathlib import Path
from typing import BinaryIO, Literal

from otoscope.media.container import Undecodable

_ROUND_SIZES = {
    *(2**power - less for power in (*range(27, 33), 63, 64) for less in (0, 2**12, 2**16, 2**20, 2**24)),
    *(digit * 10**power for digit in range(1, 10) for power in (8, 9)),
}
_HEADER_SLACK = 256
_STRAY_BYTES = 4096
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_AMR_FRAME_BYTES = {
    b"#!AMR\n": (13, 14, 16, 18, 20, 21, 27, 32, 6, 1, 1, 1, 1, 1, 1, 1),
    b"#!AMR-WB\n": (18, 24, 33, 37, 41, 47, 51, 59, 61, 6, 1, 1, 1, 1, 1, 1),
}
_SEGMENT, _CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"

Order = Literal["little", "big"]


class _Content:
    """A file's bytes, read when asked for. A memory map of hours of sound would not fit under a cap on memory."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, file.seek(0, io.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, part: slice) -> bytes:
        start, stop, _ = part.indices(self._size)
        self._file.seek(start)
        return self._file.read(max(0, stop - start))


def framing_warnings(path: Path) -> list[str]:
    """Raises `Undecodable` where the file is surely cut short or damaged, and warns where it may be."""
    with path.open("rb") as file:
        content = _Content(file)
        start = content[:16]
        if start[:4] in (b"RIFF", b"RF64", b"RIFX") and start[8:12] == b"WAVE":
            _wav(content, "big" if start[:4] == b"RIFX" else "little")
        elif start[:4] in (b"RIFF", b"FORM"):
            _sized(content, 8, _number(content, 4, 4, "little" if start[:4] == b"RIFF" else "big"))
        elif start[:8] == b"riff.\x91\xcf\x11":
            _sized(content, 0, _number(content, 16, 8, "little"))
        elif start[:4] == b".snd":
            _sized(content, _number(content, 4, 4), _number(content, 8, 4))
        elif start[:4] == b"caff":
            _caf(content)
        elif start[4:8] in (b"ftyp", b"moov", b"mdat", b"wide"):
            _mp4(content)
        elif start[:4] == b"\x1a\x45\xdf\xa3":
            _matroska(content)
        elif start[:5] == b"#!AMR":
            _amr(content)
        elif start[:7] == b"NIST_1A":
            _sphere(content)
        elif start[:4] == b"OggS":
            return _ogg(content)
    return []


def _cut_short(detail: str) -> Undecodable:
    return Undecodable(f"is cut short ({detail}); copy or export it again")


def _damaged(content: _Content, at: int) -> Undecodable:
    return Undecodable(f"is damaged {at / len(content):.0%} of the way in; copy or export it again")


def _number(content: _Content, at: int, size: int, order: Order = "big") -> int:
    return int.from_bytes(content[at : at + size], order)


def _require_bytes(content: _Content, start: int, size: int) -> None:
    # Some writers count a padding byte that they do not write.
    if size and start + size > len(content) + 1:
        raise _cut_short(f"{max(0, len(content) - start) * 100 // size}% of it is there")


def _is_placeholder(size: int) -> bool:
    """A writer that streams cannot know the size, and puts 0, or a huge round number give or take its header."""
    return not size or any(abs(size - round_size) < _HEADER_SLACK for round_size in _ROUND_SIZES)


def _sized(content: _Content, start: int, size: int) -> None:
    # Some count the header too.
    if not _is_placeholder(size) and size != len(content):
        _require_bytes(content, start, size)


def _wav(content: _Content, order: Order) -> None:
    at = 12
    while at + 8 <= len(content) and content[at : at + 4] != b"data":
        at += 8 + (size := _number(content, at + 4, 4, order)) + size % 2
    size = _number(content, 28, 8, order) if content[12:16] == b"ds64" else _number(content, at + 4, 4, order)
    # FFmpeg reads to the end past these two sizes. Some writers mend the size of the whole, and not that of the sound.
    if at + 8 > len(content) or size in (0, 0xFFFFFFFF) or _number(content, 4, 4, order) + 8 == len(content) < size:
        return
    _sized(content, at + 8, size)
    end = at + 8 + size
    is_tag = re.match(rb"\0?(ID3|APET|[A-Za-z_]\w\w[\w ]...\0)", content[end : end + 9], re.S)
    rest = (content[each : each + _STRAY_BYTES] for each in range(end, len(content), _STRAY_BYTES))
    if len(content) - end > _STRAY_BYTES and not is_tag and any(piece.strip(b"\0") for piece in rest):
        raise Undecodable(
            f"has a header that covers only {size * 100 // (len(content) - at - 8)}% of its audio, "
            "as when a recorder was stopped; convert it with ffmpeg -ignore_length 1"
        )
    if content[end : end + 4] == b"RIFF":
        raise Undecodable("is several WAV files end to end, of which only the first would be heard; join their audio")


def _caf(content: _Content) -> None:
    at = 8
    while at + 12 <= len(content) and (size := _number(content, at + 4, 8)) < 1 << 63:
        _require_bytes(content, at + 12, size)
        at += 12 + size


def _mp4(content: _Content) -> None:
    at, name = 0, b""
    while at + 8 <= len(content):
        size, name = _number(content, at, 4), content[at + 4 : at + 8]
        if (size := _number(content, at + 8, 8) if size == 1 else size) < 8:
            return
        # Cameras append data of their own, which is no box.
        if name in (b"mdat", b"moov", b"moof"):
            _require_bytes(content, at, size)
        at += size
    if name == b"moof":
        raise _cut_short("its last fragment is missing")


def _matroska(content: _Content) -> None:
    """A browser's recording states no sizes for its segment and clusters, but each block within has one."""
    at, stated_end = 0, None
    while at < (stated_end or len(content)):
        name = content[at : at + 9 - _number(content, at, 1).bit_length()]
        size_at = at + len(name)
        if size_at >= len(content):
            raise _cut_short("it ends within a block")
        width = 9 - _number(content, size_at, 1).bit_length()
        if len(name) > 4 or width > 8:
            raise _damaged(content, at)
        unknown, at = (1 << 7 * width) - 1, size_at + width
        size = _number(content, size_at, width) & unknown
        if size != unknown and at + size > len(content):
            raise _cut_short(
                f"{(len(content) - at) * 100 // size}% of it is there" if name == _SEGMENT else "it ends within a block"
            )
        if name == _SEGMENT and 0 < size < unknown:
            stated_end = at + size
        if name not in (_SEGMENT, _CLUSTER):
            at += size


def _amr(content: _Content) -> None:
    for signature, sizes in _AMR_FRAME_BYTES.items():
        if content[: (at := len(signature))] == signature:
            while at < len(content):
                at += sizes[_number(content, at, 1) >> 3 & 15]
            if at > len(content):
                raise _cut_short("it ends within a frame")


def _sphere(content: _Content) -> None:
    header = content[:8192].partition(b"end_head")[0]
    fields = {name: int(value) for name, value in re.findall(rb"(\w+) -i (\d{1,18})", header)}
    if b"embedded" not in header and (size := re.match(rb"NIST_1A\s+(\d{1,9})", header)):
        count = fields.get(b"sample_count", 0) * fields.get(b"sample_n_bytes", 1)
        # Some corpora count the samples of all channels together.
        if int(size[1]) + count != len(content):
            _require_bytes(content, int(size[1]), count * fields.get(b"channel_count", 1))


def _ogg(content: _Content) -> list[str]:
    at = 0
    unfinished: dict[int, int] = {}
    while at < len(content) and b"OggS".startswith(content[at : at + 4]):
        count = _number(content, at + 26, 1)
        end = at + 27 + count + sum(content[at + 27 : at + 27 + count])
        if end > len(content):
            raise _cut_short("it ends within a page")
        page = content[at:end]
        flags, _, stream, number, checksum = struct.unpack_from("<BqIII", page, 5)
        # A capture of a live stream joins its headers to wherever the stream had got to.
        lost = unfinished.get(stream, 0) > 2 and number > unfinished[stream] + 1
        if lost or checksum != _ogg_checksum(page[:22] + bytes(4) + page[26:]):
            raise _damaged(content, at)
        unfinished[stream] = number
        if flags & 4:
            del unfinished[stream]
        at = end
    if unfinished and at < len(content):
        raise _damaged(content, at)
    # Some browsers and messengers never write the mark, so its absence proves nothing.
    return ["lacks the mark that ends an Ogg stream, so it may be cut short"] if unfinished else []


def _ogg_checksum(page: bytes) -> int:
    """zlib's CRC with every bit in the opposite order, and without its inversions."""
    mirrored = zlib.crc32(page.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return int.from_bytes(mirrored.to_bytes(4, "little").translate(_REVERSED_BITS), "big")
