"""The sound that ships in the package keeps its promises, and matches the scripts that it was built from."""

import csv
import json
import re
import tomllib
from collections import Counter
from pathlib import Path

import av
import pytest

import otoscope
from otoscope.analysis.spoken_values import says
from otoscope.authoring.synth.dialogue import PAUSE_SECONDS
from otoscope.authoring.synth.script import ScriptQuestion, read_scripts

TOOLS = Path(__file__).parents[2] / "tools"
STARTER = Path(otoscope.__file__).parent / "data" / "starter"
PROBE = STARTER.with_name("probe")

ROWS = [json.loads(line) for line in (STARTER / "suite.jsonl").read_text("utf-8").splitlines()]
INDEX = json.loads((PROBE / "probe.json").read_bytes())


def seconds(path):
    with av.open(path) as container:
        return container.duration / av.time_base


def sizes(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}


def recordings(rows):
    return {row["audio"] for row in rows}


def tagged(tag, value):
    return [row for row in ROWS if row["tags"].get(tag) == value]


def test_the_starter_suite_is_small_and_holds_no_stray_file():
    assert 64 <= len(ROWS) <= 72
    assert sum(sizes(STARTER).values()) <= 4_000_000
    assert set(sizes(STARTER)) == {"suite.jsonl", *recordings(ROWS), *(row["transcript"] for row in ROWS)}


def test_the_starter_suite_is_short_but_has_a_long_recording():
    lengths = [seconds(STARTER / name) for name in recordings(ROWS)]
    assert max(lengths) > 180
    assert sum(lengths) < 15 * 60


@pytest.mark.parametrize(
    "dimension",
    [
        "acoustic_perception",
        "language_reference",
        "pragmatic_reasoning",
        "logical_reasoning",
        "knowledge",
        "long_memory",
    ],
)
def test_each_dimension_has_eight_items_over_several_recordings(dimension):
    assert len(tagged("dimension", dimension)) >= 8
    assert len(recordings(tagged("dimension", dimension))) >= 3


def test_every_task_type_is_there():
    assert {row["tags"]["task"] for row in ROWS} == {
        "perceptual_qa",
        "self_correction",
        "pragmatics",
        "spoken_reasoning",
        "long_audio_locating",
        "instruction_following",
    }


def test_every_item_says_how_it_was_made():
    assert tagged("source", "synthetic") == tagged("labels", "model-labelled") == ROWS


def test_the_hearing_test_has_five_short_noisy_and_five_short_corrected_recordings():
    for rows in ([row for row in ROWS if "noise" in row["tags"]], tagged("task", "self_correction")):
        assert sum(seconds(STARTER / name) < 28 for name in recordings(rows)) >= 5


def test_every_self_correction_has_a_superseded_decoy():
    for row in tagged("task", "self_correction"):
        assert "superseded" in {decoy["kind"] for decoy in row["decoys"]}


def test_the_right_option_is_in_each_position_equally_often():
    positions = Counter(row["options"].index(row["answer"]) for row in ROWS if "options" in row)
    assert len(positions) == 4
    assert len(set(positions.values())) == 1


def test_no_question_holds_its_answer():
    for row in ROWS:
        for answer in (row["answer"], *row.get("aliases", ())):
            assert not re.search(rf"\b{re.escape(answer)}\b", row["question"], re.IGNORECASE), row["id"]


@pytest.mark.parametrize("name", ["starter", "demo"])
def test_the_shipped_files_agree_with_their_scripts(name):
    book, folder = read_scripts(TOOLS / f"{name}.toml"), STARTER.with_name(name)
    rows = [json.loads(line) for line in (folder / "suite.jsonl").read_text("utf-8").splitlines()]
    assert recordings(rows) == {f"{script.name}.opus" for script in book.scripts}
    assert set(sizes(folder)) == {"suite.jsonl", *recordings(rows), *(row["transcript"] for row in rows)}
    for script in book.scripts:
        require_agreement(script, book.tags, folder, [row for row in rows if row["audio"] == f"{script.name}.opus"])


