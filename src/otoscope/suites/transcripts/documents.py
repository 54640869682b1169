"""From parsed JSON to turns, by the row of `FORMS` that fits it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from otoscope.core.language import HAN
from otoscope.core.span import Span
from otoscope.core.transcript import Origin, Turn
from otoscope.suites.transcripts import unread
from otoscope.suites.transcripts.contents import Contents, Corpus, Reading, WithRecognised, at
from otoscope.suites.transcripts.entries import Entry, entry_of, has_text, read_turn, read_turns, states_unit
from otoscope.suites.transcripts.json_forms import FORMS, Form, Unit
from otoscope.suites.transcripts.lhotse import is_lhotse, read_lhotse
from otoscope.suites.transcripts.names import Cue, with_speakers
from otoscope.suites.transcripts.speakers import as_turns, labelled
from otoscope.suites.transcripts.times import NO_END, are_whole, could_be_milliseconds, from_milliseconds, with_ends

_UNSPACED = rf"[{HAN}\u0e00-\u0eff\u3000-\u30ff\uff00-\uffef]"


@dataclass(frozen=True)
class _Fit:
    form: Form
    entries: Sequence[Entry]
    turns: Sequence[Turn]

    @property
    def worth(self) -> tuple[bool, bool, bool]:
        return bool(self.turns), any(turn.speaker for turn in self.turns), any(turn.span for turn in self.turns)


def read_value(document: Any) -> Contents:
    """From a file or a suite's cell."""
    members = document if isinstance(document, list) else [document]
    if members and is_lhotse(members[0]):
        return read_lhotse(members)
    tops, fits = _fits(members)
    recognised = [fit for fit in fits if fit.form.predictions and fit.turns]
    best = max((fit for fit in fits if not fit.form.predictions), key=lambda fit: fit.worth, default=None)
    best = best if best and (best.turns or not recognised) else next(iter(recognised), None)
    if best is None:
        raise ValueError(
            "is neither Whisper's JSON nor another form that is read; "
            "convert it to a list of {start, end, speaker, text}"
        )
    corpus = _corpus(best, tops)
    found = [replace(turn, span=None) for reading in corpus.recordings.values() for turn in reading.turns]
    # What a form gathers is all that it has to say; the rest is the tool's bookkeeping.
    given = [dict(entry.values) for entry in best.entries] if best.form.gather else document
    unread.require_all_read(given, [*best.turns, *found])
    return WithRecognised(corpus, _corpus(recognised[0], tops)) if recognised else corpus


def written_by_machine(document: Any) -> bool:
    """Whether JSON that `read_value` accepts is a recogniser's own."""
    contents = read_value(document)
    corpus = contents.reference if isinstance(contents, WithRecognised) else contents
    return isinstance(corpus, Corpus) and any(reading.machine for reading in corpus.recordings.values())


def _fits(members: Sequence[Any]) -> tuple[list[Entry], list[_Fit]]:
    tops = [entry_of(member, f"entry {number}") for number, member in enumerate(members, 1)]
    fits: list[_Fit] = []
    for form in FORMS:
        if form.marks and not (tops and any(mark in tops[0].values or mark in members[0] for mark in form.marks)):
            continue
        # These rows differ only in their name and unit, and reading a long file twice is slow.
        if not form.path and any(not fit.form.path for fit in fits):
            continue
        if (entries := _entries(form, tops)) is not None:
            try:
                fits.append(_Fit(form, entries, read_turns(entries, speakers_by_channel=form.speakers_by_channel)))
            except ValueError:
                # The first form with words is the file's own, and its faults are the file's.
                if not any(fit.turns for fit in fits):
                    raise
    return tops, fits


