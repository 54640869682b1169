"""The files of a comparison's folder."""

from collections.abc import Iterable, Mapping

from otoscope.analysis.changes import changes
from otoscope.analysis.comparison import Comparison
from otoscope.analysis.gate import GateStatus
from otoscope.report.comparison import FORMAT, charts, comparison_json, notes, sentences, tables
from otoscope.report.comparison.causes import meanings
from otoscope.report.comparison.ci import junit_xml, markdown_summary
from otoscope.report.comparison.flipped import changes_table, for_the_page
from otoscope.report.comparison.media import HOME, Copies
from otoscope.report.comparison.series import lost_tables
from otoscope.report.comparison.wording import run_colours
from otoscope.report.exports import export_files, file_stem
from otoscope.report.glossary import Glossary
from otoscope.report.html.page import render_page, render_scripted
from otoscope.report.json_values import Json
from otoscope.report.language import listed, say, speaking
from otoscope.storage.files import to_json

BySuite = Mapping[str, Comparison]
"""Where the folders are single runs, the one name is empty."""
EXPORTS = "comparison-export"
GATE_FILES = {"junit.xml": junit_xml, "gate.md": markdown_summary}
OUTPUTS = ("comparison.json", "comparison.html", EXPORTS, HOME, *GATE_FILES)


def summary_json(comparisons: BySuite) -> Json:
    """Of several suites: each one's own under `suites`, and one gate over them all.

    Keys:
    - `format`: The version of this file's format.
    - `suites.SUITE` (object): Where each folder holds several suites: all the other keys, for each suite. Only `format`
      and one `gate` over them all stand beside it.
    - `gate.regressions[].suite`: With several suites: the one in which the figure dropped.
    """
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


def comparison_files(
    comparisons: BySuite, formats: Iterable[str], copies: Mapping[str, Copies], language: str
) -> dict[str, bytes]:
    """By their paths within the folder. Each of several suites has a folder of its own there.

    `language` is that of the pages and the exports. What programs read is in English.

    Files:
    - `comparison.html`, `comparison-items/`: The page, and the recordings that it plays.
    - `comparison.json`: The figures.
    - `junit.xml`, `gate.md`: For a gate: a test case for each figure, and a summary that fits a pull request.
    - `comparison-export/`: What `--export` writes.
    """
    gates = {suite: comparison.gate for suite, comparison in comparisons.items() if comparison.gated}
    files = {name: content(gates) for name, content in GATE_FILES.items() if gates}
    for suite, comparison in comparisons.items():
        own = {"comparison.json": to_json(comparison_json(comparison), indent=2)}
        with speaking(language):
            own |= _for_people(comparison, formats, copies[suite])
        files |= {f"{suite}/{name}".lstrip("/"): content for name, content in own.items()}
    if "" not in comparisons:
        files["comparison.json"] = to_json(summary_json(comparisons), indent=2)
        with speaking(language):
            files["comparison.html"] = _index(comparisons)
    return files


def quoting_exports() -> set[str]:
    """The stems that the export of what changed has, in either language."""
    with speaking("zh"):
        chinese = say("What changed")
    return set(map(file_stem, [say("What changed"), chinese]))


def _for_people(comparison: Comparison, formats: Iterable[str], copies: Copies) -> dict[str, bytes]:
    shown, drawn, names, flipped = tables(comparison), charts(comparison), list(comparison.runs), changes(comparison)
    title = (
        say("{first} to {last}", first=names[0], last=names[-1]) if comparison.trends else say(" against ").join(names)
    )
    choices, entries = for_the_page(comparison, flipped, copies)
    page = render_scripted(
        "comparison",
        title=title,
        models={name: run.manifest.model_name for name, run in comparison.runs.items()},
        colours=run_colours(comparison),
        glossary=Glossary(
            max(comparison.runs.values(), key=lambda run: (bool(run.trials), len(run.items))), meanings(comparison)
        ),
        sentences=sentences(comparison),
        charts=drawn,
        tables=[*shown, *lost_tables(comparison)],
        notes=notes(comparison),
        private=comparison.private,
        choices=choices,
        changes=entries,
    )
    exports = export_files(formats, shown, drawn)
    # Whole replies do not fit a LaTeX table.
    exports |= export_files(set(formats) - {"tex"}, [changes_table(comparison, flipped)])
    return {"comparison.html": page.encode("utf-8", "replace")} | {
        f"{EXPORTS}/{name}": each for name, each in exports.items()
    }


def _index(comparisons: BySuite) -> bytes:
    findings = [f"{suite}: {sentence}" for suite, each in comparisons.items() for sentence in sentences(each)]
    pages = listed(f"{suite}/comparison.html" for suite in comparisons)
    note = say("Each suite's charts and tables are in {pages}.", pages=pages)
    return render_page(listed(comparisons), findings, [], notes=[note]).encode("utf-8", "replace")
