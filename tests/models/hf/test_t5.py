"""T5 on CTranslate2 gives the replies that transformers gives."""

import asyncio
import subprocess
import sys
from types import SimpleNamespace

import pytest

ctranslate2 = pytest.importorskip("ctranslate2")
torch = pytest.importorskip("torch")

from safetensors.torch import load_file, save_file  # noqa: E402
from support import tiny_models as tiny  # noqa: E402
from transformers import AutoTokenizer  # noqa: E402

from otoscope.core.errors import CallFailed, RunStopped, TooLong  # noqa: E402
from otoscope.core.request import Reply, Request, Role, one_message  # noqa: E402
from otoscope.models.base import ModelOptions  # noqa: E402
from otoscope.models.batched import Job  # noqa: E402
from otoscope.models.checkpoint import find_checkpoint  # noqa: E402
from otoscope.models.ct2 import cuda  # noqa: E402
from otoscope.models.hf import t5  # noqa: E402
from otoscope.models.hf.t5_tokenizer import T5Tokenizer  # noqa: E402
from otoscope.models.hf.text import TextModel  # noqa: E402
from otoscope.models.registry import open_model  # noqa: E402
from otoscope.storage.cache import Cache  # noqa: E402

PROMPTS = [
    "why?",
    "where is  the parcel?\n\nanswer ",
    "the train leaves at 4. " * 9,
    "你好吗",
    "a </s> b <extra_id_0>",
    "q",
]


def checkpoint(folder):
    return find_checkpoint(str(folder), Cache.default())


def replies(model, prompts=PROMPTS, **settings):
    async def together():
        requests = (Request(Role.READER, one_message(each), **{"max_tokens": 12} | settings) for each in prompts)
        return await asyncio.gather(*map(model.reply, requests), return_exceptions=True)

    return [
        (each.text, each.finish, each.usage, each.warning) if isinstance(each, Reply) else each
        for each in asyncio.run(together())
    ]


def opened(folder, **options):
    return open_model(f"hf:{folder}", ModelOptions(**options))


def by_transformers(folder):
    return TextModel(checkpoint(folder), ModelOptions())


@pytest.fixture
def folder(tmp_path):
    return tiny.t5(tmp_path / "model")


def like_flan(folder):
    tiny.t5(folder, feed_forward_proj="gated-gelu", tie_word_embeddings=False, num_layers=3, num_decoder_layers=2)
    tiny.edit_weights(folder, lambda weights: weights | {"lm_head.weight": weights["shared.weight"].roll(7, 0)})


def original_in_pytorchs_format(folder):
    tiny.t5(folder, relative_attention_max_distance=20, relative_attention_num_buckets=8, layer_norm_epsilon=0.1)
    weights = load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    weights["encoder.embed_tokens.weight"] = weights["shared.weight"].roll(3, 0)
    torch.save(
        {name: 4 * each if ".o." in name else each for name, each in weights.items()}, folder / "pytorch_model.bin"
    )


def in_bfloat16_shards(folder):
    like_flan(folder)
    weights = {name: each.bfloat16() for name, each in load_file(folder / "model.safetensors").items()}
    weights["decoder.embed_tokens.weight"] = weights.pop("shared.weight")
    (folder / "model.safetensors").unlink()
    files = {name: f"model-0000{1 + at % 2}-of-00002.safetensors" for at, name in enumerate(weights)}
    for file in set(files.values()):
        save_file({name: each for name, each in weights.items() if files[name] == file}, folder / file)
    tiny.write_json(folder / "model.safetensors.index.json", metadata={}, weight_map=files)


@pytest.mark.parametrize("make", [like_flan, original_in_pytorchs_format, in_bfloat16_shards])
def test_a_batch_gets_the_replies_that_transformers_writes_one_by_one(tmp_path, make):
    make(folder := tmp_path / "model")
    model = opened(folder)
    ours = replies(model)
    assert ours == replies(by_transformers(folder)) and model._engine
    assert len({text for text, *_ in ours}) > 1 and "no tokens" in ours[3][3]
    assert model.identity() == by_transformers(folder).identity()


@pytest.mark.parametrize("tidies", [False, True])
def test_the_tokenizer_is_that_of_transformers(folder, tidies):
    tiny.write_json(folder / "tokenizer_config.json", clean_up_tokenization_spaces=tidies)
    ours, theirs = T5Tokenizer(checkpoint(folder)), AutoTokenizer.from_pretrained(folder)
    for text in [*PROMPTS, "", " it 's 4 . 5 , is n't it ? ", "a ' b\t"]:
        assert (tokens := ours.encode(text).ids) == theirs(text)["input_ids"]
        assert ours.decode(tokens) == theirs.decode(tokens)


@pytest.mark.real_models
def test_so_is_flan_t5s():
    real = find_checkpoint("google/flan-t5-base", Cache.default())
    ours, theirs = T5Tokenizer(real), AutoTokenizer.from_pretrained(real.folder)
    for text in [*PROMPTS, "Transcript:\nSpeaker 1: It’s ５２６ ﬁne, Zoë\u00a0said…\r\n\n(A) {x}  \u200b\n"]:
        assert (tokens := ours.encode(text).ids) == theirs(text)["input_ids"]
        assert ours.decode(tokens) == theirs.decode(tokens)


