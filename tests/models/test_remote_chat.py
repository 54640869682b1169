"""Each remote back end speaks its own dialect, and no sound is lost to a limit."""

import json

import numpy as np
import pytest
from support.dialects import DashScopeServer, VllmServer, delta, stream
from support.gemini_server import GeminiServer
from support.project import hears_pitch
from support.server import ChatServer, completion, error, wav_samples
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
        ("vllm", "OPENAI_API_KEY", "Authorization"),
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


@pytest.mark.parametrize("scheme", ["dashscope", "gemini"])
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


def test_vllm_is_left_no_sampling_setting_to_choose_and_its_counts_are_read(project, serve):
    project.tones(1)
    usage = {"prompt_tokens": 50, "completion_tokens": 9, "prompt_tokens_details": {"multimodal_tokens": {"audio": 25}}}
    server = serve(lambda call: completion("200", usage=usage, reasoning="is it 210?"), kind=VllmServer)
    project.run(server, model="vllm:stand-in")
    body, (row,) = server.calls[0].body, project.rows()
    assert (body["temperature"], body["top_p"], body["top_k"], body["repetition_penalty"]) == (0, 1, -1, 1)
    assert (row["outcome"], row["reply"], row["thinking"], row["audio_tokens"]) == ("correct", "200", "is it 210?", 25)


def test_a_server_without_its_audio_projector_is_not_asked_again(project, serve):
    project.tones(1)
    server = serve(lambda call: error(500, "audio input is not supported - provide the mmproj"), kind=VllmServer)
    done = project.run(server, model="vllm:stand-in")
    assert done.status == 3 and "mmproj" in done.out and len(server.calls) == 1


def test_a_stream_is_joined_with_its_thinking_apart_and_its_usage_read(project, serve):
    project.tones(1)
    events = [delta(reasoning_content="210\u2028or"), delta(reasoning_content=" not"), delta("20", "null")]
    usage = {"choices": [], "usage": {"prompt_tokens": 40, "prompt_tokens_details": {"audio_tokens": 25}}}
    reply = stream(*events, delta("0", "stop"), usage, "[DONE]", line_end="\r\n")
    project.run(serve(lambda call: reply, kind=DashScopeServer), model="dashscope:stand-in")
    (row,) = project.rows()
    assert (row["reply"], row["thinking"], row["input_tokens"], row["audio_tokens"]) == (
        "200",
        "210\u2028or not",
        40,
        25,
    )


@pytest.mark.parametrize(
    "failure",
    [
        stream(delta("2")),
        stream(delta("2"), "[DONE]"),
        stream(delta("2", "null"), {"choices": [], "usage": {"prompt_tokens": 4}}, "[DONE]"),
        stream(delta("2"), delta("00", "stop"), cut=120),
        stream(delta("2"), '{"choices": [{"del', delta("0", "stop")),
        stream(delta("2"), {"error": {"code": "internal_error", "message": "oops"}}, delta("", "stop")),
        stream(delta("2"), {"code": "Throttling.RateQuota", "message": "slow down"}),
        stream(delta(None, "stop"), "[DONE]"),
        stream(),
        error(429, "You exceeded your current quota, please check your plan and billing", "insufficient_quota"),
        error(429, "Requests rate limit exceeded", "limit_requests"),
    ],
)
def test_a_broken_stream_or_throttling_is_retried_and_no_part_is_kept(project, serve, failure):
    project.tones(1)
    server = serve(lambda call: failure if len(server.calls) < 3 else "200", kind=DashScopeServer)
    assert project.run(server, "--retries", 0, model="dashscope:stand-in").status == 3
    assert project.run(server, "--retries", 1, model="dashscope:stand-in").status == 0
    assert outcomes(project) == {"correct": 1} and len(server.calls) == 3


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (error(400, "Input data may contain inappropriate content.", "data_inspection_failed"), "refused"),
        (stream(delta("200"), {"error": {"code": "DataInspectionFailed", "message": "Output data"}}), "refused"),
        (stream(delta(reasoning_content="well"), delta("", "length"), "[DONE]"), "truncated"),
        (stream({"error": {"code": "invalid_parameter_error", "message": "bad"}}), "error"),
        (error(400, "The media format is not supported for the data inspection", "data_inspection_failed"), "error"),
    ],
)
def test_dashscope_replies_without_an_answer_are_told_apart_and_not_retried(project, serve, reply, outcome):
    project.tones(1)
    server = serve(lambda call: reply, kind=DashScopeServer)
    project.run(server, model="dashscope:stand-in")
    assert outcomes(project) == {outcome: 1} and len(server.calls) == 1


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (error(400, "Access denied, make sure your account is in good standing.", "Arrearage"), "arrears"),
        (error(429, "Free allocated quota exceeded.", "insufficient_quota"), "quota"),
        (error(403, "The free tier is exhausted", "AllocationQuota.FreeTierOnly"), "quota"),
        (error(401, "Incorrect API key provided", "invalid_api_key"), "DASHSCOPE_API_KEY"),
        (error(400, "Model not exist.", "InvalidParameter"), "no such model"),
    ],
)
def test_a_lasting_cause_on_dashscope_stops_the_run(project, serve, failure, cause):
    project.tones(3)
    server = serve(lambda call: failure, kind=DashScopeServer)
    done = project.run(server, "--concurrency", 1, model="dashscope:stand-in")
    assert done.status == 3 and cause in done.err and len(server.calls) == 1


@pytest.mark.parametrize("scheme", ["vllm", "dashscope"])
def test_where_wav_is_too_large_the_same_samples_go_as_flac_encoded_once(project, serve, monkeypatch, scheme):
    (row,) = project.tone_rows(1, seconds=10)
    project.write("suite.jsonl", [row | {"id": f"q{n}", "question": f"Which pitch, {n}?"} for n in range(6)])
    encoded, encode = [], flac.encode
    monkeypatch.setattr(flac, "encode", lambda *given: encoded.append(1) or encode(*given))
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
        ("openai:gpt-audio-1.5", None, None),
    ],
)
def test_limits_are_known_by_name(serve, model, seconds, clips):
    accepts = open_model(model, ModelOptions(base_url=serve().url)).accepts
    assert (accepts.max_audio_seconds, accepts.max_clips) == (seconds, clips)


def test_raising_vllms_limit_raises_ours_and_is_another_setting(project, serve, monkeypatch):
    project.tones(1)
    server = serve(kind=VllmServer)
    assert project.run(server, model="vllm:stand-in").status == 0
    monkeypatch.setenv("VLLM_MAX_AUDIO_DECODE_DURATION_S", "3600")
    done = project.run(server, model="vllm:stand-in")
    assert done.status == 2 and "3600" in done.err
    monkeypatch.setenv("VLLM_MAX_AUDIO_DECODE_DURATION_S", "an hour")
    assert "whole number" in project.run(server, model="vllm:stand-in").err
