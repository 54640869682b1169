"""What an earlier version stored still opens. The files in `stored/` are never made again, only added to."""

import shutil
from pathlib import Path

import pytest

COMMAND = ["run", "suite.jsonl", "--model", "python:stored_model:answer", "--conditions", "oracle,blind", "--out"]


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").glob("v*")), ids=lambda path: path.name)
def stored(request, project):
    shutil.copytree(request.param, project.folder, dirs_exist_ok=True)


def test_a_run_folder_gives_its_results(project, stored):
    assert project.otoscope("report", "run").status == 0
    assert [row["outcome"] for row in project.rows("run")] == ["correct", "wrong", "correct", "correct"]


@pytest.mark.parametrize(("out", "source"), [("run", "4 already in the folder"), ("new", "4 cached")])
def test_stored_replies_are_not_asked_for_again(project, stored, out, source):
    done = project.otoscope(*COMMAND, out)
    assert done.status == 0 and source in done.err
