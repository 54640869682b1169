"""MMAU, MMAR, MMSU, Big Bench Audio, Daily-Omni and WorldSense, in each layout in which they are published."""

import json
import shutil
from dataclasses import replace

import pytest
from support.sound import tone, write_wav

from otoscope import InputError, import_benchmark, run
from otoscope.core.item import Key
from otoscope.core.span import Span
from otoscope.core.transcript import Turn

from . import releases as made
from .releases import embedded, put, put_archive, put_parquet, sound

MMAU_TAGS = {"task": "sound", "category": "Reasoning", "sub_category": "Sources", "difficulty": "easy"}


def mmau_loose(folder):
    put(folder / "mmau-test-mini.json", [made.mmau_record(category=["Reasoning"])])
    put(folder / "test-mini-audios/m1.wav", sound("ringing").decode())


def mmau_packed(folder):
    put(folder / "mmau-test-mini.json", [made.mmau_record()])
    put_archive(folder / "test-mini-audios.tar.gz", {"./test-mini-audios/m1.wav": sound("ringing").decode()})


def mmau_mirror(folder):
    record = made.mmau_record(audio=embedded("ringing"), category="['Reasoning']")
    record["choices"] = json.dumps(record["choices"])
    put_parquet(folder / "data/test_mini-00000-of-00001.parquet", [record])
    put_parquet(folder / "data/test-00000-of-00001.parquet", [record | {"id": "withheld", "answer": ""}])


@pytest.mark.parametrize("layout", [made.mmau_release, mmau_loose, mmau_packed, mmau_mirror])
def test_every_layout_of_mmau_gives_the_same_item(imported, release, layout):
    layout(release)
    done = imported("mmau")
    (item,) = done.suite
    assert (item.id, item.question, item.answer, item.published) == ("m1", "What rings?", "A phone", None)
    assert (item.options, item.tags) == (("A bell", "A phone", "An alarm clock"), MMAU_TAGS)
    assert (item.audio.read_bytes(), done.left_out, done.warnings) == (sound("ringing"), (), ())


def test_mmau_keeps_names_that_look_lettered_and_an_answer_that_is_no_option(imported, release):
    mmau_loose(release)
    names, shared = ["A. Lincoln", "B. Franklin"], {"audio_id": "./test-mini-audios/m1.wav"}
    records = [made.mmau_record(choices=names, answer=names[1]), made.mmau_record("m2", answer="A gong", **shared)]
    put(release / "mmau-test-mini.json", records)
    done = imported("mmau")
    named, stray = done.suite
    assert (named.options, named.answer, named.cluster) == (tuple(names), names[1], stray.cluster)
    assert (stray.published, stray.target.right_options) == (Key("A gong", stray.options), frozenset())
    assert (done.left_out, ["'A gong' is no option" in each.message for each in done.warnings]) == ((), [True])


def test_the_real_questions_of_mmau_import_whole(imported, release, shared):
    release.mkdir()
    records = json.loads(
        shutil.copyfile(shared / "data/mmau/mmau-test-mini.json", release / "mmau-test-mini.json").read_bytes()
    )
    for record in records:
        put(release / record["audio_id"], "sound")
    done = imported("mmau")
    assert [(item.id, item.answer, list(item.options)) for item in done.suite] == [
        (record["id"], record["answer"].strip(), [choice.strip() for choice in record["choices"]]) for record in records
    ]
    assert (done.left_out, len(done.warnings)) == ((), 27)
    assert {item.tags["category"] for item in done.suite} == {"Reasoning", "Information Extraction"}


def test_mmar_is_unpacked_beside_the_suite_without_its_reasoning(imported, release, tmp_path):
    made.mmar_release(release)
    before = sorted(release.rglob("*"))
    (item,) = imported("mmar").suite
    assert (item.answer, item.audio.read_text(), item.transcript) == ("Outdoors", "wind", None)
    assert item.tags == {"modality": "mix-sound-speech", "category": "Perception Layer", "sub_category": "Places"}
    assert (item.audio.is_relative_to(tmp_path / "suite.media"), sorted(release.rglob("*"))) == (True, before)


