"""What vLLM and DashScope do differently from OpenAI: settings, streams and errors."""

import pytest
from support.dialects import DashScopeServer, VllmServer, delta, stream
from support.server import completion, error


def outcomes(project):
    return project.summary()["conditions"]["audio"]["outcomes"]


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


def test_a_key_that_a_stream_echoes_in_pieces_is_written_nowhere(project, serve, monkeypatch):
    project.tones(1)
    monkeypatch.setenv("DASHSCOPE_API_KEY", key := "sk-0123456789abcdef")

    def piece(text):
        call = {"index": 0, "id": key, "function": {"name": text, "arguments": text}}
        return delta(text, reasoning_content=text, tool_calls=[call])

    reply = stream(piece(key[:9]), piece(key[9:]), delta("", "tool_calls"), "[DONE]")
    project.run(serve(lambda call: reply, kind=DashScopeServer), model="dashscope:stand-in")
    (row,) = project.rows()
    assert row["reply"] == row["thinking"] == row["tool_calls"][0]["name"] == "[redacted]"
    assert not [path for path in project.folder.rglob("*") if path.is_file() and key.encode() in path.read_bytes()]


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
    project.run(server, "--max-tokens", 64, model="dashscope:stand-in")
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


def test_raising_vllms_limit_raises_ours_and_is_another_setting(project, serve, monkeypatch):
    project.tones(1)
    server = serve(kind=VllmServer)
    assert project.run(server, model="vllm:stand-in").status == 0
    monkeypatch.setenv("VLLM_MAX_AUDIO_DECODE_DURATION_S", "3600")
    done = project.run(server, model="vllm:stand-in")
    assert done.status == 2 and "3600" in done.err
    monkeypatch.setenv("VLLM_MAX_AUDIO_DECODE_DURATION_S", "an hour")
    assert "whole number" in project.run(server, model="vllm:stand-in").err
