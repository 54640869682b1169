"""`build annotate --diarize`: clustering, giving words to speakers, and the command with the real weights."""

import json
import shutil
from importlib.resources import files
from importlib.util import find_spec

import numpy as np
import pytest
from support.sound import tone, write_wav

from otoscope.authoring.annotate.build import annotate
from otoscope.authoring.annotate.diarizing import Diarization, spoken_turns
from otoscope.authoring.annotate.display import print_annotated
from otoscope.core.errors import InputError
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.models.diarization import registry
from otoscope.models.diarization.clustering import cluster
from otoscope.models.diarization.embedding import unit
from otoscope.models.diarization.segmentation import by_pauses, segment
from otoscope.report.progress import Progress
from otoscope.settings.authoring import AnnotateSettings

needs_weights = pytest.mark.skipif(not find_spec("resemblyzer"), reason="needs the extra diarize")


def heard(*turns):
    return Diarization.of([Turn("", speaker, Span(start, end)) for speaker, start, end in turns])


def sentence(text, start=0.0):
    """Two words a second."""
    return [Turn(f" {word}", span=Span(start + at / 2, start + at / 2 + 0.5)) for at, word in enumerate(text.split())]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([("x", 0, 2), ("y", 2, 4)], [("speaker1", "a b c d", False), ("speaker2", "e f g h", False)]),
        ([("x", 0, 2), ("y", 2, 2.5), ("x", 2.5, 4)], [("speaker1", "a b c d e f g h", False)]),
        ([("x", 0, 3.5), ("y", 3.5, 4)], [("speaker1", "a b c d e f g h", False)]),
        ([("x", 0, 2), ("y", 2, 4), (None, 2, 4)], [("speaker1", "a b c d e f g h", True)]),
        ([("x", 0, 4), ("y", 1, 3), (None, 1, 3)], [("speaker1", "a b c d e f g h", True)]),
        ([("x", 9, 9.1)], [("speaker1", "a b c d e f g h", True)]),
        ([], [(None, "a b c d e f g h", True)]),
    ],
    ids=["a change", "a stray word", "a stray last word", "an unsure change", "overlap", "no speech there", "none"],
)
def test_a_sentence_is_cut_only_at_a_sure_change_of_speaker(turns, expected):
    found = spoken_turns([sentence("a b c d e f g h")], heard(*turns))
    assert [(turn.speaker, turn.text, turn.doubtful) for turn in found if turn.spoken] == expected


def test_a_reply_of_one_word_is_a_turn_and_one_speakers_sentences_are_joined():
    sentences = [sentence("Hello there."), sentence("Is that Ann?", 1.2), sentence("Yes.", 3)]
    found = spoken_turns(sentences, heard(("x", 0.1, 2.8), ("y", 3.1, 3.7)))
    assert [(turn.speaker, turn.text, turn.span) for turn in found] == [
        ("speaker1", "Hello there. Is that Ann?", Span(0.1, 2.8)),
        ("speaker2", "Yes.", Span(3.1, 3.7)),
    ]


def test_a_voice_without_words_is_no_speaker_but_is_not_silence():
    found = spoken_turns([sentence("a b c d", 3)], heard(("noise", 0, 1), ("x", 3, 5)))
    assert [(t.speaker, t.text, t.doubtful) for t in found] == [(None, "<unk>", True), ("speaker1", "a b c d", False)]


def voices(who, seconds):
    """Pieces, and embeddings that are as noisy as real ones of that length."""
    random = np.random.default_rng(0)
    means = unit(unit(random.normal(size=(max(who) + 1, 256))) + 1.3 * unit(random.normal(size=256)))
    noise = unit(random.normal(size=(len(who), 256))) * np.sqrt(0.5 / np.array(seconds))[:, None]
    pieces = [Span(4 * at, 4 * at + length) for at, length in enumerate(seconds)]
    return by_pauses(pieces), unit(means[who] + noise).astype(np.float32)


