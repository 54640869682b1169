"""Tables as Markdown, CSV and LaTeX. Whatever a cell holds stays text in each."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from otoscope.report.charts.forest import Chart
from otoscope.report.tables import Table

Titled = TypeVar("Titled", Table, Chart)

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]|~$#]")
# Not every Markdown dialect lets a backslash escape these.
_MARKDOWN_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")
_NUMBER_OR_DASH = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?%?|-")
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    # After a row's closing \\, a bracket or a star would be read as its argument.
    | {char: f"{{{char}}}" for char in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def markdown_text(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", _one_line(text)).translate(_MARKDOWN_ENTITIES)


def to_markdown(table: Table) -> str:
    header, *rows = (f"| {' | '.join(map(markdown_text, row))} |" for row in [table.header, *table.rows])
    return "\n".join([f"## {markdown_text(table.title)}", "", header, "|" + "---|" * len(table.header), *rows, ""])


def to_csv(table: Table) -> str:
    """It opens with a byte order mark, without which Excel does not read UTF-8."""

    def inert(text: str) -> str:
        text = _CONTROL.sub("\ufffd", text)
        return f"'{text}" if _FORMULA.match(text) and not _NUMBER_OR_DASH.fullmatch(text) else text

    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(inert, row) for row in [table.header, *table.rows])
    return "\ufeff" + file.getvalue()


def to_latex(table: Table) -> str:
    """A `table` environment that needs no package."""

    def escaped(text: str) -> str:
        return _one_line(text).translate(_LATEX)

    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in [table.header, *table.rows])
    opening = [r"\begin{table}", r"\centering", rf"\caption{{{escaped(table.title)}}}"]
    body = [rf"\begin{{tabular}}{{{'l' * len(table.header)}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
    return "\n".join([*opening, *body, r"\end{tabular}", r"\end{table}", ""])


TABLE_FORMATS: Mapping[str, Callable[[Table], str]] = {"md": to_markdown, "csv": to_csv, "tex": to_latex}
FORMATS = (*TABLE_FORMATS, "svg")


def export_files(formats: Iterable[str], tables: Iterable[Table], charts: Iterable[Chart] = ()) -> dict[str, bytes]:
    """The content of a file for each table or chart and each format, by a name made from its title."""
    named_tables, named_charts = _named(tables), _named(charts)
    texts: dict[str, str] = {}
    for suffix in formats:
        if suffix == "svg":
            texts |= {f"{name}.svg": chart.svg for name, chart in named_charts.items()}
        else:
            texts |= {f"{name}.{suffix}": TABLE_FORMATS[suffix](table) for name, table in named_tables.items()}
    return {name: text.encode("utf-8", "replace") for name, text in texts.items()}


def _named(things: Iterable[Titled]) -> dict[str, Titled]:
    named: dict[str, Titled] = {}
    for thing in things:
        name = stem = "-".join(re.findall(r"[^\W_]+", thing.title.lower()))[:60] or "untitled"
        number = 1
        while name in named:
            number += 1
            name = f"{stem}-{number}"
        named[name] = thing
    return named


def _one_line(text: str) -> str:
    return " ".join(_CONTROL.sub("\ufffd", text).split())
