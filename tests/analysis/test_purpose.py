"""Only the headline's attempts count towards a figure."""

from dataclasses import replace

import pytest

from otoscope.conditions.catalogue import parse_condition
from otoscope.core.request import Reply
from otoscope.core.result import Purpose
from otoscope.runs.folder import RunFolder

OUTPUTS = ("out/summary.json", "out/results.jsonl", "out/report.html", "both/comparison.json")


@pytest.mark.parametrize("purpose", [each for each in Purpose if each not in (Purpose.HEADLINE, Purpose.VARIANT)])
@pytest.mark.parametrize("rules", [(), ("--rules", "mmau")], ids=["own", "official"])
def test_an_attempt_with_another_purpose_changes_no_output(project, purpose, rules):
    project.write(
        "suite.jsonl", [{"id": n, "question": f"Q{n}", "options": ["ant", "bee"], "answer": "B"} for n in range(6)]
    )
    right = {"audio": 2, "oracle": 5}
    replies = [
        {"id": n, "condition": name, "reply": "bee" if n < k else "ant"} for name, k in right.items() for n in range(6)
    ]
    project.write("replies.jsonl", replies)
    for out in ("base", "out"):
        assert project.otoscope("score", "suite.jsonl", "replies.jsonl", "--out", out, *rules).status == 0

    def outputs():
        printed = [project.otoscope("report", "out"), project.otoscope("compare", "base", "out", "--out", "both")]
        return printed, [(project.folder / name).read_bytes() for name in OUTPUTS]

    before, folder = outputs(), RunFolder(project.folder / "out")
    record = folder.read()
    changes = [{"reply": Reply("bee")}, {"reply": None, "error": "down"}, {"condition": parse_condition("audio@phone")}]
    further = [replace(each, purpose=purpose, latency=9.0, **change) for each in record.attempts for change in changes]
    folder.write(replace(record, attempts=[*further, *record.attempts, *further]))
    assert sum(each.purpose is purpose for each in folder.read().attempts) == 72
    assert outputs() == before and project.summary()["conditions"]["audio"]["n"] == 6
