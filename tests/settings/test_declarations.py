"""One declaration serves the command line, TOML files and Python."""

import inspect
import re
from pathlib import Path

import pytest

import otoscope
from otoscope.settings.evaluation import ProbeSettings, RunSettings


@pytest.mark.parametrize(
    ("verb", "function"),
    [("run", "run"), ("run", "dry_run"), ("score", "score"), ("report", "rescore"), ("probe", "probe")],
)
def test_every_flag_is_a_keyword_of_the_function(project, verb, function):
    flags = set(re.findall(r"(?m)^  --([\w-]+)", project.otoscope(verb, "--help").out)) - {"help", "dry-run"}
    parameters = inspect.signature(getattr(otoscope, function)).parameters
    assert flags and {"prices" if flag == "price" else flag.replace("-", "_") for flag in flags} <= parameters.keys()
    assert all(each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL) for each in parameters.values())


def test_the_signature_has_the_types_and_defaults():
    suite, model, *keywords = inspect.signature(otoscope.run).parameters.values()
    assert (suite.name, model.name) == ("suite", "model") and {each.kind for each in keywords} == {suite.KEYWORD_ONLY}
    assert "retries: int = 8" in map(str, keywords)


def test_a_toml_file_spells_what_python_does_and_its_paths_start_beside_it(project):
    Path("team").mkdir()
    Path("team/mine.txt").write_text("{question}")
    Path("team/run.toml").write_text(
        'suite = "s.jsonl"\nmodel = "openai:x"\nout = "o"\nnoise = "n"\nprompt = "bare,mine.txt"\n'
        'no-cache = true\nretries = 1\nweights = ["a=2"]\n'
    )
    stored = RunSettings(config="team/run.toml", retries=2, no_cache=None)
    same = {"out": "team/o", "noise": ["team/n"], "prompt": ["bare", "team/mine.txt"], "weights": {"a": 2}}
    typed = RunSettings("team/s.jsonl", "openai:x", no_cache=True, retries=2, **same)
    assert stored.given == typed.given | {"config": Path("team/run.toml")}
    assert ProbeSettings(config="team/run.toml").as_run().retries == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"model": None}, "model is missing; add it"),
        ({"model": 3}, "model must be text, not 3"),
        ({"retrys": 1}, "retrys is not a setting; did you mean retries?"),
        ({"max_clips": 0}, "max_clips must be greater than or equal to 1, not 0"),
        ({"timeout": float("inf")}, "timeout must be a finite number, not inf"),
        ({"weights": "a=-1"}, "weights must be greater than or equal to 0, not '-1'"),
        ({"weights": "a=nan"}, "weights must be a finite number, not 'nan'"),
        ({"weights": "a"}, "weights: write DIMENSION=WEIGHT, such as knowledge=2"),
        ({"lang": "fr"}, "lang must be 'en' or 'zh', not 'fr'"),
        ({"max_token": 9}, "max_token is not a setting; did you mean max_tokens?"),
        ({"out": ["a"]}, "out must be a path, not a value of type list"),
        ({"limit": 1.5}, "limit must be a whole number, not 1.5"),
        ({"config": "run.toml"}, "run.toml: config is not a setting; did you mean confine?"),
    ],
)
def test_a_bad_value_is_named_by_its_keyword(project, given, message):
    Path("run.toml").write_text("config = 'other.toml'")
    with pytest.raises(otoscope.InputError) as raised:
        otoscope.run("suite.jsonl", **{"model": "openai:x"} | given)
    assert str(raised.value) == message


def test_a_value_given_twice_or_by_a_wrong_position_is_refused():
    with pytest.raises(TypeError, match="multiple values"):
        otoscope.run("suite.jsonl", "openai:x", model="openai:y")
    with pytest.raises(TypeError, match="too many positional"):
        otoscope.run("suite.jsonl", "openai:x", "out")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("run s --model m --max-clips 0", "--max-clips must be greater than or equal to 1, not 0"),
        ("run s --asr a --asr=b", "--asr is given 2 times"),
        ("report out --no-media --media", "--no-media or --media is given 2 times"),
        ("compare a b --on audio --on oracle", "--on is given 2 times"),
        ("build seal s --out a --out b", "--out is given 2 times"),
        ("run s --by a --by b --no-cache --no-cache --system --system", "--model is missing"),
    ],
)
def test_the_command_line_names_the_flag_and_drops_no_value(project, typed, message):
    done = project.otoscope(*typed.split())
    assert done.status == 2 and message in done.err


def test_a_tilde_is_the_home_folder_wherever_a_path_is_given(project, monkeypatch):
    monkeypatch.setenv("HOME", str(home := project.folder))
    project.tones(1)
    Path("team").mkdir()
    Path("team/run.toml").write_text('suite = "~/suite.jsonl"\nout = "~/a"\nnoise = "~/n"\nprompt = "~/p.txt"')
    stored = RunSettings(config="~/team/run.toml", model="openai:x")
    assert (stored.suite, stored.out, stored.noise) == (home / "suite.jsonl", home / "a", (home / "n",))
    assert stored.prompt == (str(home / "p.txt"),)
    project.write("~replies.jsonl", [{"id": "q0", "reply": "200"}])
    run = otoscope.score(otoscope.load_suite("~/suite.jsonl"), "~replies.jsonl", out="~/a", progress=False)
    assert otoscope.rescore(run, progress=False).summary == otoscope.Run.load("~/a").summary
    otoscope.compare("~/a", run, out="~/b")
    assert project.otoscope("compare", "~/a", "a", "--out=~/c").status == 0
    assert Path("b").is_dir() and Path("c").is_dir() and not Path("~").exists()
