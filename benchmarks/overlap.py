"""Megabytes of corpus that `otoscope build overlap` scans in a CPU-second, and its peak memory.

python benchmarks/overlap.py [MEGABYTES]

Each case runs in a process of its own, against 1,000 transcripts of 500 words or characters. Megabytes are of the
documents' UTF-8 text, uncompressed. The time covers reading, unpacking, parsing and matching, but not start-up.
"""

import gzip
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from otoscope.authoring.overlap.corpus import find_sources
from otoscope.authoring.overlap.grams import Grams
from otoscope.authoring.overlap.scan import scan

TRANSCRIPTS, WORDS, PLANTED = 1000, 500, 10
CASES = ("txt", "txt.gz", "txt.zst", "jsonl", "jsonl.zst", "parquet", "wet.gz", "short.jsonl")


def documents(language: str, seed: int) -> Iterator[str]:
    """Words of a made-up vocabulary with Zipf's frequencies, and punctuation."""
    random = np.random.default_rng(0)
    if language == "zh":
        words, space = [chr(0x4E00 + at) + "，" * (at % 12 == 5) for at in range(6000)], ""
    else:
        spelt = ("".join(random.choice(list("etaoinshrdlucmfw"), 2 + at.bit_length() // 3)) for at in range(50_000))
        words, space = [word + {5: ",", 11: "’s"}.get(at % 30, "") for at, word in enumerate(spelt)], " "
    shares = np.cumsum(1 / np.arange(1, len(words) + 1))
    vocabulary, random = np.array(words, object), np.random.default_rng(seed)
    while True:
        yield space.join(vocabulary[np.searchsorted(shares, random.random(WORDS) * shares[-1])])


def transcripts(language: str) -> list[str]:
    source = documents(language, 1)
    return [next(source) for _ in range(TRANSCRIPTS)]


def write(path: Path, texts: list[str]) -> None:
    if path.suffix == ".parquet":
        pq.write_table(pa.table({"text": texts}), path)
        return
    with gzip.open(path, "wb", 1) if path.suffix == ".gz" else pa.output_stream(path) as file:
        for text in texts:
            content = text.encode()
            if ".short" in path.suffixes:
                step = 200 * len(text) // len(content)
                lines = ({"text": text[at : at + step]} for at in range(0, len(text), step))
                content = "\n".join(json.dumps(line, ensure_ascii=False) for line in lines).encode()
            elif ".jsonl" in path.suffixes:
                content = json.dumps({"text": text}, ensure_ascii=False).encode()
            elif ".wet" in path.suffixes:
                heading = b"WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: %d\r\n\r\n" % len(content)
                content = heading + content + b"\r\n\r"
            file.write(content + b"\n")


def measure(language: str, path: Path) -> None:
    grams = Grams(transcripts(language), 13)
    started = time.process_time()
    found = scan(grams, find_sources([path])[0].pieces()).found
    print(json.dumps([time.process_time() - started, peak_megabytes(), len(found)]))


def peak_megabytes() -> float:
    # On Linux, getrusage would count the parent's memory at the fork.
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1000
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main(megabytes: float) -> None:
    print("| Language | Corpus | MB | MB a CPU-second | Peak memory, MB | n-grams found |\n|---|---|---|---|---|---|")
    for language in ("en", "zh"):
        source, texts = documents(language, 2), transcripts(language)[:PLANTED]
        size = sum(len(text.encode()) for text in texts)
        while size < megabytes * 1e6:
            texts.append(next(source))
            size += len(texts[-1].encode())
        # Five times as much shows whether the memory grows with the corpus.
        for case, times in [*((case, 1) for case in CASES), ("txt", 5), ("parquet", 5)]:
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder, f"corpus.{case}"), texts * times)
                printed = subprocess.check_output([sys.executable, __file__, language, path])
            seconds, peak, found = json.loads(printed)
            total = times * size / 1e6
            print(f"| {language} | {case} | {total:.0f} | {total / seconds:.0f} | {peak:.0f} | {found} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        measure(sys.argv[1], Path(sys.argv[2]))
    else:
        main(float(sys.argv[1]) if len(sys.argv) == 2 else 50)
