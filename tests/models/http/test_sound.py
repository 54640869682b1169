"""Each remote back end speaks its own dialect, and no sound is lost to a limit."""

import json

import numpy as np
import pytest
from support.dialects import DashScopeServer, VllmServer
from support.gemini_server import GeminiServer
from support.project import hears_pitch
from support.server import ChatServer, error, wav_samples
from support.sound import write_wav

from otoscope.models.base import ModelOptions
from otoscope.models.http import flac
from otoscope.models.registry import open_model

SERVERS = {"openai": ChatServer, "vllm": VllmServer, "dashscope": DashScopeServer, "gemini": GeminiServer}
KEY = "key-0123456789abcdef"


def outcomes(project):
    return project.summary()["conditions"]["audio"]["outcomes"]


def recorded(project):
    return wav_samples((project.folder / "clip0.wav").read_bytes())


def heard(server):
    """The lengths of the clips, which add up to the recording if none of it was lost."""
    return [len(clip) for call in server.calls for clip in call.audio]


@pytest.mark.parametrize("scheme", SERVERS)
def test_each_server_gets_the_recording_first_and_in_its_own_form(project, serve, scheme):
    project.tones(2)
    server = serve(hears_pitch, kind=SERVERS[scheme])
    done = project.run(server, "--system", "Be brief.", model=f"{scheme}:stand-in", conditions="audio,oracle")
    assert done.status == 0 and [row["outcome"] for row in project.rows()] == ["correct"] * 4
    assert {call.files[0] for call in server.calls if call.files} == {
        path.read_bytes() for path in project.folder.glob("clip*.wav")
    }
    assert all(call.parts[0] is call.audio[0] for call in server.calls if call.audio)
    assert all("Be brief." in json.dumps(call.body) for call in server.calls)
    assert {row.get("transport") for row in project.rows()} == {None}


@pytest.mark.parametrize(
    ("scheme", "kind"), [("openai", DashScopeServer), ("dashscope", VllmServer), ("vllm", ChatServer)]
)
def test_the_wrong_dialect_is_an_error_and_never_a_wrong_answer(project, serve, scheme, kind):
    project.tones(1)
    server = serve(kind=kind)
    assert project.run(server, model=f"{scheme}:stand-in").status == 3 and outcomes(project) == {"error": 1}
    assert len(server.rejected) == 1
    server.rejected.clear()


