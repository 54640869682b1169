"""`otoscope build annotate`, and `questions` on what it writes."""

import json
import random
import re
from importlib.resources import files
from itertools import pairwise

import av
import numpy as np
import pytest
from support.films import write_film
from support.server import error
from support.sound import pitch, tone, write_wav
from support.transcription_server import TranscriptionServer

from otoscope import read_samples
from otoscope.media.decode import decode
from otoscope.storage.cache import Cache

LINES = [
    "shall we move the launch to march",
    "i would rather wait until testing ends",
    "our budget is only three thousand pounds",
    "somebody should ring the printers this afternoon",
]
SRT = "".join(
    f"{at + 1}\n00:00:{4 * at:02},500 --> 00:00:{4 * at + 3:02},000\n{line}\n\n" for at, line in enumerate(LINES)
)


@pytest.fixture
def calls(project):
    (project.folder / "calls").mkdir()
    return project.folder / "calls"


def annotate(project, *more):
    return project.otoscope("build", "annotate", "calls", "--out", "notes", *more)


def record(project, name="a"):
    return json.loads((project.folder / f"notes/{name}.annotation.json").read_bytes())


def turns(project, name="a"):
    return json.loads((project.folder / "notes" / record(project, name)["transcript"]).read_bytes())


def questions(project, *more):
    done = project.otoscope("build", "questions", "notes", "--out", "suite.jsonl", *more)
    assert done.status == 0, done.err
    assert project.otoscope("check", "suite.jsonl").status == 0
    return project.rows(".", "suite.jsonl")


def rttm(spans):
    return "".join(f"SPEAKER a 1 {start} {end - start} <NA> <NA> {who} <NA> <NA>\n" for who, start, end in spans)


def subtitled(calls):
    write_wav(calls / "a.wav", tone(300, 17))
    (calls / "a.srt").write_text(SRT)


def sound(path):
    return read_samples(decode(path, Cache.default()).audio)


def two_voices():
    """Left and right take turns, ten seconds apart."""
    channels = np.zeros((2, 40 * 16000))
    for at in range(4):
        speech = sound(files("otoscope") / f"data/probe/filler/0{at + 1}.opus")[: 8 * 16000]
        channels[at % 2, at * 160000 + 8000 :][: len(speech)] = speech
    return channels


def test_the_users_transcript_and_labels_are_used_as_they_are(project, calls):
    write_wav(calls / "a.wav", tone(300, 9))
    given = [
        {"speaker": "ann", "start_time": 0.5, "end_time": 3.0, "words": LINES[0], "emotion": "happy"},
        {"speaker": "bob", "start_time": 4.0, "end_time": 4.5, "words": "[noise]"},
    ]
    (calls / "a.seglst.json").write_text(json.dumps(given))
    assert annotate(project).status == 0
    assert turns(project) == [{"session_id": "a"} | turn for turn in given]
    assert record(project).items() >= {"format": 1, "recording": "../calls/a.wav", "words_by": None}.items()
    assert sorted(path.name for path in calls.iterdir()) == ["a.seglst.json", "a.wav"]


def test_the_folder_can_be_its_own_output(project, calls):
    subtitled(calls)
    for _ in range(2):
        assert "1 clip annotated\n" in project.otoscope("build", "annotate", "calls", "--out", "calls").out
    assert (calls / "a.srt").read_text() == SRT


def test_an_rttm_gives_speakers_except_to_a_cue_that_two_share(project, calls):
    subtitled(calls)
    spans = [("x", 0.5, 3), ("y", 4.5, 7), ("x", 8.5, 10), ("y", 10, 11), ("y", 12.5, 15), ("z", 15.5, 16.5)]
    (calls / "a.rttm").write_text(rttm(spans))
    assert annotate(project).status == 0
    assert [turn.get("speaker") for turn in turns(project) if turn["words"] in LINES] == ["x", "y", None, "y"]
    assert turns(project)[-1].items() >= {"speaker": "z", "words": "<unk>"}.items()


