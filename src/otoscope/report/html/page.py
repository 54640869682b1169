"""HTML pages that need no network: a run's `report.html`, and a plain page of sentences and tables."""

import json
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from html import escape
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from otoscope.core.manifest import Manifest
from otoscope.report.charts.forest import Chart
from otoscope.report.completeness import incompleteness
from otoscope.report.figures import count
from otoscope.report.glossary import Glossary
from otoscope.report.html.browser import browser_data, item_terms
from otoscope.report.html.media import Playlist
from otoscope.report.language import current, listed, say, term
from otoscope.report.layout import Layout
from otoscope.report.sections.patterns import shown_patterns
from otoscope.report.tables import Table

_SCRIPTS = ("data", "address", "player", "timeline", "transcripts", "dialogue", "proof", "detail", "filters", "list")


def render_report(
    layout: Layout,
    manifest: Manifest,
    *,
    lead: Sequence[Chart],
    overview: Sequence[Chart],
    charts: Sequence[Chart],
    tables: Sequence[Table],
    playlist: Playlist | None,
) -> str:
    """`manifest` is the run's, as far as it may be shown. Without a `playlist` the page has no items and no script."""
    summary, glossary = layout.summary, Glossary(layout.summary)
    filters = [] if playlist is None else layout.filters()
    data = None if playlist is None else browser_data(summary, filters, playlist, glossary.meanings)
    script = Markup("\n").join(_asset(f"{name}.js") for name in _SCRIPTS)
    page = _environment(current()).get_template("report.html")
    return page.render(
        title=say("{model} on {suite}", model=manifest.model_name or say("Replies"), suite=manifest.suite),
        signature=summary.signature,
        manifest=manifest,
        item_count=len(summary.rows),
        incomplete=incompleteness(summary, manifest),
        sentences=layout.sentences(),
        notes=layout.notes(),
        lead=lead,
        # A chart that leads is the overview.
        overview=[] if lead else overview,
        charts=[*overview, *charts] if lead else charts,
        tables=tables,
        patterns=None if summary.trials or summary.transcribes else shown_patterns(summary),
        featured=[each for each in filters if each.featured],
        glossary=glossary,
        item_terms=item_terms(summary, filters),
        browser=data,
        # As the escaped text of an inert element, nothing in the data can end it or be run.
        data=Markup(escape(json.dumps(data, ensure_ascii=False, separators=(",", ":")), quote=False)),
        script=script,
        script_hash=_hash(script),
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
    page = _environment(current()).get_template("page.html")
    return page.render(title=title, sentences=sentences, tables=tables, charts=charts, notes=notes)


def render_scripted(name: str, /, **values: object) -> str:
    """The template of that name, with the script of that name."""
    script = _asset(f"{name}.js")
    return _environment(current()).get_template(f"{name}.html").render(values, script=script, script_hash=_hash(script))


def load_templates(language: str) -> None:
    for name in ("report.html", "page.html", "parts.html"):
        _environment(language).get_template(name)


def _hash(script: str) -> Markup:
    """By which the page's security policy allows this script and no other."""
    return Markup(b64encode(sha256(script.encode()).digest()).decode())


@cache
def _environment(language: str) -> Environment:
    """Compiling its templates takes longer than rendering a small run."""
    environment = Environment(
        loader=PackageLoader("otoscope.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(say=say, term=term, count=count, listed=listed, asset=_asset, language=language)
    return environment


def _asset(name: str) -> Markup:
    return Markup((files("otoscope.report.html") / "templates" / name).read_text("utf-8"))
