"""Writes docs/reference.md from `reference.md.jinja` and the code. Run it as `make reference`.

Flags are described by their help, and fields and exit statuses by the docstrings under them. An output's keys and a
folder's files are listed in the docstring of the function that writes them:

    - `judged` (accuracy): With `--judge`: ... It also has how many were `.asked`.

A name in capitals stands for any name, `[]` marks a list, and a name that starts with a dot lies within the entry's
key. The word in brackets names one of `GROUPS`, whose keys it has too, or is `object`, whose keys are not listed.
"""

import ast
import inspect
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from typer.main import get_command

import otoscope
from otoscope.analysis.gate import GateStatus
from otoscope.cli import app
from otoscope.cli.shared import Status
from otoscope.pipeline import outputs, predictions
from otoscope.report import json_values, metrics_json, results_json, summary_json
from otoscope.report.comparison import TOPICS, files, wording
from otoscope.report.sections import find_sections, transcription
from otoscope.runs.folder import RunFolder
from otoscope.scoring.metrics import METRICS
from otoscope.storage.cache import Shelf
from otoscope.suites import evidence, fields, read
from otoscope.suites.targets import FORMS
from otoscope.suites.transcription import _TRANSCRIPT_COLUMNS

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
NAMES = re.compile(r"(`[^`]+`(?:, `[^`]+`)*)(?: \((estimate|accuracy|difference|object)\))?")


class Entry(NamedTuple):
    names: str
    meaning: str


def entries(*described: object) -> list[Entry]:
    """Those that are listed in these docstrings."""
    listed = (re.findall(r"(?m)^- (.*(?:\n  .*)*)", inspect.getdoc(each) or "") for each in described)
    return [Entry(*" ".join(line.split()).split(": ", 1)) for lines in listed for line in lines]


def _of_sections(kind: str, sections=None) -> list[Entry]:
    placed = [pair for each in sections or find_sections(figures_only=False) for pair in getattr(each, kind).items()]
    return entries(*(function for _, function in sorted(placed, key=lambda pair: pair[0])))


def _of_transcription(kind: str) -> list[Entry]:
    shared = _of_sections(kind)
    return [each for each in _of_sections(kind, [transcription.SECTION]) if each not in shared]


GROUPS = {
    "estimate": entries(json_values.figure),
    "accuracy": entries(json_values.accuracy_json),
    "difference": entries(wording.contrast_json),
}
_own = entries(results_json._result)
KEYS = {
    "results": [
        *_own[:3],
        *entries(json_values.score_json),
        *_of_sections("result_keys"),
        *_own[3:],
        *(Entry(f"`{each.name}`", each.meaning) for each in METRICS),
        *entries(results_json.results_json),
    ],
    "summary": [
        *entries(summary_json.summary_json),
        *_of_sections("run_keys"),
        *_of_sections("figure_keys"),
        *entries(summary_json.run_identity),
    ],
    "condition": [
        *_of_sections("condition_keys"),
        Entry(", ".join(f"`{each.name}`" for each in METRICS) + " (estimate)", "The means of those of the results."),
    ],
    "transcribed_results": _of_transcription("result_keys"),
    "transcribed_summary": _of_transcription("run_keys"),
    "transcribed_condition": _of_transcription("condition_keys"),
    "predictions": entries(predictions._row),
    "predicted_summary": entries(predictions.write_predictions),
    "comparison": entries(*(topic.json for topic in TOPICS), files.summary_json),
}
FILES = {"run": entries(outputs.publish, RunFolder), "comparison": entries(files.comparison_files)}


def attribute_docs(owner: type) -> dict[str, str]:
    """The docstring under each attribute of a class."""
    return {
        ast.unparse(getattr(name, "target", None) or name.targets[0]): " ".join(doc.value.value.split())
        for name, doc in pairwise(ast.parse(inspect.getsource(owner)).body[0].body)
        if isinstance(name, ast.Assign | ast.AnnAssign) and isinstance(doc, ast.Expr)
    }


def _code(names) -> str:
    return ", ".join(f"`{name}`" for name in names)


def suite_fields() -> list[tuple[str, str, str]]:
    """Each field's name, its other names and its meaning."""
    meanings = {
        group.model_fields[name].alias or name: meaning
        for group in (fields.Fields, *FORMS)
        for name, meaning in attribute_docs(group).items()
        if name in group.model_fields
    }
    others = fields._OTHER_NAMES | dict.fromkeys(evidence.EVIDENCE_COLUMNS, "evidence")
    return [
        (f"`{name}`", _code(other for other, own in others.items() if own == name), meanings.get(name, ""))
        for name in fields.field_names()
    ]


