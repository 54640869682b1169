"""How often `otoscope diagnose` names the fault that was planted in a scripted listener.

    python benchmarks/planted_faults.py SUITE [SEEDS]

SUITE needs timed transcripts with speakers, and evidence. Every listener also gets 10% of its requests wrong at random.
Of two faults the main one is that which fails more items when it is planted alone; within a fifth, either counts.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from listeners import CAUSES, Knowledge, Listener

import otoscope

PAIRS = [("cut", "swaps"), ("cut", "reasons"), ("garbles", "refuses"), ("long", "garbles"), ("swaps", "reasons")]
CURRENT: list[Listener] = []


def ask(request: otoscope.Request) -> str:
    return CURRENT[-1](request)


def diagnose(suite: Path, listener: Listener, out: Path) -> otoscope.Run:
    CURRENT[:] = [listener]
    return otoscope.diagnose(suite, f"python:{__name__}:ask", out=out, grader="rules", no_media=True, progress=False)


def measure(suite: Path, knowledge: Knowledge, faults: Sequence[str], seeds: int, sizes: dict[str, float]) -> str:
    mains, requests, seconds, failed = Counter[str | None](), [], [], []
    for seed in range(seeds):
        with TemporaryDirectory() as folder:
            summary = diagnose(suite, listener := Listener(knowledge, faults, seed), Path(folder)).summary
        mains[summary["main_cause"]] += 1
        requests.append(listener.requests / len(knowledge.items))
        seconds += [cause["seconds"] for cause in summary["causes"] if cause["established"] and cause.get("seconds")]
        failed.append(0.9 - summary["conditions"]["audio"]["accuracy"])
    if len(faults) == 1:
        sizes[faults[0]] = fmean(failed)
    right = [CAUSES[fault] for fault in faults if sizes[fault] >= 0.8 * max(sizes[each] for each in faults)] or [None]
    found = ", ".join(f"{cause or 'none'} {n}" for cause, n in mains.most_common())
    limit = f"; ends at {min(seconds)} to {max(seconds)} s" if seconds else ""
    cost = f"{fmean(requests):.1f}, at most {max(requests):.1f}"
    planted, hits = " + ".join(faults) or "none", sum(mains[each] for each in right)
    return f"| {planted} | {hits} of {seeds} | {found}{limit} | {cost} |"


if __name__ == "__main__":
    suite, seeds, sizes = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 20, dict[str, float]()
    knowledge = Knowledge(suite)
    print("| Planted | Right | Main cause found | Requests an item |")
    for faults in [(), *((fault,) for fault in CAUSES), *PAIRS]:
        print(measure(suite, knowledge, faults, seeds, sizes), flush=True)
