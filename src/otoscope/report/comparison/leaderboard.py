"""The runs in order under each condition, with their latency and cost."""

from collections.abc import Iterable, Iterator

from otoscope.analysis.comparison import Comparison
from otoscope.analysis.item_scores import metrics_of
from otoscope.analysis.leaderboard import LeaderboardRow
from otoscope.analysis.transcription import transcript_figures
from otoscope.analysis.usage import usage_figures
from otoscope.report.charts.forest import Chart, grouped_forest
from otoscope.report.comparison.topic import Topic
from otoscope.report.comparison.wording import metric_name, run_colours, run_label
from otoscope.report.figures import ABSENT, compact, count, estimate_cell
from otoscope.report.json_values import Json, figure
from otoscope.report.language import say
from otoscope.report.sections.transcription import speed_text
from otoscope.report.tables import Table


def _json(comparison: Comparison) -> Json:
    """Keys:
    - `leaderboards.CONDITION[]`: Each `.run`, with those of `.accuracy`, `.cg`, `.bg`, `.wer` (estimate) that apply,
      and its place in `.ranks.METRIC`. `.missing` counts the items without a reply. It also has `.median_latency`,
      `.p95_latency` and, with `--price`, `.cost_per_audio_hour`. Transcription runs add `.entity_error_rate`, `.cpwer`
      (estimate) and `.rtfx`.
    """

    def entry(condition: str, row: LeaderboardRow) -> Json:
        usage = comparison.runs[row.run].per_condition(usage_figures)[condition]
        return {
            "run": row.run,
            "ranks": row.ranks,
            **{metric: figure(row.figures.get(metric)) for metric in metrics_of(comparison.scores[condition])},
            **_transcript_json(comparison, condition, row.run),
            "missing": row.missing,
            "median_latency": usage.median_latency,
            "p95_latency": usage.p95_latency,
            "cost_per_audio_hour": comparison.costs.get(row.run, {}).get(condition),
        }

    return {"leaderboards": {name: [entry(name, row) for row in own] for name, own in comparison.leaderboards.items()}}


def _transcript_json(comparison: Comparison, condition: str, run: str) -> Json:
    """These are of all the run's recordings, and decide nothing."""
    if not (found := comparison.runs[run].figures(transcript_figures).get(condition)):
        return {}
    speed = found.speed and found.speed.rtfx
    return {"entity_error_rate": figure(found.entity_rate), "cpwer": figure(found.cpwer), "rtfx": speed}


def _sentences(comparison: Comparison) -> Iterator[str]:
    for condition, board in comparison.leaderboards.items():
        for row in board:
            if len(set(row.ranks.values())) > 1:
                yield say(
                    "{condition}: {run} ranks {accuracy} by accuracy, {cg} by C.G. and {bg} by B.G.",
                    condition=condition,
                    run=row.run,
                    **{str(metric): rank for metric, rank in row.ranks.items()},
                )


def _charts(comparison: Comparison) -> Iterator[Chart]:
    # A series has a chart of its own for each condition.
    for name, board in () if comparison.trends else comparison.leaderboards.items():
        rows = {run_label(row.run, row.missing): row for row in board}
        title = say("Error rate under {condition}") if comparison.transcribes else say("Accuracy under {condition}")
        yield grouped_forest(
            title.format(condition=name),
            {"": {label: row.figures[metrics_of(comparison.scores[name])[0]] for label, row in rows.items()}},
            colours={label: run_colours(comparison)[row.run] for label, row in rows.items()},
        )


def leaderboard_table(comparison: Comparison, conditions: Iterable[str]) -> Table:
    rows = [_cells(comparison, name, row) for name in conditions for row in comparison.leaderboards.get(name, ())]
    header = [name for name in (rows[0] if rows else ()) if any(row[name] != ABSENT for row in rows)]
    return Table(say("Leaderboard"), header, [[row[name] for name in header] for row in rows])


def _cells(comparison: Comparison, condition: str, row: LeaderboardRow) -> dict[str, str]:
    usage = comparison.runs[row.run].per_condition(usage_figures)[condition]
    cost = comparison.costs.get(row.run, {}).get(condition)
    unpriced = say("unknown cost") if row.run in comparison.costs else ABSENT
    metrics = metrics_of(comparison.scores[condition])
    figures = {metric_name(metric): compact(row.figures.get(metric)) for metric in metrics}
    if found := comparison.runs[row.run].figures(transcript_figures).get(condition):
        rates = [row.figures["wer"], found.entity_rate, found.cpwer if found.labelled else None]
        figures = dict(
            zip([say("error rate"), say("names and numbers"), "cpWER"], map(estimate_cell, rates), strict=True)
        )
        figures[say("speed")] = speed_text(found.speed)
    return {
        say("condition"): condition,
        say("rank"): str(row.ranks[metrics[0]]),
        say("run"): row.run,
        **figures,
        say("without a reply"): count(row.missing, "item") if row.missing else ABSENT,
        say("median latency"): ABSENT if usage.median_latency is None else f"{usage.median_latency:.2f} s",
        say("95th percentile"): ABSENT if usage.p95_latency is None else f"{usage.p95_latency:.2f} s",
        say("cost per audio hour"): unpriced if cost is None else f"{cost:.4g}",
    }


TOPIC = Topic(
    json=_json,
    sentences=_sentences,
    charts=_charts,
    tables=lambda comparison: [leaderboard_table(comparison, comparison.leaderboards)],
)
