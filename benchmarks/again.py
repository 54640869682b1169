"""What it costs to do nothing: `--help`, and a finished run of 1,000 results run again or scored again.

    python benchmarks/again.py

The endpoint is shut before the second run, which therefore cannot have called it.
"""

import sys

from harness import OTOSCOPE, endpoint, measure, run_command, scratch, write_suite

if __name__ == "__main__":
    with scratch() as folder:
        write_suite(folder, recordings=100, seconds=30, questions=10)
        with endpoint(latency=0) as url:
            first = measure(run_command(url), folder)
        commands: dict[str, list[object]] = {
            "run again": run_command(url),
            "report": [*OTOSCOPE, "report", "out"],
            "score": [*OTOSCOPE, "score", "suite.jsonl", "out/results.jsonl", "--out", "scored"],
            "--help": [*OTOSCOPE, "--help"],
            "Python alone": [sys.executable, "-c", ""],
        }
        print(f"first run: {first}")
        for name, command in commands.items():
            median = sorted((measure(command, folder) for _ in range(5)), key=lambda cost: cost.seconds)[2]
            print(f"{name}: {median}, {median.seconds / first.seconds:.2f} of the first run's time")
