"""Llama-like text models on a CPU: in int8 on CTranslate2, a recording's questions in one batch.

The transcript that the batch's prompts begin with is read once for them all.
"""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from otoscope.core.errors import InputError, OtoscopeError
from otoscope.core.request import Reply, Request, Role
from otoscope.models import smoothing
from otoscope.models.base import Identity, ModelOptions
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.converted import converted, cores
from otoscope.models.hf_runtime import (
    as_reply,
    end_tokens,
    load_tokenizer,
    load_weights,
    quieten_transformers,
    require_room,
)
from otoscope.models.hf_text import TextModel

_RECIPE = "int8-smoothed-1"
_BATCH = 16
_GATHERING = 0.01
"""Seconds that a request waits for the rest of its recording's."""
_WORTH_CONVERTING = 100 * 2**20
"""Bytes of weights."""
_MOST_DIVERGENCE = 0.2
"""Nats a token from the original's predictions. Rounding gives about a tenth of that, and a faulty conversion more."""
_CALIBRATION = (
    "Transcript:\nSpeaker 1: good morning, parcels desk, how can i help?\nSpeaker 2: hi, this is Omar Haddad. my order "
    "is five eight two six, no, sorry, 5862, and it was due on the 3rd at 9:30.\nSpeaker 1: it leaves Leeds tonight.\n"
    "说话人1：预算大概三千，不对，五千左右，周五之前给我答复。\n\n"
    "Answer from the speech, in as few words as you can.\n\n"
    "Question: Who is waiting for an order?\nA. The first speaker\nB. The second speaker\nC. Cannot be determined"
)
_TRIAL = (
    "Transcript:\nthe train to York now leaves from platform eleven at a quarter past four. passengers for the coast "
    "should change there and take the bus from outside the station.\n\nQuestion: Where should they change?"
)


def suits_int8(checkpoint: Checkpoint, options: ModelOptions) -> bool:
    """Judged without importing PyTorch, since a finished run must not pay for that."""
    config = checkpoint.read("config.json")
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    convertible = (
        config.get("model_type") in smoothing.ARCHITECTURES
        and rope.get("rope_type", rope.get("type", "default")) in ("default", "linear", "llama3")
        and "quantization_config" not in config
        and find_spec("ctranslate2") is not None
    )
    if options.precision == "int8":
        if not convertible or options.device not in ("auto", "cpu"):
            families = ", ".join(sorted(smoothing.ARCHITECTURES))
            raise InputError(f"--precision int8 is for plain {families} text models on a CPU; leave it out")
        return True
    has_gpu = Path("/dev/nvidiactl").exists() or Path("/dev/kfd").exists() or Path("/dev/dxg").exists()
    on_cpu = options.device == "cpu" or (options.device == "auto" and not has_gpu)
    size = sum(
        path.stat().st_size for pattern in ("*.safetensors", "*.bin") for path in checkpoint.folder.glob(pattern)
    )
    return options.precision == "auto" and convertible and on_cpu and size > _WORTH_CONVERTING


