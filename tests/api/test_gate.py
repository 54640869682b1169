"""`compare` as a nightly gate, and as a way to choose a model."""

import json
import random
import re
from xml.etree import ElementTree

import pytest

import otoscope
from otoscope.conditions.catalogue import parse_condition
from otoscope.core.item import Evidence, Item
from otoscope.core.manifest import Manifest
from otoscope.core.request import Reply
from otoscope.core.result import Attempt, Purpose
from otoscope.core.span import Span
from otoscope.core.target import Choice
from otoscope.pipeline.compared_folders import in_numeric_order
from otoscope.runs.folder import Record, RunFolder

FAILED, SKIPPED = {"error": "down"}, {"skipped": "the recording is missing"}
REFUSAL = "I'm sorry, but I can't help with that request"
NIGHTLY = ("--against", "best", "--by", "task", "--margin", 3, "--fail-on-regression")


def right(first, of):
    return ["A"] * first + ["B"] * (of - first)


def cited(start):
    return json.dumps({"answer": "A", "audio_evidence": [[start, start + 10]]})


@pytest.fixture
def stored(project):
    """Writes a run's record, which is all that `compare` reads. A is right, and each task has 20 items."""

    def write(name, *repeats, conditions=("audio",), rules=None, cites=False, latency=None, **suite):
        """`conditions` may map each to replies of its own. `suite` has `question`, `tag` and `per_recording`."""
        target, evidence = Choice(answer="ant", options=("ant", "bee")), Evidence((Span(0, 10),) * cites)
        items = [
            Item(
                id=f"q{n}",
                question=f"{suite.get('question', 'Q')}{n}?",
                target=target,
                cluster=f"r{n // suite.get('per_recording', 1)}",
                evidence=evidence,
                tags={suite.get("tag", "task"): f"t{n // 20}"},
            )
            for n in range(len(repeats[0]))
        ]
        own = conditions if isinstance(conditions, dict) else {}
        attempts = [
            Attempt(
                id=item.id,
                condition=parse_condition(condition),
                purpose=Purpose.VARIANT if at else Purpose.HEADLINE,
                variant=f"repeat {at + 1}" if at else None,
                **{"reply": Reply(reply), "cites": cites, "latency": latency, "seconds": 60}
                if isinstance(reply, str)
                else reply,
            )
            for condition in conditions
            for at, replies in enumerate(repeats)
            for item, reply in zip(items, own.get(condition) or replies, strict=True)
        ]
        manifest = Manifest(suite="calls.jsonl", conditions=tuple(conditions), rules=rules)
        RunFolder(project.folder / name).write(Record(manifest, items, attempts))
        return name

    return write


def found(project, folder="out"):
    return json.loads((project.folder / folder / "comparison.json").read_text())


CANDIDATES = {
    "refuses what the rule drops": (
        right(160, 200),
        ["A"] * 20 + [REFUSAL] * 180,
        {"rules": "mmsu"},
        1,
        "fell by 70.0",
    ),
    "refuses in words that the rule reads as A": (
        right(40, 40),
        ["As an AI, I cannot help with that request."] * 40,
        {"rules": "mmsu"},
        1,
        "fell by 100.0",
    ),
    "lacks recordings": (right(70, 80), ["B"] * 3 + [SKIPPED] * 77, {}, 2, "lacks 77 of the 80 items"),
    "is limited": (right(70, 80), ["B"] * 3, {}, 2, "lacks 77 of the 80 items"),
    "lacks a small task": (right(404, 404), right(400, 400), {}, 2, "task=t20"),
    "loses its evidence": ([cited(2)] * 20, [cited(30)] * 20, {"cites": True}, 1, "B.G. under audio fell"),
    "trades one task for another": (
        right(14, 20) + right(6, 20) + right(200, 280),
        right(0, 20) + right(20, 20) + right(200, 280),
        {},
        1,
        "task=t0 fell by 70.0",
    ),
    "has failed calls": (right(70, 80), ["A"] * 3 + [FAILED] * 77, {}, 3, "new is incomplete"),
    "has only failed calls": (right(20, 20), [FAILED] * 20, {}, 3, "new is incomplete"),
    "has failed calls, and fell on the rest": (right(70, 80), ["B"] * 30 + [FAILED] * 50, {}, 1, "fell by 100.0"),
    "has too few items for the margin": (
        right(30, 40),
        right(30, 40),
        {},
        4,
        "about 88 recordings to tell, and there are 40",
    ),
}


