"""docs/reference.md is what the code gives, and it describes all that Otoscope reads and writes, and nothing else."""

import re
import runpy
from types import SimpleNamespace

from docs.pages import ROOT

reference = SimpleNamespace(**runpy.run_path(str(ROOT / "tools/reference.py")))


def test_the_page_is_what_the_code_gives():
    written = reference.PAGE.read_text("utf-8") == reference.render()
    assert written, "docs/reference.md is out of date: run `make reference`, or `python tools/reference.py`"


def test_every_field_and_python_name_is_described():
    assert [name for name, _, meaning in reference.suite_fields() if not meaning] == []
    # A dataclass without a docstring is given its signature as one.
    rows = [*reference.python_names(classes=False), *reference.python_names(classes=True)]
    assert [name for name, meaning in rows if re.match(r"\w+\(", meaning)] == []


def test_every_environment_variable_is_described():
    source = "\n".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    read = set(re.findall(r'environ\.get\("(\w+)"', source))
    read |= set(re.findall(r"\b(?:(?:OTOSCOPE|HF|VLLM)_[A-Z_]+|[A-Z][A-Z_]*_(?:API_KEY|BASE_URL))\b", source))
    section = re.search(r"(?s)## Environment.*?\n## ", reference.PAGE.read_text("utf-8"))[0]
    listed = set(re.findall(r"`([A-Z_]+)`", section))
    assert read - listed == set()
    by_libraries = {"HF_HOME", "HF_HUB_OFFLINE", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "OMP_NUM_THREADS"}
    assert {name for name in listed - by_libraries if name not in source} == set()
