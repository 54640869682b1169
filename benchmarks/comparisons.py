"""How often `otoscope compare` decides and its gate passes, rightly and wrongly, by seeded simulation.

    python benchmarks/comparisons.py [TRIALS [decisions|regressions|margins|power ...]]

An answer is right where a normal variable lies below the model's threshold. That variable is the sum of four: the
recording's difficulty and the item's, which all models share, and the model's own luck with each. The outcomes go
through the same code as those of real runs, so the larger cases get a fraction of the trials.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from otoscope.analysis.contrast import Measure, contrast_of, corrected
from otoscope.analysis.decision import decide
from otoscope.analysis.gate import Against, Gate, GateInput, GateRules, GateStatus, gate_runs
from otoscope.analysis.item_scores import Columns, ItemScore, Mark, Values
from otoscope.core.item import Item
from otoscope.core.target import ShortAnswer

MARKS = Mark(Values(0.0)), Mark(Values(1.0))


@dataclass(frozen=True)
class Design:
    recordings: int
    questions: tuple[int, int] = (3, 7)
    """The fewest and the most on a recording."""
    variances: tuple[float, float, float, float] = (0.2, 0.3, 0.1, 0.4)
    """Shared by the models, of a recording and of an item; then each model's own, of the same two."""
    tag_values: int = 1
    repeats: int = 1


def checkpoints(items: int) -> Design:
    """Independent items. At an accuracy of 0.8, two equal checkpoints disagree on one item in ten."""
    return Design(items, (1, 1), (0, 0.9, 0, 0.1))


def trials_of(design: Design, accuracies: Sequence[float], trials: int) -> Iterator[Columns]:
    generator = np.random.default_rng([design.recordings, design.tag_values, *(round(100 * a) for a in accuracies)])
    models, repeats = len(accuracies), design.repeats
    for _ in range(trials):
        sizes = generator.integers(design.questions[0], design.questions[1] + 1, design.recordings)
        clusters = np.repeat(np.arange(design.recordings), sizes)
        parts = (
            generator.standard_normal((1, design.recordings, 1))[:, clusters],
            generator.standard_normal((1, len(clusters), 1)),
            generator.standard_normal((models, design.recordings, 1))[:, clusters],
            generator.standard_normal((models, len(clusters), repeats)),
        )
        hardness = sum(part * variance**0.5 for part, variance in zip(parts, design.variances, strict=True))
        right = hardness < ndtri(np.array(accuracies))[:, None, None]
        items = [_item(at, cluster, at % design.tag_values) for at, cluster in enumerate(clusters.tolist())]
        yield {
            str(model): {
                item.id: ItemScore(item, tuple(MARKS[each] for each in outcomes))
                for item, outcomes in zip(items, own, strict=True)
            }
            for model, own in enumerate(right.tolist())
        }


@cache
def _item(number: int, cluster: int, task: int) -> Item:
    return Item(id=str(number), question="", target=ShortAnswer(""), cluster=str(cluster), tags={"task": str(task)})


def decided(design: Design, accuracies: Sequence[float], trials: int) -> float:
    """The share of comparisons that decide for a model as good as any."""
    decisions = (decide("audio", columns, list(columns)) for columns in trials_of(design, accuracies, trials))
    return sum(each.decided and accuracies[int(each.leader or 0)] == max(accuracies) for each in decisions) / trials


def exploratory_alarms(design: Design, accuracies: Sequence[float], trials: int) -> float:
    """The share in which any of the corrected differences between every two runs is called real."""
    alarms = 0
    for columns in trials_of(design, accuracies, trials):
        contrasts = [contrast_of(Measure("audio"), columns, *pair) for pair in combinations(columns, 2)]
        alarms += any(each.decided for each in corrected([each for each in contrasts if each]))
    return alarms / trials


def gates(
    design: Design, accuracies: Sequence[float], trials: int, against: Against = "first", margin: float | None = None
) -> list[Gate]:
    rules = GateRules(against, margin, ("task",) if margin is None else ())
    return [
        gate_runs(GateInput(list(columns), "audio", {"audio": columns}), rules)
        for columns in trials_of(design, accuracies, trials)
    ]


def share(found: Sequence[Gate], status: GateStatus) -> float:
    return Counter(gate.status for gate in found)[status] / len(found)


def _decisions(trials: int) -> None:
    for recordings, fewer in ((12, 1), (100, 2)):
        for models in (2, 3, 8):
            design, times = Design(recordings), trials // fewer // (2 if models == 8 else 1)
            found = decided(design, [0.85, 0.6, *[0.5] * (models - 2)], times // fewer**2)
            false = decided(design, [0.7] * models, times)
            print(f"{recordings} recordings, {models} models: leader decided {found:.1%}, equal decided {false:.1%}")
    print(f"12 recordings, any exploratory pair of 3 equal: {exploratory_alarms(Design(12), [0.7] * 3, trials):.1%}")


def _false_regressions(trials: int) -> None:
    for recordings, times in ((12, trials), (100, trials // 2)):
        for values in (1, 16):
            design = Design(recordings, tag_values=values)
            pair = share(gates(design, [0.7] * 2, times), GateStatus.FELL)
            best = share(gates(design, [0.7] * 10, times // 4, "best"), GateStatus.FELL)
            print(f"{recordings} recordings, {values} values: equal fell {pair:.1%}, against the best of 9 {best:.1%}")


def _margins(trials: int) -> None:
    cases: tuple[tuple[int, Against], ...] = ((1, "first"), (9, "best"))
    for earlier, against in cases:
        for candidate in (0.8, 0.77):
            found = gates(checkpoints(1000), [*[0.8] * earlier, candidate], trials // 8, against, 0.03)
            print(f"1,000 items, margin 3, {candidate} against {against} of 0.8: {share(found, GateStatus.PASSED):.1%}")


def _power(trials: int) -> None:
    for repeats in (8, 1):
        design = Design(80, (1, 1), (0, 0.5, 0, 0.5), repeats=repeats)
        fell, false = (share(gates(design, [0.7, each], trials // 4), GateStatus.FELL) for each in (0.61, 0.7))
        print(f"80 items, {repeats} repeats: 9 points worse fell {fell:.1%}, equal {false:.1%}")
    equal = gates(Design(40), [0.8, 0.8], 50)
    loss = float(np.median([gate.candidates[0].detectable_loss or 1 for gate in equal]))
    found = share(gates(Design(40), [0.8, 0.8 - loss], trials // 4), GateStatus.FELL)
    print(f"40 recordings: the smallest detectable loss is given as {loss:.1%}, and is found in {found:.1%}")


PARTS = {"decisions": _decisions, "regressions": _false_regressions, "margins": _margins, "power": _power}

if __name__ == "__main__":
    for name in sys.argv[2:] or PARTS:
        PARTS[name](int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
