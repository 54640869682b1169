"""What became of each fact, on the terminal."""

from collections import Counter
from collections.abc import Collection

from otoscope.authoring.records.items import FromRecords
from otoscope.report.tables import Table

_LISTED = 20


def record_tables(made: FromRecords, settled: Collection[str]) -> list[Table]:
    """`settled` has the ids of the items that no longer wait for a listener."""
    counts = Counter((fact.column, bool(fact.finding.why)) for fact in made.facts)
    columns = dict.fromkeys(fact.column for fact in made.facts)
    facts = [[column, str(counts[column, False]), str(counts[column, True])] for column in columns]
    waiting = dict.fromkeys(fact for name, fact in made.asking.items() if fact.finding.why and name not in settled)
    unsaid = sorted(waiting, key=lambda fact: -fact.finding.likeness)
    rows = [[f.finding.talk.name, f.column, f.recorded, str(f.finding.why), f.finding.nearest] for f in unsaid]
    title = "Facts to check by listening" + f": {_LISTED} of {len(rows)}" * (len(rows) > _LISTED)
    found = [
        Table("Facts from the records", ["column", "said", "set aside"], facts),
        Table(title, ["recording", "column", "value", "why", "nearest words"], rows[:_LISTED]),
    ]
    return [table for table in found if table.rows]
