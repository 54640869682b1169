"""The harness's own cost against a bare script's: 400 questions on 40 two-minute WAVs, 16 at a time.

    python benchmarks/overhead.py

To measure Inspect AI too:

    python -m venv /some/folder && /some/folder/bin/pip install inspect-ai==0.3.298 openai
    python benchmarks/overhead.py /some/folder/bin/python

The endpoint answers at once, the cache is cold, and each whole process is measured, its report or log included.
Otoscope and the bare script take turns five times, and each one's median by CPU time is shown.
"""

import shutil
import sys

from harness import endpoint, measure, run_command, scratch, write_suite

# It encodes each file once, writes each request to a socket and reads the reply. It checks, stores and scores nothing.
BARE = r"""
import base64, json, socket, sys, threading
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

url, encoding, own = urlsplit(sys.argv[1]), threading.Lock(), threading.local()
encoded = lru_cache(maxsize=8)(lambda name: base64.b64encode(Path(name).read_bytes()))

def ask(row):
    if not hasattr(own, "socket"):
        own.socket = socket.create_connection((url.hostname, url.port))
        own.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        own.replies = own.socket.makefile("rb")
    with encoding:
        sound = encoded(row["audio"])
    content = [{"type": "input_audio", "input_audio": {"data": "SOUND", "format": "wav"}}]
    content.append({"type": "text", "text": row["question"]})
    body = json.dumps({"model": "stand-in", "messages": [{"role": "user", "content": content}]})
    before, after = body.encode().split(b"SOUND")
    head = f"POST {url.path}/chat/completions HTTP/1.1\r\nHost: {url.netloc}\r\nContent-Type: application/json\r\n"
    head += f"Content-Length: {len(before) + len(sound) + len(after)}\r\n\r\n"
    for piece in (head.encode() + before, sound, after):
        own.socket.sendall(piece)
    headers = dict(line.lower().split(b" ", 1) for line in iter(own.replies.readline, b"\r\n"))
    return json.loads(own.replies.read(int(headers[b"content-length:"])))["choices"][0]["message"]["content"]

with ThreadPoolExecutor(16) as pool:
    sys.exit(list(pool.map(ask, map(json.loads, open("suite.jsonl")))) != ["yes"] * 400)
"""

INSPECT = """
import json, os, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentAudio, ContentText
from inspect_ai.scorer import includes

def sample(row):
    content = [ContentAudio(audio=os.path.abspath(row["audio"]), format="wav"), ContentText(text=row["question"])]
    return Sample(id=row["id"], input=[ChatMessageUser(content=content)], target=row["answer"])

os.environ.update(LOCAL_API_KEY="none", LOCAL_BASE_URL=sys.argv[1])
task = Task(dataset=[sample(json.loads(line)) for line in open("suite.jsonl")], scorer=includes())
(log,) = eval(task, model="openai-api/local/stand-in", max_connections=16, max_tokens=64, display="none")
sys.exit(log.status != "success" or log.results.completed_samples != 400)
"""

if __name__ == "__main__":
    with scratch() as folder, endpoint(latency=0) as url:
        write_suite(folder, recordings=40, seconds=120, questions=10)
        turns = []
        for _ in range(5):
            commands = run_command(url, "--concurrency", 16), [sys.executable, "-c", BARE, url]
            turns.append([measure(command, folder) for command in commands])
            for name in ("out", "cache"):
                shutil.rmtree(folder / name)
        ours, bare = (sorted(costs, key=lambda cost: cost.cpu_seconds)[2] for costs in zip(*turns, strict=True))
        print(f"Otoscope:    {ours}\nBare script: {bare}")
        print(f"Otoscope needs {ours.cpu_seconds / bare.cpu_seconds:.1f} times the bare script's CPU")
        if len(sys.argv) > 1:
            theirs = measure([sys.argv[1], "-c", INSPECT, url], folder)
            print(f"Inspect AI:  {theirs}\nOtoscope needs {theirs.cpu_seconds / ours.cpu_seconds:.1f} times less CPU")
