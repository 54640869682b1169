"""People's verdicts on a run's replies."""

import html
import json
import signal

import pytest
from review.client import Client
from support.project import hears_pitch

import otoscope

RIGHT, WRONG = {"correct": True, "satisfied": True}, {"correct": False, "satisfied": False}


@pytest.fixture
def score(project):
    def run(*more, extra=(), **columns):
        """Each keyword is a condition, with its reply to each item. Every answer is "green"."""
        count = len(next(iter(columns.values())))
        rows = [{"id": f"q{n}", "question": f"Door {n}?", "answer": "green", **dict(extra)} for n in range(count)]
        replies = [
            {"id": f"q{n}", "condition": name, "reply": reply}
            for name, own in columns.items()
            for n, reply in enumerate(own)
        ]
        files = project.write("suite.jsonl", rows), project.write("replies.jsonl", replies)
        return project.otoscope("score", *files, "--out", "out", *more)

    return run


def judge(page, verdicts):
    for task in page.tasks():
        if task["reply"] in verdicts:
            assert page.decide(task, **verdicts[task["reply"]]).status == 200
    return page.server.finish()


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="no SIGHUP")
def test_closing_the_terminal_brings_the_report_up_to_date(project, score):
    score(audio=["red", "blue"])
    usual = "signal.signal(signal.SIGHUP, signal.SIG_DFL)"
    with project.start("review", "out", "--port", 0, first=usual) as process:
        try:
            page = Client(process.stdout.readline().strip())
            page.decide(page.tasks()[0], **RIGHT)
            process.stdout.close()
            process.stderr.close()
        finally:
            for _ in range(2):
                process.send_signal(signal.SIGHUP)
    assert (process.returncode, project.summary("out")["conditions"]["audio"]["accuracy"]) == (0, 0.5)


def test_verdicts_correct_the_headline_and_measure_the_scorer(project, score, review):
    score(audio=["green", "emerald", "jade", "green tea", "red"])
    page = review("out")
    page.tasks()
    assert not any(word in page.received for word in (b"outcome", b"wrong", b"correct", b"audio"))
    judge(page, {"green": RIGHT, "emerald": RIGHT, "jade": RIGHT | {"satisfied": False}, "green tea": WRONG})
    shown = project.otoscope("report", "out").out
    audio = project.summary()["conditions"]["audio"]
    checked = audio["spot_check"]
    assert (audio["accuracy"], checked["rules"]["accuracy"]) == (0.6, 0.4)
    assert (checked["to_correct"], checked["to_wrong"]) == (["q1", "q2"], ["q3"])
    figures = [(checked[name]["value"], checked[name]["n"]) for name in ("satisfaction", "agreement", "shift")]
    # Two of the three unsure replies were judged, so each stands for one and a half.
    assert figures == [(0.5, 4), (0.2, 4), (0.4, 4)] and checked["agreement"]["ci95"][1] > 0.6
    assert [project.results()["q1", "audio"][name] for name in ("outcome", "rules_outcome")] == ["correct", "wrong"]
    assert "by the rules alone" in shown and "changed 2 to correct and 1 to wrong" in shown
    assert "Spot check" in (project.folder / "out/report.html").read_text("utf-8")


def test_unsure_replies_are_sampled_more_heavily_and_weigh_less(project, score, review):
    score(audio=["green"] * 30 + ["red"] * 30 + ["emerald"] * 20, extra={"decoys": ["red"]})
    page = review("out", sample=16)
    replies = [task["reply"] for task in page.tasks()]
    assert replies.count("emerald") == 8, "a quarter of the replies, and half of the sample"
    audio = judge(page, {"green": RIGHT, "red": WRONG, "emerald": RIGHT}).summary["conditions"]["audio"]
    checked = audio["spot_check"]
    assert {basis: each["rate"] for basis, each in checked["by_basis"].items()} == {"rules": 8 / 60, "unsure": 8 / 20}
    assert [checked[name]["value"] for name in ("agreement", "shift")] == pytest.approx([0.75, 0.25])
    assert (audio["accuracy"], audio["unsure"], audio["basis"]["person"]) == (38 / 80, 12, 16)
    assert checked["corrected"]["accuracy"] == pytest.approx(50 / 80)
    sentence = "Corrected for the scoring errors among those, accuracy is 62.5% ["
    assert sentence in project.otoscope("report", "out").out
    assert sentence in html.unescape((project.folder / "out/report.html").read_text("utf-8"))
    assert [task["reply"] for task in review("out", sample=16).tasks()] == replies

    # A journal that names no strata is of a plain random sample, whose replies all weigh the same.
    journal = project.folder / "out/record/spot_checks.jsonl"
    lines = [json.loads(line) for line in journal.read_text().splitlines()]
    journal.write_text("".join(json.dumps({k: v for k, v in each.items() if k != "strata"}) + "\n" for each in lines))
    assert otoscope.rescore("out").summary["conditions"]["audio"]["spot_check"]["agreement"]["value"] == 0.5


