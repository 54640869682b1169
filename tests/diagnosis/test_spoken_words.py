"""`diagnose` on calls, forms and dialogues: which turn broke, and which words in it."""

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


def test_a_value_that_is_read_out_in_groups_is_found_across_its_speakers_turns():
    said = [("agent", "your number"), ("caller", "seven one five"), ("agent", "okay"), ("caller", "one three nine")]
    turns = [Turn(text, speaker) for speaker, text in [*said, ("caller", "zero seven eight seven"), ("caller", "bye")]]
    assert turns_saying("715-139-0787", turns) == [1, 3, 4] and turns_saying("715-139-0788", turns) == []


@pytest.mark.parametrize(
    ("said", "value", "expected"),
    [("brown", "Patricia Brown", True), ("one three nine", "715-139-0787", True), ("the", "Main Street", False)],
)
def test_a_part_of_a_value(said, value, expected):
    assert is_part_of(said, value) is expected
