"""Whether the wording gives the answer away, as when a quotation is what only an agent would say.

A guesser meets the recordings one after another, and answers each knowing only the earlier ones' answers. Where wording
tells nothing, it therefore gains nothing on average, however it learns. Its gains are tested across recordings.
In a suite of too few recordings, it meets the quotations one after another instead.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np
from scipy import stats

from otoscope.authoring.roles import Parties
from otoscope.authoring.screen.guessers import Guess, Guesser, RoleGuesser, WordGuesser
from otoscope.authoring.screen.length import ALPHA
from otoscope.authoring.screen.templates import Case, cases_of
from otoscope.core.item import Item
from otoscope.storage.files import digest_of

FEWEST = 8
"""With fewer independent units, luck alone may make a guesser right on them all."""
_LEAST_GAIN, _FLIPS = 0.1, 10_000


@dataclass(frozen=True)
class Giveaway:
    family: str
    guesser: str
    items: int
    accuracy: float
    """Of the guesser, when it has learnt from all the other recordings."""
    chance: float
    p: float


@dataclass(frozen=True)
class WordingCheck:
    leaks: list[Giveaway]
    hints: dict[str, str]
    """What gives the answer away, for each item of a leak that the guesser gets right."""
    tested: frozenset[str]
    twins: frozenset[str]
    """The items that read exactly like others, among which every option is right equally often."""


@dataclass(frozen=True)
class _Test:
    family: str
    cases: Sequence[Case]
    units: Sequence[Sequence[Case]]
    """The same cases, in groups that are taken as independent."""
    guesser: Guesser
    guesses: Mapping[Case, Guess]
    among: int
    """Bonferroni's factor."""

    @cached_property
    def p(self) -> float:
        """The larger of two: by a t-test across units, and as if every item were drawn by itself."""
        guessed = ([guess for case in own if (guess := self.guesses[case]).variance] for own in self.units)
        if len(units := [own for own in guessed if own]) < FEWEST - 1:
            return 1
        total, count = sum(guess.gain for own in units for guess in own), sum(map(len, units))
        spread = sum((sum(guess.gain for guess in own) - total * len(own) / count) ** 2 for own in units)
        t = total / math.sqrt(max(spread, 1e-12) * len(units) / (len(units) - 1))
        z = total / math.sqrt(sum(guess.variance for own in units for guess in own))
        return float(max(stats.t.sf(t, len(units) - 1), stats.norm.sf(z)))


def check_wording(items: Sequence[Item]) -> WordingCheck:
    cases = cases_of(items)
    few = len({case.item.cluster for case in cases}) < FEWEST
    unit = _quotation if few else _cluster
    clusters = _grouped(sorted(cases, key=lambda case: digest_of(unit(case))), unit)
    quoting = any(map(_quotation, cases))
    transcripts = {(item.cluster, item.transcript or item.asr_transcript): None for item in items if quoting}
    parties = Parties((cluster, transcript) for cluster, transcript in transcripts if transcript)
    # Within a recording, words go with a speaker by its topic, which nobody knows who has not heard it.
    guessers: Sequence[Guesser] = (RoleGuesser(parties), *[WordGuesser()] * (not few))
    testable = [case for case in cases if not few or _quotation(case)]
    # A broad family finds what is spread over many wordings, and a template what hides among sound items.
    levels = [
        {name: own for name, own in _grouped(testable, key).items() if len(set(map(unit, own))) >= FEWEST}
        for key in (lambda case: "all questions", _kind, lambda case: case.template)
    ]
    tests = [
        _Test(name, own, [*_grouped(own, unit).values()], guesser, guesses, len(levels) * len(guessers) * len(families))
        for guesser in guessers
        for guesses in [_in_turn(guesser, clusters)]
        for families in levels
        for name, own in families.items()
    ]
    found = WordingCheck([], {}, frozenset(c.item.id for test in tests for c in test.cases), _twins(cases))
    # Whether there is a leak at all is decided strictly. How far it reaches need not be.
    if not any(test.p * test.among < ALPHA and _sign_flip_p(test) < ALPHA for test in tests):
        return found
    learnt = {guesser: _from_the_rest(guesser, clusters) for guesser in guessers}
    explained: set[Case] = set()
    for test in sorted((test for test in tests if test.p < ALPHA), key=lambda test: len(test.cases)):
        gains, hints = learnt[test.guesser]
        rest = [case for case in test.cases if case not in explained]
        leaking = [
            own for own in _grouped(rest, lambda case: case.template).values() if _gain(own, gains) >= _LEAST_GAIN
        ]
        if leaking and (gain := _gain(test.cases, gains)) >= _LEAST_GAIN:
            chance = fmean(1 / len(case.options) for case in test.cases)
            found.leaks.append(Giveaway(test.family, test.guesser.name, len(test.cases), chance + gain, chance, test.p))
            explained.update(*leaking)
            marked = (case for own in leaking for case in own if gains[case] > 0 and case.item.id not in found.twins)
            found.hints.update({case.item.id: hints[case] for case in marked})
    return found


def _grouped(cases: Sequence[Case], key: Callable[[Case], str]) -> dict[str, list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    return groups


def _cluster(case: Case) -> str:
    return case.item.cluster


def _quotation(case: Case) -> str:
    """The question's first, or else one of the options', whatever their order. Twins share it."""
    return min(case.question.quotations[:1] or [q for option in case.options for q in option.quotations], default="")


def _kind(case: Case) -> str:
    quoted = ("no quotation", "one quotation", "several quotations")[min(len(case.question.quotations), 2)]
    return f"questions with {quoted}{', and quoted options' * any(option.quotations for option in case.options)}"


def _in_turn(guesser: Guesser, clusters: Mapping[str, Sequence[Case]]) -> dict[Case, Guess]:
    guesses: dict[Case, Guess] = {}
    for cases in clusters.values():
        guesses |= {case: guesser.guess(case) for case in cases}
        guesser.learn(cases)
    return guesses


def _from_the_rest(
    guesser: Guesser, clusters: Mapping[str, Sequence[Case]]
) -> tuple[dict[Case, float], dict[Case, str]]:
    """Gains and hints of a guesser that has learnt everything. They describe a leak, but are too entangled to test."""
    gains: dict[Case, float] = {}
    hints: dict[Case, str] = {}
    for cases in clusters.values():
        guesser.learn(cases, -1)
        gains |= {case: guesser.guess(case).gain for case in cases}
        hints |= {case: guesser.hint(case) for case in cases}
        guesser.learn(cases)
    return gains, hints


def _sign_flip_p(test: _Test) -> float:
    """The t-test is too bold where each of a few clusters is all right or all wrong, as when labels are arbitrary."""
    gains = np.array([sum(test.guesses[case].gain for case in own) for own in test.units])
    signs = np.random.default_rng(0).choice([-1, 1], (_FLIPS, len(gains)))
    return float(np.mean(signs @ gains >= gains.sum() - 1e-9))


def _gain(cases: Sequence[Case], gains: Mapping[Case, float]) -> float:
    return fmean(gains[case] for case in cases)


def _twins(cases: Sequence[Case]) -> frozenset[str]:
    found: set[str] = set()
    for alike in _grouped(cases, lambda case: repr((case.item.question, sorted(case.item.options)))).values():
        answers = Counter(case.item.answer for case in alike)
        if len(answers) == len(alike[0].options) and len(set(answers.values())) == 1:
            found.update(case.item.id for case in alike)
    return frozenset(found)
