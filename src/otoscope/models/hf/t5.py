"""T5 text models, such as flan-t5, on CTranslate2 in float32. They need no PyTorch."""

import logging
import math
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from otoscope.core.errors import MissingExtra, RunStopped, TooLong
from otoscope.core.request import Reply, Request
from otoscope.models.base import Identity, ModelOptions, require
from otoscope.models.batched import BatchedModel, Job
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.ct2.converted import ConversionFailed, converted
from otoscope.models.ct2.cuda import GpuUnusable, on_gpu, warn_of_cpu
from otoscope.models.ct2.memory import LOADED, release_memory
from otoscope.models.hf.runtime import OUT_OF_MEMORY, not_a_number, reply_of, require_within
from otoscope.models.hf.t5_tokenizer import T5Tokenizer, has_t5_tokenizer
from otoscope.models.hf.text import TextModel, plain_prompt, warned_if_unreadable
from otoscope.models.hf.thinking import marked_text
from otoscope.models.lanes import COUNT, cores_a_lane

_BATCH_CHARACTERS = 8000
"""About 2,000 tokens, which take 300 MB in flan-t5-base. Each step of decoding reads all the weights, once a batch."""
_FEED_FORWARDS = {"relu": "relu", "gelu": "gelu", "gated-gelu": "gelu_new", "gated-silu": "silu"}
"""Each with its activation."""
_LARGEST = 4 * 2**30
"""Bytes of weights. A larger model is left to transformers, which needs no copy and keeps its half precision."""
_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")

_log = logging.getLogger(__name__)


def is_plain_t5(checkpoint: Checkpoint) -> bool:
    config = checkpoint.read("config.json")
    feed_forward = config.get("feed_forward_proj", "relu")
    implied = {"dense_act_fn": _FEED_FORWARDS.get(feed_forward), "is_gated_act": feed_forward.startswith("gated")}
    return (
        config.get("model_type") == "t5"
        and feed_forward in _FEED_FORWARDS
        and all(config.get(name, value) == value for name, value in implied.items())
        and "quantization_config" not in config
        and not (checkpoint.adapter or checkpoint.chat_template())
        and (config | checkpoint.read("generation_config.json")).get("forced_bos_token_id") is None
        and has_t5_tokenizer(checkpoint)
    )


def _size(checkpoint: Checkpoint) -> int:
    formats = ([path.stat().st_size for path in checkpoint.folder.glob(each)] for each in ("*.safetensors", "*.bin"))
    return sum(next(filter(None, formats), []))


def _has_pytorch() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


def _pytorch_has_gpu() -> bool:
    return _has_pytorch() and bool(import_module("torch").cuda.is_available())


