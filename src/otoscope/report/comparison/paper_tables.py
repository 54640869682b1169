"""The papers' tables: runs by a tag's values, kinds of error by tier, and ablations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import TypeVar

from otoscope.analysis.comparison import Comparison
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.item_scores import METRICS, Metric
from otoscope.analysis.paper_tables import Cell, Line, TagTable
from otoscope.analysis.published import Published
from otoscope.report.charts.forest import signed
from otoscope.report.comparison.topic import Topic
from otoscope.report.comparison.wording import metric_name
from otoscope.report.figures import ABSENT, estimate_cell
from otoscope.report.json_values import Json, accuracy_json, figure, figures
from otoscope.report.language import listed, say, term
from otoscope.report.tables import Table

T = TypeVar("T")
_NAMES = {"audio": "Audio-Acc", "oracle": "Oracle-Acc", "asr": "ASR-Acc"}


def value_name(value: str) -> str:
    return "/".join(map(term, value.split("/")))


def leading_tables(comparison: Comparison) -> list[TagTable]:
    """The suite's main one, and those that the user asked for."""
    tables = comparison.tables
    return [each for at, each in enumerate(tables.by_tag) if not at or each.tag in tables.asked_for]


def tag_table(comparison: Comparison, table: TagTable) -> Table:
    weighted = any(line.weighted for line in table.lines.values())
    several = len(table.lines) > 1
    rows: list[list[str]] = []
    best: set[tuple[int, int]] = set()
    sources: list[str] = []

    def add(name: str, run: str, cells: Sequence[str]) -> None:
        if set(cells) != {ABSENT}:
            rows.append([run, *[name] * several, *cells])

    def places(line: Line[dict[str, T]], run: str) -> list[T | None]:
        return [(own or {}).get(run) for own in [*line.by_value.values(), line.whole, *[line.weighted] * weighted]]

    for (condition, metric), line in table.lines.items():
        name = _line_name(table, condition, metric)
        for run in comparison.runs:
            cells = places(line, run)
            best |= {(len(rows), 1 + several + at) for at, cell in enumerate(cells) if cell and cell.best}
            add(name, run, [_cell(cell) for cell in cells])
        for (model, source), own in _published(comparison, table, condition, metric).items():
            sources.append(source)
            shown = [f"{100 * own[value].figure:g}%" if value in own else ABSENT for value in (*table.values, None)]
            add(name, say("{model} (published, not rerun)", model=model), [*shown, *[ABSENT] * weighted])
    if table.delta_oracle:
        for run in comparison.runs:
            add("Delta-Oracle", run, [_gap(gap) for gap in places(table.delta_oracle, run)])
    header = [say("run"), *[say("figure")] * several, *map(value_name, table.values), say("all")]
    notes = [
        say("The best of the runs is in bold, even if its lead is not significant."),
        *[say("Missing replies count as wrong when choosing it.")] * _lacks_replies(table),
        *[say("Delta-Oracle is Audio-Acc minus Oracle-Acc, on the items that have both.")] * bool(table.delta_oracle),
    ]
    if sources:
        credit = say("Published figures are from {sources}, on their authors' items and settings.")
        notes.append(credit.format(sources=say("; ").join(dict.fromkeys(sources))))
    condition = comparison.decision.condition
    if table.tag is None:
        title = say("Runs and published figures, under {condition}", condition=condition)
    elif len({name for name, _ in table.lines}) > 1:
        title = say("Runs by {tag}", tag=term(table.tag))
    else:
        title = say("Runs by {tag}, under {condition}", tag=term(table.tag), condition=condition)
    header += [say("weighted total")] * weighted
    return Table(title, header, rows, labels=1 + several, best=best, note=_note(comparison, notes))


def _line_name(table: TagTable, condition: str, metric: Metric) -> str:
    if metric != "accuracy":
        return metric_name(metric)
    return _NAMES.get(condition, f"Acc ({condition})") if table.tag == "dimension" else "Acc"


def _lacks_replies(table: TagTable) -> bool:
    return any(cell.missing for line in table.lines.values() for cell in (line.whole or {}).values())


def _published(
    comparison: Comparison, table: TagTable, condition: str, metric: Metric
) -> dict[tuple[str, str], dict[str | None, Published]]:
    """By model and source, then by value. A total alone stands only in the first table."""
    rows: dict[tuple[str, str], dict[str | None, Published]] = {}
    for each in comparison.tables.published:
        is_here = each.tag is None or (each.tag == table.tag and each.value in table.values)
        if is_here and (each.condition or comparison.decision.condition, each.metric) == (condition, metric):
            rows.setdefault((each.model, each.source), {})[each.value] = each
    return {key: own for key, own in rows.items() if any(own) or table is comparison.tables.by_tag[0]}


def _cell(cell: Cell | None) -> str:
    text = estimate_cell(cell.estimate if cell else None)
    return say("{cell} (lacks {missing})", cell=text, missing=cell.missing) if cell and cell.missing else text


