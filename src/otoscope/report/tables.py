"""The tables of a report, as text that the terminal and the HTML page both show."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from otoscope.analysis.diagnosis import Flag, Verdict
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.summary import Summary
from otoscope.core.score import Outcome
from otoscope.report.figures import compact, interval, percent, points

_TITLES = {"audio": "Audio-Acc", "oracle": "Oracle-Acc", "asr": "ASR-Acc", "blind": "Blind-Acc"}
MEANINGS = {
    Verdict.SOLVED: "right from the sound and from the transcript",
    Verdict.PERCEPTION: "wrong from the sound, right from the transcript",
    Verdict.UNDERSTANDING: "wrong from both, on reference or intent",
    Verdict.REASONING: "wrong from both",
    Verdict.ACOUSTIC_GAIN: "right from the sound, where the words did not suffice",
    Verdict.PARALINGUISTIC: "wrong where only the voice holds the answer",
    Verdict.NO_ANSWER: "unreadable, refused or truncated",
    Flag.NEEDS_SPEAKERS: "right only with speaker labels",
    Flag.ASR_LOSS: "right from the reference words, wrong from the recogniser's",
    Flag.ANSWER_MISHEARD: "the recogniser's text lacks the answer",
    Flag.ASR_RECOVERED: "right from the sound, wrong from the recogniser's text",
    Flag.GUESSABLE: "right with no recording at all",
    Flag.WINDOWED: "answered from notes on parts",
}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def headline_tables(summary: Summary) -> list[Table]:
    """Those that the terminal shows."""
    tags = dict.fromkeys(["dimension", *summary.manifest.by])
    tables = [
        _accuracy(summary),
        _differences(summary),
        _recognition(summary),
        *(_by_tag(summary, tag) for tag in tags),
        _counts("Diagnosis", "verdict", summary.verdicts),
        _counts("Flags", "flag", summary.flags),
        _stability(summary),
    ]
    return [table for table in tables if table.rows]


def detail_tables(summary: Summary) -> list[Table]:
    shown = {"dimension", *summary.manifest.by}
    tags = dict.fromkeys(tag for condition in summary.conditions.values() for tag in condition.by if tag not in shown)
    tables = [
        _side_by_side(summary, "By layer", "layer", {name: each.layers for name, each in summary.conditions.items()}),
        *(_by_tag(summary, tag) for tag in tags),
        _error_kinds(summary),
    ]
    return [table for table in tables if table.rows]


def _accuracy(summary: Summary) -> Table:
    rows = []
    for name, condition in summary.conditions.items():
        other = [
            f"{number} {outcome}" for outcome, number in condition.outcomes.items() if outcome is not Outcome.CORRECT
        ]
        estimate = condition.accuracy
        figures = [
            percent(estimate),
            interval(estimate),
            str(estimate.n if estimate else 0),
            percent(condition.exact),
        ]
        rows.append([_TITLES.get(name, name), *figures, ", ".join(other)])
    return Table("Accuracy", ["condition", "accuracy", "95% interval", "n", "exact", "not correct"], rows)


def _differences(summary: Summary) -> Table:
    rows = [[f"{first} - {second}", points(gap)] for (first, second), gap in summary.contrasts.items()]
    if summary.delta_oracle:
        rows.insert(0, ["Delta-Oracle", points(summary.delta_oracle)])
    elif {"audio", "oracle"} <= summary.conditions.keys() and "text_model" in summary.manifest.models:
        rows.insert(0, ["Delta-Oracle", "withheld: another model answered the oracle"])
    return Table("Paired differences", ["contrast", "difference and 95% interval"], rows)


def _recognition(summary: Summary) -> Table:
    rows = [
        [
            name,
            f"{rate.metric.upper()} {percent(rate.estimate)}",
            interval(rate.estimate),
            str(rate.estimate.n),
        ]
        for name, condition in summary.conditions.items()
        if (rate := condition.error_rate) and rate.estimate
    ]
    return Table("Recognition", ["condition", "error rate", "95% interval", "recordings"], rows)


def _by_tag(summary: Summary, tag: str) -> Table:
    columns = {name: dict(condition.by.get(tag, {})) for name, condition in summary.conditions.items()}
    if tag != "dimension":
        return _side_by_side(summary, f"By {tag}", tag, columns)
    table = _side_by_side(summary, "By dimension", tag, columns)
    if table.rows:
        if len(set(summary.weights.values())) > 1:
            for row in table.rows:
                row[0] += f" (x{summary.weights[row[0]]:g})"
        table.rows.append(["weighted total", *(compact(each.weighted_total) for each in summary.conditions.values())])
    return table


def _side_by_side(summary: Summary, title: str, noun: str, columns: Mapping[str, Mapping[str, Estimate]]) -> Table:
    groups = dict.fromkeys(group for estimates in columns.values() for group in estimates)
    rows = [[group, *(compact(estimates.get(group)) for estimates in columns.values())] for group in groups]
    return Table(title, [noun, *summary.conditions], rows)


def _counts(title: str, noun: str, counts: Mapping[Verdict, int] | Mapping[Flag, int]) -> Table:
    return Table(title, [noun, "items", "meaning"], [[name, str(n), MEANINGS[name]] for name, n in counts.items()])


def _error_kinds(summary: Summary) -> Table:
    conditions = summary.conditions.values()
    kinds = dict.fromkeys(kind for condition in conditions for kind in condition.error_kinds)
    rows = [[kind, *(str(condition.error_kinds.get(kind, 0)) for condition in conditions)] for kind in kinds]
    return Table("Kinds of error", ["kind", *summary.conditions], rows)


def _stability(summary: Summary) -> Table:
    def rows() -> Iterator[list[str]]:
        for name, condition in summary.conditions.items():
            if stability := condition.stability:
                for variant, estimate in stability.accuracy.items():
                    gap = stability.against_headline.get(variant)
                    yield [name, variant, compact(estimate), points(gap) if gap else ""]
                yield [
                    name,
                    "spread",
                    f"{100 * stability.spread:.1f} points",
                    f"items that changed: {len(stability.unstable)}",
                ]

    return Table("Prompts and repeats", ["condition", "variant", "accuracy", "against the headline"], list(rows()))
