"""How often a grader is right about a rubric's criterion.

    python benchmarks/criteria.py [--grader MODEL] [--every N]

`criteria.jsonl` has 30 criteria of four kinds, each with a reply that meets it and one that does not. They are written
and labelled by a model. Without --grader, the local grader's model is tried, which Otoscope never gives a rubric.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import otoscope
from otoscope.core.request import Request, Role, one_message
from otoscope.models.base import ModelOptions
from otoscope.models.entailment import Entailment


def by_entailment(cases: list[dict[str, str]]) -> list[bool | None]:
    model = Entailment(ModelOptions())
    model.load()

    def follows(case: dict[str, str]) -> bool:
        claim = f"The response {case['criterion'][0].lower()}{case['criterion'][1:]}."
        parts = one_message(f"Question: {case['question']} Response: {case['reply']}", claim)
        return model.generate(Request(Role.GRADER, parts)).text == "entailment"

    return list(map(follows, cases))


def by_grader(cases: list[dict[str, str]], grader: str) -> list[bool | None]:
    rows = ({"question": case["question"], "rubric": [case["criterion"]], "reply": case["reply"]} for case in cases)
    with TemporaryDirectory() as folder:
        suite = Path(folder, "replies.jsonl")
        suite.write_text("".join(json.dumps(row | {"id": str(n)}) + "\n" for n, row in enumerate(rows)))
        run = otoscope.score(suite, out=Path(folder, "out"), grader=grader, progress=False)
    if not run.complete:
        raise SystemExit(run.summary["stopped"] or "the grader failed on some replies")
    return [row["criteria"][0]["met"] for row in run.results]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grader")
    parser.add_argument("--every", type=int, default=1, help="use every Nth criterion")
    given = parser.parse_args()
    lines = Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()[:: given.every]
    cases = [
        row | {"reply": row[truth], "truth": truth} for row in map(json.loads, lines) for truth in ("met", "unmet")
    ]
    verdicts = by_grader(cases, given.grader) if given.grader else by_entailment(cases)
    found = Counter((case["kind"], case["truth"], verdict) for case, verdict in zip(cases, verdicts, strict=True))
    print("kind | replies | right | wrongly passed | wrongly failed | unreadable")
    for kind, replies in Counter(case["kind"] for case in cases).items():
        right = found[kind, "met", True] + found[kind, "unmet", False]
        wrong = found[kind, "unmet", True], found[kind, "met", False]
        print(kind, replies, right, *wrong, replies - right - sum(wrong), sep=" | ")
