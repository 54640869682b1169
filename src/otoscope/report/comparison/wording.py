"""Names and figures that several topics of a comparison write alike."""

from itertools import cycle

from otoscope.analysis.comparison import Comparison
from otoscope.analysis.contrast import Contrast, Measure
from otoscope.analysis.intervals import Difference
from otoscope.analysis.item_scores import Metric
from otoscope.report.charts import svg
from otoscope.report.figures import count
from otoscope.report.json_values import Json, figure
from otoscope.report.language import say

_RUN_COLOURS = (*svg.COLOURS, "#c9559b", "#7d8f1f", "#96603c", "#5f7187")


def run_colours(comparison: Comparison) -> dict[str, str]:
    """A run has the same one in every chart. After eight they come round again, and names tell the runs apart."""
    return dict(zip(comparison.runs, cycle(_RUN_COLOURS)))


def run_label(run: str, missing: int) -> str:
    return say("{run} (lacks {items})", run=run, items=count(missing, "item")) if missing else run


def metric_name(metric: Metric) -> str:
    return {"accuracy": say("accuracy"), "cg": "C.G.", "bg": "B.G.", "wer": say("error rate")}[metric]


def measure_name(measure: Measure) -> str:
    whole = say("{metric} under {condition}", metric=metric_name(measure.metric), condition=measure.condition)
    if measure.tag is None:
        return whole
    return say("{measure} for {tag}={value}", measure=whole, tag=measure.tag, value=measure.value)


def worsened(measure: Measure) -> str:
    return say("rose") if measure.lower_is_better else say("fell")


def measure_json(measure: Measure) -> Json:
    """`metric` is spelt as in a run's `metrics.json`."""
    name = f"{measure.condition}/{measure.metric}"
    return {"metric": name, "condition": measure.condition, "tag": measure.tag, "value": measure.value}


def pair_name(contrast: Contrast) -> str:
    return f"{contrast.run} - {contrast.against}"


def contrast_json(each: Contrast) -> Json:
    """Keys:
    - `run`, `against`, `condition`, `dimension`: What is compared. `dimension` is null for the whole suite.
    - `value`, `n`, `ci95`, `p`, `range`: The figure of `run` minus that of `against`, as an estimate. For an error
      rate, a positive value means more errors.
    - `clusters`: How many independent recordings it rests on.
    - `adjusted_p`, `decided`: The p-value after correction for the other tests, and whether the difference is
      significant.
    - `exploratory`: False for the tests that choose the leader.
    - `more_recordings`: How many more would decide a difference of this size four times in five.
    - `gained`, `lost`: The items on which `run` does better, and worse.
    """
    names = ("run", "against", "clusters", "adjusted_p", "decided", "exploratory", "more_recordings")
    return {
        "condition": each.measure.condition,
        "dimension": each.measure.value if each.measure.tag == "dimension" else None,
        **{name: getattr(each, name) for name in names},
        **(figure(each.change) or {}),
        "gained": list(each.gained),
        "lost": list(each.lost),
    }


def in_points(fraction: float) -> str:
    return say("{value} points", value=f"{100 * fraction:z.1f}")


def size_of(gap: Difference) -> str:
    """Without its sign, for a sentence that says which way it goes."""
    low, high = sorted(100 * end * (-1 if gap.value < 0 else 1) for end in gap.ci95)
    return f"{in_points(abs(gap.value))} [{low:z.1f}, {high:z.1f}]"


def roughly(number: int, noun: str) -> str:
    """Two digits: a number of recordings rests on the observed difference, which is far less sure than that."""
    return count(round(float(f"{number:.2g}")), noun)
