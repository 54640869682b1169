import json
import sys
from pathlib import Path

import pytest
from support.project import hears_pitch

import otoscope

OWN_MODELS = """
import weakref
from otoscope import read_samples
from support.sound import pitch

alive, loads, heard = weakref.WeakSet(), [], []

class Good:
    def __init__(self):
        loads.append((type(self).__name__, len(alive)))
        alive.add(self)
        self.cycle = self

    def __call__(self, request):
        return str(pitch(read_samples(request.audio[0]))) if request.audio else "no idea"

class Deaf(Good):
    def __call__(self, request):
        return "7"

def recognise(request):
    heard.append(request)
    return f"the pitch is {len(heard)}"
"""


@pytest.fixture
def suites(project):
    rows = project.tone_rows(10, 0.2)
    project.write("suite.jsonl", [row | {"task": "tone"} for row in rows[:8]])
    project.write("more.jsonl", rows[8:])
    Path("own.py").write_text(OWN_MODELS)


def command(project, text):
    return project.otoscope(*text.split(), "--conditions", "audio", "--out", "out")


def test_each_model_has_its_own_endpoint_and_the_last_line_chooses(project, suites, serve):
    good, bad = serve(hears_pitch), serve(lambda call: "7")
    Path("run.toml").write_text(
        'suite = "suite.jsonl"\nmax-tokens = 20\ntemperature = 0.5\nprice = ["new=minute:1"]\non = "audio"\n'
        f'[[model]]\nmodel = "openai:ft"\nbase-url = "{bad.url}"\nmax-tokens = 30\ntemperature = 0.7\n'
        f'[[model]]\nname = "new"\nmodel = "openai:ft"\nbase-url = "{good.url}"\n'
    )
    done = command(project, "run --config run.toml --temperature 0")
    last = done.out.splitlines()[-1]
    assert done.status == 0 and last.startswith("Choose new: under audio it leads ft by 100.0") and "costs 60" in last
    assert json.loads(Path("out/comparison.json").read_bytes())["decision"]["decided"]
    settings = [project.summary(f"out/{name}")["settings"] for name in ("ft", "new")]
    assert [(each["max_tokens"], each["temperature"]) for each in settings] == [(30, 0), (20, 0)]
    alone = otoscope.run(config="run.toml", model="new", conditions="audio", out="alone", progress=False)
    assert alone.summary["models"]["model"]["endpoint"] == good.url


def test_a_model_is_loaded_once_for_all_suites_and_freed_before_the_next(project, suites):
    done = command(project, "run suite.jsonl more.jsonl --model python:own:Good --model python:own:Deaf --by task")
    assert done.status == 0 and sys.modules["own"].loads == [("Good", 0), ("Deaf", 0)]
    rows = [line.split('"')[1] for line in Path("out/suites.csv").read_text("utf-8-sig").splitlines()[1:]]
    assert rows == ["own-Good/suite", "own-Good/more", "own-Deaf/suite", "own-Deaf/more"]
    assert "Accuracy by suite" in done.out and done.out.splitlines()[-1].startswith("suite: Choose own-Good")


def test_one_server_answers_several_suites_and_a_second_command_resumes(project, suites, serve):
    server = serve(hears_pitch)
    settings = {"base_url": server.url, "revision": "9", "conditions": "audio", "out": "out", "progress": False}
    batch = otoscope.run(["suite.jsonl", otoscope.load_suite("more.jsonl")], "openai:ft", **settings)
    assert batch.complete and batch.comparison is None
    assert {name: len(run.results) for name, run in batch.runs.items()} == {"suite": 8, "more": 2}
    (traffic,) = otoscope.dry_run(["suite.jsonl", "more.jsonl"], "openai:ft", **settings).values()
    assert (traffic.sent, traffic.from_folder) == (0, 10) and otoscope.compare(batch, batch).passed


def test_a_recogniser_of_unknown_revision_hears_each_recording_once(project, suites, serve):
    models = [f"python:own:recognise+openai:{name}" for name in "ab"]
    settings = {"base_url": serve(hears_pitch).url, "conditions": "audio", "progress": False}
    counted = otoscope.dry_run("more.jsonl", models, **settings)
    assert {name: each.sent for name, each in counted.items()} == {
        "python:own:recognise": 2,
        "openai:a": 2,
        "openai:b": 2,
    }
    batch = otoscope.run("more.jsonl", models, out="out", **settings)
    first, second = ([row["reply"] for row in run.results] for run in batch.runs.values())
    assert first == second and len(sys.modules["own"].heard) == 2


def test_a_failing_model_is_named_and_stops_no_other(project, suites):
    Path("broken.py").write_text("def model(request):\n    raise OSError('no weights')\n")
    models = " --model python:".join(["", "broken:model", "absent:model", "own:Good"])
    done = command(project, f"run suite.jsonl {models}")
    assert done.status == 3 and project.summary("out/own-Good")["complete"]
    assert [line.split(": ")[1] for line in done.err.splitlines()[-2:]] == ["broken-model", "absent-model"]
    assert "first get the missing replies of broken-model" in done.out.splitlines()[-1]


def test_each_model_is_diagnosed(project, suites):
    done = command(project, "diagnose more.jsonl --model python:own:Good --model python:own:Deaf")
    assert done.status == 0 and "causes" in project.summary("out/own-Deaf")
    assert done.out.splitlines()[-1].startswith("No model is shown to be best")
    assert (
        "For each model"
        in command(project, "diagnose more.jsonl --model python:own:Good --model python:own:Deaf --dry-run").out
    )


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("--model opneai:b", "'opneai:b' names no model"),
        ("--model openai:a", "given twice with the same settings"),
        ("--model openai:b --on oracle", "--on oracle: a would not run that condition; choose among audio"),
        ("--model openai:b --price c=minute:1", "no run or model has that name; choose among a, b"),
        ("--model openai:b --base-url URL/other", "are not paired with models"),
        ("--model gemini:b", "different protocols"),
        ("--on audio", "--on compares models"),
        ("missing.jsonl", "missing.jsonl"),
        ("suite.jsonl", "two suites would share the folder"),
        ("record.jsonl", "cannot be named 'record'"),
        ("more.jsonl --sample 3", "more.jsonl has only 2 items"),
        ("more.jsonl --by tsk", "--by tsk: no item has that tag"),
        ("URL", "a sealed suite is scored on its server"),
    ],
)
def test_bad_input_for_any_run_is_refused_before_any_request(project, suites, serve, more, message):
    server = serve(hears_pitch)
    done = command(project, f"run suite.jsonl --model openai:a --base-url URL {more}".replace("URL", server.url))
    assert done.status == 2 and message in done.err and not server.calls and not Path("out").exists()


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"base_ur": "x"}, "model 2: base_ur is not a setting; did you mean base_url"),
        ({"sample": 2}, "model 2: sample is set once for all models"),
        ({"name": "../up"}, "cannot be named '../up'"),
    ],
)
def test_a_models_own_settings_are_checked(own, message):
    with pytest.raises(otoscope.InputError, match=message):
        otoscope.run("suite.jsonl", ["openai:a", {"model": "openai:b", **own}], out="out")
