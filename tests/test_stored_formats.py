"""What an earlier version stored still opens. The files in `stored/` are never made again, only added to."""

import json
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from recorded.page import reviewing
from recorded.wire import Wire

import otoscope

COMMAND = ["run", "suite.jsonl", "--model", "python:stored_model:answer", "--conditions", "oracle,blind", "--out"]


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").glob("v*")), ids=lambda path: path.name)
def version(request):
    return request.param


@pytest.fixture
def stored(version, project):
    shutil.copytree(version, project.folder, dirs_exist_ok=True)


def test_a_run_folder_gives_its_results(project, stored):
    assert project.otoscope("report", "run").status == 0
    assert [row["outcome"] for row in project.rows("run")] == ["correct", "wrong", "correct", "correct"]


@pytest.mark.parametrize(("out", "source"), [("run", "4 already in the folder"), ("new", "4 cached")])
def test_stored_replies_are_not_asked_for_again(project, stored, out, source):
    done = project.otoscope(*COMMAND, out)
    assert done.status == 0 and source in done.err


@pytest.fixture
def unpack(project, version):
    """Makes one of the version's folders, with its cache, the working folder."""
    return lambda name: shutil.copytree(version / name, project.folder, dirs_exist_ok=True)


def lines(name):
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]


def contents(*patterns):
    return {path: path.read_bytes() for pattern in patterns for path in Path().glob(pattern) if path.is_file()}


def assert_kept(before, now, *, but=()):
    """Rows may have gained keys since, and lost nothing."""
    for old, new in zip(before, now, strict=True):
        names = old.keys() - but
        if "own_rules" in names:
            assert_kept([old["own_rules"]], [new["own_rules"]])
            names.remove("own_rules")
        assert {name: new.get(name) for name in names} == {name: old[name] for name in names}


@pytest.mark.parametrize("run", ["run", "predicted"])
def test_every_field_of_an_item_and_an_attempt_is_read(project, unpack, run):
    unpack("every-field")
    before = project.rows(run)
    Path(run, "results.jsonl").unlink()
    assert project.otoscope("report", run).status == (3 if run == "run" else 0)
    assert_kept(before, project.rows(run))


def test_a_moved_run_keeps_its_settings_repeats_and_recordings(project, unpack):
    unpack("every-field")
    media = contents("run/media/*")
    project.otoscope("report", "run")
    summary, page = project.summary("run"), Path("run/report.html").read_text("utf-8")
    assert (summary["weights"], summary["settings"]["system"]) == ({"knowledge": 3}, "Be brief.")
    assert summary["conditions"]["audio"]["spot_check"]["reviewers"] == ["ada"]
    assert len(project.rows("run", "variants.jsonl")) == len(project.rows("run"))
    assert contents("run/media/*") == media and all(path.name in page for path in media)


@pytest.mark.parametrize(("out", "unused"), [("run", " 0 cached"), ("new", " 0 already in the folder")])
def test_replies_to_sound_and_video_are_not_asked_for_again(project, unpack, out, unused):
    unpack("every-field")
    before = project.rows("run")
    done = project.otoscope("run", "--config", "run.toml", "--out", out)
    assert "Requests: 0 answered now" in done.err and unused in done.err
    # A spot check stays with its folder.
    checked = ("spot_checks", "rules_outcome", "outcome", "cg", "bg", "iou") if out == "new" else ()
    # What failed is asked again, and its error now names the line too.
    after = json.loads(re.sub(r", at stored_models\.py line \d+", "", json.dumps(project.rows(out))))
    assert_kept(before, after, but=("bertscore", *checked))


@pytest.mark.skipif(not (find_spec("torch") and find_spec("transformers")), reason="needs the extra bertscore")
def test_cached_bertscores_are_found(project, unpack):
    unpack("every-field")
    before, replies = project.rows("run"), contents("cache/*/replies/*/*")
    project.otoscope("run", "--config", "run.toml", "--bertscore", "encoder#1", "--out", "new")
    assert [row.get("bertscore") for row in project.rows("new")] == [row.get("bertscore") for row in before]
    assert contents("cache/*/replies/*/*") == replies


def test_a_request_that_a_server_found_too_long_is_not_sent_again(project, unpack, serve, monkeypatch):
    unpack("served")
    wire = serve(monkeypatch, kind=Wire)
    model = ("--model", "openai:stand-in", "--base-url", "http://chat.test/v1")
    assert project.otoscope("run", "suite.jsonl", *model, "--out", "run").status == 0
    (row,) = project.rows("run")
    assert (row["outcome"], row["windows"], wire.requests) == ("correct", 3, [])


def test_a_voiced_suite_is_built_again_from_cached_speech(project, unpack, serve, monkeypatch):
    unpack("served")
    wire, before = serve(monkeypatch, kind=Wire), lines("voiced/suite.jsonl")
    voice = ("--tts", "openai:tts", "--base-url", "http://speech.test/v1", "--codec", "flac")
    done = project.otoscope("build", "synth", "scripts.toml", *voice, "--out", "voiced")
    assert (done.status, wire.requests) == (0, []) and "0 voiced now, 1 cached" in done.err
    assert_kept(before, lines("voiced/suite.jsonl"))


