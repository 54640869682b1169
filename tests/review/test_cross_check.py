"""Second reviewers, disputes and agreement."""

import pytest
from review.client import lines

from otoscope.review.state.votes import Action, Vote, agreement, status


def votes(script):
    """`1a 2e` is reviewer-1 accepting, then reviewer-2 editing."""
    given, text = [], 0
    for reviewer, letter in script.split():
        text += letter == "e"
        given.append(Vote(f"reviewer-{reviewer}", next(each for each in Action if each[0] == letter), str(text)))
    return given


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("", "unreviewed"),
        ("1a 2a", "accepted"),
        ("1w 2a", "accepted"),
        ("1e 2a", "edited"),
        ("1r 2r", "rejected"),
        ("1r 1a", "accepted"),
        ("1a 2r", "disputed"),
        ("1a 2e", "disputed"),
        ("1a 2e 1a", "edited"),
        ("1a 2r 3a", "disputed"),
        ("1a 2r 3a 3a", "disputed"),
        ("1a 2r 3a 4a", "accepted"),
        ("1a 2r 3r 4r", "rejected"),
        ("1a 2r 3e 4a", "edited"),
        ("1a 2r 3a 4r", "disputed"),
        ("1a 2r 3a 4r 5r", "rejected"),
        ("1a 2r 3a 4a 5e", "disputed"),
        ("1a 2a 3r", "disputed"),
    ],
)
def test_the_status_follows_the_votes(script, expected):
    assert status(votes(script)) == expected


def test_kappa_is_cohens():
    scripts = ["1a 2a"] * 20 + ["1a 2r"] * 5 + ["1r 2a"] * 10 + ["1r 2r"] * 15 + ["1a", "1w 2r", "1w 2a"]
    found = agreement((votes(script), str(at)) for at, script in enumerate(scripts))
    assert (found.share.value, found.kappa.value, found.kappa.n) == pytest.approx((0.7, 0.4, 50))
    assert found.kappa.ci95[0] < 0.2 and found.kappa.ci95[1] > 0.6
    assert (found.upheld.value, found.upheld.n) == (0.5, 2)


def test_giving_in_later_is_no_agreement_and_one_kind_of_vote_gives_no_kappa():
    assert agreement([(votes("1a 2r 2a"), "c")]).share.value == 0
    assert agreement([(votes("1a 2a"), "c")] * 3).kappa is None


def test_the_second_reviewer_is_blind_and_two_more_settle(project, rows, review):
    suite = project.write("suite.jsonl", rows)
    first, second, third, fourth = (review(reviewer=f"reviewer-{number}") for number in "1234")
    first.vote("q1", "reject")
    first.vote("q2")
    assert [task["state"] for task in second.tasks()[:3]] == ["check", "check", "unreviewed"]
    assert not any(word in second.received for word in (b"reject", b"accept", b"reviewer-1"))
    second.vote("q1")
    second.vote("q2")
    assert lines(suite)["q1"]["tags"]["review"] == "disputed"
    assert [task["id"] for task in third.overview()["tasks"] if task["open"]] == ["q1", "q3"]
    third.vote("q1", "reject")
    fourth.vote("q1", "reject")
    tags = lines(project.folder / "suite.rejected.jsonl")["q1"]["tags"]
    assert tags["reviewed_by"] == "reviewer-1, reviewer-2, reviewer-3, reviewer-4" and "q1" not in lines(suite)
    assert first.overview()["agreement"]["share"]["value"] == 0.5
    assert "agreement 50.0%" in first.server.mode.closing_words()[2]
