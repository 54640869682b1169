"""What a section of the report is."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.report.charts.forest import Chart
from otoscope.report.json_values import Json
from otoscope.report.language import say
from otoscope.report.tables import Table


@dataclass(frozen=True)
class ItemFilter:
    """A set of items that the page can link to and filter by."""

    key: str
    group: str
    label: str
    ids: Sequence[str]
    conditions: Mapping[str, Sequence[str]] | None = None
    """The ids under each condition, where it is a finding about single replies."""
    verdict: bool = False
    """Whether it says why its items came out as they did. An item has one such at most, which labels it in the list."""
    featured: bool = False
    """Whether the opening links to it."""


@dataclass(frozen=True, kw_only=True)
class Section:
    """What one topic adds to each output of a run.

    Each mapping takes a place to a function. In an output the lowest place comes first, whichever section it is of; the
    places in use are multiples of ten. A function gets its figures from its module in `analysis/`, through
    `Summary.figures` or `Summary.per_condition`, and gives nothing where the run has no data for it.
    """

    for_answers: bool = True
    for_transcripts: bool = False
    """Whether a run that answers questions has the section, and whether one that transcribes has."""

    figure_keys: Mapping[int, Callable[[Summary], Json]] = field(default_factory=dict)
    """At the top of `summary.json`. Under a benchmark's rules they are given again by ours, in `own_rules`."""
    run_keys: Mapping[int, Callable[[Summary], Json]] = field(default_factory=dict)
    """At the top of `summary.json`, once."""
    condition_keys: Mapping[int, Callable[[Summary, str], Json]] = field(default_factory=dict)
    """In `conditions.NAME`."""
    result_keys: Mapping[int, Callable[[Summary, Result], Json]] = field(default_factory=dict)
    """On a line of `results.jsonl`."""

    tables: Mapping[int, Callable[[Summary], Iterable[Table]]] = field(default_factory=dict)
    """In the terminal, on the page and in exports. A table without rows is left out."""
    page_tables: Mapping[int, Callable[[Summary], Iterable[Table]]] = field(default_factory=dict)
    """After those, and not in the terminal."""

    sentences: Mapping[int, Callable[[Summary], Iterable[str]]] = field(default_factory=dict)
    """They open the page, and the first is its headline. They claim only what the intervals support."""
    terminal_sentences: Mapping[int, Callable[[Summary], Iterable[str]]] = field(default_factory=dict)
    closing_lines: Mapping[int, Callable[[Summary], Iterable[str]]] = field(default_factory=dict)
    """The last lines in the terminal."""
    notes: Mapping[int, Callable[[Summary], Iterable[str]]] = field(default_factory=dict)
    """What a reader must know to read the figures rightly: in the terminal, on the page and in `summary.json`."""
    condition_notes: Mapping[int, Callable[[Summary, str], Iterable[str]]] = field(default_factory=dict)

    lead_charts: Mapping[int, Callable[[Summary], Iterable[Chart]]] = field(default_factory=dict)
    """Before the opening sentences."""
    overview_charts: Mapping[int, Callable[[Summary], Iterable[Chart]]] = field(default_factory=dict)
    """Right after them."""
    charts: Mapping[int, Callable[[Summary], Iterable[Chart]]] = field(default_factory=dict)
    filters: Mapping[int, Callable[[Summary], Iterable[ItemFilter]]] = field(default_factory=dict)


def by_own_rules(tables: Callable[[Summary], Iterable[Table]]) -> Callable[[Summary], Iterator[Table]]:
    """The same tables by Otoscope's rules, where the run is scored by a benchmark's."""

    def again(summary: Summary) -> Iterator[Table]:
        for table in tables(summary.own_rules) if summary.own_rules else ():
            yield replace(table, title=say("{title} by Otoscope's rules", title=table.title))

    return again
