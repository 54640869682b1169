"""The mean, pass@k and the majority vote of a run with repeats."""

from collections.abc import Iterator

from otoscope.analysis.repeats import over_repeats
from otoscope.analysis.summary import Summary
from otoscope.report.figures import with_interval
from otoscope.report.json_values import Json, accuracy_json
from otoscope.report.language import say
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `repeats`: With `--repeats`: their `.count`, and `.mean`, `.pass_at.K`, `.majority` (accuracy): on average, for
      the best of K tries, and by majority vote.
    """
    if not (found := summary.figures(over_repeats).get(name)):
        return {}
    return {
        "repeats": {
            "count": found.count,
            "mean": accuracy_json(found.mean),
            "pass_at": {str(k): accuracy_json(each) for k, each in found.pass_at.items()},
            "majority": accuracy_json(found.majority),
        }
    }


def _tables(summary: Summary) -> Iterator[Table]:
    rows = []
    for name, found in summary.figures(over_repeats).items():
        shown = {1, 2, 4, 5, 8, 10, 16, 32, 64, 100, len(found.pass_at)}
        figures = {
            say("mean of {n}", n=found.count): found.mean,
            **{f"pass@{k}": each for k, each in found.pass_at.items() if k in shown},
            say("majority vote"): found.majority,
        }
        rows += [[name, label, with_interval(each), str(each.n)] for label, each in figures.items()]
    yield Table(say("Accuracy over repeats"), [say("condition"), say("figure"), say("accuracy"), say("items")], rows)


SECTION = FIGURES_ONLY = Section(condition_keys={165: _json}, tables={135: _tables})
