"""Text models in int8, a recording's questions in one batch."""

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("ctranslate2")

from support import tiny_models as tiny  # noqa: E402
from transformers import AutoConfig, AutoModelForCausalLM  # noqa: E402

from otoscope.models import hf_int8, smoothing  # noqa: E402

TRANSCRIPT = "the parcel for the blue house on the corner was sent back to the depot on monday morning. " * 3
QUESTIONS = ["Where?", "When was it sent back, and why?", "Which colour is the house on the corner, if anyone says so?"]


@pytest.fixture
def batches(project, monkeypatch):
    tiny.causal(project.folder / "model")
    project.write("suite.jsonl", [{"question": each, "answer": "x", "transcript": TRANSCRIPT} for each in QUESTIONS])
    sizes, complete = [], hf_int8.Int8TextModel._complete

    def counting(self, prompts, settings):
        sizes.append(len(prompts))
        return complete(self, prompts, settings)

    monkeypatch.setattr(hf_int8.Int8TextModel, "_complete", counting)
    return sizes


def run(project, out, *more):
    named = ["--model", "hf:model", "--conditions", "oracle", "--precision", "int8", "--max-tokens", 6, "--no-cache"]
    return project.otoscope("run", "suite.jsonl", *named, "--out", out, *more)


def test_a_batch_gives_each_question_the_reply_that_it_gets_alone(project, batches, monkeypatch):
    assert run(project, "together").status == 0 and batches == [3]
    monkeypatch.setattr(hf_int8, "_alike", lambda one, other: False)
    assert run(project, "alone").status == 0 and batches == [3, 1, 1, 1]
    together, alone = (
        [(row["reply"], row["output_tokens"]) for row in project.rows(out)] for out in ("together", "alone")
    )
    assert together == alone and {tokens for _, tokens in alone} == {6}


def test_precision_is_part_of_the_model_and_small_models_keep_their_own(project, batches):
    run(project, "out")
    assert project.summary()["models"]["model"]["precision"].startswith("int8")
    done = run(project, "out", "--precision", "auto")
    assert done.status == 2 and "precision was 'int8" in done.err


def test_a_conversion_that_strays_stops_the_run(project, batches, monkeypatch):
    monkeypatch.setattr(hf_int8, "_MOST_DIVERGENCE", 0)
    done = run(project, "out")
    assert done.status == 3 and "--precision full" in done.err and batches == []


@pytest.mark.parametrize("architecture", sorted(smoothing.ARCHITECTURES))
def test_smoothing_leaves_what_a_model_computes(architecture):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "vocab_size": 50, "head_dim": 8}
    config = AutoConfig.for_model(
        architecture, num_attention_heads=4, num_key_value_heads=2, tie_word_embeddings=True, **sizes
    )
    model, ids = AutoModelForCausalLM.from_config(config).eval(), torch.arange(20)[None]
    before, weights = model(ids).logits, model.lm_head.weight.clone()
    smoothing.smooth(model, ids.flip(1))
    assert torch.allclose(model(ids).logits, before, atol=1e-5) and not torch.equal(model.lm_head.weight, weights)
