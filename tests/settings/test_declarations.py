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
    assert flags and {flag.replace("-", "_") for flag in flags} <= parameters.keys()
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
        ({"model": None}, "--model is missing; add it"),
        ({"model": 3}, "--model: Input should be a valid string"),
        ({"retrys": 1}, "--retrys is not a setting; did you mean retries?"),
        ({"max_clips": 0}, "--max-clips: Input should be greater than or equal to 1"),
        ({"timeout": float("inf")}, "--timeout: Input should be a finite number"),
        ({"weights": "a=-1"}, "--weights: Input should be greater than or equal to 0"),
        ({"weights": "a=nan"}, "--weights: Input should be a finite number"),
        ({"weights": "a"}, "--weights: write DIMENSION=WEIGHT, such as knowledge=2"),
        ({"lang": "fr"}, "--lang: Input should be 'en' or 'zh'"),
        ({"config": "run.toml"}, "run.toml: config is not a setting; did you mean confine?"),
    ],
)
def test_a_bad_value_is_named_by_its_flag(project, given, message):
    Path("run.toml").write_text("config = 'other.toml'")
    with pytest.raises(otoscope.InputError) as raised:
        otoscope.run("suite.jsonl", **{"model": "openai:x"} | given)
    assert str(raised.value) == message


def test_a_value_given_twice_or_by_a_wrong_position_is_refused():
    with pytest.raises(TypeError, match="multiple values"):
        otoscope.run("suite.jsonl", "openai:x", model="openai:y")
    with pytest.raises(TypeError, match="too many positional"):
        otoscope.run("suite.jsonl", "openai:x", "out")
