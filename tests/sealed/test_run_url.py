"""`otoscope run URL`."""

import hashlib
import json
from pathlib import Path

import pytest
from support.films import flashes, write_film
from support.server import Loopback, Raw
from support.sound import chatter, pitch, tone, write_wav
from support.watcher import NAME

import otoscope
from otoscope.core.errors import CallFailed
from otoscope.core.request import ToolCall
from otoscope.media.encode import decode_flac
from otoscope.sealed.client import SealedClient


def hears(request):
    """Right on the three lowest tones."""
    return str(min(220, pitch(otoscope.read_samples(request.audio[0])))) if request.audio else "I do not know"


def sent(model):
    """The requests since the last look, whatever their order."""
    requests, model.requests = model.requests, []
    return sorted((r.text, r.max_tokens, [otoscope.read_samples(a).tobytes() for a in r.audio]) for r in requests)


@pytest.fixture
def model(watcher):
    watcher.answer = hears
    return watcher


def test_a_run_prints_and_stores_the_servers_scores_and_nothing_for_an_item(project, owner, rows, model):
    owner.publish(rows())
    done = owner.run(conditions="audio,blind")
    assert done.status == 0 and "60%" in done.out and "8 submission(s) left" in done.out
    summary = project.summary()
    assert summary["complete"] and "scorer:own-" in summary["signature"]
    assert {name: (each["n"], each["accuracy"]) for name, each in summary["conditions"].items()} == {
        "audio": (20, 0.6),
        "blind": (20, 0),
    }
    assert {path.name for path in Path("out").iterdir()} == {"summary.json", "replies.jsonl", "media", "record"}
    written = b"".join(path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
    assert b"outcome" not in written and owner.token.encode() not in written + (done.out + done.err).encode()
    for command in (["report", "out"], ["compare", "out", "out"]):
        refused = project.otoscope(*command)
        assert (refused.status, refused.out) == (2, "") and project.summary() == summary


def test_empty_replies_spend_no_submission_unless_the_user_says_so(project, owner, rows, model):
    owner.publish(rows())
    model.answer = lambda request: "" if hears(request) == "200" else hears(request)
    done = owner.run()
    assert done.status == 3 and "--submit-empty" in done.err and "10 submission(s) left" in done.out
    done = owner.run("--submit-empty")
    assert done.status == 0 and "9 submission(s) left" in done.out


def test_the_model_is_sent_just_what_the_open_suite_would_send_it(project, owner, rows, model):
    made = [row | {"options": ["200", "210", "220", "230", "240"]} for row in rows()]
    made[0] |= {"clips": [{"label": "Voice:", "start": 0.05, "end": 0.15}], "clips_only": True}
    write_wav("clip1.wav", [tone(210, 0.2, 44100), tone(210, 0.2, 44100) / 2], 44100)
    owner.publish(made)
    conditions = "audio,audio@phone,audio@rotate"
    assert model.run(conditions, out="open").status == 0
    openly = sent(model)
    assert owner.run("--no-cache", conditions=conditions).status == 0 and sent(model) == openly
    for name, sealed in project.summary()["conditions"].items():
        assert 0 < sealed["accuracy"] == project.summary("open")["conditions"][name]["accuracy"] < 1, name


@pytest.mark.parametrize("earlier_release", [False, True])
def test_a_question_with_clips_only_is_served_its_cuts_and_no_times(
    project, owner, rows, model, monkeypatch, earlier_release
):
    write_wav("whole.wav", chatter(0, 3))
    clips = [{"label": "One", "start": 2.125, "end": 2.625}, {"label": "Two", "start": 0.375, "end": 0.625}]
    for module in ("otoscope.conditions.state", "otoscope.sealed.cuts"):
        monkeypatch.setattr(f"{module}.LONG_RECORDING", 2)
    if earlier_release:
        monkeypatch.setattr("otoscope.sealed.sealing.cuts_of", lambda copies, item: copies)
    owner.publish(
        [*rows(), {"audio": "whole.wav", "question": "Same?", "answer": "no", "clips": clips, "clips_only": True}]
    )
    paper = owner.call("suite")[1]
    (question,) = (each for each in paper["questions"] if each.get("clips_only"))
    assert question["clips"] == [{"label": "One", "length": 8000}, {"label": "Two", "length": 4000}]
    lengths = [len(decode_flac(owner.call(f"media/{paper['edition']}/{name}")[1])) for name in paper["media"]]
    assert sorted(lengths) == [3200] * 5 + [12_000]
    assert model.run("audio", out="open").status == 0
    openly = sent(model)
    assert owner.run("--no-cache").status == 0 and sent(model) == openly


def test_video_keeps_its_frames_and_cited_evidence_is_scored(project, owner, model):
    write_film("named-film.mp4", 4, flash=2)
    row = {"video": "named-film.mp4", "answer": "2", "evidence": {"video": [[2, 3]]}}
    owner.publish([row | {"question": f"When is the flash, asks number {at}?"} for at in range(20)])

    def sees(request):
        (second,) = flashes(otoscope.read_pictures(request.video))
        assert request.video.frames == (0, 1, 2, 3) and request.audio and "visual_evidence" in request.text
        return json.dumps({"answer": str(second), "visual_evidence": [{"time": "[00:00,00:03]"}]})

    model.answer = sees
    assert owner.run(conditions="av").status == 0
    scores = project.summary()["conditions"]["av"]
    assert (scores["accuracy"], scores["cg"], scores["bg"]) == (1, 1, 0.4)


def test_nothing_is_submitted_until_all_is_answered_and_a_resume_repeats_nothing(project, owner, rows, model):
    owner.publish(rows(), cap=1)
    trial = owner.run("--limit", 3)
    assert trial.status == 3 and "--limit" in trial.out and len(model.requests) == 3

    def fails_once(request):
        if hears(request) == "210":
            raise CallFailed("no reply")
        return hears(request)

    model.answer = fails_once
    failed = owner.run("--retries", 0)
    assert "Nothing was submitted" in failed.out and "%" not in failed.out
    assert (failed.status, owner.left, project.summary()["conditions"]) == (3, 1, {})
    model.answer = hears
    min(Path("out/media").iterdir()).write_bytes(b"torn")
    assert owner.run().status == 0
    model.requests.clear()
    again = owner.run()
    assert again.status == 0 and "free" in again.err and not model.requests
    assert sum("/media/" in path for path in owner.paths) == 5 + 1


def test_questions_that_a_condition_cannot_cover_are_counted_and_left_out(project, owner, rows, model):
    made = rows(24)
    write_wav("clip5.wav", tone(200, 0.2) * 0)
    owner.publish(made)
    done = owner.run(conditions="audio@phone")
    assert "4 item(s) are left out" in done.out and project.summary()["conditions"]["audio@phone"]["n"] == 20


def test_a_reply_too_long_to_submit_loses_its_thinking_or_is_counted(project, owner, rows, model):
    owner.publish(rows())
    filler = "well " * 5000
    model.answer = lambda r: f"{filler}200" if hears(r) == "200" else f"<think>{filler}</think>{hears(r)}"
    done = owner.run()
    assert "4 item(s) have a reply of over" in done.out and project.summary()["conditions"]["audio"]["accuracy"] == 0.4


@pytest.mark.parametrize("more", [{"tool_calls": (ToolCall("pay"),)}, {"audio": bytes(8)}, {"value": 0.0}])
def test_what_a_reply_holds_beside_its_text_is_counted_as_not_submitted(project, owner, rows, model, more):
    owner.publish(rows())
    model.answer = lambda r: otoscope.Reply(hears(r), **more) if hears(r) == "200" else hears(r)
    assert "4 item(s) have a reply with tool calls, audio or a value; only its text" in owner.run().out


def test_what_cannot_be_scored_is_refused_before_any_call(project, owner, rows, model, monkeypatch):
    owner.publish(rows(), cap=1)
    for conditions in ("oracle", "audio@only-evidence", "audio@no-cited", "audio@burst:evidence", "asr@channels"):
        done = owner.run(conditions=conditions)
        assert done.status == 2 and "withholds" in done.err
    for flags in (["--rules", "mmau"], ["--by", "task"], ["--repeats", 2], ["--dry-run"], ["--skip-faulty"]):
        assert owner.run(*flags).status == 2
    assert not owner.paths
    assert "fewer than 20" in owner.run(conditions="audio@rotate").err
    assert "the access token has 1 left" in owner.run(conditions="audio,blind").err
    assert owner.token not in (done := owner.run(url=f"{owner.url}/?token={owner.token}")).err and done.status == 2
    monkeypatch.setenv("OTOSCOPE_TOKEN", "a-token-that-was-never-issued")
    assert "unknown or revoked" in owner.run().err
    monkeypatch.delenv("OTOSCOPE_TOKEN")
    assert "OTOSCOPE_TOKEN is not set" in owner.run().err and not model.requests


def test_the_token_crosses_no_network_unencrypted(monkeypatch):
    monkeypatch.setenv("OTOSCOPE_TOKEN", "a-token-that-was-never-issued")
    with pytest.raises(otoscope.InputError, match=r"unencrypted.*https"):
        SealedClient("http://suite.test:8750", 1)


def test_replies_to_an_old_edition_get_a_clear_message_and_cost_nothing(project, owner, rows, model):
    owner.publish(rows())
    old = owner.vault.read_bytes()
    owner.seal("--replace")
    new = owner.vault.rename("next.sealed")
    owner.vault.write_bytes(old)

    def replaced_meanwhile(request):
        if "number 7?" in request.text:
            new.replace(owner.vault)
        return "200"

    model.answer = replaced_meanwhile
    done = owner.run()
    assert done.status == 3 and "has replaced" in done.err and owner.left == 10
    again = owner.run()
    assert again.status == 2 and "holds replies to edition" in again.err
    model.answer = hears
    assert owner.run(out="new").status == 0


def test_an_open_runs_folder_is_left_alone_and_python_takes_the_url(project, owner, rows, model):
    owner.publish(rows())
    model.run("audio")
    assert "holds a run on a suite file" in owner.run().err
    run = otoscope.run(owner.url, NAME, out="other", progress=False)
    assert run.complete and run.summary["conditions"]["audio"]["accuracy"] == 0.6 and len(run.replies) == 20


class Misbehaving(Loopback):
    def __init__(self, name, media):
        super().__init__()
        self.name, self.media, self.paths = name, media, []

    def handle(self, method, path, headers, body):
        self.paths.append(path)
        listed = {self.name: {"size": 5, "sha256": hashlib.sha256(b"sound").hexdigest()}}
        questions = [{"id": "1" * 16, "question": "Which?", "audio": self.name}]
        routes = {
            "/v1/suite": Raw(200, {"edition": "0" * 16, "questions": questions, "media": listed}),
            "/v1/allowance": Raw(200, {"left": 1, "submitted": []}),
        }
        return routes.get(path) or self.media(headers)


def test_a_server_cannot_make_the_client_write_elsewhere_fetch_elsewhere_or_print_the_token(
    project, owner, model, serve, monkeypatch
):
    token, name = "a-token-of-a-plausible-length", "2" * 16 + ".flac"
    monkeypatch.setenv("OTOSCOPE_TOKEN", token)
    other = serve(name, lambda headers: Raw(200, "sound"), kind=Misbehaving)
    cases = [
        ("../../escaped.flac", lambda headers: Raw(200, "sound"), "does not answer as"),
        (str(project.folder / "escaped.flac"), lambda headers: Raw(200, "sound"), "does not answer as"),
        (f"{other.origin}/{name}", lambda headers: Raw(200, "sound"), "does not answer as"),
        (name, lambda headers: Raw(302, "", {"Location": other.origin}), "no redirect"),
        (name, lambda headers: Raw(200, "sound and much more"), "unlike the one it listed"),
        (name, lambda headers: Raw(200, "sound", cut=2), "resumes"),
        (name, lambda headers: Raw(403, {"error": headers["Authorization"]}), "[redacted]"),
    ]
    for listed, media, message in cases:
        done = owner.run(url=serve(listed, media, kind=Misbehaving).origin)
        assert done.status in (2, 3) and message in done.err and token not in done.err
    assert not other.paths and not model.requests and not list(project.folder.rglob("*.flac*"))