@pytest.mark.parametrize("told", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_clustering_finds_each_voice(count, told):
    who = list(range(count)) * 4
    labels, doubtful = cluster(*voices(who, np.repeat([3, 1.2, 2, 0.6], count)), count if told else None)
    assert len(set(labels)) == len(set(zip(who, labels, strict=True))) == count
    assert not doubtful[: 3 * count].any()


def test_a_voice_too_brief_to_be_a_speaker_is_doubtful():
    labels, doubtful = cluster(*voices([0, 0, 0, 1], [3, 3, 3, 1.5]), None)
    assert (len(set(labels)), doubtful.tolist()) == (1, [False, False, False, True])


@pytest.mark.parametrize("speakers", [None, 1, 5])
def test_one_short_piece_is_one_doubtful_speaker(speakers):
    labels, doubtful = cluster(*voices([0], [0.3]), speakers)
    assert (labels.tolist(), doubtful.tolist()) == ([0], [True])


def test_speech_is_cut_where_the_voice_changes_without_a_pause():
    window = np.eye(7, dtype=np.float32)[np.repeat([1, 2, 4, 0, 1, 0], [120, 120, 60, 100, 60, 129])]
    found = segment([window], 10, [Span(0, 5.5)])
    assert [(round(span.start), round(span.end)) for span in found.pieces + found.overlaps] == [(0, 2), (2, 4), (4, 5)]
    assert found.same[0, 1] == pytest.approx(-found.heard[0, 1]) and found.heard[0, 1] > 0


@pytest.fixture
def calls(tmp_path):
    (folder := tmp_path / "calls").mkdir()
    write_wav(folder / "a.wav", tone(300, 4))
    (folder / "a.srt").write_text("1\n00:00:00,500 --> 00:00:03,000\nshall we move the launch\n\n")
    return folder


def test_a_recording_without_speakers_is_told_the_remedy_and_the_next_command(calls, capsys):
    out = calls / "my notes"
    print_annotated(annotate(AnnotateSettings(calls, out=out), Progress()), out, Progress())
    printed = capsys.readouterr()
    assert "with --diarize" in printed.err
    assert printed.out.endswith(f"Next: otoscope build questions '{out}' --out suite.jsonl\n")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"speakers": 2}, "--speakers is a setting of --diarize"),
        ({"diarize": True, "diarizer": "ears"}, "'ears' is not known"),
        pytest.param({"diarize": True, "diarizer": "resemblyzer:./gone"}, "holds no model.onnx", marks=needs_weights),
    ],
)
def test_bad_flags_are_refused(calls, flags, message):
    with pytest.raises(InputError, match=message):
        annotate(AnnotateSettings(calls, out=calls / "notes", **flags), Progress())


@needs_weights
def test_without_the_segmentation_model_the_default_warns_and_goes_on(monkeypatch, caplog):
    monkeypatch.setattr(registry, "SEGMENTATION", "./gone")
    assert registry.open_diarizer(None, None, "cpu").name == "resemblyzer"
    assert "only at a pause" in caplog.text


@needs_weights
@pytest.mark.real_models
def test_the_real_diarizer_names_the_speakers_of_a_transcript(calls):
    starter = files("otoscope") / "data/starter"
    shutil.copy(starter / "dentist-call.opus", calls)
    truth = json.loads((starter / "dentist-call.seglst.json").read_bytes())
    unnamed = [{name: value for name, value in turn.items() if name != "speaker"} for turn in truth]
    (calls / "dentist-call.seglst.json").write_text(json.dumps(unnamed))
    tone_clip, call = annotate(AnnotateSettings(calls, out=calls / "notes", diarize=True), Progress()).clips
    assert [(turn.speaker, turn.doubtful) for turn in tone_clip.segments] == [(None, True)]
    found = [turn.speaker for turn in call.segments if turn.spoken]
    assert len(set(found)) == len(set(zip(found, (turn["speaker"] for turn in truth), strict=True))) == 2
    assert call.speakers_by.startswith("resemblyzer") and call.words_by is None
