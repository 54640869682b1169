import asyncio
import json
import time
from dataclasses import replace

import numpy as np
import pytest
from aiohttp import web
from support.socket_servers import (
    COMPLETE,
    CREATED,
    SOUND,
    SPOKEN,
    Close,
    LiveServer,
    RealtimeServer,
    VadServer,
    content,
    delta,
    done,
    fault,
    transcript,
)
from support.sound import pitch, tone, write_wav

from otoscope.core.errors import CallFailed, InputError, RateLimited, RunStopped, TooLong, TransientFailure, Unreachable
from otoscope.core.request import Finish, Message, MessageRole, Request, Role, Tool, ToolCall, Usage, one_message
from otoscope.media.wav import open_conforming
from otoscope.models.base import ModelOptions
from otoscope.models.registry import open_model

KEY = "sk-0123456789abcdefghij"
ASKED = Request(Role.READER, one_message("Which pitch?"))
BOTH = pytest.mark.parametrize("kind", [RealtimeServer, LiveServer])


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr("otoscope.models.gemini_live.session._LINGER", 0.01)
    monkeypatch.setattr("otoscope.models.realtime.vad_session._SETTLING", 0.25)
    monkeypatch.setattr("otoscope.models.realtime.session._VAD_WAIT", 0)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)


@pytest.fixture
def clip(tmp_path):
    def make(*pieces):
        return open_conforming(write_wav(tmp_path / f"{len(list(tmp_path.iterdir()))}.wav", np.concatenate(pieces)))

    return make


def name_of(server):
    return "gemini-live:stand-in" if isinstance(server, LiveServer) else "realtime:stand-in"


def ask(server, request=ASKED, **options):
    return asyncio.run(open_model(name_of(server), ModelOptions(**{"base_url": server.url} | options)).reply(request))


def about(*parts):
    return Request(Role.LISTENER, one_message(*parts, "Which pitch?"))


def pitches(heard):
    rate = 24000 if "realtime" in heard.request.path else 16000
    return [round(pitch(samples, rate), -1) for samples in heard.audio]


@BOTH
def test_a_run_is_scored_timed_and_resumed(project, serve, kind):
    server = serve(lambda heard: str(pitches(heard)[0]) if heard.audio else "200", kind=kind)
    project.tones(3)
    finished = project.run(server, model=name_of(server), conditions="audio,blind")
    assert finished.status == 0, finished.err
    audio, blind = project.summary()["conditions"].values()
    assert audio["accuracy"] == 1 and audio["tokens"]["audio_tokens"] == 30
    times = sorted(row["first_response_latency"] for row in project.rows() if row["condition"] == "audio")
    figures = audio["first_response_latency"]
    assert (figures["n"], figures["median"]) == (3, pytest.approx(times[1], abs=1e-3))
    # Without the sound the three requests are one call.
    assert blind["first_response_latency"]["n"] == 1 and len(server.sessions) == 4
    assert json.loads((project.folder / "out/metrics.json").read_text())["audio/first_response_latency/p95"] > 0
    assert "Time to first response" in finished.out
    assert "Time to first response" in (project.folder / "out/report.html").read_text()
    assert any(KEY in value for value in server.sessions[0].request.headers.values())
    assert project.run(server, model=name_of(server), conditions="audio,blind").status == 0
    assert len(server.sessions) == 4 and project.summary()["conditions"]["audio"]["first_response_latency"] == figures


@BOTH
def test_a_dropped_socket_is_retried_and_never_scored(project, serve, kind):
    server = serve(lambda heard: [*server.saying("200")[:-1], Close()], kind=kind)
    project.tones(1)
    assert project.run(server, "--retries", 1, model=name_of(server)).status == 3
    (row,) = project.rows()
    assert row["reply"] is None and "gave up after 2 attempts" in row["reason"]


