"""A failed call is never a wrong answer."""

import asyncio
import random
import threading
import time
from collections import Counter
from email.utils import formatdate

import pytest
from support.project import hears_pitch
from support.server import Raw, completion, error
from support.sound import pitch

from otoscope.models.http.endpoint import HttpResponse
from otoscope.runs.retry import Throttle


def outcomes(project, out="out"):
    return project.summary(out)["conditions"]["audio"]["outcomes"]


def first_then_right(failure):
    failures = iter([failure])
    return lambda call: next(failures, None) or hears_pitch(call)


def test_each_kind_of_non_answer_is_counted_apart_and_only_errors_and_empty_replies_are_sent_again(project, serve):
    project.tones(10)
    odd = {250: "7", 260: "", 270: completion(None, refusal="I can't help."), 280: error(503), 290: error(503)}
    server = serve(lambda call: odd.get(pitch(call.audio[0]), hears_pitch(call)))
    done = project.run(server, "--retries", 2, "--revision", "1")
    audio = project.summary()["conditions"]["audio"]
    assert done.status == 3 and "Incomplete" in done.out and project.summary()["complete"] is False
    assert audio["outcomes"] == {"correct": 5, "wrong": 1, "unreadable": 1, "refused": 1, "error": 2}
    assert (audio["accuracy"], audio["coverage"], audio["errors_as_wrong"]["accuracy"]) == (5 / 8, 8 / 10, 5 / 10)
    assert len(server.calls) == 8 + 2 * 3
    server.answer = hears_pitch
    assert project.run(server, "--revision", "1").status == 0
    assert sorted(pitch(call.audio[0]) for call in server.calls[14:]) == [260, 280, 290]


@pytest.mark.parametrize(
    "failure",
    [
        *(error(status) for status in (408, 409, 429, 500, 502, 503)),
        Raw(200, {"choices": []}),
        Raw(200, {"error": {"message": "overloaded"}}),
        Raw(200, "<html>proxy</html>"),
        Raw(200, {"choices": [{"message": {"content": "200"}}]}, cut=10),
        completion(None),
        completion("2", finish="abort"),
    ],
)
def test_a_passing_failure_is_retried_and_never_cached(project, serve, failure):
    project.tones(1)
    server = serve(lambda call: failure)
    assert project.run(server, "--retries", 0).status == 3
    assert outcomes(project) == {"error": 1} and len(server.calls) == 1
    server.answer = first_then_right(failure)
    assert project.run(server, "--retries", 1).status == 0
    assert outcomes(project) == {"correct": 1} and len(server.calls) == 3


def test_a_call_that_hangs_times_out_and_is_retried(project, serve):
    project.tones(1)
    release = threading.Event()
    server = serve(lambda call: hears_pitch(call) if len(server.calls) > 1 or release.wait(60) else "")
    assert project.run(server, "--timeout", 0.5).status == 0
    release.set()
    assert len(server.calls) >= 2


def test_a_rejected_request_is_an_error_and_is_not_retried(project, serve):
    project.tones(2)
    server = serve(lambda call: error(400, "invalid base64"))
    done = project.run(server)
    assert done.status == 3 and "invalid base64" in done.out
    assert outcomes(project) == {"error": 2} and len(server.calls) == 2
    assert project.summary()["conditions"]["audio"]["accuracy"] is None


def test_retry_after_is_a_minimum(project, serve):
    project.tones(1)
    server = serve(first_then_right(error(429, retry_after=1)))
    assert project.run(server).status == 0
    assert server.calls[1].at - server.calls[0].at >= 1


def test_retry_after_is_read_in_every_spelling():
    def wait(**headers):
        return HttpResponse(429, {name.replace("_", "-"): value for name, value in headers.items()}, "").retry_after

    assert wait(retry_after="2.5") == 2.5 and wait(retry_after="9", retry_after_ms="1500") == 1.5
    assert 0 < wait(retry_after=formatdate(time.time() + 600, usegmt=True)) <= 600
    assert wait(retry_after="soon") is None and wait(retry_after="nan") is None and wait() is None


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (error(401, "Incorrect API key"), "OPENAI_API_KEY"),
        (error(404, "The model `x` does not exist"), "no such model"),
        (error(400, "unknown", code="model_not_found"), "no such model"),
        (error(429, "pay up", code="insufficient_quota"), "quota"),
        (error(429, "pay up", code="project_spend_limit_exceeded"), "quota"),
        (error(429, retry_after=86400), "86400 s"),
    ],
)
def test_a_lasting_cause_stops_the_run_at_once_and_resumably(project, serve, failure, cause):
    project.tones(10)
    server = serve(lambda call: hears_pitch(call) if len(server.calls) <= 2 else failure)
    done = project.run(server, "--concurrency", 1)
    assert done.status == 3 and cause in done.err
    assert len(server.calls) == 3 and outcomes(project) == {"correct": 2, "error": 8}
    server.answer = hears_pitch
    # The two that were answered are asked again, to check the model.
    assert project.run(server).status == 0 and len(server.calls) == 11 + 2


def test_a_recording_never_follows_a_redirect(project, serve):
    project.tones(1)
    elsewhere = serve()
    done = project.run(serve(lambda call: error(307, location=f"{elsewhere.url}/chat/completions")))
    assert done.status == 3 and "redirects" in done.err and elsewhere.calls == []


