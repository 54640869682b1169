"""Text, in the layouts that people and meeting tools write: with or without names and times."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from otoscope.core.span import Span
from otoscope.core.transcript import Turn, without_tags
from otoscope.suites.cells import as_seconds
from otoscope.suites.transcripts.contents import Contents, Reading, Single, at, lines_of
from otoscope.suites.transcripts.names import Cue, label_of, looks_like_name, with_speakers
from otoscope.suites.transcripts.times import NO_END, with_ends

_CLOCK = r"\d{1,3}(?::[0-5]?\d){1,2}(?:[.,]\d{1,7})?"
_TIME = rf"(?:{_CLOCK}|\d{{1,6}}(?:\.\d+)?s|\d{{1,6}}\.\d+)"
_TO = r"\s{0,3}(?:-+>|[-–~→])\s{0,3}"
_BRACKETED = rf"[\[(] ?(?P<start>{_TIME})(?:(?:{_TO}|, )(?P<end>{_TIME}))? ?[\])]"
_NUMBER = r"\d{1,6}(?:[.,]\d+)?"
_NAME = r"(?P<name>[^\s:：<>][^:：<>\t]{0,79}?)"
_REST = r"(?:\s?[:：|]|\s[-–](?=\s))?\s*(?P<rest>.*)"


@dataclass(frozen=True)
class _Layout:
    """How a line that has a time is written. Lines without one go on from it."""

    form: str
    pattern: str
    like_speech: bool = False
    """A spoken line may look the same, as in `10:30 suits me`, so one such line proves nothing."""


_LAYOUTS = (
    _Layout("Audacity labels", rf"(?P<start>{_NUMBER})\t(?P<end>{_NUMBER})(?:\t(?P<rest>.*))?"),
    _Layout("Zoom saved captions", rf"\[(?P<name>[^<>]{{1,80}})\] (?P<start>{_CLOCK})"),
    _Layout("Otter or Teams text", rf"{_NAME}(?: {{2,8}}|\t)(?P<start>{_CLOCK})"),
    _Layout("Teams text", rf"{_NAME}(?: {{2,8}}|\t)(?P<start>{_CLOCK})(?:\s+(?P<rest>.*))?", like_speech=True),
    _Layout("timed text", _BRACKETED + _REST),
    _Layout("timed text", rf"(?P<start>{_CLOCK}) ?-+> ?(?P<end>{_CLOCK}){_REST}"),
    _Layout("timed text", rf"{_NAME}[:：]? ?{_BRACKETED}{_REST}", like_speech=True),
    _Layout("timed text", rf"(?P<start>{_CLOCK})(?:(?:{_TO}|\t)(?P<end>{_CLOCK}))?(?=\s|$){_REST}", like_speech=True),
    _Layout("timed text", rf"(?P<start>\d+\.\d+)(?:{_TO}| +)(?P<end>\d+\.\d+)\s{_REST}", like_speech=True),
    _Layout("timed text", rf"{_NAME}(?: [-–|])? (?P<start>{_CLOCK})(?:{_TO}(?P<end>{_CLOCK}))?:?", like_speech=True),
)
_UNSPOKEN = re.compile(
    r"(?:Transcribed|This transcript was generated) by https?://otter\.ai/?|.{1,80} (?:started|stopped) transcription|"
    r"\\\t[-\d.,]+\t[-\d.,]+"  # The frequencies of an Audacity label.
)
_UNREAD_TIME = re.compile(
    rf"\d:\d\d:\d\d|\d:\d\d[.,]\d\d|[\[(<]\|?(?:{_CLOCK}|\d+\.\d+s?)(?:\|?[\])>]|{_TO})|\d\.\d+\t|"
    r"^\d+ \d{4,} |^\d+:\d\d\s|(?:  |\t)\d+:\d\d(?! ?[a-z])|"
    r'^"?\d+\.\d+"?[;,\t]"?\d+\.\d+"?[;,\t]'
)
_BROKEN_TIMES = re.compile(r"\d[.,]\d+\t|\d ?-->|--> ?\d")
_LONGEST_HEADING = 12
"""Lines."""
_HOUR = 3600
_DAY = 24 * _HOUR


def read_plain(text: str) -> Contents:
    lines = [(f"line {number}", line) for number, line in lines_of(text) if line.strip()]
    said = [(place, line.strip()) for place, line in lines if not _UNSPOKEN.fullmatch(line.strip())]
    fits = [(layout, _stamps(layout, [line for _, line in said])) for layout in _LAYOUTS]
    layout, stamps = max(fits, key=lambda fit: len(fit[1]))
    if stamps:
        return _timed(layout.form, said, stamps)
    _require_no_times([Cue(None, [line], place) for place, line in said])
    if by_paragraph := _under_names(text):
        return Single(replace(by_paragraph, form="text"))
    # A line that is only [noise] or <unk> is nobody's.
    cues = [Cue(None, [line], place) for place, line in said if without_tags(line) or label_of(line)]
    named, _ = with_speakers(cues)
    if not any(turn.speaker for turn in named.turns):
        turns = [Turn(line) for _, line in lines if not _UNSPOKEN.fullmatch(line.strip())]
        return Single(Reading(turns, warnings=named.warnings if len(cues) > 1 else (), form="text"))
    warnings = named.warnings
    if any(not label_of(cue.lines[0]) for cue in cues):
        warnings += ("has lines without a speaker, which count as the last one's; label every line if they are not",)
    return Single(Reading([turn for turn in named.turns if without_tags(turn.text)], warnings=warnings, form="text"))


def _under_names(text: str) -> Reading | None:
    """Paragraphs that each begin with a name on a line of its own, as Otter writes them without times."""
    lines = (line.strip() for _, line in lines_of(text) if not _UNSPOKEN.fullmatch(line.strip()))
    paragraphs = [Cue(None, list(run)) for filled, run in groupby(lines, bool) if filled]
    if len(paragraphs) < 2 or any(len(each.lines) < 2 or label_of(each.lines[0]) for each in paragraphs):
        return None
    named, _ = with_speakers(paragraphs)
    return named if all(turn.speaker for turn in named.turns) else None


def _stamps(layout: _Layout, lines: Sequence[str]) -> dict[int, dict[str, str]]:
    """What each line with a time says, by its position; nothing if the text is not in this layout."""
    matches = {position: re.fullmatch(layout.pattern, line) for position, line in enumerate(lines)}
    found = {position: match.groupdict("") for position, match in matches.items() if match}
    if layout.like_speech:
        found = {
            position: stamp
            for position, stamp in found.items()
            if "name" not in stamp or looks_like_name(stamp["name"]) or " " not in stamp["name"]
        }
        bare = [each["start"] for each in found.values() if "name" not in each and each["rest"]]
        clocks = [tuple(map(int, each.split(":"))) for each in bare if re.fullmatch(r"\d+:\d+", each)]
        from_zero = (
            0 in found and "name" in found[0] and not found[0].get("rest") and re.match("0+:", found[0]["start"])
        )
        if (len(found) < 2 and not from_zero) or (
            clocks and (len(found) <= len(lines) / 2 or clocks != sorted(clocks))
        ):
            return {}
    if any("name" in stamp for stamp in found.values()):
        # Otter writes the time alone where it knows no speaker.
        alone = {n: line for n, line in enumerate(lines) if n - 1 not in found and re.fullmatch(_CLOCK, line)}
        found = dict(sorted((found | {n: {"name": "", "start": line} for n, line in alone.items()}).items()))
    if len(found) == len(lines) and not any(each.get("rest") or each.get("end") for each in found.values()):
        return {}  # No words are left, so these are the words.
    first = min(found, default=0)
    return found if first == 0 or (len(found) > 1 and first <= _LONGEST_HEADING) else {}


def _timed(form: str, lines: Sequence[tuple[str, str]], stamps: dict[int, dict[str, str]]) -> Contents:
    for position, (place, line) in enumerate(lines):
        if position not in stamps and _BROKEN_TIMES.search(line):
            raise ValueError(f"{place}: has times unlike those of the other lines; fix them")
    cues, warnings = [], []
    for position, following in zip(stamps, [*list(stamps)[1:], None], strict=True):
        stamp, (place, _) = stamps[position], lines[position]
        with at(place):
            span = Span(as_seconds(stamp["start"]), as_seconds(stamp["end"]) if stamp.get("end") else NO_END)
        first = (f"<v {stamp['name'].strip('[]*')}>" if "name" in stamp else "") + stamp.get("rest", "")
        cues.append(Cue(span, [first, *(line for _, line in lines[position + 1 : following])], place))
    by_the_clock = not any(stamp.get("end") for stamp in stamps.values()) and _first_start(cues) >= _HOUR
    if opening := [line for _, line in lines[: min(stamps)]]:
        if not by_the_clock and any(line.endswith(tuple(".?!。？！")) for line in opening):
            cues.insert(0, Cue(Span(0, _first_start(cues)), opening, lines[0][0]))
        else:
            warnings.append(
                f"begins with '{opening[0][:40]}', which is left out as a heading up to {cues[0].place}; "
                "if it is speech, put a time before it"
            )
    _require_no_times(cues)
    named, places = with_speakers(cues)
    reading = Reading(named.turns, warnings=(*warnings, *named.warnings), form=form)
    return _ByTheClock(reading, places) if by_the_clock else Single(_ended(reading, places))


def _first_start(cues: Sequence[Cue]) -> float:
    return cues[0].span.start if cues[0].span else 0


def _ended(reading: Reading, places: Sequence[str]) -> Reading:
    turns, warnings = with_ends(reading.turns, places)
    return replace(reading, turns=turns, warnings=(*reading.warnings, *warnings))


def _require_no_times(cues: Sequence[Cue]) -> None:
    """Times in a layout that is not read would count as words."""
    found = [(cue.place, match[0]) for cue in cues for line in cue.lines for match in _UNREAD_TIME.finditer(line)]
    if len(found) > 1 and 4 * len(found) >= sum(len(cue.lines) for cue in cues):
        raise ValueError(
            f"{found[0][0]}: has times in a layout that is not read; begin each line as in [0:12] Name: words, "
            "or give a list of {start, end, speaker, text}"
        )


@dataclass(frozen=True)
class _ByTheClock:
    """Text whose times are times of day, which say nothing of when the recording began."""

    reading: Reading
    places: Sequence[str]

    def select(self, part: str | None, recording: str | None) -> Reading:
        if not part:
            warning = (
                "has times of day, which are left out; to use them, add the time at which the recording began "
                "to the file's name, as in #10:02:00"
            )
            untimed = [replace(turn, span=None) for turn in self.reading.turns]
            return replace(self.reading, turns=untimed, warnings=(*self.reading.warnings, warning))
        if not re.fullmatch(r"\d\d?:\d\d:\d\d(?:\.\d+)?", part):
            raise ValueError(f"#{part} is no time of day; write when the recording began, as in #10:02:00")
        began, turns = as_seconds(part), []
        for turn, place in zip(self.reading.turns, self.places, strict=True):
            assert turn.span
            # A meeting may pass midnight.
            if (start := round((turn.span.start - began) % _DAY, 3)) > _DAY / 2:
                raise ValueError(f"{place}: is said before #{part}; fix that time, or delete what was not recorded")
            turns.append(replace(turn, span=Span(start, NO_END)))
        return _ended(replace(self.reading, turns=turns), self.places)
