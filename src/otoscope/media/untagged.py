"""Copying a recording without what it says about itself: titles, people, places, dates, cover art and chapters."""

import shutil
from pathlib import Path
from typing import BinaryIO

from av import open as open_file
from av.bitstream import BitStreamFilterContext
from av.container import InputContainer
from av.stream import Stream

from otoscope.media.container import open_container, picture_stream
from otoscope.media.wav import is_bare

_MUXER_OPTIONS = {"fflags": "+bitexact", "id3v2_version": "0"}
# What FFmpeg itself writes into a file that has no tags.
_PLAIN = {"encoder", "duration", "major_brand", "minor_version", "compatible_brands", "language", "vendor_id"}
_PLAIN_HANDLERS = {"VideoHandler", "SoundHandler"}


def write_untagged(path: Path, file: BinaryIO, muxer: str) -> None:
    """The sound and the picture, which are not encoded again."""
    if is_bare(path):
        with path.open("rb") as original:
            shutil.copyfileobj(original, file)
        return
    with open_container(path) as source, open_file(file, "w", muxer, container_options=_MUXER_OPTIONS) as copy:
        streams = _played(source)
        # Cameras write the date and their position into H.264's supplementary units (type 6) too.
        filters = {
            each.index: BitStreamFilterContext("filter_units=remove_types=6", each)
            for each in streams
            if each.codec_context.name == "h264"
        }
        targets = {each.index: copy.add_stream_from_template(each, opaque=True) for each in streams}
        for packet in source.demux(streams):
            index = packet.stream.index
            for kept in (filters[index].filter(packet) if index in filters else [packet]) if packet.size else ():
                kept.stream = targets[index]
                copy.mux(kept)


def has_tags(path: Path) -> bool:
    if is_bare(path):
        return False
    with open_container(path) as container:
        tags = [pair for each in (container, *container.streams) for pair in each.metadata.items()]
        told = any(name.lower() not in _PLAIN and value not in _PLAIN_HANDLERS for name, value in tags)
        return told or len(_played(container)) < len(container.streams) or bool(container.chapters())


def _played(container: InputContainer) -> list[Stream]:
    return [stream for stream in (picture_stream(container), *container.streams.audio) if stream]
