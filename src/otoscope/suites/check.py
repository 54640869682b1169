"""The checks that need a whole suite, or its recordings."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from otoscope.core.errors import Problem
from otoscope.core.item import Item
from otoscope.core.span import Span
from otoscope.core.suite import Suite
from otoscope.core.target import LETTERS, Choice, ShortAnswer
from otoscope.core.transcript import Transcript
from otoscope.core.video import Media
from otoscope.media.container import SLACK, Soundless, Undecodable, require_readable
from otoscope.media.decode import decode
from otoscope.media.digest import media_digest
from otoscope.media.frames import prepare_frames
from otoscope.storage.cache import Cache
from otoscope.storage.files import digest_of
from otoscope.suites.cells import keyword
from otoscope.suites.schemas import schema_problems
from otoscope.suites.set_aside import set_aside_problems
from otoscope.suites.transcription import transcription_problems
from otoscope.suites.withheld import partly_withheld

Files = tuple[Path | None, Path | None, Span | None]
"""An item's audio and video, and the stretch of them that it uses."""
_Remark = tuple[str, bool]
"""A message, and whether it is only a warning."""

_MOST_GROUPS = 40
_FASTEST_SPEECH = 50
"""Characters a second: about twice what the fastest talkers reach."""
_DRIFT = 10
"""Seconds by which the times of a recording's own transcript may be late."""
_STRAY = 0.05
"""The share of a transcript that may lie further past the recording's end."""


@dataclass(frozen=True, slots=True)
class MediaFault(Problem):
    """A fault of one item's recording, which the other items can do without."""

    item: str = ""
    cause: str = ""


@dataclass(frozen=True)
class Checked:
    media: Mapping[str, Media]
    """By item id."""
    problems: tuple[Problem, ...]
    """All of the suite's, in the order of its rows."""


def check_suite(
    suite: Suite,
    cache: Cache,
    *,
    needs_recording: Callable[[Item], bool],
    split_channels: bool = False,
    pictures: bool = True,
    track: Callable[[list[Files]], Iterable[Files]] = iter,
) -> Checked:
    """Decodes every recording, and with `pictures` every video, which leaves them ready to send."""
    named = dict.fromkeys(files for item in suite for files in _files(item))
    prepared = {files: _prepare(files, cache, split_channels, pictures) for files in track(list(named))}
    problems = [*suite.problems, *whole_suite_problems(suite)]
    media_by_id = {}
    for item in suite:
        *earlier, (media, found) = (prepared[files] for files in _files(item))
        media_by_id[item.id] = _with_earlier(media, [each for each, _ in earlier])
        found = [*_of_history(item, earlier), *found, *_against_media(item, media)]
        if item.recording is None and needs_recording(item):
            found.append(("has no recording; add the field audio", False))
        for text, warning in found:
            place, message = suite.place(item), f"item '{item.id}': {text}"
            problems.append(
                Problem(place, message, True) if warning else MediaFault(place, message, False, item.id, text)
            )
    return Checked(media_by_id, tuple(sorted(problems, key=_row_number)))


def _files(item: Item) -> list[Files]:
    """A dialogue's earlier turns, and then the item's own."""
    return [*((turn.audio, None, turn.excerpt) for turn in item.spoken_turns), (item.audio, item.video, item.excerpt)]


def _with_earlier(media: Media, earlier: Sequence[Media]) -> Media:
    if not earlier:
        return media
    everything = [*earlier, media]
    source = digest_of([each.source or each.digest for each in everything])[:16]
    return replace(
        media,
        earlier=tuple(each.recording.audio for each in earlier if each.recording),
        digest=digest_of([each.digest for each in everything]),
        source=source if any(each.source for each in everything) else None,
    )


def _of_history(item: Item, earlier: Sequence[tuple[Media, list[_Remark]]]) -> Iterator[_Remark]:
    numbers = [number for number, turn in enumerate(item.history, 1 + bool(item.system)) if turn.audio]
    for number, turn, (media, remarks) in zip(numbers, item.spoken_turns, earlier, strict=True):
        too_long = turn.excerpt and _too_long(turn.text or "", media.seconds)
        for text, warning in [*remarks, *([(too_long, False)] if too_long else [])]:
            yield f"history, turn {number}: {text}", warning


def _too_long(words: str, seconds: float | None) -> str | None:
    if seconds is None or len(words) <= _FASTEST_SPEECH * (seconds + 1):
        return None
    return (
        f"the transcript is too long for a time interval of {seconds:.1f} s, and has no times to cut it by; "
        "give only the words of that time interval"
    )


