"""`--executor ray`, on a real cluster of two nodes."""

import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest
from support.films import write_film
from support.sound import tone, write_encoded, write_wav

from otoscope.runs.cluster.placement import Node, place_replicas

EARS = """
import numpy as np
import otoscope

def pitch(audio):
    samples = otoscope.read_samples(audio)
    return round(np.abs(np.fft.rfft(samples)).argmax() * 16000 / len(samples))
"""
# It notes each call in a file of the test's, and holds the call that `hold` names until its process is killed.
MODEL = """
import hashlib, json, os, time
from pathlib import Path
import otoscope
from otoscope.core.errors import TooLong
from ears import pitch

NOTES = Path({notes!r})

def note(request, heard):
    paths = [str(part.path) for part in (*request.audio, request.video) if part]
    line = dict(pid=os.getpid(), node=os.environ.get("NODE"), module=__file__, paths=paths, heard=heard)
    with (NOTES / "calls.jsonl").open("a") as file:
        file.write(json.dumps(line) + "\\n")

def transcribe(request):
    note(request, heard := str(pitch(request.audio[0])))
    return "the pitch is " + heard

def answer(request):
    words = request.text.split()
    heard = str(pitch(request.audio[0])) if request.audio else words[words.index("is") + 1]
    note(request, heard)
    if "hold" in words and not (NOTES / "held").exists():
        (NOTES / "pid").write_text(str(os.getpid()))
        (NOTES / "pid").rename(NOTES / "held")
        time.sleep(300)
    if "break" in words:
        raise ValueError("no such pitch")
    if request.audio and request.audio[0].seconds > 12:
        raise TooLong("too long", excess=1.1)
    sent = [*map(otoscope.wav_bytes, request.audio)]
    sent += [picture.tobytes() for picture in otoscope.read_pictures(request.video)] if request.video else []
    return otoscope.Reply(heard, thinking=hashlib.sha256(b"".join(sent)).hexdigest())

answer.accepts = otoscope.Capabilities(frozenset(["text", "audio", "video"]))
"""
NAMED = ["--model", "python:listener:answer", "--asr", "python:listener:transcribe"]


@pytest.fixture
def notes(project):
    (project.folder / "ears.py").write_text(EARS)
    (project.folder / "listener.py").write_text(MODEL.format(notes=str(project.folder)))

    def taken():
        calls = project.rows(".", "calls.jsonl")
        (project.folder / "calls.jsonl").unlink()
        return calls

    return taken


def questions(rows, count):
    return [
        row | {"id": f"{row['id']}-{number}", "question": f"Which pitch, take {number}?"}
        for row in rows
        for number in range(count)
    ]


def start(project, cluster, *more, out="ray"):
    """With a cache of its own, so that nothing that a local run made can be reused."""
    joining = ["--ray-address", cluster.address] if cluster else []
    more += ("--grader", "rules")  # As in the runs that a test makes in its own process.
    environment = os.environ | {"OTOSCOPE_CACHE": str(project.folder / f"cache-{out}")}
    return project.start("run", "suite.jsonl", "--out", out, "--executor", "ray", *joining, *more, env=environment)


def finish(process):
    try:
        out, err = process.communicate(timeout=240)
    finally:
        process.kill()
    assert "Traceback" not in err
    return process.returncode, out, err


def held(project, process):
    """The process id of the worker that is holding a call."""
    while not (project.folder / "held").exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)
    return int((project.folder / "held").read_text())


def record(project, out):
    """All of a run but its timings."""
    results = [{name: value for name, value in row.items() if "latency" not in name} for row in project.rows(out)]
    calls = project.rows(out, "record/calls.jsonl")
    replies = sorted(
        json.dumps([call["key"], call.get("too_long") or call["reply"] | {"latency": 0, "busy": 0}]) for call in calls
    )
    return results, replies, project.summary(out)["signature"], project.folder / out / "record" / "settings.json"


def assert_same(project, one, other):
    (*ours, our_settings), (*theirs, their_settings) = record(project, one), record(project, other)
    assert ours == theirs and our_settings.read_bytes() == their_settings.read_bytes()


