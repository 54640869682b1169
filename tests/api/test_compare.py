import json

import pytest
from support.project import hears_pitch
from support.server import completion
from support.sound import tone, write_wav

import otoscope
from otoscope.analysis.intervals import holm
from otoscope.core.errors import InputError
from otoscope.report.comparison import sentences


def scored(project, name, right, *, items=40, conditions=("audio",), recordings=40, reply=None, **fields):
    """A run folder in which the items in `right` are answered correctly."""
    rows = [
        {"id": n, "question": "Q", "answer": "yes", "cluster": n % recordings, "dimension": "ab"[n >= 20]} | fields
        for n in range(items)
    ]
    said = [
        {"id": n, "condition": condition, "reply": (reply or "yes") if n in right else "no"}
        for n in range(items)
        for condition in conditions
    ]
    otoscope.score(project.write("suite.jsonl", rows), project.write("replies.jsonl", said), out=name, progress=False)
    return name


def test_a_real_drop_fails_the_gate_and_names_what_flipped(project):
    scored(project, "old", range(38))
    scored(project, "new", range(20, 39))
    done = project.otoscope("compare", "old", "new", "--fail-on-regression", "--out", "both", "--export", "csv,svg")
    found = json.loads((project.folder / "both/comparison.json").read_text())
    (gap,) = found["differences"]
    assert done.status == 1 and "old beats new by 47.5 points" in done.out
    assert (gap["value"], gap["gained"], len(gap["lost"])) == (-19 / 40, ["38"], 20)
    assert [(each["dimension"], each["decided"]) for each in found["by_dimension"]] == [("a", True), ("b", False)]
    assert [each["run"] for each in found["leaderboards"]["audio"]] == ["old", "new"]
    assert "old beats new" in (project.folder / "both/comparison.html").read_text()
    assert {path.suffix for path in project.folder.glob("both/comparison-export/*")} == {".csv", ".svg"}
    assert len(found["always_right"]["audio"]) == 18
    assert project.otoscope("compare", "old", "new").status == 0
    assert project.otoscope("compare", "new", "old", "--fail-on-regression").status == 0


def test_a_drop_on_few_recordings_is_undecided_and_says_how_many_would_decide_it(project):
    scored(project, "old", range(40), recordings=4)
    scored(project, "new", [n for n in range(40) if n % 4], recordings=4)
    done = project.otoscope("compare", "old", "new", "--fail-on-regression")
    more = otoscope.compare("old", "new").summary["differences"][0]["more_recordings"]
    assert done.status == 0 and f"needs about {more} more recordings" in done.out and 20 < more < 60


def test_guessing_worse_is_no_regression(project):
    scored(project, "old", range(40), conditions=["blind"])
    scored(project, "new", [], conditions=["blind"])
    assert not otoscope.compare(["old", "new"]).regressed


def test_more_comparisons_ask_for_more_proof(project):
    names = [scored(project, "old", range(40)), scored(project, "new", range(5, 40))]
    assert otoscope.compare(names).regressed
    assert not otoscope.compare([*names, *(scored(project, f"same{n}", range(40)) for n in range(2))]).regressed
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_differing_settings_items_and_recordings_are_named(project, serve):
    project.tones(4)
    server = serve(hears_pitch)
    project.run(server, out="a")
    write_wav(project.folder / "clip0.wav", tone(900))
    project.run(server, "--system", "Be brief.", "--limit", 3, out="b")
    out = project.otoscope("compare", "a", "b").out
    assert "system differs: not set in a, 'Be brief.' in b" in out and "temperature" not in out
    assert "a has 1 item (q3)" in out and "1 item (q0) changed" in out and "n = 2" in out


def test_an_incomplete_run_cannot_pass_the_gate(project):
    scored(project, "old", range(40))
    otoscope.score("suite.jsonl", project.write("few.jsonl", [{"id": 0, "reply": "yes"}]), out="new", progress=False)
    done = project.otoscope("compare", "old", "new", "--fail-on-regression")
    assert done.status == 3 and "new is incomplete" in done.out


def test_runs_with_nothing_in_common_are_bad_input(project):
    scored(project, "old", [])
    scored(project, "new", [], question="Another?")
    for folders, words in (
        (["old", "new"], "share no scored item"),
        (["old"], "two run"),
        (["old", "x"], "no results"),
    ):
        done = project.otoscope("compare", *folders)
        assert done.status == 2 and words in done.err


def test_latency_and_cost_an_audio_hour(project, serve):
    project.tones(2, seconds=10)
    usage = {"prompt_tokens": 300, "completion_tokens": 5, "prompt_tokens_details": {"audio_tokens": 200}}
    project.run(serve(lambda call: completion("1", usage=usage)), out="a")
    project.run(serve(), out="b")
    prices = ["--price", "a=input:2,output:10,audio:40", "--price", "b=input:2,audio:40"]
    out = project.otoscope("compare", "a", "b", *prices).out
    assert f"{(100 * 2 + 5 * 10 + 200 * 40) / 1e6 * 360:.4g}" in out and "unknown" in out and "95th percentile" in out
    by_minute = otoscope.compare("a", "b", prices={"openai:stand-in": {"minute": 0.01}})
    assert by_minute.analysis.costs["b"]["audio"] == pytest.approx(0.6)
    assert project.otoscope("compare", "a", "b", "--price", "c=input:1").status == 2


