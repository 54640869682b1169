"""Asking for evidence, and testing it by taking it away."""

import json

import numpy as np
import pytest
from support.films import beep_start, flashes, write_film
from support.items import make_item
from support.sound import tone, write_wav

from otoscope import read_pictures, read_samples
from otoscope.conditions.references import clock_in, depends_on_speaker_order

TURNS = [
    {"start": 0.2, "end": 1, "speaker": "x", "text": "hello"},
    {"start": 62.04, "end": 63.5, "speaker": "y", "text": "bye"},
]


def sounding(request):
    """The seconds of the clip that are not silent."""
    return np.flatnonzero(np.abs(read_samples(request.audio[0])).reshape(-1, 16000).max(axis=1)).tolist()


def cite(answer, *spans):
    return json.dumps({"answer": answer, "audio_evidence": spans})


def ten_seconds(project, *rows):
    write_wav(project.folder / "a.wav", tone(300, 10))
    common = {"audio": "a.wav", "answer": "yes", "evidence": {"audio": [[4, 6]]}}
    project.write("suite.jsonl", [common | {"id": row["question"]} | row for row in rows])


def test_an_audio_item_is_asked_for_evidence_on_request_and_scored_on_audio_alone(project, watcher):
    ten_seconds(project, {"question": "Q", "level": "1"})
    watcher.reset(lambda request: cite("yes", [5, 7], [9, 8], [9, 500]))
    watcher.run("audio")
    assert "evidence" not in watcher.requests[0].text and "cg" not in project.rows()[0]
    done = watcher.run("audio", "--evidence")
    assert "audio_evidence" in watcher.requests[1].text and "visual" not in watcher.requests[1].text
    (row,), audio = project.rows(), project.summary()["conditions"]["audio"]
    assert (row["cg"], row["bg"], row["bad_intervals"], row["cited"]["audio"]) == (1, 0.25, 2, [[5, 7], [9, 10]])
    assert (audio["cg"], audio["bg"], audio["by"]["level"]["1"]["mean_iou"]) == (1, 0.25, 0.25)
    assert audio["iou_at"]["0.3"]["value"] == 0 and audio["bg_ci95"][1] > 0.25 and "B.G." in done.out


@pytest.mark.parametrize(
    ("question", "more", "line"),
    [
        ("Who is it?", [], "Speaker 2: bye"),
        ("Who speaks from 62.0 to 63.5 seconds?", [], "[62.0-63.5 s] Speaker 2: bye"),
        ("Who speaks at 01:02?", [], "[01:02-01:04] Speaker 2: bye"),
        ("Who is it?", ["--evidence"], "[01:02-01:04] Speaker 2: bye"),
    ],
)
def test_a_transcript_shows_times_where_they_are_needed(project, watcher, question, more, line):
    project.write("suite.jsonl", [{"question": question, "answer": "x", "transcript": TURNS}])
    watcher.run("oracle,oracle@plain", *more)
    timed, plain = watcher.requests
    assert line in timed.text.splitlines() and "hello bye" in plain.text.splitlines()


@pytest.mark.parametrize(
    ("question", "names_time", "order"),
    [
        ("What is the first name of the caller?", False, False),
        ("What is the first name of the second person to speak?", False, True),
        ("Who spoke last?", False, True),
        ("Is it open at 9:30 am?", False, False),
        ("What is said in the first ten seconds?", True, False),
        ("第二位说话人想做什么？", False, True),
        ("第3.5秒说话的是谁？", True, False),
    ],
)
def test_what_a_question_points_at(question, names_time, order):
    item = make_item(id="a", question=question, answer="x")
    assert (bool(clock_in(item)), depends_on_speaker_order(item)) == (names_time, order)


def test_masks_keep_the_timeline_and_spare_voice_samples(project, watcher):
    ten_seconds(project, {"question": "Q", "clips": [{"label": "Voice:", "start": 0, "end": 5}]})
    watcher.run("audio@only-evidence,audio@no-evidence")
    heard = [
        [np.abs(read_samples(clip)).reshape(-1, 16000).max(axis=1) > 0 for clip in r.audio] for r in watcher.requests
    ]
    assert all(sample.all() for sample, _ in heard)
    assert sorted(np.flatnonzero(whole).tolist() for _, whole in heard) == [[0, 1, 2, 3, 6, 7, 8, 9], [4, 5]]


