"""A run's text prompts, answered by Otoscope's `hf:` back end and by a tuned CTranslate2 script, both in float32.

    python benchmarks/text_prompts.py RUN_FOLDER MODEL     # such as google/flan-t5-base

Each is a whole process, and has converted the model beforehand. The script has a worker for each core. For T5 it
sorts the prompts by length into batches; for a causal model, a transcript's prompts share its tokens as their start.
"""

import json
import os
import sys
from itertools import groupby
from pathlib import Path

MAX_TOKENS = 64
ENGINE = {"compute_type": "float32", "inter_threads": len(os.sched_getaffinity(0)), "intra_threads": 1}


def by_otoscope(model: str, prompts: list[str]) -> list[str]:
    import asyncio

    from otoscope.core.request import Request, Role, one_message
    from otoscope.models.base import ModelOptions
    from otoscope.models.registry import open_model

    opened = open_model(f"hf:{model}", ModelOptions(device="cpu"))
    slots = asyncio.Semaphore(opened.slots)

    async def ask(prompt: str) -> str:
        async with slots:
            return (await opened.reply(Request(Role.READER, one_message(prompt), max_tokens=MAX_TOKENS))).text

    async def ask_all() -> list[str]:
        return await asyncio.gather(*map(ask, prompts))

    return asyncio.run(ask_all())


def by_script(model: str, _: list[str]) -> list[str]:
    import ctranslate2
    from tokenizers import Tokenizer

    prompts = json.loads(Path("tokens.json").read_bytes())
    if Path("converted/shared_vocabulary.json").exists():
        batches = {"batch_type": "tokens", "max_batch_size": 2048, "max_input_length": 0}
        results = ctranslate2.Translator("converted", **ENGINE).translate_batch(
            prompts, beam_size=1, max_decoding_length=MAX_TOKENS, **batches
        )
        written = [result.hypotheses[0] for result in results]
    else:
        engine, results = ctranslate2.Generator("converted", **ENGINE), {}
        order = sorted(range(len(prompts)), key=prompts.__getitem__)
        for _, alike in groupby(order, key=lambda at: prompts[at][:96]):
            group = list(alike)
            start = os.path.commonprefix([prompts[at][:-1] for at in group])  # noqa: RUF071 - of tokens
            rests = [prompts[at][len(start) :] for at in group]
            options = {"include_prompt_in_result": False, "cache_static_prompt": False, "asynchronous": True}
            asked = engine.generate_batch(rests, static_prompt=start, max_length=MAX_TOKENS, **options)
            results |= dict(zip(group, asked, strict=True))
        written = [results[at].result().sequences[0] for at in range(len(prompts))]
    tokenizer = Tokenizer.from_file("converted/tokenizer.json")
    return [tokenizer.decode(list(map(tokenizer.token_to_id, tokens))).strip() for tokens in written]


def prepare_script(model: str, prompts: list[str]) -> None:
    """The script is even spared the tokenizing."""
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    TransformersConverter(model, copy_files=["tokenizer.json"]).convert("converted", quantization="float32")
    tokenizer = AutoTokenizer.from_pretrained(model)
    if tokenizer.chat_template:
        chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
        prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True, tokenize=False)
    tokens = list(map(tokenizer.convert_ids_to_tokens, tokenizer(prompts)["input_ids"]))
    Path("tokens.json").write_text(json.dumps(tokens))


def prepare_otoscope(model: str, _: list[str]) -> None:
    by_otoscope(model, ["Say yes."])


def compare(run: Path, model: str) -> None:
    from harness import measure, scratch

    calls = map(json.loads, (run / "record/calls.jsonl").read_bytes().splitlines())
    prompts = [call["request"]["prompt"] for call in calls if "reply" in call and call["request"]["role"] == "reader"]
    with scratch() as folder:
        (folder / "prompts.json").write_text(json.dumps(prompts))
        *_, ours, theirs = (measure([sys.executable, Path(__file__).resolve(), step, model], folder) for step in STEPS)
        replies = [json.loads((folder / f"{step}.json").read_bytes()) for step in ("by_otoscope", "by_script")]
    print(f"Otoscope: {ours}\nScript:   {theirs}\nOtoscope is {theirs.seconds / ours.seconds:.2f} times as fast")
    print(f"{sum(map(str.__eq__, *replies))} of {len(prompts)} replies are alike")


STEPS = {step.__name__: step for step in (prepare_otoscope, prepare_script, by_otoscope, by_script)}

if __name__ == "__main__":
    first, model = sys.argv[1:3]
    if first in STEPS:
        Path(f"{first}.json").write_text(json.dumps(STEPS[first](model, json.loads(Path("prompts.json").read_bytes()))))
    else:
        compare(Path(first), model)
