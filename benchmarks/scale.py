"""100,000 results against 10,000: a whole run to a loopback endpoint, and scoring its results.

    python benchmarks/scale.py

Each item is asked under two conditions, and a recording has ten.
"""

import json

from harness import OTOSCOPE, Cost, endpoint, measure, run_command, scratch, write_rows, write_suite


def costs(results: int) -> dict[str, Cost]:
    with scratch() as folder, endpoint(latency=0) as url:
        suite = write_suite(folder, recordings=results // 20, seconds=0.25, questions=10)
        rows = [json.loads(line) for line in suite.read_text().splitlines()]
        for number, row in enumerate(rows):
            row["transcript"] = f"this is recording {row['audio']} in which a few words are spoken."
            row |= {"answer": "no" if number % 3 else "yes", "dimension": f"kind {number % 6}"}
        write_rows(suite, rows)
        return {
            "run": measure(run_command(url, "--conditions", "audio,oracle", "--concurrency", 32), folder),
            "score": measure([*OTOSCOPE, "score", "suite.jsonl", "out/results.jsonl", "--out", "scored"], folder),
        }


if __name__ == "__main__":
    small, large = costs(10_000), costs(100_000)
    for verb in small:
        ratio = large[verb].seconds / small[verb].seconds
        print(f"{verb}: 10,000 in {small[verb]}; 100,000 in {large[verb]}; {ratio:.1f} times as long")
