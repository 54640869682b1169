"""A judge model's verdicts, apart from the score."""

from collections.abc import Iterator

from otoscope.analysis.judge import judge_figures
from otoscope.analysis.summary import Summary
from otoscope.report.figures import compact
from otoscope.report.json_values import (
    Json,
    accuracy_json,
)
from otoscope.report.language import say
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `judged` (accuracy): With `--judge`: as if the replies that it accepts were correct. It also has how many were
      `.asked`, the items that were `.accepted`, and how many stayed `.undecided`.
    """
    if not (judged := summary.per_condition(judge_figures).get(name)):
        return {}
    counts = {"asked": judged.asked, "accepted": list(judged.accepted), "undecided": judged.undecided}
    return {"judged": accuracy_json(judged.accuracy) | counts}


def _tables(summary: Summary) -> Iterator[Table]:
    rows = [
        [name, *map(str, (judged.asked, len(judged.accepted), judged.undecided)), compact(judged.accuracy)]
        for name, judged in summary.per_condition(judge_figures).items()
    ]
    header = [say("condition"), say("asked"), say("accepted"), say("undecided"), say("accuracy with those accepted")]
    yield Table(say("The judge, apart from the score"), header, rows)


SECTION = FIGURES_ONLY = Section(condition_keys={100: _json}, tables={150: _tables})
