"""Turns from objects or table rows, under the keys that tools give their fields."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.suites.cells import as_seconds, as_text, is_blank
from otoscope.suites.transcripts.contents import at
from otoscope.suites.transcripts.names import NUMBERED_SPEAKER, as_speaker
from otoscope.suites.transcripts.times import NO_END

# The first that an entry has is read. A dot goes into an object or a list.
TEXT_KEYS = (
    *("text", "words", "transcript", "content", "sentence", "utterance", "transcription", "message"),
    *("punctuated_word", "word", "alternatives.0.content"),
)
_SPEAKER_KEYS = (
    *("speaker", "speaker_id", "spk", "speaker.name", "speaker.id", "speaker.label"),
    *("speaker_label", "speaker_name", "speaker_display_name", "speaker_tag", "spk_id", "说话人", "发言人"),
)
_START_KEYS = (
    *("start", "start_time", "begin", "begin_time", "start_offset", "begin_offset", "offset"),
    *("timestamp.0", "timestamps.0", "timestamps.from"),
)
_END_KEYS = ("end", "end_time", "end_offset", "stop", "stop_time", "timestamp.1", "timestamps.1", "timestamps.to")
_SESSION_KEYS = ("session_id", "recording_id", "audio_filepath", "audio", "file", "session", "audio_path", "audio_file")
_CHANNEL_KEYS = ("channel", "channel_label", "channel_index")
# These name the speaker only in a file that has none of the keys above.
_ROLE_KEYS = (
    *("participant_role", "participant", "participant_id", "participant.name", "participant_name", "speaker_role"),
    *("role", "who", "talker", "person", "author", "user", "username", "user_name"),
)
_A_PARTY = re.compile(rf"{NUMBERED_SPEAKER}|agent|caller|customer|client|user|assistant|doctor|patient", re.I)
_MILLISECONDS = "_ms"


@dataclass(frozen=True)
class Entry:
    """A turn or a word, as the file has it."""

    place: str
    values: Mapping[str, Any]
    """By `plain_key`."""
    session: str = ""
    channel: str | None = None
    warning: str | None = None


@lru_cache(maxsize=1024)
def plain_key(typed: str) -> str:
    """
    >>> plain_key("Speaker ID"), plain_key("BeginOffsetMillis"), plain_key("Start time (s)")
    ('speaker_id', 'begin_offset_ms', 'start_time')
    """
    key = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", typed)).strip("_").lower()
    return re.sub(
        r"(?:_in)?_(?:s|secs?|seconds)$", "", re.sub(r"(?:_in)?_(?:ms|msec|millis|milliseconds)$", "_ms", key)
    )


def entry_of(value: Any, place: str, within: Entry | None = None) -> Entry:
    """It takes its session and its channel from the object that it lies `within`, unless it names its own."""
    if not isinstance(value, dict):
        raise ValueError(f"{place}: is not an object; write {{start, end, speaker, text}}")
    values = {plain_key(str(key)): each for key, each in value.items()}
    session, channel = (as_text(first_of(values, keys)) for keys in (_SESSION_KEYS, _CHANNEL_KEYS))
    outer = within or Entry("", {})
    return Entry(place, values, session or outer.session, channel or outer.channel)


def first_of(values: Mapping[str, Any], keys: Sequence[str]) -> Any:
    """The first single value under any of `keys`."""
    for key in keys:
        value = values.get(key)
        if "." in key:
            first, *steps = key.split(".")
            value = values.get(first)
            for step in steps if value else ():
                if isinstance(value, list):
                    value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
                else:
                    value = value.get(step) if isinstance(value, dict) else None
        if not (is_blank(value) or isinstance(value, dict | list)):
            return value
    return None


def has_text(entry: Entry) -> bool:
    """An empty text is one too."""
    given = (entry.values[key] for key in TEXT_KEYS if key in entry.values)
    return (
        any(value is None or isinstance(value, str) for value in given) or first_of(entry.values, TEXT_KEYS) is not None
    )


def states_unit(entry: Entry) -> bool:
    return any(key + _MILLISECONDS in entry.values for key in _START_KEYS) or any(
        ":" in str(first_of(entry.values, keys)) for keys in (_START_KEYS, _END_KEYS)
    )


def read_turn(entry: Entry) -> Turn:
    """Its span may lack an end, or end before it starts: see `with_ends`."""
    with at(entry.place):
        start, end, duration = (_time(entry.values, keys) for keys in (_START_KEYS, _END_KEYS, ("duration", "dur")))
        if start is None and end is not None:
            raise ValueError("has an end but no start; add it")
    if start is not None and end is None:
        end = NO_END if duration is None else round(start + duration, 6)
    text, speaker = (as_text(first_of(entry.values, keys)) or "" for keys in (TEXT_KEYS, _SPEAKER_KEYS))
    span = None if start is None or end is None else Span(start, end)
    return Turn(text, as_speaker(speaker), span, str(entry.values.get("doubtful")).lower() in ("true", "1"))


def _time(values: Mapping[str, Any], keys: Sequence[str]) -> float | None:
    try:
        if (value := first_of(values, keys)) is not None:
            return as_seconds(value)
        value = first_of(values, [key + _MILLISECONDS for key in keys if "." not in key])
        return None if value is None else as_seconds(value) / 1000
    except ValueError as error:
        raise ValueError(f"{keys[0]} {error}") from None


def read_turns(entries: Sequence[Entry], *, speakers_by_channel: bool = False) -> list[Turn]:
    """The turns of one recording. With `speakers_by_channel`, each channel numbers its own speakers."""
    turns = [read_turn(entry) for entry in entries]
    speakers = [turn.speaker for turn in turns]
    if not any(speakers):
        speakers = next(_other_speakers(entries), speakers)
    if len({entry.channel for entry in entries} - {None}) > 1 and (speakers_by_channel or not any(speakers)):
        speakers = [
            " ".join(filter(None, [entry.channel and f"channel {entry.channel.removeprefix('ch_')}", speaker])) or None
            for entry, speaker in zip(entries, speakers, strict=True)
        ]
    return [replace(turn, speaker=speaker) for turn, speaker in zip(turns, speakers, strict=True)]


def _other_speakers(entries: Sequence[Entry]) -> Iterator[list[str | None]]:
    def column(key: str) -> list[str | None]:
        return [as_text(first_of(entry.values, [key])) for entry in entries]

    keys = dict.fromkeys(key for entry in entries for key in entry.values if key not in TEXT_KEYS)
    yield from (values for key in _ROLE_KEYS if key.partition(".")[0] in keys and any(values := column(key)))
    # A name may be the entry's own, such as utt001, which no other has.
    if all(names := column("name")) and (len(set(names)) < len(names) or not re.search(r"\d", str(names))):
        yield names
    for key in keys:
        if _A_PARTY.fullmatch(str(entries[0].values.get(key))) and all(
            value and _A_PARTY.fullmatch(value) for value in column(key)
        ):
            yield column(key)
