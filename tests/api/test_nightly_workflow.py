"""The manual's CI workflow, with its shell steps run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml
from support.dialects import VllmServer
from support.project import hears_pitch

PAGE = Path(__file__).parents[2] / "docs" / "nightly.md"


def job(step, url, folder):
    """The exit status of the first step that fails. After it, only the steps marked `always()` run."""
    workflow = yaml.safe_load(re.search(r"```yaml\n(.*?)```", PAGE.read_text(), re.S)[1])
    values = {"STEP": str(step), "MODEL_URL": url, "HISTORY": str(folder / "all nights")}
    assert set(workflow["env"]) == set(values)
    values["GITHUB_STEP_SUMMARY"] = str(folder / f"summary-{step}.md")
    values["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    status = 0
    for each in workflow["jobs"]["evaluate"]["steps"]:
        if "run" in each and (not status or each.get("if") == "always()"):
            finished = subprocess.run(["bash", "-e", "-c", each["run"]], env=os.environ | values, check=False)
            status = status or finished.returncode
    return status


def test_the_first_night_passes_and_a_checkpoint_that_fell_fails_the_job(project, serve):
    rows = [row | {"task": "pitch", "transcript": None} for row in project.tone_rows(24, seconds=0.2)]
    project.write("calls.jsonl", rows[:12])
    project.write("mmau.jsonl", rows[12:])

    assert job(9000, serve(hears_pitch, kind=VllmServer).url, project.folder) == 0
    assert job(10000, serve(lambda call: "7", kind=VllmServer).url, project.folder) == 1

    summary = (project.folder / "summary-10000.md").read_text()
    assert "10000" in summary and "calls" in summary and "mmau" in summary
    assert "Which pitch" not in (project.folder / "nightly-report" / "calls" / "comparison.html").read_text()
