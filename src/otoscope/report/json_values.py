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
    """Keys:
    - `value`: The figure.
    - `n`: How many items it rests on. For an error rate, how many recordings.
    - `ci95`: Its 95% confidence interval, as `[low, high]`.
    - `p`: For a difference: the p-value.
    - `range`: For a difference that unsure replies could move: its lowest and its highest value.
    """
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
    """Keys:
    - `n`: How many items were scored.
    - `accuracy`: The share that is correct. Null if `n` is 0.
    - `ci95`: Its 95% confidence interval, as `[low, high]`. Null if `n` is 0.
    """
    if estimate is None:
        return {"n": 0, "accuracy": None, "ci95": None}
    return {"n": estimate.n, "accuracy": estimate.value, "ci95": list(estimate.ci95)}


def accuracies_json(estimates: Mapping[str, Estimate]) -> Json:
    return {name: accuracy_json(estimate) for name, estimate in estimates.items()}


def score_json(score: Score) -> Json:
    """Keys:
    - `outcome`: `correct`, `wrong`, `unreadable` (no single answer can be read), `refused` or `truncated` (the tokens
      ran out). These count in accuracy. `ungraded` (a rubric without a verdict), `error` (the request failed) and
      `skipped` do not.
    - `basis`: Who decided the outcome: `rules`, `unsure` (the scoring rules' best guess), `grader` or `person`.
    - `extracted`: The option's letter or the short answer, as it was read from the reply.
    - `error_kind`: The kind of the option or decoy that was picked, or of the error in a call or form. It is `unknown`
      for "I do not know", and `format` for an unreadable reply.
    - `exact`: Whether the reply is correct and holds nothing but the answer.
    - `fields.FIELD`: For a form or calls: true or false for each expected field or argument.
    - `wrong_fields[]`: Each error in a form or call: the field's `.name`, the `.kind` of error, the `.expected` and the
      `.given` value, and the `.tool`.
    - `cg`, `bg`, `iou`: Where evidence was asked for: the share of the evidence's time intervals that were hit, the
      lower overlap (IoU) of audio and video, and their mean overlap. All are 0 unless the answer is correct.
    - `cited`: The time intervals that the reply cites, under `.audio` and `.video`.
    - `bad_intervals`: How many cited time intervals were malformed, empty or outside the recording.
    """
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
