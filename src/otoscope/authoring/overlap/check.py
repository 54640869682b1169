"""Checking a suite against corpora, and what was found for each item."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

from otoscope.authoring.overlap.corpus import find_sources
from otoscope.authoring.overlap.exported import Asked
from otoscope.authoring.overlap.grams import Grams, Text
from otoscope.authoring.overlap.search import search
from otoscope.authoring.screen.marked_copy import MarkedCopy
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.language import HAN
from otoscope.media.digest import stretch_digest
from otoscope.pipeline.suite_checks import require_valid
from otoscope.report.progress import Progress
from otoscope.storage.cache import Cache
from otoscope.storage.files import file_digest
from otoscope.suites.read import read_suite

SIZE = 13
PARTS = ("question", "transcript")
_SPACE_IN_CHINESE = re.compile(f"(?<=[{HAN}]) (?=[{HAN}])")


class State(StrEnum):
    FOUND = "found"
    CLEAN = "clean"
    TOO_SHORT = "too_short"
    ABSENT = "absent"


@dataclass(frozen=True)
class Match:
    """Of one text."""

    state: State
    grams: int = 0
    found: int = 0
    example: str | None = None
    """Its first n-gram that was found, as it was compared; or the question, if found by its recording's hash."""
    place: str | None = None


@dataclass(frozen=True)
class Overlap:
    size: int
    min_share: float
    items: Mapping[str, Mapping[str, Match]]
    """By id, and then by part."""
    files: int
    characters: int
    grams: int
    garbled: int
    record: Path | None

    def verdict(self, item_id: str) -> str:
        """An item is `clean` only if both its question and its transcript could be checked."""
        states = {match.state for match in self.items[item_id].values()}
        if State.FOUND in states:
            return "found"
        return "clean" if states == {State.CLEAN} else "partly_checked" if State.CLEAN in states else "unchecked"

    @property
    def found(self) -> list[str]:
        return [item_id for item_id in self.items if self.verdict(item_id) == "found"]


def check_overlap(
    suite_path: Path,
    corpora: Sequence[Path],
    *,
    out: Path | None = None,
    size: int = SIZE,
    min_share: float = 0,
    format: str | None = None,
    fields: Sequence[str] = (),
    jobs: int = 1,
    progress: bool = True,
) -> Overlap:
    """A text is found if the corpora hold `min_share` of its n-grams, and at least one."""
    if not 0 <= min_share <= 1:
        raise InputError(f"--min-share {min_share:g} is no share; write a number from 0 to 1, such as 0.7 for 70%")
    shown, suite = Progress(shown=progress), read_suite(suite_path)
    require_valid(suite.problems, shown)
    copy = out and MarkedCopy(out, "overlap", ("overlap_check", *(f"overlap_{part}" for part in PARTS)))
    if copy:
        copy.require_free(suite)
    sources = find_sources(corpora, format, fields)
    texts = {item.id: _texts(item) for item in suite}
    grams = Grams((text for own in texts.values() for text in own.values() if text is not None), size)
    asked, unhashed = _by_recording(suite.items) if any(source.has_records for source in sources) else ({}, [])
    too_short = InputError(
        f"no question or transcript of {suite_path} has {size} words or Chinese characters, "
        "so nothing can be checked; add transcripts or lower --size"
    )
    if not (len(grams.hashes) or asked or unhashed):
        raise too_short

    places: dict[int, str] = {}
    exported: dict[int, str] = {}
    characters = seen = garbled = hashed = 0
    with shown.stage("Scanning files", len(sources)) as advance:
        for source, scan in zip(sources, search(grams, asked, sources, Cache.default(), jobs=jobs), strict=True):
            places |= {number: source.place(at) for number, at in scan.found.items() if number not in places}
            characters, seen, garbled = characters + scan.characters, seen + scan.grams, garbled + scan.garbled
            exported |= {item: source.place(at) for item, at in scan.exported.items() if item not in exported}
            hashed += scan.hashed
            if not (scan.grams or scan.hashed):
                shown.say(f"warning: {source.path} has no document of {size} words, so it can match nothing")
            advance(False)
    if hashed and unhashed:
        shown.say(
            f"warning: the recordings of {len(unhashed)} items cannot be read, such as {unhashed[0].recording}, "
            "so those items were not looked for by their hash"
        )
    if not (len(grams.hashes) or (hashed and asked)):
        raise too_short
    if not (seen or hashed):
        raise InputError(f"the corpus has no document of {size} words; check its files, --format and --field")

    matches = {text: _match(own, grams, places, min_share) for text, own in grams.texts.items()}
    items = {
        item_id: {part: Match(State.ABSENT) if text is None else matches[text] for part, text in own.items()}
        for item_id, own in texts.items()
    }
    for position, place in exported.items():
        item = suite.items[position]
        items[item.id]["question"] = Match(State.FOUND, example=item.question, place=place)
    result = Overlap(size, min_share, items, len(sources), characters, seen, garbled, copy.record if copy else None)
    if copy:
        marks = {
            item_id: {"overlap_check": result.verdict(item_id)}
            | {f"overlap_{p}": m.state.value for p, m in own.items()}
            for item_id, own in items.items()
        }
        corpus = {"files": [str(source.path) for source in sources], "fields": list(fields)}
        counts = {"characters": characters, "grams": seen, "garbled": garbled}
        rows = [
            {"id": item_id, "verdict": result.verdict(item_id)} | {part: asdict(match) for part, match in own.items()}
            for item_id, own in items.items()
        ]
        copy.write(suite, marks, {"size": size, "min_share": min_share, "corpus": corpus | counts, "items": rows})
    return result


def _by_recording(items: Sequence[Item]) -> tuple[Asked, list[Item]]:
    """Also the items whose recording cannot be read."""
    asked, unhashed, digest = dict[str, list[tuple[int, str]]](), [], cache(file_digest)
    for position, item in enumerate(items):
        if item.recording and os.access(item.recording, os.R_OK) and item.recording.is_file():
            asked.setdefault(stretch_digest(digest(item.recording), item.excerpt), []).append((position, item.question))
        elif item.recording:
            unhashed.append(item)
    return asked, unhashed


def _texts(item: Item) -> dict[str, str | None]:
    """A dialogue's transcript is of the user's spoken turns. Where the question is only spoken, it is the last."""
    transcript = item.transcript or item.asr_transcript
    last, earlier = transcript.words if transcript else None, [words for _, words in item.user_speech[:-1]]
    return {"question": item.question or last, "transcript": last and " ".join([*earlier, last])}


def _match(text: Text, grams: Grams, places: Mapping[int, str], min_share: float) -> Match:
    found = [number for number in range(text.first, text.first + text.count) if number in places]
    if not found:
        return Match(State.CLEAN if text.count else State.TOO_SHORT, text.count)
    example = _SPACE_IN_CHINESE.sub("", " ".join(grams.words(found[0])))
    state = State.FOUND if len(found) / text.count >= min_share else State.CLEAN
    return Match(state, text.count, len(found), example, places[found[0]])