@pytest.mark.parametrize("kind", [RealtimeServer, VadServer, LiveServer])
def test_a_dialogue_arrives_whole_and_a_call_comes_back(serve, clip, kind):
    call = {"type": "function_call", "name": "bank_pay", "arguments": '{"sum": 5}', "call_id": "c"}
    live = {"toolCall": {"functionCalls": [{"name": "bank_pay", "args": {"sum": 5}, "id": "c"}]}}
    script = [live] if kind is LiveServer else [CREATED, delta("{", "function_call_arguments"), done(call)]
    server = serve(lambda heard: script, kind=kind)
    messages = (
        Message(MessageRole.USER, (clip(tone(200, 0.2)),)),
        Message(MessageRole.ASSISTANT, ("One moment.",), (ToolCall("bank.pay", '{"sum": 1}'),)),
        Message(MessageRole.TOOL, ('{"paid": 1}',)),
        Message(MessageRole.ASSISTANT, ("Done.",)),
        Message(MessageRole.USER, (clip(tone(400, 0.2)),)),
    )
    reply = ask(server, Request(Role.LISTENER, messages, "Be a teller.", tools=(Tool("bank.pay"),)))
    assert reply.tool_calls == (ToolCall("bank.pay", '{"sum": 5}', "c"),) and reply.events.first_text > 0
    heard = server.sessions[-1]
    assert pitches(heard) == [200, 400] and heard.text == "One moment.\nDone." and not reply.warning
    assert [type(part) for _, part in heard.turns] == [np.ndarray, str, dict, dict, str, np.ndarray]
    assert "Be a teller." in str(heard.settings) and "bank_pay" in str(heard.settings["tools"])


def test_a_server_without_audio_items_gets_earlier_clips_through_its_buffer(serve, clip):
    server = serve(kind=RealtimeServer)
    server.takes_audio_items = False
    assert ask(server, about(clip(tone(200, 0.2)), clip(tone(400, 0.05)))).text == "yes"
    assert pitches(server.sessions[-1]) == [200, 400]


@BOTH
def test_the_time_runs_from_the_end_of_the_upload_to_the_first_output(serve, clip, kind):
    clock = []

    def answer(heard):
        clock.append(time.monotonic())
        if kind is LiveServer:
            return [0.05, SPOKEN, 0.05, transcript("yes"), COMPLETE]
        return [CREATED, 0.05, delta(SOUND, "output_audio"), 0.05, delta("yes", "output_audio_transcript"), done()]

    server = serve(answer, kind=kind)
    server.reading_time = 0.03
    reply = ask(server, about(clip(tone(200, 6))))
    assert reply.text == "yes" and 0.05 <= reply.events.first_audio <= reply.events.first_text
    assert 0.1 <= reply.events.first_text <= reply.latency - 6 * 0.03


def test_a_busy_run_does_not_hold_up_a_session(serve):
    async def ask_and_block():
        reply = asyncio.create_task(open_model("realtime:any", ModelOptions(base_url=server.url)).reply(ASKED))
        await asyncio.sleep(0)
        for _ in range(1000):
            if server.sessions and server.sessions[0].socket.closed:
                return await reply
            time.sleep(0.01)
        pytest.fail("the session waited for the run's event loop")

    server = serve(kind=RealtimeServer)
    assert asyncio.run(ask_and_block()).text == "yes"


@pytest.mark.parametrize("eager", [False, True])
def test_a_server_with_vad_hears_every_turn_before_the_reply_that_counts(serve, clip, eager):
    server = serve(lambda heard: f"{heard.text} {pitches(heard)}", kind=VadServer)
    server.eager = eager
    reply = ask(server, about(clip(tone(200, 0.2), np.zeros(4800), tone(400, 0.2), np.zeros(9600))))
    assert (reply.text, reply.transport) == ("Which pitch? [200, 400]", "server-vad")
    assert ("replied before the user had finished" in (reply.warning or "")) == eager
    # It holds the server's 0.2 s of silence, and neither the rest of the clip nor the client's wait after that.
    assert 0.15 <= reply.events.first_text <= reply.latency - 0.7 - (0 if eager else 0.5)


def test_a_reply_that_the_servers_vad_cancels_shows_that_it_ignores_commits(serve, clip, monkeypatch):
    monkeypatch.setattr("otoscope.models.realtime.vad_session._NO_SPEECH", 0)
    scripts = iter([[done(status="cancelled", reason="turn_detected")], "yes"])
    reply = ask(serve(lambda heard: next(scripts), kind=VadServer), about(clip(np.zeros(1600))))
    assert (reply.text, reply.transport) == ("yes", "server-vad")


def test_a_cascade_that_heard_speech_is_not_deaf_for_counting_no_audio_tokens(serve, clip):
    finished = done("yes")
    finished["response"]["usage"]["input_token_details"]["audio_tokens"] = 0
    reply = ask(serve(lambda heard: [finished], kind=VadServer), about(clip(tone(200, 0.1))))
    assert reply.usage == Usage(30, 2, None)


