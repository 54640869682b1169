"""The JSON forms of a run: `summary.json` and the lines of `results.jsonl`."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from otoscope.analysis.ablation import Ablation, Share
from otoscope.analysis.condition import ConditionSummary, Group
from otoscope.analysis.evidence import EvidenceFigures
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.recognition import ErrorRate
from otoscope.analysis.robustness import Audiogram
from otoscope.analysis.spot_check import SpotChecked
from otoscope.analysis.summary import Summary, answered_by
from otoscope.core.assessment import Assessment, Assessor
from otoscope.core.result import Purpose, Result
from otoscope.core.score import Outcome, Score
from otoscope.report.findings import bottleneck, notes
from otoscope.report.remedies import patterns_json

FORMAT = 1
Json = dict[str, Any]


def summary_json(summary: Summary) -> Json:
    manifest, figures = summary.manifest, _figures(summary)
    if summary.own_rules:
        figures["own_rules"] = own = _figures(summary.own_rules)
        for name, condition in own["conditions"].items():
            figures["conditions"][name]["own_rules"] = condition
        figures["disagreements"] = [
            {
                "id": official.item.id,
                "condition": official.attempt.condition.name,
                "official": _score(official.score),
                "own": _score(ours.score),
            }
            for official, ours in summary.disagreements
        ]
    return {
        "format": FORMAT,
        "complete": summary.complete,
        **figures,
        "rules": manifest.rules,
        "weights": summary.weights,
        "notes": notes(summary),
        "patterns": patterns_json(summary),
        "stopped": manifest.stopped,
        "suite": {"name": manifest.suite, "digest": manifest.suite_digest, "items": len(summary.diagnoses)},
        "models": {option: dict(identity) for option, identity in manifest.models.items()},
        "settings": dict(manifest.settings),
        "prompts": dict(manifest.prompts),
    }


def _figures(summary: Summary) -> Json:
    return {
        "signature": summary.signature,
        "conditions": {name: _condition(condition) for name, condition in summary.conditions.items()},
        "delta_oracle": figure(summary.delta_oracle),
        "deltas": _differences(summary.contrasts),
        "diagnosis": {str(verdict): count for verdict, count in summary.verdicts.items()},
        "flags": {str(flag): count for flag, count in summary.flags.items()},
        "bottleneck": bottleneck(summary),
        "ablations": {name: _ablation(ablation) for name, ablation in summary.ablations.items()},
        "audiograms": {name: _audiogram(audiogram) for name, audiogram in summary.audiograms.items()},
    }


def results_json(summary: Summary, *, variants: bool = False) -> list[Json]:
    """The lines of `results.jsonl`, or of `variants.jsonl`."""
    results = summary.variants if variants else summary.results
    rows = [_result(summary, result) for result in results]
    if own := summary.own_rules:
        for row, ours in zip(rows, own.variants if variants else own.results, strict=True):
            row["own_rules"] = _score(ours.score)
    return rows


def _result(summary: Summary, result: Result) -> Json:
    item, attempt, reply = result.item, result.attempt, result.attempt.reply
    row: Json = {
        "id": item.id,
        "condition": attempt.condition.name,
        **_score(result.score),
        "reply": reply.text if reply else None,
        "tags": dict(item.tags),
        "question": item.question,
        "answer": item.answer,
        "cluster": item.cluster,
        "windows": attempt.windows,
    }
    if attempt.purpose is Purpose.VARIANT:
        row["variant"] = attempt.variant
    else:
        diagnosis = summary.diagnoses[item.id]
        row |= {"verdict": diagnosis.verdict and str(diagnosis.verdict), "flags": list(map(str, diagnosis.flags))}
    judge = next(iter(attempt.assessed_by(Assessor.JUDGE)), None)
    optional = {
        "reason": attempt.error or attempt.skipped,
        "finish_reason": reply and str(reply.finish),
        "thinking": (reply and reply.thinking) or None,
        "transport": reply and reply.transport,
        "served_by": reply and reply.served_by,
        "prompt": attempt.prompt,
        "heard": attempt.heard,
        "answered_by": answered_by(summary.manifest, attempt.condition.name),
        "cites": attempt.cites or None,
        "seconds": attempt.seconds,
        "stretch": None if attempt.stretch == 1 else attempt.stretch,
        "frame_times": list(attempt.frames) or None,
        "fps": round(len(attempt.frames) / attempt.seconds, 3) if attempt.frames and attempt.seconds else None,
        "rotations": [{"reply": each.text, "finish_reason": str(each.finish)} for each in attempt.rotations] or None,
        **result.score.metrics,
        "judgement": judge and judge.correct,
        "judge_reply": judge and judge.text,
        "judge_error": judge and judge.error,
        "spot_checks": list(map(_person, attempt.assessed_by(Assessor.PERSON))) or None,
        "rules_outcome": result.overruled and str(result.overruled.outcome),
        "warnings": list(attempt.warnings) or None,
        "latency": attempt.latency,
        **asdict(attempt.usage),
    }
    return row | {name: value for name, value in optional.items() if value is not None}


def _person(check: Assessment) -> Json:
    return {"reviewer": check.name} | {
        name: getattr(check, name) for name in ("correct", "satisfied", "sampled", "lapsed")
    }


def _score(score: Score) -> Json:
    marks: Json = {
        "outcome": str(score.outcome),
        "extracted": score.extracted,
        "error_kind": score.error_kind,
        "exact": score.exact,
    }
    if grounding := score.grounding:
        cited = {
            name: [[span["start"], span["end"]] for span in spans] for name, spans in asdict(grounding.cited).items()
        }
        marks |= asdict(grounding) | {"cited": cited}
    return marks


def figure(estimate: Estimate | None) -> Json | None:
    return None if estimate is None else asdict(estimate) | {"ci95": list(estimate.ci95)}


def _differences(gaps: Mapping[tuple[str, str], Estimate]) -> Json:
    return {f"{first} - {second}": figure(gap) for (first, second), gap in gaps.items()}


def _accuracy(estimate: Estimate | None) -> Json:
    if estimate is None:
        return {"n": 0, "accuracy": None, "ci95": None}
    return {"n": estimate.n, "accuracy": estimate.value, "ci95": list(estimate.ci95)}


def _accuracies(estimates: Mapping[str, Estimate]) -> Json:
    return {name: _accuracy(estimate) for name, estimate in estimates.items()}


def _groups(groups: Mapping[str, Group]) -> Json:
    return {name: _accuracy(group.accuracy) | _evidence(group.evidence) for name, group in groups.items()}


def _evidence(figures: EvidenceFigures | None) -> Json:
    if figures is None:
        return {}
    means = {"cg": figures.cg, "bg": figures.bg, "mean_iou": figures.mean_iou}
    return {
        **{name: estimate.value for name, estimate in means.items()},
        **{f"{name}_ci95": list(estimate.ci95) for name, estimate in means.items()},
        "iou_at": {str(threshold): figure(estimate) for threshold, estimate in figures.iou_at.items()},
        "evidence_n": figures.cg.n,
        "bad_intervals": figures.bad_intervals,
    }


def _ablation(ablation: Ablation) -> Json:
    def share(found: Share | None) -> Json | None:
        return None if found is None else (figure(found.estimate) or {}) | {"ids": list(found.ids)}

    return {
        "not_found": share(ablation.not_found),
        "without_evidence": share(ablation.without_evidence),
        "rests_on_citation": share(ablation.rests_on_citation),
        "citation_effect": figure(ablation.citation_effect),
    }


def _audiogram(audiogram: Audiogram) -> Json:
    def finite(level: float | None) -> float | None:
        return level if level is not None and math.isfinite(level) else None

    return {
        "levels": [{"snr": snr} | _accuracy(estimate) for snr, estimate in audiogram.levels.items()],
        "clean": _accuracy(audiogram.clean),
        "blind": _accuracy(audiogram.blind),
        "threshold": finite(audiogram.threshold),
        "threshold_ci95": audiogram.threshold_ci95 and list(map(finite, audiogram.threshold_ci95)),
        "threshold_beyond": {math.inf: "above", -math.inf: "below"}.get(audiogram.threshold or 0),
    }


def _condition(condition: ConditionSummary) -> Json:
    # Not by outcomes: a benchmark's rule may score a failed call.
    asked = sum(number for outcome, number in condition.outcomes.items() if outcome is not Outcome.SKIPPED)
    scored = max(0, asked - sum(condition.reasons.get(Outcome.ERROR, {}).values()))
    figures = _accuracy(condition.accuracy) | {
        "outcomes": {str(outcome): count for outcome, count in condition.outcomes.items()},
        "error_kinds": condition.error_kinds,
        "coverage": scored / asked if asked else None,
        "exact": _accuracy(condition.exact),
        "by": {tag: _groups(groups) for tag, groups in condition.by.items()},
        "layers": _groups(condition.layers),
        "weighted_total": condition.weighted_total and _accuracy(condition.weighted_total),
        "reasons": {str(outcome): counts for outcome, counts in condition.reasons.items()},
        "warnings": condition.warnings,
        "windowed": condition.windowed,
        "tokens": asdict(condition.usage),
        "median_latency": condition.median_latency,
        "p95_latency": condition.p95_latency,
        "pairs_right": figure(condition.pairs_right),
        **{name: figure(mean) for name, mean in condition.metrics.items()},
        **_evidence(condition.evidence),
    }
    if judged := condition.judged:
        counts = {"asked": judged.asked, "accepted": list(judged.accepted), "undecided": judged.undecided}
        figures["judged"] = _accuracy(judged.accuracy) | counts
    if condition.spot_check:
        figures["spot_check"] = _spot_check(condition.spot_check)
    if condition.error_shares:
        tiers = condition.error_shares.items()
        figures["error_shares"] = {
            tier: {kind: figure(share) for kind, share in shares.items()} for tier, shares in tiers
        }
    if condition.schemes:
        figures["schemes"] = _differences(condition.schemes)
    if bias := condition.position_bias:
        figures["position_bias"] = {
            "mean_accuracy": _accuracy(bias.mean_accuracy),
            "accuracy": _accuracies(bias.accuracy),
            "picked": {letter: figure(share) for letter, share in bias.picked.items()},
            "excess": {letter: figure(gap) for letter, gap in bias.excess.items()},
        }
    if condition.errors_as_wrong:
        figures["errors_as_wrong"] = _accuracy(condition.errors_as_wrong)
    if stability := condition.stability:
        figures["stability"] = {
            "variants": _accuracies(stability.accuracy),
            "against_headline": {name: figure(gap) for name, gap in stability.against_headline.items()},
            "spread": stability.spread,
            "unstable": list(stability.unstable),
        }
    return figures | (_error_rate(condition.error_rate) if condition.error_rate else {})


def _spot_check(checked: SpotChecked) -> Json:
    return {
        "rules": _accuracy(checked.rules_accuracy),
        **{name: figure(getattr(checked, name)) for name in ("satisfaction", "agreement", "shift")},
        **{name: list(getattr(checked, name)) for name in ("to_correct", "to_wrong", "reviewers")},
        "split": checked.split,
        "lapsed": checked.lapsed,
    }


def _error_rate(rate: ErrorRate) -> Json:
    value = rate.estimate.value if rate.estimate else None
    counts = {name: count for name, count in asdict(rate).items() if name != "estimate"}
    return {"wer": value, rate.metric: value, "error_rate": (figure(rate.estimate) or {}) | counts}
