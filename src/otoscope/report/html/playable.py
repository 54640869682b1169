"""A recording in a form that browsers play."""

from pathlib import Path

from av.container import InputContainer

from otoscope.media.container import open_container, picture_stream, require_readable
from otoscope.media.decode import Soundless, decode
from otoscope.media.encode import encode
from otoscope.media.frames import prepare_frames
from otoscope.media.mp4 import mp4_bytes
from otoscope.media.wav import read_samples
from otoscope.storage.cache import Cache

_MP4, _MATROSKA = "mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm"
# By FFmpeg's name for the container: the suffix, and the codecs that every current browser plays in it.
_SOUND = {
    "wav": ("wav", {"pcm_s16le", "pcm_u8", "pcm_s24le", "pcm_f32le"}),
    "flac": ("flac", {"flac"}),
    "mp3": ("mp3", {"mp3"}),
    "ogg": ("ogg", {"opus", "vorbis"}),
    _MP4: ("m4a", {"aac"}),
}
_PICTURE = {_MP4: ("mp4", {"h264", "aac", "mp3"}), _MATROSKA: ("webm", {"vp8", "vp9", "opus", "vorbis"})}


def native_suffix(path: Path, *, picture: bool) -> str | None:
    """The suffix under which the file plays as it is, or `None` if it has to be converted."""
    require_readable(path)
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


def converted(path: Path, cache: Cache, *, picture: bool) -> tuple[str, bytes]:
    """A suffix and a file's content: the sound, or frames and sound, as a model is sent them."""
    if not picture:
        return "flac", encode(read_samples(decode(path, cache).audio), "flac")
    video = prepare_frames(path, cache)
    try:
        return "mp4", mp4_bytes(video.with_sound(decode(path, cache).audio), cache)
    except Soundless:
        return "mp4", mp4_bytes(video, cache)
