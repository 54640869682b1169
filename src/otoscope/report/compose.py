"""A run's report in one language, with or without its items: the page, and the files of `export/`."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module

from otoscope.analysis.summary import Summary
from otoscope.report.exports import export_files
from otoscope.report.html.media import Playlist
from otoscope.report.html.page import load_templates, render_report
from otoscope.report.language import speaking
from otoscope.report.layout import Layout
from otoscope.report.privacy import without_text
from otoscope.report.sections import find_sections


@dataclass(frozen=True)
class RenderedReport:
    page: bytes
    exports: dict[str, bytes]


def load_renderer(language: str) -> None:
    """Import and compile now what the first report would."""
    import_module("scipy.special")
    find_sections(figures_only=False)
    load_templates(language)


def compose(summary: Summary, language: str, playlist: Playlist | None, formats: Iterable[str] = ()) -> RenderedReport:
    """Without a `playlist`, of figures only."""
    with speaking(language):
        layout = Layout(summary, figures_only=playlist is None)
        manifest = without_text(summary.manifest) if playlist is None else summary.manifest
        lead, overview, charts = layout.lead_charts(), layout.overview_charts(), layout.charts()
        tables = layout.all_tables()
        page = render_report(
            layout, manifest, lead=lead, overview=overview, charts=charts, tables=tables, playlist=playlist
        )
    return RenderedReport(page.encode("utf-8", "replace"), export_files(formats, tables, [*lead, *overview, *charts]))
