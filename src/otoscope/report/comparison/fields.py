"""Each field's accuracy in each run, for forms and tool calls."""

from collections.abc import Iterator

from otoscope.analysis.comparison import Comparison
from otoscope.report.comparison.topic import Topic
from otoscope.report.figures import estimate_cell
from otoscope.report.json_values import Json, accuracies_json
from otoscope.report.language import say
from otoscope.report.sections.fields import MOST_SHOWN
from otoscope.report.tables import Table


def _json(comparison: Comparison) -> Json:
    """Keys:
    - `fields.CONDITION.RUN.FIELD` (accuracy): For each field of a form or argument of a call, on the items that every
      run answered.
    """
    fields = {
        condition: {run: accuracies_json(own) for run, own in runs.items()}
        for condition, runs in comparison.fields.items()
    }
    return {"fields": fields} if fields else {}


def _tables(comparison: Comparison) -> Iterator[Table]:
    condition = comparison.decision.condition
    runs = comparison.fields.get(condition, {})
    names = list(dict.fromkeys(name for own in runs.values() for name in own))
    rows = [[name, *(estimate_cell(own.get(name)) for own in runs.values())] for name in names[:MOST_SHOWN]]
    note = say("Under {condition}, on the items that every run answered.", condition=condition)
    rest = say(" comparison.json has the rarer fields too.") * (len(names) > MOST_SHOWN)
    yield Table(say("Accuracy by field"), [say("field"), *runs], rows, labels=1, note=note + rest)


TOPIC = Topic(json=_json, tables=_tables)
