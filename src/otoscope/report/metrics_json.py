"""`metrics.json`: the numbers of `summary.json` as one flat object, which W&B, MLflow and TensorBoard log as it is."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from otoscope.report.json_values import Json
from otoscope.storage.files import digest_of

_NO_FIGURES = ("format", "models", "settings", "prompts", "weights")
_MESSAGES = ("reasons", "warnings", "confusions")
"""A condition's counts by message. Those hold paths, a server's words and speakers', which are not for a dashboard."""
_PLAIN = re.compile(r"[\w-]+(\.[\w-]+)*")
_LONGEST_NAME, _LONGEST_KEY = 60, 250
"""MLflow takes no longer key, and may make a file of each name in it."""

_Path = tuple[str, ...]


def metrics_json(summaries: Mapping[str, Json]) -> dict[str, float]:
    """`summaries` are by the path of each run's folder from the file's own, which is empty for a single run."""
    return {
        _key((*filter(None, folder.split("/")), *path)): number
        for folder, summary in summaries.items()
        for path, number in _numbers(_figures(summary), ())
    }


def _figures(summary: Json) -> Json:
    """A condition moves to the top, unless `score` was given one with the name of another key."""
    conditions = summary["conditions"]
    return (
        {name: each for name, each in conditions.items() if name not in summary}
        | {name: each for name, each in summary.items() if name not in _NO_FIGURES}
        | {"conditions": {name: each for name, each in conditions.items() if name in summary}}
    )


def _numbers(value: Any, path: _Path) -> Iterator[tuple[_Path, float]]:
    match value:
        case bool():
            yield path, int(value)
        case int() | float() if math.isfinite(value):
            yield path, value
        case dict():
            for name, each in value.items():
                if name not in _MESSAGES or {"by", "fields"} & {*path}:
                    yield from _numbers(each, (*path, str(name)))
        case [int() | float() as low, int() | float() as high]:
            yield from _numbers({f"{path[-1]}_low": low, f"{path[-1]}_high": high}, path[:-1])
        case [dict(), *_]:
            yield from _numbers(_named(value), path)


def _named(entries: list[Json]) -> Json:
    """By their text, or else their first value, and not by their order, which changes from run to run."""
    named: Json = {}
    for entry in entries:
        first = next(iter(entry.values()), "")
        name = stem = str(first)
        number = 1
        while name in named:
            name = f"{stem}-{(number := number + 1)}"
        named[name] = entry
    return named


def _key(path: _Path) -> str:
    key = "/".join(map(_name, path))
    return key if len(key) <= _LONGEST_KEY else f"{key[: _LONGEST_KEY - 9].rpartition('/')[0]}/{digest_of(path)[:8]}"


def _name(text: str) -> str:
    """The hash keeps apart names that differ only in what is replaced, whichever of them a run has."""
    if _PLAIN.fullmatch(text) and len(text) <= _LONGEST_NAME:
        return text
    return re.sub(r"[^\w-]+", "_", text)[:_LONGEST_NAME] + f"-{digest_of(text)[:6]}"
