"""`otoscope score`, and the diagnosis that it shares with `run`."""

import json
import re
from pathlib import Path

import pytest
from support.project import hears_pitch

import otoscope

REPLIES = {"right": "Jack", "wrong": "Jill", "none": "", "error": None}


def scored(project, replies, **fields):
    project.write("suite.jsonl", [{"id": "a", "audio": "absent.wav", "question": "Who?", "answer": "Jack", **fields}])
    project.write("replies.jsonl", [{"id": "a", "condition": c, "reply": REPLIES[r]} for c, r in replies.items()])
    project.otoscope("score", "suite.jsonl", "replies.jsonl", "--out", "out")
    return project.rows()[0]


def test_every_case_gets_its_outcome_through_the_command(project):
    (cases,) = Path(__file__).parents[1].glob("scoring/replies.jsonl")
    assert project.otoscope("score", cases, "--out", "out").status == 0
    expected = [json.loads(line)["expect"] for line in cases.read_bytes().splitlines()]
    assert [row["outcome"] for row in project.rows()] == expected


@pytest.mark.parametrize(
    ("audio", "oracle", "fields", "verdict"),
    [
        ("none", "right", {"text_sufficient": False}, "no_answer"),
        ("right", "none", {"text_sufficient": False}, "acoustic_gain"),
        ("wrong", "right", {"text_sufficient": False}, "paralinguistic"),
        ("right", "none", {}, "no_answer"),
        ("right", "right", {}, "solved"),
        ("right", "wrong", {}, "acoustic_gain"),
        ("wrong", "right", {}, "perception"),
        ("wrong", "wrong", {"dimension": "language_reference"}, "understanding"),
        ("wrong", "wrong", {"dimension": "pragmatic_reasoning"}, "understanding"),
        ("wrong", "wrong", {"dimension": "knowledge"}, "reasoning"),
        ("wrong", "wrong", {}, "reasoning"),
        ("error", "right", {}, None),
        ("wrong", "error", {"text_sufficient": False}, None),
    ],
)
def test_verdicts(project, audio, oracle, fields, verdict):
    assert scored(project, {"audio": audio, "oracle": oracle}, **fields)["verdict"] == verdict
    assert project.summary()["diagnosis"] == ({verdict: 1} if verdict else {})


@pytest.mark.parametrize(
    ("replies", "flags"),
    [
        ({"oracle": "right", "oracle@plain": "wrong", "asr": "wrong"}, ["needs_speakers"]),
        ({"oracle": "wrong", "oracle@plain": "right", "asr": "wrong"}, ["asr_loss"]),
        ({"oracle": "right", "asr": "wrong"}, ["asr_loss"]),
        ({"oracle": "right", "asr": "error"}, []),
        ({"audio": "right", "asr": "wrong", "blind": "right"}, ["asr_recovered", "guessable"]),
    ],
)
def test_flags(project, replies, flags):
    assert scored(project, replies)["flags"] == flags


def test_the_error_rate_counts_each_recording_once_and_survives_silence(project):
    pairs = [("[noise]", "[noise]"), ("[noise]", "see you soon"), *[("open the <unk> door", "open the door")] * 4]
    rows = [
        {"id": n, "audio": f"{min(n, 2)}.wav", "question": "?", "answer": "x", "reply": "x", "condition": "asr"}
        | {"transcript": reference, "asr_transcript": heard}
        for n, (reference, heard) in enumerate(pairs)
    ]
    done = project.otoscope("score", project.write("suite.jsonl", rows), "--out", "out")
    asr = project.summary()["conditions"]["asr"]
    assert (asr["wer"], asr["error_rate"]["insertions"], asr["error_rate"]["reference_units"]) == (1, 3, 3)
    assert "1 of 2 silent recordings" in done.out


def test_an_item_without_a_reply_is_an_error(project):
    project.tones(2)
    project.write("replies.jsonl", [{"id": "q1", "output": 210}])
    done = project.otoscope("score", "suite.jsonl", "replies.jsonl", "--reply-field", "output", "--out", "out")
    assert done.status == 3 and [row["outcome"] for row in project.rows()] == ["error", "correct"]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([{"id": "q0", "reply": "x"}, {"id": "q9", "reply": "x"}], "replies.jsonl:2: unknown id 'q9'"),
        (
            [{"id": "q0", "reply": "x"}, {"id": "q0", "reply": "y", "condition": "audio"}],
            "replies.jsonl:2: repeated id",
        ),
        ([{"reply": "x"}], "replies.jsonl:1: has no id"),
        ([{"id": "q0", "output": "x"}], "--reply-field"),
    ],
)
def test_faulty_replies_are_bad_input(project, rows, words):
    project.tones(1)
    done = project.otoscope("score", "suite.jsonl", project.write("replies.jsonl", rows), "--out", "out")
    assert done.status == 2 and words in done.err and not (project.folder / "out").exists()


def test_a_runs_results_score_the_same_again_but_never_overwrite_it(project, serve):
    rows = project.tone_rows(3)
    del rows[0]["transcript"]
    project.write("suite.jsonl", rows)
    project.run(serve(hears_pitch), conditions="audio,oracle")
    assert project.otoscope("score", "suite.jsonl", "out/results.jsonl", "--out", "again").status == 0
    assert [row["outcome"] for row in project.rows("again")] == [row["outcome"] for row in project.rows()]
    project.write("replies.jsonl", [{"id": "q0", "reply": "x"}])
    for replies, out in (("replies.jsonl", "out"), ("again/results.jsonl", "again")):
        assert project.otoscope("score", "suite.jsonl", replies, "--out", out).status == 2


