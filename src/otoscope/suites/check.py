"""The checks that need a whole suite, or its recordings."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from otoscope.core.audio import Recording
from otoscope.core.errors import Problem
from otoscope.core.item import LETTERS, Item
from otoscope.core.suite import Suite
from otoscope.media.decode import Undecodable, decode
from otoscope.storage.cache import Cache

_SLACK = 0.5
"""Seconds by which a time may pass the end: labels are rounded, and codecs pad or trim."""


@dataclass(frozen=True)
class Checked:
    recordings: Mapping[Path, Recording]
    problems: tuple[Problem, ...]
    """All of the suite's, in the order of its rows."""


def check_suite(
    suite: Suite,
    cache: Cache,
    *,
    needs_recording: Callable[[Item], bool],
    split_channels: bool = False,
    track: Callable[[list[Path]], Iterable[Path]] = iter,
) -> Checked:
    """Decodes every recording, which leaves it ready to send."""
    recordings: dict[Path, Recording] = {}
    faults: dict[Path, str] = {}
    for path in track(list(dict.fromkeys(item.recording for item in suite if item.recording))):
        try:
            recordings[path] = decode(path, cache, split_channels=split_channels)
        except Undecodable as error:
            faults[path] = str(error)
    problems = [*suite.problems, *whole_suite_problems(suite)]
    for item in suite:
        if item.recording is None:
            found = [("has no recording; add the field audio", False)] if needs_recording(item) else []
        elif item.recording in faults:
            found = [(f"{item.recording} {faults[item.recording]}", False)]
        else:
            found = list(_against_recording(item, recordings[item.recording]))
        problems += [Problem(suite.place(item), f"item '{item.id}': {text}", warning) for text, warning in found]
    return Checked(recordings, tuple(sorted(problems, key=_row_number)))


def whole_suite_problems(suite: Suite) -> Iterator[Problem]:
    weights: dict[str, float] = {}
    for item in suite:
        if item.dimension_weight is None:
            continue
        if "dimension" not in item.tags:
            yield Problem(suite.place(item), "has a dimension_weight but no dimension tag; add the tag")
        elif weights.setdefault(item.tags["dimension"], item.dimension_weight) != item.dimension_weight:
            yield Problem(suite.place(item), f"weights {item.tags['dimension']} unlike an earlier row; use one weight")
    if lopsided := _lopsided_position(suite):
        yield Problem(str(suite.path), lopsided, warning=True)


def _against_recording(item: Item, recording: Recording) -> Iterator[tuple[str, bool]]:
    seconds = recording.audio.seconds
    for warning in recording.warnings:
        yield f"{item.recording} {warning}", True
    if item.video and item.audio and not item.video.is_file():
        yield f"{item.video} does not exist; relative paths start at the suite file", False
    for name, spans in (("evidence", item.evidence.audio), ("clip", [clip.span for clip in item.clips])):
        for span in spans:
            if span.start >= seconds or span.end > seconds + _SLACK:
                yield (
                    f"{name} [{span.start:g}, {span.end:g}] lies outside the recording ({seconds:.1f} s); give seconds",
                    False,
                )
    if item.transcript:
        last = max((turn.span.start for turn in item.transcript.spoken().turns if turn.span), default=0)
        if last > seconds + _SLACK:
            yield f"the transcript goes on at {last:g} s, but the recording lasts {seconds:.1f} s", True


def _lopsided_position(suite: Suite) -> str | None:
    """Whether one position is right much more often than chance would make it."""
    items = [item for item in suite if item.right_options]
    for position, count in Counter(min(item.right_options) for item in items).most_common():
        chances = [1 / len(item.options) for item in items if position < len(item.options)]
        expected, spread = sum(chances), sum(chance * (1 - chance) for chance in chances) ** 0.5
        if count - expected > max(2.5 * spread, 0.05 * len(items)):
            return (
                f"lopsided answer positions: {LETTERS[position]} is right in {count} of {len(items)} items "
                f"where chance gives {expected:.0f}; shuffle the options"
            )
    return None


def _row_number(problem: Problem) -> float:
    number = re.search(r"(?::|, row )(\d+)$", problem.place)
    return int(number[1]) if number else float("inf")