def _entries(form: Form, tops: Sequence[Entry]) -> list[Entry] | None:
    """`None` where the file is not in this form."""
    if form.session:
        # FunASR makes up a name for sound that came from no file.
        names = [str(top.values.get(form.session) or "") for top in tops]
        names = [""] if len(names) == 1 and names[0].startswith("rand_key_") else names
        tops = [replace(top, session=top.session or name) for top, name in zip(tops, names, strict=True)]
    key = form.path.partition(".")[0]
    if form.path and not any(key in top.values for top in tops):
        return None
    if form.gather:
        entries = [entry for top in tops if key in top.values for entry in _gathered(form, top)]
    elif not form.path:
        entries = list(tops)
    else:
        lists = [found for top in tops for found in _lists(top, form.path.split("."))]
        # Several results that do not name their recordings cannot be told apart.
        if not lists or (len(tops) > 1 and not all(top.session for top in tops)):
            return None
        entries = [entry for found in lists for entry in found]
    return entries if not entries or any(map(has_text, entries)) else None


def _gathered(form: Form, top: Entry) -> list[Entry]:
    assert form.gather
    with at(top.place):
        try:
            return list(form.gather(top, form.path))
        except (KeyError, IndexError, TypeError, AttributeError):
            raise ValueError(f"has {form.path} unlike those of {form.name}; export it again") from None


def _lists(entry: Entry, steps: Sequence[str]) -> Iterator[list[Entry]]:
    key, *rest = steps
    value = entry.values.get(key)
    if rest[:1] == ["0"] and isinstance(value, list):
        value, rest = value[:1], rest[1:]
    if isinstance(value, dict) and rest:
        yield from _lists(entry_of(value, key, entry), rest)
    elif isinstance(value, list) and (not value or isinstance(value[0], dict)):
        members = [entry_of(each, f"{key} entry {number}", entry) for number, each in enumerate(value, 1)]
        if not rest:
            yield members
        for number, member in enumerate(members if rest else ()):
            # Deepgram numbers its channels only by their order.
            by_order = key == "channels" and member.channel is None
            yield from _lists(replace(member, channel=str(number)) if by_order else member, rest)


def _corpus(fit: _Fit, tops: Sequence[Entry]) -> Corpus:
    form = fit.form
    if form.unit is Unit.SECONDS or any(map(states_unit, fit.entries[:1])):
        milliseconds = False
    elif form.unit is Unit.MILLISECONDS:
        milliseconds = are_whole(fit.turns)
    else:
        # A person may well give one line the times of a whole recording.
        late = any(turn.span and turn.span.start >= 500 for turn in fit.turns)
        milliseconds = late and could_be_milliseconds(fit.turns)
    labels = [each for top in tops for found in _lists(top, (form.labels or "").split(".")) for each in found]
    return corpus_of(fit.entries, form, milliseconds=milliseconds, labels=read_turns(labels))


def corpus_of(entries: Sequence[Entry], form: Form, *, milliseconds: bool, labels: Sequence[Turn] = ()) -> Corpus:
    sessions: dict[str, list[Entry]] = {}
    for entry in entries:
        if sessions and ("" in sessions) != (not entry.session):
            raise ValueError(
                f"{entry.place}: names its session unlike the entries before it; give each a session_id, or none"
            )
        # A pause between two turns may have only its times.
        if not has_text(entry) and not form.machine:
            raise ValueError(f"{entry.place}: text is missing or empty; add it")
        sessions.setdefault(entry.session, []).append(entry)
    return Corpus({name: _reading(own, form, milliseconds, labels) for name, own in sessions.items()})


def _reading(entries: Sequence[Entry], form: Form, milliseconds: bool, labels: Sequence[Turn]) -> Reading:
    turns = read_turns(entries, speakers_by_channel=form.speakers_by_channel)
    turns = [_spoken(entry, turn, milliseconds) for entry, turn in zip(entries, turns, strict=True)]
    warnings = tuple(dict.fromkeys(entry.warning for entry in entries if entry.warning))
    by_word = form.by_word or all("word" in entry.values for entry in entries)
    if by_word and any(turn.span for turn in turns):
        reading = _of_words(_whole_words(turns))
    else:
        warnings += tuple(unread.doubts(entries, turns))
        reading = _of_turns(entries, turns, form, milliseconds)
    if labels and not any(turn.speaker for turn in reading.turns):
        reading = labelled(reading, labels)
    if by_word:
        reading = replace(reading, turns=[_closed_up(turn) for turn in reading.turns])
    wordless = not form.machine and all(turn.speaker and turn.span and not turn.text for turn in turns)
    warnings += reading.warnings
    reading = replace(reading, origin=_origin(entries))
    return replace(reading, form=form.name, machine=form.machine, wordless=wordless, warnings=warnings)


