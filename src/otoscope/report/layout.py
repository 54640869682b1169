"""Each output of a run, gathered from all the sections in the order that they declare."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.report.charts.forest import Chart
from otoscope.report.json_values import Json, merged
from otoscope.report.language import say
from otoscope.report.sections import find_sections
from otoscope.report.sections.base import ItemFilter, Section
from otoscope.report.tables import Table

T = TypeVar("T")
_NOTES_PLACE = 30
"""Among the `run_keys`, that of all the sections' notes together."""


class Layout:
    def __init__(self, summary: Summary, *, figures_only: bool = False) -> None:
        self.summary = summary
        self._sections = find_sections(figures_only=figures_only, transcribes=summary.transcribes)
        self._result_keys = self._in_order(lambda section: section.result_keys)

    def figure_keys(self) -> Json:
        return merged(*(keys(self.summary) for keys in self._in_order(lambda section: section.figure_keys)))

    def run_keys(self) -> Json:
        notes = {_NOTES_PLACE: lambda _: {"notes": self.notes()}}
        return merged(
            *(keys(self.summary) for keys in self._in_order(lambda section: section.run_keys, Section(run_keys=notes)))
        )

    def condition_keys(self, name: str) -> Json:
        return merged(*(keys(self.summary, name) for keys in self._in_order(lambda section: section.condition_keys)))

    def result_keys(self, result: Result) -> Json:
        return merged(*(keys(self.summary, result) for keys in self._result_keys))

    def terminal_tables(self) -> list[Table]:
        return [table for table in self._gathered(lambda section: section.tables) if table.rows]

    def all_tables(self) -> list[Table]:
        further = self._gathered(lambda section: section.page_tables)
        return [*self.terminal_tables(), *(table for table in further if table.rows)]

    def sentences(self) -> list[str]:
        if lead_condition(self.summary) is None:
            return [say("No reply was scored, so there are no figures.")]
        return self._gathered(lambda section: section.sentences)

    def terminal_sentences(self) -> list[str]:
        return self._gathered(lambda section: section.terminal_sentences)

    def closing_lines(self) -> list[str]:
        return self._gathered(lambda section: section.closing_lines)

    def notes(self) -> list[str]:
        return self._gathered(lambda section: section.notes) + [
            say("{condition}: {note}", condition=name, note=note)
            for name in self.summary.conditions
            for notes in self._in_order(lambda section: section.condition_notes)
            for note in notes(self.summary, name)
        ]

    def lead_charts(self) -> list[Chart]:
        return self._gathered(lambda section: section.lead_charts)

    def overview_charts(self) -> list[Chart]:
        return self._gathered(lambda section: section.overview_charts)

    def charts(self) -> list[Chart]:
        return self._gathered(lambda section: section.charts)

    def filters(self) -> list[ItemFilter]:
        return [each for each in self._gathered(lambda section: section.filters) if each.ids]

    def _gathered(self, field: Callable[[Section], Mapping[int, Callable[[Summary], Iterable[T]]]]) -> list[T]:
        return [each for make in self._in_order(field) for each in make(self.summary)]

    def _in_order(self, field: Callable[[Section], Mapping[int, T]], *more: Section) -> list[T]:
        placed = [pair for section in (*self._sections, *more) for pair in field(section).items()]
        return [each for _, each in sorted(placed, key=lambda pair: pair[0])]