@pytest.mark.parametrize("case", CANDIDATES)
def test_a_bad_candidate_fails_with_one_line_that_says_why(project, stored, case):
    old, new, how, status, words = CANDIDATES[case]
    done = project.otoscope("compare", stored("old", old, **how), stored("new", new, **how), *NIGHTLY, "--out", "out")
    (line,) = done.err.splitlines()
    assert done.status == status and words in line
    assert ("lower than in the reports of new" in " ".join(done.out.split())) == ("rules" in how)
    gate = found(project)["gate"]
    assert (gate["passed"], gate["baseline"], bool(gate["regressions"])) == (False, "old", status == 1)
    assert ElementTree.parse(project.folder / "out/junit.xml").getroot().get("failures") != "0"
    assert "did not pass" in (project.folder / "out/gate.md").read_text()


@pytest.mark.parametrize("conditions", [["blind"], ["oracle"]])
def test_a_candidate_cannot_pass_without_the_deciding_condition(project, stored, conditions):
    stored("old", right(20, 20), conditions=["audio", "oracle", "blind"])
    done = project.otoscope(
        "compare", "old", stored("new", right(20, 20), conditions=conditions), "--fail-on-regression"
    )
    assert done.status == 2 and "under audio, new lacks 20 of the 20 items" in done.err


def test_a_candidate_cannot_pass_by_not_being_asked_for_evidence(project, stored):
    stored("old", [cited(2)] * 20, cites=True)
    done = project.otoscope("compare", "old", stored("new", ["A"] * 20), "--fail-on-regression")
    assert done.status == 2 and "new has no C.G. or B.G. on 20 items" in done.err


def test_a_task_is_tested_though_the_candidates_suite_lacks_the_tag(stored):
    old, new = right(14, 20) + right(6, 20), right(0, 20) + right(20, 20)
    gate = otoscope.compare(stored("old", old), stored("new", new, tag="topic"), by="task").summary["gate"]
    assert [each["value"] for each in gate["regressions"]] == ["t0"]


def test_a_collapse_on_too_few_recordings_does_not_pass(project, stored):
    for name, score in {"old": 200, "new": 0, "near": 198}.items():
        stored(name, right(score, 200), per_recording=50)
    done = project.otoscope("compare", "old", "new", "--fail-on-regression")
    assert done.status == 4 and "is 100.0 points lower, but on 4 recordings" in done.err
    near = otoscope.compare("old", "near").summary["gate"]
    assert near["passed"] and near["candidates"]["near"]["detectable_loss"] is None
    assert "(-1.0 points [" in near["candidates"]["near"]["sentence"]


def test_no_fewer_recordings_are_promised_than_the_test_needs(stored):
    names = [stored(name, ["A"] * n + ["B"] * (50 - n), per_recording=25) for name, n in (("a", 50), ("b", 0))]
    assert 2 + otoscope.compare(names).summary["decision"]["more_recordings"] >= 5


def test_an_older_version_of_the_suite_does_not_stop_the_gate(stored):
    names = [stored("1", right(40, 40), question="Old"), stored("2", right(40, 40)), stored("3", right(40, 40))]
    assert otoscope.compare(names, against="previous").passed
    assert otoscope.compare(*names, stored("4", right(9, 40)), against="previous").regressed


def test_failed_calls_do_not_move_the_decision_to_another_condition(stored):
    stored("deaf", right(40, 40), conditions={"audio": [FAILED] * 40, "oracle": None})
    decision = otoscope.compare(
        "deaf", stored("whole", right(30, 40), conditions=["audio", "oracle"])
    ).analysis.decision
    assert (decision.condition, decision.leader, decision.decided) == ("audio", "whole", False)


def test_repeats_are_paired_by_each_items_mean(project, stored):
    chance = random.Random(0)

    def repeats(accuracy):
        return [right(56, 80), *(["AB"[chance.random() > accuracy] for _ in range(80)] for _ in range(7))]

    old, new = repeats(0.7), repeats(0.6)
    done = project.otoscope("compare", stored("old", *old), stored("new", *new), *NIGHTLY, "--out", "out")
    fall = found(project)["gate"]["regressions"][0]
    assert done.status == 1 and "mean of its repeats" in done.out
    assert fall["difference"] == pytest.approx((str(new).count("A") - str(old).count("A")) / 640) and fall["n"] == 80


def test_a_margin_passes_an_equal_run_and_a_proven_smaller_loss(stored):
    stored("old", right(800, 1000))
    assert otoscope.compare("old", stored("same", random.Random(1).sample(right(800, 1000), 1000)), margin=3).passed
    stored("less", ["B" if n % 80 == 0 else each for n, each in enumerate(right(800, 1000))])
    less = otoscope.compare("old", "less", margin=3, by="task")
    assert less.passed and less.analysis.gate.candidates[0].deciding.decided


