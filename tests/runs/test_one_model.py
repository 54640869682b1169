"""No figure blends two models, and no reply stands in for a model that did not give it."""

import itertools
import os
from pathlib import Path

import pytest
from support.project import hears_pitch
from support.server import completion, error

import otoscope
from otoscope.models.base import ModelOptions
from otoscope.models.registry import open_model


def served_by(version, answer=hears_pitch):
    def respond(call):
        raw = completion(answer(call))
        raw.body["model"] = version
        return raw

    return respond


def outcomes(project, out="out", condition="audio"):
    return project.summary(out)["conditions"][condition]["outcomes"]


@pytest.fixture
def server(project, serve):
    project.tones(8)
    return serve(hears_pitch)


@pytest.mark.parametrize("more", [(), ("--revision", "1")])
def test_a_run_stops_when_the_server_names_another_version(project, server, more):
    server.answer = served_by("step-100")
    project.run(server, "--limit", 4, *more)
    server.answer = served_by("step-200")
    for _ in range(2):
        done = project.run(server, *more)
        assert done.status == 3 and "step-100 and others by step-200" in done.err and "a new --out" in done.err
        assert outcomes(project) == {"correct": 4, "error": 4}
    server.answer = served_by("step-100")
    assert project.run(server, *more).status == 0


def test_a_version_that_changes_within_one_command_stops_it(project, server):
    server.answer = lambda call: served_by("old" if len(server.calls) < 4 else "new")(call)
    assert project.run(server, "--concurrency", 1).status == 3
    assert outcomes(project) == {"correct": 3, "error": 5}


def test_replies_cross_folders_only_under_one_revision_and_the_summary_says_so(project, server):
    project.run(server, out="a")
    project.run(server, "--revision", "1", out="b")
    for path in Path("cache").glob("*/replies/*/*"):
        os.utime(path, (0, 86400))
    server.answer = lambda call: "999"
    for more, out in (((), "unknown"), (("--revision", "2"), "next")):
        project.run(server, *more, out=out)
        assert outcomes(project, out) == {"wrong": 8} and "reused" not in project.summary(out)
    for _ in range(2):
        assert "same revision: 8, stored 1970-01-02" in project.run(server, "--revision", "1").out
    project.otoscope("report", "out")
    summary, day = project.summary(), "1970-01-02T00:00:00+00:00"
    assert summary["reused"] == {"replies": 8, "oldest": day, "newest": day} and len(server.calls) == 4 * 8
    assert summary["models"]["model"]["revision"] == "1"
    assert "revision was '1' and is now '2'" in project.run(server, "--revision", "2").err


@pytest.mark.parametrize("option", ["--judge", "--grader"])
def test_an_assessor_on_a_server_is_not_shared_and_not_blended(project, server, serve, option):
    assessor = serve(lambda call: "yes")
    rows = project.tone_rows(4)
    project.write("suite.jsonl", [row | {"answer": f"a {word} hum"} for row, word in zip(rows, WORDS, strict=True)])
    server.answer = lambda call: "something like a drone"
    flags = ("--revision", "1", option, "openai:assessor", f"{option}-base-url", assessor.url)
    flags += ("--grader", "rules") * (option == "--judge")
    for out in "ab":
        project.run(server, *flags, "--limit", 3, out=out)
    assert (len(server.calls), len(assessor.calls)) == (3, 6)
    assessor.answer = lambda call: "no"
    assert "the model behind openai:assessor has changed" in project.run(server, *flags, out="a").err


WORDS = ("low", "deep", "soft", "dull")


@pytest.mark.parametrize(
    ("model", "address", "known"),
    [
        ("openai:gpt-audio-2025-08-28", None, True),
        ("dashscope:qwen3-omni-flash-2025-09-15", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", True),
        ("gemini:gemini-2.0-flash-001", None, True),
        ("openai:gpt-audio", None, False),
        ("gemini:gemini-flash-latest", None, False),
        ("openai:gpt-audio-2025-08-28", "http://localhost:8000/v1", False),
        ("vllm:my-finetune-2026-01-01", "http://localhost:8000/v1", False),
    ],
)
def test_only_the_provider_vouches_for_a_dated_name(monkeypatch, model, address, known):
    monkeypatch.setenv(f"{model.partition(':')[0].upper()}_API_KEY", "unused")
    assert open_model(model, ModelOptions(base_url=address)).revision_known is known


@pytest.mark.parametrize(
    ("model", "revision", "words"), [("hf:a/b", "1", "REPO@REVISION"), ("vllm:x", " ", "is empty")]
)
def test_a_revision_that_would_mean_nothing_is_refused(project, server, model, revision, words):
    done = project.run(server, "--revision", revision, model=model)
    assert done.status == 2 and words in done.err


@pytest.mark.parametrize(
    ("now", "status", "asked_again"),
    [
        (lambda call: f" {hears_pitch(call)}.", 0, 4),
        (lambda call: "200", 3, 6 + 2 * 5),
        (lambda call: error(400), 3, 6),
    ],
    ids=["respelt", "changed", "failing"],
)
def test_a_resume_compares_the_model_with_its_stored_replies(project, server, now, status, asked_again):
    project.run(server, "--limit", 6)
    server.answer = now
    done = project.run(server)
    assert done.status == status and f"; {asked_again} asked again" in done.err
    assert outcomes(project) == ({"correct": 6, "error": 2} if status else {"correct": 8})
    assert len(project.rows(name="record/calls.jsonl")) == (6 if status else 8)


def test_a_model_that_varies_by_itself_still_resumes(project, server):
    numbers = itertools.count()
    server.answer = lambda call: str(next(numbers))
    project.run(server, "--limit", 6)
    assert project.run(server).status == 0


@pytest.mark.parametrize("changed", [False, True])
def test_commands_that_shared_no_request_are_compared_before_their_replies_meet(project, server, changed):
    project.run(server, conditions="audio")
    server.answer = (lambda call: "999") if changed else hears_pitch
    project.run(server, conditions="oracle")
    done = project.run(server, conditions="audio,oracle")
    assert (done.status, "has changed" in done.err) == (3 * changed, changed)
    sent = len(server.calls)
    if not changed:
        assert "Nothing was asked" in project.run(server, conditions="audio,oracle").err and len(server.calls) == sent


def test_a_function_whose_weights_file_changed_is_not_resumed(project, server):
    Path("weighted.py").write_text("def answer(request):\n    return open('weights.txt').read()\n")
    for weights, limit in (("200", 4), ("210", 8)):
        Path("weights.txt").write_text(weights)
        run = otoscope.run("suite.jsonl", "python:weighted:answer", out="out", limit=limit, progress=False)
    assert "has changed" in run.summary["stopped"] and {row["reply"] for row in run.results} == {"200", None}


@pytest.mark.parametrize(("empty", "out"), [("", "out"), (" \n", "new")])
def test_an_empty_reply_is_asked_for_again(project, server, empty, out):
    server.answer = lambda call: empty if len(server.calls) < 3 else hears_pitch(call)
    assert "2 of the replies came empty" in project.run(server, "--revision", "1", "--concurrency", 1).err
    assert len(list(Path("cache").glob("*/replies/*/*"))) == 6
    project.run(server, "--revision", "1", out=out)
    assert outcomes(project, out) == {"correct": 8} and len(server.calls) == 10


def test_a_blend_that_an_earlier_release_stored_is_named(project, server):
    server.answer = served_by("old")
    project.run(server)
    record = Path("out/record/attempts.jsonl")
    record.write_text(record.read_text().replace('"old"', '"new"', 1))
    assert "mix several models: new, old" in project.otoscope("report", "out").out