AGENT = """
import otoscope
from otoscope.core.request import EventTimes, ToolCall

def answer(request):
    said = otoscope.read_samples(request.audio[0]).tobytes()
    calls = (ToolCall(request.tools[0].name, "{}", request.messages[-1].call_id), *request.messages[1].tool_calls)
    roles = " ".join(message.role for message in request.messages)
    return otoscope.Reply(roles, latency=1.0, tool_calls=calls, audio=said, events=EventTimes(0.5, 0.75), value=0.25)

answer.accepts = otoscope.Capabilities(takes_dialogue=True, takes_tools=True)
"""
# No suite holds a dialogue, so this asks through the pool.
DIALOGUE_DRIVER = """
import sys
from pathlib import Path
from otoscope.runs.cluster.privacy import import_ray
import_ray()
from otoscope.core.request import Message, MessageRole, Request, Role, Tool, ToolCall
from otoscope.media.decode import decode
from otoscope.models.base import ModelOptions
from otoscope.models.registry import open_model
from otoscope.runs.cluster.pool import open_pool
from otoscope.runs.loop import drive

spec, options = "python:agent:answer", ModelOptions()
messages = (
    Message(MessageRole.USER, ("Pay.", decode(Path("said.wav").absolute(), options.cache).audio)),
    Message(MessageRole.ASSISTANT, (), tool_calls=(ToolCall("pay", '{"amount": 5}', "call-1"),)),
    Message(MessageRole.TOOL, ("paid",), call_id="call-1"),
)
request, replies = Request(Role.LISTENER, messages, tools=(Tool("refund"),)), []

async def ask(*models):
    replies.extend([await model.reply(request) for model in models])

model = open_model(spec, options)
with open_pool(sys.argv[1], 1, use_gpus=False, say=print) as pool:
    drive(ask(model, pool.host(model, spec, options, recogniser=False)))
here, there = replies
print(here == there, there.text, len(there.tool_calls), len(there.audio))
"""


def test_a_dialogue_with_tools_reaches_a_node_and_all_of_its_reply_returns(project, cluster):
    (project.folder / "agent.py").write_text(AGENT)
    write_wav(project.folder / "said.wav", tone(200, 1))
    done = subprocess.run(
        [sys.executable, "-c", DIALOGUE_DRIVER, cluster.address], capture_output=True, text=True, timeout=240
    )
    assert done.stdout.strip() == "True user assistant tool 2 64000", done.stderr


def test_results_equal_the_local_executors_with_no_shared_disk(project, cluster, notes):
    rows = project.tone_rows(4)
    write_encoded(project.folder / "call.flac", np.stack([tone(200, 1, 44100)] * 2), 44100, "flac")
    write_wav(project.folder / "clip1.wav", tone(210, 1, 8000), 8000)
    write_film(project.folder / "film.mp4", 3)
    write_wav(project.folder / "long.wav", tone(900, 14))
    rows[0]["audio"] = "call.flac"
    more = [
        {"id": "film", "video": "film.mp4", "question": "Which pitch?", "answer": "1", "condition": "av"},
        {"id": "long", "audio": "long.wav", "question": "It is 900 or so?", "answer": "900", "condition": "audio"},
        rows[3] | {"id": "fails", "question": "Will it break now?"},
    ]
    project.write("suite.jsonl", questions(rows, 3) + more)
    flags = [*NAMED, "--revision", "1", "--conditions", "audio,oracle,asr,audio@noise:20,av"]
    assert project.otoscope("run", "suite.jsonl", "--out", "local", *flags).status == 3
    local = notes()

    status, _, err = finish(start(project, cluster, *flags))
    assert status == 3 and "Decoding on the Ray cluster: 3/3" in err, err
    assert_same(project, "ray", "local")
    results = project.results("ray")
    assert results["long", "audio"]["windows"] > 1 and results["film", "av"]["reply"]
    assert {key[0] for key, row in results.items() if row["outcome"] == "error"} == {"fails"}

    calls = notes()
    assert len(calls) == len(local) and {call["node"] for call in calls} == {"head", "second"}
    actors = defaultdict(set)
    for call in calls:
        actors["film" if len(call["paths"]) > 1 else call["heard"]].add(call["pid"])
        own = cluster.cache(call["node"])
        assert all(Path(path).is_relative_to(own) for path in call["paths"])
        assert call["node"] == "head" or Path(call["module"]).is_relative_to(own)
    assert all(len(actors[str(hertz)]) == 1 for hertz in (200, 210, 220, 230))
    assert not cluster.recordings_left()

    # The local executor takes up the folder, and asks only what failed.
    project.otoscope("run", "suite.jsonl", "--out", "ray", *flags)
    assert {call["heard"] for call in notes()} == {"230"}
    assert_same(project, "ray", "local")


def test_killing_a_worker_loses_and_duplicates_nothing(project, cluster, notes):
    rows = questions(project.tone_rows(4), 5)
    rows[7]["question"] = "Which pitch, if you hold on?"
    project.write("suite.jsonl", rows)
    flags = [*NAMED[:2], "--conditions", "audio", "--retries", 0]
    process = start(project, cluster, *flags)
    os.kill(held(project, process), signal.SIGKILL)
    status, out, err = finish(process)
    assert status == 0 and "is set aside" in err and "died" not in out, err
    assert Counter(call["key"] for call in project.rows("ray", "record/calls.jsonl")).most_common(1)[0][1] == 1
    assert project.otoscope("run", "suite.jsonl", "--out", "local", *flags).status == 0
    assert_same(project, "ray", "local")
    assert project.summary("ray")["conditions"]["audio"]["outcomes"] == {"correct": 20}
    assert not cluster.recordings_left()


