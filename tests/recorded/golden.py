"""What the command printed and wrote, held against the file in `expected/` that is named after the test.

After a change that is meant, record again and read the difference:

    OTOSCOPE_RECORD=1 pytest tests/recorded && git diff tests/recorded/expected

Every output is compared through a hash of its text. The main ones are written out too, so that a difference can be
read; `OTOSCOPE_RECORD=whole` writes out all of them, for finding what changed behind a hash.
"""

import difflib
import hashlib
import os
import re
from fnmatch import fnmatch
from pathlib import Path

import pytest

EXPECTED = Path(__file__).with_name("expected")
_VARYING = [
    (r'"stamp": \[\d+, \d+, \d+\]', '"stamp": "<stamp>"'),
    (r', "busy": [\d.e-]+', ""),
    # Of files that are compared themselves, with what varies taken out.
    (r', "export_digests": \{[^}]*\}', ""),
    (r"\d{4}-\d\d-\d\d(T[\d:]+\+00:00| [\d:]+ UTC)|(?<=stored )\d{4}-\d\d-\d\d( - [\d-]+)?", "<when>"),
    (r"(?<=stand_ins\.py line )\d+", "<n>"),
    (r"127\.0\.0\.1:\d+", "127.0.0.1:<port>"),
    # A slow machine logs its progress on the way.
    (r"(?m)^[\w ]+: (\d+)/(?!\1\b)\d+( \(\d+ failed\))?\n", ""),
    # The last digits of a figure depend on the processor and on SciPy's version.
    (r"(?<![\w.])-?(\d+\.\d{10,}(e-\d+)?|\d(\.\d+)?e-[1-9]\d+)\b", lambda match: repr(round(float(match[0]), 9) + 0.0)),
]
ASSETS = re.compile(r"(?s)(?<=<style>).*?(?=</style>)|(?<=<script>).*?(?=</script>)|(?<='sha256-)[^']+")


def digest(content):
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:16]


class Golden:
    def __init__(self, project, name):
        self.project, self.name = project, name
        self.varying = list(_VARYING)
        """Patterns, each with what stands for it."""
        self._sections = []

    def _steady(self, text):
        text = text.replace(str(self.project.folder), "<project>")
        for pattern, replacement in self.varying:
            text = re.sub(pattern, replacement, text)
        return text

    def add(self, title, text, *, shown=True):
        title, text = self._steady(title), self._steady(text)
        shown = text and (shown or os.environ.get("OTOSCOPE_RECORD") == "whole")
        self._sections.append(f"==> {title} {digest(text)}\n" + (_readable(title, text) if shown else ""))

    def otoscope(self, *arguments, shown=True):
        done = self.project.otoscope(*arguments)
        self.add(f"otoscope {' '.join(map(str, arguments))}: status {done.status}, output", done.out, shown=shown)
        self.add("messages", done.err)
        return done

    def folder(self, name, *shown):
        """Every file in it. Those that match a pattern in `shown` are written out."""
        for path in sorted((self.project.folder / name).rglob("*")):
            title = path.relative_to(self.project.folder).as_posix()
            if path.is_dir() or path.name.endswith("lock"):
                continue
            if path.parent.name == "media":
                self.add(title, digest(path.read_bytes()) if path.suffix == ".wav" else "", shown=False)
                continue
            text = path.read_bytes().decode()
            if path.suffix == ".html":
                text = ASSETS.sub("", text)
            if path.name in ("calls.jsonl", "opinions.jsonl"):
                # They are in the order in which the replies came.
                text = "".join(sorted(self._steady(text).splitlines(keepends=True)))
            self.add(title, text, shown=any(fnmatch(path.name, pattern) for pattern in shown))

    def matches(self):
        path, found = EXPECTED / f"{self.name}.txt", "".join(self._sections)
        if os.environ.get("OTOSCOPE_RECORD"):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(found.encode())
        expected = path.read_bytes().decode()
        if found != expected:
            (kept := self.project.folder / path.name).write_bytes(found.encode())
            changes = difflib.unified_diff(expected.splitlines(), found.splitlines(), str(path), str(kept), n=0)
            pytest.fail("\n".join(line.rstrip()[:1500] for line in list(changes)[:60]), pytrace=False)
        return True


def _readable(title, text):
    """With less white space, and in lines of a size to compare. The hash is of the text as it was."""
    if title.endswith(".json"):
        text = re.sub(r"\n {8,}|\n {6}(?=[]}])", "", text)
    if title.endswith(".html"):
        text = re.sub(r"(?s)<svg.*?</svg>", lambda chart: f"<svg {digest(chart[0])}>", text)
        text = re.sub(r'(?<=<template id="data">).*(?=</template>)', lambda data: digest(data[0]), text)
        text = re.sub(r"\s*</t[dh]>\s*<t[dh][^>]*>\s*", " | ", text)
    text = re.sub(r"─{4,}", "───", re.sub(r"(?<=\S) {3,}", "  ", text))
    return "".join(f"{line.strip()}\n" for line in text.splitlines() if line.strip())
