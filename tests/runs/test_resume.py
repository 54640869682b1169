"""Replies are durable, shared, and never given to the wrong run."""

import errno
import signal
import threading
from pathlib import Path

import pytest
from support.project import hears_pitch
from support.server import Raw, completion, error
from support.sound import pitch, tone, write_wav

from otoscope.models.http.endpoint import Endpoint

KEY = "sk-test/0123456789abcdef"
KNOWN = ("--revision", "1")
"""With it, runs share replies, and a resume asks no stored request again."""


def stalling_after(count):
    """A model that answers `count` requests, then holds the next until it is released."""
    reached, release, seen = threading.Event(), threading.Event(), []

    def answer(call):
        seen.append(call)
        if len(seen) > count:
            reached.set()
            release.wait(60)
        return hears_pitch(call)

    return answer, reached, release


def test_a_finished_run_sends_nothing_again(project, serve):
    project.tones(3)
    server = serve(hears_pitch)
    project.run(server)
    first = project.rows()
    project.otoscope("cache", "clear")
    assert project.run(server).status == 0
    assert len(server.calls) == 3 and project.rows() == first


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_after_a_signal_only_what_is_missing_is_sent(project, serve, ending):
    project.tones(8)
    answer, reached, release = stalling_after(5)
    server = serve(answer)
    arguments = project.run_arguments(server, "--concurrency", 1, "--no-cache", *KNOWN)
    process = project.start(*arguments)
    assert reached.wait(60)
    process.send_signal(ending)
    _, err = process.communicate(timeout=60)
    release.set()
    if ending != signal.SIGKILL:
        assert process.returncode == 3 and "Traceback" not in err
        assert project.summary()["conditions"]["audio"]["outcomes"] == {"correct": 5, "error": 3}
    assert project.otoscope(*arguments).status == 0
    assert len(server.calls) == 6 + 3
    assert project.summary()["conditions"]["audio"]["outcomes"] == {"correct": 8}


def test_a_full_disk_stops_the_run_and_loses_no_stored_reply(project, serve):
    project.tones(12)
    server = serve(hears_pitch)
    arguments = project.run_arguments(server, "--concurrency", 1, "--no-cache", *KNOWN)
    process = project.start(
        *arguments, first="import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
    )
    _, err = process.communicate(timeout=60)
    assert process.returncode == 3 and "Traceback" not in err and "space" in err
    assert 1 < len(server.calls) < 12
    assert project.otoscope(*arguments).status == 0
    assert len(server.calls) == 13
    assert project.otoscope(*arguments).status == 0
    assert len(server.calls) == 13 and not list(project.folder.glob("out/**/*.partial"))


def test_a_torn_line_costs_that_reply_alone(project, serve):
    project.tones(4)
    server = serve(hears_pitch)
    project.run(server, "--no-cache", *KNOWN)
    for path in (project.folder / "out/record/calls.jsonl", project.folder / "out/results.jsonl"):
        path.write_bytes(path.read_bytes()[:-60])
    assert project.run(server, "--no-cache", *KNOWN).status == 0
    assert len(server.calls) == 5 and [row["id"] for row in project.rows()] == ["q0", "q1", "q2", "q3"]


def test_a_second_process_is_kept_out_of_a_busy_folder(project, serve):
    project.tones(3)
    answer, reached, release = stalling_after(1)
    server = serve(answer)
    process = project.start(*project.run_arguments(server))
    assert reached.wait(60)
    second = project.run(server)
    release.set()
    process.communicate(timeout=60)
    assert second.status == 2 and "another process" in second.err
    assert process.returncode == 0 and len(server.calls) == 3


