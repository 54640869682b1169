"""Rows that use a stretch of a longer file, from the suite to the report."""

import json

import numpy as np
import pytest
from support.films import beep_start, flashes, write_film
from support.sound import pitch, tone, write_wav

import otoscope
from otoscope import read_pictures, read_samples
from otoscope.core.span import Span
from otoscope.media.decode import decode
from otoscope.review.recordings import Library, MediaFiles
from otoscope.review.state.form import Form, Marks, filled
from otoscope.runs.formats.items import StoredItem
from otoscope.storage.cache import Cache
from otoscope.suites.read import read_suite
from otoscope.suites.write import write_suite

TURNS = [{"start": 2 * at, "end": 2 * at + 2.1, "text": text} for at, text in enumerate(["early", "a b c d", "late"])]
ROW = {"audio": "long.wav", "audio_start": "0:02", "audio_end": 4, "question": "Q", "answer": "yes"}


@pytest.fixture
def suite(project):
    write_wav(project.folder / "long.wav", np.concatenate([tone(hertz, 2) for hertz in (300, 500, 700)]))
    (project.folder / "long.txt").write_text("all that was said")
    return lambda *rows: project.folder / project.write("suite.jsonl", [ROW | row for row in rows])


def test_only_the_stretch_is_heard_read_cited_and_played(project, watcher, suite):
    path = suite({"id": "a", "transcript": TURNS, "evidence": "2.5-3"})
    watcher.reset(lambda request: json.dumps({"answer": "yes", "audio_evidence": [[0.5, 1]]}))
    assert watcher.run("audio,oracle,audio@no-evidence", "--evidence").status == 0
    masked, plain = sorted((read_samples(each.audio[0]) for each in watcher.requests if each.audio), key=np.std)
    assert (len(plain), pitch(plain)) == (32000, 500) and not masked[8000:16000].any() and masked[16000:].any()
    (read,) = (each.text for each in watcher.requests if not each.audio)
    assert "a b c d" in read and "early" not in read and "late" not in read
    assert project.results()["a", "audio"]["iou"] == 1
    (copy,) = project.folder.glob("out/media/*-sound.*")
    library = Library(Cache.default())
    reviewed = library.open(library.add(MediaFiles.of(read_suite(path)[0]))).tracks["sound"].path
    assert all(np.array_equal(read_samples(decode(each, Cache.default()).audio), plain) for each in (copy, reviewed))


def test_a_video_is_cut_with_its_sound(project, watcher, suite):
    write_film(project.folder / "a.mp4", 6, flash=3)
    suite({"audio": None, "video": "a.mp4", "audio_end": None})
    watcher.run("av")
    video = watcher.requests[0].video
    assert flashes(read_pictures(video)) == [1] and len(video.frames) == 4
    assert beep_start(read_samples(video.sound)) == pytest.approx(1, abs=0.02)


def test_stretches_are_items_of_their_own_and_survive_writing(project, suite):
    shared = {"transcript": TURNS, "evidence": "3.1-3.7", "clips": [{"label": "A", "start": 3, "end": 4}]}
    items = read_suite(suite(shared, shared | {"audio_start": 3, "audio_end": None})).items
    assert items[0].id != items[1].id and "-" not in items[1].id
    assert (items[1].transcript.words, items[1].evidence.audio) == ("c d late", (Span(0.1, 0.7),))
    write_suite(project.folder / "again.jsonl", items)
    assert read_suite(project.folder / "again.jsonl").items == items
    assert tuple(StoredItem.of(item).load() for item in items) == items


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"audio_end": 1}, "not after audio_start"),
        ({"audio_end": "1:75"}, "no time"),
        ({"audio_start": "about 2"}, "no time"),
        ({"audio_start": 2000, "audio_end": 4000}, "lasts 6.0 s"),
        ({"audio_end": 8}, "lasts 6.0 s"),
        ({"evidence": "0.5-1"}, "start of the file"),
        ({"transcript": [{"start": 0, "end": 1.9, "text": "a"}]}, "start of the file"),
        ({"transcript": "long.txt"}, "no times"),
        ({"transcript": "many words " * 40}, "no times"),
    ],
)
def test_times_that_do_not_fit_are_refused(suite, row, cause):
    assert [cause in problem.message for problem in otoscope.check(suite(row)) if not problem.warning] == [True]


def test_a_transcript_of_more_than_the_recording_is_refused_until_it_is_cut(suite):
    def warnings(start, **row):
        turns = [*TURNS, {"start": start, "end": start + 2, "text": "never recorded"}]
        row = {"audio_start": None, "audio_end": None, "transcript": turns} | row
        return [problem.warning for problem in otoscope.check(suite(row)) if "goes on" in problem.message]

    assert (warnings(90), warnings(8), warnings(90, audio_end=6)) == ([False], [True], [])


def test_words_and_dates_in_those_columns_stay_tags(suite):
    (item,) = read_suite(suite({"audio_start": "2024-03-01 09:00", "audio_end": "hung up"})).items
    assert item.excerpt is None and item.tags == {"audio_start": "2024-03-01 09:00", "audio_end": "hung up"}


def test_evidence_that_is_marked_in_review_is_saved_in_the_files_time(suite):
    (item,) = read_suite(suite({})).items
    form = Form.of(item).model_copy(update={"evidence": Marks(audio=[(0.5, 1)])})
    assert filled(ROW, item, form)["evidence"] == {"audio": [[2.5, 3]]}
