"""Decoding a sound track's packets, telling damage from the tags that MP3 files gather."""

import re
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer

from otoscope.media.container import Undecodable

_TAG = re.compile(rb"\0*(ID3|TAG|APETAGEX|LYRICSBEGIN)|\0*\Z")
_LONGEST_FRAME = 2881
_AMR_PAUSE_BYTES = 6
"""A mobile network sends frames this short while nobody speaks. FFmpeg takes them for damage."""
_XING_SLACK = 3
"""Frames. The encoder's delay and padding are counted, and not played."""


def sound_frames(
    path: Path, container: InputContainer, stream: AudioStream, warnings: list[str]
) -> Iterator[av.AudioFrame]:
    """What is doubtful is added to `warnings`."""
    if stream.codec_context.name == "flac":
        stream.codec_context.options = {"err_detect": "crccheck+explode"}
    is_mp3 = container.format.name == "mp3" and stream.codec_context.name.startswith("mp3")
    is_amr = stream.codec_context.codec.canonical_name in ("amr_nb", "amr_wb")
    seconds, count, broken, tagged, in_tag, last = 0.0, 0, False, False, False, b""
    first = None
    for packet in container.demux(stream):
        if is_mp3 and packet.size:
            # What follows the last frame does no harm; what lies between two has taken the place of sound.
            if broken:
                raise _damaged(seconds)
            content, count = bytes(packet), count + 1
            # An APE tag's cover picture has bytes that pass for frames.
            in_tag = in_tag or b"APETAGEX" in content
            tagged = in_tag or bool(_TAG.match(content))
            broken = not tagged and count > 1 and (content[0] != 0xFF or len(content) > _LONGEST_FRAME)
            last = content if content[0] == 0xFF else b""
        try:
            frames = [_pause(stream)] if is_amr and 0 < packet.size <= _AMR_PAUSE_BYTES else stream.decode(packet)
        except av.FFmpegError:
            if not is_mp3:
                raise _damaged(seconds) from None
            broken, frames = not tagged and count > 1, []
        for frame in frames:
            if container.format.name == "flac" and frame.time is not None:
                # FFmpeg passes over what is no frame, but each frame has its number.
                first = frame.time if first is None else first
                if frame.time - first > seconds + 0.001:
                    raise _damaged(seconds)
            seconds += frame.samples / frame.sample_rate
            yield frame
    if is_mp3:
        stated = _stated_frames(path)
        if stated and count < stated - _XING_SLACK:
            raise Undecodable(f"is cut short ({count * 100 // stated}% of it is there); copy or export it again")
        if not stated and _ends_in_zeros(path):
            warnings.append("ends in a run of zero bytes, as an unfinished download does, so it may be cut short")
        elif not stated and not in_tag and len(last) < _frame_bytes(last):
            # A capture of a live stream ends in the same way.
            warnings.append("ends within an MP3 frame, so it may be cut short")


def _pause(stream: AudioStream) -> av.AudioFrame:
    """One AMR frame of silence."""
    frame = av.AudioFrame.from_ndarray(np.zeros((1, stream.rate // 50), np.float32), stream.format.name, "mono")
    frame.sample_rate = stream.rate
    return frame


def _damaged(seconds: float) -> Undecodable:
    return Undecodable(f"is damaged or cut short at {seconds:.1f} s; copy or export it again")


def _ends_in_zeros(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2 * _LONGEST_FRAME))
        return not any(file.read())


def _stated_frames(path: Path) -> int | None:
    """From a Xing, Info or VBRI header in the first frame."""
    with path.open("rb") as file:
        at = 0
        while (tag := file.read(10))[:3] == b"ID3" and len(tag) == 10:
            file.seek(at := at + 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(tag[6:]))))
        file.seek(at)
        start = file.read(4096).lstrip(b"\0")[:64]
    match = re.search(rb"(?:(?:Xing|Info)\0\0\0[\1\3\5\7\11\13\15\17]|VBRI.{10})(.{4})", start, re.S)
    return int.from_bytes(match[1], "big") if match else None


def _frame_bytes(frame: bytes) -> int:
    """The length that a Layer III frame's header gives it; 0 where it gives none."""
    if len(frame) < 4:
        return 4 if frame else 0
    version, speed, rate = frame[1] >> 3 & 3, frame[2] >> 4, frame[2] >> 2 & 3
    if version == 1 or speed in (0, 15) or rate == 3:
        return 0
    first = (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
    later = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)
    hertz = (44100, 48000, 32000)[rate] >> {3: 0, 2: 1, 0: 2}[version]
    return (144 * first[speed - 1] if version == 3 else 72 * later[speed - 1]) * 1000 // hertz + (frame[2] >> 1 & 1)
