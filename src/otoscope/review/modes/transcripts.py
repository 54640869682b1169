"""Correcting a transcript, as one more task in the review of a suite."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from otoscope.core.item import Item
from otoscope.core.span import Span
from otoscope.core.target import Transcription
from otoscope.core.transcript import Origin
from otoscope.review.modes.base import Json
from otoscope.review.state.form import PageInput
from otoscope.review.state.transcripts import OpenTranscript
from otoscope.review.state.turn_edits import TurnEdit
from otoscope.suites.corrections import FOLDER, Corrections, StoredTurn, Turns
from otoscope.suites.turn_changes import Grounds
from otoscope.suites.write import relative_path

_SHOWN = 4
"""Changed turns that are shown beside an item."""


class _OfWhole(PageInput):
    action: Literal["check", "uncheck", "undo"]


class _Correction(PageInput):
    version: str
    edit: Annotated[TurnEdit | _OfWhole, Field(discriminator="action")]


def correct(transcript: OpenTranscript, body: Json, reviewer: str, require_heard: Callable[[], object]) -> None:
    sent, now = _Correction.model_validate(body), transcript.corrections
    turns, checked_by = now.turns, now.checked_by
    if not isinstance(sent.edit, _OfWhole):
        turns = sent.edit.apply(turns)
    elif sent.edit.action == "undo":
        return transcript.undo(sent.version, reviewer)
    elif sent.edit.action == "check":
        # All of the sound, since a recogniser also leaves speech out.
        require_heard()
        turns, checked_by = tuple(turn.model_copy(update={"doubtful": False}) for turn in turns), reviewer
    else:
        turns, checked_by = _with_doubts_back(now), None
    return transcript.change(sent.version, reviewer, sent.edit.action, turns, checked_by)


def _with_doubts_back(now: Corrections) -> Turns:
    """Those that only the check settled. A turn that has another speaker by now was settled by hand."""
    last = next((step for step in reversed(now.steps) if step.action == "check"), None)
    doubted = {(turn.speaker, turn.span or turn.text) for turn in (last.removed if last else ()) if turn.doubtful}
    return tuple(
        turn.model_copy(update={"doubtful": True}) if (turn.speaker, turn.span or turn.text) in doubted else turn
        for turn in now.turns
    )


def doubts_in(transcript: OpenTranscript) -> int:
    return sum(turn.doubtful for turn in transcript.corrections.turns)


def is_listed(transcript: OpenTranscript) -> bool:
    """A person's transcript that nobody has touched is reached from its items."""
    given = transcript.media.transcript
    return _is_the_work(transcript) or bool(
        transcript.stamp or not given or given.origin is Origin.MACHINE or any(t.doubtful for t in given.turns)
    )


def listed(transcript: OpenTranscript) -> Json:
    doubts = doubts_in(transcript)
    return {
        "group": "Transcripts",
        "label": "",
        "transcript": True,
        "doubts": doubts,
        "state": "doubtful" if doubts else transcript.origin,
        "open": doubts > 0 or (_is_the_work(transcript) and transcript.origin is not Origin.CHECKED),
    }


def had_doubts(transcript: OpenTranscript) -> bool:
    return any(turn.doubtful for turn in transcript.corrections.original)


def shown(transcript: OpenTranscript) -> Json:
    now = transcript.corrections
    original = {(turn.speaker, turn.span, turn.text) for turn in now.original}
    return {
        "turns": [
            _turn(turn) | {"changed": (turn.speaker, turn.span, turn.text) not in original} for turn in now.turns
        ],
        "origin": transcript.origin,
        "checked_by": now.checked_by,
    }


def why_again(transcript: OpenTranscript, item: Item, since: int) -> Json:
    changes, grounds = transcript.changes(since), Grounds.of(item)
    was = changes.under(changes.removed, grounds)[:_SHOWN]
    # A quotation is no longer in the turn that it was corrected out of.
    places = (*grounds.samples, *(Span(*turn.span) for turn in was if turn.span))
    now = changes.under(changes.added, replace(grounds, samples=places))[:_SHOWN]
    return {"reasons": list(changes.reasons(grounds)), "was": list(map(_turn, was)), "now": list(map(_turn, now))}


def closing_words(transcripts: Sequence[OpenTranscript], outdated: int) -> list[str]:
    own = [each for each in transcripts if is_listed(each)]
    machine = [each for each in own if each.origin is Origin.MACHINE]
    counts = {
        "checked": sum(each.origin is Origin.CHECKED for each in own),
        "corrected": sum(each.origin is Origin.CORRECTED for each in own),
        "written by a machine and not checked": len(machine),
    }
    words = ["Transcripts: " + ", ".join(f"{n} {name}" for name, n in counts.items() if n)] * any(counts.values())
    if partly := sum(each.corrections.touched and not each.media.transcript for each in machine):
        words.append(f"warning: partly corrected, and not a reference transcript until marked as checked: {partly}")
    if doubts := sum(map(doubts_in, own)):
        words.append(f"Doubtful turns left: {doubts}")
    if outdated:
        words.append(f"warning: items that depend on a changed turn, and were not reviewed since: {outdated}")
    return words


def corrected_annotations(transcripts: Sequence[OpenTranscript]) -> list[str]:
    """Their folders, as they are typed from here."""
    own = (each.path.parent for each in transcripts if each.path.parent.name == FOLDER and each.corrections.touched)
    return sorted({relative_path(folder.parent, Path.cwd()) for folder in own})


def _is_the_work(transcript: OpenTranscript) -> bool:
    """In a suite of recordings to transcribe."""
    return isinstance(transcript.media.target, Transcription)


def _turn(turn: StoredTurn) -> Json:
    return {"speaker": turn.speaker, "text": turn.text, "span": turn.span, "doubtful": turn.doubtful}
