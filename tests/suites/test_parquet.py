"""Suites in Parquet, with their recordings inside."""

import json
import wave

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.project import hears_pitch
from support.sound import tone, write_wav

import otoscope
from otoscope.suites.tables.embedded import store_embedded


def write(rows):
    pq.write_table(pa.Table.from_pylist(rows), "suite.parquet")


def tone_rows(project, column="audio"):
    rows = []
    for hertz in (200, 300, 300):
        content = write_wav(project.folder / "t.wav", tone(hertz)).read_bytes()
        question = f"Which pitch, {len(rows)}?"
        rows.append({column: {"bytes": content, "path": f"../{hertz}.wav"}, "question": question, "answer": hertz})
    return rows


@pytest.mark.parametrize("column", ["audio", "context"])
def test_embedded_recordings_are_heard(project, serve, column):
    write(tone_rows(project, column))
    arguments = project.run_arguments(serve(hears_pitch), "--confine")
    assert project.otoscope("run", "suite.parquet", *arguments[2:]).status == 0
    assert project.summary()["conditions"]["audio"]["accuracy"] == 1


def test_scoring_stores_no_recording_and_knows_the_same_ids_and_clusters(project):
    write([row | {"reply": "300"} for row in tone_rows(project)])
    assert project.otoscope("score", "suite.parquet", "--out", "out").status == 0
    assert not list(project.folder.glob("cache/**/*.wav"))
    suite = otoscope.load_suite("suite.parquet")
    assert [row["id"] for row in project.rows()] == [item.id for item in suite]
    assert len({item.cluster for item in suite}) == 2


def test_typed_columns_give_what_json_would(project):
    row = {"id": 1.0, "audio": {"bytes": None, "path": "a.wav"}, "question": "How much?", "choices": [0.1, 2.0]}
    table = pa.Table.from_pylist([row | {"level": float("nan"), "evidence": {"audio": [[1.5, 2]], "video": None}}])
    pq.write_table(table.append_column("answer", pa.array([0.1], pa.float32())), "suite.parquet")
    same = {"id": "1", "audio": "a.wav", "question": "How much?", "options": ["0.1", "2"], "answer": "0.1"}
    project.write("suite.jsonl", [same | {"evidence": "1.5-2"}])
    assert otoscope.load_suite("suite.parquet").items == otoscope.load_suite("suite.jsonl").items


def test_a_stored_recording_is_named_by_its_content_and_mended(tmp_path):
    path = store_embedded({"bytes": b"fLaC\0", "path": "../dog.flac"}, tmp_path)
    path.write_bytes(b"fLaC\1")
    assert store_embedded(b"fLaC\0", tmp_path) == path and path.read_bytes() == b"fLaC\0"
    assert (path.parent, path.suffix) == (tmp_path, ".flac") and "dog" not in path.name


@pytest.mark.parametrize(("content", "words"), [(b"PAR1 cut", "not a whole"), (b"version https://git-lfs", "lfs pull")])
def test_an_incomplete_download_is_named(project, content, words):
    (project.folder / "suite.parquet").write_bytes(content)
    with pytest.raises(otoscope.InputError, match=words):
        otoscope.load_suite("suite.parquet")


def test_times_in_nanoseconds_are_read(project):
    table = pa.Table.from_pylist([{"question": "When?", "answer": "x"}])
    columns = {
        "called": pa.array([86_400_000_000_001], pa.timestamp("ns")),
        "clock": pa.array([3_600_000_000_001], pa.time64("ns")),
        "evidence": pa.array([[[1_500_000_001, 2 * 10**9]]], pa.list_(pa.list_(pa.duration("ns")))),
        "tags": pa.array([{"seen": 1}], pa.struct([("seen", pa.timestamp("ns"))])),
    }
    for name, column in columns.items():
        table = table.append_column(name, column)
    pq.write_table(table, "suite.parquet")
    (item,) = otoscope.load_suite("suite.parquet")
    assert item.tags == {"called": "1970-01-02", "clock": "01:00:00", "seen": "1970-01-01"}
    assert [(span.start, span.end) for span in item.evidence.audio] == [(1.5, 2)]


@pytest.mark.parametrize(
    ("array", "channels"),
    [([0.25] * 80, 1), ([8192] * 80, 1), ([[0.25] * 80] * 2, 2), ([[0.25, 0.25]] * 80, 2)],
)
def test_decoded_sound_becomes_a_recording(project, array, channels):
    write([{"question": "Who?", "answer": "x", "audio": {"path": "gone.wav", "array": array, "sampling_rate": 8000}}])
    with wave.open(str(otoscope.load_suite("suite.parquet")[0].audio)) as file:
        assert (file.getframerate(), file.getnchannels()) == (8000, channels)
        assert file.readframes(999) == (8192).to_bytes(2, "little") * 80 * channels


def test_class_labels_are_read_as_their_names(project):
    label = {"_type": "ClassLabel", "names": ["calm", "angry", "sad"]}
    features = {"answer": label, "mood": label, "options": {"_type": "List", "feature": label}}
    table = pa.Table.from_pylist([{"question": "How?", "answer": 1, "mood": -1, "options": [2, 1]}])
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(table.replace_schema_metadata(metadata), "suite.parquet")
    (item,) = otoscope.load_suite("suite.parquet")
    assert (item.answer, item.options, item.tags) == ("angry", ("sad", "angry"), {})