def test_a_check_that_goes_on_after_grading_counts_the_graded_replies_once(project, score, review, serve):
    score(audio=["green"] * 12 + ["emerald"] * 4)
    judge(review("out", sample=4), {"green": RIGHT, "emerald": RIGHT})
    server = serve(lambda call: "Verdict: wrong")
    project.otoscope("report", "out", "--grader", "openai:grader", "--grader-base-url", server.url)
    page = review("out", sample=8)
    for task in page.tasks()[4:]:
        page.decide(task, **RIGHT)
    agreement = page.server.finish().summary["conditions"]["audio"]["spot_check"]["agreement"]
    assert (agreement["value"], agreement["n"]) == (pytest.approx(12 / 16), 8)


def test_a_verdict_keeps_the_grader_and_measures_it(project, score, review, serve):
    server = serve(lambda call: "Verdict: correct")
    score("--grader", "openai:grader", "--grader-base-url", server.url, audio=["emerald", "jade", "lime", "green"])
    signature, calls = project.summary()["signature"], len(server.calls)
    summary = judge(review("out"), {"emerald": RIGHT, "jade": WRONG}).summary
    audio = summary["conditions"]["audio"]
    assert (summary["signature"], len(server.calls)) == (signature, calls)
    assert audio["basis"] == {"rules": 1, "unsure": 0, "grader": 1, "person": 2}
    checked = audio["spot_check"]
    assert (checked["to_correct"], checked["to_wrong"], checked["agreement"]["value"]) == ([], ["q1"], 0.5)
    assert [checked[name]["accuracy"] for name in ("rules", "scorer", "corrected")] == [0.25, 1, 0.625]


def test_the_sample_is_seeded_and_a_larger_one_extends_it(score, review):
    score(audio=[f"colour {n}" for n in range(20)])
    small, large, other = (
        [task["label"] for task in review("out", sample=size, seed=seed).overview()["tasks"]]
        for size, seed in ((5, 1), (8, 1), (5, 2))
    )
    assert len(small) == 5 and large[:5] == small != other


def test_equal_replies_get_one_verdict_so_that_no_delta_arises(score, review):
    score(audio=["emerald", "green"], oracle=["emerald", "green"])
    assert len(review("out").tasks()) == 2
    summary = judge(review("out", conditions=["audio"]), {"emerald": RIGHT}).summary
    oracle = summary["conditions"]["oracle"]
    assert summary["delta_oracle"]["value"] == 0 and oracle["accuracy"] == 1
    assert oracle["spot_check"]["agreement"] is None, "the oracle's replies were not sampled"


def test_a_verdict_lapses_when_the_reply_or_the_answer_changes(project, score, review):
    score(audio=["emerald", "jade"])
    judge(review("out"), {"emerald": RIGHT, "jade": RIGHT})
    assert "out of date on 1 item" in score(audio=["emerald", "ruby"]).out
    audio = project.summary()["conditions"]["audio"]
    assert (audio["accuracy"], audio["spot_check"]["lapsed"], audio["spot_check"]["satisfaction"]["n"]) == (0.5, 1, 1)
    score(audio=["emerald", "jade"], extra={"answer": "blue"})
    assert project.summary()["conditions"]["audio"]["accuracy"] == 0


def test_verdicts_survive_a_resume_and_reach_compare_without_a_tidy_end(project, serve, review):
    project.tones(3)
    server = serve(hears_pitch)
    for out in ("out", "other"):
        project.run(server, out=out)
    page = review("out")
    page.decide(page.tasks()[0], **WRONG)
    with (project.folder / "out/record/spot_checks.jsonl").open("a") as journal:
        journal.write('{"torn')
    assert len(otoscope.compare("other", "out").analysis.contrasts[0].lost) == 1
    project.tones(4)
    assert project.run(server).status == 0 and project.summary()["conditions"]["audio"]["accuracy"] == 0.75


def test_reviewers_who_tie_leave_the_rules_standing(score, review):
    score(audio=["emerald"])
    judge(review("out"), {"emerald": RIGHT})
    audio = judge(review("out", "reviewer-2"), {"emerald": WRONG}).summary["conditions"]["audio"]
    assert (audio["accuracy"], audio["spot_check"]["split"], audio["spot_check"]["satisfaction"]["value"]) == (
        0,
        1,
        0.5,
    )
    assert judge(review("out", "reviewer-2"), {"emerald": RIGHT}).summary["conditions"]["audio"]["accuracy"] == 1


def test_a_second_tab_cannot_replace_a_verdict_unseen(score, review):
    score(audio=["emerald"])
    page = review("out")
    (task,) = page.tasks()
    assert [page.decide(task, **verdict).status for verdict in (RIGHT, WRONG)] == [200, 409]


def test_an_official_figure_is_not_corrected(score, review):
    score("--rules", "msu-bench", audio=["emerald"], extra={"options": ["red", "green"]})
    audio = judge(review("out"), {"emerald": RIGHT}).summary["conditions"]["audio"]
    assert (audio["accuracy"], audio["own_rules"]["accuracy"]) == (0, 1)


def test_the_evidence_of_a_corrected_reply_counts(score, review):
    reply = '{"answer": "emerald", "audio_evidence": [[0, 1]]}'
    score("--evidence", audio=[reply], extra={"evidence": {"audio": [[0, 2]]}})
    assert judge(review("out"), {reply: RIGHT}).summary["conditions"]["audio"]["bg"] == 0.5