@pytest.mark.parametrize(
    ("scheme", "variable", "header"),
    [
        ("vllm", "VLLM_API_KEY", "Authorization"),
        ("openai", "OPENAI_API_KEY", "Authorization"),
        ("dashscope", "DASHSCOPE_API_KEY", "Authorization"),
        ("gemini", "GEMINI_API_KEY", "x-goog-api-key"),
        ("gemini", "GOOGLE_API_KEY", "x-goog-api-key"),
    ],
)
def test_the_key_is_sent_and_never_stored_even_when_echoed(project, serve, monkeypatch, scheme, variable, header):
    project.tones(1)
    monkeypatch.setenv(variable, KEY)
    server = serve(lambda call: f"your key is {KEY}", kind=SERVERS[scheme])
    assert project.run(server, model=f"{scheme}:stand-in").status == 0
    assert server.calls[0].headers[header].removeprefix("Bearer ") == KEY
    assert not [path for path in project.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


@pytest.mark.parametrize("scheme", ["vllm", "dashscope", "gemini"])
def test_one_services_key_is_not_sent_to_another(project, serve, monkeypatch, scheme):
    project.tones(1)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server = serve(kind=SERVERS[scheme])
    assert project.run(server, model=f"{scheme}:stand-in").status == 0
    assert KEY not in str(server.calls[0].headers)


@pytest.mark.parametrize(
    ("scheme", "words"), [("vllm", "--base-url"), ("dashscope", "DASHSCOPE_API_KEY"), ("gemini", "GEMINI_API_KEY")]
)
def test_without_a_key_or_an_address_the_run_says_what_to_set(project, scheme, words):
    project.tones(1)
    done = project.otoscope("run", "suite.jsonl", "--model", f"{scheme}:x", "--dry-run")
    assert done.status == 2 and words in done.err


@pytest.mark.parametrize("scheme", ["vllm", "dashscope"])
def test_where_wav_is_too_large_the_same_samples_go_as_flac_encoded_once(project, serve, monkeypatch, scheme):
    (row,) = project.tone_rows(1, seconds=10)
    project.write("suite.jsonl", [row | {"id": f"q{n}", "question": f"Which pitch, {n}?"} for n in range(6)])
    encoded, encode = [], flac.write_encoded
    monkeypatch.setattr(flac, "write_encoded", lambda *given: encoded.append(1) or encode(*given))
    server = serve(hears_pitch, kind=SERVERS[scheme])
    server.limit = 300_000
    assert project.run(server, "--inline-limit", 0.3, model=f"{scheme}:stand-in").status == 0
    assert all(np.array_equal(call.audio[0], recorded(project)) for call in server.calls)
    assert [row["transport"] for row in project.rows()] == ["flac"] * 6 and len(encoded) == 1


def test_dashscope_gets_five_minutes_whole_within_its_documented_limit(project, serve):
    project.tones(1, seconds=300)
    server = serve(kind=DashScopeServer)
    assert project.run(server, model="dashscope:qwen3-omni-flash").status == 0
    assert heard(server) == [300 * 16000] and project.rows()[0]["transport"] == "flac"


@pytest.mark.parametrize("scheme", ["openai", "dashscope"])
def test_where_nothing_fits_the_recording_is_heard_in_windows(project, serve, scheme):
    project.tones(1)
    write_wav(project.folder / "clip0.wav", np.random.default_rng(0).uniform(-0.9, 0.9, 30 * 16000))
    server = serve(kind=SERVERS[scheme])
    assert project.run(server, "--inline-limit", 0.8, model=f"{scheme}:stand-in").status == 0
    assert sum(heard(server)) == 30 * 16000 and project.rows()[0]["windows"] > 1
    assert max(int(call.headers["Content-Length"]) for call in server.calls) <= 800_000


def test_a_server_that_refuses_flac_gets_windows_of_wav(project, serve):
    project.tones(1, seconds=30)
    unsupported = error(400, "The audio format is illegal", "invalid_parameter_error")
    server = serve(lambda call: unsupported if b"fLaC" in [f[:4] for f in call.files] else "200", kind=DashScopeServer)
    assert project.run(server, "--inline-limit", 0.8, model="dashscope:stand-in").status == 0
    assert sum(heard(server)[1:]) == 30 * 16000 and outcomes(project) == {"correct": 1}


@pytest.mark.parametrize(
    "refusal", [error(413, "Request Entity Too Large"), error(400, "Audio exceeds maximum allowed duration of 20s")]
)
def test_a_recording_that_the_server_finds_too_long_is_heard_in_windows(project, serve, refusal):
    project.tones(1, seconds=30)
    server = serve(lambda call: refusal if sum(map(len, call.audio)) > 20 * 16000 else "200", kind=VllmServer)
    assert project.run(server, model="vllm:stand-in").status == 0
    assert sum(heard(server)[1:]) == 30 * 16000


@pytest.mark.parametrize("scheme", ["vllm", "openai"])
def test_a_model_that_would_cut_at_30_seconds_is_sent_no_more(project, serve, scheme):
    project.tones(1, seconds=45)
    server = serve(kind=SERVERS[scheme])
    assert project.run(server, model=f"{scheme}:Qwen/Qwen2-Audio-7B-Instruct").status == 0
    assert max(heard(server)) <= 30 * 16000 and sum(heard(server)) == 45 * 16000


@pytest.mark.parametrize(
    ("model", "seconds", "clips"),
    [
        ("vllm:google/gemma-3n-E4B-it", 30, None),
        ("vllm:ggml-org/Qwen2.5-Omni-7B-GGUF", 300, None),
        ("vllm:qwen2_5_omni", 300, None),
        ("vllm:Qwen/Qwen3-Omni-30B-A3B-Instruct", 600, None),
        ("vllm:moonshotai/Kimi-Audio-7B-Instruct", 30, 1),
        ("vllm:nvidia/audio-flamingo-3-hf", 600, 1),
        ("vllm:mistralai/Voxtral-Mini-3B-2507", 600, 5),
        ("dashscope:qwen-omni-turbo-latest", 180, None),
        ("dashscope:qwen3-omni-flash", 1200, None),
        ("dashscope:qwen3.8-omni-flash", 10800, None),
        ("vllm:google/gemma-4-E2B-it", 30, None),
        ("openai:gemma-4-12b-it", 30, None),
        ("openai:gpt-audio-1.5", None, None),
    ],
)
def test_limits_are_known_by_name(serve, model, seconds, clips):
    accepts = open_model(model, ModelOptions(base_url=serve().url)).accepts
    assert (accepts.max_audio_seconds, accepts.max_clips) == (seconds, clips)
