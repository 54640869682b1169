"""What the speed benchmarks share: measuring a whole process, a loopback endpoint, and suites to send it."""

import json
import os
import random
import subprocess
import sys
import threading
import time
import wave
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

OTOSCOPE = [sys.executable, "-m", "otoscope"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.1f} CPU-s, {self.megabytes:.0f} MB"


def measure(command: Sequence[object], folder: Path) -> Cost:
    """Run a command in `folder`, with every cache but the model hub's inside it."""
    homes = {name: str(folder / "cache") for name in ("OTOSCOPE_CACHE", "XDG_DATA_HOME", "INSPECT_CACHE_DIR")}
    with (folder / "log.txt").open("w") as log:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=folder, env=os.environ | homes, stdout=log, stderr=log)
        ended, peaks, watched = threading.Event(), [0], psutil.Process(process.pid)

        def watch() -> None:
            while not ended.wait(0.5):
                peaks.append(_resident(watched))

        threading.Thread(target=watch, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        ended.set()
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{(folder / 'log.txt').read_text()[-3000:]}")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, max(usage.ru_maxrss, *peaks) / 1024)


def _resident(process: psutil.Process) -> int:
    """Kilobytes, of a process and its children together. `wait4` tells only of the largest."""
    try:
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) // 1024
    except psutil.Error:
        return 0


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="otoscope-benchmark-") as folder:
        yield Path(folder)


@contextmanager
def endpoint(latency: float) -> Iterator[str]:
    """The address of a stand-in server in a process of its own, whose work is therefore not measured."""
    command = [sys.executable, str(Path(__file__).with_name("endpoint.py")), str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def write_suite(folder: Path, recordings: int, seconds: float, questions: int) -> Path:
    """`questions` on each of some recordings of noise, all different."""
    rows, length = [], round(16000 * seconds)
    for number in range(recordings):
        with wave.open(str(folder / f"{number}.wav"), "wb") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            file.writeframes(random.Random(number).randbytes(2 * length))
        rows += [
            {"id": f"{number}-{each}", "audio": f"{number}.wav", "question": f"What is fact {each}?", "answer": "yes"}
            for each in range(questions)
        ]
    return write_rows(folder / "suite.jsonl", rows)


def write_rows(path: Path, rows: Iterable[Mapping[str, object]]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def run_command(url: str, *more: object) -> list[object]:
    return [*OTOSCOPE, "run", "suite.jsonl", "--model", "openai:stand-in", "--base-url", url, "--out", "out", *more]
