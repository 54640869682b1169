"""The largest inputs. Most limits are lowered here, to keep the files small."""

import gzip
import zipfile

import pytest
from support.sound import tone, write_encoded, write_wav

import otoscope
from otoscope.core.span import Span
from otoscope.scoring.text.citation import read_citation
from otoscope.suites import limits

ROW = {"id": "q", "question": "Who?", "answer": "Jack"}


@pytest.mark.parametrize("name", ["suite.jsonl", "suite.jsonl.gz", "suite.xlsx"])
def test_a_file_is_measured_as_it_unpacks(project, monkeypatch, name):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    content = b" " * 200_000
    (project.folder / "suite.jsonl").write_bytes(content)
    (project.folder / "suite.jsonl.gz").write_bytes(gzip.compress(content))
    with zipfile.ZipFile("suite.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", content)
    with pytest.raises(otoscope.InputError, match=f"{name}: holds more than 500 MB"):
        otoscope.load_suite(name)


def test_too_many_rows_are_refused(project, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 3)
    with pytest.raises(otoscope.InputError, match="has more than 1,000,000 rows"):
        otoscope.load_suite(project.write("suite.jsonl", [ROW] * 4))


@pytest.mark.parametrize(("name", "text"), [("a.jsonl", '\n{"question": "%s"}'), ("a.csv", "question,answer\n%s,x")])
def test_a_row_that_is_too_long_is_named(project, name, text):
    (project.folder / name).write_text(text % ("x" * limits.ROW_CHARACTERS))
    with pytest.raises(otoscope.InputError, match=f"{name}:2: is longer than 10,000,000"):
        otoscope.load_suite(name)


@pytest.mark.parametrize(("length", "status"), [(limits.REPLY_CHARACTERS, 0), (limits.REPLY_CHARACTERS + 1, 2)])
def test_a_reply_has_a_largest_size(project, length, status):
    project.write("suite.jsonl", [ROW | {"reply": "x" * length}])
    assert project.otoscope("score", "suite.jsonl", "--evidence", "--out", "out").status == status


def test_a_recording_has_a_greatest_length(project, monkeypatch):
    monkeypatch.setattr("otoscope.media.container.LONGEST_RECORDING", 2)
    write_wav(project.folder / "a.wav", tone(300, 4))
    for name, codec in {"a.flac": "flac", "a.mp3": "libmp3lame"}.items():
        write_encoded(project.folder / name, tone(300, 4), 16000, codec)
    project.write("suite.jsonl", [ROW | {"id": kind, "audio": f"a.{kind}"} for kind in ("wav", "flac", "mp3")])
    assert project.otoscope("check", "suite.jsonl").out.count("lasts more than") == 3


@pytest.mark.parametrize("loop", ["so ", "[", "Audio: 20-30\n", "".join(f"step {n}, " for n in range(3000))], ids=len)
def test_what_stands_before_within_and_after_a_loop_is_cited_without_reading_each_round(loop):
    rounds = loop * (500_000 // len(loop))
    citation = read_citation(f"Audio: 20-30\n{rounds}\nAudio: 40-50\n{rounds}\nAudio: 60-70\nAnswer: Jack")
    assert citation.evidence.audio == (Span(20, 30), Span(40, 50), Span(60, 70))
    assert citation.answer.endswith("Answer: Jack") and len(citation.answer) < 250_000