def test_each_modality_is_masked_by_its_own_intervals(project, watcher):
    write_film(project.folder / "a.mp4", 8, flash=2)
    evidence = {"audio": [[5, 6]], "video": [[2, 3.5]]}
    project.write("suite.jsonl", [{"video": "a.mp4", "question": "Q", "answer": "yes", "evidence": evidence}])
    for condition, lit, beep in (("av@only-evidence", [2, 3], None), ("av@no-evidence", [0, 1, 4, 5, 6, 7], 2)):
        watcher.run(condition)
        video = watcher.requests[-1].video
        assert [at for at, picture in enumerate(read_pictures(video)) if picture.max() > 20] == lit
        assert flashes(read_pictures(video)) == ([] if beep else [2])
        assert beep_start(read_samples(video.sound)) == (beep and pytest.approx(beep, abs=0.05))
    assert "visual_evidence" in watcher.requests[-1].text


def test_the_report_says_what_was_not_found_and_what_needs_no_evidence(project, watcher):
    ten_seconds(
        project, *({"question": name} for name in ("distracted", "guesses", "listens", "Is it the first speaker?"))
    )

    def answer(request):
        heard = sounding(request)
        right = {"distracted": heard == [4, 5], "guesses": True}.get(request.text.split()[-1], 4 in heard)
        return "yes" if right else "no"

    watcher.reset(answer)
    done = watcher.run("audio,audio@only-evidence,audio@no-evidence")
    found = project.summary()["ablations"]["audio"]
    assert found["not_found"]["ids"] == ["distracted"]
    assert (found["without_evidence"]["ids"], found["without_evidence"]["n"]) == (["guesses"], 3)
    assert "order of speakers" in project.results()["Is it the first speaker?", "audio@only-evidence"]["reason"]
    assert "evidence not found" in done.out


def test_a_citation_is_hidden_beside_a_random_mask_of_equal_length(project, watcher):
    ten_seconds(project, *({"question": name} for name in ("faithful", "decorative", "silent")))

    def answer(request):
        name = request.text.split()[-1]
        if name == "silent":
            return "yes"
        return cite("yes" if name == "decorative" or 4 in sounding(request) else "no", [4, 5], [4.5, 7])

    watcher.reset(answer)
    watcher.run("audio@no-cited")
    assert list(project.summary()["conditions"]) == ["audio@no-cited", "audio", "audio@random-mask"]
    assert len(watcher.requests) == 3 + 2 + 2
    whole = read_samples(next(r.audio[0] for r in watcher.requests if r.audio[0].path.name == "a.wav"))
    masks = [read_samples(r.audio[0]) != whole for r in watcher.requests if "faithful" in r.text]
    _, control, cited = sorted(masks, key=lambda mask: (mask.any(), mask[4 * 16000 : 7 * 16000].sum()))
    assert control.sum() == pytest.approx(cited.sum(), abs=50) and not (control & cited).any()
    found = project.summary()["ablations"]["audio"]
    assert (found["rests_on_citation"]["ids"], found["citation_effect"]["value"]) == (["faithful"], 0.5)
    assert project.results()["silent", "audio@no-cited"]["reason"] == "the model cited no usable time interval"


@pytest.mark.parametrize(
    "name", ["oracle@no-evidence", "video@noise:5", "audio@noise", "audio@speed:9", "audio@loud", "audio@phone:1"]
)
def test_a_modifier_that_cannot_act_is_bad_usage(project, watcher, name):
    project.tones(1)
    assert watcher.run(name).status == 2


def test_a_short_turn_is_never_shown_as_an_empty_interval(project, watcher):
    project.write(
        "suite.jsonl", [{"question": "Q", "answer": "x", "transcript": [{"start": 12.8, "end": 13.3, "text": "hi"}]}]
    )
    watcher.run("oracle", "--evidence")
    assert "[00:13-00:14] hi" in watcher.requests[0].text
