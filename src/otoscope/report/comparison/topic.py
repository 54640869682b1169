"""What one topic adds to a comparison's outputs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from otoscope.analysis.comparison import Comparison
from otoscope.report.charts.forest import Chart
from otoscope.report.tables import Table


@dataclass(frozen=True, kw_only=True)
class Topic:
    """Where `Comparison.private` is set, none of these may quote a question, a reply or a prompt."""

    json: Callable[[Comparison], Mapping[str, object]] = lambda comparison: {}
    """Keys of `comparison.json`."""
    sentences: Callable[[Comparison], Iterable[str]] = lambda comparison: ()
    charts: Callable[[Comparison], Iterable[Chart]] = lambda comparison: ()
    tables: Callable[[Comparison], Iterable[Table]] = lambda comparison: ()
    notes: Callable[[Comparison], Iterable[str]] = lambda comparison: ()
