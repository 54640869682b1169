import os
import sys
from pathlib import Path

import pytest
from support.project import Project
from support.server import ChatServer
from support.watcher import NAME, model


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings and suites, which is not part of the repository."""
    folder = Path(os.environ.get("OTOSCOPE_TEST_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("no test recordings: put them in ../shared or set OTOSCOPE_TEST_DATA")
    return folder


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the user's cache, keys or service addresses, or loads the local grader without asking for it."""
    monkeypatch.setattr("otoscope.pipeline.grading.DEFAULT_GRADER", "rules")
    monkeypatch.setenv("OTOSCOPE_CACHE", str(tmp_path / "cache"))
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "GEMINI_", "GOOGLE_", "DASHSCOPE_", "VLLM_", "OTOSCOPE_MODELS")):
            monkeypatch.delenv(name)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("otoscope.runs.retry._FIRST_WAIT", 0.001)
    yield Project(tmp_path)
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def serve():
    """Starts loopback servers, and fails the test if one was sent a malformed request."""
    servers = []

    def start(*arguments, kind=ChatServer):
        servers.append(kind(*arguments))
        return servers[-1]

    yield start
    for server in servers:
        server.close()
    assert [fault for server in servers for fault in server.rejected] == []


@pytest.fixture
def watcher(project):
    """An in-process model that keeps its requests, with `run` to put `suite.jsonl` to it."""
    model.reset()
    model.run = lambda conditions, *more, out="out": project.otoscope(
        "run", "suite.jsonl", "--model", NAME, "--conditions", conditions, "--out", out, *more
    )
    return model
