"""What the gate found, in a line for each candidate."""

from collections.abc import Iterator

from otoscope.analysis.comparison import Comparison
from otoscope.analysis.contrast import Contrast
from otoscope.analysis.gate import MOST_LACKING, Candidate, Check, Gate, GateStatus
from otoscope.report.comparison.topic import Topic
from otoscope.report.comparison.wording import (
    contrast_json,
    in_points,
    measure_json,
    measure_name,
    roughly,
    size_of,
    worsened,
)
from otoscope.report.figures import ABSENT, count, p_value, points
from otoscope.report.json_values import Json
from otoscope.report.language import listed, say
from otoscope.report.tables import Table

_NAMED = 3
"""Of the totals that fell, and as many of the values of `--by`."""


def gate_json(gate: Gate) -> Json:
    def regression(each: Contrast) -> Json:
        gap = each.change
        figures = {"difference": gap.value, "ci95": list(gap.ci95), "n": gap.n, "adjusted_p": each.adjusted_p}
        return {"run": each.run, **measure_json(each.measure), **figures}

    def candidate(each: Candidate) -> Json:
        return {
            "status": each.status.value,
            "sentence": verdict(gate, each),
            "baseline_items": each.coverage.items,
            "lacking": each.coverage.lacking,
            "largest_loss": each.margin and each.margin.largest_loss,
            "recordings_needed": each.recordings_needed,
            "detectable_loss": each.detectable_loss,
        }

    return {
        "passed": gate.status is GateStatus.PASSED,
        "status": gate.status.value,
        "baseline": gate.baseline,
        "against": gate.rules.against,
        "condition": gate.condition,
        "margin": gate.rules.margin,
        "luck": gate.luck,
        "regressions": list(map(regression, gate.regressions)),
        "candidates": {each.run: candidate(each) for each in gate.candidates},
    }


def roles(gate: Gate) -> str:
    how = {"first": say("the first run"), "previous": say("the previous run"), "best": say("the best earlier run")}
    return say(
        "Baseline: {baseline}, {how}. Candidate: {runs}.",
        baseline=gate.baseline,
        how=how[gate.rules.against],
        runs=listed(each.run for each in gate.candidates),
    )


def verdict(gate: Gate, candidate: Candidate, status: GateStatus | None = None) -> str:
    """On its own status, or on another of its faults."""
    say_why = {
        GateStatus.FELL: _fell,
        GateStatus.INCOMPLETE: _incomplete,
        GateStatus.NOT_COVERED: _not_covered,
        GateStatus.INCONCLUSIVE: _inconclusive,
        GateStatus.PASSED: _passed,
    }
    return say_why[candidate.status if status is None else status](gate, candidate)


def checks_table(checks: list[Check]) -> Table:
    def outcome(check: Check) -> str:
        if check.fell:
            return worsened(check.contrast.measure)
        if check.could_have_fallen:
            return say("unsure replies could hide a drop")
        return say("too few recordings to tell") if check.recordings_needed else ""

    header = [say("run"), say("figure"), say("against the baseline"), say("corrected p"), say("result")]
    rows = [
        [c.run, measure_name(c.measure), points(c.change), p_value(c.adjusted_p), outcome(check)]
        for check in checks
        for c in [check.contrast]
    ]
    return Table(say("The gate's tests"), header, rows)


def _fell(gate: Gate, candidate: Candidate) -> str:
    fallen = candidate.regressions
    totals = [each for each in fallen if each.measure.tag is None]
    values = sorted((each for each in fallen if each.measure.tag), key=lambda each: each.difference.value)
    falls = [
        (say("{measure} rose by {size}") if each.measure.lower_is_better else say("{measure} fell by {size}")).format(
            measure=measure_name(each.measure), size=size_of(each.difference)
        )
        for each in [*totals[:_NAMED], *values[:_NAMED]]
    ]
    if len(fallen) > len(falls):
        falls.append(say("{more} more fell", more=len(fallen) - len(falls)))
    return say(
        "Regression: {run} is worse than {baseline}: {falls}.",
        run=candidate.run,
        baseline=gate.baseline,
        falls=say("; ").join(falls),
    )


def _incomplete(gate: Gate, candidate: Candidate) -> str:
    run, calls = next(iter(candidate.failed_calls.items()))
    return say(
        "The gate cannot pass while {run} is incomplete, with no reply or no verdict for {results}; resume it.",
        run=run,
        results=count(calls, "result"),
    )


def _not_covered(gate: Gate, candidate: Candidate) -> str:
    coverage = candidate.coverage
    if not coverage.items:
        return say(
            "The gate cannot pass: the baseline {baseline} has no reply under {condition}. "
            "Run it under that condition, or name another with --on.",
            baseline=gate.baseline,
            condition=gate.condition or "audio",
        )
    if coverage.lacks_items:
        return say(
            "The gate cannot pass: under {condition}, {run} lacks {lacking} of the {items} of {baseline}, "
            "and at most {share:.0%} may be missing. Run it on the same items, under that condition.",
            condition=gate.condition,
            run=candidate.run,
            lacking=coverage.lacking,
            items=count(coverage.items, "item"),
            baseline=gate.baseline,
            share=MOST_LACKING,
        )
    if coverage.lacks_evidence:
        return say(
            "The gate cannot pass: {run} has no C.G. or B.G. on {items} where {baseline} has. Run it with --evidence.",
            run=candidate.run,
            items=count(coverage.uncited, "item"),
            baseline=gate.baseline,
        )
    return say(
        "The gate cannot pass: {run} has none of the baseline's items with {values}. Run it on those too.",
        run=candidate.run,
        values=listed(f"{tag}={value}" for tag, value in coverage.values),
    )


