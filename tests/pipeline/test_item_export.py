"""Items on their way into training data, and the disk that many runs take."""

import os
import shutil

import pytest
from support.project import hears_pitch
from support.sound import pitch, tone, write_wav

import otoscope


@pytest.fixture
def exported(project, serve):
    """Four items with one short question, of which q2 and q3 fail and are exported. q3 is a stretch, with options."""
    rows = project.tone_rows(4, 1)
    rows[2]["answer"] = "1"
    rows[3] |= {"audio_start": 0.25, "audio_end": 0.75, "options": ["230", "2"], "answer": "B"}
    project.write("suite.jsonl", rows)
    project.run(server := serve(hears_pitch))
    done = project.otoscope("report", "out", "--export", "jsonl,chat", "--where", "outcome=wrong")
    assert done.status == 0 and "can no longer be tested on them" in done.err
    return server


def test_an_export_can_be_moved_and_still_runs_and_warns(project, exported):
    shutil.move("out/export", "moved")
    shutil.rmtree("out")
    for path in project.folder.glob("clip*.wav"):
        path.unlink()
    assert "can no longer be tested on them" in (project.folder / "moved/README.txt").read_text()
    asked, exported.calls = {(call.text, call.files[0]) for call in exported.calls}, []
    again = otoscope.run("moved/suite.jsonl", "openai:m", base_url=exported.url, conditions="audio", out="again")
    assert [row["id"] for row in again.results] == ["q2", "q3"]
    assert {(call.text, call.files[0]) for call in exported.calls} < asked

    chats = [row["messages"] for row in project.rows("moved", "chat.jsonl")]
    assert [assistant["content"][0]["text"] for _, assistant in chats] == ["1", "B"]
    sounds = [{"audio": f"moved/{user['content'][0]['audio']}", "question": "?", "answer": "x"} for user, _ in chats]
    project.write("suite.jsonl", sounds)
    exported.calls.clear()
    project.run(exported, out="sounds")
    assert sorted((pitch(call.audio[0]), len(call.audio[0])) for call in exported.calls) == [(220, 16000), (230, 8000)]


def found(project, corpus, suite="suite.jsonl"):
    done = project.otoscope("build", "overlap", suite, corpus, "--out", "marked.jsonl")
    ids = [item.id for item in otoscope.load_suite("marked.jsonl") if item.tags["overlap_check"] == "found"]
    assert done.status == bool(ids) and all(key in done.out for key in ids)
    return ids


@pytest.mark.parametrize("name", ["suite.jsonl", "chat.jsonl", "messages alone"])
def test_overlap_finds_exactly_the_exported_items_however_short_their_question(project, exported, name):
    project.write(
        "out/export/messages alone", [{"m": row["messages"]} for row in project.rows("out/export", "chat.jsonl")]
    )
    assert found(project, f"out/export/{name}") == ["q2", "q3"]


def test_overlap_reads_a_whole_export_folder(project, exported):
    assert found(project, "out/export") == ["q2", "q3"]


def test_overlap_needs_the_same_recording_and_the_same_question_but_not_the_same_names(project, exported):
    shutil.copy("clip2.wav", "renamed.wav")
    rows = {
        "renamed": {"audio": "renamed.wav"},
        "shorter": {"audio": "clip2.wav", "question": "pitch?"},
        "other-stretch": {"audio": "clip3.wav", "audio_start": 0, "audio_end": 0.5},
    }
    project.write(
        "new.jsonl", [{"id": key, "question": "Which pitch?", "answer": "x"} | row for key, row in rows.items()]
    )
    assert found(project, "out/export/chat.jsonl", "new.jsonl") == ["renamed"]


def test_items_are_found_even_if_their_recordings_had_changed_before_the_export(project, exported):
    shutil.rmtree("out/export")
    shutil.move("clip2.wav", "kept.wav")
    write_wav(project.folder / "clip2.wav", tone(900, 1))
    assert project.otoscope("report", "out", "--export", "chat", "--where", "id=q2").status == 0
    assert found(project, "out/export/chat.jsonl") == []
    shutil.move("kept.wav", "clip2.wav")
    assert found(project, "out/export/chat.jsonl") == ["q2"]


