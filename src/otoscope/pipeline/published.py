"""Reading the published figures that `compare --published` names."""

import math
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from otoscope.analysis.item_scores import METRICS
from otoscope.analysis.published import Published
from otoscope.core.errors import BadFile, InputError, Problem
from otoscope.core.manifest import Manifest
from otoscope.suites.tables.read import read_table
from otoscope.suites.tables.rows import Row, field_name

_BUNDLED = {path.stem: path for path in sorted(Path(str(files("otoscope") / "data" / "published")).glob("*.csv"))}
_COLUMNS = ("model", "source", "condition", "tag", "value", *METRICS)


def published_figures(named: Sequence[str], manifests: Iterable[Manifest]) -> list[Published]:
    """Unless some are named, those of the benchmark by whose own rules all the runs were scored."""
    rules = {manifest.rules or "" for manifest in manifests}
    names = named or (rules & _BUNDLED.keys() if len(rules) == 1 else ())
    return [figure for name in names for figure in _read(name)]


def _read(name: str) -> list[Published]:
    path = _BUNDLED.get(name, Path(name))
    if not path.with_name(path.name.partition("#")[0] or "-").is_file():
        raise InputError(f"--published {name}: no such file; give a table, or one of {', '.join(_BUNDLED)}")
    table = read_table(path, _COLUMNS[:1])
    problems = [problem for problem in table.problems if not problem.warning]
    found: dict[object, Published] = {}
    for row in table.rows:
        try:
            for each in _figures(row):
                key = each.model, each.source, each.condition, each.metric, each.tag, each.value
                if found.setdefault(key, each) != each:
                    raise ValueError(f"an earlier row gives {each.model} another {each.metric} here; keep one")
        except ValueError as error:
            problems.append(Problem(row.place, str(error)))
    if problems:
        raise BadFile(problems)
    return list(found.values())


def _figures(row: Row) -> Iterator[Published]:
    cells = {
        field_name(name): text for name, cell in row.values.items() if cell is not None if (text := str(cell).strip())
    }
    if unknown := cells.keys() - set(_COLUMNS):
        raise ValueError(f"has a column named {min(unknown)}; the columns are {', '.join(_COLUMNS)}")
    if not {"model", "source"} <= cells.keys() or cells.keys().isdisjoint(METRICS):
        raise ValueError(f"needs a model, a source to credit, and one of {', '.join(METRICS)}")
    if ("tag" in cells) != ("value" in cells):
        raise ValueError("needs both tag and value, or neither for the whole benchmark")
    for metric in METRICS:
        if metric in cells:
            place = cells.get("condition"), metric, cells.get("tag"), cells.get("value")
            yield Published(cells["model"], cells["source"], *place, _fraction(cells[metric]))


def _fraction(text: str) -> float:
    try:
        figure = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        figure = math.nan
    if not 0 <= figure <= 1:
        raise ValueError(f"{text} is no share; write it as 0.735 or as 73.5%")
    return figure
