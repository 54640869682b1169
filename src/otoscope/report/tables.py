"""The tables of a report, as text that the terminal and the HTML page both show."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from otoscope.analysis.condition import Group
from otoscope.analysis.diagnosis import Flag, Verdict
from otoscope.analysis.evidence import THRESHOLDS, EvidenceFigures
from otoscope.analysis.summary import Summary
from otoscope.core.score import Outcome
from otoscope.report.figures import compact, interval, level, percent, points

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
    own = summary.own_rules or summary
    tables = [
        _accuracy(summary),
        _evidence(summary),
        *(
            [replace(each(own), title=f"{each(own).title} by Otoscope's rules") for each in (_accuracy, _evidence)]
            if summary.own_rules
            else []
        ),
        _differences(summary),
        _recognition(summary),
        *(_by_tag(summary, tag) for tag in _headline_tags(summary)),
        _error_shares(summary),
        _schemes(summary),
        _counts("Diagnosis", "verdict", own.verdicts),
        _counts("Flags", "flag", own.flags),
        _ablations(own),
        _audiograms(summary),
        _position_bias(summary),
        _stability(summary),
    ]
    return [table for table in tables if table.rows]


def detail_tables(summary: Summary) -> list[Table]:
    shown = _headline_tags(summary)
    tags = dict.fromkeys(tag for condition in summary.conditions.values() for tag in condition.by if tag not in shown)
    tables = [
        _side_by_side(summary, "By layer", "layer", {name: each.layers for name, each in summary.conditions.items()}),
        *(_by_tag(summary, tag) for tag in tags),
        *(_evidence_by(summary, tag) for tag in [*shown, *tags]),
        _error_kinds(summary),
        _disagreements(summary),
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


def _side_by_side(summary: Summary, title: str, noun: str, columns: Mapping[str, Mapping[str, Group]]) -> Table:
    groups = dict.fromkeys(group for estimates in columns.values() for group in estimates)
    rows = [
        [group, *(compact(own[group].accuracy if group in own else None) for own in columns.values())]
        for group in groups
    ]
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


def _headline_tags(summary: Summary) -> list[str]:
    """The tags that the three methods report by, and those that the user asked for."""
    tags = ["dimension", "level", "capability", "tier"]
    if any("tier" in condition.by for condition in summary.conditions.values()):
        tags += ["task", "language", "tier/scheme"]
    return list(dict.fromkeys([*tags, *summary.manifest.by]))


_EVIDENCE_COLUMNS = ["C.G.", "B.G.", "mean IoU", *(f"IoU >= {threshold}" for threshold in THRESHOLDS), "bad intervals"]


def _evidence_cells(figures: EvidenceFigures) -> list[str]:
    return [
        *map(compact, [figures.cg, figures.bg, figures.mean_iou, *figures.iou_at.values()]),
        str(figures.bad_intervals),
    ]


def _evidence(summary: Summary) -> Table:
    rows = [[name, *_evidence_cells(each.evidence)] for name, each in summary.conditions.items() if each.evidence]
    return Table("Evidence", ["condition", *_EVIDENCE_COLUMNS], rows)


def _evidence_by(summary: Summary, tag: str) -> Table:
    rows = [
        [name, value, *_evidence_cells(group.evidence)]
        for name, condition in summary.conditions.items()
        for value, group in condition.by.get(tag, {}).items()
        if group.evidence
    ]
    return Table(f"Evidence by {tag}", ["condition", tag, *_EVIDENCE_COLUMNS], rows)


def _error_shares(summary: Summary) -> Table:
    tiers = [
        (name, tier, shares) for name, each in summary.conditions.items() for tier, shares in each.error_shares.items()
    ]
    kinds = dict.fromkeys(kind for _, _, shares in tiers for kind in shares)
    rows = [[name, tier, *(compact(shares.get(kind)) for kind in kinds)] for name, tier, shares in tiers]
    return Table("Shares of the errors, by tier", ["condition", "tier", *kinds], rows)


def _schemes(summary: Summary) -> Table:
    rows = [
        [name, f"{first} - {second}", points(gap)]
        for name, condition in summary.conditions.items()
        for (first, second), gap in condition.schemes.items()
    ]
    return Table("Schemes on the same facts", ["condition", "schemes", "difference and 95% interval"], rows)


def _ablations(summary: Summary) -> Table:
    rows = []
    for name, ablation in summary.ablations.items():
        for meaning, share in (
            ("failures to find the moment: wrong, but right from the evidence alone", ablation.not_found),
            ("right answers that stay right without their evidence", ablation.without_evidence),
            ("right answers that rest on what the model cited", ablation.rests_on_citation),
        ):
            if share:
                ids = ", ".join(share.ids[:5]) + (", ..." if len(share.ids) > 5 else "")
                rows.append([name, meaning, compact(share.estimate), ids])
        if effect := ablation.citation_effect:
            rows.append([name, "lost without the citation, beyond a random mask", points(effect), ""])
    return Table("Taking the evidence away", ["condition", "finding", "share", "items"], rows)


def _audiograms(summary: Summary) -> Table:
    rows = []
    for name, audiogram in summary.audiograms.items():
        rows += [[name, f"{snr:g} dB", compact(estimate)] for snr, estimate in audiogram.levels.items()]
        if audiogram.threshold is None or audiogram.threshold_ci95 is None:
            half = "needs the clean condition and blind, with the first above the second"
        else:
            half = "{} [{}, {}]".format(
                *(level(snr, audiogram.levels) for snr in (audiogram.threshold, *audiogram.threshold_ci95))
            )
        rows.append([name, "half lost at", half])
    return Table("Audiogram", ["series", "SNR", "accuracy"], rows)


def _position_bias(summary: Summary) -> Table:
    rows = [
        [name, letter, compact(bias.accuracy[letter]), compact(bias.picked[letter]), points(bias.excess[letter])]
        for name, condition in summary.conditions.items()
        if (bias := condition.position_bias)
        for letter in bias.picked
    ]
    return Table(
        "Position bias", ["condition", "place", "accuracy when right there", "picked", "beyond its share"], rows
    )


def _disagreements(summary: Summary) -> Table:
    rows = [
        [
            official.item.id,
            official.attempt.condition,
            official.outcome,
            own.outcome,
            own.attempt.reply.text[:200] if own.attempt.reply else "",
        ]
        for official, own in summary.disagreements
    ]
    return Table("Where the official rule and ours differ", ["item", "condition", "official", "ours", "reply"], rows)