def _prepare(files: Files, cache: Cache, split_channels: bool, pictures: bool) -> tuple[Media, list[_Remark]]:
    audio, video, excerpt = files
    recording, frames, video_digest, remarks = None, None, None, []
    if source := audio or video:
        try:
            recording = decode(source, cache, split_channels=split_channels, excerpt=excerpt)
            remarks += [(f"{source} {warning}", True) for warning in recording.warnings]
        except Undecodable as error:
            # A silent film still serves the conditions without sound.
            remarks.append((f"{source} {error}", isinstance(error, Soundless) and audio is None))
    if video and (audio or all(warning for _, warning in remarks)):
        try:
            require_readable(video)
            frames, video_digest = prepare_frames(video, cache, excerpt) if pictures else None, media_digest(video)
            video_digest = digest_of([video_digest, excerpt.start, excerpt.end]) if excerpt else video_digest
        except Undecodable as error:
            remarks.append((f"{video} {error}", False))
    origin = digest_of([recording.source, video_digest])[:16] if recording and recording.source else None
    return Media(recording, frames, digest_of([recording and recording.audio.digest, video_digest]), origin), remarks


def whole_suite_problems(suite: Suite) -> Iterator[Problem]:
    weights: dict[str, float] = {}
    for item in suite:
        if item.dimension_weight is None:
            continue
        if "dimension" not in item.tags:
            yield Problem(suite.place(item), "has a dimension_weight but no dimension tag; add the tag")
        elif weights.setdefault(item.tags["dimension"], item.dimension_weight) != item.dimension_weight:
            yield Problem(suite.place(item), f"weights {item.tags['dimension']} unlike an earlier row; use one weight")
    yield from partly_withheld(suite)
    yield from set_aside_problems(suite)
    yield from schema_problems(suite)
    yield from transcription_problems(suite)
    yield from _alike_tags(suite)
    if len(suite) > 1 and all(
        isinstance(each.target, ShortAnswer) and each.answer in tuple(LETTERS[:8]) for each in suite
    ):
        advice = "every answer is a letter, but no item has options; name their columns with --map options=ONE+TWO"
        yield Problem(str(suite.path), advice, warning=True)
    for state in ("disputed", "rejected"):
        if number := sum(item.tags.get("review") == state for item in suite):
            yield Problem(str(suite.path), f"{number} of its items are {state} in review, and count", warning=True)
    if lopsided := _lopsided_position(suite):
        yield Problem(str(suite.path), lopsided, warning=True)


def _alike_tags(suite: Suite) -> Iterator[Problem]:
    """Values that differ only in how they are typed would split one group of a breakdown in two."""
    spellings: dict[str, dict[str, Item]] = {}
    for item in suite:
        for name, value in item.tags.items():
            spellings.setdefault(name, {}).setdefault(value, item)
    for name, values in spellings.items():
        firsts: dict[str, str] = {}
        for value, item in values.items() if len(values) <= _MOST_GROUPS else ():
            if (first := firsts.setdefault(keyword(value), value)) != value:
                message = f"{name} is '{value}' here and '{first}' above, which count apart; write them alike"
                yield Problem(suite.place(item), message, warning=True)


def _against_media(item: Item, media: Media) -> Iterator[_Remark]:
    if (seconds := media.seconds) is None:
        return
    timed = [("evidence", item.evidence.audio), ("clip", tuple(clip.span for clip in item.clips))]
    for name, spans in timed + [("evidence", item.evidence.video)] * bool(media.video):
        for span in spans:
            if span.start >= seconds or span.end > seconds + SLACK:
                where = f"[{span.start:g}, {span.end:g}] lies outside the recording ({seconds:.1f} s)"
                yield f"{name} {where}; fix its times, which are seconds", False
    if item.transcript:
        if item.excerpt and not item.transcript.timed and (too_long := _too_long(item.transcript.words, seconds)):
            yield too_long, False
        yield from _past_the_end(item.transcript, seconds)


def _past_the_end(transcript: Transcript, seconds: float) -> Iterator[_Remark]:
    """Words that only `oracle` gets would be blamed on hearing. Times that drift, or a closing credit, add few."""
    timed = [(turn.span.start, len(turn.text)) for turn in transcript.spoken().turns if turn.span]
    if (last := max(timed, default=(0, 0))[0]) <= seconds + SLACK:
        return
    message = f"the transcript goes on at {last:g} s, but the recording lasts {seconds:.1f} s"
    if sum(size for start, size in timed if start > seconds + _DRIFT) > _STRAY * sum(size for _, size in timed):
        remedy = "give this recording's own, timed in seconds from its start, or cut it there with the field audio_end"
        yield f"{message}; {remedy}", False
    else:
        yield message, True


def _lopsided_position(suite: Suite) -> str | None:
    """Whether one position is right much more often than chance would make it."""
    items = [item.target for item in suite if isinstance(item.target, Choice) and item.target.right_options]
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
