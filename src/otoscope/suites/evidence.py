"""Evidence as people type it: in one cell, in a column for each modality, or in evidence_start and evidence_end."""

import re
from collections.abc import Callable
from typing import Any

from otoscope.suites.cells import unpack

_MODALITIES = {"audio": "audio", "video": "video", "visual": "video", "音频": "audio", "视频": "video"}
_COLUMNS = {
    pattern.format(name): modality
    for name, modality in _MODALITIES.items()
    for pattern in ("{}_evidence", "evidence_{}", "evidence.{}")
}
_PAIRS = {
    "evidence_start": ("evidence_end", ""),
    "audio_evidence_start": ("audio_evidence_end", "audio"),
    "video_evidence_start": ("video_evidence_end", "video"),
}
EVIDENCE_COLUMNS = ("audio_evidence", "video_evidence", *_PAIRS, *(end for end, _ in _PAIRS.values()))

_LABEL = re.compile(f"({'|'.join(_MODALITIES)}) ?[:：]", re.I)
_TO = re.compile(r"-+>|[-–—−－~～→]+|\bto\b|[到至]")


def gather_evidence(fields: dict[str, Any], others: dict[str, Any], warn: Callable[[str], None]) -> None:
    """Moves evidence from a row's other columns into `fields["evidence"]`, by modality."""
    found = _labelled(fields.pop("evidence")) if "evidence" in fields else []
    found += [(modality, _intervals(others.pop(name))) for name, modality in _COLUMNS.items() if name in others]
    for start, (end, modality) in _PAIRS.items():
        if (start in others) != (end in others):
            raise ValueError(f"has only one of {start} and {end}; give both")
        if start in others:
            found.append((modality, [[others.pop(start), others.pop(end)]]))
    for modality, intervals in found:
        if not modality and intervals and "video" in fields:
            raise ValueError("evidence could be in the audio or the video; write audio: or video: before its times")
        fields.setdefault("evidence", {}).setdefault(modality or "audio", []).extend(intervals)
        for interval in intervals:
            if isinstance(interval, list) and all(re.fullmatch(r"\d+:\d\d:00", str(time)) for time in interval):
                warn("evidence such as 00:13:00 is read as 13 minutes; if a spreadsheet made it of 0:13, write seconds")


def _labelled(value: Any) -> list[tuple[str, list[Any]]]:
    value = unpack(value)
    if isinstance(value, dict) and "start" not in value:
        return [(_MODALITIES.get(str(name).lower(), str(name)), _intervals(each)) for name, each in value.items()]
    if not isinstance(value, str):
        return [("", _intervals(value))]
    pieces = ["", *_LABEL.split(value)]
    labels = (_MODALITIES.get(name.casefold(), "") for name in pieces[::2])
    return list(zip(labels, map(_intervals, pieces[1::2]), strict=True))


def _intervals(value: Any) -> list[Any]:
    """
    >>> _intervals("0:13-0:15; 1,5 to 2,5"), _intervals("1-2,3-4")
    ([['0:13', '0:15'], ['1,5', '2,5']], [['1', '2'], ['3', '4']])
    """
    value = unpack(value)
    if isinstance(value, list | tuple):
        if all(isinstance(entry, str) and _TO.search(entry) for entry in value):
            return [interval for entry in value for interval in _intervals(entry)]
        return list(value) if any(isinstance(entry, list | tuple | dict) for entry in value) else [list(value)]
    if value is None or isinstance(value, dict):
        return [value] if value else []
    intervals = []
    for piece in re.split(r"[;；|\n，、]|,(?!\d)", str(value)):
        # Within one interval a comma is a decimal comma.
        for typed in piece.split(",") if len(_TO.findall(piece)) > 1 else [piece]:
            times = [time.strip(" \t\r\xa0[]()（）") for time in _TO.split(typed)]
            if len(times) == 2 and any(times):
                intervals.append(times)
            elif any(times):
                raise ValueError(f"evidence '{piece.strip()[:40]}' is not a time interval; write 0:13-0:15; 1:02-1:05")
    return intervals
