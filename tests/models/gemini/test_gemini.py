"""Gemini's replies, errors and uploads."""

import time

import pytest
from support.gemini_server import GeminiServer, generated, refusal
from support.project import hears_pitch
from support.server import Raw
from support.sound import pitch

UPLOADING = ("--inline-limit", 0.02)
DELAY = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "1.5s"}


def quota(name):
    spent = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": name}]}
    return refusal(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, check your billing", spent, DELAY)


DAILY = quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier")


@pytest.fixture
def server(serve):
    return serve(hears_pitch, kind=GeminiServer)


@pytest.fixture
def run(project, server):
    return lambda *more, **named: project.run(server, *more, **{"model": "gemini:stand-in"} | named)


def outcomes(project):
    return project.summary()["conditions"]["audio"]["outcomes"]


def questions(project, count):
    """On one recording."""
    (row,) = project.tone_rows(1)
    project.write("suite.jsonl", [row | {"id": f"q{n}", "question": f"Which pitch, {n}?"} for n in range(count)])


def test_the_address_may_name_the_version_and_is_the_same_endpoint(project, server, run):
    project.tones(1)
    assert run().status == 0
    server.url += "/v1beta/"
    assert run(model="gemini:models/stand-in").status == 0 and len(server.calls) == 1
    assert run("--no-cache", out="again").status == 0 and len(server.calls) == 2


def test_thoughts_are_kept_apart_and_counted_in_the_output(project, server, run):
    project.tones(1)
    details = [{"modality": "TEXT", "tokenCount": 8}, {"modality": "AUDIO", "tokenCount": 32}]
    counts = {"promptTokensDetails": details, "candidatesTokenCount": 2, "thoughtsTokenCount": 70}
    server.answer = lambda call: generated({"text": "210?", "thought": True}, "20", "0", promptTokenCount=40, **counts)
    run()
    (row,) = project.rows()
    assert (row["reply"], row["thinking"], row["outcome"]) == ("200", "210?", "correct")
    assert (row["input_tokens"], row["audio_tokens"], row["output_tokens"]) == (40, 32, 72)
    assert server.calls[0].body["generationConfig"]["maxOutputTokens"] > 8000


@pytest.mark.parametrize(
    "spent",
    [generated(finish="MAX_TOKENS", thoughtsTokenCount=64), Raw(200, {"usageMetadata": {"thoughtsTokenCount": 63}})],
)
def test_thinking_that_uses_up_the_budget_is_truncated_and_a_larger_one_asks_again(project, server, run, spent):
    project.tones(1)
    server.answer = lambda call: spent if call.body["generationConfig"]["maxOutputTokens"] == 64 else "200"
    done = run("--max-tokens", 64)
    assert outcomes(project) == {"truncated": 1} and "while thinking; raise --max-tokens" in done.out
    run("--max-tokens", 999, out="more")
    assert project.rows("more")[0]["outcome"] == "correct"


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Raw(200, {"promptFeedback": {"blockReason": "OTHER"}}), "refused"),
        (generated(finish="SAFETY"), "refused"),
        (generated(finish="PROHIBITED_CONTENT"), "refused"),
        (generated("200", finish="SOMETHING_NEW"), "correct"),
        (generated(finish="SOMETHING_NEW"), "error"),
        (generated(), "error"),
        (Raw(200, {}), "error"),
        (Raw(200, {"candidates": [], "usageMetadata": {"thoughtsTokenCount": 5}}), "error"),
        (Raw(200, "<html>proxy</html>"), "error"),
    ],
)
def test_a_block_is_a_refusal_and_a_response_without_a_completion_an_error(project, server, run, reply, outcome):
    project.tones(1)
    server.answer = lambda call: reply
    run("--retries", 1)
    assert outcomes(project) == {outcome: 1} and len(server.calls) == (2 if outcome == "error" else 1)


def test_the_delay_that_a_rate_limit_names_is_waited(project, server, run, monkeypatch):
    from otoscope.runs.retry import Caller

    project.tones(1)
    waits, wait_after = [], Caller._wait_after
    monkeypatch.setattr(Caller, "_wait_after", lambda *given: waits.append(wait_after(*given)) or 0)
    server.answer = lambda call: "200" if waits else quota("GenerateRequestsPerMinutePerProjectPerModel")
    assert run().status == 0 and waits == [1.5]


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (DAILY, "daily quota"),
        (refusal(400, "INVALID_ARGUMENT", "API key expired.", {"reason": "API_KEY_INVALID"}), "GEMINI_API_KEY"),
        (refusal(403, "PERMISSION_DENIED", "The caller does not have permission"), "GEMINI_API_KEY"),
        (refusal(404, "NOT_FOUND", "models/x is not found for API version v1beta"), "no such model"),
        (refusal(400, "FAILED_PRECONDITION", "User location is not supported for the API use."), "cannot use"),
    ],
)
@pytest.mark.parametrize("transport", [(), UPLOADING])
def test_a_lasting_cause_stops_the_run_at_once_and_resumably(project, server, run, failure, cause, transport):
    project.tones(3)
    server.answer = lambda call: hears_pitch(call) if len(server.calls) == 1 else failure
    done = run("--concurrency", 1, *transport)
    assert done.status == 3 and cause in done.err and len(server.calls) == 2
    server.answer = hears_pitch
    # The one that was answered is asked again, to check the model.
    assert run(*transport).status == 0 and len(server.calls) == 4 + 1


