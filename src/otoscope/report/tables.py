"""The tables of a report, as text that the terminal and the HTML page both show."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from otoscope.analysis.condition import Group
from otoscope.analysis.diagnosis import Flag, Verdict
from otoscope.analysis.evidence import THRESHOLDS, EvidenceFigures
from otoscope.analysis.robustness import Audiogram
from otoscope.analysis.summary import Summary
from otoscope.core.score import Outcome
from otoscope.report.figures import compact, interval, level, percent, points
from otoscope.report.language import listed, say, term
from otoscope.scoring.metrics import METRICS

_TITLES = {"audio": "Audio-Acc", "oracle": "Oracle-Acc", "asr": "ASR-Acc", "blind": "Blind-Acc"}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def meanings() -> dict[Verdict | Flag, str]:
    return {
        Verdict.SOLVED: say("right from the sound and from the transcript"),
        Verdict.PERCEPTION: say("wrong from the sound, right from the transcript"),
        Verdict.UNDERSTANDING: say("wrong from both, on reference or intent"),
        Verdict.REASONING: say("wrong from both"),
        Verdict.ACOUSTIC_GAIN: say("right from the sound, where the words did not suffice"),
        Verdict.PARALINGUISTIC: say("wrong where only the voice holds the answer"),
        Verdict.NO_ANSWER: say("unreadable, refused or truncated"),
        Flag.NEEDS_SPEAKERS: say("right only with speaker labels"),
        Flag.ASR_LOSS: say("right from the reference words, wrong from the recogniser's"),
        Flag.ANSWER_MISHEARD: say("the recogniser's text lacks the answer"),
        Flag.ASR_RECOVERED: say("right from the sound, wrong from the recogniser's text"),
        Flag.GUESSABLE: say("right with no recording at all"),
        Flag.WINDOWED: say("answered from notes on parts"),
    }


def headline_tables(summary: Summary) -> list[Table]:
    """Those that the terminal shows."""
    own = summary.own_rules or summary
    tables = [
        _accuracy(summary),
        _evidence(summary),
        *(
            [
                replace(each(own), title=say("{title} by Otoscope's rules", title=each(own).title))
                for each in (_accuracy, _evidence)
            ]
            if summary.own_rules
            else []
        ),
        _differences(summary),
        _recognition(summary),
        *(
            table
            for tag in _headline_tags(summary)
            if len((table := _by_tag(summary, tag)).rows) > (tag not in summary.manifest.by)
        ),
        _error_shares(summary),
        _schemes(summary),
        _counts(say("Diagnosis"), say("verdict"), own.verdicts),
        _counts(say("Flags"), say("flag"), own.flags),
        _ablations(own),
        _audiograms(summary),
        _position_bias(summary),
        _stability(summary),
        _judged(summary),
        _spot_checks(own),
    ]
    return [table for table in tables if table.rows]


def detail_tables(summary: Summary, *, replies: bool = True) -> list[Table]:
    shown = _headline_tags(summary)
    tags = dict.fromkeys(tag for condition in summary.conditions.values() for tag in condition.by if tag not in shown)
    tables = [
        _side_by_side(
            summary, say("By layer"), say("layer"), {name: each.layers for name, each in summary.conditions.items()}
        ),
        *(_by_tag(summary, tag) for tag in tags),
        *(_evidence_by(summary, tag) for tag in [*shown, *tags]),
        _error_kinds(summary),
        _overlap(summary),
        _disagreements(summary, replies),
    ]
    return [table for table in tables if table.rows]


def _accuracy(summary: Summary) -> Table:
    rows = []
    for name, condition in summary.conditions.items():
        other = [
            f"{number} {term(outcome)}"
            for outcome, number in condition.outcomes.items()
            if outcome is not Outcome.CORRECT
        ]
        estimate = condition.accuracy
        figures = [
            percent(estimate),
            interval(estimate),
            str(estimate.n if estimate else 0),
            percent(condition.exact),
        ]
        rows.append([_TITLES.get(name, name), *figures, listed(other)])
    return Table(
        say("Accuracy"),
        [say("condition"), say("accuracy"), say("95% interval"), "n", say("exact"), say("not correct")],
        rows,
    )


def _differences(summary: Summary) -> Table:
    rows = [[f"{first} - {second}", points(gap)] for (first, second), gap in summary.contrasts.items()]
    if summary.delta_oracle:
        rows.insert(0, ["Delta-Oracle", points(summary.delta_oracle)])
    elif {"audio", "oracle"} <= summary.conditions.keys() and "text_model" in summary.manifest.models:
        rows.insert(0, ["Delta-Oracle", say("withheld: another model answered the oracle")])
    return Table(say("Paired differences"), [say("contrast"), say("difference and 95% interval")], rows)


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
    return Table(
        say("Recognition"), [say("condition"), say("error rate"), say("95% interval"), say("recordings")], rows
    )


def _by_tag(summary: Summary, tag: str) -> Table:
    columns = {name: dict(condition.by.get(tag, {})) for name, condition in summary.conditions.items()}
    if tag != "dimension":
        return _side_by_side(summary, say("By {tag}", tag=term(tag)), term(tag), columns)
    table = _side_by_side(summary, say("By dimension"), term(tag), columns, partial(dimension_name, summary))
    if table.rows:
        table.rows.append(
            [say("weighted total"), *(compact(each.weighted_total) for each in summary.conditions.values())]
        )
    return table


def dimension_name(summary: Summary, dimension: str) -> str:
    """With its weight, where the weights differ."""
    weight = f" (x{summary.weights[dimension]:g})" if len(set(summary.weights.values())) > 1 else ""
    return term(dimension) + weight


def _side_by_side(
    summary: Summary,
    title: str,
    noun: str,
    columns: Mapping[str, Mapping[str, Group]],
    name: Callable[[str], str] = term,
) -> Table:
    groups = dict.fromkeys(group for estimates in columns.values() for group in estimates)
    rows = [
        [name(group), *(compact(own[group].accuracy if group in own else None) for own in columns.values())]
        for group in groups
    ]
    return Table(title, [noun, *summary.conditions], rows)


def _counts(title: str, noun: str, counts: Mapping[Verdict, int] | Mapping[Flag, int]) -> Table:
    return Table(
        title,
        [noun, say("items"), say("meaning")],
        [[term(name), str(n), meanings()[name]] for name, n in counts.items()],
    )


def _error_kinds(summary: Summary) -> Table:
    conditions = summary.conditions.values()
    kinds = dict.fromkeys(kind for condition in conditions for kind in condition.error_kinds)
    rows = [[term(kind), *(str(condition.error_kinds.get(kind, 0)) for condition in conditions)] for kind in kinds]
    return Table(say("Kinds of error"), [say("kind"), *summary.conditions], rows)


def _stability(summary: Summary) -> Table:
    def rows() -> Iterator[list[str]]:
        for name, condition in summary.conditions.items():
            if stability := condition.stability:
                for variant, estimate in stability.accuracy.items():
                    gap = stability.against_headline.get(variant)
                    yield [name, term(variant), compact(estimate), points(gap) if gap else ""]
                yield [
                    name,
                    say("spread"),
                    say("{value} points", value=f"{100 * stability.spread:.1f}"),
                    say("items that changed: {n}", n=len(stability.unstable)),
                ]

    return Table(
        say("Prompts and repeats"),
        [say("condition"), say("variant"), say("accuracy"), say("against the headline")],
        list(rows()),
    )


def _spot_checks(summary: Summary) -> Table:
    rows = [
        [name, *map(compact, (condition.accuracy, checked.rules_accuracy, checked.satisfaction, checked.agreement))]
        for name, condition in summary.conditions.items()
        if (checked := condition.spot_check)
    ]
    header = [say("as corrected"), say("by the rules alone"), say("satisfaction"), say("scorer's agreement")]
    return Table(say("Spot check"), [say("condition"), *header], rows)


def _judged(summary: Summary) -> Table:
    rows = [
        [name, *map(str, (judged.asked, len(judged.accepted), judged.undecided)), compact(judged.accuracy)]
        for name, condition in summary.conditions.items()
        if (judged := condition.judged)
    ]
    header = [say("condition"), say("asked"), say("accepted"), say("undecided"), say("accuracy with those accepted")]
    return Table(say("The judge, apart from the score"), header, rows)


def _overlap(summary: Summary) -> Table:
    rows = [
        [name, *map(compact, condition.metrics.values())]
        for name, condition in summary.conditions.items()
        if any(condition.metrics.values())
    ]
    return Table(
        say("Auxiliary figures for short answers"), [say("condition"), *(each.title for each in METRICS)], rows
    )


def _headline_tags(summary: Summary) -> list[str]:
    """The tags that the three methods report by, and those that the user asked for."""
    tags = ["dimension", "level", "capability", "tier"]
    if any("tier" in condition.by for condition in summary.conditions.values()):
        tags += ["task", "language", "tier/scheme"]
    return list(dict.fromkeys([*tags, *summary.manifest.by]))


def _evidence_columns() -> list[str]:
    return ["C.G.", "B.G.", say("mean IoU"), *(f"IoU >= {threshold}" for threshold in THRESHOLDS), say("bad intervals")]


def _evidence_cells(figures: EvidenceFigures) -> list[str]:
    return [
        *map(compact, [figures.cg, figures.bg, figures.mean_iou, *figures.iou_at.values()]),
        str(figures.bad_intervals),
    ]


def _evidence(summary: Summary) -> Table:
    rows = [[name, *_evidence_cells(each.evidence)] for name, each in summary.conditions.items() if each.evidence]
    return Table(say("Evidence"), [say("condition"), *_evidence_columns()], rows)


def _evidence_by(summary: Summary, tag: str) -> Table:
    rows = [
        [name, term(value), *_evidence_cells(group.evidence)]
        for name, condition in summary.conditions.items()
        for value, group in condition.by.get(tag, {}).items()
        if group.evidence
    ]
    return Table(say("Evidence by {tag}", tag=term(tag)), [say("condition"), term(tag), *_evidence_columns()], rows)


def _error_shares(summary: Summary) -> Table:
    tiers = [
        (name, tier, shares) for name, each in summary.conditions.items() for tier, shares in each.error_shares.items()
    ]
    kinds = dict.fromkeys(kind for _, _, shares in tiers for kind in shares)
    rows = [[name, tier, *(compact(shares.get(kind)) for kind in kinds)] for name, tier, shares in tiers]
    return Table(say("Shares of the errors, by tier"), [say("condition"), say("tier"), *map(term, kinds)], rows)


def _schemes(summary: Summary) -> Table:
    rows = [
        [name, f"{term(first)} - {term(second)}", points(gap)]
        for name, condition in summary.conditions.items()
        for (first, second), gap in condition.schemes.items()
    ]
    return Table(
        say("Schemes on the same facts"), [say("condition"), say("schemes"), say("difference and 95% interval")], rows
    )


def _ablations(summary: Summary) -> Table:
    rows = []
    for name, ablation in summary.ablations.items():
        for meaning, share in (
            (say("failures to find the moment: wrong, but right from the evidence alone"), ablation.not_found),
            (say("right answers that stay right without their evidence"), ablation.without_evidence),
            (say("right answers that rest on what the model cited"), ablation.rests_on_citation),
        ):
            if share:
                ids = ", ".join(share.ids[:5]) + (", ..." if len(share.ids) > 5 else "")
                rows.append([name, meaning, compact(share.estimate), ids])
        if effect := ablation.citation_effect:
            rows.append([name, say("lost without the citation, beyond a random mask"), points(effect), ""])
    return Table(say("Taking the evidence away"), [say("condition"), say("finding"), say("share"), say("items")], rows)


def _audiograms(summary: Summary) -> Table:
    rows = []
    for name, audiogram in summary.audiograms.items():
        rows += [[name, f"{snr:g} dB", compact(estimate)] for snr, estimate in audiogram.levels.items()]
        half = threshold_of(audiogram) or say("needs the clean condition and blind, with the first above the second")
        rows.append([name, say("half lost at"), half])
    return Table(say("Audiogram"), [say("series"), "SNR", say("accuracy")], rows)


def threshold_of(audiogram: Audiogram) -> str | None:
    """With its interval."""
    if audiogram.threshold is None or audiogram.threshold_ci95 is None:
        return None
    return "{} [{}, {}]".format(
        *(level(snr, audiogram.levels) for snr in (audiogram.threshold, *audiogram.threshold_ci95))
    )


def _position_bias(summary: Summary) -> Table:
    rows = [
        [name, letter, compact(bias.accuracy[letter]), compact(bias.picked[letter]), points(bias.excess[letter])]
        for name, condition in summary.conditions.items()
        if (bias := condition.position_bias)
        for letter in bias.picked
    ]
    return Table(
        say("Position bias"),
        [say("condition"), say("place"), say("accuracy when right there"), say("picked"), say("beyond its share")],
        rows,
    )


def _disagreements(summary: Summary, replies: bool) -> Table:
    rows = [
        [
            official.item.id,
            official.attempt.condition.name,
            term(official.outcome),
            term(own.outcome),
            *[own.attempt.reply.text[:200] if own.attempt.reply else ""] * replies,
        ]
        for official, own in summary.disagreements
    ]
    return Table(
        say("Where the official rule and ours differ"),
        [say("item"), say("condition"), say("official"), say("ours"), *[say("reply")] * replies],
        rows,
    )
