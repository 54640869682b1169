import json
import sys

import numpy as np
import pytest

from otoscope.authoring.dialogue import voice_script
from otoscope.authoring.piper_voice import PiperVoice
from otoscope.authoring.script import read_scripts
from otoscope.authoring.voiced_suite import write_voiced_suite
from otoscope.core.audio import RATE
from otoscope.core.errors import BadFile, InputError, MissingExtra
from otoscope.core.span import Span
from otoscope.media.noise import rms

SCRIPTS = """
tags = { source = "synthetic" }

[[scripts]]
name = "call"
lines = [["zoe", "How many?"], ["abe", "Six, no, make it nine."], ["zoe", "Thanks."]]

[[scripts.questions]]
question = "How many are ordered?"
answer = "9"
decoys = [{ text = "6", kind = "superseded" }]
evidence = ["make it nine", "How many", "Six"]
tags = { task = "self_correction" }
"""
NOISY = SCRIPTS.replace('name = "call"', 'name = "call"\nnoise = { kind = "pink", snr = 5 }')


def hum(loudness):
    """A stand-in voice: half a second of tone a word, with silence at both ends."""

    def say(text):
        tone = loudness * np.cos(np.arange(len(text.split()) * RATE // 2) * np.pi / 3)
        return np.pad(tone, RATE // 4).astype(np.float32)

    return say


VOICES = {"zoe": hum(0.9), "abe": hum(0.05)}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "scripts.toml").write_text(text)
        return read_scripts(tmp_path / "scripts.toml")

    return read


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_turns_cover_exactly_the_sound_of_each_line(read):
    dialogue = voice_script(read(SCRIPTS).scripts[0], VOICES)
    assert [turn.span for turn in dialogue.turns] == [Span(0.4, 1.4), Span(1.8, 4.3), Span(4.7, 5.2)]
    edges = np.flatnonzero(np.diff(dialogue.samples != 0)) + 1
    assert list(edges / RATE) == [0.4, 1.4, 1.8, 4.3, 4.7, 5.2]


def test_speakers_are_numbered_by_first_speech(read):
    dialogue = voice_script(read(SCRIPTS).scripts[0], VOICES)
    assert [turn.speaker for turn in dialogue.turns] == ["Speaker 1", "Speaker 2", "Speaker 1"]


def test_a_quiet_voice_is_made_as_loud_as_the_others(read):
    samples = voice_script(read(SCRIPTS).scripts[0], VOICES).samples
    assert rms(samples[RATE // 2 : RATE]) == pytest.approx(rms(samples[2 * RATE : 3 * RATE]), rel=0.01)


@pytest.mark.parametrize("kind", ["pink", "babble"])
def test_noise_has_the_stated_ratio_where_someone_speaks(read, kind):
    clean = voice_script(read(SCRIPTS).scripts[0], VOICES).samples
    noise = voice_script(read(NOISY.replace("pink", kind)).scripts[0], VOICES).samples - clean
    speaking = clean != 0
    assert 20 * np.log10(rms(clean[speaking]) / rms(noise[speaking])) == pytest.approx(5, abs=0.01)
    assert rms(noise[~speaking]) > 0


def test_a_row_names_its_files_and_the_times_of_the_quoted_lines(read, tmp_path):
    suite = write_voiced_suite(read(NOISY), VOICES, tmp_path / "out")
    row = json.loads(suite.read_text())
    assert row == {
        "id": "call-1",
        "audio": "call.opus",
        "transcript": "call.seglst.json",
        "question": "How many are ordered?",
        "answer": "9",
        "decoys": [{"text": "6", "kind": "superseded"}],
        "evidence": {"audio": [[0.4, 1.4], [1.8, 4.3]]},
        "tags": {"source": "synthetic", "noise": "5 dB", "task": "self_correction"},
    }
    assert (suite.parent / row["audio"]).read_bytes().startswith(b"OggS")
    assert json.loads((suite.parent / row["transcript"]).read_text())[2] == {
        "session_id": "call",
        "speaker": "Speaker 1",
        "start_time": 4.7,
        "end_time": 5.2,
        "words": "Thanks.",
    }


def test_building_twice_gives_the_same_bytes(read, tmp_path):
    first, second = (write_voiced_suite(read(NOISY), VOICES, tmp_path / name) for name in "ab")
    assert contents(first.parent) == contents(second.parent)


@pytest.mark.parametrize(("voice", "message"), [("eve", "no voice is named 'eve'"), ("mute", "no sound")])
def test_a_line_that_cannot_be_voiced_writes_nothing(read, tmp_path, voice, message):
    book = read(f'{SCRIPTS}\n[[scripts]]\nname = "other"\nlines = [["{voice}", "Hello."]]')
    with pytest.raises(InputError, match=message):
        write_voiced_suite(book, VOICES | {"mute": hum(0)}, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"make it nine",', '"make it ten",', "in 0 lines"),
        ('"make it nine",', '"an",', "in 2 lines"),
        ('answer = "9"', 'answer = "6"', "decoy is also an accepted answer"),
        ('answer = "9"', 'answer = "9"\noptions = ["7", "8"]', "not among the options"),
        ('answer = "9"', 'answer = "9"\noptions = ["8", "9"]\noption_kinds = ["correct", "x"]', "one kind"),
        ('answer = "9"', 'answer = "9"\nalias = ["nine"]', "scripts.0.questions.0.alias"),
        ('name = "call"', 'name = "calls/one"', "scripts.0.name"),
        ("[[scripts]]", '[[scripts]]\nname = "call"\nlines = [["zoe", "Hi."]]\n[[scripts]]', "2 scripts"),
        ("[[scripts]]", "[[scripts", "line 4"),
    ],
)
def test_a_faulty_script_is_refused_with_the_reason(read, old, new, message):
    with pytest.raises(BadFile, match=message):
        read(SCRIPTS.replace(old, new))


def test_piper_says_which_extra_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "piper", None)
    with pytest.raises(MissingExtra, match=r"piper.*\[synth\]"):
        PiperVoice("voice.onnx")("Hello.")
