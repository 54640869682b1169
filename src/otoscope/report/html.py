"""`report.html`: one file that needs no network."""

from collections import defaultdict

from jinja2 import Environment, PackageLoader, StrictUndefined

from otoscope.analysis.summary import Summary
from otoscope.core.item import LETTERS
from otoscope.core.result import Result
from otoscope.report.figures import interval, percent
from otoscope.report.findings import findings, notes
from otoscope.report.tables import detail_tables, headline_tables


def render_html(summary: Summary) -> str:
    environment = Environment(
        loader=PackageLoader("otoscope.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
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