def _origin(entries: Sequence[Entry]) -> Origin:
    """`build annotate` writes `words_by` on each turn, and `write_suite` `transcript_origin`."""
    stated = {"machine" if e.values.get("words_by") else str(e.values.get("transcript_origin")) for e in entries}
    if Origin.MACHINE in stated:
        return Origin.MACHINE
    return next((origin for origin in Origin if stated == {origin}), Origin.GIVEN)


def _spoken(entry: Entry, turn: Turn, milliseconds: bool) -> Turn:
    if entry.values.get("type") == "audio_event":
        turn = replace(turn, text=f"[{turn.text.strip('()[]（）')}]")
    elif "<|" in turn.text:
        # SenseVoice's language, emotion and event.
        turn = replace(turn, text=re.sub(r"<\|[^|]*\|>", "", turn.text).strip())
    return from_milliseconds(turn) if milliseconds else turn


def _of_turns(entries: Sequence[Entry], turns: Sequence[Turn], form: Form, milliseconds: bool) -> Reading:
    places = [entry.place for entry in entries]
    ended, warnings = with_ends(turns, places)
    words = [word for entry, turn in zip(entries, ended, strict=True) for word in _words(entry, turn, milliseconds)]
    words = words if _letters(words) == _letters(turns) else []
    if not any(turn.speaker for turn in ended):
        if any(word.speaker for word in words):
            return _of_words(words)
        if form.names_in_text:
            named, _ = with_speakers([Cue(turn.span, turn.text.splitlines()) for turn in ended])
            if any(turn.speaker for turn in named.turns):
                return Reading(named.turns, warnings=warnings)
    return Reading(ended, words, warnings=warnings)


def _letters(turns: Sequence[Turn]) -> str:
    return "".join("".join(turn.text.split()) for turn in turns)


def _words(entry: Entry, turn: Turn, milliseconds: bool) -> list[Turn]:
    listed = entry.values.get("words")
    if not (turn.span and isinstance(listed, list) and all(isinstance(each, dict) for each in listed)):
        return []
    words = [_spoken(own := entry_of(each, entry.place), read_turn(own), milliseconds) for each in listed]
    return _timed([word for word in words if word.text], turn.span)


def _whole_words(pieces: Sequence[Turn]) -> list[Turn]:
    """Some tools list the spaces and the punctuation too."""
    words: list[Turn] = []
    for piece in pieces:
        if words and re.fullmatch(r"[.,?!;:…。，、？！；：؟،।]+", piece.text):
            words[-1] = replace(words[-1], text=words[-1].text + piece.text)
        elif piece.text:
            words.append(piece)
    return _timed(words, next((word.span for word in words if word.span), Span(0, 0)))


def _timed(words: Sequence[Turn], span: Span) -> list[Turn]:
    """WhisperX leaves numerals without times or a speaker, so they take those of the word before."""
    timed: list[Turn] = []
    for word in words:
        if word.span:
            span = Span(word.span.start, word.span.start) if not 0 <= word.span.duration < NO_END else word.span
        speaker = word.speaker or (timed[-1].speaker if timed and not word.span else None)
        timed.append(Turn(word.text, speaker, span))
    return timed


def _of_words(words: Sequence[Turn]) -> Reading:
    return Reading(as_turns(words), words)


def _closed_up(turn: Turn) -> Turn:
    return replace(turn, text=re.sub(rf"(?<={_UNSPACED}) (?={_UNSPACED})", "", turn.text))
