"""Seeded changes to the sound, the audiogram, and position bias."""

import json

import numpy as np
import pytest
from support.sound import pitch, tone, write_wav

from otoscope import read_samples
from otoscope.diagnosis.code_words import CodeWords
from otoscope.media.noise import rms
from otoscope.storage.cache import Cache

ROW = {"id": "a", "audio": "a.wav", "question": "Q", "answer": "yes", "evidence": {"audio": [[1, 2]]}}


@pytest.fixture
def speech(project):
    """A few seconds of speech, a long pause, and a few more."""
    words = CodeWords(project.folder, Cache.default())
    samples = np.concatenate([words.with_word(3)[1], np.zeros(10 * 16000), words.with_word(3)[1]]) / 4
    write_wav(project.folder / "a.wav", samples)
    project.write("suite.jsonl", [ROW])
    return np.rint(samples * 32767) / 32768


def sent(watcher, condition, *more, out="out"):
    assert watcher.run(condition, *more, out=out).status == 0
    return read_samples(watcher.requests[-1].audio[0])


def band(samples, low, high):
    hertz = np.fft.rfftfreq(len(samples), 1 / 16000)
    return (np.abs(np.fft.rfft(samples))[(low <= hertz) & (hertz < high)] ** 2).sum()


@pytest.mark.parametrize("kind", ["noise", "babble"])
@pytest.mark.parametrize("snr", [-5, 10])
def test_snr_is_measured_over_speech_and_not_over_pauses(watcher, speech, kind, snr):
    added = sent(watcher, f"audio@{kind}:{snr}") - speech
    speaking = np.convolve(np.abs(speech) > 0.005, np.ones(1600), "same") > 0
    assert 20 * np.log10(rms(speech[speaking]) / rms(added[speaking])) == pytest.approx(snr, abs=1)


def test_noise_follows_the_seed_and_the_users_recordings(project, watcher, speech):
    first = sent(watcher, "audio@noise:0")
    signature = project.summary()["signature"]
    project.otoscope("cache", "clear")
    assert np.array_equal(sent(watcher, "audio@noise:0", out="again"), first)
    assert not np.array_equal(sent(watcher, "audio@noise:0", "--seed", 1), first)
    assert "seed-0" in signature and "seed-1" in project.summary()["signature"]
    (project.folder / "noises").mkdir()
    write_wav(project.folder / "noises/hum.wav", tone(700, 2))
    assert pitch(sent(watcher, "audio@noise:0", "--noise", "noises") - speech) == 700


def test_a_telephone_line_keeps_only_its_band(watcher, speech):
    heard = sent(watcher, "audio@phone")
    assert len(heard) == len(speech) and band(heard, 500, 3000) == pytest.approx(band(speech, 500, 3000), rel=0.1)
    assert band(heard, 4200, 8000) + band(heard, 0, 180) < (band(speech, 4200, 8000) + band(speech, 0, 180)) / 100


def test_bursts_fall_on_speech_in_the_second_half_or_on_half_of_the_evidence(watcher, speech):
    def changed(condition):
        moments = np.flatnonzero(np.abs(sent(watcher, condition) - speech) > 0.001) / 16000
        return moments[0], moments[-1]

    start, end = changed("audio@burst")
    assert start >= 12 and end - start == pytest.approx(2, abs=0.01)
    assert changed("audio@burst:evidence") == pytest.approx((1.5, 2), abs=0.01)


def test_reverb_rings_on_after_speech_and_modifiers_chain(watcher, speech):
    heard = sent(watcher, "audio@reverb")
    assert len(heard) == len(speech) and rms(heard[42400:45600]) > 5 * rms(speech[42400:45600])
    assert not np.array_equal(sent(watcher, "audio@reverb@phone"), sent(watcher, "audio@phone@reverb"))


def test_speed_keeps_the_pitch_and_reference_times_follow(project, watcher):
    write_wav(project.folder / "a.wav", tone(400, 4))
    project.write("suite.jsonl", [ROW, ROW | {"id": "timed", "question": "Who speaks at 3 seconds?"}])
    watcher.reset(lambda request: json.dumps({"answer": "yes", "audio_evidence": [[0.5, 1]]}))
    heard = sent(watcher, "audio@speed:2", "--evidence")
    assert (len(heard), pitch(heard)) == (32000, 400)
    assert [(row["outcome"], row.get("bg")) for row in project.rows()] == [("correct", 1), ("skipped", None)]