@pytest.mark.filterwarnings("ignore:flock not supported")
def test_a_lock_left_on_a_file_system_without_locks_is_named_with_its_holder(project, serve, monkeypatch):
    def no_flock(*_):
        raise OSError(errno.ENOSYS, "not implemented")

    monkeypatch.setattr("fcntl.flock", no_flock)
    project.tones(1)
    (lock := project.folder / "out/record/lock").parent.mkdir(parents=True)
    lock.write_text("4242\nnode-7\n")
    done = project.run(server := serve())
    assert done.status == 2 and "process 4242 on node-7 holds the lock out/record/lock" in done.err
    assert "delete that file" in done.err
    lock.unlink()
    assert project.run(server).status == 0


@pytest.mark.parametrize(("conditions", "rate"), [("audio@phone", 16000), ("audio", 8000)])
def test_a_read_only_cache_is_not_taken_for_a_full_one(project, serve, monkeypatch, conditions, rate):
    real = Path.mkdir

    def mkdir(path, *arguments, **options):
        if path.is_relative_to(project.folder / "cache"):
            raise OSError(errno.EROFS, "Read-only file system", str(path))
        real(path, *arguments, **options)

    project.tones(1)
    write_wav(project.folder / "clip0.wav", tone(200, rate=rate), rate)
    monkeypatch.setattr("pathlib.Path.mkdir", mkdir)
    said = project.run(serve(), conditions=conditions).err
    assert "(Read-only file system); make it writable, or set OTOSCOPE_CACHE" in said and "space" not in said


def test_a_text_model_is_advised_only_for_a_request_of_text(project, serve):
    project.tones(1)
    project.run(serve(lambda call: error(400, "this requires an audio track")), conditions="audio,oracle")
    assert ["--text-model" in row["reason"] for row in project.rows()] == [False, True]


def test_concurrent_runs_share_one_cache(project, serve):
    project.tones(10)
    for number in range(10):
        write_wav(project.folder / f"clip{number}.wav", tone(200 + 10 * number, rate=8000), 8000)
    server = serve(hears_pitch)
    processes = [project.start(*project.run_arguments(server, *KNOWN, out=out)) for out in "abc"]
    for process, out in zip(processes, "abc", strict=True):
        process.communicate(timeout=120)
        assert project.summary(out)["conditions"]["audio"]["outcomes"] == {"correct": 10}
    sent = len(server.calls)
    project.run(server, *KNOWN, out="d")
    assert len(server.calls) == sent


def test_outputs_follow_an_edited_suite_and_edited_media(project, serve):
    rows = project.tone_rows(5)
    project.write("suite.jsonl", rows[:4])
    server = serve(hears_pitch)
    project.run(server, *KNOWN)
    write_wav(project.folder / "clip1.wav", tone(900))
    project.write("suite.jsonl", [rows[1], rows[2] | {"answer": "7"}, rows[3], rows[4]])
    project.run(server, *KNOWN)
    assert sorted(pitch(call.audio[0]) for call in server.calls[4:]) == [240, 900]
    assert {row["id"]: row["outcome"] for row in project.rows()} == {
        "q1": "wrong",
        "q2": "wrong",
        "q3": "correct",
        "q4": "correct",
    }


def test_one_cache_never_mixes_models_endpoints_or_settings(project, serve):
    project.tones(1)
    one, other = serve(lambda call: "200"), serve(lambda call: "999")
    project.run(one, *KNOWN, out="a")
    project.run(other, *KNOWN, out="b")
    assert [project.rows(out)[0]["outcome"] for out in "ab"] == ["correct", "wrong"]
    project.run(one, *KNOWN, out="cached")
    assert len(one.calls) == 1
    project.run(one, *KNOWN, model="openai:second", out="c")
    for number, more in enumerate(
        [["--max-tokens", 99], ["--temperature", 1], ["--system", "Be brief."], ["--no-cache"]]
    ):
        project.run(one, *KNOWN, *more, out=f"d{number}")
    assert len(one.calls) == 6