def test_a_change_of_rank_between_accuracy_and_evidence_is_shown(project):
    evidence = {"audio": [[1, 2]], "video": [[1, 2]]}
    cited = json.dumps({"answer": "yes", "audio_evidence": [[1, 2]], "visual_evidence": [[1, 2]]})
    scored(project, "lucky", range(30), evidence=evidence)
    scored(project, "careful", range(20), evidence=evidence, reply=cited)
    assert "lucky ranks 1 by accuracy, 2 by C.G. and 2 by B.G." in project.otoscope("compare", "lucky", "careful").out


def test_a_run_that_shares_nothing_with_the_baseline_cannot_pass_the_gate(project):
    names = [scored(project, "old", range(40), conditions=["oracle"]), *(scored(project, name, []) for name in "ab")]
    with pytest.raises(InputError, match="old and a share no scored item"):
        otoscope.compare(names)


def test_differences_by_dimension_are_told_where_the_totals_tie(project):
    compared = otoscope.compare(scored(project, "old", range(20)), scored(project, "new", range(20, 40)))
    assert sentences(compared.analysis)[1:] == [
        "No overall difference between these runs is significant.",
        "audio a (exploratory): old beats new by 100.0 points, which is significant.",
        "audio b (exploratory): new beats old by 100.0 points, which is significant.",
    ]


@pytest.mark.parametrize(
    "edit", [{"evidence": {"audio": [[5, 6]], "video": [[1, 2]]}}, {"clips": [{"label": "A", "start": 0, "end": 1}]}]
)
def test_items_with_other_evidence_or_clips_are_not_compared(project, edit):
    fields = {"evidence": {"audio": [[1, 2]], "video": [[1, 2]]}}
    names = [scored(project, "old", range(40), **fields), scored(project, "new", range(40), **fields | edit)]
    with pytest.raises(InputError, match=r"40 items .* changed between the runs"):
        otoscope.compare(names)


def test_replies_that_an_official_rule_leaves_out_of_one_run_are_named(project):
    rows = [{"id": n, "question": "Q", "options": ["x", "y"], "answer": "x"} for n in range(3)]
    suite = project.write("suite.jsonl", rows)
    for name, said in (("old", ["A", "A", "A"]), ("new", ["A", "no idea", "no idea"])):
        replies = project.write("replies.jsonl", [{"id": n, "reply": reply} for n, reply in enumerate(said)])
        otoscope.score(suite, replies, out=name, rules="mmsu", progress=False)
    (remark,) = otoscope.compare("old", "new").summary["mismatches"]
    assert "under audio, new skips 2 items (1, 2)" in remark


def test_four_flips_in_two_hundred_are_no_regression(project):
    names = [scored(project, name, range(lost, 200), items=200, recordings=200) for name, lost in (("a", 0), ("b", 4))]
    compared = otoscope.compare(names)
    (gap,) = compared.summary["differences"]
    assert not compared.regressed and gap["p"] == pytest.approx(0.0625, abs=0.002) and gap["ci95"][1] >= 0


def test_a_private_run_keeps_its_prompt_out_of_the_comparison(project, serve):
    project.tones(2)
    server = serve(hears_pitch)
    for name in "ab":
        project.run(server, "--system", f"Secret {name}.", "--no-media", out=name)
    done = project.otoscope("compare", "a", "b", "--out", "both", "--export", "md")
    assert "system differs: withheld in a, withheld in b" in done.out
    assert not [path for path in project.folder.glob("both/**/*.*") if "Secret" in path.read_text()]


UNSURE = "Because the parcel never showed up at her house."


def open_answers(project, name, replies, **settings):
    rows = [{"id": n, "question": f"Why call {n}?", "answer": "a late delivery"} for n in range(len(replies))]
    said = [{"id": n, "reply": reply} for n, reply in enumerate(replies)]
    files = project.write("suite.jsonl", rows), project.write("replies.jsonl", said)
    return otoscope.score(*files, out=name, progress=False, **settings)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [("a late delivery", UNSURE, 4), (UNSURE, UNSURE, 0), (UNSURE, "a late delivery", 0), (UNSURE, "", 4)],
)
def test_unsure_replies_establish_nothing_and_cannot_pass_for_no_regression(project, old, new, status):
    runs = [open_answers(project, name, [reply] * 20) for name, reply in (("old", old), ("new", new))]
    assert "unsure" in {run.results[0]["basis"] for run in runs}
    done = project.otoscope("compare", "old", "new", "--fail-on-regression")
    assert done.status == status and ("--grader" in done.err) == (status == 4) and " beats " not in done.out


def test_runs_with_different_graders_are_compared_by_the_rules(project):
    graded = open_answers(project, "old", [UNSURE] * 20, grader=lambda request: "Verdict: correct")
    open_answers(project, "new", [UNSURE] * 20)
    assert graded.summary["conditions"]["audio"]["accuracy"] == 1
    done = project.otoscope("compare", "old", "new", "--fail-on-regression")
    assert done.status == 0 and "otoscope report new --grader " in done.out
    assert otoscope.compare("old", "new").summary["differences"][0]["value"] == 0
