"""Suites of forms and tool calls, from the file to the figures."""

import csv
import json
import re
from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest

from otoscope.conditions.prompts import find_prompt
from otoscope.core.errors import BadFile
from otoscope.core.target import Calls, Form, Rubric, ShortAnswer
from otoscope.models.tools import malformed_call
from otoscope.report.figures import points
from otoscope.runs.formats.items import StoredItem, suite_digest
from otoscope.suites.check import whole_suite_problems
from otoscope.suites.kinds import Kind, refuse_kinds
from otoscope.suites.read import read_suite
from otoscope.suites.write import write_suite

PROPERTIES = {"amount": {"type": "number"}, "zip": {"type": "string"}}
PAY = {"name": "pay", "parameters": {"type": "object", "properties": PROPERTIES, "required": ["amount"]}}


def pay(**arguments):
    return [{"name": "pay", "arguments": arguments}]


ROWS = [
    {"id": "pay", "tools": "tools.json", "calls": pay(amount=1.5, zip="02134")},
    {"id": "wait", "tools": [PAY], "calls": []},
    {"id": "form", "question": "Who?", "fields": {"caller": ["Ann", "Anne"], "amount": None, "note": "1.50"}},
]


@pytest.fixture
def suite(project):
    (project.folder / "tools.json").write_text(json.dumps([{"type": "function", "function": PAY}]))
    return project.write("suite.jsonl", ROWS)


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows({k: v if isinstance(v, str) else json.dumps(v) for k, v in row.items()} for row in rows)
    return path


def test_values_keep_their_types_in_every_form_of_the_suite(suite, project):
    more = [
        {"id": "open", "question": "Help.", "rubric": "Is kind | polite"},
        {"id": "typed", "question": "Who?", "fields": {"a": [1]}, "schema": {"properties": {"a": {"type": "array"}}}},
    ]
    items = read_suite(project.write("more.jsonl", ROWS + more)).items
    assert [type(item.target) for item in items] == [Calls, Calls, Form, Rubric, Form]
    assert items[0].target.calls[0].arguments == '{"amount": 1.5, "zip": "02134"}'
    assert json.loads(items[2].answer) == ROWS[2]["fields"]
    assert items[3].target.criteria == ("Is kind | polite",)
    assert items[0].tools == items[1].tools

    write_suite(project.folder / "written.jsonl", items)
    assert read_suite(project.folder / "written.jsonl").items == items
    assert read_suite(write_csv(project.folder / "cells.csv", ROWS + more)).items == items
    assert read_suite(write_csv(project.folder / "no-question.csv", ROWS[:2])).items == items[:2]
    assert tuple(StoredItem.of(item).load() for item in items) == items
    assert suite_digest(items[:1], {}) != suite_digest([replace(items[0], tools=())], {})


def test_beside_an_answer_the_new_names_are_tags(project):
    tags = {"tools": "hammer", "calls": "3", "fields": "law", "rubric": "strict", "schema": "v2"}
    suite = read_suite(project.write("suite.jsonl", [{"question": "Who?", "answer": "Ann"} | tags]))
    assert [(type(item.target), item.tags, item.tools) for item in suite] == [(ShortAnswer, tags, ())]
    assert not suite.problems


def with_parameters(**schema):
    return {"tools": [{"name": "pay", "parameters": schema}]}


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"calls": pay(amount="many")}, "does not fit its schema at amount: 'many' is not of type 'number'"),
        ({"calls": pay(zip="02134")}, "'amount' is a required property"),
        ({"calls": pay(amount=1, zip=2134)}, "at zip"),
        ({"calls": pay(amount=1, city="Ely")}, "has 'city', which its schema does not"),
        ({"calls": [{"name": "buy"}]}, "buy, which is not offered"),
        ({"calls": [{"name": "pay", "argumnts": {}}]}, "has 'argumnts', which is not read"),
        ({"calls": '[{"name": "pay"'}, "calls is not valid JSON"),
        ({"tools": None}, "has calls but no tools"),
        ({"tools": "absent.json"}, "there is no such file"),
        ({"tools": "../tools.json"}, "leads outside"),
        ({"tools": [PAY, PAY]}, "2 tools are named pay"),
        (with_parameters(type="dict"), "no valid JSON Schema at type"),
        (with_parameters(properties={"a": {"$ref": "other.json"}}), "is never fetched"),
        (with_parameters(properties={"a": {"$ref": "#/none"}}) | {"calls": pay(a=1)}, "cannot be followed"),
        ({"calls": None, "fields": {"amount": "x"}, "schema": PAY["parameters"]}, "the expected form does not fit"),
        ({"calls": None, "fields": ["amount"]}, "fields must be an object"),
    ],
)
def test_a_fault_is_found_at_its_row(project, row, said):
    sound = {"question": "Go.", "tools": [PAY], "calls": pay(amount=[1, 2], zip=None)}
    suite = read_suite(project.write("suite.jsonl", [sound, sound | {"id": "b", "calls": []} | row]), confine=True)
    [problem] = [*suite.problems, *whole_suite_problems(suite)]
    assert problem.place.endswith("suite.jsonl:2") and said in problem.message and not problem.warning


