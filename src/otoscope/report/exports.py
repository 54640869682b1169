"""Tables as Markdown, CSV and LaTeX. Whatever a cell holds stays text in each."""

import csv
import io
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from rich.cells import cell_len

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
    # TeX would set these as curly quotes, or join them with the sign before.
    | {'"': r'\texttt{"}', "`": r"\textasciigrave{}"}
)
_FITTED = (
    r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi"
    r"\makebox[\linewidth]{\usebox0}"
)
"""A table that is too wide shrinks where the document has graphicx, and otherwise takes both margins."""
_LATIN = re.compile("(?:(?![«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų])[\x00-\u017e–—‘’“”…])*")
"""What pdflatex reads without a package."""
_NEEDS_XELATEX = r"% Use xelatex, with \usepackage{ctex} for Chinese, or \setmainfont and a font that has the script."
_LINE, _MOST_LINES, _MOST_FIGURES = 26, 48, 8
"""In LaTeX: the letters on a line of a cell, and the lines and the columns of estimates that fit a page."""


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
    """`table` environments that need no package. Long cells are stacked, and a table comes in parts that fit a page."""
    columns = range(len(table.header))
    cells = [[_cell_lines(table, row, column) for column in columns] for row in range(len(table.rows))]
    tallest = max((len(lines) for row in cells for lines in row), default=1)
    names, figures = columns[: table.labels], columns[table.labels :]
    parts = [
        _latex_table(table, [cells[row] for row in down], [*names, *across])
        for across in _parts(figures, _MOST_FIGURES if table.labels else len(figures))
        for down in _parts(range(len(cells)), _MOST_LINES // tallest)
    ]
    # LaTeX holds only so many tables that wait for a page.
    text = "\\clearpage\n".join("\n".join(parts[at : at + 12]) for at in range(0, len(parts), 12))
    return text if _LATIN.fullmatch(text) else f"{_NEEDS_XELATEX}\n{text}"


def _parts(whole: range, most: int) -> list[range]:
    """Of about equal size."""
    number = math.ceil(len(whole) / max(1, most)) or 1
    return [whole[len(whole) * at // number : len(whole) * (at + 1) // number] for at in range(number)]


def _latex_text(text: str) -> str:
    # TeX would join two hyphens, as in a flag, into a dash.
    return re.sub("-(?=-)", "-{}", _one_line(text).translate(_LATEX))


def _wrapped(text: str) -> list[str]:
    # A Chinese character is as wide as two letters.
    width = _LINE * len(text) // max(len(text), cell_len(text), 1)
    return [_latex_text(line) for line in textwrap.wrap(text, width or _LINE) or [""]]


def _cell_lines(table: Table, row: int, column: int) -> list[str]:
    first, *more = (line for part in table.lines(row, column) for line in _wrapped(part))
    return [rf"\textbf{{{first}}}" if (row, column) in table.best else first, *more]


def _latex_table(table: Table, rows: list[list[list[str]]], columns: list[int]) -> str:
    def heading(text: str) -> list[str]:
        """A column of estimates is narrow, so there each word has a line."""
        words = re.findall(r".+?(?:[ _/](?=.{4})|$)", text) if table.labels else None
        return [line for part in words or [text] for line in _wrapped(part)]

    def stacked(lines: list[str]) -> str:
        return lines[0] if len(lines) == 1 else r"\shortstack[l]{\strut " + r"\\ ".join(lines) + "}"

    header, *lines = (
        " & ".join(stacked(row[column]) for column in columns) + r" \\"
        for row in [list(map(heading, table.header)), *rows]
    )
    opening = [r"\begin{table}", r"\centering", rf"\caption{{{_latex_text(table.title)}}}"]
    size = rf"\scriptsize\setlength{{\tabcolsep}}{{{2 if table.labels else 4}pt}}\sbox0{{%"
    body = [rf"\begin{{tabular}}{{{'l' * len(columns)}}}", r"\hline", header, r"\hline", *lines, r"\hline"]
    note = [rf"\par\smallskip {_latex_text(table.note)}"] * bool(table.note)
    return "\n".join([*opening, size, *body, r"\end{tabular}}", _FITTED, *note, r"\end{table}", ""])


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
