"""The gate on real checkpoints: flan-t5-small with growing noise in its weights, reading the reference transcripts.

    python benchmarks/noisy_checkpoints.py SUITE OUT

Checkpoint N has Gaussian noise of N% of each weight matrix's standard deviation.
"""

import subprocess
import sys
from pathlib import Path

import torch
from harness import OTOSCOPE, scratch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

MODEL, STEPS = "google/flan-t5-small", (0, 2, 5, 10, 20, 40)


def write_checkpoint(step: int, folder: Path) -> None:
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    torch.manual_seed(0)
    for weights in model.parameters():
        if weights.ndim == 2:
            weights.data += torch.randn_like(weights) * weights.data.std() * step / 100
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder)


if __name__ == "__main__":
    suite, out = sys.argv[1], Path(sys.argv[2])
    nights = [str(out / "nightly" / str(step)) for step in STEPS]
    for number, step in enumerate(STEPS):
        with scratch() as checkpoint:
            write_checkpoint(step, checkpoint)
            flags = ["--conditions", "oracle", "--grader", "rules", "--max-tokens", "24", "--out", nights[number]]
            subprocess.run([*OTOSCOPE, "run", suite, "--model", f"hf:{checkpoint}", *flags], check=True)
        if number:
            gate = ["--against", "best", "--fail-on-regression", "--out", str(out / "report")]
            print(f"Step {step}: status {subprocess.call([*OTOSCOPE, 'compare', *nights[: number + 1], *gate])}")
