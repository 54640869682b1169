"""There is one glossary, and one name for each thing."""

import runpy
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_glossary_page_is_what_the_code_gives():
    written = runpy.run_path(str(ROOT / "tools/glossary.py"))["page"]()
    assert (ROOT / "docs/glossary.md").read_text("utf-8") == written, "run make reference"
