"""How often the scorer agrees with people, on real replies that they judged.

    python benchmarks/agreement.py FOLDER [--part held-out|development|all] [--grader local|MODEL|rules]

FOLDER holds a .jsonl suite for each set, with `reply` and the people's verdict in `expect`. A hash of the question puts
two fifths of them in the held-out part. Study only the development part: once a rule has been changed to suit a
held-out reply, that part measures nothing.
"""

import argparse
import hashlib
import json
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import otoscope

SETS = ("orca", "evouna-nq", "evouna-tq", "nq301")


def is_held_out(question: str) -> bool:
    return hashlib.sha256(question.casefold().encode()).digest()[0] % 5 < 2


def figures(results: list[dict[str, object]], people: dict[str, bool]) -> str:
    pairs = [(row["outcome"] == "correct", people[str(row["id"])]) for row in results]
    agreement = fmean(ours == theirs for ours, theirs in pairs)
    accepted = fmean(ours for ours, theirs in pairs if not theirs)
    bias = fmean(ours - theirs for ours, theirs in pairs)
    return f"{agreement:.1%} | {accepted:.1%} | {100 * bias:+.1f}"


def measure(rows: list[dict[str, str]], grader: str) -> str:
    people = {row["id"]: row["expect"] == "correct" for row in rows}
    with TemporaryDirectory() as folder:
        suite = Path(folder, "replies.jsonl")
        suite.write_text("".join(json.dumps(row) + "\n" for row in rows))
        by_rules = otoscope.score(suite, out=Path(folder, "out"), grader="rules", progress=False)
        graded = otoscope.rescore(by_rules.folder, grader=grader, progress=False)
    if not graded.complete:
        raise SystemExit(graded.summary["stopped"] or "the grader failed on some replies")
    sure = [row for row in by_rules.results if row["basis"] == "rules"]
    when_sure = fmean((row["outcome"] == "correct") == people[row["id"]] for row in sure)
    unsure = 1 - len(sure) / len(rows)
    rules, with_grader = figures(by_rules.results, people), figures(graded.results, people)
    return f"{len(rows)} | {rules} | {unsure:.0%} | {when_sure:.1%} | {with_grader}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["held-out", "development", "all"], default="held-out")
    parser.add_argument("--grader", default="local")
    arguments = parser.parse_args()
    columns = "Agreement | Wrong accepted | Bias"
    print(f"| Set | Replies | Rules: {columns} | Unsure | Agreement when sure | {arguments.grader}: {columns} |")
    for name in SETS:
        every = map(json.loads, (arguments.folder / f"{name}.jsonl").read_bytes().splitlines())
        wanted = {"held-out": (True,), "development": (False,), "all": (True, False)}[arguments.part]
        rows = [row for row in every if is_held_out(row["question"]) in wanted]
        print(f"| {name} | {measure(rows, arguments.grader)} |", flush=True)
