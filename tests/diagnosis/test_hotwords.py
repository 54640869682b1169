"""The words that `diagnose` offers to a recogniser."""

from types import SimpleNamespace as Fake

import pytest

from otoscope.diagnosis.remedies import _as_many_as_fit, _hotwords
from otoscope.settings.evaluation import RunSettings


def subjects(*pairs):
    return [
        Fake(
            item=Fake(recording=at, user_speech=[(None, said)]),
            result=Fake(attempt=Fake(heard=heard, heard_earlier=())),
        )
        for at, (said, heard) in enumerate(pairs)
    ]


def test_the_words_that_are_mostly_missed_come_before_names_and_others_are_left_out():
    calls = subjects(
        ("Davis wants warfarin and a parcel", "Davis wants war foreign and a pastel"),
        ("a parcel of warfarin for 45 dollars", "a parcel of war for in for 49 dollars"),
        ("the parcel goes to Zorblax", "the parcel goes to sore blacks"),
    )
    assert _hotwords(calls) == ["warfarin", "Zorblax", "Davis"]


def test_a_recording_that_was_not_transcribed_gives_only_its_names():
    assert _hotwords(subjects(("Davis wants a parcel", None))) == ["Davis"]


def test_there_are_never_more_than_the_recogniser_takes(tmp_path):
    pytest.importorskip("transformers")
    from support.tiny_models import whisper

    settings = RunSettings(
        "suite.jsonl", model=f"whisper:{whisper(tmp_path / 'tuned')}+openai:reader", base_url="http://127.0.0.1:9"
    )
    # Its tokenizer has a token for each byte, and Whisper takes 100.
    assert _as_many_as_fit(["φάρμακο"] * 16, settings) == ", ".join(["φάρμακο"] * 6)
    assert _as_many_as_fit(["a" * 101], settings) == ""
