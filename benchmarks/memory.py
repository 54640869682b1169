"""The peak memory of a run on one long call, under a cap on the process's address space.

python benchmarks/memory.py [MINUTES ...]
"""

import resource
import sys
import wave
from importlib.resources import files
from pathlib import Path

import numpy as np
from harness import endpoint, measure, run_command, scratch, write_rows

from otoscope.media.decode import decode
from otoscope.media.wav import read_samples
from otoscope.storage.cache import Cache

CAP = 2 << 30
"""Bytes of address space, as `ulimit -v` counts them. Libraries and threads reserve far more than they use."""
CONDITIONS = "audio,audio@phone,audio@noise:5"


def write_call(path: Path, minutes: float) -> None:
    """A starter recording over and over, in stereo at 8 kHz as telephone systems store calls."""
    source = min(Path(str(files("otoscope") / "data")).glob("starter/**/*.opus"))
    speech = read_samples(decode(source, Cache(path.parent / "source")).audio)[::2]
    frames = (np.stack([speech, np.roll(speech, len(speech) // 2)], axis=1) * 32767).astype("<i2")
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))
        for left in range(round(minutes * 60 * 8000), 0, -len(frames)):
            file.writeframes(frames[:left].tobytes())


if __name__ == "__main__":
    with endpoint(0) as url:
        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
        for minutes in map(float, sys.argv[1:] or (18, 180)):
            with scratch() as folder:
                write_call(folder / "call.wav", minutes)
                write_rows(folder / "suite.jsonl", [{"audio": "call.wav", "question": "Who calls?", "answer": "yes"}])
                cost = measure(run_command(url, "--conditions", CONDITIONS, "--grader", "rules"), folder)
                print(f"{minutes:g} minutes under {CONDITIONS}: {cost}", flush=True)
