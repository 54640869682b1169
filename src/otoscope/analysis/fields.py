"""The accuracy of each field of a form, and each argument of a call."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from otoscope.analysis.intervals import Estimate, proportion
from otoscope.analysis.item_scores import Columns, repeats_of
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.scoring.structured.matching import ErrorKind

ComparedFields = dict[str, dict[str, dict[str, Estimate]]]
"""By condition, run and field."""


@dataclass(frozen=True)
class FieldFigures:
    accuracy: Estimate
    """Over the items that expect the field."""
    errors: dict[str, int]
    """The replies that got it wrong, by the kind of error, or by their outcome where they could not be read."""
    ids: list[str]
    """The items of those replies."""


def field_figures(results: Sequence[Result]) -> dict[str, FieldFigures] | None:
    found = {}
    for name, estimate in _accuracies([result] for result in results).items():
        failed = [each for each in results if each.outcome.scored and each.score.fields.get(name) is False]
        errors = Counter(_kind(each, name) for each in failed)
        found[name] = FieldFigures(estimate, dict(errors.most_common()), [each.item.id for each in failed])
    return found or None


def compared_fields(runs: Mapping[str, Summary], scores: Mapping[str, Columns]) -> ComparedFields:
    """On the items that every run answered, each as the mean of its repeats."""
    if not any(result.score.fields for run in runs.values() for result in run.own.results):
        return {}
    repeats = {name: repeats_of(run.own) for name, run in runs.items()}
    found = {}
    for condition, columns in scores.items():
        answered = [{key for key, score in column.items() if score.marks} for column in columns.values()]
        shared = sorted(set.intersection(*answered))
        found[condition] = {run: _accuracies(repeats[run][condition][key] for key in shared) for run in columns}
    return {condition: own for condition, own in found.items() if any(own.values())}


def _accuracies(items: Iterable[Sequence[Result]]) -> dict[str, Estimate]:
    """Each of `items` is one item's replies. The commonest field comes first."""
    marks: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for replies in items:
        scored = [each for each in replies if each.outcome.scored]
        for name in scored[0].score.fields if scored else ():
            marks[name].append((fmean(each.score.fields[name] for each in scored), scored[0].item.cluster))
    return {
        name: proportion([value for value, _ in marks[name]], [cluster for _, cluster in marks[name]])
        for name in sorted(marks, key=lambda name: (-len(marks[name]), name))
    }


def _kind(result: Result, name: str) -> str:
    score = result.score
    if not result.outcome.answered:
        return str(result.outcome)
    own = (each.kind for each in score.wrong_fields if name == each.name or each.name.startswith(f"{name}."))
    kind = next(own, ErrorKind.MISSING.value)
    # The argument is missing because another tool was called.
    return ErrorKind.WRONG_TOOL.value if (kind, score.error_kind) == (ErrorKind.MISSING, ErrorKind.WRONG_TOOL) else kind
