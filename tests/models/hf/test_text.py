"""Causal and encoder-decoder text models, from the command line through the real classes."""

import re

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

from support import tiny_models as tiny  # noqa: E402

from otoscope.models.base import ModelOptions  # noqa: E402
from otoscope.models.hf import text as hf_text  # noqa: E402
from otoscope.models.registry import open_model  # noqa: E402

both_kinds = pytest.mark.parametrize("kind", [tiny.causal, tiny.encoder_decoder])
LONG_TRANSCRIPT = " ".join(f"word{number}" for number in range(500))


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    return tiny.Zoo(tmp_path_factory.mktemp("zoo"))


@pytest.fixture
def kind():
    return tiny.causal


@pytest.fixture
def model(zoo, project, kind):
    project.tones(1)
    return zoo.copy(kind, project.folder / "model")


@pytest.fixture
def spy(monkeypatch):
    return tiny.Spy().watch(monkeypatch, hf_text)


def run(project, *more, out="out", tokens=12):
    named = ["--model", "hf:model", "--conditions", "oracle", "--out", out, "--max-tokens", tokens]
    return project.otoscope("run", "suite.jsonl", *named, *more)


@both_kinds
def test_a_transcript_past_the_context_is_read_in_parts_and_a_finished_run_loads_nothing(project, model, spy):
    project.write("suite.jsonl", [project.tone_rows(1)[0] | {"transcript": LONG_TRANSCRIPT}])
    spy.script = "200<|im_end|>"
    assert run(project).status == 0
    [row] = project.rows()
    assert row["windows"] > 1 and row["outcome"] == "correct"
    assert set(re.findall(r"word\d+", " ".join(spy.prompts))) == set(LONG_TRANSCRIPT.split())
    assert run(project).status == 0
    assert spy.loads == 1 and project.rows() == [row]


def test_another_folder_reuses_the_replies_and_loads_nothing(project, model, spy):
    run(project)
    assert run(project, out="again").status == 0
    assert spy.loads == 1


@both_kinds
def test_the_checkpoints_own_decoding_settings_are_ignored(project, model, spy):
    run(project)
    own = {
        "do_sample": True,
        "temperature": 50.0,
        "num_beams": 3,
        "repetition_penalty": 9.0,
        "encoder_repetition_penalty": 9.0,
        "no_repeat_ngram_size": 1,
        "min_new_tokens": 12,
        "max_new_tokens": 2,
        "suppress_tokens": [int(spy.scores[0].argmax())],
        "forced_eos_token_id": 256,
    }
    tiny.write_json(model / "generation_config.json", **own)
    tiny.write_json(model / "config.json", num_beams=3, no_repeat_ngram_size=1)
    assert run(project, out="own").status == 0
    assert torch.allclose(*spy.scores, atol=1e-5)
    [plain], [other] = project.rows(), project.rows("own")
    assert (plain["reply"], plain["outcome"], plain["output_tokens"]) == (
        other["reply"],
        other["outcome"],
        other["output_tokens"],
    )


def test_a_temperature_samples(project, model):
    run(project, "--temperature", 2)
    run(project, "--temperature", 2, "--no-cache", out="again")
    assert project.rows()[0]["reply"] != project.rows("again")[0]["reply"]


@pytest.mark.parametrize("kind", [tiny.encoder_decoder])
def test_a_seed_repeats_the_sampling(project, model):
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        run(project, "--temperature", 2, "--seed", seed, "--no-cache", out=out)
    first, same, other = (project.rows(out)[0]["reply"] for out in "abc")
    assert first == same != other


@both_kinds
def test_missing_weights_stop_the_run(project, model):
    tiny.edit_weights(model, lambda weights: {name: each for name, each in weights.items() if "norm" not in name})
    done = run(project)
    assert done.status == 3 and "the checkpoint lacks" in done.err
    assert project.rows()[0]["outcome"] == "error"


@both_kinds
def test_a_missing_vocabulary_stops_the_run(project, model):
    (model / "tokenizer.json").unlink()
    (model / "tokenizer_config.json").unlink()
    done = run(project)
    assert done.status == 3 and "save the tokenizer" in done.err


def test_scores_that_are_not_numbers_are_no_answer(project, model):
    tiny.edit_weights(model, lambda weights: weights | {"model.norm.weight": torch.full([tiny.WIDTH], torch.nan)})
    assert run(project).status == 3
    assert "NaN" in project.rows()[0]["reason"]


def test_an_edited_folder_is_another_revision(project, model, spy):
    run(project)
    (model / "config.json").touch()
    assert run(project).status == 0 and spy.loads == 1
    tiny.edit_weights(model, lambda weights: weights | {"lm_head.weight": -weights["lm_head.weight"]})
    done = run(project)
    assert done.status == 2 and "revision" in done.err
    assert run(project, out="edited").status == 0 and spy.loads == 2


def test_a_gpu_that_is_not_there_stops_the_run(project, model, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    done = run(project, "--device", "cuda")
    assert done.status == 3 and "finds no GPU" in done.err


@pytest.mark.parametrize(
    ("opening", "script", "outcome"),
    [
        ("", "<think>900</think>200<|im_end|>", "correct"),
        ("", "<think>200</think>900<|im_end|>", "wrong"),
        ("", "[THINK]900[/THINK]200<|im_end|>", "correct"),
        (
            "",
            "<|channel|>analysis<|message|>900<|end|><|start|>assistant<|channel|>final<|message|>200<|im_end|>",
            "correct",
        ),
        ("", "<think>200" + " " * 40, "truncated"),
        ("<think>", "200" + " " * 40, "truncated"),
        ("[THINK]", "200" + " " * 40, "truncated"),
        ("<think>", "900</think>200<|im_end|>", "correct"),
    ],
)
def test_thoughts_between_special_tokens_are_not_the_answer(project, zoo, spy, opening, script, outcome):
    project.tones(1)
    zoo.copy(tiny.causal, project.folder / "model", opening=opening)
    spy.script = script
    run(project, tokens=40)
    assert project.rows()[0]["outcome"] == outcome


@pytest.mark.parametrize(("name", "thinks"), [("checkpoint-500", True), ("Tiny-Instruct", False)])
def test_a_template_that_thinks_gets_the_budget_for_it(project, zoo, name, thinks):
    zoo.copy(tiny.causal, project.folder / name, opening="<think>")
    assert open_model(f"hf:{name}", ModelOptions()).accepts.thinks is thinks
