"""`diagnose` on calls, forms and dialogues: which turn broke, and which words in it."""

import json
import re
from html import unescape

import pytest
from support.teller import CASCADE, NAME, PAY, dialogue_rows, teller, words

import otoscope
from otoscope.analysis.spoken_values import is_part_of, turns_saying
from otoscope.core.transcript import Turn

SIX = [f"d{number}" for number in range(6)]


def diagnose(project, model=NAME, misheard=None, **accepts):
    project.write("suite.jsonl", dialogue_rows(project.folder, 6))
    teller.reset(misheard, **accepts)
    run = otoscope.diagnose("suite.jsonl", model, out="out", progress=False)
    return run, {row["id"]: row for row in run.results if row["condition"] == "audio"}


@pytest.mark.parametrize(("model", "accepts"), [(NAME, {}), (CASCADE, {}), (NAME, {"needs_audio": True})])
def test_the_turn_and_the_argument_that_were_misheard_are_named(project, model, accepts):
    run, rows = diagnose(project, model, {"4191": "4192", "the zip": "a zip"}, **accepts)
    (cause,) = run.summary["causes"]
    assert (run.summary["main_cause"], cause["items"]) == ("misheard", SIX)
    assert rows["d1"]["broken_turns"] == [2]
    assert rows["d1"]["misheard"] == [{"field": "zip", "heard": "41921", "said": "41911"}]
    assert len(teller.requests) <= 20 * 6


def test_two_turns_are_named_where_neither_is_enough(project):
    _, rows = diagnose(project, misheard={"4191": "4192", "send 2": "send 5"})
    assert rows["d3"]["broken_turns"] == [2, 3]
    assert [each["field"] for each in rows["d3"]["misheard"]] == ["zip", "amount"]


def test_a_model_that_hears_every_turn_is_given_no_cause(project):
    run, _ = diagnose(project)
    assert run.summary["causes"] == [] and len(teller.requests) == 6 * 2 + 1


def test_a_misheard_argument_of_a_whole_call_is_found_in_its_recording(project):
    rows = dialogue_rows(project.folder, 6)
    for number, row in enumerate(rows):
        turns = [
            {"start": at, "end": at + 1, "speaker": "caller", "text": said} for at, said in enumerate(words(number))
        ]
        rows[number] = {name: row[name] for name in ("id", "audio", "calls")} | {"tools": [PAY], "transcript": turns}
    project.write("suite.jsonl", rows)
    (project.folder / "recogniser.py").write_text(
        "from support.teller import teller\n"
        "from otoscope.core.span import Span\n"
        "def hear(request):\n"
        "    (audio,) = request.audio\n"
        "    seconds = (audio.cut(Span(at + 0.3, at + 0.8)) for at in range(round(audio.seconds)))\n"
        "    return ' '.join(teller.hear(each) for each in seconds)\n"
    )
    teller.reset({"4191": "4192", "please": "peas"})
    run = otoscope.diagnose("suite.jsonl", f"python:recogniser:hear+{NAME}", out="out", progress=False)
    assert run.summary["main_cause"] == "misheard"
    assert run.results[2]["misheard"] == [{"field": "zip", "heard": "41921", "said": "41911"}]
    page = json.loads(unescape(re.search('<template id="data">(.*)</template>', run.report.read_text("utf-8"))[1]))
    assert [page["texts"][side["text"]].split()[-4] for side in page["items"][1]["proof"]["sides"]] == [
        *("41921", "41911", "41921")
    ]
    assert "For example, in d0: zip: heard 41920 for 41910" in project.otoscope("report", "out").out


def diagnose_rubrics(project, verdict):
    """`verdict` is the grader's, as Python, from the `reply` and the `code` that the criterion asks for."""
    rows = [row | {"calls": None, "rubric": [f"4191{at}"]} for at, row in enumerate(dialogue_rows(project.folder, 6))]
    (project.folder / "grader.py").write_text(
        "def grade(request):\n"
        "    reply, code = request.text.split('Reply:')[1].split('Criterion:')\n"
        "    code = code.split('\"')[1]\n"
        f"    return 'Verdict: ' + ({verdict})\n"
    )
    teller.reset({"4191": "4192"})
    suite = project.write("suite.jsonl", rows)
    return otoscope.diagnose(suite, NAME, grader="python:grader:grade", out="out", progress=False).summary