def _inconclusive(gate: Gate, candidate: Candidate) -> str:
    margin = candidate.margin
    parts = [
        (
            say("{measure} is {loss} higher, but on {recordings}, and it would take about {needed} to rule out chance")
            if each.contrast.measure.lower_is_better
            else say(
                "{measure} is {loss} lower, but on {recordings}, and it would take about {needed} to rule out chance"
            )
        ).format(
            measure=measure_name(each.contrast.measure),
            loss=in_points(-each.contrast.difference.value),
            recordings=count(each.contrast.clusters, "recording"),
            needed=roughly(each.recordings_needed or 0, "recording"),
        )
        for each in candidate.unproven_falls[:_NAMED]
    ]
    if margin and not margin.passed:
        parts.append(
            say(
                "under {condition} it may be up to {loss} worse, and the margin is {margin}",
                condition=gate.condition,
                loss=in_points(margin.largest_loss),
                margin=in_points(gate.rules.margin or 0),
            )
        )
    if candidate.awaits_grader:
        parts.append(
            say("unsure replies could hide a regression, so run otoscope report DIR --grader local on each run")
        )
    if margin and margin.recordings_needed and candidate.deciding:
        needed, now = roughly(margin.recordings_needed, "recording"), candidate.deciding.clusters
        parts.append(say("it would take about {needed} to tell, and there are {now}", needed=needed, now=now))
    elif margin and not (margin.passed or candidate.awaits_grader) and candidate.coverage.lacking:
        parts.append(say("it lacks {items}, which may all be wrong", items=count(candidate.coverage.lacking, "item")))
    why = say("; ").join(parts)
    return say(
        "There is not enough data to compare {run} with {baseline}: {why}.",
        run=candidate.run,
        baseline=gate.baseline,
        why=why,
    )


def _passed(gate: Gate, candidate: Candidate) -> str:
    names = {"run": candidate.run, "baseline": gate.baseline, "condition": gate.condition}
    if candidate.margin:
        within = say(
            "Passed: under {condition}, {run} is at most {loss} worse than {baseline}, within the margin of {margin}.",
            loss=in_points(max(0.0, candidate.margin.largest_loss)),
            margin=in_points(gate.rules.margin or 0),
            **names,
        )
        luck = say(
            "That is after taking {luck} off the baseline, because the best of several runs scores high partly by "
            "chance.",
            luck=in_points(gate.luck),
        )
        return f"{within} {luck}" if round(gate.luck, 3) else within
    names["change"] = points(candidate.deciding.change) if candidate.deciding else ABSENT
    if candidate.detectable_loss is None:
        return say(
            "Passed: {run} is not shown to be worse than {baseline} ({change}), but so few recordings could not have "
            "detected any loss under {condition}. With --margin, too little data does not pass.",
            **names,
        )
    return say(
        "Passed: {run} is not shown to be worse than {baseline} ({change}). "
        "The smallest loss under {condition} that it could have detected is about {loss}.",
        loss=in_points(candidate.detectable_loss),
        **names,
    )


def _json(comparison: Comparison) -> Json:
    """Keys:
    - `gate`: Whether it `.passed`, its exit `.status`, the `.baseline` run, and the `.against`, `.condition` and
      `.margin` that applied. With `--against best`, `.luck` is what was taken off the baseline's accuracy. It is
      written with or without `--fail-on-regression`.
    - `gate.regressions[]`: Each figure that dropped: the `.run`, the `.metric` (such as `audio/accuracy`) and its
      `.condition`; the `.tag` and `.value`, which are null for the whole suite; the `.difference` with `.ci95`, `.n`
      and `.adjusted_p`.
    - `gate.candidates.RUN`: For each tested run: its `.status` and a `.sentence`. It is `.lacking` so many of the
      `.baseline_items`. With `--margin`, `.largest_loss` is the 95% bound on its loss. `.detectable_loss` is the
      smallest loss that would be found four times in five, and `.recordings_needed` what it would take to tell.
    - `regressions[]` (difference): Only the regressions of accuracy or error rate on the whole suite.
    """
    gate = comparison.gate
    whole = [
        each for each in gate.regressions if each.measure.tag is None and each.measure.metric in ("accuracy", "wer")
    ]
    return {"gate": gate_json(gate), "regressions": list(map(contrast_json, whole))}


def _sentences(comparison: Comparison) -> Iterator[str]:
    if comparison.gated:
        yield from (verdict(comparison.gate, each) for each in comparison.gate.candidates)
        yield roles(comparison.gate)


def _tables(comparison: Comparison) -> Iterator[Table]:
    if comparison.gated:
        yield checks_table([check for each in comparison.gate.candidates for check in each.checks])


TOPIC = Topic(json=_json, sentences=_sentences, tables=_tables)
