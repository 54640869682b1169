"""An overlap check on the terminal."""

from collections import Counter

from otoscope.authoring.overlap.check import PARTS, Overlap, State
from otoscope.report.figures import count
from otoscope.report.tables import Table
from otoscope.report.terminal import plain_console, print_tables, printable

_LISTED = 20
_EXPORTED = "all, with its recording"


def print_overlap(result: Overlap) -> None:
    console = plain_console()
    states = {part: Counter(own[part].state for own in result.items.values()) for part in PARTS}
    header = ["text", "found", "clean", "too short to check", "absent"]
    rows = [[part, *(str(states[part][state]) for state in State)] for part in PARTS]
    tables = [Table(f"Items by {result.size}-gram overlap", header, rows)]
    hits = [(key, part, match) for key, own in result.items.items() for part, match in own.items() if match.place]
    hits.sort(key=lambda hit: -hit[2].found / hit[2].grams if hit[2].grams else -2)
    for state, name in ((State.FOUND, "Found"), (State.CLEAN, f"Below --min-share {result.min_share:g}")):
        if not (own := [hit for hit in hits if hit[2].state is state]):
            continue
        title = name if len(own) <= _LISTED else f"{name}: the {_LISTED} most complete of {len(own)}; --out keeps all"
        rows = [
            [key, part, f"{m.found} of {m.grams}" if m.grams else _EXPORTED, m.place or "", m.example or ""]
            for key, part, m in own
        ]
        tables.append(Table(title, ["item", "text", "n-grams", "first in", "example"], rows[:_LISTED]))
    print_tables(console, tables)

    verdicts = Counter(map(result.verdict, result.items))
    console.print(
        f"\n{count(len(result.items), 'item')}: {verdicts['found']} found, {verdicts['clean']} clean, "
        f"{verdicts['partly_checked']} only partly checked, {verdicts['unchecked']} unchecked"
    )
    garbled = f", {result.garbled:,} unreadable characters" if result.garbled else ""
    console.print(f"Corpus: {count(result.files, 'file')}, {result.grams:,} n-grams{garbled}")
    if result.record:
        console.print(printable(f"Record: {result.record}"), soft_wrap=True)
