"""Estimates and scores as JSON."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from otoscope.analysis.intervals import Difference, Estimate
from otoscope.core.score import Score

Json = dict[str, Any]


def merged(*parts: Mapping[str, object]) -> Json:
    """Raises `ValueError` for a key in two parts, since one figure would silently take the place of another."""
    whole: Json = {}
    for part in parts:
        if taken := whole.keys() & part.keys():
            raise ValueError(f"the report has the key '{min(taken)}' twice; rename it in the new metric or section")
        whole |= part
    return whole


def figure(estimate: Estimate | None) -> Json | None:
    if estimate is None:
        return None
    # Adding 0 turns -0.0 into 0.0.
    keys: Json = {"value": estimate.value + 0, "n": estimate.n, "ci95": [end + 0 for end in estimate.ci95]}
    if isinstance(estimate, Difference):
        keys["p"] = estimate.p
        if estimate.extremes:
            keys["range"] = [estimate.least.value, estimate.most.value]
    return keys


def figures(estimates: Mapping[str, Estimate]) -> Json:
    return {name: figure(estimate) for name, estimate in estimates.items()}


def differences_json(gaps: Mapping[tuple[str, str], Estimate]) -> Json:
    return {f"{first} - {second}": figure(gap) for (first, second), gap in gaps.items()}


def accuracy_json(estimate: Estimate | None) -> Json:
    if estimate is None:
        return {"n": 0, "accuracy": None, "ci95": None}
    return {"n": estimate.n, "accuracy": estimate.value, "ci95": list(estimate.ci95)}


def accuracies_json(estimates: Mapping[str, Estimate]) -> Json:
    return {name: accuracy_json(estimate) for name, estimate in estimates.items()}


def score_json(score: Score) -> Json:
    marks: Json = {
        "outcome": str(score.outcome),
        "basis": str(score.basis),
        "extracted": score.extracted,
        "error_kind": score.error_kind,
        "exact": score.exact,
    }
    if score.fields or score.wrong_fields:
        marks |= {"fields": dict(score.fields), "wrong_fields": list(map(asdict, score.wrong_fields))}
    if grounding := score.grounding:
        cited = {
            name: [[span["start"], span["end"]] for span in spans] for name, spans in asdict(grounding.cited).items()
        }
        marks |= asdict(grounding) | {"cited": cited}
    return marks
