"""Each metric over a series of runs, and the items that were lost where it fell."""

from collections.abc import Iterator

from otoscope.analysis.comparison import Comparison
from otoscope.analysis.item_scores import repeats_of
from otoscope.analysis.series import Point, Trend
from otoscope.report.charts.forest import Chart
from otoscope.report.charts.trend import trend_chart
from otoscope.report.comparison.flipped import reply_text
from otoscope.report.comparison.topic import Topic
from otoscope.report.comparison.wording import measure_json, measure_name, worsened
from otoscope.report.figures import ABSENT, compact, count
from otoscope.report.json_values import Json, figure
from otoscope.report.language import listed, say
from otoscope.report.tables import Table

_LONGEST_TEXT = 200


def series_table(comparison: Comparison) -> Table:
    """A line for each run. It has the whole suite's figures, of the deciding condition first."""
    gate, trends = comparison.gate, [trend for trend in comparison.trends if trend.measure.tag is None]
    columns = [(trend, {point.run: point for point in trend.points}) for trend in trends]

    def cell(trend: Trend, point: Point | None) -> str:
        return ABSENT if point is None else f"{compact(point.estimate)} {worsened(trend.measure) * point.fell}".strip()

    def role(run: str) -> str:
        is_candidate = run in [each.run for each in gate.candidates]
        return say("baseline") if run == gate.baseline else say("candidate") * is_candidate

    rows = [[run, *(cell(trend, own.get(run)) for trend, own in columns), role(run)] for run in comparison.runs]
    return Table(say("The series"), [say("run"), *(measure_name(each.measure) for each in trends), say("role")], rows)


def _json(comparison: Comparison) -> Json:
    """Keys:
    - `series[]`: Each `.metric` over the runs in order, with its `.condition`, `.tag` and `.value`.
    - `series[].points[]` (estimate): The figure of one `.run`, its `.change` (estimate) from the run before, and
      whether it `.fell` there. `.stayed_lost` lists the items that were lost there and never regained.
    """

    def entry(point: Point) -> Json:
        return {
            "run": point.run,
            **(figure(point.estimate) or {}),
            "change": figure(point.step.change if point.step else None),
            "fell": point.fell,
            "stayed_lost": list(point.stayed_lost),
        }

    series = [measure_json(each.measure) | {"points": list(map(entry, each.points))} for each in comparison.trends]
    return {"series": series}


def _sentences(comparison: Comparison) -> Iterator[str]:
    for trend in comparison.trends:
        falls = [point for point in trend.points if point.fell]
        if falls and trend.measure.lower_is_better:
            runs = listed(point.run for point in falls)
            yield say("The {measure} rose at {runs}.", measure=measure_name(trend.measure), runs=runs)
        elif falls:
            yield say(
                "The {measure} fell at {runs}, and {items} stayed wrong after that.",
                measure=measure_name(trend.measure),
                runs=listed(point.run for point in falls),
                items=count(sum(len(point.stayed_lost) for point in falls), "item"),
            )


def _charts(comparison: Comparison) -> Iterator[Chart]:
    for trend in comparison.trends:
        yield trend_chart(
            say("The {measure}, run by run", measure=measure_name(trend.measure)),
            {point.run: point.estimate for point in trend.points},
            falls=[point.run for point in trend.points if point.fell],
            caption=say("Bars are 95% confidence intervals. A red triangle marks a rise.")
            if trend.measure.lower_is_better
            else say("Bars are 95% confidence intervals. A red triangle marks a drop."),
        )


def _tables(comparison: Comparison) -> Iterator[Table]:
    if comparison.trends:
        yield series_table(comparison)


def lost_tables(comparison: Comparison) -> Iterator[Table]:
    """For the page alone. As exports, named for their runs, they would pile up and outlive a later `--no-media`."""
    for trend in comparison.trends:
        yield from (_lost(comparison, trend, point) for point in trend.points if point.stayed_lost)


def _lost(comparison: Comparison, trend: Trend, point: Point) -> Table:
    title = say("Lost at {run} and never regained: {measure}", run=point.run, measure=measure_name(trend.measure))
    if comparison.private or point.step is None:
        return Table(title, [say("item")], [[key] for key in point.stayed_lost])
    runs, rows = (point.step.against, point.run), []
    before, after = (comparison.runs[run].figures(repeats_of)[trend.measure.condition] for run in runs)
    for key in point.stayed_lost:
        # Of several repeats, one that was right before and one that is wrong now.
        right = max(before[key], key=lambda each: (bool(each.attempt.reply), each.correct))
        wrong = max(after[key], key=lambda each: (bool(each.attempt.reply), not each.correct))
        rows.append([key, *map(_short, [right.item.title, right.item.answer, reply_text(right), reply_text(wrong)])])
    return Table(title, [say("item"), say("question"), say("expected answer"), *runs], rows)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


TOPIC = Topic(json=_json, sentences=_sentences, charts=_charts, tables=_tables)
