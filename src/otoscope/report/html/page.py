"""HTML pages that need no network: a run's `report.html`, and a plain page of sentences and tables."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from otoscope.analysis.patterns import Matches, Pattern
from otoscope.analysis.summary import Summary
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import count
from otoscope.report.findings import incompleteness, notes
from otoscope.report.html.browser import browser_data
from otoscope.report.html.media import Playlist
from otoscope.report.language import current, listed, say, term
from otoscope.report.opening import opening
from otoscope.report.remedies import advice
from otoscope.report.tables import Table

_SCRIPTS = ("data.js", "player.js", "timeline.js", "transcripts.js", "detail.js", "list.js")


def render_report(
    summary: Summary,
    *,
    patterns: Mapping[Pattern, Matches],
    overview: Sequence[Chart],
    charts: Sequence[Chart],
    tables: Sequence[Table],
    playlist: Playlist | None,
) -> str:
    """Without a `playlist` the page has no items and no script."""
    data = None if playlist is None else browser_data(summary, patterns, playlist)
    script = Markup("\n").join(map(_asset, _SCRIPTS))
    manifest = summary.manifest
    page = _environment().get_template("report.html")
    return page.render(
        title=say("{model} on {suite}", model=manifest.model_name or say("Replies"), suite=manifest.suite),
        summary=summary,
        incomplete=incompleteness(summary),
        sentences=opening(summary),
        notes=notes(summary),
        overview=overview,
        charts=charts,
        tables=tables,
        patterns=patterns,
        advice=advice(),
        browser=data,
        # As the escaped text of an inert element, nothing in the data can end it or be run.
        data=Markup(escape(json.dumps(data, ensure_ascii=False, separators=(",", ":")), quote=False)),
        script=script,
        script_hash=Markup(b64encode(sha256(script.encode()).digest()).decode()),
    )


def render_page(
    title: str,
    sentences: Sequence[str],
    tables: Sequence[Table],
    *,
    charts: Sequence[Chart] = (),
    notes: Sequence[str] = (),
) -> str:
    """A page without scripts. The first sentence is set large, and the notes come last."""
    page = _environment().get_template("page.html")
    return page.render(title=title, sentences=sentences, tables=tables, charts=charts, notes=notes)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("otoscope.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(say=say, term=term, count=count, listed=listed, asset=_asset, language=current())
    return environment


def _asset(name: str) -> Markup:
    return Markup((files("otoscope.report.html") / "templates" / name).read_text("utf-8"))
