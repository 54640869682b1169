import pytest
from recorded.golden import Golden


@pytest.fixture
def golden(project, request, monkeypatch):
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "80")
    return Golden(project, request.node.name.removeprefix("test_").replace("[", "-").rstrip("]"))
