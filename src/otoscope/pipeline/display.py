"""A dry run, a batch and a comparison on standard output."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from rich.console import Console

from otoscope.analysis.comparison import Comparison
from otoscope.analysis.gate import Gate, GateStatus
from otoscope.pipeline.batch import Batch
from otoscope.pipeline.comparison import Compared
from otoscope.pipeline.predictions import prediction_lines
from otoscope.report.comparison import differences, fields, flipped, leaderboard, notes, paper_tables, runs
from otoscope.report.comparison.decision import closing_sentence
from otoscope.report.comparison.gate import roles, verdict
from otoscope.report.comparison.series import series_table
from otoscope.report.layout import Layout
from otoscope.report.suites_table import suites_table
from otoscope.report.tables import Table
from otoscope.report.terminal import plain_console, print_tables, printable
from otoscope.runs.dispatch import Traffic

_MOST_DIMENSION_ROWS = 18
_MOST_RUNS_IN_FULL = 4


def print_traffic(traffic: Mapping[str, Traffic]) -> None:
    rows = [
        [name, str(each.sent), f"{each.audio_seconds / 60:.1f}", str(each.from_cache + each.from_folder)]
        for name, each in traffic.items()
    ]
    header = ["model", "requests to send", "audio minutes to send", "cache hits"]
    print_tables(plain_console(), [Table("Dry run: nothing was sent", header, rows)])
    print("\nRetries, and transcripts that prove too long for the model, would add requests.")


def print_batch(batch: Batch, *, several_suites: bool, diagnosed: bool) -> None:
    """The comparison comes last, so that the output ends with its sentence."""
    console, summaries = plain_console(), batch.scored
    if several_suites and summaries:
        print_tables(console, [suites_table(summaries)])
    for name, summary in summaries.items() if diagnosed else ():
        if lines := Layout(summary).closing_lines():
            _say(console, [f"\n{name}", *lines])
    console.print()
    pages = [
        line
        for run in batch.runs.values()
        for line in (prediction_lines(run) if run.withholds_answers else [f"Report: {run.report}"])
    ]
    for line in [*pages, *[f"Comparison: {batch.folder / 'comparison.html'}"] * bool(batch.comparison)]:
        console.print(printable(line), soft_wrap=True)
    if batch.comparison:
        print_comparison(batch.comparison)
    _say(plain_console(stderr=True), [f"error: {name}: {cause}" for name, cause in batch.failures.items()])


def print_comparison(compared: Compared) -> None:
    """It ends with a line for each suite: the model to take, or what the gate found."""
    console = plain_console()
    for suite, comparison in compared.suites.items():
        _say(console, [f"\nSuite {suite}"] if suite else [])
        _say(console, runs.TOPIC.sentences(comparison))
        if comparison.trends or len(comparison.runs) > _MOST_RUNS_IN_FULL:
            _print_briefly(console, comparison)
        else:
            _print_fully(console, comparison)
    console.print()
    for suite, comparison in compared.suites.items():
        prefix = f"{suite}: " if suite else ""
        if comparison.gated:
            _print_gate(console, comparison.gate, prefix)
        else:
            _say(console, [prefix + closing_sentence(comparison)])


def _print_briefly(console: Console, comparison: Comparison) -> None:
    """A line for each run."""
    if comparison.trends:
        print_tables(console, [series_table(comparison)])
    else:
        print_tables(console, [leaderboard.leaderboard_table(comparison, [comparison.decision.condition])])
        print_tables(console, _by_tag(comparison))
        console.print("- With --out, the page has every condition and every pair of runs.")
    for note in runs.differences_in_setup(comparison):
        console.print(printable(f"- {note}"))


def _print_fully(console: Console, comparison: Comparison) -> None:
    decided = [each for each in comparison.by_dimension if each.decided]
    brief = len(comparison.by_dimension) > _MOST_DIMENSION_ROWS
    shown = replace(comparison, by_dimension=decided) if brief else comparison
    topics = (leaderboard.TOPIC, differences.TOPIC)
    board, *others = (table for topic in topics for table in topic.tables(shown))
    tables = [
        board,
        *_by_tag(comparison),
        *fields.TOPIC.tables(comparison),
        *others,
        flipped.overview_table(comparison),
    ]
    print_tables(console, [table for table in tables if table.rows])
    if brief:
        console.print(
            f"\nOf {len(comparison.by_dimension)} differences by dimension, {len(decided)} are decided; --out has all."
        )
    console.print()
    _say(console, [sentence for topic in reversed(topics) for sentence in topic.sentences(comparison)])
    for note in notes(comparison):
        console.print(printable(f"- {note}"))


def _by_tag(comparison: Comparison) -> list[Table]:
    return [paper_tables.tag_table(comparison, table) for table in paper_tables.leading_tables(comparison)]


def _print_gate(console: Console, gate: Gate, prefix: str) -> None:
    """Why it failed goes to standard error."""
    console.print(printable(prefix + roles(gate)))
    for candidate in gate.candidates:
        _say(plain_console(stderr=candidate.status is not GateStatus.PASSED), [prefix + verdict(gate, candidate)])


def _say(console: Console, sentences: Iterable[str]) -> None:
    for sentence in sentences:
        console.print(printable(sentence), style="bold", soft_wrap=True)
