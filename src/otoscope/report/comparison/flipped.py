"""The items that one run has right and another wrong."""

from collections.abc import Iterator, Sequence

from otoscope.analysis.comparison import Comparison
from otoscope.report.comparison.topic import Topic
from otoscope.report.comparison.wording import pair_name
from otoscope.report.language import say
from otoscope.report.tables import Table

_NAMED = 8


def _tables(comparison: Comparison) -> Iterator[Table]:
    rows = [
        [each.measure.condition, pair_name(each), _listed(each.gained), _listed(each.lost)]
        for each in comparison.contrasts
        if each.gained or each.lost
    ]
    yield Table(say("Items that flipped"), [say("condition"), say("runs"), say("gained"), say("lost")], rows)


def _listed(ids: Sequence[str]) -> str:
    return f"{len(ids)}: {', '.join(ids[:_NAMED])}{', ...' if len(ids) > _NAMED else ''}" if ids else "0"


TOPIC = Topic(tables=_tables)
