"""Columns such as `start` and `end`, which may mark the evidence or the stretch of a long file to use."""

import re
from typing import Any

from otoscope.suites.cells import as_seconds
from otoscope.suites.evidence import EVIDENCE_COLUMNS

_START = re.compile(
    r"((?:seg|segment|clip|chunk|audio|video|utt|utterance|time|t)_?)?(start|begin|onset|offset)"
    r"((?:_?(?:time|timestamp|ts))?(?:_?[(\[]?(?:ms|s|secs?|seconds|(?:hh?:)?mm:ss)[)\]]?)?)"
)
_ENDS = ("end", "stop", "offset", "duration", "dur")
_COPIED_AS_EVIDENCE = {"start": "end", "start_time": "end_time", "开始": "结束", "开始时间": "结束时间"}
_CHINESE_PAIRS = {"起始时间": "结束时间", "起点": "终点"}


def settle_vague_times(fields: dict[str, Any], others: dict[str, Any], *, as_evidence: bool) -> None:
    """Raises `ValueError` for a row that has such columns.

    `as_evidence` is for the copies of spreadsheets that `review` has stored, in which they are the evidence.
    """
    has_evidence = "evidence" in fields or not others.keys().isdisjoint(EVIDENCE_COLUMNS)
    for start in list(others):
        if start not in others or not (end := _end_of(start, others)):
            continue
        if as_evidence:
            if not has_evidence and start in _COPIED_AS_EVIDENCE:
                others["evidence_start"], others["evidence_end"] = others.pop(start), others.pop(end)
                return
        elif start in _COPIED_AS_EVIDENCE or fields.keys() & {"audio", "video"}:
            raise ValueError(_refusal(start, end))


def _end_of(start: str, others: dict[str, Any]) -> str | None:
    names = [(_COPIED_AS_EVIDENCE | _CHINESE_PAIRS).get(start)]
    if match := _START.fullmatch(start):
        names += [name for word in _ENDS for name in (f"{match[1] or ''}{word}{match[3] or ''}", word)]
    return next(
        (name for name in names if name and name != start and _are_times(others[start], others.get(name))), None
    )


def _are_times(*values: object) -> bool:
    try:
        return all(as_seconds(value) >= 0 for value in values)
    except ValueError:
        return False


def _refusal(start: str, end: str) -> str:
    if "dur" in end or start.rstrip(")]").endswith("ms"):
        stretch, evidence = "give audio_start and audio_end in seconds", "evidence_start and evidence_end"
    else:
        stretch, evidence = (f"--map {name}_start={start},{name}_end={end}" for name in ("audio", "evidence"))
        stretch = f"add {stretch}"
    return (
        f"{start} and {end} could be the part of the file to use, or the evidence within it. To send only that part, "
        f"{stretch}; to send the whole recording, {evidence}. Renaming the columns does the same, and a name such as "
        f"source_{start} makes a tag"
    )
