"""Text models on a CPU, with many questions in one batch."""

import pytest

torch = pytest.importorskip("torch")

from support import tiny_models as tiny  # noqa: E402
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer  # noqa: E402

from otoscope.models.hf import loader as hf  # noqa: E402
from otoscope.models.hf import packed as hf_packed  # noqa: E402
from otoscope.models.hf import packing  # noqa: E402

TRANSCRIPTS = [
    "the parcel for the blue house on the corner was sent back to the depot on monday morning. " * 6,
    "our train leaves from platform eleven at a quarter past four, so do not be late. " * 6,
]
QUESTIONS = ["Where?", "When was it sent back, and why?", "Which colour is the house on the corner, if anyone says so?"]
YARN = {"rope_type": "yarn", "factor": 2.0, "original_max_position_embeddings": 16, "rope_theta": 1e4}
VARIANTS = [
    *((name, {}) for name in sorted(hf_packed.ARCHITECTURES)),
    ("mistral", {"sliding_window": 5}),
    ("qwen2", {"use_sliding_window": True, "sliding_window": 5, "max_window_layers": 1}),
    ("qwen3", {"use_sliding_window": True, "sliding_window": 5, "max_window_layers": 1}),
    ("qwen3", {"rope_parameters": YARN}),
]


@pytest.mark.parametrize("chunk", [4, 512])
@pytest.mark.parametrize(("architecture", "settings"), VARIANTS)
def test_packed_prompts_get_the_tokens_that_transformers_writes_for_each(monkeypatch, architecture, settings, chunk):
    monkeypatch.setattr(packing, "_CHUNK", chunk)
    monkeypatch.setattr(packing, "_BLOCK", 3)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "vocab_size": 50, "head_dim": 8}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    config = AutoConfig.for_model(architecture, initializer_range=0.5, **sizes, **heads, **settings)
    model, start, ends = AutoModelForCausalLM.from_config(config).eval(), list(range(10, 21)), [3, 4, 5, 6]
    groups = [[[*start, 30, 31, 32], [*start, 33], start, start], [[7]], [[8, 9, 40], [41, 42]]]
    alone = [
        model.generate(torch.tensor([prompt]), max_new_tokens=12, eos_token_id=ends)[0, len(prompt) :].tolist()
        for group in groups
        for prompt in group
    ]
    packing.prepare(model)
    given = {"max_tokens": 12, "ends": ends, "choose": lambda rows, _: rows.argmax(-1).tolist(), "check": lambda: None}
    prefixes = packing.PrefixCache(9)
    for _ in ("read", "restored"):
        done = list(packing.decode(model, list(map(packing.PromptGroup, groups)), prefixes=prefixes, **given))
        assert {each.number: each.written for each in done} == dict(enumerate(alone))
    assert [len(each.written) for each in done] == sorted(map(len, alone)) and len(set(map(len, alone))) > 1


def test_a_start_is_read_once_until_others_push_it_out():
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model("llama", vocab_size=9, **sizes)).eval()
    packing.prepare(model)
    read, prefixes = [], packing.PrefixCache(64)
    model.model.embed_tokens.register_forward_pre_hook(lambda _, ids: read.append(ids[0].numel()))
    given = {"max_tokens": 1, "ends": [], "choose": lambda rows, _: [0] * len(rows), "check": lambda: None}
    tools, other = [1] * 32, [2] * 16
    for prompt in ([*tools, 3], [*tools, *other, 4], [*other, *tools, 5], [*tools, 6], [7] * 99, [7] * 99):
        list(packing.decode(model, [packing.PromptGroup([prompt])], prefixes=prefixes, **given))
    assert read == [33, 17, 49, 17, 99, 35]


@pytest.fixture
def batches(project, monkeypatch):
    """The sizes of the groups of each batch."""
    tiny.causal(project.folder / "model")
    rows = [{"question": each, "answer": "x", "transcript": text} for text in TRANSCRIPTS for each in QUESTIONS]
    project.write("suite.jsonl", rows)
    sizes, decode = [], packing.decode

    def counting(model, groups, **given):
        sizes.append([len(group.prompts) for group in groups])
        return decode(model, groups, **given)

    monkeypatch.setattr(packing, "decode", counting)
    return sizes


def run(project, out, *more):
    named = ["--model", "hf:model", "--conditions", "oracle", "--max-tokens", 6, "--no-cache", "--out", out]
    assert project.otoscope("run", "suite.jsonl", *named, *more).status == 0
    return [(row["reply"], row["input_tokens"], row["output_tokens"]) for row in project.rows(out)]


def test_a_run_gets_the_same_replies_packed_as_one_by_one(project, batches, monkeypatch):
    together = run(project, "together")
    assert batches == [[3, 3]]
    monkeypatch.setattr(hf, "can_pack", lambda checkpoint: False)
    assert run(project, "alone") == together and len(batches) == 1


def test_a_batch_is_split_to_fit_in_memory(project, batches, monkeypatch):
    together = run(project, "together")
    monkeypatch.setattr(hf_packed, "_BATCH_BYTES", 1)
    assert run(project, "split") == together and batches[1:] == [[1]] * 6


def test_a_transcript_is_shared_however_long_it_is(project, batches, monkeypatch):
    monkeypatch.setattr(packing, "bytes_a_token", lambda model: hf_packed._BATCH_BYTES // 300)
    assert min(tokens for _, tokens, _ in run(project, "out")) > 300 and batches == [[3], [3]]


def test_a_prompt_that_breaks_the_model_fails_alone(project, batches):
    model = AutoModelForCausalLM.from_pretrained("model")
    model.model.embed_tokens.weight.data[AutoTokenizer.from_pretrained("model").encode("~")] = float("nan")
    model.save_pretrained("model")
    asked = ["Where?", "Where ~ ?", "When?"]
    project.write("suite.jsonl", [{"question": each, "answer": "x", "transcript": TRANSCRIPTS[0]} for each in asked])
    named = ["--model", "hf:model", "--conditions", "oracle", "--max-tokens", 2, "--out", "out"]
    project.otoscope("run", "suite.jsonl", *named)
    assert [row["outcome"] == "error" for row in project.rows("out")] == [False, True, False] and batches[0] == [3]


def test_a_seeded_reply_does_not_depend_on_the_rest_of_its_batch(project, batches, monkeypatch):
    together = run(project, "together", "--temperature", 2, "--seed", 1)
    monkeypatch.setattr(hf_packed, "_BATCH_BYTES", 1)
    assert run(project, "split", "--temperature", 2, "--seed", 1) == together


def test_a_temperature_draws_other_replies_each_time(project, batches):
    assert run(project, "first", "--temperature", 2) != run(project, "second", "--temperature", 2)
