"""The Open ASR Leaderboard's layout and rule."""

import pytest

import otoscope

from .releases import embedded, put_parquet

SETS = {
    "librispeech/test.clean-00000-of-00001": {"61-70968-0000": "the white paper", "61-70970-0001": "a cat sat down"},
    "ami_cleaned/test-00000-of-00001": {
        "AMI_EN2002a_H00_MEE073_01_02": "Um.",
        "AMI_EN2002a_H01_FEO070_03_04": "So yes.",
    },
    "ami/test-00000-of-00001": {"AMI_old": "not on the board"},
}


@pytest.fixture
def done(imported, release):
    for name, texts in SETS.items():
        rows = [{"audio": embedded(key), "text": text, "id": key, "audio_length_s": 1.0} for key, text in texts.items()]
        put_parquet(release / f"{name}.parquet", rows)
    return imported("open-asr")


def test_utterances_are_clustered_by_their_source_and_missing_sets_are_named(done):
    assert [(item.cluster, item.answer) for item in done.suite] == [
        ("ami_cleaned/AMI_EN2002a", "Um."),
        ("ami_cleaned/AMI_EN2002a", "So yes."),
        ("librispeech_clean/61", "the white paper"),
        ("librispeech_clean/61", "a cat sat down"),
    ]
    assert done.suite.transcribes and not done.left_out
    assert sum("is missing, so the mean will be without" in each.message for each in done.warnings) == 4


def test_the_figure_is_the_mean_of_the_sets_with_ours_beside_it(done, project):
    heard = ["thank you", "so no", "The whitepaper.", "a cat sat"]
    project.write("heard.jsonl", [{"id": item.id, "reply": text} for item, text in zip(done.suite, heard, strict=True)])
    run = otoscope.score(done.suite.path, "heard.jsonl", rules="open-asr", out="out", progress=False)
    audio = run.summary["conditions"]["audio"]
    assert (audio["wer"], audio["outcomes"]["skipped"]) == (pytest.approx((1 / 2 + 1 / 7) / 2), 1)
    assert audio["by"]["set"]["librispeech_clean"]["value"] == pytest.approx(1 / 7)
    assert audio["own_rules"]["wer"] == pytest.approx(6 / 9)
    assert run.summary["official"] is False and "normaliser:open-asr-1" in run.summary["signature"]


def test_utterances_without_ids_are_numbered(imported, release):
    put_parquet(release / "spgispeech/test.parquet", [{"audio": embedded(text), "text": text} for text in ("a", "b")])
    assert [item.id for item in imported("open-asr").suite] == ["spgispeech/1", "spgispeech/2"]
