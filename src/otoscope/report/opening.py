"""The sentences that open the page: the score, the diagnosis, and what each further experiment showed."""

import math
from collections.abc import Iterator

from otoscope.analysis.intervals import Difference
from otoscope.analysis.summary import Summary
from otoscope.report.figures import count, interval, percent, points, with_interval
from otoscope.report.findings import bottleneck, diagnosis
from otoscope.report.language import say, term
from otoscope.report.tables import threshold_of


def lead_condition(summary: Summary) -> str | None:
    """The one that stands for the model in use: the fullest view of the recording that was scored."""
    scored = [name for name, condition in summary.conditions.items() if condition.accuracy]
    return next((name for name in ("av", "audio", "video+asr", "video", "asr", *scored) if name in scored), None)


def opening(summary: Summary) -> list[str]:
    """The first is the headline."""
    lead = lead_condition(summary)
    if lead is None:
        return [say("No reply was scored, so there are no figures.")]
    own = summary.own_rules or summary
    score, diagnosed = _score(summary, lead), diagnosis(summary)
    return [
        *([*reversed(diagnosed), score] if bottleneck(own) else [score, *diagnosed]),
        *_dimensions(summary, lead),
        *_guessing(own, lead),
        *_ablations(own),
        *_audiograms(summary),
        *_schemes(summary, lead),
        *_position_bias(summary),
    ]


def _score(summary: Summary, lead: str) -> str:
    accuracy = summary.conditions[lead].accuracy
    assert accuracy
    sentence = say(
        "Under {condition} the model is right on {right} of {items}: {figure}.",
        condition=lead,
        right=round(accuracy.value * accuracy.n),
        items=count(accuracy.n, "item"),
        figure=with_interval(accuracy),
    )
    if summary.own_rules:
        sentence += say(" That is by the rules of {rules}.", rules=summary.manifest.rules)
    return sentence


def _dimensions(summary: Summary, lead: str) -> Iterator[str]:
    groups = summary.conditions[lead].by.get("dimension", {})
    ranked = sorted(groups.items(), key=lambda pair: pair[1].accuracy.value)
    if len(ranked) < 2 or ranked[0][1].accuracy.value == ranked[-1][1].accuracy.value:
        return
    (weak, low), (strong, high) = ((term(name), group.accuracy) for name, group in (ranked[0], ranked[-1]))
    sentence = say(
        "By dimension, {condition} runs from {low} in {weak} to {high} in {strong}.",
        condition=lead,
        low=with_interval(low),
        weak=weak,
        high=with_interval(high),
        strong=strong,
    )
    apart = low.ci95[1] < high.ci95[0]
    yield sentence + (
        say(" These intervals do not overlap.") if apart else say(" The intervals overlap, so the order may be chance.")
    )


def _guessing(summary: Summary, lead: str) -> Iterator[str]:
    if (gap := summary.contrasts.get((lead, "blind"))) and gap.ci95[0] <= 0:
        yield say(
            "These items do not show that the recording helps: {condition} less blind is {gap}.",
            condition=lead,
            gap=points(gap),
        )


def _ablations(summary: Summary) -> Iterator[str]:
    for name, ablation in summary.ablations.items():
        for share, wording in (
            (
                ablation.not_found,
                say(
                    "Failures to find the moment: under {condition}, {k} of {n} wrong answers tested turn right "
                    "when only the evidence is shown ({figure})."
                ),
            ),
            (
                ablation.without_evidence,
                say(
                    "Answered without evidence: under {condition}, {k} of {n} right answers tested stay right "
                    "with their evidence hidden ({figure})."
                ),
            ),
        ):
            if share:
                figure = with_interval(share.estimate)
                yield wording.format(condition=name, k=len(share.ids), n=share.estimate.n, figure=figure)
        if effect := ablation.citation_effect:
            if effect.ci95[0] > 0:
                wording = say("Under {condition}, hiding what the model cited costs more than a random mask: {gap}.")
            else:
                wording = say(
                    "Under {condition}, hiding what the model cited is not shown to cost more than a random mask: "
                    "{gap}."
                )
            yield wording.format(condition=name, gap=points(effect))


def _audiograms(summary: Summary) -> Iterator[str]:
    for name, audiogram in summary.audiograms.items():
        ends = audiogram.threshold_ci95
        if ends is None:
            yield say(
                "The audiogram of {series} has no threshold: that needs the clean condition and blind, "
                "with the first above the second.",
                series=name,
            )
        elif ends == (-math.inf, math.inf):
            yield say(
                "These items do not locate the noise level at which {series} loses half of its lead over blind.",
                series=name,
            )
        else:
            yield say(
                "Under {series}, the SNR at which half of the clean accuracy above blind is lost is {threshold}.",
                series=name,
                threshold=threshold_of(audiogram),
            )


def _stands_out(gap: Difference, among: int) -> bool:
    """The largest of many gaps often excludes zero by chance, so Bonferroni's correction applies."""
    return gap.p * among < 0.05


def _schemes(summary: Summary, lead: str) -> Iterator[str]:
    gaps = [(name, pair, gap) for name, each in summary.conditions.items() for pair, gap in each.schemes.items()]
    if clear := [each for each in gaps if _stands_out(each[2], len(gaps))]:
        name, (first, second), gap = max(clear, key=lambda each: (each[0] == lead, abs(each[2].value)))
        harder, easier = (first, second) if gap.value < 0 else (second, first)
        low, high = sorted(100 * abs(end) for end in gap.ci95)
        yield say(
            "Under {condition}, the same facts are harder asked by {harder} than by {easier}: "
            "by {gap:.1f} points [{low:.1f}, {high:.1f}], n = {n}.",
            condition=name,
            harder=term(harder),
            easier=term(easier),
            gap=100 * abs(gap.value),
            low=low,
            high=high,
            n=gap.n,
        )
    elif gaps:
        yield say("On the same facts, no scheme is shown to be harder than another, given the number of comparisons.")


def _position_bias(summary: Summary) -> Iterator[str]:
    biases = {name: each.position_bias for name, each in summary.conditions.items() if each.position_bias}
    tests = sum(len(bias.excess) for bias in biases.values())
    for name, bias in biases.items():
        clear = {letter: gap for letter, gap in bias.excess.items() if _stands_out(gap, tests)}
        if not clear:
            yield say(
                "Under {condition}, no position is shown to be picked more or less than its share.", condition=name
            )
            continue
        letter = max(clear, key=lambda each: clear[each].value)
        picked = bias.picked[letter]
        yield say(
            "Position bias: under {condition}, {letter} is picked in {share} {interval} of the replies, "
            "where no bias would give {fair:.1%}.",
            condition=name,
            letter=letter,
            share=percent(picked),
            interval=interval(picked),
            fair=picked.value - clear[letter].value,
        )
