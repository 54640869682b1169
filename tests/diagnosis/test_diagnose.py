"""`otoscope diagnose` on scripted listeners, whose faults are known."""

import json
import sys
from types import SimpleNamespace

import pytest
from listeners import CAUSES, Listener
from planted_faults import diagnose
from support.calls import write_calls
from support.films import write_film

import otoscope
from otoscope.core.errors import CallFailed, NeedsAudio
from otoscope.core.request import Usage
from otoscope.core.transcript import Turn
from otoscope.diagnosis.mending import find_mishearing


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    return folder, write_calls(folder)


@pytest.fixture
def diagnosed(calls, tmp_path):
    def run(*faults, suite="suite", errors=0.0, hears=20):
        listener = Listener(calls[1], faults, seed=1, errors=errors, hears=hears)
        return diagnose(calls[0] / f"{suite}.jsonl", listener, tmp_path / "out"), listener

    return run


@pytest.mark.parametrize("fault", [fault for fault in CAUSES if fault != "cut"])
def test_a_planted_fault_is_the_main_cause(diagnosed, fault):
    run, listener = diagnosed(fault, errors=0.0 if fault == "reasons" else 0.1)
    assert run.complete and run.summary["main_cause"] == CAUSES[fault]
    assert listener.requests <= 20 * 20


@pytest.mark.parametrize("fault", ["deaf", "long"])
def test_a_fault_is_found_although_the_rules_are_unsure_of_its_wrong_replies(calls, tmp_path, fault):
    listener = Listener(calls[1], [fault], seed=1, errors=0)
    run = diagnose(calls[0] / "suite.jsonl", lambda asked: listener(asked).replace("I do not know", "torch"), tmp_path)
    assert run.summary["conditions"]["audio"]["unsure"] > 4 and run.summary["main_cause"] == CAUSES[fault]


def test_without_a_cause_the_unsure_failures_are_named(calls, tmp_path):
    suite = calls[0] / "suite.jsonl"
    run = otoscope.diagnose(suite, model=lambda _: "torch", limit=1, grader="rules", out=tmp_path, progress=False)
    assert run.summary["main_cause"] is None and "The scorer is unsure of 1 of them" in run.report.read_text()


def test_random_errors_are_no_cause_and_cost_few_requests(diagnosed):
    run, listener = diagnosed(errors=0.15)
    assert run.summary["causes"] and run.summary["main_cause"] is None and run.summary["remedies"] == []
    assert listener.requests < 8 * 20
    assert run.summary["listening"]["follows_sound"]["n"] > 5


def test_a_cut_is_located_mended_and_kept_out_of_accuracy(diagnosed, project):
    run, listener = diagnosed("cut")
    (cause,), (remedy,) = run.summary["causes"], run.summary["remedies"]
    late = [f"{number}-5" for number in range(5)]
    assert (cause["items"], cause["points"], cause["established"], cause["seconds"]) == (late, 0.25, True, 20)
    assert (remedy["flags"], remedy["gain"], remedy["worse"]) == (["--max-audio-seconds", "20"], 0.25, [])
    assert run.summary["conditions"]["audio"] | {"n": 20, "accuracy": 0.75} == run.summary["conditions"]["audio"]
    assert {(row["id"], row["cause"]) for row in run.results if "cause" in row} == {(key, "cut_off") for key in late}

    again, listener = diagnosed("cut")
    assert again.summary["causes"] == run.summary["causes"] and listener.requests <= 5
    lines = project.otoscope("report", run.folder).out.rpartition("\n\n")[2].splitlines()
    assert lines[0].startswith("Main cause: the model stops hearing at about 20 s. It costs 25 points")
    assert lines[1].startswith("Proof: 5 of 5 failed items became correct when their evidence was moved to the start.")
    assert lines[1].endswith("Under a control, 0 of those did too.")
    assert lines[2].startswith("Tested fix: --max-audio-seconds 20 gains 25 points")
    compared = otoscope.compare(run, run, out="both")
    assert (
        not compared.regressed and "Points lost to each cause" in (project.folder / "both/comparison.html").read_text()
    )
    assert [own["cut_off"]["points"] for own in compared.summary["causes"].values()] == [0.25, 0.25]

    otoscope.rescore(run.folder, export="jsonl,chat", where="cause=cut_off", progress=False)
    failures = otoscope.load_suite(run.exports / "suite.jsonl")
    assert [(item.id, item.tags["cause"]) for item in failures] == [(key, "cut_off") for key in late]
    assert all(item.audio.exists() and item.transcript and item.evidence.audio for item in failures)
    user, assistant = json.loads((run.exports / "chat.jsonl").read_text().splitlines()[0])["messages"]
    assert (run.exports / user["content"][0]["audio"]).exists() and assistant["content"][0]["text"] == "borisville"
    refused = project.otoscope("report", run.folder, "--export", "jsonl", "--where", "cause=misheard")
    assert refused.status == 2 and "choose among cut_off" in refused.err and (run.exports / "chat.jsonl").exists()


@pytest.mark.parametrize(("suite", "hears", "lost"), [("no-times", 20, 5), ("bare", 10, 10)])
def test_evidence_is_found_from_the_transcript_or_by_halving(diagnosed, suite, hears, lost):
    summary = diagnosed("cut", suite=suite, hears=hears)[0].summary
    (cause,) = summary["causes"]
    assert summary["main_cause"] == "cut_off" and (cause["seconds"], len(cause["items"])) == (hears, lost)


