"""There is one glossary, and one name for each thing."""

import re
import runpy
from pathlib import Path

import pytest
from typer.main import get_command

from otoscope.cli import app
from otoscope.report.language import catalogue

ROOT = Path(__file__).parents[1]
RETIRED = {
    r"(the|no|without) sound|sound track": "audio",
    r"the picture": "video",
    r"beyond chance": "significant",
    r"luck": "chance",
    r"mend(s|ed|ing)?": "fix",
    r"tested remedy": "tested fix",
    r"failed calls?": "failed request",
    r"stretch(es)?": "time interval",
    r"listeners?": "model",
    r"ASR (model|system)s?|recognizers?|transcribers?": "recogniser",
    r"(human|gold|oracle) transcripts?": "reference transcript",
    r"files? of questions": "suite",
    r"(output|results) folder": "run folder",
    r"backends?(?!:)": "back end",
    r"token holders?": "participant",
    r"lapsed": "out of date",
    r"only a lead": "only a hint",
    "测试集": "题集",
    "正确率": "准确率",
    "词元": "token",
    "话轮": "轮次",
    "参考文本": "参考转写",
    "调用失败": "请求失败",
}
"""Each with the name to use instead."""
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]


def retired_in(text):
    prose = " ".join(re.sub(r"(?s)```.*?```|`[^`]*`|\{\w+\}|\]\([^)]*\)", "`", text).split())
    return {
        found[0]: name
        for old, name in RETIRED.items()
        if (found := re.search(rf"(?<![\w-])(?:{old})(?!\w)" if old.isascii() else old, prose, re.I))
    }


def help_texts(command):
    yield from filter(None, [command.help, *(each.help for each in command.params)])
    for each in getattr(command, "commands", {}).values():
        yield from help_texts(each)


def test_the_glossary_page_is_what_the_code_gives():
    written = runpy.run_path(str(ROOT / "tools/glossary.py"))["page"]()
    assert (ROOT / "docs/glossary.md").read_text("utf-8") == written, "run make reference"


def test_a_retired_name_is_found_in_prose_and_not_in_code():
    assert retired_in("It is beyond\nchance, and `mended` is amended: 正确率") == {
        "beyond chance": "significant",
        "正确率": "准确率",
    }


def test_the_help_uses_no_retired_name():
    assert retired_in("\n".join(help_texts(get_command(app)))) == {}


def test_the_report_uses_no_retired_name():
    """The Chinese catalogue has every English message as a key."""
    chinese = catalogue("zh")
    assert (
        retired_in("\n".join([*chinese["messages"], *chinese["messages"].values(), *chinese["terms"].values()])) == {}
    )


@pytest.mark.parametrize("page", [*PAGES, "src/otoscope/review/static/words.js"])
def test_a_page_uses_no_retired_name(page):
    assert retired_in((ROOT / page).read_text("utf-8")) == {}