def _gap(gap: Estimate | None) -> str:
    return signed(gap) if gap else ABSENT


def _note(comparison: Comparison, sentences: Iterable[str]) -> str:
    """An exported table stands alone, so it says which model each run is."""
    models = {name: run.manifest.model_name for name, run in comparison.runs.items()}
    named = [f"{name} = {model}" for name, model in models.items() if model not in (None, name)]
    key = [say("Models: {models}.", models=say("; ").join(named))] if named else []
    return " ".join([say("Each cell has its 95% confidence interval and its number of items."), *sentences, *key])


def _error_kinds(comparison: Comparison) -> Table:
    shares = {(run, tier): own for run, kinds in comparison.tables.error_kinds.items() for tier, own in kinds.items()}
    kinds = list(dict.fromkeys(kind for own in shares.values() for kind in own))
    return Table(
        say("Kinds of error by run and tier, under {condition}", condition=comparison.decision.condition),
        [say("run"), say("tier"), *map(term, kinds)],
        [[*key, *(estimate_cell(own.get(kind)) for kind in kinds)] for key, own in shares.items()],
        labels=2,
        note=_note(comparison, [say("Shares are of the run's wrong replies in the tier. A dash means none.")]),
    )


def _ablations(comparison: Comparison) -> Table:
    gaps = {
        (run, f"av - {name}"): each for run, own in comparison.tables.ablations.items() for name, each in own.items()
    }
    metrics = [metric for metric in METRICS if any(metric in own for own in gaps.values())]
    return Table(
        say("Ablations"),
        [say("run"), say("contrast"), *map(metric_name, metrics)],
        [[*key, *(_gap(own.get(metric)) for metric in metrics)] for key, own in gaps.items()],
        labels=2,
        note=_note(comparison, [say("Differences are paired, in points, and not corrected for multiple comparisons.")]),
    )


def _tables(comparison: Comparison) -> list[Table]:
    by_tag = [tag_table(comparison, table) for table in comparison.tables.by_tag]
    return [*by_tag, _error_kinds(comparison), _ablations(comparison)]


def _notes(comparison: Comparison) -> Iterator[str]:
    shown = {
        each
        for table in comparison.tables.by_tag
        for line in table.lines
        for own in _published(comparison, table, *line).values()
        for each in own.values()
    }
    if left := [each for each in comparison.tables.published if each not in shown]:
        places = (
            " ".join(filter(None, [each.condition, metric_name(each.metric), each.tag and f"{each.tag}={each.value}"]))
            for each in left
        )
        yield say(
            "Published figures are left out where the tables have none of the runs': {places}.",
            places=listed(dict.fromkeys(places)),
        )


def _json(comparison: Comparison) -> Json:
    """Keys:
    - `tables.TAG.RUN.VALUE` (accuracy): Under the deciding condition; for transcription runs, `.wer` replaces
      `accuracy`. `.missing` counts the items without a reply, and `.best` marks the best run. Each further `.COLUMN`
      (estimate) is `cg`, `bg`, `delta_oracle` or another condition.
    - `error_kinds_by_tier.RUN.TIER.KIND` (estimate): Each kind's share of the errors.
    - `ablations.RUN.PAIR.METRIC` (estimate): For video: `av` minus each condition that shows less.
    - `published[]`: Each published `.figure`, with its `.model`, `.source`, `.condition`, `.metric`, `.tag` and
      `.value`. `.rerun` is always false.
    """
    tables, deciding = comparison.tables, comparison.decision.condition

    def entry(table: TagTable, run: str, value: str) -> Json:
        cells = {key: line.by_value[value].get(run) for key, line in table.lines.items()}
        ranked: Metric = "wer" if comparison.transcribes else "accuracy"
        main = cells.pop((deciding, ranked), None)
        more = {metric if name == deciding else name: figure(c.estimate) for (name, metric), c in cells.items() if c}
        if table.delta_oracle and (gap := table.delta_oracle.by_value[value].get(run)):
            more["delta_oracle"] = figure(gap)
        own = {"missing": main.missing, "best": main.best} if main else {}
        shown = accuracy_json(main.estimate if main else None)
        return {ranked if key == "accuracy" else key: each for key, each in shown.items()} | own | more

    def by_metric(gaps: Mapping[Metric, Estimate]) -> Json:
        return {metric: figure(gap) for metric, gap in gaps.items()}

    return {
        "tables": {
            table.tag: {run: {value: entry(table, run, value) for value in table.values} for run in comparison.runs}
            for table in tables.by_tag
            if table.tag
        },
        "error_kinds_by_tier": {
            run: {tier: figures(shares) for tier, shares in own.items()} for run, own in tables.error_kinds.items()
        },
        "ablations": {
            run: {f"av - {other}": by_metric(gaps) for other, gaps in own.items()}
            for run, own in tables.ablations.items()
        },
        "published": [asdict(each) | {"rerun": False} for each in tables.published],
    }


TOPIC = Topic(json=_json, tables=_tables, notes=_notes)