def test_each_turn_of_an_rttm_is_recognised_alone_and_never_becomes_the_oracle(project, calls, serve):
    write_wav(calls / "a.wav", np.concatenate([tone(100 * (at + 2), 4) for at in range(4)]))
    (calls / "a.rttm").write_text(rttm([("xy"[at % 2], 4 * at + 0.5, 4 * at + 3.5) for at in range(4)]))
    server = serve(lambda call: LINES[pitch(call.audio[0]) // 100 - 2], kind=TranscriptionServer)
    for _ in range(2):
        assert annotate(project, "--asr", "openai:ears", "--base-url", server.url, "--no-cache").status == 0
    assert len(server.calls) == 4
    assert [(turn["speaker"], turn["words"]) for turn in turns(project)] == list(zip("xyxy", LINES, strict=True))
    for row in questions(project):
        assert "transcript" not in row and "asr_transcript" in row
        assert (row["tags"]["annotations"], row["tags"]["annotated_by"]) == ("machine", "openai:ears")
    (project.folder / "notes/a.annotation.json").write_text(json.dumps(record(project) | {"checked": True}))
    assert all("transcript" in row and row["tags"]["annotations"] == "given" for row in questions(project))


@pytest.mark.parametrize("bleed", [0, 0.05])
def test_separate_channels_are_speakers(project, calls, serve, bleed):
    write_wav(calls / "a.wav", 0.9 * (two_voices() + bleed * two_voices()[::-1]))
    server = serve(lambda call: "some words", kind=TranscriptionServer)
    assert annotate(project, "--asr", "openai:ears", "--base-url", server.url).status == 0
    found = {(int(turn["start_time"] // 10), turn["speaker"]) for turn in turns(project)}
    assert found == {(0, "channel1"), (1, "channel2"), (2, "channel1"), (3, "channel2")}


def test_ordinary_stereo_is_not_taken_for_two_speakers(project, calls, serve):
    write_wav(calls / "a.wav", 0.6 * (two_voices() + 0.6 * two_voices()[::-1]))
    server = serve(lambda call: "some words", kind=TranscriptionServer)
    assert "do not hold one speaker each" in annotate(project, "--asr", "openai:ears", "--base-url", server.url).err
    assert turns(project) and not any("speaker" in turn for turn in turns(project))


def test_a_failed_call_writes_nothing_of_its_recording_and_resumes(project, calls, serve):
    write_wav(calls / "a.wav", two_voices()[0])
    server = serve(lambda call: error(500), kind=TranscriptionServer)
    named = ["--asr", "openai:ears", "--base-url", server.url, "--retries", 0]
    done = annotate(project, *named)
    assert done.status == 3 and "a.wav is not annotated" in done.err and not list(project.folder.glob("notes/*.json"))
    server.answer = lambda call: "some words"
    assert annotate(project, *named).status == 0 and turns(project)


def hears(call):
    numbers = [int(number) for number in re.findall(r"^(\d+)\. \[", call.text, re.M)]
    voices = [
        {"speaker": "S2", "gender": "Male", "emotion": "wistful"},
        {"speaker": 1, "gender": "female", "accent": None},
    ]
    labels = [{"turn": n, "sound_events": ["door", "rain"], **voices[n % 2]} for n in numbers]
    return json.dumps({"information": 4, "coherence": 2, "turns": labels})


def test_an_audio_model_adds_speakers_labels_and_ratings(project, calls, serve):
    subtitled(calls)
    server = serve(hears)
    done = annotate(project, "--model", "openai:ears", "--base-url", server.url)
    assert done.status == 0 and "2 labels not taken: a value of emotion" in done.err
    assert [(turn["speaker"], turn["gender"]) for turn in turns(project)] == [("S1", "female"), ("S2", "male")] * 2
    assert turns(project)[0]["sound_events"] == "door, rain" and len(server.calls[0].audio[0]) == 17 * 16000
    assert record(project)["rating"] == {"information": 4, "coherence": 2, "made_by": "openai:ears"}
    rows = questions(project)
    assert "GI" in {row["tags"]["task"] for row in rows} and {row["tags"]["labels"] for row in rows} == {
        "model-labelled"
    }
    # The words are a person's, and the speakers are not.
    assert not any("speaker" in turn for turn in json.loads((project.folder / rows[0]["transcript"]).read_bytes()))
    rated = project.otoscope("build", "questions", "notes", "--out", "rated.jsonl", "--min-rating", 3)
    assert rated.status == 1 and "rated below --min-rating" in rated.out


def test_a_model_never_overrules_the_users_labels(project, calls, serve):
    write_wav(calls / "a.wav", tone(300, 17))
    given = [
        {"speaker": "ann", "start": 4 * at, "end": 4 * at + 3, "text": t, "gender": "f"} for at, t in enumerate(LINES)
    ]
    (calls / "a.json").write_text(json.dumps(given))
    server = serve(hears)
    assert annotate(project, "--model", "openai:ears", "--base-url", server.url, "--max-audio-seconds", 10).status == 0
    assert {(turn["speaker"], turn["gender"], turn["sound_events"]) for turn in turns(project)} == {
        ("ann", "f", "door, rain")
    }
    assert record(project)["labels_by"] == {"sound_events": "openai:ears"} and len(server.calls) > 1
    assert not any("ann:" in call.text for call in server.calls)


@pytest.mark.parametrize(
    ("reply", "more", "reason"),
    [
        ("Two people talk.", [], "the reply is not JSON"),
        ('{"turns": [{"turn": 1, "speaker": "S1"}]}', [], "not those that were listed"),
        ("{}", ["--max-audio-seconds", 10], "cannot hear the whole clip at once"),
    ],
)
def test_labels_that_cannot_be_trusted_are_refused_whole(project, calls, serve, reply, more, reason):
    subtitled(calls)
    done = annotate(project, "--model", "openai:ears", "--base-url", serve(lambda call: reply).url, *more)
    assert done.status == 1 and reason in done.err
    assert not any("speaker" in turn for turn in turns(project))


def test_a_long_recording_is_cut_between_turns_and_loses_nothing(project, calls):
    draw = random.Random(0)
    given = [
        {"speaker": "ab"[at % 2], "start": 7 * at + 1, "end": 7 * at + 7, "text": f"turn {at}"} for at in range(45)
    ]
    write_wav(calls / "a.wav", np.concatenate([tone(draw.randrange(200, 900), 1) for _ in range(316)]))
    (calls / "a.json").write_text(json.dumps(given))
    for kind, (shortest, longest) in {"short": (60, 120), "long": (120, 300)}.items():
        assert annotate(project, "--clips", kind).status == 0
        names = sorted(path.name.split(".")[0] for path in project.folder.glob("notes/*.json"))
        clips = [record(project, name) for name in names]
        assert all(shortest <= clip["end"] - clip["start"] <= longest for clip in clips)
        assert all(one["end"] == other["start"] for one, other in pairwise(clips))
        joined = np.concatenate([sound(project.folder / "notes" / clip["recording"]) for clip in clips])
        assert np.array_equal(joined, sound(calls / "a.wav"))
        heard = [
            (round(t["start_time"] + record(project, n)["start"], 3), t["words"], "cut" in t)
            for n in names
            for t in turns(project, n)
        ]
        assert heard == [(turn["start"], turn["text"], False) for turn in given]
    assert {row["cluster"] for row in questions(project, "--tasks", "SV")} == {"a"}


def test_a_turn_that_must_be_split_is_marked_and_a_video_keeps_its_picture(project, calls):
    write_film(calls / "a.mp4", 122, size=(192, 32))
    (calls / "a.json").write_text(json.dumps([{"speaker": "ann", "start": 0, "end": 122, "text": LINES[0]}]))
    assert annotate(project, "--clips", "short").status == 0
    for name in ("a_0000-0061", "a_0061-0122"):
        assert turns(project, name)[0]["cut"]
        with av.open(project.folder / "notes" / record(project, name)["recording"]) as clip:
            assert clip.streams.video and clip.streams.audio


def test_videos_are_flagged_for_no_sound_and_for_burnt_in_text(project, calls):
    write_film(calls / "mute.mp4", 3, sound=False)
    with av.open(str(calls / "text.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=1, width=480, height=270)
        pixels = np.full((270, 480, 3), 60, np.uint8)
        pixels[240:250, 150:330:6] = pixels[240:250, 151:330:6] = 255
        for frame in [*(av.VideoFrame.from_ndarray(pixels, "rgb24") for _ in range(3)), None]:
            container.mux(stream.encode(frame))
    assert annotate(project).status == 0
    assert record(project, "mute")["flags"] == ["no_useful_sound"]
    assert record(project, "text")["flags"] == ["no_useful_sound", "burnt_in_text"]


def test_real_video_without_text_is_not_flagged(project, calls, shared):
    for path in (shared / "data/video").glob("nasa*"):
        (calls / path.name).write_bytes(path.read_bytes())
    assert annotate(project).status == 0 and record(project, "nasa_13013")["flags"] == []


def test_talk_is_rated_above_murmuring(project, calls):
    subtitled(calls)
    write_wav(calls / "b.wav", tone(300, 17))
    (calls / "b.srt").write_text(re.sub("|".join(LINES), "Mm.", SRT))
    annotate(project)
    assert [record(project, name)["rating"] for name in "ab"] == [
        {"information": score, "coherence": score, "made_by": "rules"} for score in (5, 1)
    ]


def test_running_again_keeps_an_edited_transcript_and_renews_the_others(project, calls):
    subtitled(calls)
    annotate(project)
    (calls / "a.srt").write_text(SRT.replace("march", "april"))
    annotate(project)
    edited = [turn | {"speaker": "ann"} for turn in turns(project)]
    assert "april" in edited[0]["words"]
    (project.folder / "notes/transcripts/a.seglst.json").write_text(json.dumps(edited))
    assert "1 kept as edited" in annotate(project).out and turns(project) == edited


def correct(project):
    edited = [turn | {"speaker": "ann"} for turn in turns(project)]
    (project.folder / "notes/transcripts/a.seglst.json").write_text(json.dumps(edited))
    return edited


def test_an_edit_is_kept_when_the_recordings_have_moved(project, calls):
    subtitled(calls)
    annotate(project)
    edited = correct(project)
    calls.rename(project.folder / "moved")
    done = project.otoscope("build", "annotate", "moved", "--out", "notes")
    assert "1 kept as edited" in done.out and turns(project) == edited


def test_a_clip_that_is_marked_checked_while_the_command_runs_is_kept(project, calls, monkeypatch):
    subtitled(calls)
    annotate(project)

    def rate_and_check(*arguments):
        (project.folder / "notes/a.annotation.json").write_text(json.dumps(record(project) | {"checked": True}))

    monkeypatch.setattr("otoscope.authoring.annotate.source.rate", rate_and_check)
    assert "1 kept as edited" in annotate(project).out and record(project)["checked"]


def test_a_transcript_that_no_annotation_vouches_for_is_set_aside_and_not_overwritten(project, calls):
    subtitled(calls)
    annotate(project)
    for backup in ("a.seglst.json.1.bak", "a.seglst.json.2.bak"):
        edited = correct(project)
        (project.folder / "notes/a.annotation.json").unlink()
        assert backup in annotate(project).err and turns(project) != edited
        assert json.loads((project.folder / "notes/transcripts" / backup).read_bytes()) == edited
    (project.folder / "notes/a.annotation.json").unlink()
    assert ".bak" not in annotate(project).err


def test_questions_refuse_annotations_of_a_recording_that_has_changed(project, calls):
    subtitled(calls)
    annotate(project)
    write_wav(calls / "a.wav", tone(400, 17))
    done = project.otoscope("build", "questions", "notes", "--out", "suite.jsonl")
    assert done.status == 2 and "a.wav has changed since" in done.err


def test_bad_input_is_named_before_anything_is_written(project, calls):
    assert "holds no recording" in annotate(project).err
    write_wav(calls / "a.wav", tone(300, 17))
    write_wav(calls / "b.wav", tone(400, 17))
    assert "b.wav has no timed transcript; put one beside it, or name a recogniser" in annotate(project).err
    (project.folder / "all.srt").write_text(SRT)
    assert "has the same turns for a.wav and b.wav" in annotate(project, "--transcripts", "all.srt").err
    assert "choose from short, long and none" in annotate(project, "--clips", "tiny").err
    (calls / "c.mp3").write_text("not sound")
    done = annotate(project)
    assert done.status == 2 and "c.mp3 cannot be decoded" in done.err and not (project.folder / "notes").exists()