def test_a_clip_in_which_the_server_hears_no_speech_is_flagged_and_not_timed(serve, clip, monkeypatch):
    monkeypatch.setattr("otoscope.models.realtime.vad_session._NO_SPEECH", 0.05)
    reply = ask(serve(kind=VadServer), about(clip(np.zeros(1600))))
    assert (reply.text, reply.events, reply.warning) == ("yes", None, "the server detected no speech in a clip")


@BOTH
def test_sound_can_be_sent_in_real_time(serve, clip, kind, tmp_path, monkeypatch):
    (tmp_path / "facts.toml").write_text('[[models]]\nname = ""\nreal_time = true')
    monkeypatch.setenv("OTOSCOPE_MODELS", str(tmp_path / "facts.toml"))
    reply = ask(serve(kind=kind), about(clip(tone(200, 0.3))))
    assert reply.transport == "real-time" and reply.latency - reply.events.first_text >= 0.3


@pytest.mark.parametrize(
    ("kind", "script", "error", "words"),
    [
        (RealtimeServer, [CREATED, delta("yes"), Close(1000)], TransientFailure, "broke before the reply ended"),
        (RealtimeServer, [done("yes", status="cancelled", reason="turn_detected")], TransientFailure, "cancelled"),
        (RealtimeServer, [done("yes", status="failed")], TransientFailure, "the response failed"),
        (RealtimeServer, [done(status="failed", error={"code": "insufficient_quota"})], RunStopped, "quota"),
        (RealtimeServer, [fault("invalid_api_key", f"bad key {KEY}")], RunStopped, "OPENAI_API_KEY"),
        (RealtimeServer, [fault("model_not_found")], RunStopped, "no such model"),
        (RealtimeServer, [fault(None, kind="session_limit_reached"), Close(1008, "full")], RateLimited, "no"),
        (RealtimeServer, [fault("context_length_exceeded")], TooLong, "no"),
        (RealtimeServer, [fault("invalid_value", "Bad voice")], CallFailed, "^the server reported an error: Bad voice"),
        (RealtimeServer, ["<html>"], TransientFailure, "cannot be read"),
        (RealtimeServer, [CREATED, delta(SOUND, "output_audio"), done()], TransientFailure, "no transcript"),
        (RealtimeServer, [Close(3000, "invalid_request_error.invalid_api_key")], RunStopped, "OPENAI_API_KEY"),
        (RealtimeServer, [Close(4004, "invalid_request_error.model_not_found")], RunStopped, "no such model"),
        (LiveServer, [transcript("yes"), Close(1008, "The operation was aborted.")], TransientFailure, "aborted"),
        (LiveServer, [transcript("yes"), Close(1011, "Internal error")], TransientFailure, "code 1011: Internal"),
        (LiveServer, [transcript("yes"), content(interrupted=True), COMPLETE], TransientFailure, "interrupted"),
        (LiveServer, [SPOKEN, COMPLETE], TransientFailure, "no transcript"),
        (LiveServer, [Close(1007, f"API key not valid: {KEY}")], RunStopped, "GEMINI_API_KEY"),
        (LiveServer, [Close(1008, "models/any is not found for API version v1beta")], RunStopped, "no such model"),
        (LiveServer, [Close(1011, "You exceeded your current quota")], RateLimited, "quota"),
        (LiveServer, [Close(1007, "Request contains an invalid argument")], CallFailed, "invalid argument"),
    ],
)
def test_what_is_no_whole_reply_is_a_failure_of_the_right_kind(serve, kind, script, error, words):
    with pytest.raises(error, match=words) as raised:
        ask(serve(lambda heard: script, kind=kind))
    assert type(raised.value) is error and KEY[3:] not in str(raised.value)


