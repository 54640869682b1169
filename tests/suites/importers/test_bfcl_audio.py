"""BFCL audio's layout, and Berkeley's rule."""

import json

import pytest
from support.items import make_attempt
from support.sound import tone, write_wav

import otoscope
from otoscope import Reply
from otoscope.core.request import ToolCall
from otoscope.scoring.official import OWN, find_rules
from otoscope.suites.schemas import schema_problems

from .releases import bfcl_record, bfcl_release

NAME = "bfcl-audio"
ALLOWED = {
    "guests": [2],
    "place": ["St. Ives", "Saint Ives", ""],
    "deposit": ["", 5.0],
    "near": [[1.5, 2.0], ""],
    "budget": ["", {"type": ["total", ""], "most": [90]}],
}
ONE, TWO = ({"tables.book": {"guests": guests}} for guests in ([1, 2], [2]))


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bfcl")
    simple = [
        bfcl_record(reference=[{"tables.book": ALLOWED}]),
        bfcl_record("short", reference=[{"book": {"guests": [2]}}]),
    ]
    bfcl_release(folder, simple=simple, parallel=[bfcl_record("parallel_0", "Two tables.", reference=[ONE, TWO])])
    done = otoscope.import_benchmark(NAME, folder, out=folder / "suite.jsonl", progress=False)
    assert (done.left_out, done.warnings) == ((), ())
    return {item.id: item for item in done.suite}


def outcomes(item, *calls, text=""):
    """By Berkeley's rule, and by ours."""
    made = tuple(ToolCall("tables_book", call if isinstance(call, str) else json.dumps(call)) for call in calls)
    attempt = make_attempt(id=item.id, condition="audio", reply=Reply(text, tool_calls=made))
    return " ".join(rules.score(item, attempt).outcome for rules in (find_rules(NAME), OWN))


def test_tools_become_json_schema_and_the_words_only_a_transcript(items):
    item = items["simple_0"]
    properties = json.loads(item.tools[0].parameters)["properties"]
    assert [each["type"] for each in properties.values()] == ["integer", "string", "number", "array", "object"]
    assert (properties["near"]["items"], properties["budget"]["properties"]["type"]) == (
        {"type": "number"},
        {"type": "string"},
    )
    assert (item.question, item.transcript.turns[0].text, item.tags) == (
        "",
        "Book a table for two.",
        {"category": "simple"},
    )
    assert [item.tools[0].name, items["short"].target.calls[0].name] == ["tables_book"] * 2
    assert item.cluster == items["multiple_0"].cluster != items["parallel_0"].cluster


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, "correct correct"),
        ({"place": "saint ives", "deposit": 5, "near": [1.5, 2.0]}, "correct correct"),
        ({"budget": {"most": 90}}, "correct correct"),
        ({"budget": {"most": 90, "type": "Total"}}, "correct correct"),
        ({"budget": {"type": "total"}}, "wrong wrong"),
        ({"deposit": 50}, "wrong wrong"),
        ({"near": [2.0, 1.5]}, "wrong wrong"),
        ({"colour": "red"}, "wrong wrong"),
        ({"guests": "2"}, "wrong correct"),
        ({"guests": 2.0}, "wrong correct"),
        ({"place": "S*tIv^es"}, "correct wrong"),
    ],
)
def test_optional_values_are_checked_and_types_are_strict(items, arguments, expected):
    assert outcomes(items["simple_0"], {"guests": 2} | arguments) == expected


def test_each_expected_call_takes_the_first_that_fits(items):
    item, (one, two) = items["parallel_0"], ({"guests": guests} for guests in (1, 2))
    assert [outcomes(item, *calls) for calls in ((one, two), (two, one), (one,), (one, two, two))] == [
        "correct correct",
        "wrong correct",
        "wrong wrong",
        "wrong wrong",
    ]


def test_where_no_call_is_right_the_authors_take_a_broken_one_for_none(items):
    item = items["irrelevance_0"]
    assert outcomes(item, text="No tool does that.") == "correct correct"
    assert (outcomes(item, {"guests": 2}), outcomes(item, '{"guests"')) == ("wrong wrong", "correct unreadable")
    assert outcomes(items["short"], '{"guests"') == "unreadable unreadable"


def test_faulty_records_and_a_missing_category_are_named(imported, release):
    faulty = [
        bfcl_record(reference=[{"cancel": {}}]),
        bfcl_record("b") | {"tools": "[{"},
        bfcl_record("c", reference=[[]]),
    ]
    bfcl_release(release, simple=faulty)
    next(release.glob("*irrelevance/*")).unlink()
    done = imported(NAME)
    named = (*done.left_out, *done.warnings)
    causes = ("calls cancel", "tools is not valid JSON", "reference is not in the form", "BFCL_v3_irrelevance")
    assert (len(done.suite), [cause in str(each) for cause, each in zip(causes, named, strict=True)]) == (
        3,
        [True] * 4,
    )


def test_an_answer_that_does_not_fit_its_schema_is_kept_with_a_warning(imported, release):
    bfcl_release(release, simple=[bfcl_record(reference=[{"tables.book": {"guests": [2], "near": ["data['x']"]}}])])
    suite = imported(NAME).suite
    assert [problem.warning for problem in schema_problems(suite)] == [True]
    assert outcomes(suite[0], {"guests": 2, "near": "data['x']"}) == "correct correct"


def test_a_run_sends_the_tools_and_none_of_the_words(project, serve, release):
    write_wav(wav := release.with_suffix(".wav"), tone(300, 0.3))
    sound = {"audio": {"bytes": wav.read_bytes(), "path": None}}
    bfcl_release(release, simple=[bfcl_record() | sound, bfcl_record("simple_1", reference=[]) | sound])
    assert project.otoscope("import", NAME, release, "--out", "suite.jsonl", "--limit", "2").status == 0
    assert project.otoscope("check", "suite.jsonl").status == 0
    server = serve(lambda call: "[tables.book(guests=2)]")
    assert project.run(server, "--rules", NAME).status == 0
    assert ([row["outcome"] for row in project.rows()], project.summary()["official"]) == (["correct", "wrong"], True)
    sent = json.dumps(server.calls[-1].body)
    assert ("tables_book" in sent, "table for two" in sent) == (True, False)
    assert project.otoscope("report", "out").status == 0


@pytest.mark.parametrize("question", ["Book it.", ["Book it."], [[{"role": "user", "content": "Book it."}]]])
def test_a_request_is_read_however_it_is_wrapped(imported, release, question):
    bfcl_release(release, irrelevance=[bfcl_record("none") | {"question": question, "reference": None}])
    done = imported(NAME)
    assert (done.left_out, done.suite[-1].transcript.words, done.suite[-1].target.calls) == ((), "Book it.", ())
