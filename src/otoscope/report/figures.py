"""Numbers as text."""

import math
from collections.abc import Collection, Sequence

from otoscope.analysis.intervals import Difference, Estimate
from otoscope.report.language import counted, listed, say

ABSENT = "-"


def percent(estimate: Estimate | None) -> str:
    return f"{estimate.value:.1%}" if estimate else ABSENT


def interval(estimate: Estimate | None) -> str:
    return "[{:.1f}, {:.1f}]".format(*(100 * end for end in estimate.ci95)) if estimate else ABSENT


def with_interval(estimate: Estimate) -> str:
    """For a sentence."""
    return f"{percent(estimate)} {interval(estimate)}"


def compact(estimate: Estimate | None) -> str:
    """For a cell of a wide table."""
    if estimate is None:
        return ABSENT
    return "{:.0%} [{:.0f}, {:.0f}] n={}".format(estimate.value, *(100 * end for end in estimate.ci95), estimate.n)


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def points(gap: Difference) -> str:
    p = "p < 0.001" if gap.p < 0.001 else f"p = {gap.p:.3f}"
    low, high = (100 * end for end in gap.ci95)
    value = say("{value} points", value=f"{100 * gap.value:+z.1f}")
    return f"{value} [{low:+z.1f}, {high:+z.1f}], n = {gap.n}, {p}"


def level(snr: float, tested: Collection[float]) -> str:
    """An audiogram's threshold, which is infinite where it lies outside the levels that were tested."""
    if math.isfinite(snr):
        return f"{snr:z.1f} dB"
    return say("above {snr:g} dB", snr=max(tested)) if snr > 0 else say("below {snr:g} dB", snr=min(tested))


def first_few(ids: Sequence[str]) -> str:
    """`summary.json` has them all."""
    return listed([*ids[:5], *["..."] * (len(ids) > 5)])


def count(number: int, noun: str) -> str:
    return counted(number, noun)


def estimate_cell(estimate: Estimate | None) -> str:
    return f"{with_interval(estimate)} n={estimate.n}" if estimate else ABSENT
