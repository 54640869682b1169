"""A metric and a section are added to a copy of the package, as a developer would add them."""

import os
import shutil
from pathlib import Path

import pytest

import otoscope
from otoscope.report.json_values import merged

METRIC = """
from otoscope.scoring.metrics.base import Metric

BREVITY = Metric("brevity", "Brevity", lambda result: 1 / len(result.attempt.reply.text.split()))
"""

ANALYSIS = """
from dataclasses import dataclass

from otoscope.analysis.accuracy import accuracy
from otoscope.analysis.intervals import Estimate


@dataclass(frozen=True)
class Hedging:
    share: Estimate
    example: str


def hedging(results):
    hedged = [result for result in results if "probably" in result.attempt.reply.text]
    return Hedging(accuracy(results, lambda result: result in hedged), hedged[0].attempt.reply.text) if hedged else None
"""

SECTION = """
from otoscope.analysis.hedging import hedging
from otoscope.report.charts.forest import forest
from otoscope.report.figures import percent
from otoscope.report.json_values import figure
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary, name):
    found = summary.per_condition(hedging).get(name)
    return {"hedging": figure(found.share)} if found else {}


def _tables(summary):
    rows = [[name, found.example] for name, found in summary.per_condition(hedging).items()]
    yield Table("Hedged replies", ["condition", "example"], rows)


def _sentences(summary):
    for name, found in summary.per_condition(hedging).items():
        yield f"Under {name}, {percent(found.share)} of the replies hedge, such as {found.example}."


def _charts(summary):
    yield forest("Share that hedges", {name: found.share for name, found in summary.per_condition(hedging).items()})


SECTION = Section(condition_keys={15: _json}, tables={5: _tables}, sentences={25: _sentences}, charts={5: _charts})
"""


@pytest.fixture
def package(project):
    copy = project.folder / "source" / "otoscope"
    shutil.copytree(Path(otoscope.__file__).parent, copy)
    project.write("suite.jsonl", [{"id": n, "question": f"Q{n}", "answer": "green"} for n in range(2)])
    project.write("replies.jsonl", [{"id": 0, "reply": "green"}, {"id": 1, "reply": "probably the secret door"}])
    return copy


def score(project, package, *more):
    """What the copy prints, and its page."""
    arguments = ("score", "suite.jsonl", "replies.jsonl", "--out", "out", *more)
    with project.start(*arguments, env=os.environ | {"PYTHONPATH": str(package.parent)}) as process:
        out, err = process.communicate()
    assert process.returncode == 0, err
    return out, (project.folder / "out/report.html").read_text("utf-8")


def test_a_metric_is_one_file_and_its_registration(project, package):
    (package / "scoring/metrics/brevity.py").write_text(METRIC)
    with (package / "scoring/metrics/__init__.py").open("a") as registry:
        registry.write("from otoscope.scoring.metrics.brevity import BREVITY\nMETRICS = (*METRICS, BREVITY)\n")
    score(project, package, "--no-media")
    assert [row["brevity"] for row in project.rows()] == [1, 0.25]
    mean = project.summary()["conditions"]["audio"]["brevity"]
    assert (mean["value"], mean["n"]) == (0.625, 2)
    table = score(project, package)[1].partition("<summary>Further metrics")[2].partition("</table>")[0]
    assert "<th>Brevity</th>" in table and ">62% [" in table and "ROUGE-L" not in table


def test_a_section_is_one_file_in_analysis_and_one_in_report(project, package):
    (package / "analysis/hedging.py").write_text(ANALYSIS)
    (package / "report/sections/hedging.py").write_text(SECTION)
    printed, page = score(project, package)
    audio = project.summary()["conditions"]["audio"]
    assert audio["hedging"]["value"] == 0.5 and list(audio)[3:6] == ["outcomes", "hedging", "error_kinds"]
    assert printed.index("Hedged replies") < printed.index("secret door") < printed.index("Accuracy")
    assert page.index("answered 1 of 2") < page.index("50.0% of the replies hedge") < page.index("To learn whether")
    assert "<title>Share that hedges</title>" in page and "<summary>Hedged replies</summary>" in page


def test_a_report_of_figures_only_shows_a_new_section_only_as_far_as_it_says(project, package):
    (package / "analysis/hedging.py").write_text(ANALYSIS)
    (package / "report/sections/hedging.py").write_text(SECTION)
    page = score(project, package, "--no-media")[1]
    assert "secret" not in page and "hedg" not in page.lower()
    (package / "report/sections/hedging.py").write_text(SECTION + "FIGURES_ONLY = Section(charts=SECTION.charts)\n")
    page = score(project, package, "--no-media")[1]
    assert "secret" not in page and "<title>Share that hedges</title>" in page


def test_a_new_key_cannot_take_the_place_of_a_figure():
    with pytest.raises(ValueError, match="'accuracy' twice"):
        merged({"n": 2, "accuracy": 0.5}, {"accuracy": 1.0})
