"""Paired differences between runs, overall and by dimension."""

from collections.abc import Iterator, Sequence

from otoscope.analysis.comparison import Comparison
from otoscope.analysis.contrast import Contrast
from otoscope.analysis.intervals import Difference
from otoscope.report.charts.forest import Chart, grouped_forest
from otoscope.report.comparison.topic import Topic
from otoscope.report.comparison.wording import contrast_json, in_points, pair_name, roughly, run_colours
from otoscope.report.figures import p_value, points
from otoscope.report.json_values import Json
from otoscope.report.language import say, term
from otoscope.report.tables import Table


def _json(comparison: Comparison) -> Json:
    """Keys:
    - `differences[]`, `by_dimension[]` (difference): Every two runs under each condition, and within each dimension.
      With `--against previous` or `best`, only neighbours and the tested pair.
    """
    return {
        "differences": list(map(contrast_json, comparison.contrasts)),
        "by_dimension": list(map(contrast_json, comparison.by_dimension)),
    }


def _sentences(comparison: Comparison) -> Iterator[str]:
    if comparison.trends:
        return
    overall, by_dimension = ([c for c in own if c.decided] for own in (comparison.contrasts, comparison.by_dimension))
    if not overall and by_dimension:
        yield say("No overall difference between these runs is significant.")
    for each in [*overall, *by_dimension]:
        better, worse = (each.run, each.against) if each.difference.value > 0 else (each.against, each.run)
        yield say(
            "{where}: {better} beats {worse} by {size}, which is significant.",
            where=_where(each),
            better=better,
            worse=worse,
            size=in_points(abs(each.difference.value)),
        )


def _charts(comparison: Comparison) -> Iterator[Chart]:
    groups: dict[str, dict[str, Difference]] = {}
    for each in comparison.contrasts:
        heading = say("{condition}: against {run}", condition=each.measure.condition, run=each.against)
        groups.setdefault(heading, {})[each.run] = each.change
    if groups:
        yield grouped_forest(say("Differences"), groups, differences=True, colours=run_colours(comparison))


def _tables(comparison: Comparison) -> Iterator[Table]:
    yield _table(say("Paired differences"), comparison.contrasts)
    yield _table(say("Paired differences by dimension"), comparison.by_dimension)


def _notes(comparison: Comparison) -> Iterator[str]:
    if comparison.transcribes:
        yield say("Differences are in the error rate, so a negative one is better.")
    if any(each.exploratory for each in (*comparison.contrasts, *comparison.by_dimension)):
        yield say(
            "Only the leader's differences under {condition} choose a model (--on). "
            "The others are exploratory, and are corrected for multiple comparisons.",
            condition=comparison.decision.condition,
        )


def _table(title: str, contrasts: Sequence[Contrast]) -> Table:
    header = [
        say("condition"),
        say("runs"),
        say("difference and 95% interval"),
        say("corrected p"),
        say("result"),
    ]
    rows = [[_where(c), pair_name(c), points(c.change), p_value(c.adjusted_p), _verdict(c)] for c in contrasts]
    return Table(title, header, rows)


def _where(contrast: Contrast) -> str:
    measure = contrast.measure
    where = f"{measure.condition} {term(measure.value)}" if measure.value else measure.condition
    return say("{where} (exploratory)", where=where) if contrast.exploratory else where


def _verdict(contrast: Contrast) -> str:
    if contrast.decided:
        return say("better") if contrast.difference.value > 0 else say("worse")
    if contrast.awaits_replies:
        return say("undecided: missing replies could overturn it")
    if contrast.difference.awaits_grader:
        return say("undecided: unsure replies could decide it (--grader)")
    if contrast.more_recordings:
        return say("undecided: needs about {more}", more=roughly(contrast.more_recordings, "more recording"))
    return say("no difference seen")


TOPIC = Topic(json=_json, sentences=_sentences, charts=_charts, tables=_tables, notes=_notes)
