"""What each cause costs each run, where the runs were diagnosed."""

from collections.abc import Iterator

from otoscope.analysis.causes import Cause
from otoscope.analysis.comparison import Comparison
from otoscope.analysis.losses import losses
from otoscope.analysis.proofs import CauseFigures
from otoscope.report.cause_wording import definition, key_of, label
from otoscope.report.charts.forest import Chart, grouped_forest
from otoscope.report.comparison.topic import Topic
from otoscope.report.comparison.wording import run_colours
from otoscope.report.figures import estimate_cell
from otoscope.report.json_values import Json
from otoscope.report.language import listed, say
from otoscope.report.tables import Table


def meanings(comparison: Comparison) -> dict[str, str]:
    """Of each cause. Where hearing ends differs from run to run, so that is left to each one's report."""
    return {label(cause): definition(cause) for cause in losses(comparison.runs)}


def _mark(found: CauseFigures) -> str:
    return " ?" if found.ids and not found.established and found.cause is not Cause.UNEXPLAINED else ""


def _caption(comparison: Comparison) -> str:
    parts = [
        say("The share of a run's diagnosed items that fail for each cause."),
        say("A question mark means that the cause is not established."),
    ]
    if others := [name for name, run in comparison.runs.items() if not run.trials]:
        parts.append(say("Not diagnosed: {runs}.", runs=listed(others)))
    return " ".join(parts)


def _charts(comparison: Comparison) -> Iterator[Chart]:
    if table := losses(comparison.runs):
        yield grouped_forest(
            say("Points lost to each cause"),
            {
                label(cause): {run + _mark(each): each.points for run, each in own.items()}
                for cause, own in table.items()
            },
            colours={run + mark: colour for run, colour in run_colours(comparison).items() for mark in ("", " ?")},
            caption=_caption(comparison),
        )


def _tables(comparison: Comparison) -> Iterator[Table]:
    if table := losses(comparison.runs):
        runs = next(iter(table.values()))
        rows = [[run, *(estimate_cell(own[run].points) + _mark(own[run]) for own in table.values())] for run in runs]
        header = [say("run"), *map(label, table)]
        yield Table(say("Points lost to each cause"), header, rows, labels=1, note=_caption(comparison))


def _json(comparison: Comparison) -> Json:
    """Keys:
    - `causes.RUN.CAUSE`: For runs of `diagnose`: the `.points` that each cause costs, with `.n`, `.ci95` and whether it
      is `.established`.
    """

    def entry(each: CauseFigures) -> Json:
        points = each.points
        return {"points": points.value, "n": points.n, "ci95": list(points.ci95), "established": each.established}

    table = losses(comparison.runs)
    runs = next(iter(table.values()), {})
    return {"causes": {run: {key_of(cause): entry(own[run]) for cause, own in table.items()} for run in runs}}


TOPIC = Topic(json=_json, charts=_charts, tables=_tables)
