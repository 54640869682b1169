"""The core needs none of the heavy packages, and declares no package that it does not need."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

from support.project import hears_pitch
from support.sound import tone, write_wav

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "faster_whisper", "ctranslate2"]))
from otoscope.cli import main
main()
"""
ROOT = Path(__file__).parents[1]
MODULE_OF = {"python-dateutil": "dateutil", "text2num": "text_to_num", "piper-tts": "piper"}
COME_WITH = {"pydantic": {"pydantic_core"}, "lm_eval": {"langdetect", "nltk"}}


def modules_of(requirements):
    names = (re.match(r"[\w-]+", each)[0] for each in requirements)
    return {MODULE_OF.get(name, name.replace("-", "_")) for name in names}


def test_every_core_dependency_is_imported_and_every_import_is_declared():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    core = modules_of(declared["dependencies"])
    extras = modules_of(
        each for name, own in declared["optional-dependencies"].items() if name != "dev" for each in own
    )
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    statements = re.findall(r"^ *(?:from (\w+)[\w.]* import |import (\w+))", source, re.M)
    imported = set(map("".join, statements)) - sys.stdlib_module_names
    assert not core - imported
    assert not imported.difference(core, extras, *(COME_WITH.get(name, ()) for name in core | extras))


def core_only(*arguments):
    return subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS, *map(str, arguments)], capture_output=True, text=True)


def test_a_server_run_with_decoding_and_windows_needs_no_extra(project, serve):
    project.tones(1)
    write_wav(project.folder / "clip0.wav", tone(200, 8, 44100), 44100)
    done = core_only(*project.run_arguments(serve(hears_pitch), "--max-audio-seconds", 5))
    assert done.returncode == 0 and project.rows()[0]["windows"] == 2


def test_a_missing_extra_is_one_line_that_says_what_to_install(project):
    done = core_only("run", project.tones(1), "--model", "whisper:a/b+hf:c/d", "--out", "out")
    assert done.returncode == 2 and "Traceback" not in done.stderr and "[local]" in done.stderr.splitlines()[-1]


def test_help_imports_nothing_heavy():
    check = "import sys, otoscope.cli; print(*{'numpy', 'pydantic', 'aiohttp', 'av'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout == "\n"


def test_onnx_runtime_is_told_to_report_nothing(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    check = "import os, otoscope; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout == "1\n"
