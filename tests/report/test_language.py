"""The Chinese report, and the catalogue behind it."""

import ast
import re
from pathlib import Path
from string import Formatter

from jinja2 import Environment, nodes

import otoscope.report
from otoscope.analysis.accuracy import LAYERS
from otoscope.analysis.causes import Method
from otoscope.core.score import Basis, Outcome
from otoscope.report.language import catalogue

PACKAGE = Path(otoscope.report.__file__).parent
ZH = catalogue("zh")


def messages():
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "say":
                yield ast.literal_eval(node.args[0])
    for path in sorted(PACKAGE.rglob("templates/*.html")):
        for call in Environment().parse(path.read_text("utf-8")).find_all(nodes.Call):
            if getattr(call.node, "name", None) == "say":
                yield call.args[0].value


def fields(message):
    return {(name, form) for _, name, form, _ in Formatter().parse(message) if name is not None}


def test_every_message_has_a_translation_and_every_translation_a_message():
    assert set(messages()) == ZH["messages"].keys()


def test_a_translation_has_the_fields_of_its_message():
    assert [english for english, chinese in ZH["messages"].items() if fields(english) != fields(chinese)] == []


def test_every_standard_name_has_a_translation():
    causes = [*Method.ORACLE.keys.values(), *Method.CONDITIONS.keys.values()]
    assert {*causes, *Outcome, *Basis, *LAYERS, *LAYERS.values()} <= ZH["terms"].keys()


def test_the_page_is_chinese_and_the_folder_remembers_it(project, everything):
    english = project.summary()
    assert project.otoscope("report", "out", "--lang", "zh").status == 0
    assert project.otoscope("report", "out").status == 0
    page = (project.folder / "out/report.html").read_text("utf-8")
    shown = re.sub(r"(?s)<(style|script|template)\b.*?</\1>|<[^>]*>", "|", page)
    assert '<html lang="zh">' in page and "听辨是瓶颈" in shown
    assert set(re.findall(r"(?<![\w@-])[a-z]{2,} [a-z]{2,}", shown, re.A)) <= {
        "otoscope compare",
        "otoscope probe",
        "otoscope report",
    }
    assert not re.search(r"\d+ (items?|conditions?|points)", shown)
    assert project.summary() == english


def test_an_unknown_language_is_bad_usage(project):
    done = project.otoscope("report", "out", "--lang", "fr")
    assert done.status == 2 and "--lang" in done.err and "'zh'" in done.err
