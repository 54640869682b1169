"""Several `--base-url` values are replicas of one model."""

import asyncio
import threading
from collections import Counter

import pytest
from support.project import hears_pitch
from support.server import error
from support.sound import pitch

import otoscope
from otoscope.core.errors import TransientFailure, Unreachable
from otoscope.runs.routing import Router, interleave


def suite(project, recordings=4, questions=3):
    rows = [
        row | {"id": f"{row['id']}-{number}", "question": f"Which pitch, take {number}?"}
        for row in project.tone_rows(recordings)
        for number in range(questions)
    ]
    project.write("suite.jsonl", rows)


def run(project, servers, *more, **named):
    others = [word for server in servers[1:] for word in ("--base-url", server.url)]
    return project.run(servers[0], *others, *more, **named)


def recordings(server):
    return Counter(int(hears_pitch(call)) for call in server.calls)


def verdicts(project, out="out"):
    return [(row["id"], row["condition"], row["reply"], row["outcome"]) for row in project.rows(out)]


def test_a_recording_stays_with_one_replica_also_when_only_its_transcript_is_sent(project, serve):
    suite(project)
    alone, *servers = (serve(hears_pitch) for _ in range(3))
    assert project.run(alone, conditions="audio,oracle", out="alone").status == 0
    assert run(project, servers, conditions="audio,oracle").status == 0
    first, second = map(recordings, servers)
    assert first and second and not first.keys() & second.keys()
    assert first + second == recordings(alone)
    assert verdicts(project) == verdicts(project, "alone")


def test_every_replica_has_work_while_a_recording_has_many_questions_left(project, serve):
    suite(project, recordings=2, questions=40)
    both = threading.Barrier(2, timeout=30)

    def in_step(call):
        both.wait()
        return hears_pitch(call)

    assert run(project, [serve(in_step), serve(in_step)], "--concurrency", 2, "--retries", 0).status == 0


@pytest.mark.parametrize("fault", ["down from the start", "failing", "failing part way"])
def test_a_lost_replica_costs_no_result_even_without_retries(project, serve, fault):
    suite(project, recordings=6, questions=5)
    sound, lost = serve(hears_pitch), serve()
    lost.answer = lambda call: hears_pitch(call) if fault == "failing part way" and len(lost.calls) < 3 else error(503)
    if fault == "down from the start":
        lost.close()
    done = run(project, [sound, lost], "--retries", 0, "--concurrency", 2)
    assert done.status == 0 and project.summary()["conditions"]["audio"]["outcomes"] == {"correct": 30}
    assert done.err.count(f"{lost.url} is set aside") == 1
    assert len(project.rows(name="record/calls.jsonl")) == 30


def test_a_run_stops_when_every_replica_is_lost(project, serve):
    suite(project)
    servers = [serve(), serve()]
    for server in servers:
        server.close()
    done = run(project, servers, "--retries", 1)
    assert done.status == 3 and "Stopped: cannot connect" in done.err


def test_a_request_that_fails_everywhere_is_one_error(project, serve):
    suite(project, questions=1)
    servers = [serve(lambda call: error(500) if pitch(call.audio[0]) == 210 else hears_pitch(call)) for _ in range(2)]
    assert run(project, servers, "--retries", 1).status == 3
    assert project.summary()["conditions"]["audio"]["outcomes"] == {"correct": 3, "error": 1}


@pytest.mark.parametrize("refusal", [error(401, "bad key"), error(404, "no such model", "model_not_found")])
def test_a_replica_that_is_set_up_wrongly_is_named_and_stops_the_run(project, serve, refusal):
    suite(project)
    sound, wrong = serve(hears_pitch), serve(lambda call: refusal)
    done = run(project, [sound, wrong])
    assert done.status == 3 and f"Stopped: the replica at {wrong.url}" in done.err and sound.url not in done.err


def test_replies_are_reused_only_by_the_same_set_of_servers_in_any_order_or_spelling(project, serve):
    suite(project, questions=1)
    a, b, c = servers = [serve(hears_pitch) for _ in range(3)]

    def sent(out, **settings):
        before = sum(len(server.calls) for server in servers)
        settings |= {"conditions": "audio", "revision": "1", "progress": False}
        assert otoscope.run("suite.jsonl", "openai:m", out=out, **settings).complete
        return sum(len(server.calls) for server in servers) - before

    (project.folder / "run.toml").write_text(f'base-url = ["{b.url}/", "{a.url}", "{b.url}"]')
    assert sent("ab", base_url=[a.url, b.url]) == 4
    assert sent("ab", base_url=[b.url, a.url]) == sent("toml", config="run.toml") == 0
    assert sent("ac", base_url=[a.url, c.url]) == sent("a", base_url=a.url) == 4
    assert sent("a", base_url=[a.url, a.url]) == 0
    with pytest.raises(otoscope.InputError, match="endpoint was"):
        sent("ab", base_url=a.url)


class Bench:
    """A router over replicas `a` and `b`, which raise what `faults` holds for them, on a clock of its own."""

    def __init__(self, monkeypatch):
        self.now, self.faults, self.tried = 1000.0, {}, []
        monkeypatch.setattr("otoscope.runs.routing.time", self)
        self.router = Router([("a", "a"), ("b", "b")], lambda message: None)

    def monotonic(self):
        return self.now

    def send(self, recording):
        async def work(replica):
            self.tried.append(replica)
            if replica in self.faults:
                raise self.faults[replica]
            return replica

        self.tried = []
        return asyncio.run(self.router.send(recording, work))


def test_one_failure_moves_one_request_and_not_its_recording(monkeypatch):
    bench = Bench(monkeypatch)
    assert bench.send("x") == "a"
    bench.faults = {"a": TransientFailure("busy")}
    assert bench.send("x") == "b"
    bench.faults = {}
    assert bench.send("x") == "a"


def test_a_replica_that_was_set_aside_gets_new_recordings_after_its_rest(monkeypatch):
    bench = Bench(monkeypatch)
    bench.faults = {"a": Unreachable("down")}
    assert bench.send("x") == bench.send("y") == "b" and bench.tried == ["b"]
    bench.faults, bench.now = {}, bench.now + 6
    assert (bench.send("x"), bench.send("z")) == ("b", "a")


def test_a_replica_that_is_set_aside_is_the_last_resort(monkeypatch):
    bench = Bench(monkeypatch)
    bench.faults = {"a": Unreachable("down")}
    bench.send("x")
    bench.faults = {"b": Unreachable("down")}
    assert bench.send("x") == "a"


def test_one_unreachable_replica_does_not_make_an_outage_of_the_others_passing_failure(monkeypatch):
    bench = Bench(monkeypatch)
    bench.faults = {"a": TransientFailure("busy"), "b": Unreachable("down")}
    with pytest.raises(TransientFailure, match="busy"):
        bench.send("x")


@pytest.mark.parametrize(("lanes", "order"), [(1, "aaabcc"), (2, "abacac"), (9, "abcaca")])
def test_as_many_recordings_go_side_by_side_as_there_are_replicas(lanes, order):
    assert "".join(interleave("aaabcc", str, lanes)) == order