def test_a_large_recording_is_uploaded_once_for_all_its_questions_and_then_deleted(project, server, run):
    questions(project, 8)
    assert run(*UPLOADING).status == 0 and outcomes(project) == {"correct": 8}
    assert server.uploaded == [(project.folder / "clip0.wav").read_bytes()] and server.files == {}
    assert {row["transport"] for row in project.rows()} == {"upload"}


def test_an_upload_of_several_chunks_arrives_whole(project, server, run):
    project.tones(1, seconds=300)
    server.answer = lambda call: "200"
    assert run("--inline-limit", 5).status == 0
    assert server.uploaded == [(project.folder / "clip0.wav").read_bytes()]


def test_a_resume_reuses_uploads_and_deletes_also_those_that_it_did_not_need(project, server, run):
    project.tones(2)
    server.answer = lambda call: DAILY if pitch(call.audio[0]) == 210 else "200"
    assert run(*UPLOADING, "--concurrency", 1).status == 3 and len(server.files) == 2
    server.answer = hears_pitch
    assert run(*UPLOADING).status == 0
    assert len(server.uploaded) == 2 and server.files == {}


@pytest.mark.parametrize("fate", ["expired", "deleted"])
def test_a_late_resume_uploads_again(project, server, run, fate):
    project.tones(1)
    server.answer = lambda call: DAILY
    if fate == "expired":
        server.expiry = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 1))
    run(*UPLOADING)
    if fate == "deleted":
        server.files.clear()
    server.answer = hears_pitch
    assert run(*UPLOADING, "--retries", 0).status == 0
    assert len(server.uploaded) == 2 and server.files == {}


def test_a_file_deleted_during_the_run_is_uploaded_again_and_is_no_bad_key(project, server, run):
    questions(project, 6)
    server.answer = lambda call: (len(server.calls) == 1 and server.files.clear()) or "200"
    assert run(*UPLOADING, "--concurrency", 2).status == 0
    assert outcomes(project) == {"correct": 6} and len(server.uploaded) == 2 and server.files == {}


def test_a_file_that_gemini_cannot_process_fails_its_questions_after_one_upload(project, server, run):
    questions(project, 4)
    server.states = ["PROCESSING", "FAILED"]
    done = run(*UPLOADING, "--concurrency", 2)
    assert outcomes(project) == {"error": 4} and "could not process" in done.out and len(server.uploaded) == 1


def test_the_wait_for_processing_ends_and_a_resume_takes_the_same_file(project, server, run):
    project.tones(1)
    server.states = ["PROCESSING"]
    done = run(*UPLOADING, "--timeout", 2, "--retries", 0)
    assert done.status == 3 and "still processing" in done.out
    server.states = ["ACTIVE"]
    assert run(*UPLOADING).status == 0 and len(server.uploaded) == 1


def test_a_recording_is_uploaded_to_no_other_address(project, serve, server, run):
    project.tones(1)
    elsewhere = serve(kind=GeminiServer)
    server.upload_origin = elsewhere.origin
    done = run(*UPLOADING)
    assert done.status == 3 and "another host" in done.err and elsewhere.most_in_flight == 0


def test_a_failed_deletion_keeps_the_results_is_reported_and_is_tried_again(project, server, run, caplog):
    project.tones(1)
    server.on_delete = refusal(503, "UNAVAILABLE", "try later")
    assert run(*UPLOADING).status == 0 and outcomes(project) == {"correct": 1}
    assert "could not be deleted" in caplog.text and "files/0" in caplog.text
    server.on_delete = None
    assert run(*UPLOADING).status == 0 and server.files == {}


def test_a_finished_run_leaves_the_uploads_of_another_model(project, server, run):
    project.tones(1)
    server.answer = lambda call: DAILY
    run(*UPLOADING, model="gemini:other", out="other")
    server.answer = hears_pitch
    assert run(*UPLOADING).status == 0 and list(server.files) == ["files/0"]
