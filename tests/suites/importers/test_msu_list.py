"""MSU-Bench as one list of questions, and importing over an earlier suite."""

import json

import pytest
from support.sound import tone, write_wav

import otoscope

TASKS = {
    "Speaker Retrieval": "SR",
    "Reverse Retrieval": "RSR",
    "Speaker Counting": "SC",
    "Speaker Verification": "SV",
    "Speaker Opinion Summary": "SVS",
    "Gender Recognition": "GI",
    "Age Recognition": "AR",
    "Emotion Recognition": "ER",
    "Accent Recognition": "AI",
    "Speaker Profile": "SP",
    "Emotion Interaction": "EIR",
    "Multi-Speaker Opinion Summary": "MSVS",
    "Dialogue Background Reasoning": "BI",
    "Dialogue Role Identification": "RII",
    "Dialogue Act Recognition": "DAR",
    "QA Structure Recognition": "QASI",
}
ROW = {
    "audio": "audio/meeting/a.wav",
    "task": "Age Recognition",
    "tier": 1,
    "level": "level1",
    "language": "en",
    "question_type": "time_index",
    "question": "Which?",
    "options": ["A. one", "B. two", "C. three", "D. four"],
    "answer": "B",
    "speaker_meta": {"spk_a": [{"start_time": 0.5, "end_time": 1.5}]},
    "verified": True,
}


def listed(release, *rows):
    for folder in ("data", "audio/meeting"):
        (release / folder).mkdir(parents=True, exist_ok=True)
    write_wav(release / ROW["audio"], tone(200, 2))
    lines = (json.dumps(ROW | {"uid": f"u{number}"} | row) for number, row in enumerate(rows))
    (release / "data/test.jsonl").write_text("\n".join(lines))


def test_every_task_of_the_list_is_imported(release, imported):
    listed(release, *({"task": name} for name in TASKS))
    found = imported("msu-bench")
    assert [item.tags["task"] for item in found.suite] == list(TASKS.values())
    assert {(item.answer, item.tags["verified"]) for item in found.suite} == {("two", "true")}
    assert found.left_out == found.warnings == ()


def test_voice_samples_are_cut_and_a_comparison_of_unnamed_ones_is_left_out(release, imported):
    sample = {"question_type": "no_index", "language": "cn", "verified": False}
    listed(release, sample, sample | {"task": "Speaker Verification"})
    found = imported("msu-bench")
    (item,), (problem,) = found.suite, found.left_out
    assert (item.id, item.language, item.tags["verified"], item.clips_only) == ("u0", "zh", "false", True)
    assert [(clip.span.start, clip.span.end) for clip in item.clips] == [(0.5, 1.5)]
    assert problem.place.endswith("test.jsonl:2") and "two voice samples" in problem.message


def test_only_an_unedited_import_is_overwritten(release, imported, tmp_path):
    listed(release, {})
    out, record = imported("msu-bench").suite.path, tmp_path / "suite.source.json"
    listed(release, {"question": "Who?"})
    assert imported("msu-bench").suite[0].question == "Who?"
    record.write_text('{"format": 1}')  # The first release recorded no digest.
    imported("msu-bench")
    out.write_text(edited := out.read_text().replace("Who?", "Who speaks?"))
    for words in ("edits would be overwritten", "no import wrote it"):
        with pytest.raises(otoscope.InputError, match=words):
            imported("msu-bench")
        record.unlink(missing_ok=True)
    assert out.read_text() == edited
