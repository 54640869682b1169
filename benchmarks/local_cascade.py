"""A local cascade with a causal model, beside a script on faster-whisper and llama.cpp, under `audio` and `oracle`.

    python convert_hf_to_gguf.py SMOLLM2_FOLDER --outtype f32 --outfile model.gguf     # llama.cpp's own
    python benchmarks/local_cascade.py SUITE model.gguf [OUT]                          # llama-server on the path

Both run whisper-base in int8 with 5 beams, and SmolLM2-360M-Instruct in float32, on the same prompts. Each is a whole
process whose models are converted already. The script transcribes a recording on each core. It then gives each
transcript a slot of the server, which reads it once for all its questions and decodes eight slots together.
Otoscope also scores the replies and writes its report. OUT keeps its run folder.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from urllib.request import ProxyHandler, Request, build_opener

RECOGNISER, READER = "openai/whisper-base", "HuggingFaceTB/SmolLM2-360M-Instruct"
CORES, SLOTS = len(os.sched_getaffinity(0)), 8


def transcribe(files: list[str]) -> dict[str, str]:
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    model = WhisperModel("whisper", device="cpu", compute_type="int8", cpu_threads=1, num_workers=CORES)

    def one(file: str) -> str:
        segments, _ = BatchedInferencePipeline(model).transcribe(file, beam_size=5, temperature=0.0)
        return " ".join(segment.text.strip() for segment in segments)

    with ThreadPoolExecutor(CORES) as workers:
        return dict(zip(files, workers.map(one, files), strict=True))


def answer(port: int, groups: list[list[dict[str, str]]]) -> None:
    loopback, free = build_opener(ProxyHandler({})), SimpleQueue[int]()
    for slot in range(SLOTS):
        free.put(slot)

    def one(rows: list[dict[str, str]]) -> None:
        slot = free.get()
        for row in rows:
            body = {"messages": [{"role": "user", "content": row["prompt"]}], "max_tokens": 64, "temperature": 0}
            request = Request(
                f"http://127.0.0.1:{port}/v1/chat/completions", json.dumps(body | {"id_slot": slot}).encode()
            )
            row["reply"] = json.load(loopback.open(request))["choices"][0]["message"]["content"]
        free.put(slot)

    with ThreadPoolExecutor(SLOTS) as workers:
        list(workers.map(one, groups))


def script(gguf: str) -> None:
    rows = json.loads(Path("rows.json").read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --offline --no-ui -t {CORES} -np {SLOTS} -c {2048 * SLOTS}"
    exact = "-ctk f32 -ctv f32 --cache-ram 0 --no-warmup"
    with subprocess.Popen(["llama-server", "-m", gguf, *flags.split(), *exact.split()]) as server:
        try:
            started = time.perf_counter()
            heard, groups = transcribe(list({row["audio"]: None for row in rows})), defaultdict(list)
            Path("recognition.txt").write_text(f"{time.perf_counter() - started:.0f} s")
            for row in rows:
                if row["condition"] == "audio":
                    row["prompt"] = row["prompt"].replace(row["heard"], heard[row["audio"]])
                groups[row["audio"], row["condition"]].append(row)
            answer(port, sorted(groups.values(), key=len, reverse=True))
        finally:
            server.terminate()
    Path("replies.json").write_text(json.dumps(rows))


def compare(suite: Path, gguf: Path) -> None:
    from harness import OTOSCOPE, measure, scratch

    import otoscope

    run = [*OTOSCOPE, "run", suite, "--model", f"whisper:{RECOGNISER}+hf:{READER}", "--grader", "rules"]
    with scratch() as folder:
        measure([*run, "--limit", 1, "--no-cache", "--out", "first"], folder)
        shutil.rmtree(next(folder.glob("cache/*/media")))
        (folder / "whisper").symlink_to(next(folder.glob("cache/*/models/**/model.bin")).parent)
        ours = measure([*run, "--conditions", "audio,oracle", "--out", "ours"], folder)
        print(f"Otoscope: {ours}", flush=True)
        if sys.argv[3:]:
            shutil.copytree(folder / "ours", sys.argv[3])
        files = {item.id: str(item.audio) for item in otoscope.load_suite(suite)}
        rows = list(map(json.loads, (folder / "ours/results.jsonl").read_bytes().splitlines()))
        (folder / "rows.json").write_text(json.dumps([row | {"audio": files[row["id"]]} for row in rows]))
        theirs = measure([sys.executable, Path(__file__).resolve(), "--script", gguf], folder)
        print(f"Script:   {theirs}; recognition took {(folder / 'recognition.txt').read_text()}")
        pairs = list(zip(rows, json.loads((folder / "replies.json").read_bytes()), strict=True))
    print(f"Otoscope is {theirs.seconds / ours.seconds:.2f} times as fast")
    for condition in ("audio", "oracle"):
        alike = [one["reply"] == other["reply"].strip() for one, other in pairs if one["condition"] == condition]
        print(f"{condition}: {sum(alike)} of {len(alike)} replies are alike")


if __name__ == "__main__":
    if sys.argv[1] == "--script":
        script(sys.argv[2])
    else:
        compare(*(Path(each).resolve(strict=True) for each in sys.argv[1:3]))
