"""A run's report in one language, with or without its items: the page, and the files of `export/`."""

from collections.abc import Iterable
from dataclasses import dataclass

from otoscope.analysis.patterns import find_patterns
from otoscope.analysis.summary import Summary
from otoscope.report.charts.run import detail_charts, overview_charts
from otoscope.report.exports import export_files
from otoscope.report.html.media import Playlist
from otoscope.report.html.page import render_report
from otoscope.report.language import listed, say, speaking
from otoscope.report.privacy import figures_only
from otoscope.report.remedies import advice
from otoscope.report.tables import Table, detail_tables, headline_tables


@dataclass(frozen=True)
class Edition:
    page: bytes
    exports: dict[str, bytes]


def compose(summary: Summary, language: str, playlist: Playlist | None, formats: Iterable[str] = ()) -> Edition:
    """Without a `playlist`, of figures only."""
    with speaking(language):
        patterns, advised = find_patterns(summary), advice()
        shown = figures_only(summary) if playlist is None else summary
        overview, charts = overview_charts(shown), detail_charts(shown)
        tables = [*headline_tables(shown), *detail_tables(shown, replies=playlist is not None)]
        rows = [
            [advised[pattern].title, str(len(matches.ids)), listed(matches.ids), advised[pattern].remedy]
            for pattern, matches in patterns.items()
        ]
        if rows:
            tables.append(Table(say("Patterns"), [say("pattern"), say("items"), "id", say("remedy")], rows))
        page = render_report(
            shown, patterns=patterns, overview=overview, charts=charts, tables=tables, playlist=playlist
        )
    return Edition(page.encode("utf-8", "replace"), export_files(formats, tables, [*overview, *charts]))