def test_a_bad_line_or_a_repeated_id_costs_no_other_question(imported, release):
    lines = [json.dumps(made.mmar_record()), "{broken", json.dumps(made.mmar_record(question="And now?"))]
    put(release / "MMAR-meta.jsonl", "\n".join(lines))
    put(release / "audio/r1.wav", "wind")
    done = imported("mmar")
    assert [(item.id, item.cluster) for item in done.suite] == [("r1", "r1"), ("r1-2", "r1")]
    assert (["record 2" in each.place for each in done.left_out], len(done.warnings)) == ([True], 1)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"audio_path": "../r1.wav"}, "lies outside"),
        ({"audio_path": "/audio/r1.wav"}, "lies outside"),
        ({"audio_path": "./audio/other.wav"}, "does not exist"),
        ({"choices": "Indoors"}, "choices is not a list"),
        ({"answer": None}, "answer is missing"),
    ],
)
def test_a_faulty_record_is_left_out_by_name(imported, release, fields, named):
    made.mmar_release(release, [made.mmar_record(), made.mmar_record("r2", **fields)])
    put(release.parent / "r1.wav", "private")
    done = imported("mmar")
    assert (len(done.suite), [named in each.message for each in done.left_out]) == (1, [True])


def test_mmsu_reads_its_shards_and_drops_empty_last_choices(imported, release):
    for number in range(2):
        put_parquet(release / f"data/train-0000{number}-of-00002.parquet", [made.mmsu_record(f"s{number}")])
    done = imported("mmsu")
    assert [(item.options, item.answer, item.audio.read_bytes()) for item in done.suite] == [
        (("Up", "Down"), "Down", sound(name)) for name in ("s0", "s1")
    ]
    assert (done.suite[0].tags["task"], done.suite[0].published, done.warnings) == ("intonation", None, ())


def test_a_missing_or_broken_shard_is_named(imported, release):
    put_parquet(release / "data/train-00000-of-00003.parquet", [made.mmsu_record()])
    put(release / "data/train-00002-of-00003.parquet", "PAR1 cut short")
    missing, broken = imported("mmsu").left_out
    assert ("00001-of-00003" in missing.place, "not a whole Parquet file" in broken.message) == (True, True)


def test_mmsu_keeps_the_letters_past_a_gap_and_the_slips_of_its_key(imported, release):
    made.mmsu_release(release, [made.mmsu_record(choice_d="Level"), made.mmsu_record("s2", answer_gt="down")])
    done = imported("mmsu")
    gap, slip = done.suite
    assert (gap.options[3], slip.answer, slip.published) == ("Level", "Down", Key("down", ("Up", "Down")))
    assert (done.left_out, len(done.warnings)) == ((), 2)


def test_the_name_of_embedded_sound_is_not_followed(imported, release, tmp_path):
    made.mmsu_release(release, [made.mmsu_record(audio={"bytes": sound("x"), "path": "../../Down.wav"})])
    (item,) = imported("mmsu").suite
    assert (item.audio.parent, "Down" in item.audio.name) == (tmp_path / "suite.media", False)


def test_big_bench_audio_asks_only_aloud(imported, release):
    made.big_bench_release(release)
    (item,) = imported("big-bench-audio").suite
    assert (item.id, item.answer, item.transcript.words, item.options) == ("0", "3", made.PUZZLE, ())
    assert not any(word in item.question for word in ("drum", "many", "count"))


def test_the_original_of_big_bench_audio_has_no_transcripts(imported, release):
    record = {"id": 7, "category": "navigate", "official_answer": "No", "file_name": "data\\/question_7.mp3"}
    put(release / "metadata.jsonl", record)
    put(release / "data/question_7.mp3", "steps")
    done = imported("big-bench-audio")
    assert (done.suite[0].audio.read_text(), done.suite[0].transcript) == ("steps", None)
    assert "oracle will skip" in done.warnings[0].message


def test_daily_omni_has_sound_and_picture_and_ids_that_outlive_a_change(imported, release):
    made.daily_release(release)
    (item,) = imported("daily-omni").suite
    assert (item.answer, item.video.read_text(), item.audio.read_text()) == ("A cat", "picture", "whistle")
    assert item.tags == {"task": "AV Event Alignment", "video_category": "Howto & Style", "video_duration": "30s"}
    put(release / "qa.json", [made.daily_record(Question="And then?"), made.daily_record()])
    other, again = imported("daily-omni").suite
    assert (again, other.cluster) == (item, item.cluster)