def test_a_diagnosis_of_rubrics_is_complete_although_a_transcript_has_no_verdict(project):
    summary = diagnose_rubrics(project, "'met' if code in reply else 'not met'")
    assert summary["main_cause"] == "misheard" and summary["complete"]


def test_a_control_whose_verdict_cannot_be_read_proves_nothing(project):
    summary = diagnose_rubrics(project, "'met' if code in reply else 'not met' if '4192' in reply else 'hard to say'")
    assert summary["main_cause"] is None and summary["listening"]["over_none"] is None


def test_a_prompt_that_would_ask_the_same_is_no_remedy(project):
    project.write("suite.jsonl", dialogue_rows(project.folder, 6))
    (project.folder / "declining.py").write_text("def reply(request):\n    return 'I cannot help with that.'\n")
    summary = otoscope.diagnose("suite.jsonl", "python:declining:reply", out="out", progress=False).summary
    assert (summary["main_cause"], summary["remedies"]) == ("no_answer", [])


def test_each_stretch_of_a_file_gets_its_own_transcript_from_the_recogniser(project):
    file = dialogue_rows(project.folder, 1)[0]["audio"]
    rows = [
        {"audio": file, "audio_start": at, "audio_end": at + 1, "question": "What?", "answer": answer}
        for at, answer in ((0, "bill"), (2, "20"))
    ]
    teller.reset()
    asr, suite = "python:support.teller:recognise", project.write("suite.jsonl", rows)
    otoscope.diagnose(suite, NAME, asr=asr, out="out", progress=False)
    read = [request.text for request in teller.requests if "Okay. " in request.text]
    assert all(any(said in text for text in read) for said in words(0)[::2])


def test_a_machines_transcript_that_lacks_a_value_proves_no_fault_of_reasoning(project):
    rows = [
        {name: row[name] for name in ("id", "audio", "calls", "tools")}
        | {"asr_transcript": " ".join(words(number)).replace("4191", "4192")}
        for number, row in enumerate(dialogue_rows(project.folder, 6))
    ]
    project.write("suite.jsonl", rows)

    def mishears(request):
        return '{"name": "pay", "arguments": {"zip": "41920", "amount": 20}}'

    run = otoscope.diagnose("suite.jsonl", mishears, out="out", conditions="audio", progress=False)
    assert run.summary["causes"] and "reasoning" not in [each["cause"] for each in run.summary["causes"]]


def test_a_value_that_is_read_out_in_groups_is_found_across_its_speakers_turns():
    said = [("agent", "your number"), ("caller", "seven one five"), ("agent", "okay"), ("caller", "one three nine")]
    turns = [Turn(text, speaker) for speaker, text in [*said, ("caller", "zero seven eight seven"), ("caller", "bye")]]
    assert turns_saying("715-139-0787", turns) == [1, 3, 4] and turns_saying("715-139-0788", turns) == []


def test_a_value_is_found_each_time_that_it_is_said():
    said = ["it is seven zero zero", "two three", "pardon", "it is seven", "zero", "zero", "two", "three", "70023"]
    assert turns_saying("70023", list(map(Turn, said))) == [0, 1, 3, 4, 5, 6, 7, 8]


@pytest.mark.parametrize(
    ("said", "value", "expected"),
    [
        ("brown", "Patricia Brown", True),
        ("one three nine", "715-139-0787", True),
        ("ninth", "2027-03-09", True),
        ("two", "2027-03-09", False),
        ("the", "Main Street", False),
    ],
)
def test_a_part_of_a_value(said, value, expected):
    assert is_part_of(said, value) is expected
