"""The tutorial's commands, as they are written, with real models. It is the longest test, so it stands early."""

import re
import shlex
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest
from review.client import Client, InProcess, lines

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text("utf-8")
CORRECTIONS = dict(re.findall(r'"([^"]+)" is "([^"]+)"', TUTORIAL))


def follow_the_review_steps(page):
    for key in [task["key"] for task in page.overview()["tasks"] if task["state"] == "machine"]:
        for at, turn in enumerate(page.get(f"tasks/{key}")["turns"]):
            text = re.sub("|".join(map(re.escape, CORRECTIONS)), lambda wrong: CORRECTIONS[wrong[0]], turn["text"])
            edit = {"action": "words", "at": at, "text": text}
            assert text == turn["text"] or page.decide(page.get(f"tasks/{key}"), edit=edit).status == 200
        page.listen(page.get(f"tasks/{key}")["media"])
        assert page.decide(page.get(f"tasks/{key}"), edit={"action": "check"}).status == 200
    for key, row in lines(Path("suite.set-aside.jsonl")).items():
        assert page.vote(key, "reject" if row["answer"] == "$52" else "accept").status == 200
    page.server.finish()


@pytest.mark.real_models
@pytest.mark.skipif(not find_spec("resemblyzer"), reason="no diarizer: install the extra diarize")
def test_bare_calls_become_a_reviewed_suite_and_a_diagnosis(project):
    for command in "".join(re.findall(r"(?s)```sh\n(.*?)```", TUTORIAL)).splitlines():
        program, verb, *arguments = shlex.split(command)
        assert program == "otoscope"
        if verb == "review":
            with closing(InProcess(project.folder / arguments[0], "reviewer")) as server:
                follow_the_review_steps(Client(server.url, server))
        else:
            done = project.otoscope(verb, *arguments)
            assert done.status == 0, f"{command}\n{done.out}{done.err}"
    summary = project.summary("runs/why")
    assert summary["transcripts"]["checked"] == 5 and summary["conditions"]["audio"]["n"] == 19
    assert summary["conditions"]["oracle"]["accuracy"] > 0.8
    assert sum(row["tags"]["task"] in ("SR", "RSR", "SV") for row in lines(Path("suite.jsonl")).values()) >= 5 * 20