def test_a_damaged_cache_entry_is_a_miss(project, serve):
    project.tones(1)
    write_wav(project.folder / "clip0.wav", tone(200, rate=8000), 8000)
    server = serve(hears_pitch)
    project.run(server, *KNOWN, out="a")
    for path in (project.folder / "cache").rglob("*.*"):
        path.write_bytes(path.read_bytes()[:50])
    assert project.run(server, *KNOWN).status == 0
    assert len(server.calls) == 2 and project.rows()[0]["outcome"] == "correct"


@pytest.mark.parametrize(
    ("more", "difference"),
    [
        (["--model", "openai:other"], "model was 'openai:stand-in' and is now 'openai:other'"),
        (["--model", "python:builtins:repr+openai:stand-in"], "cascade model was None"),
        (["--temperature", "0.5"], "temperature was 0.0 and is now 0.5"),
        (["--max-tokens", "9"], "max_tokens was None and is now 9"),
        (["--prompt", "bare"], "prompt was 'direct-"),
    ],
)
def test_a_folder_refuses_other_settings_and_names_them(project, serve, more, difference):
    project.tones(1)
    server = serve()
    project.run(server)
    before = project.summary()
    done = project.run(server, model=more[1]) if more[0] == "--model" else project.run(server, *more)
    assert done.status == 2 and difference in done.err
    assert len(server.calls) == 1 and project.summary() == before


def test_a_mistyped_model_does_not_claim_the_folder(project, serve):
    project.tones(1)
    server = serve(lambda call: "200" if call.body["model"] == "right" else error(404, "no such model"))
    assert project.run(server, model="openai:wrnog").status == 3
    assert project.run(server, model="openai:right").status == 0


def test_a_folder_from_a_later_version_is_refused(project, serve):
    project.tones(1)
    project.run(serve())
    record = project.folder / "out/record/attempts.jsonl"
    record.write_text(record.read_text().replace('"format": 1', '"format": 99', 1))
    done = project.otoscope("report", "out")
    assert done.status == 2 and "upgrade Otoscope" in done.err


@pytest.mark.parametrize(
    "echo",
    [
        lambda said: error(401, f"bad key {said}"),
        lambda said: error(500, "x" * 280 + said),
        lambda said: Raw(400, '{"detail": "' + said.replace("/", "\\/") + '"}'),
        lambda said: Raw(200, f"<html>{said}</html>"),
        lambda said: completion(f"you sent {said}"),
    ],
)
def test_an_echoed_key_reaches_no_file_or_message(project, serve, monkeypatch, echo):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    project.tones(1)
    server = serve(lambda call: echo(call.headers["Authorization"]))
    done = project.run(server, "--retries", 0)
    written = b"".join(path.read_bytes() for path in project.folder.rglob("*") if path.is_file())
    assert server.calls[0].headers["Authorization"] == f"Bearer {KEY}"
    assert "0123" + "456789a" not in done.out + done.err and b"0123456789a" not in written


def test_the_cache_is_shown_and_cleared_without_touching_its_neighbours(project, serve):
    project.tones(2)
    project.run(serve(), *KNOWN)
    neighbour = project.folder / "cache" / "models" / "mine.txt"
    neighbour.parent.mkdir()
    neighbour.write_text("keep")
    assert project.otoscope("cache").out.split()[2:4] == ["replies", "2"]
    project.otoscope("cache", "clear")
    assert project.otoscope("cache").out.split()[2:4] == ["replies", "0"] and neighbour.exists()


def test_a_placeholder_key_is_not_struck_from_an_answer(project, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "12345678")
    project.tones(1)
    project.run(serve(lambda call: "12345678"))
    assert project.rows()[0]["reply"] == "12345678"


def test_an_addresss_query_tells_models_apart_and_its_key_is_left_out():
    endpoint = Endpoint("http://me:pw@127.0.0.1:1/v1/?deployment=a&api-key=0123456789", None, {}, 1)
    assert endpoint.address == "http://127.0.0.1:1/v1?deployment=a"