def test_without_a_margin_a_pass_says_what_it_could_have_detected(project, stored):
    done = project.otoscope(
        "compare", stored("a", right(150, 200)), stored("b", right(150, 200)), "--fail-on-regression"
    )
    assert done.status == 0 and done.out.endswith("could have detected is about 4.0 points.\n")


def test_the_last_of_ten_checkpoints_is_tested_against_the_best(project, stored):
    steps = dict(zip(range(1000, 11000, 1000), [50, 55, 60, 66, 72, 78, 82, 88, 86, 59], strict=True))
    names = sorted(stored(f"nightly/{step}", right(accuracy, 100)) for step, accuracy in steps.items())
    done = project.otoscope("compare", *names, *NIGHTLY, "--out", "out", "--export", "svg")
    assert done.status == 1 and "10000 is worse than 8000: accuracy under audio fell by 29.0" in done.err
    assert len(done.out.splitlines()) <= 16 and "Baseline: 8000, the best earlier run. Candidate: 10000." in done.out
    written = found(project)
    keys = ("run", "metric", "tag", "value", "difference")
    assert [written["gate"]["regressions"][0][key] for key in keys] == ["10000", "audio/accuracy", None, None, -0.29]
    points = written["series"][0]["points"]
    assert [(each["run"], each["value"]) for each in points] == [(str(k), v / 100) for k, v in steps.items()]
    assert [(each["run"], len(each["stayed_lost"])) for each in points if each["fell"]] == [("10000", 27)]
    page = (project.folder / "out/comparison.html").read_text()
    assert "Lost at 10000 and never regained" in page and "Q59?" in page
    assert ElementTree.parse(next(project.folder.glob("out/*/the-accuracy-under-audio-run*.svg"))).findall(".//{*}path")
    assert otoscope.compare(names, against="previous").summary["gate"]["baseline"] == "9000"
    assert otoscope.compare(names).summary["gate"]["baseline"] == "1000"


def test_items_that_come_back_are_not_lost_for_good(stored):
    names = [stored(name, right(score, 40)) for name, score in (("a", 40), ("b", 10), ("c", 36))]
    (trend,) = otoscope.compare(names, against="previous").analysis.trends
    assert [point.stayed_lost for point in trend.points] == [(), ("q36", "q37", "q38", "q39"), ()]


def test_a_lost_item_shows_a_right_and_a_wrong_answer_and_is_in_no_export(project, stored):
    thought = f"<think>{'Hmm. ' * 50}</think>"
    old = stored("a", ["bee"] * 20, [thought + "ant"] * 20, ["ant"] * 20)
    new = stored("b", [FAILED] * 20, [thought + "bee"] * 20, ["bee"] * 20)
    otoscope.compare(old, new, against="previous", out="out", export="csv")
    page = (project.folder / "out/comparison.html").read_text().split("never regained")[1]
    assert re.findall(r">([^<>\n]+)</t[dh]>", page)[5:10] == ["q0", "Q0?", "ant", "ant", "bee"]
    quoting = [path.name for path in project.folder.glob("out/*/*.csv") if "Q0?" in path.read_text("utf-8")]
    assert quoting == ["what-changed.csv"]


def test_a_run_of_few_items_is_not_the_best(stored):
    names = [stored("a", right(30, 40)), stored("b", right(3, 3)), stored("c", right(30, 40))]
    assert otoscope.compare(names, against="best").summary["gate"]["baseline"] == "a"


@pytest.mark.parametrize(
    ("given", "ordered"),
    [
        ("z n10 n9 a", "z n9 n10 a"),
        ("n-0.2 n-0.15", "n-0.15 n-0.2"),
        ("v1.10 v1.9", "v1.9 v1.10"),
        ("7b-20 7b-3", "7b-3 7b-20"),
        ("10000 7000 8000 8000-rerun", "7000 8000 8000-rerun 10000"),
        ("100 1000 9 100-rerun", "9 100 1000 100-rerun"),
        ("n n10 n9", "n n9 n10"),
        ("lr3-s1 lr1-s2", "lr3-s1 lr1-s2"),
    ],
)
def test_names_that_differ_only_in_a_number_go_in_its_order(tmp_path, given, ordered):
    assert [each.name for each in in_numeric_order([tmp_path / name for name in given.split()])] == ordered.split()


