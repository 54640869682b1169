"""The JSON forms of a run: `summary.json` and the lines of `results.jsonl`."""

from dataclasses import asdict
from typing import Any

from otoscope.analysis.intervals import Estimate
from otoscope.analysis.recognition import ErrorRate
from otoscope.analysis.summary import ConditionSummary, Summary
from otoscope.core.result import Result
from otoscope.core.score import Outcome
from otoscope.report.findings import bottleneck, notes

FORMAT = 1
Json = dict[str, Any]


def summary_json(summary: Summary) -> Json:
    manifest = summary.manifest
    return {
        "format": FORMAT,
        "complete": summary.complete,
        "signature": summary.signature,
        "conditions": {name: _condition(condition) for name, condition in summary.conditions.items()},
        "delta_oracle": _figure(summary.delta_oracle),
        "deltas": {f"{first} - {second}": _figure(gap) for (first, second), gap in summary.contrasts.items()},
        "diagnosis": {str(verdict): count for verdict, count in summary.verdicts.items()},
        "flags": {str(flag): count for flag, count in summary.flags.items()},
        "bottleneck": bottleneck(summary),
        "weights": summary.weights,
        "notes": notes(summary),
        "stopped": manifest.stopped,
        "suite": {"name": manifest.suite, "digest": manifest.suite_digest, "items": len(summary.diagnoses)},
        "models": {option: dict(identity) for option, identity in manifest.models.items()},
        "settings": dict(manifest.settings),
        "prompts": dict(manifest.prompts),
    }


def result_json(summary: Summary, result: Result) -> Json:
    item, attempt, score, reply = result.item, result.attempt, result.score, result.attempt.reply
    row: Json = {
        "id": item.id,
        "condition": attempt.condition,
        "outcome": str(score.outcome),
        "reply": reply.text if reply else None,
        "extracted": score.extracted,
        "error_kind": score.error_kind,
        "tags": dict(item.tags),
        "exact": score.exact,
        "question": item.question,
        "answer": item.answer,
        "cluster": item.cluster,
        "windows": attempt.windows,
    }
    if attempt.variant:
        row["variant"] = attempt.variant
    else:
        diagnosis = summary.diagnoses[item.id]
        row |= {
            "verdict": diagnosis.verdict and str(diagnosis.verdict),
            "flags": list(map(str, diagnosis.flags)),
        }
    optional = {
        "reason": attempt.error or attempt.skipped,
        "finish_reason": reply and str(reply.finish),
        "thinking": (reply and reply.thinking) or None,
        "transport": reply and reply.transport,
        "served_by": reply and reply.served_by,
        "prompt": attempt.prompt,
        "heard": attempt.heard,
        "warnings": list(attempt.warnings) or None,
        "latency": attempt.latency,
        **asdict(attempt.usage),
    }
    return row | {name: value for name, value in optional.items() if value is not None}


def _figure(estimate: Estimate | None) -> Json | None:
    return None if estimate is None else asdict(estimate) | {"ci95": list(estimate.ci95)}


def _accuracy(estimate: Estimate | None) -> Json:
    if estimate is None:
        return {"n": 0, "accuracy": None, "ci95": None}
    return {"n": estimate.n, "accuracy": estimate.value, "ci95": list(estimate.ci95)}


def _accuracies(estimates: dict[str, Estimate]) -> Json:
    return {name: _accuracy(estimate) for name, estimate in estimates.items()}


def _condition(condition: ConditionSummary) -> Json:
    scored = condition.accuracy.n if condition.accuracy else 0
    asked = scored + condition.outcomes.get(Outcome.ERROR, 0)
    figures = _accuracy(condition.accuracy) | {
        "outcomes": {str(outcome): count for outcome, count in condition.outcomes.items()},
        "error_kinds": condition.error_kinds,
        "coverage": scored / asked if asked else None,
        "exact": _accuracy(condition.exact),
        "by": {tag: _accuracies(estimates) for tag, estimates in condition.by.items()},
        "layers": _accuracies(condition.layers),
        "weighted_total": condition.weighted_total and _accuracy(condition.weighted_total),
        "reasons": {str(outcome): counts for outcome, counts in condition.reasons.items()},
        "warnings": condition.warnings,
        "windowed": condition.windowed,
        "tokens": asdict(condition.usage),
        "median_latency": condition.median_latency,
    }
    if condition.errors_as_wrong:
        figures["errors_as_wrong"] = _accuracy(condition.errors_as_wrong)
    if stability := condition.stability:
        figures["stability"] = {
            "variants": _accuracies(stability.accuracy),
            "against_headline": {name: _figure(gap) for name, gap in stability.against_headline.items()},
            "spread": stability.spread,
            "unstable": list(stability.unstable),
        }
    return figures | (_error_rate(condition.error_rate) if condition.error_rate else {})


def _error_rate(rate: ErrorRate) -> Json:
    value = rate.estimate.value if rate.estimate else None
    counts = {name: count for name, count in asdict(rate).items() if name != "estimate"}
    return {"wer": value, rate.metric: value, "error_rate": (_figure(rate.estimate) or {}) | counts}