def test_an_outage_stops_the_run(project, serve):
    project.tones(60)
    server = serve(lambda call: error(503))
    done = project.run(server, "--retries", 1, "--concurrency", 2)
    assert done.status == 3 and "seems to be down" in done.err and len(server.calls) <= 20
    server.close()
    assert "cannot connect" in project.run(server, "--retries", 1).err


def test_items_that_always_fail_do_not_keep_the_rest_from_being_asked(project, serve):
    project.tones(14)
    server = serve(lambda call: error(500) if pitch(call.audio[0]) < 290 else hears_pitch(call))
    for _ in range(2):
        project.run(server, "--retries", 0, "--concurrency", 1)
    assert outcomes(project) == {"correct": 5, "error": 9}


def test_with_30_percent_of_requests_failing_the_scores_are_those_of_a_clean_run(project, serve):
    project.tones(40)
    failures = [error(429), error(500), error(503), Raw(200, {}), Raw(200, "x" * 50, cut=5)]
    attempts = Counter()

    def clean(call):
        return "1" if call.audio and pitch(call.audio[0]) % 30 == 0 else hears_pitch(call)

    def flaky(call):
        request = (hears_pitch(call), bool(call.audio))
        attempts[request] += 1
        dice = random.Random(f"{request}{attempts[request]}")
        return dice.choice(failures) if dice.random() < 0.3 else clean(call)

    project.run(serve(clean), conditions="audio,oracle", out="clean")
    assert project.run(serve(flaky), conditions="audio,oracle").status == 0
    assert sum(attempts.values()) > 100
    assert [row["outcome"] for row in project.rows()] == [row["outcome"] for row in project.rows("clean")]
    assert project.summary()["delta_oracle"] == project.summary("clean")["delta_oracle"]


def test_concurrency_is_reached_and_not_exceeded(project, serve):
    project.tones(9)
    together = threading.Barrier(3, timeout=30)
    server = serve(lambda call: str(together.wait()))
    assert project.run(server, "--concurrency", 3, "--retries", 0).status == 0
    assert server.most_in_flight == 3


def test_concurrency_halves_under_a_rate_limit_and_recovers():
    async def admitted(throttle):
        inside, most = 0, 0

        async def visit():
            nonlocal inside, most
            async with throttle.slot():
                inside += 1
                most = max(most, inside)
                await asyncio.sleep(0)
                inside -= 1

        await asyncio.gather(*(visit() for _ in range(30)))
        return most

    async def story():
        throttle, sent = Throttle(8), time.monotonic()
        for _ in range(5):
            throttle.rate_limited(sent)
        halved = await admitted(throttle)
        for _ in range(100):
            throttle.succeeded()
        return halved, await admitted(throttle)

    assert asyncio.run(story()) == (4, 8)


@pytest.mark.parametrize(
    ("reply", "outcome", "advice"),
    [
        (completion(None, "length", reasoning="let me think"), "truncated", "while thinking; raise --max-tokens"),
        (completion("<think>it may be 200", "length"), "truncated", "while thinking; raise --max-tokens"),
        (completion(None, "content_filter"), "refused", "safety filter"),
        (error(400, "blocked", code="content_filter"), "refused", "safety filter"),
        (completion(None, refusal="No."), "refused", "declined by the model"),
    ],
)
def test_replies_without_an_answer_get_their_own_outcome_and_advice(project, serve, reply, outcome, advice):
    project.tones(1)
    done = project.run(serve(lambda call: reply))
    assert done.status == 0 and outcomes(project) == {outcome: 1} and advice in done.out


def test_a_thinking_model_gets_room_to_think(project, serve):
    project.tones(1)
    server = serve()
    project.run(server, model="openai:Qwen/Qwen3-Omni-30B-A3B-Thinking")
    assert server.calls[0].body["max_completion_tokens"] > 8000


def test_tokens_and_latency_are_recorded(project, serve):
    project.tones(2)
    usage = {"prompt_tokens": 50, "completion_tokens": 3, "prompt_tokens_details": {"audio_tokens": 25}}
    project.run(serve(lambda call: completion("200", usage=usage)))
    row = project.rows()[0]
    assert (row["input_tokens"], row["output_tokens"], row["audio_tokens"]) == (50, 3, 25) and row["latency"] > 0
    assert project.summary()["conditions"]["audio"]["tokens"]["input_tokens"] == 100


def test_a_recording_with_many_questions_that_always_fails_does_not_bar_the_rest(project, serve):
    first, *others = project.tone_rows(6)
    project.write("suite.jsonl", [*(first | {"id": n, "question": f"Q{n}"} for n in range(30)), *others])
    server = serve(lambda call: error(500) if pitch(call.audio[0]) == 200 else hears_pitch(call))
    for _ in range(2):
        project.run(server, "--retries", 0, "--concurrency", 1)
    assert outcomes(project) == {"correct": 5, "error": 30}


def test_a_stop_does_not_take_answered_items_out_of_the_outputs(project, serve):
    project.tones(60)
    server = serve(hears_pitch)
    project.run(server)
    server.answer = lambda call: error(401)
    assert project.run(server, conditions="audio,oracle").status == 3
    assert outcomes(project) == {"correct": 60}


def test_a_server_that_takes_one_request_at_a_time_is_not_overrun(project, serve):
    project.tones(30)
    busy = threading.Lock()

    def answer(call):
        if not busy.acquire(blocking=False):
            return error(429, retry_after_ms=20)
        time.sleep(0.01)
        busy.release()
        return hears_pitch(call)

    assert project.run(serve(answer), "--concurrency", 30, "--retries", 20).status == 0
