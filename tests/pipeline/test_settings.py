"""Prompts, repeats, dry runs, TOML files, and the user's own models."""

import itertools

import numpy as np
import pytest
from support.project import hears_pitch
from support.server import error

import otoscope
from otoscope.core.request import Usage

MODEL = """
import numpy as np, otoscope
class Mine:
    accepts = otoscope.Capabilities({limits})
    def __call__(self, request):
        samples = otoscope.read_samples(request.audio[0])
        return str(round(np.abs(np.fft.rfft(samples)).argmax() * 16000 / len(samples)))
async def later(request):
    return Mine()(request)
def plug_in(name, options):
    return lambda request: name
"""


def run_own(project, model, *more, limits=""):
    (project.folder / "mine.py").write_text(MODEL.format(limits=limits))
    return project.otoscope("run", "suite.jsonl", "--model", model, "--out", "out", "--conditions", "audio", *more)


@pytest.mark.parametrize("name", ["Mine", "later"])
def test_a_users_own_object_or_function_is_a_model(project, name):
    project.tones(2)
    assert run_own(project, f"python:mine:{name}").status == 0
    assert project.summary()["conditions"]["audio"]["accuracy"] == 1
    assert project.otoscope("cache").out.split()[2:4] == ["replies", "0"]


def test_a_package_adds_a_back_end_by_an_entry_point(project):
    project.tones(1)
    package = project.folder / "mine-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[otoscope.models]\nacme = mine:plug_in\n")
    assert run_own(project, "acme:200").status == 0 and project.rows()[0]["outcome"] == "correct"


@pytest.mark.parametrize(
    ("limits", "more", "words"),
    [
        ("modalities=frozenset({'text'})", [], "takes no audio"),
        ("needs_audio=True", ["--conditions", "oracle"], "--text-model"),
        ("max_clips=1", [], "takes 1 clip(s) a request and this needs 2"),
        ("", ["--max-clips", 1], "takes 1 clip(s)"),
        ("max_audio_seconds=2", [], "voice samples exceed"),
    ],
)
def test_a_mismatch_is_found_before_the_first_call(project, limits, more, words):
    project.write("suite.jsonl", [project.tone_rows(1, 4)[0] | {"clips": [{"label": "A", "start": 0, "end": 3}]}])
    done = run_own(project, "python:mine:Mine", *more, limits=limits)
    assert done.status == 2 and words in done.err and not (project.folder / "out").exists()


def test_a_text_model_serves_the_transcripts_and_delta_oracle_is_withheld(project, serve):
    project.tones(12)
    refusal = error(400, "This model requires that either input content or output modality contain audio.")
    server = serve(lambda c: "1" if c.audio else hears_pitch(c) if c.body["model"] == "reader" else refusal)
    assert "--text-model" in project.run(server, conditions="audio,oracle").out
    done = project.run(server, "--text-model", "openai:reader", conditions="audio,oracle")
    summary = project.summary()
    assert done.status == 0 and "openai:reader answered the conditions without audio" in done.out
    assert summary["conditions"]["oracle"]["accuracy"] == 1
    assert summary["delta_oracle"] is None and summary["bottleneck"] is None


def test_repeats_are_asked_afresh_and_leave_the_headline_alone(project, serve):
    project.tones(2)
    count = itertools.count()
    server = serve(lambda call: hears_pitch(call) if next(count) != 3 else "1")
    project.run(server, "--revision", "1")
    done = project.run(server, "--revision", "1", "--repeats", 3, "--concurrency", 1)
    audio = project.summary()["conditions"]["audio"]
    assert len(server.calls) == 6 and (audio["n"], audio["accuracy"]) == (2, 1) and len(project.rows()) == 2
    assert [each["accuracy"] for each in audio["stability"]["variants"].values()] == [1, 1, 0.5]
    assert (audio["stability"]["spread"], audio["stability"]["unstable"]) == (0.5, ["q0"])
    assert len(project.rows(name="variants.jsonl")) == 4 and "repeat 3" in done.out


def test_several_prompts_are_compared_and_each_is_in_the_signature(project, serve):
    project.tones(2)
    (project.folder / "mine.txt").write_text('Reply as {"answer": 1}. {question}')
    server = serve(lambda call: "1" if "Reply as" in call.text else hears_pitch(call))
    project.run(server, "--prompt", "direct,direct:zh", "--prompt", "mine.txt")
    summary = project.summary()
    assert 'Reply as {"answer": 1}. Which pitch?' in [call.text for call in server.calls]
    assert sum("问题：" in call.text for call in server.calls) == 2
    assert summary["conditions"]["audio"]["stability"]["against_headline"]["mine.txt"]["value"] == -1
    assert "mine.txt-" in summary["signature"] and list(summary["prompts"]) == ["direct", "direct:zh", "mine.txt"]


def test_a_dry_run_counts_what_the_run_then_sends(project, serve):
    project.tones(3, seconds=40)
    server, more = serve(), ["--max-audio-seconds", 30, "--revision", "1"]

    def dry():
        done = project.run(server, *more, "--dry-run", conditions="audio,oracle")
        return next(line.split()[1:] for line in done.out.splitlines() if line.startswith("openai:"))

    assert dry() == ["12", "2.0", "0"] and server.calls == [] and not (project.folder / "out").exists()
    project.run(server, *more, conditions="oracle", out="other")
    assert dry() == ["9", "2.0", "3"]


def test_settings_live_in_a_toml_file_and_flags_win(project, serve, monkeypatch):
    project.tones(3)
    server = serve(hears_pitch)
    settings = f'suite = "suite.jsonl"\nout = "out"\nmodel = "openai:x"\nbase-url = "{server.url}"\nlimit = 1\n'
    (project.folder / "run.toml").write_text(settings + 'conditions = ["audio"]\n')
    monkeypatch.chdir(project.folder.parent)
    assert project.otoscope("run", "--config", project.folder / "run.toml", "--limit", 2).status == 0
    assert len(project.rows()) == 2
    (project.folder / "run.toml").write_text(settings + "retrys = 1\n")
    done = project.otoscope("run", "--config", project.folder / "run.toml")
    assert done.status == 2 and "run.toml: retrys is not a setting; did you mean retries?" in done.err


def test_a_users_reply_is_read_as_it_will_be_stored(project, watcher):
    project.tones(2)
    replies = iter([otoscope.Reply("<think>", "length", usage=Usage(np.int64(3))), otoscope.Reply(None)])
    watcher.reset(lambda request: next(replies))
    watcher.run("audio", "--max-tokens", 64)
    assert [(row["outcome"], row.get("input_tokens")) for row in project.rows()] == [("truncated", 3), ("error", None)]
