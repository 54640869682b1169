"""A screening on the terminal."""

from collections import Counter
from collections.abc import Iterator

from otoscope.authoring.screen import giveaways, length
from otoscope.authoring.screen.screening import STATES, Screening
from otoscope.authoring.screen.verdicts import DIFFICULTIES
from otoscope.report.figures import ABSENT, count
from otoscope.report.tables import Table
from otoscope.report.terminal import plain_console, print_tables, printable

_LISTED, _BAR = 20, 30
_SHOWN = {"blind": "text alone", "audio": "audio alone", "video": "video alone", "oracle": "transcript alone"}


def print_screening(found: Screening) -> None:
    console = plain_console()
    tables = [_shortcuts(found), _difficulty(found)] if found.models else []
    print_tables(
        console, [table for table in (*tables, _leaks(found), _giveaways(found), _repairs(found)) if table.rows]
    )
    states = Counter(found.state(item.id) for item in found.suite)
    counts = ", ".join(f"{states[state]} {state.replace('_', ' ')}" for state in STATES)
    console.print(f"\n{count(len(found.suite), 'item')}: {counts}", style="bold")
    for note in _notes(found):
        console.print(printable(f"- {note}"))
    if found.record:
        console.print(printable(f"Record: {found.record}"), soft_wrap=True)


def _shortcuts(found: Screening) -> Table:
    rows = []
    for condition, name in _SHOWN.items():
        items = [item for item in found.suite if condition in found.needs[item.id].lesser]
        decided = [item for item in items if condition not in found.verdicts[item.id].undecided]
        shortcuts = sum(condition in found.verdicts[item.id].shortcuts for item in items)
        models = sum((model, condition) in found.trials.folders for model in found.models)
        # A model mostly repeats its own guess, so only the models count as separate tries.
        lucky = [item for item in decided if condition != "blind" or item.id not in found.wording.twins]
        luck = [chance**models for item in lucky if (chance := item.target.chance) is not None]
        counts = (len(items), models, shortcuts, f"{sum(luck):.1f}" if luck else ABSENT, len(items) - len(decided))
        rows += [[name, *map(str, counts)]] * bool(items)
    header = ["shown", "items", "models", "every run correct", "expected by chance", "undecided"]
    return Table("Shortcuts", header, rows)


def _difficulty(found: Screening) -> Table:
    counts = Counter(verdict.difficulty or "undecided" for verdict in found.verdicts.values())
    names = [*DIFFICULTIES, *["undecided"] * ("undecided" in counts)]
    bars = {name: "#" * round(_BAR * counts[name] / len(found.suite)) for name in names}
    rows = [[name.replace("_", " "), str(counts[name]), bars[name]] for name in names]
    return Table("Difficulty, with the whole recording", ["runs", "items", ""], rows)


def _leaks(found: Screening) -> Table:
    rows = [[leak.family, leak.sign, str(leak.n), f"{leak.p:.1g}"] for leak in found.lengths.leaks]
    return Table("Answers that length gives away", ["among", "sign", "n", "p"], rows)


def _giveaways(found: Screening) -> Table:
    rows = [
        [leak.family, leak.guesser, str(leak.items), f"{leak.accuracy:.0%}", f"{leak.chance:.0%}", f"{leak.p:.1g}"]
        for leak in found.wording.leaks
    ]
    return Table("Answers that wording gives away", ["among", "guessed from", "items", "right", "chance", "p"], rows)


def _repairs(found: Screening) -> Table:
    rows = []
    for item_id, reasons in found.reasons.items():
        like = found.duplicates.get(item_id)
        why = filter(None, (f"like {like.of}: {like.why}" if like else None, found.wording.hints.get(item_id)))
        rows += [[item_id, ", ".join(reasons), "; ".join(why)]] * bool(reasons)
    title = "For repair" if len(rows) <= _LISTED else f"For repair: the first {_LISTED} of {len(rows)}; --out keeps all"
    return Table(title, ["item", "reasons", "why"], rows[:_LISTED])


def _notes(found: Screening) -> Iterator[str]:
    if not found.models:
        yield "No --model was named, so shortcuts and difficulty are unchecked."
    takers = Counter(condition for _, condition in found.trials.folders)
    if alone := [condition for condition, models in takers.items() if models == 1]:
        yield f"Only one model took {', '.join(alone)}, so its correct replies alone mark items. Name a second --model."
    for _, condition, why in found.trials.left_out:
        yield f"Left out of {condition}: {why}."
    if found.failed_calls:
        yield f"{count(found.failed_calls, 'request')} failed; the same command resumes."
    if unsolved := sum(verdict.difficulty == "none_right" for verdict in found.verdicts.values()):
        yield f"No run was correct on {count(unsolved, 'item')}; check the answer of each."
    tested, total = len(found.lengths.tested), len(found.suite)
    untested = f"; the rest lack {length.FEWEST} independent recordings with a like question and varied answers"
    yield f"Length was tested for {tested} of {count(total, 'item')}{untested * (tested < total)}."
    tested = len(found.wording.tested)
    untested = f"; the rest have open answers, or lack {giveaways.FEWEST} recordings or quotations in like questions"
    yield f"Wording was tested for {tested} of {count(total, 'item')}{untested * (tested < total)}."
    if twins := len(found.wording.twins):
        yield f"Wording cannot help on {count(twins, 'item')}: others read exactly alike and have the other answers."
