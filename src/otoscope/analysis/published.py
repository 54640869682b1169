"""Figures that others published, to stand beside those of the runs."""

from dataclasses import dataclass

from otoscope.analysis.item_scores import Metric


@dataclass(frozen=True)
class Published:
    model: str
    source: str
    """Whom to credit."""
    condition: str | None
    """`None` stands for the deciding one."""
    metric: Metric
    tag: str | None
    value: str | None
    """`None`, like `tag`, for the whole benchmark."""
    figure: float
