"""Taking a decision back."""

import errno
import json

import pytest
from review.client import lines

import otoscope


@pytest.fixture
def suite(project, rows):
    return project.write("suite.jsonl", rows)


def undo(page):
    return page.post("undo", {})


def write(page):
    task = page.get(f"tasks/{page.item('q1')['new_key']}")
    page.listen(task["media"])
    page.decide(task, version="token", action="accept", form={"question": "Which fruit?", "answer": "tangerine"})


def test_decisions_are_undone_last_first_after_a_restart(project, suite, review):
    before, page = otoscope.load_suite(suite), review()
    page.vote("q1")
    page.vote("q2", right=0)
    page.vote("q3", "reject")
    write(page)
    page = review()
    assert page.get(f"tasks/{undo(page).json['undone']}")["draft"]["form"]["question"] == "Which fruit?"
    assert [page.get(f"tasks/{undo(page).json['undone']}")["id"] for _ in range(3)] == ["q3", "q2", "q1"]
    assert undo(page).json["undone"] is None
    page = review()
    after = otoscope.load_suite(suite)
    assert [(item.id, item.target) for item in after] == [(item.id, item.target) for item in before]
    assert {item.tags["review"] for item in after} == {"unreviewed"} and page.item("q2")["history"] == []
    assert lines(project.folder / "suite.rejected.jsonl") == {} and page.server.notices == []


def test_undoing_gives_the_earlier_decision_back(suite, review):
    page = review()
    page.vote("q1", answer="orange")
    page.vote("q1", answer="lemon")
    undo(page)
    assert (lines(suite)["q1"]["answer"], page.item("q1")["state"]) == ("orange", "edited")


@pytest.mark.parametrize("written", [False, True])
def test_an_undo_that_reached_only_the_journal_is_applied_at_the_next_start(suite, review, monkeypatch, written):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    page = review()
    write(page) if written else page.vote("q1", answer="orange")
    monkeypatch.setattr(page.server.mode.review.files, "save", full)
    assert undo(page).status == 507
    review()
    assert [row["answer"] for row in lines(suite).values()] == ["tangerine", "B", "9:30"]


def test_what_another_has_built_on_is_not_undone_and_agreement_keeps_the_blind_vote(suite, review):
    first, second = review(), review(reviewer="reviewer-2")
    first.vote("q1")
    second.vote("q1", "reject")
    assert "after you" in undo(first).json["message"]
    undo(second)
    second.vote("q1")
    assert lines(suite)["q1"]["tags"]["review"] == "accepted"
    assert second.overview()["agreement"]["share"]["value"] == 0


def test_an_undone_answer_or_verdict_leaves_the_figures(project, suite, review):
    person = review(baseline=project.folder / "people")
    for task, given in zip(person.tasks(), [{"text": "tangerine"}, {"option": 1}, {"text": "9:30"}], strict=True):
        person.listen(task["media"])
        person.decide(task, **given)
    assert person.server.mode.publish().complete
    undo(person)
    person.server.close()
    assert [row["outcome"] for row in otoscope.rescore("people").results] == ["correct", "correct", "error"]
    checker = review("people")
    for task in checker.tasks():
        checker.decide(task, correct=False, satisfied=False)
    assert [task["open"] for task in undo(checker).json["tasks"]] == [False, True]
    assert checker.server.finish().summary["conditions"]["audio"]["accuracy"] == 0.5


def test_only_an_undo_has_a_format_that_the_first_release_refuses(project, suite, review):
    (page := review()).vote("q1"), undo(page)
    entries = map(json.loads, (project.folder / "suite.review/journal.jsonl").read_bytes().splitlines())
    assert {entry["action"]: entry["format"] for entry in entries} == {"accept": 1, "saved": 1, "undo": 2}