def test_daily_omni_unpacked_by_hand_and_with_an_option_that_lacks_its_letter(imported, release, tmp_path):
    put(release / "qa.json", [made.daily_record(Choice=["A. A cat", "A window", "C. A cat", "D.A cup"])])
    put(release / "Videos/-aB_1/-aB_1_video.mp4", "picture")
    done = imported("daily-omni")
    (item,) = done.suite
    assert (item.options, item.target.option_kinds) == (
        ("A cat", "A window", "A cat", "A cup"),
        ("", "", "correct", ""),
    )
    assert (item.audio, (tmp_path / "suite.media").exists()) == (None, False)
    assert any("video's own audio" in each.message for each in done.warnings)


def test_both_layouts_of_worldsense_give_the_same_item_with_its_subtitles(imported, release, tmp_path):
    made.worldsense_release(release)
    (item,) = imported("worldsense").suite
    assert (item.id, item.answer, item.video.read_text()) == ("0", "Two.", "picture")
    assert item.transcript.turns == (Turn("mind the gap", None, Span(1, 3.5)),)
    assert (item.tags["task"], item.tags["audio_class"]) == ("Audio Counting", "Event, Speech")
    authors = tmp_path / "authors"
    tasks = {"task0": made.WORLD_TASK, "task1": made.WORLD_TASK}
    put(authors / "worldsense_qa.json", {"Vx": made.WORLD_VIDEO | tasks, "Vy": made.WORLD_VIDEO | tasks})
    put_archive(authors / "worldsense_videos_0.zip", {"Vx.mp4": "picture"})
    put_archive(authors / "worldsense_videos_1.zip", {"Vy.mp4": "picture"})
    put_archive(authors / "worldsense_subtitles.zip", {"Vx.srt": made.SUBTITLES})
    done = imported("worldsense", authors)
    assert replace(done.suite[0], video=item.video) == item
    assert [(each.id, bool(each.transcript)) for each in done.suite[1:]] == [("1", True), ("2", False), ("3", False)]
    assert ["Vy.srt" in each.place for each in done.warnings] == [True]


def test_worldsense_is_scored_by_its_own_rule(project, release):
    made.worldsense_release(release)
    done = project.otoscope("import", "worldsense", release, "--out", "suite.jsonl")
    assert done.status == 0
    project.write("replies.jsonl", [{"id": "0", "reply": "B"}])
    done = project.otoscope("score", "suite.jsonl", "replies.jsonl", "--rules", "worldsense", "--out", "out")
    assert (done.status, "scorer:worldsense-1" in done.out) == (0, True)


@pytest.mark.parametrize("name", ["mmau", "mmar", "mmsu", "big-bench-audio", "daily-omni", "worldsense"])
def test_a_folder_of_something_else_is_refused_with_the_layout(imported, release, name):
    put(release / "README.md", "hello")
    with pytest.raises(InputError, match=r"holds none of .*(json|parquet)"):
        imported(name)


def test_the_suite_never_takes_the_place_of_a_file_of_the_release(release):
    made.mmar_release(release)
    put(listing := release / "MMAR-meta.jsonl", published := json.dumps(made.mmar_record()))
    with pytest.raises(InputError, match="would be overwritten"):
        import_benchmark("mmar", release, out=listing, progress=False)
    assert listing.read_text() == published
    for _ in range(2):
        assert len(import_benchmark("mmar", release, out=release / "suite.jsonl", progress=False).suite) == 1


@pytest.mark.parametrize("name", ["mmau-test", "mmau"])
def test_mmaus_test_split_runs_without_answers_and_gives_the_leaderboards_file(imported, release, tmp_path, name):
    put(release / "mmau-test.json", [made.mmau_record(answer="", audio_id="./test-audios/m1.wav")])
    (release / "test-audios").mkdir()
    write_wav(release / "test-audios/m1.wav", tone(200, 0.1))
    assert imported(name).suite.withholds_answers
    done = run(tmp_path / "suite.jsonl", lambda request: "A phone", out=tmp_path / "out", progress=False)
    assert json.loads((done.folder / "submission.json").read_bytes()) == [{"id": "m1", "model_prediction": "A phone"}]