def test_a_recogniser_that_wrote_nothing_has_failed_and_is_not_skipped(project, serve):
    rows = project.tone_rows(4)
    given = [row["transcript"] for row in rows[:2]] + ["", None]
    project.write("suite.jsonl", [row | {"asr_transcript": text} for row, text in zip(rows, given, strict=True)])
    done = project.run(serve(hears_pitch), conditions="asr")
    asr = project.summary()["conditions"]["asr"]
    assert asr["outcomes"] == {"correct": 2, "wrong": 1, "skipped": 1} and asr["wer"] == pytest.approx(1 / 3)
    assert "counts as no speech" in done.err


def test_a_recognisers_wrapping_is_neither_shown_nor_charged_and_the_normaliser_is_a_choice(project):
    rows = project.tone_rows(3)
    rows[0] |= {"transcript": "at half past four"}
    rows[1] |= {"transcript": ""}
    rows[2] |= {"transcript": "the t v", "asr_transcript": "language English<asr_text>The TV."}
    shown = []

    def model(request):
        shown.append(request.text)
        return "x"

    def recogniser(request):
        return '[{"Start": 0, "End": 1, "Speaker": 0, "Content": "At 4:30."}]'

    def figures(run):
        rate = run.summary["conditions"]["asr"]["error_rate"]
        errors = rate["substitutions"] + rate["deletions"] + rate["insertions"]
        return errors, rate["reference_units"], re.search(r"normaliser:(\w+)", run.summary["signature"])[1]

    out = project.folder / "out"
    run = otoscope.run(project.write("suite.jsonl", rows), model, asr=recogniser, conditions="oracle,asr", out=out)
    assert figures(run) == (2, 7, "otoscope")
    assert run.summary["conditions"]["oracle"]["outcomes"]["skipped"] == 1
    assert "Speaker 1: At 4:30." in "".join(shown) and not re.search("Content|language", "".join(shown))
    assert project.otoscope("report", "out", "--normaliser", "whisper").status == 0
    assert figures(otoscope.Run.load(out)) == (8, 7, "whisper")


def test_rotated_and_retimed_results_score_the_same_again(project, watcher):
    row = {"options": ["x", "y"], "answer": "A", "evidence": {"audio": [[2, 4]]}}
    project.write("suite.jsonl", [project.tone_rows(1, 4)[0] | row])
    watcher.reset(lambda request: '{"answer": "A", "audio_evidence": [[1, 2]]}')
    watcher.run("audio@rotate,audio@speed:2", "--evidence")
    project.otoscope("score", "suite.jsonl", "out/results.jsonl", "--out", "again")
    for out in ("out", "again"):
        assert [(row["outcome"], row["bg"]) for row in project.rows(out)] == [("wrong", 0), ("correct", 1)]


def test_replies_under_a_condition_that_cannot_be_theirs_are_not_passed_over(project):
    project.write("suite.jsonl", [{"id": "a", "question": "Q", "answer": "x", "condition": "oracle"}])
    done = project.otoscope(
        "score", "suite.jsonl", project.write("r.jsonl", [{"id": "a", "reply": "x"}]), "--out", "out"
    )
    assert done.status == 2 and "limited to oracle" in done.err


def test_results_from_two_models_still_withhold_delta_oracle_when_scored_again(project, serve):
    project.tones(12)
    server = serve(lambda call: "1" if call.audio else hears_pitch(call))
    project.run(server, "--text-model", "openai:reader", conditions="audio,oracle")
    done = project.otoscope("score", "suite.jsonl", "out/results.jsonl", "--out", "again")
    assert project.summary("again")["delta_oracle"] is None and "bottleneck" not in done.out


def test_a_score_that_guessing_could_give_is_said_to_be_so(project):
    rows = [{"id": n, "question": "Q", "options": list("wxyz"), "answer": "ABCD"[n % 4]} for n in range(20)]
    for reply, said in ((lambda row: "A", True), (lambda row: row["answer"], False)):
        suite = project.write("suite.jsonl", [row | {"reply": reply(row)} for row in rows])
        assert ("at random gives 25%" in project.otoscope("score", suite, "--out", "out").out) == said


def test_an_empty_cell_is_a_missing_reply(project):
    project.write("suite.jsonl", [{"id": name, "question": name, "answer": "x"} for name in "abcd"])
    (project.folder / "replies.csv").write_text("id,reply,finish_reason\na,x,\nb,,\nc, ,stop\nd,,length\n")
    assert project.otoscope("score", "suite.jsonl", "replies.csv", "--out", "out").status == 3
    assert [row["outcome"] for row in project.rows()] == ["correct", "error", "error", "truncated"]


@pytest.mark.parametrize("name", ["results.jsonl", "summary.json"])
def test_a_users_own_file_in_the_folder_is_not_overwritten(project, name):
    project.write("suite.jsonl", [{"question": "Who?", "answer": "x", "reply": "x"}])
    (project.folder / name).write_text("mine")
    done = project.otoscope("score", "suite.jsonl", "--out", ".")
    assert done.status == 2 and name in done.err and (project.folder / name).read_text() == "mine"
