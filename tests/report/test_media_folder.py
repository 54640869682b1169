"""The recordings beside the report, and the report without them."""

import numpy as np
import pytest
from support.films import open_mp4, write_film
from support.project import hears_pitch
from support.server import Raw
from support.sound import tone, write_encoded, write_wav

from otoscope.core.request import Reply
from otoscope.media.decode import decode
from otoscope.media.frames import prepare_frames
from otoscope.media.untagged import has_tags
from otoscope.review.recordings import Library, MediaFiles
from otoscope.storage.cache import Cache

ROW = {"id": "a", "question": "Q", "answer": "yes"}


def copies(project):
    return {path.name: path.read_bytes() for path in project.folder.glob("out/media/*")}


def page(project):
    return (project.folder / "out/report.html").read_text("utf-8")


@pytest.fixture
def original(project, watcher):
    """The bytes of the one recording of a finished run."""
    project.tones(1)
    watcher.run("audio")
    return (project.folder / "clip0.wav").read_bytes()


def test_changed_sound_is_kept_as_it_was_sent_within_a_limit_and_not_under_no_media(project, watcher, monkeypatch):
    project.tones(2)
    watcher.run("audio@noise:5")
    changed = sorted(project.folder.glob("out/media/*-changed.flac"))
    sent = {request.audio[0].digest for request in watcher.requests}
    assert {decode(path, Cache.default()).audio.digest for path in changed} == sent and len(sent) == 2
    monkeypatch.setattr("otoscope.report.html.changed_sound.MOST_SECONDS", project.rows()[0]["seconds"])
    project.otoscope("report", "out")
    assert [path.exists() for path in changed].count(True) == 1 and '"sound":false' in page(project)
    project.otoscope("report", "out", "--no-media")
    assert copies(project) == {}


def test_a_playable_file_is_copied_as_it_is_and_only_once(project, watcher, original, monkeypatch):
    ((name, content),) = copies(project).items()
    assert content == original and "clip0" not in name and f"media/{name}" in page(project)
    assert str(project.folder) not in page(project)
    monkeypatch.setattr("otoscope.report.html.media.media_digest", None)
    monkeypatch.setattr("otoscope.report.html.media.for_a_browser", None)
    assert watcher.run("audio").status == 0 and list(copies(project)) == [name]


def test_only_what_browsers_do_not_play_is_converted(project, scored):
    write_encoded(project.folder / "law.wav", tone(300, 1, 8000), 8000, "pcm_mulaw")
    film = write_film(project.folder / "a.mp4", 2).read_bytes()
    (project.folder / "notes.wav").write_text("not a recording")
    files = [{"audio": "law.wav"}, {"audio": "a.mp4"}, {"video": "a.mp4"}, {"audio": "notes.wav"}, {"audio": "no.wav"}]
    scored([ROW | each | {"id": n} for n, each in enumerate(files)], {"audio": dict.fromkeys(range(5), "yes")})
    assert sorted(name.rpartition("-")[2] for name in copies(project)) == ["sound.flac", "sound.flac", "video.mp4"]
    (copy,) = (content for name, content in copies(project).items() if name.endswith("mp4"))
    assert all(map(np.array_equal, open_mp4(copy), open_mp4(film)))
    assert '"absent":"unreadable"' in page(project) and '"absent":"missing"' in page(project)


def test_the_scored_recording_stays_when_the_original_is_edited_or_gone(project, original):
    for change in (lambda path: write_wav(path, tone(900)), lambda path: path.unlink()):
        change(project.folder / "clip0.wav")
        project.otoscope("report", "out")
        assert list(copies(project).values()) == [original] and '"absent"' not in page(project)


def test_an_edited_recording_is_never_copied_as_the_scored_one(project, original):
    project.otoscope("report", "out", "--no-media")
    write_wav(project.folder / "clip0.wav", tone(900))
    project.otoscope("report", "out", "--media")
    assert copies(project) == {} and '"absent":"edited"' in page(project)
    (project.folder / "clip0.wav").write_bytes(original)
    project.otoscope("report", "out")
    assert list(copies(project).values()) == [original]


def test_nor_is_one_that_was_edited_during_the_run(project, watcher):
    project.tones(1)
    watcher.reset(lambda request: write_wav(project.folder / "clip0.wav", tone(900)).name)
    watcher.run("audio")
    assert copies(project) == {} and '"absent":"edited"' in page(project)


def test_stale_copies_go_and_the_users_files_stay(project, watcher, original):
    theirs = {"0123456789abcdef0123.wav": b"theirs", "otoscope-notes.txt": b"theirs too"}
    for name, content in theirs.items():
        (project.folder / "out/media" / name).write_bytes(content)
    edited = write_wav(project.folder / "clip0.wav", tone(900)).read_bytes()
    watcher.run("audio")
    assert set(copies(project).values()) == {edited, *theirs.values()}
    watcher.run("audio", "--no-media")
    assert copies(project) == theirs


def test_a_copy_that_the_suite_names_is_the_users(project, watcher, original):
    (name,) = copies(project)
    project.write("suite.jsonl", [ROW | {"audio": f"out/media/{name}"}])
    watcher.run("audio", "--no-media")
    assert copies(project) == {name: original}