def test_changed_sound_is_recognised_afresh(project, watcher, speech):
    (project.folder / "ears.py").write_text("def hear(request): return 'fresh words'")
    project.write("suite.jsonl", [ROW | {"asr_transcript": "stale words"}])
    watcher.run("asr@phone@burst", "--asr", "python:ears:hear")
    assert "fresh words" in watcher.requests[0].text


def test_the_audiogram_finds_where_half_of_what_hearing_adds_is_lost(project):
    right = {"audio": 36, "blind": 4, "audio@noise:10": 32, "audio@noise:0": 24, "audio@noise:-10": 8}
    right |= {"audio@babble:10": 30, "audio@babble:20": 36}
    project.write("suite.jsonl", [{"id": n, "question": "Q", "answer": "yes"} for n in range(40)])
    replies = [
        {"id": n, "condition": name, "reply": "yes" if n < count else "no"}
        for name, count in right.items()
        for n in range(40)
    ]
    done = project.otoscope("score", "suite.jsonl", project.write("replies.jsonl", replies), "--out", "out")
    noise, babble = project.summary()["audiograms"].values()
    assert noise["threshold"] == -2.5 and noise["threshold_ci95"][0] < -2.5 < noise["threshold_ci95"][1]
    assert (babble["threshold"], babble["threshold_beyond"]) == (None, "below") and "below 10 dB" in done.out


def test_rotation_moves_every_option_through_every_place_and_exposes_bias(project, watcher):
    rows = [{"id": n, "question": f"Q{n}", "options": ["ant", "bee", "cow"], "answer": "ABC"[n % 3]} for n in range(12)]
    project.write("suite.jsonl", [*rows, {"id": "short", "question": "Q", "answer": "x"}])
    watcher.reset(lambda request: "A")
    watcher.run("blind,blind@rotate")
    firsts = [request.text.split("A. ")[1][:3] for request in watcher.requests if "Q0" in request.text]
    rotated = project.summary()["conditions"]["blind@rotate"]
    assert sorted(firsts) == ["ant", "bee", "cow"] and rotated["outcomes"] == {"wrong": 12, "skipped": 1}
    bias = rotated["position_bias"]
    assert [each["accuracy"] for each in bias["accuracy"].values()] == [1, 0, 0]
    assert bias["picked"]["A"]["value"] == 1 and bias["excess"]["A"]["ci95"][0] > 0
    assert project.results()["0", "blind@rotate"]["extracted"] == "B"
    watcher.reset(lambda request: ["ant", "bee", "cow"][int(request.text.split("Question: Q")[1].split()[0]) % 3])
    watcher.run("blind@rotate", out="fair")
    fair = project.summary("fair")["conditions"]["blind@rotate"]
    assert fair["accuracy"] == 1 and fair["position_bias"]["excess"]["A"]["value"] == pytest.approx(0)


def test_another_recognisers_transcript_is_no_baseline_for_changed_sound(project, watcher, speech):
    (project.folder / "ears.py").write_text("def hear(request): return 'fresh words'")
    project.write("suite.jsonl", [ROW | {"asr_transcript": "given words"}])
    done = watcher.run("asr,asr@phone,asr@afresh,asr@afresh@phone", "--asr", "python:ears:hear")
    assert list(project.summary()["deltas"]) == ["asr@afresh - asr", "asr@afresh@phone - asr@afresh"]
    assert "asr@afresh" in done.err


def test_a_time_of_day_is_no_time_in_a_short_recording(project, watcher, speech):
    project.write("suite.jsonl", [ROW | {"question": "Is it at 10:30, as in the 1990s?"}])
    watcher.run("audio@speed:2")
    assert project.rows()[0]["outcome"] == "correct"


def test_a_threshold_from_three_recordings_has_an_open_interval(project):
    right = {"audio": 5, "blind": 0, "audio@noise:10": 4, "audio@noise:0": 2, "audio@noise:-10": 0}
    project.write("suite.jsonl", [{"id": n, "question": "Q", "answer": "yes", "cluster": n % 3} for n in range(15)])
    replies = [
        {"id": n, "condition": c, "reply": "yes" if n // 3 < k else "no"} for c, k in right.items() for n in range(15)
    ]
    project.otoscope("score", "suite.jsonl", project.write("replies.jsonl", replies), "--out", "out")
    audiogram = project.summary()["audiograms"]["audio@noise"]
    assert (audiogram["threshold"], audiogram["threshold_ci95"]) == (2.5, [None, None])
