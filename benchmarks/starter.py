"""The starter suite under four conditions, and `otoscope demo`, beside the same work in an earlier release.

    git archive 44c5af0 --prefix=released/ | tar -x -C /some/folder
    python benchmarks/starter.py /some/folder/released [OUT]

The release runs its own demo, which is that run of the starter suite. Each command starts with an empty cache, so
it decodes the recordings and converts the models, which must be downloaded already. OUT keeps the three run folders.
"""

import json
import shutil
import sys
from pathlib import Path

from harness import OTOSCOPE, Cost, measure, scratch

from otoscope.suites.starter import STARTER_SUITE

MODELS = ["--model", "whisper:openai/whisper-tiny+hf:google/flan-t5-base", "--asr", "whisper:openai/whisper-base"]
WORK = ["--conditions", "audio,oracle,asr,blind", "--language", "en", "--grader", "rules"]


def run(name: str, command: list[object]) -> tuple[Cost, dict[str, str]]:
    """Also returns every reply of every model, by its request's key."""
    with scratch() as folder:
        cost = measure([*command, "--out", "out"], folder)
        calls = map(json.loads, (folder / "out/record/calls.jsonl").read_bytes().splitlines())
        if sys.argv[2:]:
            shutil.copy(folder / "log.txt", shutil.copytree(folder / "out", Path(sys.argv[2], name)))
    print(f"{name}: {cost}", flush=True)
    return cost, {call["key"]: call["reply"]["text"] for call in calls if "reply" in call}


if __name__ == "__main__":
    source = Path(sys.argv[1], "src").resolve(strict=True)
    today, ours = run("run", [*OTOSCOPE, "run", STARTER_SUITE, *MODELS, *WORK])
    demo, _ = run("demo", [*OTOSCOPE, "demo"])
    released, theirs = run("released", ["env", f"PYTHONPATH={source}", *OTOSCOPE, "demo"])
    alike = len(ours.items() & theirs.items())
    print(
        f"The run is {released.seconds / today.seconds:.2f} times as fast; {alike} of {len(theirs)} replies are alike"
    )
    print(f"The demo is {released.seconds / demo.seconds:.2f} times as fast")
