"""Label Studio's exports, in which a region's words and its speaker are separate results."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from otoscope.suites.cells import as_seconds
from otoscope.suites.transcripts.entries import Entry

# The labels of Label Studio's own template for transcription, and their like.
_NO_SPEAKER = {"speech", "noise", "music", "silence", "segment", "utterance", "voice", "audio"}
_MEDIA = re.compile(r"\.(?:wav|flac|mp[34]|m4a|aac|ogg|opus|webm|mkv|mov)(?:\?|$)", re.I)


def regions(task: Entry, key: str) -> Iterator[Entry]:
    """Those of a full export's `annotations` or `predictions`."""
    done = [each for each in task.values[key] or () if not each.get("was_cancelled") and each.get("result")]
    if not done:
        return
    chosen = max(reversed(done), key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at"))))
    warnings = []
    if len(done) > 1 and not chosen.get("ground_truth"):
        warnings.append(f"has {len(done)} {key}, of which the latest is read; mark one as ground truth to choose")
    by_id: dict[object, list[Any]] = {}
    for number, result in enumerate(chosen["result"]):
        by_id.setdefault(result.get("id") or number, []).append(result)
    found = [_region(results) for results in by_id.values()]
    said = [region for region in found if region["text"]]
    timed = [region for region in said if region["start"] is not None]
    if timed and len(timed) < len(said):
        warnings.append("has text outside its regions, which is left out; move it into one if it is speech")
    if said and not timed and any(region["start"] is not None for region in found):
        raise ValueError("has regions, but its words are not in them; transcribe each region, or delete the regions")
    for region in sorted(timed, key=lambda region: as_seconds(region["start"])) or said or found:
        if region["text"] or region["speaker"]:
            yield Entry(task.place, region, _recording(task.values["data"]), warning="; ".join(warnings) or None)


def _region(results: list[Any]) -> dict[str, Any]:
    def values(kinds: tuple[str, ...], wanted: str) -> list[Any]:
        """Those of the controls that are named for what is wanted, or else of the first kind."""
        given = [(each, each["value"][kind]) for each in results for kind in kinds if each.get("value", {}).get(kind)]
        named = [value for each, value in given if re.search(wanted, str(each.get("from_name")), re.I)]
        return named or [value for each, value in given if kinds[0] in each["value"]]

    if len(texts := values(("text",), "transcri")) > 1:
        raise ValueError("has several texts for one region; name the control that holds the words transcription")
    times: Any = next((each["value"] for each in results if "start" in each.get("value", ())), {})
    labels = [label for value in values(("labels", "choices"), "speaker") for label in value]
    return _values(times, labels, texts[0] if texts else "")


def _values(times: Mapping[str, Any], labels: list[str], text: str | list[str]) -> dict[str, Any]:
    return {
        "start": times.get("start"),
        "end": times.get("end"),
        "speaker": next((label for label in labels if label.lower() not in _NO_SPEAKER), None),
        "text": text if isinstance(text, str) else " ".join(text),
    }


def short_regions(task: Entry, key: str) -> Iterator[Entry]:
    """Those of the JSON-MIN export, which lists the regions and their texts apart, in one order."""
    texts = task.values[key] if isinstance(task.values[key], list) else [task.values[key]]
    lists = (value for name, value in task.values.items() if name != key and isinstance(value, list) and value)
    found: list[Any] = next(
        (value for value in lists if isinstance(value[0], dict) and "start" in value[0]), [{}] * len(texts)
    )
    if len(found) != len(texts):
        raise ValueError(f"has {len(found)} regions and {len(texts)} texts; export it as JSON, not JSON-MIN")
    for region, text in zip(found, texts, strict=True):
        words = text["text"] if isinstance(text, dict) else text
        yield replace(task, values=_values(region, region.get("labels", []), words), session=_recording(task.values))


def _recording(data: Mapping[str, Any]) -> str:
    address = next((value for value in data.values() if isinstance(value, str) and _MEDIA.search(value)), "")
    path = unquote(address.partition("?d=")[2] or address.partition("?")[0])
    # An upload gets eight random digits before its name.
    return re.sub(r"(upload/\d+/)[0-9a-f]{8}-", r"\1", path)