def test_given_calls_are_scored_by_field_and_compared(suite, project):
    nested = {"type": "function", "function": {"name": "pay", "arguments": '{"amount": "$1.50", "zip": 2134}'}}
    replies = [
        {"id": "pay", "tool_calls": [nested]},
        {"id": "wait", "tool_calls": []},
        {"id": "form", "reply": "", "finish_reason": "content_filter"},
    ]
    done = project.otoscope("score", suite, project.write("replies.jsonl", replies), "--out", "out")
    assert done.status == 0 and "Accuracy by field" in done.out and "wrong_value 1" in done.out
    rows = project.rows()
    assert [(row["outcome"], row.get("fields")) for row in rows] == [
        ("wrong", {"amount": True, "zip": False}),
        ("correct", {}),
        ("refused", {"caller": False, "amount": False, "note": False}),
    ]
    assert rows[0]["tool_calls"] == pay(amount="$1.50", zip=2134)
    fields = project.summary()["conditions"]["audio"]["fields"]
    assert [fields["amount"][key] for key in ("n", "accuracy", "errors")] == [2, 0.5, {"refused": 1}]
    assert json.loads((project.folder / "out/metrics.json").read_text())["audio/fields/zip/accuracy"] == 0

    # A run's own results are replies too. A failed call is in no field's figure.
    rows = [rows[0] | {"tool_calls": pay(amount=1.5, zip="02134")}, rows[1], {"id": "form", "reply": None}]
    project.otoscope("score", suite, project.write("mended.jsonl", rows), "--out", "mended")
    assert [row["outcome"] for row in project.rows("mended")] == ["correct", "correct", "error"]
    assert "Accuracy by field" in project.otoscope("compare", "out", "mended", "--out", "both").out
    compared = json.loads((project.folder / "both/comparison.json").read_text())["fields"]["audio"]
    assert {
        run: {name: (each["n"], each["accuracy"]) for name, each in own.items()} for run, own in compared.items()
    } == {
        "out": {"amount": (1, 1), "zip": (1, 0)},
        "mended": {"amount": (1, 1), "zip": (1, 1)},
    }


def test_a_run_asks_for_a_form_by_its_names_and_exports_one_right_reply(project, serve):
    form = {"answer": None, "fields": {"caller": ["Ann", "Anne"], "amount": None}}
    project.write("suite.jsonl", [row | form for row in project.tone_rows(1)])
    asked = []
    server = serve(lambda call: asked.append(call.text) or "caller: Anne")
    assert project.run(server, "--prompt", "bare").status == 0
    assert '"caller", "amount"' in asked[0] and "Ann" not in asked[0]
    assert project.rows()[0]["fields"] == {"caller": True, "amount": True}
    project.otoscope("report", "out", "--export", "chat")
    [row] = project.rows("out/export", "chat.jsonl")
    assert json.loads(row["messages"][-1]["content"][0]["text"]) == {"caller": "Ann", "amount": None}


def test_given_calls_are_read_as_harnesses_and_runs_write_them(project):
    rows = [{"id": key, "tools": [PAY], "calls": []} for key in "abc"]
    rows[0] |= {"reply": "", "tool_calls": []}
    rows[1] |= {"reply": "", "tool_calls": [asdict(malformed_call("cut off"))]}
    rows[2] |= {"reply": ""}
    assert project.otoscope("score", project.write("suite.jsonl", rows), "--out", "out").status == 0
    assert [row["outcome"] for row in project.rows()] == ["correct", "unreadable", "unreadable"]


