"""A recording in a form that browsers play."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from av.container import InputContainer

from otoscope.core.span import Span
from otoscope.core.video import Video
from otoscope.media.container import MATROSKA, MP4, Soundless, open_container, picture_stream, require_readable
from otoscope.media.decode import decode
from otoscope.media.encode import write_encoded
from otoscope.media.frames import prepare_frames
from otoscope.media.mp4 import mp4_bytes
from otoscope.media.signal import Signal
from otoscope.media.untagged import write_untagged
from otoscope.media.wav import is_bare
from otoscope.storage.cache import Cache

# By FFmpeg's name for the container: the suffix, and the codecs that every current browser plays in it.
_SOUND = {
    "wav": ("wav", {"pcm_s16le", "pcm_u8", "pcm_s24le", "pcm_f32le"}),
    "flac": ("flac", {"flac"}),
    "mp3": ("mp3", {"mp3"}),
    "ogg": ("ogg", {"opus", "vorbis"}),
    MP4: ("m4a", {"aac"}),
}
_PICTURE = {MP4: ("mp4", {"h264", "aac", "mp3"}), MATROSKA: ("webm", {"vp8", "vp9", "opus", "vorbis"})}


def native_suffix(path: Path, *, picture: bool) -> str | None:
    """The suffix under which the file plays without being encoded again, or `None` if it has to be converted."""
    require_readable(path)
    if not picture and is_bare(path):
        return "wav"
    with open_container(path) as container:
        suffix, codecs = (_PICTURE if picture else _SOUND).get(container.format.name, (None, set()))
        used = _codecs(container, picture)
    return suffix if used and used <= codecs else None


def _codecs(container: InputContainer, picture: bool) -> set[str]:
    video, sounds = picture_stream(container), list(container.streams.audio)
    # A browser might pick another track than the model heard, and a picture that no item uses stays at home.
    if len(sounds) > 1 or bool(video) != picture or not all(stream.codec_context for stream in sounds):
        return set()
    if video and not (video.codec_context and video.codec_context.pix_fmt in ("yuv420p", "yuvj420p")):
        return set()
    return {stream.codec_context.codec.canonical_name for stream in [*sounds, *([video] if video else [])]}


def for_a_browser(
    path: Path, excerpt: Span | None, cache: Cache, *, picture: bool
) -> tuple[str, Callable[[BinaryIO], None]]:
    """A suffix, and what writes a file of that kind. It has no tags, and nothing from outside `excerpt`."""
    native = None if excerpt else native_suffix(path, picture=picture)

    def write(file: BinaryIO) -> None:
        if native:
            write_untagged(path, file, "mp4" if native == "m4a" else native)
        elif picture:
            file.write(mp4_bytes(_as_shown(path, excerpt, cache), cache))
        else:
            write_encoded(file, Signal.of(decode(path, cache, excerpt=excerpt).audio), "flac")

    return native or ("mp4" if picture else "flac"), write


def _as_shown(path: Path, excerpt: Span | None, cache: Cache) -> Video:
    video = prepare_frames(path, cache, excerpt)
    try:
        return video.with_sound(decode(path, cache, excerpt=excerpt).audio)
    except Soundless:
        return video
