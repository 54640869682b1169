"""Lhotse's manifests of supervisions or of cuts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.suites.cells import as_seconds, as_text
from otoscope.suites.transcripts.contents import Corpus, Reading, at, in_order


def is_lhotse(entry: Any) -> bool:
    return isinstance(entry, dict) and (
        {"id", "recording_id", "duration"} <= entry.keys()
        or not {"supervisions", "sources", "tracks"}.isdisjoint(entry)
    )


def read_lhotse(entries: Sequence[Any]) -> Corpus:
    recordings: dict[str, dict[tuple[object, ...], Turn]] = {}
    excerpts: dict[str, Reading] = {}
    files: dict[str, str] = {}
    for number, entry in enumerate(entries, 1):
        with at(f"entry {number}"):
            try:
                if "sources" in entry:
                    raise ValueError("describes a recording, without words; name the supervisions or cuts manifest")
                if "tracks" in entry:
                    raise ValueError("is a mixed cut; save its audio with save_audios, and name that manifest")
                cut = "supervisions" in entry
                offset = as_seconds(entry["start"]) if cut else 0.0
                turns = []
                for each in entry["supervisions"] if cut else [entry]:
                    turns.append(turn := _turn(each, offset))
                    # A supervision that spans two cuts is listed in both.
                    key = (each["id"], turn.text, turn.span and round(turn.span.start, 2))
                    recordings.setdefault(str(each["recording_id"]), {})[key] = turn
                excerpts[str(entry["id"])] = _reading([_from(turn, as_seconds(entry["start"])) for turn in turns])
                if recording := entry.get("recording"):
                    recordings.setdefault(str(recording["id"]), {})
                    files |= {
                        str(recording["id"]): str(s["source"]) for s in recording["sources"] if s["type"] == "file"
                    }
            except (KeyError, TypeError, AttributeError) as error:
                cause = f"lacks {error}" if isinstance(error, KeyError) else "is not a supervision or a cut"
                raise ValueError(f"{cause}; write the manifest again with Lhotse") from None
    return Corpus({name: _reading(list(turns.values())) for name, turns in recordings.items()}, files, excerpts)


def _turn(supervision: dict[str, Any], offset: float) -> Turn:
    # One that began before its cut has a negative start.
    typed = str(supervision["start"])
    start = offset + as_seconds(typed.removeprefix("-")) * (-1 if typed.startswith("-") else 1)
    span = Span(max(0, round(start, 6)), max(0, round(start + as_seconds(supervision["duration"]), 6)))
    text, speaker = (as_text(supervision.get(name)) for name in ("text", "speaker"))
    return Turn((text or "").strip(), (speaker or "").strip() or None, span)


def _from(turn: Turn, start: float) -> Turn:
    assert turn.span
    return replace(turn, span=Span(*(max(0, round(edge - start, 6)) for edge in (turn.span.start, turn.span.end))))


def _reading(turns: list[Turn]) -> Reading:
    return Reading(in_order(turns), wordless=bool(turns) and not any(turn.text for turn in turns), form="Lhotse")
