"""Interval arithmetic, held against counting the cells of a grid."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otoscope.core.item import Evidence
from otoscope.core.score import Grounding
from otoscope.core.span import Span, covered, crop, gaps, support
from otoscope.scoring.grounding import ground

CELL = 0.25
span = st.builds(lambda start, size: Span(start * CELL, (start + size) * CELL), st.integers(0, 40), st.integers(1, 15))
spans = st.lists(span, max_size=5).map(tuple)
evidence = st.builds(Evidence, spans, spans)
fixed = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def cells(spans):
    return {cell for cell in range(60) for span in spans if span.start < (cell + 0.5) * CELL < span.end}


def separate(spans):
    return all(span.duration > 0 for span in spans) and all(one.end < next.start for one, next in pairwise(spans))


@fixed
@given(spans)
def test_support_covers_the_same_time_once(spans):
    assert cells(support(spans)) == cells(spans)
    assert separate(support(spans))
    assert covered(spans) == len(cells(spans)) * CELL


@fixed
@given(spans, span)
def test_crop_and_gaps_share_out_a_span(spans, within):
    assert cells(crop(spans, within)) == cells(spans) & cells([within])
    assert cells(gaps(spans, within)) == cells([within]) - cells(spans)
    assert separate(gaps(spans, within))


@fixed
@given(evidence.filter(lambda reference: reference.audio or reference.video), evidence)
def test_the_figures_are_those_of_the_grid(reference, cited):
    pairs = [pair for pair in ((reference.audio, cited.audio), (reference.video, cited.video)) if pair[0]]
    hits = [sum(bool(cells([span]) & cells(given)) for span in wanted) / len(wanted) for wanted, given in pairs]
    ious = [len(cells(wanted) & cells(given)) / len(cells(wanted) | cells(given)) for wanted, given in pairs]
    found = ground(reference, cited, correct=True)
    assert (found.cg, found.bg, found.iou) == pytest.approx((sum(hits) / len(pairs), min(ious), sum(ious) / len(pairs)))


@fixed
@given(evidence, evidence)
def test_a_wrong_answer_scores_nothing_but_keeps_what_it_cited(reference, cited):
    assert ground(reference, cited, correct=False, bad=2) == Grounding(cited=cited, bad_intervals=2)


def test_the_weaker_modality_is_the_bottleneck():
    reference = Evidence((Span(0, 10),), (Span(0, 10),))
    found = ground(reference, Evidence((Span(0, 8),), (Span(0, 2),)), correct=True)
    assert (found.cg, found.bg, found.iou) == (1, 0.2, 0.5)
