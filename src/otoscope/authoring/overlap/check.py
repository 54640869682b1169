"""Checking a suite against corpora, and what was found for each item."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from otoscope.authoring.overlap.corpus import find_sources
from otoscope.authoring.overlap.grams import Grams, Text
from otoscope.authoring.overlap.search import search
from otoscope.authoring.screen.marked_copy import MarkedCopy
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.language import HAN
from otoscope.pipeline.suite_checks import require_valid
from otoscope.report.progress import Progress
from otoscope.storage.cache import Cache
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
    """Its first n-gram that was found, as it was compared."""
    place: str | None = None


@dataclass(frozen=True)
class Overlap:
    size: int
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
    format: str | None = None,
    fields: Sequence[str] = (),
    jobs: int = 1,
    progress: bool = True,
) -> Overlap:
    shown, suite = Progress(shown=progress), read_suite(suite_path)
    require_valid(suite.problems, shown)
    copy = out and MarkedCopy(out, "overlap", ("overlap_check", *(f"overlap_{part}" for part in PARTS)))
    if copy:
        copy.require_free(suite)
    sources = find_sources(corpora, format, fields)
    texts = {item.id: _texts(item) for item in suite}
    grams = Grams((text for own in texts.values() for text in own.values() if text is not None), size)
    if not len(grams.hashes):
        raise InputError(
            f"no question or transcript of {suite_path} has {size} words or Chinese characters, "
            "so nothing can be checked; add transcripts or lower --size"
        )

    places: dict[int, str] = {}
    characters = seen = garbled = 0
    with shown.stage("Scanning files", len(sources)) as advance:
        for source, scan in zip(sources, search(grams, sources, Cache.default(), jobs=jobs), strict=True):
            places |= {number: source.place(at) for number, at in scan.found.items() if number not in places}
            characters, seen, garbled = characters + scan.characters, seen + scan.grams, garbled + scan.garbled
            if not scan.grams:
                shown.say(f"warning: {source.path} has no document of {size} words, so it can match nothing")
            advance(False)
    if not seen:
        raise InputError(f"the corpus has no document of {size} words; check its files, --format and --field")

    matches = {text: _match(own, grams, places) for text, own in grams.texts.items()}
    items = {
        item_id: {part: Match(State.ABSENT) if text is None else matches[text] for part, text in own.items()}
        for item_id, own in texts.items()
    }
    result = Overlap(size, items, len(sources), characters, seen, garbled, copy.record if copy else None)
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
        copy.write(suite, marks, {"size": size, "corpus": corpus | counts, "items": rows})
    return result


def _texts(item: Item) -> dict[str, str | None]:
    transcript = item.transcript or item.asr_transcript
    return {"question": item.question, "transcript": transcript.words if transcript else None}


def _match(text: Text, grams: Grams, places: Mapping[int, str]) -> Match:
    found = [number for number in range(text.first, text.first + text.count) if number in places]
    if not found:
        return Match(State.CLEAN if text.count else State.TOO_SHORT, text.count)
    example = _SPACE_IN_CHINESE.sub("", " ".join(grams.words(found[0])))
    return Match(State.FOUND, text.count, len(found), example, places[found[0]])
