"""The user's own code, when it hangs, exits, fails or is edited."""

import importlib
import sys
from pathlib import Path

import pytest

import otoscope

FAULTS = """import asyncio, sys, time

def hangs(request):
    while "200" in request.text:
        time.sleep(0.01)
    return "210"

async def waits(request):
    await asyncio.sleep(3600 * ("200" in request.text))
    return "210"

def exits(request):
    return sys.exit(0) if "200" in request.text else "210"

async def leaves(request):
    return exits(request)

def forgets(request):
    return None if "200" in request.text else "210"

wraps = lambda request: leaves(request)
"""


def run(model, out="out", **more):
    return otoscope.run("suite.jsonl", model, out=out, conditions="oracle", **more)


@pytest.mark.parametrize(
    ("name", "timeout", "cause"),
    [
        ("hangs", 0.5, "gave no reply within 0.5 s; if it needs longer, raise --timeout"),
        ("waits", 0.5, "gave no reply within 0.5 s"),
        *((name, 60, "SystemExit: 0, at faults.py line 13") for name in ("exits", "leaves", "wraps")),
        ("forgets", 60, "defined at faults.py line 18, returned None"),
    ],
)
def test_a_fault_fails_its_item_and_is_shown(project, capsys, name, timeout, cause):
    project.tones(2)
    Path("faults.py").write_text(FAULTS)
    done = run(f"python:faults:{name}", timeout=timeout)
    assert [row["outcome"] for row in done.results] == ["error", "correct"] and not done.complete
    assert cause in capsys.readouterr().err.partition("First failure: q0 under oracle")[2]


def test_a_call_that_never_returns_does_not_keep_the_process(project):
    project.tones(9)
    Path("stuck.py").write_text("import threading\ndef answer(request):\n    threading.Event().wait()")
    process = project.start("run", "suite.jsonl", "--model", "python:stuck:answer", "--timeout", 0.01, "--out", "out")
    _, err = process.communicate(timeout=120)
    assert process.returncode == 3 and "Stopped: python:stuck:answer gave no reply" in err


def test_a_module_that_exits_when_it_is_imported_is_bad_input(project):
    project.tones(1)
    Path("script.py").write_text("import sys\nsys.exit(0)")
    with pytest.raises(otoscope.InputError, match=r"SystemExit: 0, at script\.py line 2"):
        run("python:script:answer")


@pytest.mark.parametrize(
    ("source", "ran_before", "bytecode"),
    [
        ("SAID = '{}'\ndef answer(request): return SAID", True, False),
        ("SAID = '{}'\ndef answer(request): return SAID", False, True),
        ("class answer:\n def __call__(self, request): return '{}'", False, False),
    ],
)
def test_code_that_was_edited_after_its_import_does_not_answer(project, monkeypatch, source, ran_before, bytecode):
    monkeypatch.setattr(sys, "dont_write_bytecode", not bytecode)
    project.tones(1)
    Path("edited.py").write_text(source.format("old"))
    module = importlib.import_module("edited")
    if ran_before:
        run("python:edited:answer", "first")
    Path("edited.py").write_text(source.format("newer"))
    for _ in range(2):
        with pytest.raises(otoscope.InputError, match=r"edited\.py was edited .* importlib\.reload"):
            run("python:edited:answer")
    importlib.reload(module)
    assert run("python:edited:answer").results[0]["reply"] == "newer"