@pytest.mark.parametrize("name", ["direct", "intent", "worked", "bare", "intent:zh", "worked:zh"])
def test_no_preset_asks_a_call_or_a_form_for_a_reply_of_another_shape(suite, name):
    prompt = find_prompt(name)
    call, _, form = (prompt.wording(item).question(item) for item in read_suite(suite))
    assert not re.search("Question|问题", call) and not re.search("Final answer|最后答案", call + form)
    assert "JSON" in form and bool(call) is (name not in ("direct", "bare"))


@pytest.mark.parametrize("name", ["calls", "调用", "function_call", "tool_call", "function_calls", "toolCalls"])
def test_calls_that_were_made_are_read_under_their_likely_names(suite, project, name):
    made = {"reply": "Done", name: pay(amount=1.5, zip="02134")}
    project.otoscope(
        "score", suite, project.write("r.jsonl", [made | {"id": "pay"}, made | {"id": "wait"}]), "--out", "out"
    )
    assert [row["outcome"] for row in project.rows()[:2]] == ["correct", "wrong"]


def test_expected_calls_are_never_taken_for_the_reply(suite, project):
    rows = [row | {"reply": "Done"} for row in ROWS]
    copy = project.write("copy.jsonl", rows)
    for files in ([copy], [suite, copy]):
        project.otoscope("score", *files, "--out", "out")
        assert [row["outcome"] for row in project.rows()[:2]] == ["wrong", "correct"]
    for unclear in (rows[0] | {"tools": None}, rows[0] | {"calls": pay(amount=2)}):
        done = project.otoscope("score", suite, project.write("r.jsonl", [unclear]), "--out", "out")
        assert done.status == 2 and "r.jsonl:1: 'calls' may hold" in done.err


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"tools": [PAY]}, "[] where no call is right"),
        ({"tools": [PAY], "calls": ""}, "[] where no call is right"),
        ({"tools": [PAY], "tool_calls": []}, "--map calls=tool_calls"),
        ({"tools": [PAY], "expected_calls": pay(amount=1)}, "--map calls=expected_calls"),
        ({"rubrics": ["Is polite"]}, "--map rubric=rubrics"),
        ({"tools": [PAY], "calls": [], "fields": {"a": 1}}, "has both calls and fields"),
        ({"fields": "{“a”: 1}"}, 'it has “, a left double quotation mark, in place of "'),
        ({"fields": '{"a”: "b"}'}, "it has ”"),
        ({"fields": '{"a"：1}'}, "it has ：, a fullwidth colon, in place of :"),
        ({"rubric": "[“Is polite”]"}, "it has “"),
    ],
)
def test_a_row_is_told_what_its_own_kind_lacks(project, row, said):
    rows = [{"question": "Who?"} | row]
    for path in (project.write("suite.jsonl", rows), write_csv(project.folder / "suite.csv", rows)):
        (problem,) = read_suite(path).problems
        assert said in problem.message and not problem.warning


def test_a_line_of_json_is_told_its_mistyped_character(project):
    (path := project.folder / "suite.jsonl").write_text('{"question": "Who?"，"answer": "Ann"}', "utf-8")
    assert "a fullwidth comma" in read_suite(path).problems[0].message


def test_chinese_names_of_calls_and_forms_stay_tags_beside_an_answer(suite, project):
    names = {"tools": "工具", "calls": "调用", "fields": "字段"}
    rows = [{names.get(name, name): value for name, value in row.items()} for row in ROWS]
    rows.append({"question": "Who?", "answer": "Ann", "工具": "锤子"})
    *items, tagged = read_suite(project.write("zh.jsonl", rows)).items
    assert tuple(items) == read_suite(suite).items and tagged.tags == {"工具": "锤子"}


@pytest.mark.parametrize(("kinds", "said"), [((), "every item (3)"), ((Kind.CALLS,), "first of 2 such items among 3")])
def test_kinds_are_refused_once(suite, kinds, said):
    with pytest.raises(BadFile) as refusal:
        refuse_kinds(read_suite(suite), "screening", *kinds)
    (problem,) = refusal.value.problems
    assert problem.place.endswith("suite.jsonl:1") and said in problem.message


def test_no_difference_is_shown_as_a_negative_zero():
    assert "+0.0 points [+0.0, +1.9]" in points(SimpleNamespace(value=-0.0, n=9, ci95=(-0.0004, 0.019), p=1.0))