class T5Model(BatchedModel):
    """transformers takes what CTranslate2 cannot: sampling, which it cannot seed for one request, and other GPUs."""

    slots = 128
    lanes = 1

    def __init__(self, checkpoint: Checkpoint, options: ModelOptions) -> None:
        self._transformers = TextModel(checkpoint, options)
        super().__init__(self._transformers.name)
        self.accepts = self._transformers.accepts
        self._checkpoint, self._options = checkpoint, options
        self._engine: Any = None

    def identity(self) -> Identity:
        return self._transformers.identity()

    def set_display_name(self, name: str) -> None:
        self.name = self._transformers.name = name

    async def close(self, *, complete: bool) -> None:
        await super().close(complete=complete)
        await self._transformers.close(complete=complete)

    async def reply(self, request: Request) -> Reply:
        if not request.temperature:
            await self.loaded()
            if self._engine:
                return await super().reply(request)
        try:
            require(f"--temperature on {self.name}", "torch", "transformers")
        except MissingExtra as error:
            raise RunStopped(str(error)) from None
        return await self._transformers.reply(request)

    def load(self) -> None:
        LOADED.add(self)
        self._tokenizer = T5Tokenizer(self._checkpoint)
        config = self._checkpoint.read("config.json")
        self._context = config.get("max_position_embeddings") or config.get("n_positions") or self._tokenizer.longest
        stated = (config | self._checkpoint.read("generation_config.json")).get("eos_token_id")
        self._ends = sorted({self._tokenizer.end, *(stated if isinstance(stated, list) else [stated])} - {None})
        if not (_has_pytorch() and _size(self._checkpoint) > _LARGEST):
            try:
                self._engine = self._best_engine()
            except ConversionFailed as reason:
                if not _has_pytorch():
                    raise
                _log.warning("warning: %s could not be converted, so it runs more slowly: %s", self.name, reason)

    def _best_engine(self) -> Any:
        """`None` where only PyTorch can use the GPU."""
        device = self._options.device
        try:
            if engine := on_gpu(device, self._open_gpu):
                return engine
            # CTranslate2 does not see AMD's GPUs. Importing PyTorch to ask is slow, so a driver must be there first.
            if device == "auto" and any(map(os.path.exists, _GPU_DRIVERS)) and _pytorch_has_gpu():
                return None
        except GpuUnusable as reason:
            if _pytorch_has_gpu():
                return None
            if device != "auto":
                raise
            warn_of_cpu(self.name, reason)
        return self._open("cpu")

    def _open_gpu(self, index: int) -> Any:
        engine = self._open("cuda", index)
        engine.translate_batch([[str(self._tokenizer.end)]], max_decoding_length=1)
        return engine

    def _open(self, device: str, index: int = 0) -> Any:
        from ctranslate2 import Translator

        # Not half precision on a GPU either: T5 overflows in it, and a reply would depend on the rest of its batch.
        return Translator(
            str(converted(self._checkpoint, "float32", self._options.cache)),
            device=device,
            device_index=index,
            compute_type="float32",
            inter_threads=COUNT if device == "cpu" else 1,
            intra_threads=cores_a_lane(),
        )

    def next_batch(self, waiting: Sequence[Job]) -> list[Job]:
        """The oldest request and those nearest to it in length. The other lane is left its share of the last ones."""
        sizes = {job: len(job.request.text) for job in waiting}
        # Alone, it can have the memory that a recogniser would take.
        most = _BATCH_CHARACTERS if len(LOADED) > 1 else _BATCH_CHARACTERS * 3 // 2
        room = min(most, max(sum(sizes.values()) // COUNT, _BATCH_CHARACTERS // 4))
        first, *others = waiting
        batch, longest = [first], sizes[first]
        for job in sorted(others, key=lambda job: abs(sizes[job] - sizes[first])):
            # Every prompt is padded to the longest.
            fits = (len(batch) + 1) * max(longest, sizes[job]) <= room
            if fits and job.request.max_tokens == first.request.max_tokens:
                batch.append(job)
                longest = max(longest, sizes[job])
        return batch

    def answer_all(self, jobs: Sequence[Job]) -> None:
        if prompts := self._prepared(jobs, self._encoded):
            self._answer(prompts)
            release_memory()

    def _encoded(self, request: Request) -> Any:
        prompt = self._tokenizer.encode(plain_prompt(request, self.name))
        require_within(len(prompt), self._context, self.name)
        return prompt

    def _answer(self, prompts: dict[Job, Any]) -> None:
        started = time.perf_counter()
        try:
            results = self._engine.translate_batch(
                [list(map(str, prompt.ids)) for prompt in prompts.values()],
                beam_size=1,
                max_input_length=0,
                min_decoding_length=0,
                max_decoding_length=next(iter(prompts)).request.max_tokens,
                end_token=self._ends,
                return_end_token=True,
                return_scores=True,
                callback=lambda _: self.closed.is_set(),
            )
        except (RuntimeError, MemoryError) as error:
            if not (isinstance(error, MemoryError) or OUT_OF_MEMORY.search(str(error))):
                raise
            for job, prompt in prompts.items():
                if len(prompts) > 1:
                    self._answer({job: prompt})
                else:
                    job.future.set_exception(TooLong(f"{self.name} ran out of memory on {len(prompt)} tokens"))
            return
        self.require_open()
        seconds = (time.perf_counter() - started) / len(prompts)
        for (job, prompt), result in zip(prompts.items(), results, strict=True):
            if math.isnan(result.scores[0]):
                job.future.set_exception(not_a_number(self.name))
            else:
                reply = self._as_reply(prompt, list(map(int, result.hypotheses[0])))
                job.future.set_result(replace(reply, latency=seconds))

    def _as_reply(self, prompt: Any, written: list[int]) -> Reply:
        tokenizer = self._tokenizer
        reply = reply_of(
            len(prompt), written, self._ends, lambda said: marked_text(tokenizer.decode(said), tokenizer.special)
        )
        return warned_if_unreadable(reply, prompt, tokenizer.unknown, self.name)
