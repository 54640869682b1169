"""Accuracy by tag and by layer, and the weighted total of the dimensions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import LAYERS, accuracy, grouped, weighted_total
from otoscope.analysis.evidence import EvidenceFigures, evidence_figures
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result

MOST_TAG_VALUES = 30


@dataclass(frozen=True)
class TagFigures:
    """Of the results with one value of a tag."""

    accuracy: Estimate
    evidence: EvidenceFigures | None


@dataclass(frozen=True)
class Breakdown:
    """Of one condition."""

    by: dict[str, dict[str, TagFigures]]
    layers: dict[str, TagFigures]
    weighted_total: Estimate | None


def breakdowns(summary: Summary) -> dict[str, Breakdown]:
    return {
        name: Breakdown(
            {tag: _figures(grouped(results, tag)) for tag in summary.figures(reported_tags)},
            _figures(grouped(results, lambda item: LAYERS.get(item.tags.get("dimension", "")))),
            weighted_total(results, summary.figures(dimension_weights)),
        )
        for name, results in summary.columns.items()
    }


def reported_tags(summary: Summary) -> list[str]:
    """Those with few enough values for a table, and those that the user asked for."""
    values: dict[str, set[str]] = defaultdict(set)
    for item in summary.items:
        for tag, value in item.tags.items():
            values[tag].add(value)
    tags = [tag for tag in values if len(values[tag]) <= MOST_TAG_VALUES]
    return list(dict.fromkeys([*tags, *["tier/scheme"] * ({"tier", "scheme"} <= set(tags)), *summary.manifest.by]))


def dimension_weights(summary: Summary) -> dict[str, float]:
    found = [(item.tags["dimension"], item.dimension_weight) for item in summary.items if "dimension" in item.tags]
    stated = {dimension: weight for dimension, weight in found if weight is not None} | dict(summary.manifest.weights)
    return {dimension: stated.get(dimension, 1.0) for dimension, _ in found}


def _figures(groups: Mapping[str, Sequence[Result]]) -> dict[str, TagFigures]:
    return {name: TagFigures(found, evidence_figures(own)) for name, own in groups.items() if (found := accuracy(own))}
