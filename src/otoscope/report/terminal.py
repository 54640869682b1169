"""A run's figures on standard output."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from otoscope.analysis.summary import Summary
from otoscope.report.completeness import incompleteness
from otoscope.report.layout import Layout
from otoscope.report.tables import Table

_UNLIMITED = 400
_FIGURE, _PROSE, _GAP = 30, 14, 3
"""Characters of a cell that are kept on one line, and between columns."""


def plain_console(*, stderr: bool = False) -> Console:
    """Text from suites and servers is never read as markup, and a pipe gets unbroken lines."""
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _UNLIMITED
    return console


def printable(text: str) -> str:
    """Without the control characters by which a file or a server could steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def print_summary(summary: Summary, page: Path) -> None:
    console = plain_console()
    manifest, layout = summary.manifest, Layout(summary)
    console.print(printable(f"{manifest.model_name or 'Replies'} on {manifest.suite}"), style="bold")
    print_tables(console, layout.terminal_tables())
    console.print()
    for sentence in filter(None, [incompleteness(summary, manifest), *layout.terminal_sentences()]):
        console.print(printable(sentence), style="bold")
    for note in layout.notes():
        console.print(printable(f"- {note}"))
    console.print(f"Signature: {summary.signature}", style="dim", soft_wrap=True)
    report, closing = Text(printable(f"Report: {page}")), layout.closing_lines()
    lines = [Text(printable(line), "bold") for line in ["", *closing]] if closing else []
    # The last line says what to do next: read a diagnosis's report, or diagnose a plain run.
    console.print(*([*lines, report] if summary.trials else [report, *lines]), sep="\n", soft_wrap=True)


def print_tables(console: Console, tables: Iterable[Table]) -> None:
    for table in tables:
        console.print(f"\n{printable(table.title)}", style="bold")
        for number, columns in enumerate(_panels(table, console.width)):
            shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for column in columns:
                width = _width(table, column)
                shown.add_column(printable(table.header[column]), overflow="fold", min_width=width)
            for at, row in enumerate(table.rows):
                shown.add_row(*(Text(printable(row[each]), "bold" * ((at, each) in table.best)) for each in columns))
            console.print(*["", shown] if number else [shown])
        if table.note:
            console.print(printable(table.note), style="dim")


def _width(table: Table, column: int) -> int:
    """The least that keeps the column's figures on one line. Prose may wrap."""
    cells = [table.header[column], *(row[column] for row in table.rows)]
    return max(
        min(cell_len(cell), _FIGURE if re.search(r"\[[-+\d]", cell) or " " not in cell else _PROSE) for cell in cells
    )


def _panels(table: Table, width: int) -> Iterator[list[int]]:
    """A table too wide for the terminal is shown a few columns at a time, each time after those that name its rows."""
    distinct = len({row[0] for row in table.rows}) == len(table.rows)
    names = [0] if distinct or len(table.header) < 3 else [0, 1]
    panel = list(names)
    for column in range(len(names), len(table.header)):
        if len(panel) > len(names) and sum(_width(table, each) + _GAP for each in [*panel, column]) - _GAP > width:
            yield panel
            panel = list(names)
        panel.append(column)
    yield panel
