"""The smallest runs that write the keys and files which `tests/recorded` does not show. All go under `runs/`."""

from pathlib import Path

from listeners import Listener
from support.calls import write_calls
from support.teller import NAME, dialogue_rows, teller

import otoscope
from otoscope.core.request import EventTimes

QUIET = {"no_media": True, "progress": False}


def write_further_outputs(project):
    for write in (_diagnoses, _transcriptions, _graded, _streamed, _withheld, _series):
        write(project)


def _diagnoses(project):
    listener = Listener(write_calls(project.folder), ["cut"], seed=1, errors=0, hears=20)
    otoscope.diagnose("suite.jsonl", lambda request: listener(request), limit=8, out="runs/cut", **QUIET)
    teller.reset({"4191": "4192"})
    project.write("suite.jsonl", dialogue_rows(project.folder, 1))
    run = otoscope.diagnose("suite.jsonl", NAME, out="runs/dialogue", **QUIET)
    otoscope.compare(run, run, out="runs/dialogues")


def _transcriptions(project):
    said = [{"speaker": "A", "start_time": 0, "end_time": 0.1, "words": "九点见"}]
    project.write("suite.jsonl", [row | {"transcript": said, "task": "a"} for row in project.tone_rows(1, 0.2)])
    run = otoscope.run("suite.jsonl", lambda _: "Speaker 1: 十点见", task="transcribe", out="runs/heard", **QUIET)
    otoscope.compare(run, run, by="task", out="runs/transcriptions")


def _grader(request):
    if "failing" in request.text:
        raise RuntimeError("the grader is away")
    return "[[5]] OVERALL: 5\nVerdict: met"


def _graded(project):
    rubric = {"question": "Greet the caller.", "rubric": ["Greets"], "reply": "Hello"}
    unsure = [
        {"question": f"What is {word}?", "answer": "wallet", "reply": f"a {word} purse"} for word in ("red", "failing")
    ]
    project.write("suite.jsonl", [rubric | {"id": "1"}, rubric | {"id": "2"}, *unsure])
    otoscope.score("suite.jsonl", grader=_grader, out="runs/graded", **QUIET)
    judged = {
        "category": "open",
        "published_key": {"answer": "wallet", "options": []},
        "subset": "alpacaeval",
        "transcript": "hi",
    }
    project.write("suite.jsonl", [row | judged for row in unsure])
    for rules in ("mmau-pro", "voicebench"):
        otoscope.score("suite.jsonl", rules=rules, judge=_grader, out=f"runs/{rules}", **QUIET)


def _deaf(request):
    return otoscope.Reply("A", usage={"audio_tokens": 0}, events=EventTimes(0.1, 0.2), warning="it is deaf")


def _streamed(project):
    (row,) = project.tone_rows(1, 0.2)
    project.write("suite.jsonl", [row | {"transcript": None}])
    otoscope.diagnose("suite.jsonl", lambda _: "7", out="runs/bare", **QUIET)
    project.write("suite.jsonl", [row | {"transcript": None, "asr_transcript": "a pitch"}])
    for out in ("runs/first", "runs/again"):
        otoscope.run("suite.jsonl", _deaf, revision="1", conditions="audio,audio@speed:2", repeats=2, out=out, **QUIET)


def _withheld(project):
    hidden = {"answer": None, "transcript": None, "options": ["low", "high"], "leaderboard": "mmau", "task": "a"}
    project.write("suite.jsonl", [row | hidden for row in project.tone_rows(1, 0.2)])
    otoscope.run("suite.jsonl", _deaf, conditions="audio,oracle", repeats=2, out="runs/hidden", **QUIET)


def _series(project):
    project.write("suite.jsonl", [{"id": n, "question": f"Door {n}?", "answer": "red"} for n in range(8)])
    for night, reply in enumerate(["red", "I do not know"]):
        rows = [{"id": n, "condition": name, "reply": reply} for n in range(8) for name in ("av", "audio")]
        otoscope.score("suite.jsonl", project.write("replies.jsonl", rows), out=f"nights/{night}/a", **QUIET)
    Path("theirs.csv").write_text("model,source,accuracy\nTheirs,A paper,0.7\n")
    otoscope.compare("nights/0", "nights/1", against="previous", published="theirs.csv", out="runs/nights")
