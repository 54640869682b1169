"""Dialogues, calls, forms and rubrics on the three screens."""

import pytest
from review.client import lines

import otoscope
from otoscope import InputError


@pytest.fixture
def suite(project, agent_rows):
    return project.write("suite.jsonl", agent_rows)


@pytest.mark.parametrize(
    ("name", "typed", "stored"),
    [
        ("calls", '[{"name": "pay", "arguments": {"amount": 7}}]', [{"name": "pay", "arguments": {"amount": 7}}]),
        ("calls", "[]", []),
        ("fields", '{"caller": ["Ann", "Anne"], "amount": null}', {"caller": ["Ann", "Anne"], "amount": None}),
        ("rubric", "[Polite]\n\nSays a | b", ["[Polite]", "Says a | b"]),
    ],
)
def test_what_is_expected_is_edited_as_text_and_stored_as_a_value(suite, review, name, typed, stored):
    before = lines(suite)[name]
    assert review().vote(name, answer=typed).status == 200
    assert lines(suite)[name] == before | {name: stored, "tags": {"review": "edited", "reviewed_by": "reviewer-1"}}


@pytest.mark.parametrize(
    ("name", "typed", "complaint"),
    [
        ("calls", "", "or [] for none"),
        ("calls", '[{"name": "refund", "arguments": {}}]', "not offered"),
        ("calls", '[{"name": "pay", "arguments": {"sum": 5}}]', "'sum'"),
        ("fields", "{caller: Ann}", "write the fields as"),
        ("fields", "{}", "names no field"),
        ("rubric", " ", "at least one criterion"),
    ],
)
def test_an_edit_that_a_run_would_refuse_is_refused(suite, review, name, typed, complaint):
    assert complaint in review().vote(name, answer=typed).json["message"]


def test_a_baseline_refuses_rubrics_by_name(project, suite, review):
    with pytest.raises(InputError, match="item 'rubric': a human baseline does not take rubrics"):
        review(baseline=project.folder / "people")
    assert not (project.folder / "people").exists()


def test_a_baseline_hears_earlier_turns_and_its_evidence_spoils_no_call_or_form(project, rows, agent_rows, review):
    project.write("suite.jsonl", [*agent_rows[:2], rows[0]])
    page = review(baseline=project.folder / "people")
    texts = ['pay(amount="5", to="Ann")', '{"caller": "Ann", "amount": "5"}', "tangerine"]
    for task, text in zip(page.tasks(), texts, strict=True):
        page.listen(task["media"])
        page.decide(task, text=text, evidence={"audio": [[0, 1]] * task["cites"]})
    assert page.get(f"media/{page.tasks()[0]['dialogue'][1]['media']}")["seconds"] == 1
    assert b"five dollars" not in page.received
    assert [row["outcome"] for row in page.server.finish().results] == ["correct"] * 3


def test_an_answer_lapses_when_the_dialogue_before_it_changes(project, agent_rows, review):
    project.write("suite.jsonl", agent_rows[:1])
    page = review(baseline=project.folder / "people")
    page.listen((task := page.tasks()[0])["media"])
    page.decide(task, text="no")
    agent_rows[0]["history"][0]["text"] = "Goodbye."
    project.write("suite.jsonl", agent_rows[:1])
    assert review(baseline=project.folder / "people").overview()["tasks"][0]["open"]


def test_a_spot_check_lists_a_rubrics_criteria(project, suite, review):
    replies = project.write("replies.jsonl", [{"id": name, "reply": "Hello."} for name in lines(suite)])
    otoscope.score(suite, replies, out="out", grader="rules", progress=False)
    assert sorted(task["criteria"] for task in review("out").tasks()) == [[], [], ["Is polite", "Names the sum"]]