def test_a_model_that_differs_on_a_node_is_refused(project, cluster):
    project.tones(4)
    source = "import os\ndef answer(request): return '1'\nanswer.revision = os.environ.get('NODE', 'head')"
    (project.folder / "drifting.py").write_text(source)
    status, _, err = finish(start(project, cluster, "--model", "python:drifting:answer"))
    assert status == 3 and "its revision is 'second' there and 'head' here" in err, err


def test_a_model_folder_is_sent_to_the_node_that_lacks_it(project, cluster):
    pytest.importorskip("transformers")
    from support.tiny_models import causal

    causal(project.folder / "tiny")
    project.tones(4)
    flags = ["--model", "hf:tiny", "--conditions", "oracle", "--max-tokens", 4]
    process = start(project, cluster, *flags)
    assert project.otoscope("run", "suite.jsonl", "--out", "local", *flags).status == 0
    status, _, err = finish(process)
    assert status == 0, err
    assert_same(project, "ray", "local")
    assert list(cluster.cache("second").rglob("tiny/*.safetensors"))
    assert not list(cluster.cache("head").rglob("*.safetensors"))


def test_without_an_address_ray_is_started_and_a_lone_worker_is_replaced(project, cluster, notes, monkeypatch):
    monkeypatch.setenv("RAY_TMPDIR", str(cluster.folder / "own"))
    rows = project.tone_rows(3)
    rows[1]["question"] = "Which pitch, if you hold on?"
    project.write("suite.jsonl", rows)
    process = start(project, None, *NAMED[:2], "--conditions", "audio", "--device", "cpu")
    os.kill(held(project, process), signal.SIGKILL)
    status, out, err = finish(process)
    assert "raylet" not in out and "died" not in out and "dashboard" not in err
    assert status == 0 and project.summary("ray")["conditions"]["audio"]["outcomes"] == {"correct": 3}, err
    calls = notes()
    assert len({call["pid"] for call in calls} - {process.pid}) == 2 and {call["node"] for call in calls} == {None}
    # That process would ask the clouds' metadata services where it is.
    logs = {path.name for path in cluster.folder.glob("own/ray/session_latest/logs/*")}
    assert "raylet.out" in logs and "dashboard.log" not in logs


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--replicas", 2], "add --executor ray"),
        (["--executor", "ray", "--device", "cuda:1"], "write --device cuda"),
        (["--executor", "ray", "--ray-address", "ray://127.0.0.1:1"], "HOST:PORT"),
        (["--executor", "ray", "--ray-address", "{closed}"], "no Ray cluster answers"),
    ],
)
def test_wrong_settings_are_refused_before_any_call(project, serve, flags, words):
    pytest.importorskip("ray")
    project.tones(1)
    server, closed = serve(), serve()
    closed.close()
    done = project.run(server, *(str(flag).format(closed=closed.origin.removeprefix("http://")) for flag in flags))
    assert done.status == 2 and words in done.err and not server.calls


def test_a_ray_that_was_imported_with_its_defaults_is_not_started(project):
    pytest.importorskip("ray")
    project.tones(1)
    flags = [*NAMED[:2], "--out", "out", "--executor", "ray"]
    status, _, err = finish(project.start("run", "suite.jsonl", *flags, first="import ray; del ray.init"))
    assert status == 2 and "Ray was imported before the run" in err, err


def test_a_ray_without_a_name_that_is_used_is_refused(project, serve, monkeypatch):
    pytest.importorskip("ray")
    monkeypatch.setattr("otoscope.runs.cluster.privacy._USED", ["ray:no_longer_there"])
    project.tones(1)
    done = project.run(serve(), "--executor", "ray")
    assert done.status == 2 and "Ray has no ray.no_longer_there" in done.err and "pip install" in done.err


def test_a_missing_ray_is_one_line_that_says_what_to_install(project, serve):
    project.tones(1)
    script = "import sys; sys.modules['ray'] = None; from otoscope.cli import main; main()"
    command = [sys.executable, "-c", script, *project.run_arguments(serve())]
    done = subprocess.run([*command, "--executor", "ray"], capture_output=True, text=True)
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1 and "[ray]" in done.stderr


HEAD, SMALL, LARGE = Node("h", "h", 0, 0), Node("s", "s", 8, 1), Node("l", "l", 32, 2)


@pytest.mark.parametrize(
    ("replicas", "use_gpus", "expected"),
    [
        (None, True, [("s", 1, 8), ("l", 1, 16), ("l", 1, 16)]),
        (None, False, [("s", 0, 8), ("l", 0, 32)]),
        (2, True, [("s", 1, 8), ("l", 1, 32)]),
        (5, True, [("s", 0.5, 4), ("l", 0.5, 10), ("l", 0.5, 10), ("s", 0.5, 4), ("l", 0.5, 10)]),
    ],
)
def test_there_is_one_replica_a_gpu_or_a_node_or_as_many_as_are_set(replicas, use_gpus, expected):
    found = place_replicas([HEAD, SMALL, LARGE], replicas, use_gpus=use_gpus)
    assert [(place.node.id, place.gpus, place.threads) for place in found] == expected
