"""`report.html`: one file that needs no network."""

from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from otoscope.analysis.summary import Summary
from otoscope.core.item import LETTERS
from otoscope.core.result import Result
from otoscope.report.charts import Chart
from otoscope.report.figures import interval, percent
from otoscope.report.findings import findings, notes
from otoscope.report.language import current, say, term
from otoscope.report.tables import Table, detail_tables, headline_tables


def render_html(summary: Summary) -> str:
    environment = _environment()
    environment.filters |= {"percent": percent, "interval": interval}
    items: dict[str, list[Result]] = defaultdict(list)
    for result in summary.results:
        items[result.item.id].append(result)
    return environment.get_template("report.html").render(
        summary=summary,
        findings=findings(summary),
        notes=notes(summary),
        tables=[*headline_tables(summary), *detail_tables(summary)],
        items=items,
        letters=LETTERS,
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
        loader=PackageLoader("otoscope.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"say": say, "term": term, "asset": _asset, "language": current()}
    return environment


def _asset(name: str) -> Markup:
    return Markup((files("otoscope.report") / "templates" / name).read_text("utf-8"))
