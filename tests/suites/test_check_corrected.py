"""`check` shows a transcript as a review has left it."""

from pathlib import Path

import pytest
from support.sound import tone, write_wav

from otoscope.suites.corrections import Corrections, StoredTurn, write_corrections


@pytest.mark.parametrize("field", ["transcript", "asr_transcript"])
def test_check_prints_the_corrected_first_line_once(project, field):
    write_wav(Path("a.wav"), tone(200, 1))
    Path("a.txt").write_text("give her calling")
    turns = {"original": (StoredTurn(text="give her calling"),), "turns": (StoredTurn(text="thanks for calling"),)}
    write_corrections(Path("a.json"), Corrections(format=1, **turns))
    row = {"audio": "a.wav", "answer": "Ann", field: "a.txt", "transcript_corrections": "a.json"}
    project.write("suite.jsonl", [row | {"question": "Who calls?"}, row | {"question": "Who answers?"}])
    out = project.otoscope("check", "suite.jsonl").out
    assert out.count("first line") == 1 and "first line: thanks for calling" in out and "after review" in out