@pytest.mark.parametrize(
    ("kind", "script", "text", "finish"),
    [
        (RealtimeServer, [done("ye", status="incomplete", reason="max_output_tokens")], "ye", Finish.LENGTH),
        (RealtimeServer, [done(status="incomplete", reason="content_filter")], "", Finish.BLOCKED),
        (RealtimeServer, [delta(KEY[:9]), delta(KEY[9:]), done()], "[redacted]", Finish.STOP),
        (LiveServer, [transcript(KEY[:9]), transcript(KEY[9:]), COMPLETE], "[redacted]", Finish.STOP),
        (LiveServer, [transcript("yes"), COMPLETE, Close(1000)], "yes", Finish.STOP),
        (LiveServer, [content(turnComplete=True, turnCompleteReason="BLOCKLIST")], "", Finish.BLOCKED),
        (
            LiveServer,
            [
                transcript("Wait."),
                content(turnComplete=True, interactionStatus="IN_PROGRESS"),
                0.05,
                content(modelTurn={"parts": [{"text": "Hmm", "thought": True}]}),
                transcript("Yes."),
                content(turnComplete=True, interactionStatus="IDLE"),
            ],
            "Wait. Yes.",
            Finish.STOP,
        ),
    ],
)
def test_a_reply_is_read_to_its_end(serve, kind, script, text, finish):
    reply = ask(serve(lambda heard: script, kind=kind))
    assert (reply.text, reply.finish) == (text, finish)


def test_a_key_that_a_close_reason_cuts_short_is_hidden(serve, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", key := "AIza-made-up-0123456789abcdefghijklmnop")
    with pytest.raises(TransientFailure, match=r"x \[redacted]$"):
        ask(serve(lambda heard: [Close(1011, f"{'x' * 90} {key}"[:123])], kind=LiveServer))


def test_an_older_gemini_gets_the_question_as_a_turn_that_is_left_open(serve, clip):
    server = serve(kind=LiveServer)
    model = open_model("gemini-live:gemini-2.5-flash-native-audio", ModelOptions(base_url=server.url))
    assert asyncio.run(model.reply(about(clip(tone(200, 0.2))))).text == "yes"
    assert (server.sessions[0].text, pitches(server.sessions[0])) == ("Which pitch?", [200])


def test_gemini_running_out_of_tokens_is_told_from_its_count(serve):
    reply = ask(serve(kind=LiveServer), replace(ASKED, max_tokens=2))
    assert (reply.finish, reply.usage) == (Finish.LENGTH, Usage(30, 2, 10))


def test_a_server_that_stays_silent_or_is_down_fails_the_call(serve):
    server = serve(lambda heard: [], kind=RealtimeServer)
    with pytest.raises(TransientFailure, match="see --timeout"):
        ask(server, timeout=0.1)
    with pytest.raises(RunStopped, match="no secure connection"):
        ask(server, base_url=server.url.replace("http", "wss"))
    gone = RealtimeServer()
    gone.close()
    with pytest.raises(Unreachable):
        ask(gone)


@BOTH
def test_a_refused_upgrade_is_read_as_an_http_error_and_no_redirect_is_followed(serve, kind):
    server, other = serve(kind=kind), serve(kind=kind)
    server.refuse = lambda request: web.json_response({"error": KEY}, status=429, headers={"Retry-After": "7"})
    with pytest.raises(RateLimited, match=r"HTTP 429: \[redacted]") as raised:
        ask(server)
    assert raised.value.retry_after == 7
    server.refuse = lambda request: web.Response(status=307, headers={"Location": other.origin + request.path_qs})
    with pytest.raises(RunStopped, match="redirects"):
        ask(server)
    assert not other.sessions


@pytest.mark.parametrize(
    ("spec", "given", "url"),
    [
        ("realtime:m", "wss://host/v1", "https://host/v1/realtime?model=m"),
        ("realtime:m", "ws://host:1/v1/realtime?a=b", "http://host:1/v1/realtime?a=b&model=m"),
        ("realtime:m", "http://realtime", "http://realtime/v1/realtime?model=m"),
        ("gemini-live:m", "wss://host/v1alpha", "https://host/ws/google.ai.generativelanguage.v1alpha.Generative"),
        (
            "gemini-live:m",
            "ws://host/ws/google.ai.generativelanguage.v1.GenerativeService.BidiGenerateContent",
            "http://host/ws/google.ai.generativelanguage.v1.Generative",
        ),
    ],
)
def test_an_address_may_be_written_in_any_usual_way(spec, given, url):
    assert open_model(spec, ModelOptions(base_url=given)).url.startswith(url)


def test_extra_body_asks_for_speech_and_cannot_undo_what_a_session_needs(serve):
    server = serve(kind=RealtimeServer)
    ask(server, replace(ASKED, max_tokens=9000), extra_body={"output_modalities": ["audio"]})
    settings = server.sessions[0].settings
    assert (settings["output_modalities"], settings["max_output_tokens"]) == (["audio"], "inf")
    with pytest.raises(InputError, match="cannot set truncation"):
        ask(server, extra_body={"truncation": "auto"})