def test_a_cut_that_token_counts_show_is_diagnosed_though_the_server_refuses_text(calls, tmp_path):
    listener = Listener(calls[1], ["cut"], seed=1, errors=0, hears=20)

    def server(request):
        if not request.audio:
            raise NeedsAudio("the request must hold audio")
        tokens = round(25 * min(20, request.audio[0].seconds))
        return otoscope.Reply(listener(request), usage=Usage(tokens + 9, 1, tokens))

    # Two lengths of recording make the equal counts suspicious.
    rows = [json.loads(line) for line in (calls[0] / "suite.jsonl").read_text().splitlines()]
    shorter = [row | {"audio_start": 0, "audio_end": 28.5} for row in rows[:4]]
    (suite := calls[0] / "uneven.jsonl").write_text("\n".join(map(json.dumps, [*shorter, *rows[4:]])))
    run = diagnose(suite, server, tmp_path)
    assert run.complete and run.summary["main_cause"] == "cut_off" and run.summary["remedies"][0]["gain"] == 0.25
    assert "hears only 20 s" in json.dumps(run.results)


@pytest.mark.parametrize(("fault", "cause"), [("weak", "misheard"), ("cut", "cut_off"), ("deaf", "not_listening")])
def test_a_recogniser_that_garbles_whole_turns_is_told_from_one_that_misses_them(
    calls, tmp_path, monkeypatch, fault, cause
):
    def recogniser(request):
        turns = [turn for turn, end in calls[1].heard_in(request.audio[0]).items() if fault != "cut" or end <= 20]
        lost = {"weak": "ville", "cut": "nothing", "deaf": ""}[fault]
        return " ".join("thanks for watching" if lost in turn.text else turn.text for turn in turns)

    listener = Listener(calls[1], [], seed=1, errors=0)
    monkeypatch.setitem(sys.modules, "halves", SimpleNamespace(recogniser=recogniser, reader=lambda it: listener(it)))
    model = "python:halves:recogniser+python:halves:reader"
    run = otoscope.diagnose(calls[0] / "suite.jsonl", model, out=tmp_path / "out", no_media=True, progress=False)
    assert run.complete and run.summary["main_cause"] == cause


def test_a_failed_experiment_does_not_reach_the_gate(project, tmp_path):
    project.tones(2)

    def fails_without_sound(request):
        if not request.audio:
            raise CallFailed("not now")
        return "1"

    run = otoscope.diagnose(
        project.folder / "suite.jsonl", fails_without_sound, conditions=["audio"], out=tmp_path / "out"
    )
    assert not run.complete and otoscope.compare(run, run, fail_on_regression=True).passed


def test_a_model_that_hears_and_does_not_see_is_not_called_deaf(tmp_path):
    evidence = {"audio": [[0, 1]], "video": [[2, 3]]}
    rows = [
        {
            "id": f"{n}",
            "video": f"{n}.mp4",
            "question": f"Which number is in film {n}?",
            "answer": "7",
            "evidence": evidence,
        }
        for n in range(3)
    ]
    for n in range(3):
        write_film(tmp_path / f"{n}.mp4", 4 + n, flash=2)
    (tmp_path / "suite.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def blind(request):
        return "3\nAudio: 00:00-00:01\nVideo: none"

    blind.accepts = otoscope.Capabilities(modalities=frozenset({"text", "audio", "video"}))
    run = otoscope.diagnose(tmp_path / "suite.jsonl", blind, out=tmp_path / "out", no_media=True, progress=False)
    assert run.complete and run.summary["main_cause"] == "not_seen"


def test_competing_words_within_the_evidence_are_silenced_too(calls, tmp_path):
    rows = [json.loads(line) for line in (calls[0] / "suite.jsonl").read_text().splitlines()]
    wide = [row | {"evidence": {"audio": [[1, 7]]}} for row in rows if row["id"].endswith("-0")]
    (suite := calls[0] / "wide.jsonl").write_text("\n".join(map(json.dumps, wide)))
    run = diagnose(suite, Listener(calls[1], ["swaps"], seed=1, errors=0), tmp_path)
    assert run.summary["main_cause"] == "wrong_speaker"


def test_sound_alone_shows_a_deaf_model_and_what_could_not_be_tested(diagnosed):
    summary = diagnosed("deaf", suite="bare")[0].summary
    assert summary["main_cause"] == "not_listening" and "--asr" in summary["untested"]["misheard"]


def test_a_plain_run_with_failures_ends_by_naming_the_command(project, serve):
    project.tones(2)
    assert "otoscope diagnose" in project.run(serve(lambda call: "1")).out.splitlines()[-1]


def test_a_dry_run_gives_the_most_that_it_could_ask(project, serve):
    project.tones(3)
    server = serve(lambda call: "1")
    finished = project.otoscope("diagnose", *project.run_arguments(server)[1:], "--dry-run")
    assert "at most 60 questions" in finished.out and not server.calls


def test_only_differing_words_of_the_evidence_are_mended():
    turns = [Turn("this is north bank"), Turn("my name is david and i owe one hundred and five dollars")]
    found = find_mishearing("This is Norse Bank. My name is Davis, and I owe 105 dollars.", turns, turns[1:])
    assert found.words == (("Davis", "david"),)
    assert found.mended() == "This is Norse Bank. My name is david, and I owe 105 dollars."
    digits = [Turn("seven zero two")]
    assert find_mishearing("eight one three", digits, digits).mended() == "seven zero two"
    assert found.resembles and not find_mishearing("This is North Bank.", turns, turns[1:]).resembles
    assert not find_mishearing("There is only music.", turns[1:], turns[1:]).resembles
