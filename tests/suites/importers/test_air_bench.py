"""AIR-Bench Foundation's layout and rule."""

import pytest
from support.items import make_attempt, make_item
from support.sound import tone, write_wav

from otoscope import Reply
from otoscope.scoring.official import find_rules

from .releases import air_record, air_release

NAME = "air-bench-foundation"
GROUNDING = {"task_name": "Audio_Grounding", "dataset_name": "AudioGrounding"}


@pytest.mark.parametrize("inside", ["", "Foundation"])
def test_recordings_are_found_by_task_and_shared_across_tasks(imported, release, inside):
    emotion = air_record(1, path="clip0.wav", task_name="Speaker_Emotion_Recontion", choice_c="sad", choice_d=None)
    music = air_record(3, task_name="Music_AQA", dataset_name="music_avqa", choice_a=1, choice_b=2, answer_gt=2)
    air_release(release, [air_record(), emotion, air_record(2, **GROUNDING), music])
    done = imported(NAME, release / inside)
    first, second, grounding, counted = done.suite
    assert (done.left_out, done.warnings, first.id, first.answer) == ((), (), "0", "female")
    assert (first.cluster == second.cluster, second.options) == (True, ("male", "female", "sad"))
    assert (grounding.audio.name, grounding.tags["subset"]) == ("clip2.flac", "Audio_Grounding_AudioGrounding")
    assert ([item.tags["modality"] for item in done.suite], counted.answer) == (
        ["speech", "speech", "sound", "music"],
        "2",
    )


def test_a_missing_recording_and_a_path_that_leads_out_are_left_out_by_name(imported, release):
    air_release(release, [air_record(), air_record(1), air_record(2, path="../../../outside.wav")])
    next(release.glob("**/clip1.wav")).unlink()
    missing, outside = map(str, imported(NAME).left_out)
    assert ("record 2" in missing, "clip1.wav does not exist" in missing, "lies outside" in outside) == (True,) * 3


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("B", "correct"),
        ("The answer is B.", "correct"),
        ("C", "wrong"),
        ("Answer: B", "wrong"),
        ("D", "wrong"),
        ("The answer is B", "skipped"),
        ("", "skipped"),
        ("None", "skipped"),
    ],
)
def test_only_the_first_copy_of_the_answer_is_right_and_unread_replies_do_not_count(reply, outcome):
    item = make_item(id="1", question="How many?", answer="six", options=("one", "six", "six"))
    assert find_rules(NAME).score(item, make_attempt(id="1", condition="audio", reply=Reply(reply))).outcome == outcome


def test_a_run_is_scored_by_the_rule_and_by_subset(project, serve, release):
    air_release(release, [air_record(), air_record(1, question="Who sings?"), air_record(2, **GROUNDING)])
    for number, path in enumerate(release.glob("Foundation/*/*")):
        write_wav(path, tone(200 + 50 * number, 0.3))
    assert project.otoscope("import", NAME, release, "--out", "suite.jsonl").status == 0
    assert project.otoscope("check", "suite.jsonl").status == 0
    server = serve(lambda call: "female" if "sings" in call.text else "B")
    assert project.run(server, "--rules", NAME, "--by", "subset").status == 0
    assert [row["outcome"] for row in project.rows()] == ["correct", "skipped", "correct"]
    assert project.otoscope("report", "out").status == 0
    figures = project.summary()["conditions"]["audio"]
    assert (figures["n"], figures["own_rules"]["n"], figures["own_rules"]["accuracy"]) == (2, 3, 1)


def test_questions_without_ids_are_numbered(imported, release):
    air_release(release, [{key: each for key, each in air_record(n).items() if key != "uniq_id"} for n in (7, 8)])
    assert [item.id for item in imported(NAME).suite] == ["1", "2"]
