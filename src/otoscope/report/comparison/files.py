"""The files of a comparison's folder."""

from collections.abc import Iterable, Mapping

from otoscope.analysis.comparison import Comparison
from otoscope.analysis.gate import GateStatus
from otoscope.report.comparison import FORMAT, charts, comparison_json, notes, sentences, tables
from otoscope.report.comparison.ci import junit_xml, markdown_summary
from otoscope.report.exports import export_files
from otoscope.report.html.page import render_page
from otoscope.report.json_values import Json
from otoscope.report.language import listed, say
from otoscope.storage.files import to_json

BySuite = Mapping[str, Comparison]
"""Where the folders are single runs, the one name is empty."""


def summary_json(comparisons: BySuite) -> Json:
    """Of several suites: each one's own under `suites`, and one gate over them all."""
    suites = {suite: comparison_json(comparison) for suite, comparison in comparisons.items()}
    if "" in suites:
        return suites[""]
    gates = {suite: own["gate"] for suite, own in suites.items()}
    status = GateStatus.among(each.gate.status for each in comparisons.values())
    gate = {
        "passed": status is GateStatus.PASSED,
        "status": status.value,
        # Under `--against best` each suite has its own. This is that of the first suite with the gate's status.
        "baseline": next(own["baseline"] for own in gates.values() if own["status"] == status),
        "regressions": [{"suite": suite, **each} for suite, own in gates.items() for each in own["regressions"]],
    }
    return {"format": FORMAT, "gate": gate, "suites": suites}


def comparison_files(comparisons: BySuite, formats: Iterable[str]) -> dict[str, bytes]:
    """By their paths within the folder. Each of several suites has a folder of its own there."""
    gates = {suite: comparison.gate for suite, comparison in comparisons.items()}
    files = {"junit.xml": junit_xml(gates), "gate.md": markdown_summary(gates)}
    for suite, comparison in comparisons.items():
        files |= {f"{suite}/{name}".lstrip("/"): content for name, content in _files(comparison, formats).items()}
    if "" not in comparisons:
        files |= {
            "comparison.json": to_json(summary_json(comparisons), indent=2),
            "comparison.html": _index(comparisons),
        }
    return files


def _files(comparison: Comparison, formats: Iterable[str]) -> dict[str, bytes]:
    shown, drawn, names = tables(comparison), charts(comparison), list(comparison.runs)
    title = (
        say("{first} to {last}", first=names[0], last=names[-1]) if comparison.trends else say(" against ").join(names)
    )
    page = render_page(title, sentences(comparison), shown, charts=drawn, notes=notes(comparison))
    return {
        "comparison.json": to_json(comparison_json(comparison), indent=2),
        "comparison.html": page.encode("utf-8", "replace"),
        **{f"comparison-export/{name}": content for name, content in export_files(formats, shown, drawn).items()},
    }


def _index(comparisons: BySuite) -> bytes:
    findings = [f"{suite}: {sentence}" for suite, each in comparisons.items() for sentence in sentences(each)]
    pages = listed(f"{suite}/comparison.html" for suite in comparisons)
    note = say("Each suite's charts and tables are in {pages}.", pages=pages)
    return render_page(listed(comparisons), findings, [], notes=[note]).encode("utf-8", "replace")