def require_agreement(script, tags, folder, rows):
    segments = json.loads((folder / f"{script.name}.seglst.json").read_bytes())
    assert [segment["words"] for segment in segments] == [line.text for line in script.lines]
    assert not any(re.search(r"\d", line.text) for line in script.lines)
    cast = list(dict.fromkeys(line.voice for line in script.lines))
    speakers = [f"Speaker {cast.index(line.voice) + 1}" for line in script.lines]
    assert [segment["speaker"] for segment in segments] == speakers

    spans = [[segment["start_time"], segment["end_time"]] for segment in segments]
    times = [0, *(time for span in spans for time in span), seconds(folder / f"{script.name}.opus")]
    assert times == sorted(times)
    assert times[-1] - times[-2] == pytest.approx(PAUSE_SECONDS, abs=0.05)

    noise = {"noise": f"{script.noise.snr:g} dB"} if script.noise else {}
    for row, question in zip(rows, script.questions, strict=True):
        assert row["evidence"] == {"audio": [spans[at] for at in script.supporting_lines(question)]}
        assert row["tags"] == tags | noise | question.tags | {"made_by": "script + piper", "review": "unreviewed"}
        labels = {name: row[name] for name in ScriptQuestion.model_fields if name in row}
        assert ScriptQuestion(**labels | {"evidence": question.evidence, "tags": question.tags}) == question


def test_the_probe_material_is_small_and_agrees_with_its_source():
    source = tomllib.loads((TOOLS / "probe.toml").read_text("utf-8"))
    assert INDEX["format"] == 1
    assert list(INDEX["words"]) == source["words"]
    assert [clip["text"] for clip in INDEX["filler"]] == source["filler"]
    files = {"probe.json", *INDEX["words"].values(), *(clip["file"] for clip in INDEX["filler"])}
    assert set(sizes(PROBE)) == files
    assert sum(sizes(PROBE).values()) <= 500_000


def test_probe_clips_are_short():
    assert len(INDEX["words"]) == 16
    assert all(seconds(PROBE / name) < 3 for name in INDEX["words"].values())
    assert all(3 <= seconds(PROBE / clip["file"]) <= 6 for clip in INDEX["filler"])


def test_filler_is_varied_and_gives_no_code_word_away():
    texts = {clip["text"].lower() for clip in INDEX["filler"]}
    assert len(texts) == len(INDEX["filler"]) == 24
    assert not [(word, text) for word in (*INDEX["words"], "code", "word") for text in texts if word in text]


def test_the_example_is_short_bare_calls_that_say_every_label_but_one(project):
    done = project.otoscope("build", "example")
    assert done.out.endswith(
        "Next: otoscope build annotate calls --asr whisper:openai/whisper-base --diarize --out notes\n"
    )
    scripts = {script.name: script for script in read_scripts(TOOLS / "calls.toml").scripts}
    assert set(sizes(Path("calls"))) == {f"{name}.opus" for name in scripts}
    assert all(15 < seconds(path) < 30 for path in Path("calls").iterdir())
    rows = list(csv.DictReader(Path("labels.csv").read_text("utf-8").splitlines()))
    assert rows == list(csv.DictReader((TOOLS / "calls.csv").read_text("utf-8").splitlines()))
    said = {name: " ".join(line.text for line in script.lines) for name, script in scripts.items()}
    facts = [(row.pop("recording"), row) for row in rows]
    assert [(name, value) for name, row in facts for value in row.values() if not says(value, said[name])] == [
        ("call-04", "$52")
    ]
    assert project.otoscope("build", "example").status == 0
    assert sizes(Path("starter")) == sizes(STARTER)


@pytest.mark.parametrize("name", ["labels.csv", "calls/call-01.opus", "calls/mine.wav", "starter/suite.jsonl"])
def test_the_example_is_never_written_over_or_among_other_files(project, name):
    Path("work", name).parent.mkdir(parents=True)
    Path("work", name).write_text("mine")
    done = project.otoscope("build", "example", "--out", "work")
    assert done.status == 2 and Path(name).name in done.err and sizes(Path("work")) == {name: 4}