def night(project, watcher, step):
    assert watcher.run("audio,audio@noise:5", "--revision", f"step-{step}", out=f"nightly/{step}").status == 0
    return sorted((project.folder / f"nightly/{step}/media").iterdir())


def test_many_nights_take_the_disk_of_one_set_of_recordings(project, watcher):
    project.tones(2, 0.1)
    first = night(project, watcher, 0)
    contents, files = [path.read_bytes() for path in first], {path.stat().st_ino for path in first}
    assert len(files) == 4 and not files & {path.stat().st_ino for path in project.folder.glob("*.wav")}
    for step in (1, 2):
        assert {path.stat().st_ino for path in night(project, watcher, step)} == files
        shutil.rmtree(project.folder / f"nightly/{step - 1}")
    shutil.rmtree(project.folder / "cache")
    assert [path.read_bytes() for path in sorted((project.folder / "nightly/2/media").iterdir())] == contents


@pytest.mark.parametrize("suite", ["", "calls"])
def test_nights_share_their_recordings_even_if_each_has_a_new_cache(project, watcher, suite):
    project.tones(1, 0.1)
    for step in (1, 2):
        watcher.run("audio,audio@noise:5", out=f"nightly/{step}/{suite}")
        shutil.rmtree(project.folder / "cache")
    assert [path.stat().st_nlink for path in project.folder.rglob("otoscope-*")] == [2] * 4


def test_a_copy_that_was_edited_is_not_passed_on(project, watcher):
    project.tones(1, 0.1)
    first = night(project, watcher, 0)
    contents = [path.read_bytes() for path in first]
    for path in first:
        path.write_bytes(b"edited")
    assert [path.read_bytes() for path in night(project, watcher, 1)] == contents


def test_without_hard_links_each_night_has_its_own_copies(project, watcher, monkeypatch):
    def refuse(*_):
        raise PermissionError

    project.tones(1, 0.1)
    first = night(project, watcher, 0)
    monkeypatch.setattr(os, "link", refuse)
    second = night(project, watcher, 1)
    assert [(path.read_bytes(), 1) for path in first] == [(path.read_bytes(), path.stat().st_nlink) for path in second]


def failures(project, *where):
    done = project.otoscope("report", "out", "--export", "jsonl", *(f"--where={term}" for term in where))
    return done, done.status == 0 and project.rows("out/export", "suite.jsonl")


def test_the_failures_are_never_those_without_the_recording(project, watcher):
    project.write("suite.jsonl", [row | {"answer": "200"} for row in project.tone_rows(3, 0.1)])
    replies = iter(["200", "1", ""])
    watcher.reset(lambda request: next(replies) if request.audio else "1")
    watcher.run("blind,audio@noise:30")
    outcomes = {row["outcome"]: row["id"] for row in project.rows() if row["condition"] != "blind"}
    done, rows = failures(project, "outcome=wrong")
    assert [row["id"] for row in rows] == [outcomes["wrong"]]
    assert "under audio@noise:30" in done.err and "--where outcome=unreadable" in done.err


def test_the_condition_must_be_named_where_none_is_the_model_in_use(project, watcher):
    project.tones(2, 0.1)
    watcher.reset(lambda request: "1" if request.audio else "200")
    watcher.run("audio@noise:0,oracle")
    done, _ = failures(project, "outcome=wrong")
    assert done.status == 2 and "audio@noise:0, oracle" in done.err
    assert [row["id"] for row in failures(project, "outcome=wrong", "condition=oracle")[1]] == ["q1"]


def test_an_export_keeps_a_weight_from_another_row_and_tells_of_earlier_recordings(project, watcher):
    rows = [row | {"dimension": "pitch"} for row in project.tone_rows(2, 0.1)]
    project.write("suite.jsonl", [rows[0] | {"dimension_weight": 3}, rows[1]])
    watcher.run("audio")
    assert "earlier export" not in failures(project, "id=q0")[0].err
    done, (row,) = failures(project, "id=q1")
    assert row["dimension_weight"] == 3 and "1 of the recordings" in done.err and "earlier export" in done.err