def test_one_prompt_that_is_too_long_or_breaks_the_model_fails_alone(tmp_path):
    like_flan(folder := tmp_path / "model")
    broken = torch.tensor(AutoTokenizer.from_pretrained(folder).encode("77")[-2:-1])
    tiny.edit_weights(
        folder, lambda weights: weights | {"shared.weight": weights["shared.weight"].index_fill(0, broken, torch.nan)}
    )
    fine, long, nan = replies(opened(folder), ["why", "a " * 1023, "777"], max_tokens=1)
    assert isinstance(fine, tuple) and isinstance(long, TooLong) and long.excess == 2
    assert isinstance(nan, CallFailed) and "NaN" in str(nan)


def test_missing_weights_stop_the_run_and_leave_nothing_in_the_cache(folder):
    tiny.edit_weights(folder, lambda weights: {name: each for name, each in weights.items() if ".wo." not in name})
    [stop] = replies(opened(folder), ["why"])
    assert isinstance(stop, RunStopped) and "the checkpoint lacks" in str(stop)
    assert not list(Cache.default().root.rglob("model.bin"))


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("config.json", {"feed_forward_proj": "gelu", "dense_act_fn": "gelu", "is_gated_act": True}),
        ("config.json", {"dense_act_fn": "silu"}),
        ("added_tokens.json", {"<sep>": 86}),
        ("tokenizer_config.json", {"added_tokens_decoder": {"86": {"content": "<sep>"}}}),
        ("tokenizer_config.json", {"chat_template": "{{ messages[0].content }}"}),
        ("generation_config.json", {"forced_bos_token_id": 5}),
    ],
)
def test_a_checkpoint_that_would_be_read_otherwise_is_left_to_transformers(folder, file, settings):
    assert isinstance(opened(folder), t5.T5Model)
    tiny.write_json(folder / file, **settings)
    assert type(opened(folder)) is TextModel


def test_so_is_one_that_is_large_or_cannot_be_converted(folder, tmp_path, monkeypatch, caplog):
    expected = replies(by_transformers(folder), ["why"])
    (tmp_path / "file").touch()
    assert replies(opened(folder, cache=Cache(tmp_path / "file")), ["why"]) == expected
    assert "could not be converted" in caplog.text
    monkeypatch.setattr(t5, "_LARGEST", 100)
    assert replies(model := opened(folder), ["why"]) == expected and not model._engine


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("failed to allocated memory")])
def test_a_batch_that_fills_the_memory_is_asked_one_by_one(folder, monkeypatch, error):
    def translate_batch(prompts, **_):
        if sum(map(len, prompts)) > 6:
            raise error
        return [SimpleNamespace(scores=[0.0], hypotheses=[["1"]])] * len(prompts)

    monkeypatch.setattr(t5.T5Model, "_open", lambda *_: SimpleNamespace(translate_batch=translate_batch))
    monkeypatch.setattr(t5.T5Model, "next_batch", lambda _, waiting: list(waiting))
    assert list(map(type, replies(opened(folder), ["why", "who", "whatever"]))) == [tuple, tuple, TooLong]


def test_sampling_goes_to_transformers_which_can_seed_it(folder):
    model, drawn = opened(folder), {"temperature": 2, "seed": 1}
    assert replies(model, ["why"], **drawn) == replies(by_transformers(folder), ["why"], **drawn)
    assert not model._engine


def test_a_gpu_that_ctranslate2_cannot_use_is_left_to_pytorch_or_else_the_cpu_is_used(folder, monkeypatch, caplog):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(cuda, "_CUBLAS", "libcublas.so.absent")
    with monkeypatch.context() as gpu:
        gpu.setattr(t5, "_pytorch_has_gpu", lambda: True)
        expected = replies(model := opened(folder), ["why"])
    assert isinstance(expected[0], tuple) and not model._engine and "runs on the CPU" not in caplog.text
    assert replies(opened(folder), ["why"]) == expected and "pip install nvidia-cublas-cu12" in caplog.text
    assert isinstance(replies(opened(folder, device="cuda"), ["why"])[0], RunStopped)


def test_a_batch_has_the_oldest_request_and_its_like_and_leaves_work_for_the_other_lane(folder):
    shapes = [(1000, 8), (1500, 8), (1100, 8), (1000, 9), (50, 8), (1300, 8), (2000, 8)]
    jobs = [Job(Request(Role.READER, one_message("a" * size), max_tokens=tokens)) for size, tokens in shapes]
    assert [jobs.index(job) for job in opened(folder).next_batch(jobs)] == [0, 2, 5]
    assert opened(folder).next_batch(jobs[1:2]) == jobs[1:2]


def test_a_run_imports_neither_pytorch_nor_transformers(project, folder):
    project.write("suite.jsonl", [{"question": "who?", "answer": "x", "transcript": "it was me"}])
    script = "import sys; sys.modules.update(torch=None, transformers=None); from otoscope.cli import main; main()"
    flags = ["--model", f"hf:{folder}", "--conditions", "oracle", "--grader", "rules", "--out", "out"]
    done = subprocess.run([sys.executable, "-c", script, "run", "suite.jsonl", *flags], capture_output=True, text=True)
    assert done.returncode == 0 and project.rows()[0]["input_tokens"] > 9, done.stderr
