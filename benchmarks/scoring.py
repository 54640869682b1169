"""The cost of the rules alone: 20,000 real replies, scored and reported.

    python benchmarks/scoring.py FOLDER

FOLDER holds the sets of `agreement.py`. They are repeated, each time with a number before the question.
"""

import json
import sys
from itertools import cycle
from pathlib import Path

from agreement import SETS
from harness import OTOSCOPE, measure, scratch, write_rows

REPLIES = 20_000

if __name__ == "__main__":
    rows = [json.loads(line) for name in SETS for line in Path(sys.argv[1], f"{name}.jsonl").read_bytes().splitlines()]
    numbered = zip(range(REPLIES), cycle(rows))
    with scratch() as folder:
        repeated = [row | {"id": str(at), "question": f"Q{at // len(rows)}: {row['question']}"} for at, row in numbered]
        write_rows(folder / "replies.jsonl", repeated)
        print(measure([*OTOSCOPE, "score", "replies.jsonl", "--grader", "rules", "--out", "out"], folder))
