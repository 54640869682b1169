"""Rows that use a stretch of a longer file. A row's times count from the file's start, an item's from the stretch's."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from otoscope.core.item import Evidence, Item
from otoscope.core.span import Span
from otoscope.core.transcript import Transcript, Turn

_SLACK = 0.5
"""Seconds by which two people who mark the same boundary differ."""
_WORD = re.compile(r"\[[^\[\]]*\]\s*|[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]\W*|[^\s\u3040-\u30ff\u3400-\u9fff]+\s*")


def excerpt_of(start: float | None, end: float | None) -> Span | None:
    if not start and end is None:
        return None
    excerpt = Span(start or 0.0, math.inf if end is None else end)
    if excerpt.duration <= 0:
        raise ValueError(f"audio_end ({end:g}) is not after audio_start ({excerpt.start:g}); give the time it ends at")
    return excerpt


def excerpt_fields(excerpt: Span | None) -> dict[str, float]:
    """The fields of a row that `excerpt_of` reads."""
    times = {"audio_start": excerpt.start, "audio_end": excerpt.end} if excerpt else {}
    return {name: time for name, time in times.items() if math.isfinite(time)}


def require_times(transcript: Transcript, typed: object, recording: Path | None) -> None:
    """For a stretch, where `typed` names a file of the whole recording, as `call.txt` is of `call.wav`."""
    name = recording and rf"(.*[/\\])?{re.escape(recording.stem)}(\.[A-Za-z]+)+"
    if name and isinstance(typed, str) and re.fullmatch(name, typed.strip()) and not transcript.timed:
        raise ValueError(
            f"{typed} has no times, so it cannot be cut at audio_start and audio_end; "
            "give a transcript with times, or only the words of that time interval"
        )


def cut_to_excerpt(item: Item, warn: Callable[[str], None]) -> Item:
    """`item`, whose times are the file's, with only what lies in its excerpt, and timed from the start of that."""
    if (excerpt := item.excerpt) is None:
        return item

    def inside(span: Span) -> Span:
        if not span.overlap(excerpt) or span.start < excerpt.start - _SLACK or span.end > excerpt.end + _SLACK:
            raise ValueError(
                f"the evidence or clip at {span.start:g}-{span.end:g} s reaches outside audio_start and audio_end; "
                "count its times from the start of the file, or widen that time interval"
            )
        return _moved(Span(max(span.start, excerpt.start), min(span.end, excerpt.end)), -excerpt.start)

    spoken, heard = (each and cut_transcript(each, excerpt, warn) for each in (item.transcript, item.asr_transcript))
    return _retimed(replace(item, transcript=spoken, asr_transcript=heard), inside)


def in_file_time(item: Item) -> Item:
    """The reverse of `cut_to_excerpt`, for writing a row."""
    excerpt = item.excerpt
    return _retimed(item, lambda span: _moved(span, excerpt.start)) if excerpt else item


def _moved(span: Span, seconds: float) -> Span:
    # Rounded, so that a row which is written and read again gives the same item.
    return Span(round(span.start + seconds, 6), round(span.end + seconds, 6))


def _retimed(item: Item, retime: Callable[[Span], Span]) -> Item:
    def retimed(transcript: Transcript | None) -> Transcript | None:
        turns = (replace(turn, span=turn.span and retime(turn.span)) for turn in transcript.turns) if transcript else ()
        return transcript and replace(transcript, turns=tuple(turns))

    return replace(
        item,
        transcript=retimed(item.transcript),
        asr_transcript=retimed(item.asr_transcript),
        clips=tuple(replace(clip, span=retime(clip.span)) for clip in item.clips),
        evidence=Evidence(tuple(map(retime, item.evidence.audio)), tuple(map(retime, item.evidence.video))),
    )


def cut_transcript(transcript: Transcript, excerpt: Span, warn: Callable[[str], None]) -> Transcript:
    """One without times is taken to be of the excerpt alone."""
    spans = [turn.span for turn in transcript.turns if turn.span]
    if not spans:
        return transcript
    if not transcript.timed:
        raise ValueError(
            "a transcript has turns without times, so it cannot be cut at audio_start; give each its times"
        )
    if max(span.end for span in spans) <= min(excerpt.start, excerpt.duration + _SLACK):
        raise ValueError("a transcript ends before audio_start; count its times from the start of the file")
    turns = (_part_within(turn, excerpt, warn) for turn in transcript.turns)
    return replace(transcript, turns=tuple(turn for turn in turns if turn))


def _part_within(turn: Turn, excerpt: Span, warn: Callable[[str], None]) -> Turn | None:
    assert turn.span
    start, end, shared = turn.span.start, turn.span.end, turn.span.overlap(excerpt)
    if not turn.span.duration:
        return turn if excerpt.start <= start < excerpt.end else None
    if shared < min(_SLACK, turn.span.duration / 2):
        return None
    kept = replace(turn, span=Span(max(start, excerpt.start), min(end, excerpt.end)))
    if max(excerpt.start - start, end - excerpt.end) <= _SLACK:
        return kept
    warn(
        "audio_start or audio_end falls within a turn, whose words are divided as if spoken at an even pace; "
        "to make the transcript exact, cut between turns"
    )
    pace = turn.span.duration / max(1, len(turn.text))
    words = _WORD.finditer(turn.text)
    text = "".join(word[0] for word in words if excerpt.start <= start + pace * sum(word.span()) / 2 < excerpt.end)
    return replace(kept, text=text.strip()) if text else None