class Int8TextModel(TextModel):
    slots = _BATCH

    def __init__(self, checkpoint: Checkpoint, options: ModelOptions) -> None:
        super().__init__(checkpoint, options)
        self._cache = options.cache
        self._config: Any = None
        self._ends: list[int] = []
        self._waiting: dict[Request, None] = {}
        self._answered: dict[Request, Reply] = {}

    def identity(self) -> Identity:
        return super().identity() | {"precision": _RECIPE}

    def load(self) -> None:
        quieten_transformers()
        from ctranslate2 import Generator
        from transformers import AutoConfig

        folder = self._checkpoint.folder
        self._config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self._tokenizer = load_tokenizer(str(folder))
        own = self._checkpoint.read("generation_config.json") or self._checkpoint.read("config.json")
        self._ends = end_tokens(own.get("eos_token_id"), self._tokenizer)
        path = converted(_RECIPE, self._checkpoint.revision, self._cache, self._convert)
        self._model = Generator(str(path), compute_type="int8", intra_threads=cores())

    def _convert(self, target: Path) -> None:
        import numpy as np
        import torch
        from ctranslate2 import Generator
        from ctranslate2.converters import TransformersConverter
        from transformers import AutoModelForCausalLM

        folder = str(self._checkpoint.folder)
        model = load_weights(AutoModelForCausalLM, self._config, self._tokenizer, folder, "cpu")
        sample, trial = (self._encode(Request(Role.READER, (text,)))["input_ids"] for text in (_CALIBRATION, _TRIAL))
        with torch.no_grad():
            expected = model(trial).logits[0].log_softmax(-1)
        smoothing.smooth(model, sample)
        converter = TransformersConverter(folder)
        converter.load_model = lambda *_, **__: model
        converter.convert(str(target), quantization="int8")
        logits = Generator(str(target), compute_type="int8", intra_threads=cores()).forward_batch(trial.tolist())
        divergence = (expected.exp() * (expected - torch.tensor(np.array(logits))[0].log_softmax(-1))).sum(-1).mean()
        if not divergence < _MOST_DIVERGENCE:
            raise ValueError("in int8 it strays too far from the original; pass --precision full")

    async def reply(self, request: Request) -> Reply:
        self._waiting[request] = None
        try:
            await asyncio.sleep(_GATHERING)
            return await super().reply(request)
        finally:
            self._waiting.pop(request, None)
            self._answered.pop(request, None)

    def generate(self, request: Request) -> Reply:
        """The first of a batch to have its turn answers the others too."""
        if request not in self._answered:
            prompts = {request: self._prompt(request)}
            for other in list(self._waiting):
                with suppress(OtoscopeError):  # it is raised again when that request has its own turn
                    if other not in self._answered and _alike(request, other):
                        prompts[other] = self._prompt(other)
            self._answered |= zip(prompts, self._complete(list(prompts.values()), request), strict=True)
        return self._with_warning(self._answered[request], request)

    def _prompt(self, request: Request) -> list[int]:
        prompt: list[int] = self._encode(request)["input_ids"][0].tolist()
        require_room(len(prompt), self._config, self._tokenizer, request, self.name)
        return prompt

    def _complete(self, prompts: Sequence[list[int]], settings: Request) -> list[Reply]:
        started = time.perf_counter()
        tokens = [self._tokenizer.convert_ids_to_tokens(prompt) for prompt in prompts]
        shared = min(_shared_start(tokens), min(map(len, tokens)) - 2) if len(tokens) > 1 else 0
        sampling = {"sampling_topk": 0, "sampling_temperature": settings.temperature} if settings.temperature else {}
        results = self._model.generate_batch(
            [own[max(0, shared) :] for own in tokens],
            static_prompt=tokens[0][:shared] if shared > 0 else None,
            cache_static_prompt=False,  # that cache never forgets
            # It counts what a longer prompt has beyond the shortest as written.
            max_length=settings.max_tokens + max(map(len, tokens)) - min(map(len, tokens)),
            include_prompt_in_result=False,
            end_token=self._ends or None,
            return_end_token=True,
            callback=lambda _: self.closed.is_set(),
            **sampling,
        )
        latency = time.perf_counter() - started
        written = [result.sequences_ids[0][: settings.max_tokens] for result in results]
        return [
            replace(as_reply(self._tokenizer, prompt, own, self._ends), latency=latency)
            for prompt, own in zip(prompts, written, strict=True)
        ]


def _alike(one: Request, other: Request) -> bool:
    """Whether they are decoded alike, and share so much of their text that a batch pays."""
    same = (one.max_tokens, one.temperature, one.system) == (other.max_tokens, other.temperature, other.system)
    return same and 2 * _shared_start([one.text, other.text]) >= max(len(one.text), len(other.text))


def _shared_start(sequences: Sequence[Sequence[str]]) -> int:
    columns = enumerate(zip(*sequences, strict=False))
    return next((at for at, column in columns if len(set(column)) > 1), min(map(len, sequences)))
