"""A dry run and a comparison on standard output."""

from collections.abc import Mapping
from dataclasses import replace

from otoscope.pipeline.comparison import Compared
from otoscope.report.comparison import remarks, sentences, tables
from otoscope.report.tables import Table
from otoscope.report.terminal import plain_console, print_tables, printable
from otoscope.runs.dispatch import Traffic

_MOST_DIMENSION_ROWS = 18


def print_traffic(traffic: Mapping[str, Traffic]) -> None:
    rows = [
        [name, str(each.sent), f"{each.audio_seconds / 60:.1f}", str(each.from_cache + each.from_folder)]
        for name, each in traffic.items()
    ]
    header = ["model", "requests to send", "audio minutes to send", "cache hits"]
    print_tables(plain_console(), [Table("Dry run: nothing was sent", header, rows)])
    print("\nRetries, and transcripts that prove too long for the model, would add requests.")


def print_comparison(compared: Compared) -> None:
    comparison, console = compared.analysis, plain_console()
    decided = [each for each in comparison.by_dimension if each.decided]
    brief = len(comparison.by_dimension) > _MOST_DIMENSION_ROWS
    print_tables(console, tables(replace(comparison, by_dimension=decided) if brief else comparison, compared.costs))
    if brief:
        console.print(
            f"\nOf {len(comparison.by_dimension)} differences by dimension, {len(decided)} are decided; --out has all."
        )
    console.print()
    for sentence in sentences(comparison):
        console.print(printable(sentence), style="bold")
    for remark in remarks(comparison):
        console.print(printable(f"- {remark}"))
