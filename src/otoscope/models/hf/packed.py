"""Llama-like text models on a CPU: many questions in one batch, and the transcript that they share read once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from otoscope.core.errors import CallFailed
from otoscope.core.request import Reply, Request
from otoscope.models.batched import BatchedModel, Job
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.hf import packing
from otoscope.models.hf.runtime import as_reply, checked_scores, require_room
from otoscope.models.hf.text import TextModel

ARCHITECTURES = frozenset({"llama", "mistral", "qwen2", "qwen3"})
_BATCH_BYTES = 2**30
"""Of keys and values, beyond those of the first prompt, which must be held whatever its length."""
_LARGEST_BATCH = 4
"""Times that. A batch may grow to half the size of the weights, since each step of decoding reads them all."""
_PREFIX_BYTES = 2**29
_GROUP = 16
"""Prompts. Each attends over its whole group, masked, so a larger one wastes more than it shares."""


def can_pack(checkpoint: Checkpoint) -> bool:
    """Judged without importing PyTorch, since a finished run must not pay for that."""
    config = checkpoint.read("config.json")
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return (
        config.get("model_type") in ARCHITECTURES
        # The other kinds depend on the longest prompt of the batch.
        and rope.get("rope_type", rope.get("type", "default")) in ("default", "linear", "llama3", "yarn")
        and "quantization_config" not in config
    )


@dataclass(frozen=True)
class _TokenisedPrompt:
    job: Job
    tokens: list[int]

    @property
    def decoding(self) -> tuple[int, float]:
        return self.job.request.max_tokens, self.job.request.temperature


class PackedTextModel(TextModel, BatchedModel):
    slots = 64

    def load(self) -> None:
        super().load()
        # In a GPU's half precision, a reply would depend on the rest of its batch.
        self._packs = self._model.device.type == "cpu"
        if self._packs:
            packing.prepare(self._model)
            self._prefixes = packing.PrefixCache(_PREFIX_BYTES // packing.bytes_a_token(self._model))

    async def reply(self, request: Request) -> Reply:
        await self.loaded()
        return await (BatchedModel if self._packs else TextModel).reply(self, request)

    def answer_all(self, jobs: Sequence[Job]) -> None:
        scale = min(_LARGEST_BATCH, max(1, self._model.get_memory_footprint() // 2**31))
        most = scale * _BATCH_BYTES // packing.bytes_a_token(self._model)
        batch: list[list[_TokenisedPrompt]] = []
        prompts = [_TokenisedPrompt(job, tokens) for job, tokens in self._prepared(jobs, self._tokens).items()]
        for group in _grouped(prompts, most):
            if batch and (group[0].decoding != batch[0][0].decoding or _added([*batch, group]) > most):
                self._answer(batch)
                batch = []
            batch.append(group)
        if batch:
            self._answer(batch)

    def _tokens(self, request: Request) -> list[int]:
        tokens: list[int] = self._encode(request)["input_ids"][0].tolist()
        require_room(len(tokens), self._model.config, self._tokenizer, request, self.name)
        return tokens

    def _answer(self, batch: Sequence[Sequence[_TokenisedPrompt]]) -> None:
        """After a failure each prompt is tried alone, so that only the one at fault fails."""
        prompts = [each for group in batch for each in group]
        try:
            with self._failing_clearly():
                self._decode(batch)
            return
        except CallFailed as error:
            if len(prompts) == 1:
                prompts[0].job.future.set_exception(error)
        for prompt in prompts:
            if not prompt.job.future.done():
                self._answer([[prompt]])

    def _decode(self, batch: Sequence[Sequence[_TokenisedPrompt]]) -> None:
        prompts, ends = [each for group in batch for each in group], self._model.generation_config.eos_token_id or []
        max_tokens, temperature = prompts[0].decoding
        # One each, so that a seeded reply does not depend on the rest of its batch.
        generators = [_generator(each.job.request.seed) for each in prompts]
        for done in packing.decode(
            self._model,
            list(map(_as_group, batch)),
            max_tokens=max_tokens,
            ends=ends,
            choose=partial(self._choose, temperature, generators),
            check=self.require_open,
            prefixes=self._prefixes,
        ):
            prompt = prompts[done.number]
            reply = replace(as_reply(self._tokenizer, prompt.tokens, done.written, ends), latency=done.seconds)
            prompt.job.future.set_result(self._with_warning(reply, prompt.job.request))

    def _choose(self, temperature: float, generators: Sequence[Any], scores: Any, numbers: list[int]) -> list[int]:
        scores = checked_scores(scores, self)
        if not temperature:
            return list(scores.argmax(-1).tolist())
        rows = zip((scores / temperature).softmax(-1), numbers, strict=True)
        return [int(row.multinomial(1, generator=generators[number])) for row, number in rows]


def _generator(seed: int | None) -> Any:
    import torch

    return None if seed is None else torch.Generator().manual_seed(seed)


def _as_group(prompts: Sequence[_TokenisedPrompt]) -> packing.PromptGroup:
    return packing.PromptGroup([prompt.tokens for prompt in prompts])


def _added(batch: Sequence[Sequence[_TokenisedPrompt]]) -> int:
    """The most tokens that it comes to hold beyond those of its first prompt."""
    first = batch[0][0]
    max_tokens = first.job.request.max_tokens
    return sum(_as_group(group).room(max_tokens) for group in batch) - len(first.tokens) - max_tokens


def _grouped(prompts: Sequence[_TokenisedPrompt], most: int) -> list[list[_TokenisedPrompt]]:
    """Those that are decoded alike and begin alike for half their length, as far as they add at most `most` tokens."""
    groups: list[list[_TokenisedPrompt]] = []
    for prompt in sorted(prompts, key=lambda each: (each.decoding, each.tokens)):
        if groups and len(groups[-1]) < _GROUP and prompt.decoding == groups[-1][0].decoding:
            joined = [*groups[-1], prompt]
            if 2 * _as_group(joined).common >= max(len(each.tokens) for each in joined) and _added([joined]) <= most:
                groups[-1] = joined
                continue
        groups.append([prompt])
    return groups
