"""`check --report`: what a suite is made of."""

import json
import re
from pathlib import Path

import pytest
from support.films import write_film
from support.sound import tone, write_wav

import otoscope

ASKED = {"question": "Which pitch?", "answer": "low"}


def figures(name="suite.report.json"):
    return json.loads(Path(name).read_bytes())


@pytest.fixture
def suite(project):
    for name, seconds in {"a": 2, "b": 6}.items():
        write_wav(Path(f"{name}.wav"), tone(200, seconds))
    rows = [
        {"id": "1", "audio": "a.wav", "level": 2, "topic": "<b>x", "evidence": [[0, 1], [0.5, 1.5]]},
        {"id": "2", "audio": "b.wav", "level": 10, "topic": "y", "evidence": [[1, 4]]},
        {"id": "3", "audio": "b.wav", "audio_start": 2, "audio_end": 5, "level": 10, "topic": "y"},
    ]
    project.write("suite.jsonl", [ASKED | row for row in rows])
    return rows


def test_durations_and_evidence_are_given_by_level_and_tag(project, suite):
    done = project.otoscope("check", "suite.jsonl", "--report")
    found, page = figures(), Path("suite.report.html").read_text("utf-8")
    assert done.status == 0 and "Report: suite.report.html" in done.out
    assert (found["items"], found["recordings"], found["total_seconds"]) == (3, 2, 8)
    assert found["seconds"] == {"n": 3, "mean": 3.667, "min": 2, "q1": 2.5, "median": 3, "q3": 4.5, "max": 6}
    assert (found["evidence_count"]["mean"], found["evidence_seconds"]["mean"]) == (1.5, 2.25)
    assert list(found["by"]) == ["level", "topic"] and list(found["by"]["level"]) == ["2", "10"]
    assert found["by"]["level"]["10"]["evidence_seconds"]["n"] == 1 and found["video_evidence_count"] is None
    assert page.count("<svg") == 9 and "Evidence length (s), by level" in page and "&lt;b&gt;x" in page
    assert not re.search(r"<script|<b>x|src=|href=|Which pitch", page)


def test_python_writes_a_chinese_page_where_it_is_told(project, suite):
    assert otoscope.check("suite.jsonl", report="pages/zh.html", lang="zh") == ()
    shown = re.sub(r"(?s)<style.*?</style>|<[^>]*>", "|", Path("pages/zh.html").read_text("utf-8"))
    assert "证据长度" in shown and not re.search("[a-z]{2,} [a-z]{2,}", shown)
    assert figures("pages/zh.report.json")["items"] == 3


def test_a_dialogue_lasts_as_long_as_its_spoken_turns_and_needs_no_evidence(project, suite):
    history = [{"role": "user", "audio": "a.wav", "transcript": "hello"}, {"role": "assistant", "text": "Yes?"}]
    project.write("suite.jsonl", [ASKED | {"audio": "b.wav", "history": history}, ASKED | {"audio": "a.wav"}])
    assert project.otoscope("check", "suite.jsonl", "--report", "pages").status == 0
    found = figures("pages/suite.report.json")
    assert (found["seconds"]["max"], found["total_seconds"], found["turns"]["max"]) == (8, 8, 2)
    assert found["evidence_count"] is None and "No item has evidence" in Path("pages/suite.report.html").read_text()


def test_evidence_in_the_picture_is_told_apart(project):
    write_film(Path("film.mp4"), 4)
    project.write("suite.jsonl", [ASKED | {"video": "film.mp4", "evidence": {"audio": [[0, 2]], "video": [[1, 4]]}}])
    otoscope.check("suite.jsonl", report=True)
    assert [figures()[f"{kind}evidence_seconds"]["mean"] for kind in ("", "audio_", "video_")] == [4, 2, 3]
    assert "Video evidence" in Path("suite.report.html").read_text("utf-8")


def test_a_missing_recording_has_no_duration_and_the_page_says_so(project, suite):
    Path("b.wav").unlink()
    assert project.otoscope("check", "suite.jsonl", "--report").status == 1
    assert (figures()["seconds"]["n"], figures()["problems"]) == (1, 2)
    assert "without a duration: 2" in Path("suite.report.html").read_text("utf-8")


@pytest.mark.parametrize("more", [[], ["--report"]])
def test_a_second_suite_is_never_taken_for_the_page(project, suite, more):
    other = project.write("other.jsonl", suite).read_bytes()
    assert project.otoscope("check", "suite.jsonl", "other.jsonl", *more).status == 2
    assert Path("other.jsonl").read_bytes() == other
