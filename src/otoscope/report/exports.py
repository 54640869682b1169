"""Tables as Markdown, CSV and LaTeX. Whatever a cell holds stays text in each."""

import csv
import io
import math
import re
import textwrap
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
_FITTED = (
    r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi"
    r"\makebox[\linewidth]{\usebox0}"
)
"""A table that is too wide shrinks where the document has graphicx, and otherwise takes both margins."""
_LATIN = re.compile("[\x00-\u017f–—‘’“”…]*")
"""What pdflatex reads without a package."""


def markdown_text(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", _one_line(text)).translate(_MARKDOWN_ENTITIES)


def to_markdown(table: Table) -> str:
    def cell(row: int, column: int) -> str:
        first, *more = map(markdown_text, table.lines(row, column))
        return " ".join([f"**{first}**" if (row, column) in table.best else first, *more])

    cells = ([cell(row, column) for column in range(len(own))] for row, own in enumerate(table.rows))
    header, *rows = (f"| {' | '.join(row)} |" for row in [map(markdown_text, table.header), *cells])
    body = [header, "|" + "---|" * len(table.header), *rows, *["", markdown_text(table.note)] * bool(table.note)]
    return "\n".join([f"## {markdown_text(table.title)}", "", *body, ""])


def to_csv(table: Table) -> str:
    """It opens with a byte order mark, without which Excel does not read UTF-8."""

    def inert(text: str) -> str:
        text = _CONTROL.sub("\ufffd", text)
        return f"'{text}" if _FORMULA.match(text) and not _NUMBER_OR_DASH.fullmatch(text) else text

    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(inert, row) for row in [table.header, *table.rows])
    return "\ufeff" + file.getvalue()


def to_latex(table: Table) -> str:
    """`table` environments that need no package. Estimates are stacked, and come in parts that each fit a page."""
    rows, columns = range(len(table.rows)), range(len(table.header))
    parts = [(rows, [*columns])]
    if table.labels:
        names, figures = columns[: table.labels], columns[table.labels :]
        parts = [(down, [*names, *across]) for across in _parts(figures, 8) for down in _parts(rows, 18)]
    text = "\n".join(_latex_table(table, *part) for part in parts)
    return text if _LATIN.fullmatch(text) else f"% For these characters, use xelatex and \\usepackage{{ctex}}.\n{text}"


def _parts(whole: range, most: int) -> list[range]:
    """Of about equal size."""
    number = math.ceil(len(whole) / most) or 1
    return [whole[len(whole) * at // number : len(whole) * (at + 1) // number] for at in range(number)]


def _latex_table(table: Table, rows: range, columns: list[int]) -> str:
    def escaped(text: str) -> str:
        return _one_line(text).translate(_LATEX)

    def stacked(lines: list[str]) -> str:
        return lines[0] if len(lines) == 1 else r"\shortstack[l]{\strut " + r"\\ ".join(lines) + "}"

    def heading(text: str) -> str:
        """Of a table of estimates, whose columns are narrow."""
        return stacked([escaped(each) for each in re.findall(r".+?(?:[ _/](?=.{4})|$)", text) or [""]])

    def cell(row: int, column: int) -> str:
        if column < table.labels:
            return stacked([escaped(each) for each in textwrap.wrap(table.rows[row][column], 20) or [""]])
        first, *more = map(escaped, table.lines(row, column))
        return stacked([rf"\textbf{{{first}}}" if (row, column) in table.best else first, *more])

    headings = [(heading if table.labels else escaped)(table.header[column]) for column in columns]
    cells = ([cell(row, column) for column in columns] for row in rows)
    header, *lines = (" & ".join(row) + r" \\" for row in [headings, *cells])
    opening = [r"\begin{table}", r"\centering", rf"\caption{{{escaped(table.title)}}}"]
    body = [rf"\begin{{tabular}}{{{'l' * len(columns)}}}", r"\hline", header, r"\hline", *lines, r"\hline"]
    body.append(r"\end{tabular}")
    if table.labels:
        body = [r"\scriptsize\setlength{\tabcolsep}{2pt}\sbox0{%", *body[:-1], body[-1] + "}", _FITTED]
    note = [rf"\par\smallskip {escaped(table.note)}"] * bool(table.note)
    return "\n".join([*opening, *body, *note, r"\end{table}", ""])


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


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:60] or "untitled"


def _named(things: Iterable[Titled]) -> dict[str, Titled]:
    named: dict[str, Titled] = {}
    for thing in things:
        name = stem = file_stem(thing.title)
        number = 1
        while name in named:
            number += 1
            name = f"{stem}-{number}"
        named[name] = thing
    return named


def _one_line(text: str) -> str:
    return " ".join(_CONTROL.sub("\ufffd", text).split())