def test_no_media_leaves_figures_only_and_is_remembered(project, serve):
    secret = {"question": "SECRET question", "transcript": "SECRET is 1", "asr_transcript": "SECRET heard"}
    project.write("suite.jsonl", [row | secret for row in project.tone_rows(2)])
    refusal = Raw(400, '{"error": {"message": "cannot read SECRET"}}')
    server = serve(lambda call: f"SECRET {hears_pitch(call)}" if call.audio else refusal)
    project.run(server, "--system", "SECRET system", conditions="audio,oracle,asr")
    project.otoscope("report", "out", "--export", "md,csv")
    assert "cannot read SECRET" in page(project) and copies(project)
    for flags in (["--no-media"], []):
        assert project.otoscope("report", "out", *flags).status == 3
        assert not (project.folder / "out/media").exists()
        assert "SECRET" not in page(project) and "<script" not in page(project) and "Incomplete" in page(project)
    assert "SECRET" in (project.folder / "out/results.jsonl").read_text()


def test_no_media_withholds_warnings_and_the_names_of_faulty_recordings(project, watcher):
    (project.folder / "SECRET-caller.wav").write_bytes(b"torn")
    project.write("suite.jsonl", [*project.tone_rows(2), ROW | {"audio": "SECRET-caller.wav"}])
    watcher.answer = lambda request: Reply("200", warning="the server blocked SECRET words")
    watcher.run("audio", "--skip-faulty")
    assert "blocked SECRET" in page(project) and "SECRET-caller" in page(project)
    project.otoscope("report", "out", "--no-media")
    assert "SECRET" not in page(project) and "2 warning(s)" in page(project) and "1 skipped" in page(project)


def test_no_media_takes_replies_out_of_earlier_exports(project, scored):
    row = ROW | {"options": ["yes", "no"], "tier": "1"}
    scored([row], {"audio": {"a": "But SECRET says yes"}}, "--rules", "msu-bench")
    for flags, quoted in ((["--export", "csv"], True), (["--no-media"], False)):
        project.otoscope("report", "out", *flags)
        shared = [*project.folder.glob("out/export/*"), project.folder / "out/report.html"]
        assert sum(b"SECRET" in path.read_bytes() for path in shared) == 2 * quoted


def test_no_media_keeps_the_only_copy_of_a_recording(project, original):
    (project.folder / "clip0.wav").unlink()
    assert "only copies" in project.otoscope("report", "out", "--no-media").err
    assert list(copies(project).values()) == [original] and "media/" not in page(project)
    (project.folder / "out/record/report.json").unlink()
    project.otoscope("report", "out")
    assert list(copies(project).values()) == [original]


def test_no_tag_goes_with_a_recording(project, scored):
    tags = {"title": "SECRET", "artist": "SECRET", "location": "+48.8577+002.2950/"}
    codecs = {"wav": "pcm_s16le", "flac": "flac", "mp3": "libmp3lame", "opus": "libopus", "m4a": "aac"}
    files = [write_encoded(project.folder / f"a.{kind}", tone(300), 16000, codecs[kind], **tags) for kind in codecs]
    film = write_film(project.folder / "a.mp4", 2, rotation=90, tags=tags)
    rows = [*({"audio": path.name} for path in files), {"video": film.name}]
    scored([ROW | each | {"id": n} for n, each in enumerate(rows)], {"audio": dict.fromkeys(range(6), "yes")})
    library = Library(Cache.default())
    sources = [MediaFiles(files[0], None), MediaFiles(None, film)]
    reviewed = [track.path for each in sources for track in library.open(library.add(each)).tracks.values()]
    shared = [*project.folder.glob("out/media/*"), *reviewed]
    assert len(shared) == 8 and all(b"SECRET" in path.read_bytes() for path in (*files, film))
    assert not any(b"SECRET" in path.read_bytes() or b"loci" in path.read_bytes() or has_tags(path) for path in shared)
    sounds = {decode(path, Cache.default()).audio.seconds for path in shared}
    assert sounds == {decode(path, Cache.default()).audio.seconds for path in (*files, film)}
    # As an earlier release left it, in a folder whose originals are elsewhere.
    (copy,) = project.folder.glob("out/media/*.mp4")
    frames = prepare_frames(film, Cache.default()).digest
    film.replace(copy)
    project.otoscope("report", "out")
    assert b"SECRET" not in copy.read_bytes() and prepare_frames(copy, Cache.default()).digest == frames


def test_a_wav_file_is_copied_as_it_is_unless_something_follows_its_samples(project, serve):
    rows = project.tone_rows(2, 0.2)
    bare, tagged = (project.folder / row["audio"] for row in rows)
    tagged.write_bytes(tagged.read_bytes() + b"LIST\x12\0\0\0INFOIART\x06\0\0\0Novak\0")
    project.write("suite.jsonl", rows)
    assert project.run(serve()).status == 0
    copies = [path.read_bytes() for path in project.folder.glob("out/media/*")]
    assert len(copies) == 2 and bare.read_bytes() in copies and not any(b"Novak" in each for each in copies)
