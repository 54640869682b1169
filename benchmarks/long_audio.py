"""Whether a real cascade finds facts in the last 20 seconds of five minutes of joined calls.

python benchmarks/long_audio.py BANK_CALLS_FOLDER OUT
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

import otoscope
from otoscope.core.audio import RATE
from otoscope.core.span import Span
from otoscope.media import wav
from otoscope.media.decode import decode
from otoscope.storage.cache import Cache

MODEL = "whisper:openai/whisper-base+hf:google/flan-t5-base"
# Only the last call gives a balance, and it is cut soon after it does.
CALLS = {"0002f70f": None, "010eaccb": None, "01cefd6f": None, "01f7ec37": None, "eb82ec7b": None, "0091a706": 40.0}
QUESTION = {"question": "What is the account balance, in dollars?", "answer": "134"}
FACT = Span(30.22, 32.95)


def build(calls: Path, out: Path) -> Path:
    pieces, turns, start = [], [], 0.0
    for name, until in CALLS.items():
        audio = decode(calls / f"{name}.flac", Cache.default()).audio
        audio = audio.cut(Span(0, until or audio.seconds))
        for turn in json.loads((calls / f"{name}.seglst.json").read_bytes()):
            if turn["end_time"] <= audio.seconds:
                times = {"start": start + turn["start_time"], "end": start + turn["end_time"]}
                turns.append(times | {"speaker": f"{name}-{turn['speaker']}", "text": turn["words"]})
        pieces.append(wav.read_samples(audio))
        fact, start = FACT.shift(start), start + audio.seconds
    samples = np.concatenate(pieces)
    out.mkdir(parents=True, exist_ok=True)
    (out / "calls.wav").write_bytes(wav.header(len(samples)) + wav.to_pcm(samples))
    item = QUESTION | {"audio": "calls.wav", "transcript": turns, "evidence": {"audio": [[fact.start, fact.end]]}}
    (out / "suite.jsonl").write_text(json.dumps(item) + "\n")
    print(f"{len(samples) / RATE:.0f} s of calls; the fact is spoken at {fact.start:.0f}-{fact.end:.0f} s")
    return out / "suite.jsonl"


if __name__ == "__main__":
    calls, out = map(Path, sys.argv[1:3])
    suite = build(calls, out)
    runs: dict[str, dict[str, Any]] = {
        "whole": {"conditions": "audio,oracle,blind"},
        "30 s windows": {"conditions": "audio", "max_audio_seconds": 30},
    }
    for name, settings in runs.items():
        for row in otoscope.run(suite, MODEL, out=out / name, progress=False, **settings).results:
            print(f"{name}, {row['condition']}: {row['outcome']}, {row['reply']!r} from {row['windows']} parts")
