"""No edit is lost: not to a crash, a full disk, another tab or another reviewer."""

import errno
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from review.client import lines

from otoscope import InputError
from otoscope.storage.journal import Journal


@pytest.fixture
def suite(project, rows):
    return project.write("suite.jsonl", rows)


def test_decisions_and_drafts_survive_kill_9(suite, command):
    process, page = command("suite.jsonl", "--reviewer", "reviewer-1")
    while (saved := page.vote("q1", answer="橙子")).status == 403:
        pass  # The server's own clock has to allow for the listening.
    task, draft = page.item("q2"), {"form": {"question": "half typ"}}
    assert saved.status == page.post(f"drafts/{task['key']}", {"revision": 0, "draft": draft}).status == 200
    process.kill()
    process.wait()
    assert lines(suite)["q1"]["answer"] == "橙子"
    process, page = command("suite.jsonl", "--reviewer", "reviewer-1")
    assert page.item("q1")["state"] == "edited" and page.item("q2")["draft"] == draft
    process.send_signal(signal.SIGINT)
    assert "2 unreviewed, 0 accepted, 1 edited" in process.communicate()[0] and process.returncode == 0


@pytest.mark.parametrize("action", ["edit", "reject", "write"])
def test_what_reached_only_the_journal_is_applied_at_the_next_start(project, suite, review, monkeypatch, action):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    page = review()
    task = (
        page.get(f"tasks/{page.item('q1')['new_key']}") | {"version": "token"} if action == "write" else page.item("q1")
    )
    page.listen(task["media"])
    with monkeypatch.context() as patched:
        patched.setattr(page.server.mode.review.files, "save", full)
        form = task["form"] | {"question": "New?", "answer": "yes"}
        assert page.decide(task, action="reject" if action == "reject" else "accept", form=form).status == 507
    review()
    questions = [row["question"] for row in lines(suite).values()]
    assert (len(questions), questions.count("New?")) == {"edit": (3, 1), "reject": (2, 0), "write": (4, 1)}[action]


def test_an_entry_is_synced_before_it_is_confirmed(tmp_path, monkeypatch):
    journal, synced = Journal(tmp_path / "j.jsonl"), []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(journal.path.read_bytes()))
    with journal.locked():
        journal.append(word="kept")
    assert b"kept" in synced[0]


@pytest.mark.parametrize(("ending", "words"), [(b'\n{"format": 1, "wo', ["a", "b"]), (b"", ["a", "b"])])
def test_a_torn_or_unended_last_line_costs_no_entry(tmp_path, ending, words):
    path = tmp_path / "j.jsonl"
    path.write_bytes(b'{"format": 1, "word": "a"}' + ending)
    journal = Journal(path)
    with journal.locked():
        journal.append(word="b")
    assert [entry["word"] for entry in Journal(path).read()] == [entry["word"] for entry in journal.read()] == words


@pytest.mark.parametrize(("line", "complaint"), [("{broken", "j.jsonl:1 is damaged"), ('{"format": 2}', "upgrade")])
def test_a_damaged_or_newer_journal_is_refused(tmp_path, line, complaint):
    (tmp_path / "j.jsonl").write_text(line + "\n")
    with pytest.raises(InputError, match=complaint):
        Journal(tmp_path / "j.jsonl").read()


@pytest.mark.parametrize("other", ["reviewer-1", "reviewer-2"])
def test_a_decision_on_an_outdated_item_is_refused(suite, review, other):
    page = review()
    task = page.item("q1")
    page.listen(task["media"])
    review(reviewer=other).vote("q1", answer="theirs")
    assert page.decide(task, action="accept", form=task["form"] | {"answer": "mine"}).status == 409
    assert lines(suite)["q1"]["answer"] == "theirs"


def test_two_tabs_cannot_overwrite_a_draft(suite, review):
    page = review()
    path = f"drafts/{page.item('q1')['key']}"
    assert [page.post(path, {"revision": 0, "draft": {"tab": tab}}).status for tab in (1, 2)] == [200, 409]


def test_a_page_left_open_cannot_vote_as_the_next_reviewer(suite, review):
    page = review(reviewer="reviewer-2")
    task = page.item("q1")
    page.listen(task["media"])
    page.session = review().session
    assert page.decide(task, action="accept").json["code"] == "gone"


def test_reviewers_who_work_at_once_lose_nothing(project, rows, review):
    suite = project.write("suite.jsonl", [rows[0] | {"id": f"q{number}"} for number in range(18)])
    pages = [review(reviewer=f"reviewer-{number}") for number in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda at: [pages[at].vote(f"q{n}", answer=f"a{n}") for n in range(at, 18, 3)], range(3)))
    assert [row["answer"] for row in lines(suite).values()] == [f"a{number}" for number in range(18)]