def test_a_review_goes_on_with_its_votes_notes_and_drafts(project, unpack):
    unpack("reviewed")
    with reviewing(project, "suite.jsonl", "--reviewer", "ada") as page:
        tasks = {task.get("id"): task for task in page.tasks()}
    (edit,) = tasks["edited"]["history"]
    assert (edit["note"], edit["was_form"]["answer"]) == ("misheard", "Jack")
    assert tasks["drafted"]["draft"]["form"]["answer"] == "Jo"
    assert tasks["drafted"]["draft"]["version"] == tasks["drafted"]["version"]
    assert "1 unreviewed, 2 accepted, 1 edited, 1 disputed\n" in page.ended.out
    assert "suite.rejected.jsonl: 1\n" in page.ended.out
    assert "agreement 50.0%" in page.ended.out


def test_a_review_journal_is_applied_to_the_suite_generated_anew(project, unpack):
    unpack("reviewed")
    kept, rejected = lines("suite.jsonl"), lines("suite.rejected.jsonl")
    project.write("suite.jsonl", [*lines("generated.jsonl"), kept[-1]])
    Path("suite.rejected.jsonl").unlink()
    with reviewing(project, "suite.jsonl", "--reviewer", "ada"):
        assert (lines("suite.jsonl"), lines("suite.rejected.jsonl")) == (kept, rejected)


def test_a_human_baseline_keeps_its_answers(project, unpack):
    unpack("reviewed")
    with reviewing(project, "suite.jsonl", "--reviewer", "cy", "--baseline", "people") as page:
        assert [task["form"]["text"] for task in page.tasks()] == ["Jack"] * 5
    assert page.ended.status == 0
    assert [row["outcome"] for row in project.rows("people")] == ["correct", "wrong", "correct", "correct", "wrong"]


def test_a_human_baseline_compares_with_a_new_run(project, unpack):
    unpack("reviewed")
    otoscope.run("suite.jsonl", model=lambda request: "?", conditions="audio", out="model", progress=False)
    (gap,) = otoscope.compare("model", "people").summary["differences"]
    assert (gap["n"], gap["value"]) == (5, 0.6)


def test_annotations_are_taken_for_unedited_and_need_no_recogniser(project, unpack):
    unpack("annotated")
    before = contents("notes/**/*.json*")
    done = project.otoscope("build", "annotate", "calls", "--out", "notes", "--asr", "python:stored_recogniser:hear")
    assert done.status == 0 and "edited" not in done.out + done.err
    assert contents("notes/**/*.json*") == before


def test_a_stored_suite_is_built_again_around_its_reviewed_rows(project, unpack):
    unpack("annotated")
    reviewed, deleted, *untouched = lines("suite.jsonl")
    reviewed["tags"]["review"] = "accepted"
    project.write("suite.jsonl", [reviewed, *untouched])
    done = project.otoscope("build", "questions", "notes", "--out", "suite.jsonl", "--unbalanced")
    assert done.status == 0 and "1 kept as edited or reviewed" in done.out
    rows = lines("suite.jsonl")
    assert reviewed in rows and len(rows) > 1 and deleted["id"] not in {row["id"] for row in rows}


@pytest.fixture
def sealed(unpack, monkeypatch):
    """Forty items are held out and two are in the sample. The token's holder has made one of three submissions."""
    unpack("held-out")
    monkeypatch.setenv("OTOSCOPE_PASSPHRASE", "four words of nonsense")
    monkeypatch.setenv("OTOSCOPE_TOKEN", Path("token.txt").read_text().strip())


def test_a_sealed_suite_opens_whole(project, sealed):
    assert project.otoscope("build", "seal", "sealed", "--open", "--out", "opened").status == 0
    items = otoscope.load_suite("opened/suite.jsonl").items
    assert {item.id: item.answer for item in items} == {f"q{n}": "Jack" if n % 5 < 3 else "Jill" for n in range(40)}
    assert all(item.transcript and item.evidence.audio and item.tags["task"] for item in items)
    for suite, count in (("opened", 40), ("sealed-sample", 2)):
        assert f"{count} items read, 0 problems" in project.otoscope("check", f"{suite}/suite.jsonl").out


def test_a_sealed_suite_is_served_to_its_old_token_and_its_run_resumes(project, sealed):
    before, replies = project.summary("run")["conditions"], contents("run/record/calls.jsonl", "run/media/*")
    with project.start("serve", "sealed", "--port", 0) as server:
        try:
            run = ("run", server.stdout.readline().split()[-1], "--model", "python:stored_guesser:answer", "--out")
            resumed = project.otoscope(*run, "run")
            assert resumed.status == 0 and "as before, and so free" in resumed.err
            assert project.otoscope(*run, "new").status == 0
        finally:
            server.kill()
    assert project.summary("run")["conditions"] == project.summary("new")["conditions"] == before
    assert contents("run/record/calls.jsonl", "run/media/*") == replies
    accounts = project.otoscope("serve", "sealed", "--tokens").out.splitlines()[-2:]
    assert [line.split() for line in accounts] == [["ada", "1", "3"], ["bo", "0", "10", "revoked"]]
    assert "only the server's scores" in project.otoscope("report", "run").err
