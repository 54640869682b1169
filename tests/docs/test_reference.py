"""docs/reference.md is what the code gives, and it describes all that Otoscope reads and writes, and nothing else."""

import json
import re
import runpy
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from docs.outputs import write_further_outputs
from docs.pages import ROOT
from recorded.golden import EXPECTED

from otoscope.runs.folder import RunFolder

reference = SimpleNamespace(**runpy.run_path(str(ROOT / "tools/reference.py")))
TABLES = {
    "results.jsonl": {"results": "", "transcribed_results": ""},
    "predictions.jsonl": {"predictions": ""},
    "summary.json": {"summary": "", "transcribed_summary": "", "predicted_summary": ""}
    | dict.fromkeys(["condition", "transcribed_condition"], "conditions.NAME."),
    "comparison.json": {"comparison": ""},
}
"""For each file, the tables that describe it, with the key that each lies under."""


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


def named(text):
    """Each name in backticks, with the group of keys that it has."""
    return [(name.strip("`"), group) for names, group in reference.NAMES.findall(text) for name in names.split(", ")]


def described(entries, under=""):
    """Each key as a path, with its name unless it is a group's. Anything may lie within a path that ends in `*`."""
    for entry in entries:
        for key, group in named(entry.names):
            inner = [(key + name, group) for name, group in named(entry.meaning) if name.startswith(".")]
            for name, has in [(key, group), *inner]:
                path = tuple((under + name).replace("[]", "").split("."))
                yield path, under + name
                if has == "object":
                    yield (*path, "*"), under + name
                for more, _ in described(reference.GROUPS.get(has, ())):
                    yield (*path, *more), None


def paths(value, path=()):
    """Of a JSON value and all within it. A list's entries have the list's."""
    yield path
    if isinstance(value, dict):
        for key, each in value.items():
            yield from paths(each, (*path, key))
    elif isinstance(value, list):
        for each in value:
            yield from paths(each, path)


def leads_to(path, pattern):
    if pattern[-1] == "*":
        path = path[: len(pattern) - 1]
    return len(path) <= len(pattern) and all(a == b or b.isupper() for a, b in zip(path, pattern, strict=False))


def recorded_files():
    """The name and the text of each, which is empty if only its hash was recorded."""
    for path in EXPECTED.glob("*.txt"):
        for section in f"\n{path.read_text('utf-8')}".split("\n==> "):
            title, _, text = section.partition("\n")
            # The cache's folders have two letters.
            if name := re.fullmatch(r"(\w{3,}/\S+) \w{16}", title):
                yield name[1], text


def written_keys(outputs):
    """By the file in `TABLES` that each is described under."""
    keys = {file: set() for file in TABLES}
    for name, text in outputs:
        if (file := name.rpartition("/")[2].replace("variants", "results")) in TABLES:
            for row in map(json.loads, filter(None, text.split("\n") if file.endswith(".jsonl") else [text])):
                keys["predictions.jsonl" if "prediction" in row else file].update(paths(row))
    return keys


def faults_of_keys(file, written):
    tables = TABLES[file].items()
    patterns = {pair for table, under in tables for pair in described(reference.KEYS[table], under)}

    @cache
    def matching(path):
        return [pair for pair in matching(path[:-1]) if leads_to(path, pair[0])] if path else patterns

    found = {stated for path in written for each, stated in matching(path) if len(each) == len(path)}
    yield from (f"{file}: {'.'.join(path)} is not described" for path in written if not matching(path))
    # BERTScore takes a real model. Its key and its entry are both made from the metric's name.
    for stated in {stated for _, stated in patterns if stated and not stated.endswith("bertscore")} - found:
        yield f"{file}: {stated} is never written"


def faults_of_files(written):
    files = [name for entries in reference.FILES.values() for entry in entries for name, _ in named(entry.names)]
    globs = ["*/" + re.sub(r"[A-Z]+|(?<=/)$", "*", name) for name in files]
    yield from (f"{name} is not described" for name in written if not any(fnmatch(name, each) for each in globs))
    yield from (f"{each} is never written" for each in globs if not any(fnmatch(name, each) for name in written))


def test_every_key_and_file_that_is_written_is_described_and_no_other(project):
    write_further_outputs(project)
    further = [path for path in Path("runs").rglob("*") if path.is_file() and not path.name.endswith("lock")]
    outputs = [*recorded_files(), *((path.as_posix(), path.read_text("utf-8", "replace")) for path in further)]
    faults = [fault for file, keys in written_keys(outputs).items() for fault in faults_of_keys(file, keys)]
    faults += faults_of_files({name for name, _ in outputs} | {RunFolder(Path("people")).answers.as_posix()})
    assert not faults, "\n".join(["see the top of tools/reference.py, and tests/docs/outputs.py", *sorted(faults)])


def test_a_key_or_file_that_is_new_or_gone_is_found():
    faults = list(faults_of_keys("summary.json", set(paths({"suite": {"name": "a", "size": 1}, "settings": {"b": 2}}))))
    assert [fault for fault in faults if "not described" in fault] == ["summary.json: suite.size is not described"]
    assert "summary.json: suite.digest is never written" in faults
    assert "summary.json: suite.name is never written" not in faults
    assert {"out/new.json is not described", "*/gate.md is never written"} <= set(faults_of_files(["out/new.json"]))
