"""A run's figures on standard output."""

import re
from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable

from otoscope.analysis.summary import Summary
from otoscope.report.findings import findings, notes
from otoscope.report.tables import Table, headline_tables

_UNLIMITED = 400


def plain_console(*, stderr: bool = False) -> Console:
    """Text from suites and servers is never read as markup, and a pipe gets unbroken lines."""
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _UNLIMITED
    return console


def printable(text: str) -> str:
    """Without the control characters by which a file or a server could steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def print_summary(summary: Summary) -> None:
    console = plain_console()
    manifest = summary.manifest
    console.print(printable(f"{manifest.model_name or 'Replies'} on {manifest.suite}"), style="bold")
    print_tables(console, headline_tables(summary))
    console.print()
    for sentence in findings(summary):
        console.print(printable(sentence), style="bold")
    for note in notes(summary):
        console.print(printable(f"- {note}"))
    console.print(f"Signature: {summary.signature}", style="dim", soft_wrap=True)


def print_tables(console: Console, tables: Iterable[Table]) -> None:
    for table in tables:
        shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for position, heading in enumerate(table.header):
            # Names stay whole; figures wrap at their spaces when the terminal is narrow.
            longest = max(cell_len(row[position]) for row in [table.header, *table.rows])
            shown.add_column(printable(heading), overflow="fold", no_wrap=position == 0 and longest < 30)
        for row in table.rows:
            shown.add_row(*map(printable, row))
        console.print(f"\n{printable(table.title)}", style="bold")
        console.print(shown)
