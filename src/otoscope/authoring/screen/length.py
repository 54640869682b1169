"""Whether a recording's length gives the answer away.

Items are compared only with their like, one from each cluster. A finding must be unlikely by chance after all the
tests that were made, and large enough to help a guesser.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from scipy import stats

from otoscope.authoring.screen.wording import content, tokens
from otoscope.core.item import Item
from otoscope.core.target import LETTERS, Choice
from otoscope.core.video import Media
from otoscope.storage.files import digest_of

ALPHA = 0.01
"""The most that a suite with no such fault is likely to be accused of one."""
FEWEST = 10
"""With fewer independent recordings, not even a perfect split is that unlikely."""
_FEWEST_OF_AN_ANSWER = 3
_LEAST_EXPLAINED, _LEAST_TAU, _LEAST_SHARE = 0.1, 0.2, 0.65
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_YES_OR_NO = ("yes", "no", "是", "否", "不 是")


@dataclass(frozen=True)
class Leak:
    family: str
    sign: str
    n: int
    p: float
    """After Holm's correction."""
    ids: tuple[str, ...]


@dataclass(frozen=True)
class LengthCheck:
    leaks: list[Leak]
    tests: int
    tested: frozenset[str]
    """The items whose answer took part in some test."""


@dataclass(frozen=True)
class _Case:
    item: Item
    answer: str
    seconds: float
    recording: str


@dataclass(frozen=True)
class _Test:
    sign: str
    n: int
    p: float
    large: bool
    cases: Sequence[_Case]


def check_lengths(items: Sequence[Item], media: Mapping[str, Media]) -> LengthCheck:
    # Letters have no size, and items that share nothing but being paired cannot be compared across pairs.
    fitting = {"position": [_by_answer], "pairs": [_within_pairs]}
    tests = [
        (name, test)
        for (kind, name), cases in _families(items, media).items()
        for method in fitting.get(kind, [_by_answer, _by_size, _within_pairs])
        if (test := method(cases))
    ]
    leaks, p = [], 0.0
    for rank, (name, test) in enumerate(sorted(tests, key=lambda each: each[1].p)):
        p = max(p, test.p * (len(tests) - rank))
        if p < ALPHA and test.large:
            leaks.append(Leak(name, test.sign, test.n, p, tuple(case.item.id for case in test.cases)))
    return LengthCheck(leaks, len(tests), frozenset(case.item.id for _, test in tests for case in test.cases))


def _families(items: Sequence[Item], media: Mapping[str, Media]) -> dict[tuple[str, str], list[_Case]]:
    """Items among which one rule, such as "long means yes", could be applied."""
    members: dict[tuple[str, object], list[_Case]] = defaultdict(list)
    names: dict[tuple[str, object], str] = {}
    for item in items:
        own = media[item.id]
        if own.seconds is None:
            continue
        seconds = sum(clip.span.duration for clip in item.clips) if item.clips_only else own.seconds
        for key, name, answer in _memberships(item):
            names.setdefault(key, name)
            members[key].append(_Case(item, answer, round(seconds, 2), own.digest))
    # A question that always has the same options would be tested twice.
    distinct: dict[object, tuple[str, object]] = {}
    for key, cases in members.items():
        distinct.setdefault(tuple((case.item.id, case.answer) for case in cases), key)
    return {(key[0], names[key]): members[key] for key in distinct.values()}


def _memberships(item: Item) -> Iterator[tuple[tuple[str, object], str, str]]:
    answer = item.answer if _NUMBER.fullmatch(item.answer) else " ".join(tokens(item.answer))
    yield ("question", content(item.question)), item.question, answer
    if isinstance(item.target, Choice):
        yield ("options", frozenset(map(tokens, item.options))), f"the options {' | '.join(item.options)}", answer
        if item.choice.right_options:
            letter = LETTERS[min(item.choice.right_options)]
            yield ("position", len(item.options)), f"the right letter of {len(item.options)}", letter
    elif answer in _YES_OR_NO:
        yield ("options", "yes or no"), "yes or no", answer
    if item.pair:
        yield ("pairs", None), "counterfactual pairs", answer


def _independent(cases: Sequence[_Case]) -> list[_Case]:
    """One of each cluster and recording, picked without regard to its answer or place in the file."""
    picked = []
    used: set[tuple[str, str]] = set()
    for case in sorted(cases, key=lambda case: digest_of(case.item.id)):
        if used.isdisjoint(keys := {("cluster", case.item.cluster), ("recording", case.recording)}):
            picked.append(case)
            used |= keys
    return picked


def _by_answer(cases: Sequence[_Case]) -> _Test | None:
    """Kruskal and Wallis's test of the lengths, among the answers that recur."""
    lengths = defaultdict(list)
    for case in _independent(cases):
        lengths[case.answer].append(case.seconds)
    groups = {answer: own for answer, own in lengths.items() if len(own) >= _FEWEST_OF_AN_ANSWER}
    n = sum(map(len, groups.values()))
    if len(groups) < 2 or n < FEWEST:
        return None
    even = len({seconds for own in groups.values() for seconds in own}) == 1
    statistic, p = (0, 1) if even else stats.kruskal(*groups.values())
    shortest, *_, longest = sorted((median(own), answer) for answer, own in groups.items())
    sign = "the median is {:g} s for '{}' and {:g} s for '{}'".format(*shortest, *longest)
    explained = (statistic - len(groups) + 1) / (n - len(groups))
    return _Test(sign, n, float(p), explained >= _LEAST_EXPLAINED, [case for case in cases if case.answer in groups])


def _by_size(cases: Sequence[_Case]) -> _Test | None:
    """Kendall's test, for answers that are numbers and may never recur."""
    numeric = [case for case in cases if _NUMBER.fullmatch(case.answer)]
    picked = _independent(numeric)
    answers, lengths = [float(case.answer) for case in picked], [case.seconds for case in picked]
    if len(picked) < FEWEST or len(set(answers)) < 3:
        return None
    tau, p = (0, 1) if len(set(lengths)) == 1 else stats.kendalltau(answers, lengths)
    sign = f"longer recordings have {'larger' if tau > 0 else 'smaller'} answers (tau {tau:.2f})"
    return _Test(sign, len(picked), float(p), abs(tau) >= _LEAST_TAU, numeric)


def _within_pairs(cases: Sequence[_Case]) -> _Test | None:
    """A sign test: taking one item of each cluster would hide what sets a pair's two recordings apart."""
    members = defaultdict(list)
    for case in cases:
        if case.item.pair:
            members[case.item.pair].append(case)
    pairs = {
        own[0].item.id: sorted(own, key=_answer_order)
        for own in members.values()
        if len(own) == len({case.answer for case in own}) == len({case.recording for case in own}) == 2
    }
    picked = [pairs[case.item.id] for case in _independent([case for case in cases if case.item.id in pairs])]
    if len(picked) < FEWEST:
        return None
    longer = sum(high.seconds > low.seconds for low, high in picked)
    shorter = sum(high.seconds < low.seconds for low, high in picked)
    p = stats.binomtest(longer, longer + shorter).pvalue if longer + shorter else 1
    sign = f"the answer that sorts last has the longer recording in {longer} pairs and the shorter in {shorter}"
    guessed = 0.5 + abs(longer - shorter) / len(picked) / 2
    return _Test(sign, len(picked), float(p), guessed >= _LEAST_SHARE, [case for own in pairs.values() for case in own])


def _answer_order(case: _Case) -> tuple[float, str]:
    return float(case.answer) if _NUMBER.fullmatch(case.answer) else 0, case.answer