def test_each_suite_in_the_folders_is_gated(project, stored):
    for name, score in {"1/calls": 40, "1/mmau": 40, "2/calls": 40, "2/mmau": 10, "3/calls": 40, "plain": 40}.items():
        stored(name, right(score, 40))
    done = project.otoscope("compare", 1, 2, "--fail-on-regression", "--out", "out")
    assert done.status == 1 and done.err.startswith("mmau: Regression") and "calls: Passed" in done.out
    assert [each["suite"] for each in found(project)["gate"]["regressions"]] == ["mmau"]
    assert found(project, "out/calls")["gate"]["passed"]
    lacking = project.otoscope("compare", 1, 3, "--fail-on-regression")
    assert lacking.status == 2 and lacking.err.startswith("mmau: The gate cannot pass")
    assert otoscope.compare("plain", "2").passed


@pytest.mark.parametrize(
    ("flags", "words"),
    [(("--on", "av"), "choose among audio"), (("--by", "topic"), "choose among task"), (("--margin", -1), "--margin")],
)
def test_a_name_that_no_run_has_is_refused(project, stored, flags, words):
    done = project.otoscope("compare", stored("a", ["A"]), "a", *flags)
    assert done.status == 2 and words in done.err


def test_the_closing_sentence_names_the_model_its_lead_and_its_cost(project, stored):
    every = {"conditions": ["oracle", "audio", "asr", "blind"]}
    names = [stored(name, right(n, 40), latency=n / 20, **every) for name, n in (("a", 20), ("b", 36), ("c", 30))]
    done = project.otoscope("compare", *names, "--out", "out")
    last = done.out.splitlines()[-1]
    assert last.startswith("Choose b: under audio it leads c by 15.0 points [") and "1.8 s (against 1.5 s)" in last
    decision = found(project)["decision"]
    assert [decision[key] for key in ("condition", "leader", "decided")] == ["audio", "b", True]
    # The same difference, among the 12 that are explored, is not decided.
    of_b_and_c = [each for each in found(project)["differences"] if each["against"] == "b"]
    assert [(e["condition"], e["exploratory"]) for e in of_b_and_c if e["decided"]] == [("audio", False)]
    priced = otoscope.compare(names, on="asr", prices={"b": {"minute": 0.01}}).summary["decision"]
    assert priced["condition"] == "asr" and "an hour of audio costs 0.6" in priced["sentence"]


def test_an_undecided_comparison_names_who_is_left_and_what_would_settle_it(stored):
    names = [stored(name, right(score, 40)) for name, score in (("a", 10), ("b", 32), ("c", 30), ("d", 32))]
    decision = otoscope.compare(names[:3]).summary["decision"]
    assert (decision["decided"], decision["in_the_running"], decision["more_recordings"]) == (False, ["b", "c"], 122)
    assert decision["sentence"].endswith("any of b, c could be; about 120 more recordings would decide it.")
    assert "if those that tie differ by 5.0 points" in otoscope.compare(names).summary["decision"]["sentence"]


@pytest.mark.parametrize("lack", [FAILED, SKIPPED])
def test_missing_replies_help_no_run_to_lead_and_shrink_no_other(project, stored, lack):
    names = [stored("broken", ["A"] * 11 + [lack] * 30), stored("good", right(33, 41)), stored("poor", right(15, 41))]
    done = project.otoscope("compare", *names, "--out", "out")
    board, decision = found(project)["leaderboards"]["audio"], found(project)["decision"]
    assert [(row["run"], row["accuracy"]["n"], row["missing"]) for row in board] == [
        ("good", 41, 0),
        ("poor", 41, 0),
        ("broken", 11, 30),
    ]
    assert (decision["decided"], decision["in_the_running"]) == (False, ["good", "broken"])
    assert "first get the missing replies of broken" in done.out.splitlines()[-1]
    page = (project.folder / "out/comparison.html").read_text()
    assert ("broken is incomplete" in page.split("<p>")[1]) == (lack is FAILED)


def test_the_order_of_runs_that_tie_changes_no_figure(stored):
    right_ones = {"a": range(32), "b": range(8, 40), "c": range(28)}
    names = [stored(name, ["ant" if at in own else "bee" for at in range(40)]) for name, own in right_ones.items()]
    one, other = (otoscope.compare(each).summary["decision"] for each in (names, names[::-1]))
    assert one == other


def test_a_comparisons_own_files_are_no_runs_and_only_a_gate_leaves_a_verdict(project, stored):
    names = [stored("runs/a", right(30, 40)), stored("runs/b", right(30, 40))]
    assert project.otoscope("compare", *names, "--fail-on-regression", "--out", "runs").status == 0
    assert (project.folder / "runs/gate.md").exists()
    assert project.otoscope("compare", *sorted(project.folder.glob("runs/*")), "--out", "runs").status == 0
    assert not (project.folder / "runs/gate.md").exists()
    assert "name one of the runs in it: runs/a, runs/b" in project.otoscope("report", "runs").err