def _commands(group, name: str = "") -> Iterator[tuple[str, object]]:
    """Every command that does work of its own, by the words that call it."""
    if getattr(group, "invoke_without_command", True):
        yield name, group
    for word, command in getattr(group, "commands", {}).items():
        yield from _commands(command, f"{name} {word}".strip())


COMMANDS = dict(_commands(get_command(app)))


def _spelt(parameter) -> str:
    if parameter.param_type_name == "argument":
        name = parameter.metavar or parameter.name.upper()
        return name + "..." * (parameter.nargs == -1 and not name.endswith("..."))
    return " / ".join([*parameter.opts, *parameter.secondary_opts]) + (
        "" if parameter.is_flag else f" {parameter.metavar}"
    )


def _row(parameter) -> tuple[str, str, str]:
    meaning, _, default = parameter.help.removesuffix("]").partition("[default: ")
    if not default and parameter.show_default and parameter.default is not None and parameter.default is not False:
        default = f"`{parameter.default}`"
    return f"`{_spelt(parameter)}`", meaning.strip(), default


def _names(command) -> set[str]:
    return {each.name for each in command.params}


def command_sections() -> list[dict]:
    """A flag is described under the first command that has it with that meaning, and `run` comes first."""
    sections, described = [], {}
    for name, command in sorted(COMMANDS.items(), key=lambda pair: pair[0] != "run"):
        rows, shared, usage = [], {}, ["otoscope", name]
        for each in command.params:
            is_argument = each.param_type_name == "argument"
            if is_argument or each.required:
                usage.append(_spelt(each) if each.required else f"[{_spelt(each)}]")
            if is_argument or (first := described.setdefault(_row(each), name)) == name:
                rows.append(_row(each))
            else:
                shared.setdefault(first, []).append(each.opts[0])
        also = {
            first: "All other flags" if len(flags) > 20 and _names(COMMANDS[first]) <= _names(command) else _code(flags)
            for first, flags in shared.items()
        }
        sections.append({"name": name, "help": command.help, "usage": " ".join(usage), "rows": rows, "also": also})
    return sections


def _signature(name: str) -> str:
    """Without types, and with `**flags` for the keywords that are a command's flags."""
    named = getattr(otoscope, name)
    if inspect.isclass(named) and issubclass(named, Exception):
        return name
    command = COMMANDS.get({"dry_run": "run", "rescore": "report"}.get(name, name))
    flags = {each.name for each in command.params} if "__signature__" in vars(named) and command else set()
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(named).parameters.values()
        if not (each.name.startswith("_") or (each.name in flags and each.kind is each.KEYWORD_ONLY))
    ]
    more = [inspect.Parameter("flags", inspect.Parameter.VAR_KEYWORD)] if flags else []
    # Only plain defaults are shown: a set's text changes from one process to the next.
    plain = re.sub(r"frozenset\(.*?\)|Usage\(.*?\)|<.*?>", "...", str(inspect.Signature([*parameters, *more])))
    return name + plain


def python_names(*, classes: bool) -> list[tuple[str, str]]:
    rows = []
    for name in otoscope.__all__:
        if inspect.isclass(named := getattr(otoscope, name)) == classes:
            meaning = inspect.getdoc(named).splitlines()[0]
            members = [each for each in vars(named) if classes and not each.startswith("_")]
            members = [each for each in members if each not in getattr(named, "__dataclass_fields__", ())]
            rows.append((f"`{_signature(name)}`", meaning + (f" It also has {_code(members)}." if members else "")))
    return rows


def table(rows, *headings: str) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines)


def render() -> str:
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters.update(table=table, code=_code)
    statuses = {
        kind.__name__: sorted((kind[name].value, meaning) for name, meaning in attribute_docs(kind).items())
        for kind in (Status, GateStatus)
    }
    return environment.from_string(Path(__file__).with_name("reference.md.jinja").read_text("utf-8")).render(
        commands=command_sections(),
        shelves=Shelf,
        statuses=statuses,
        gate_order=", ".join(str(each.value) for each in GateStatus if each),
        suite_fields=suite_fields(),
        file_columns=fields._FILE_COLUMNS,
        task_columns=fields._TASK_COLUMNS,
        dimension_columns=read._DIMENSION_COLUMNS,
        transcript_columns=_TRANSCRIPT_COLUMNS,
        no_metrics=(*metrics_json._NO_FIGURES, *metrics_json._MESSAGES),
        files=FILES,
        groups=GROUPS,
        keys=KEYS,
        python_names=python_names,
    )


if __name__ == "__main__":
    PAGE.write_bytes(render().encode())
