"""Causal and encoder-decoder text models on transformers."""

from dataclasses import replace
from functools import partial
from typing import Any

from otoscope.core.errors import InputError
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.models.base import Identity, LocalModel, ModelOptions
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.hf.families import FAMILIES
from otoscope.models.hf.prompt import apply_whole, as_string
from otoscope.models.hf.runtime import complete, load_tokenizer, load_weights, quieten_transformers
from otoscope.models.hf.template import with_template_abilities
from otoscope.models.hf.thinking import thinks


class TextModel(LocalModel):
    def __init__(self, checkpoint: Checkpoint, options: ModelOptions) -> None:
        super().__init__(f"hf:{checkpoint.name}")
        self._checkpoint, self._device = checkpoint, options.device
        accepts = Capabilities(frozenset({"text"}), thinks=thinks(checkpoint), takes_seed=True)
        self.accepts = with_template_abilities(accepts, checkpoint, as_string)
        self._model: Any = None
        self._tokenizer: Any = None

    def identity(self) -> Identity:
        return {"model": self.name, "revision": self._checkpoint.revision}

    def load(self) -> None:
        quieten_transformers()
        from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

        folder = str(self._checkpoint.folder)
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self._tokenizer = load_tokenizer(folder)
        model_class = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
        self._model = load_weights(model_class, config, self._tokenizer, folder, self._device)

    def generate(self, request: Request) -> Reply:
        return self._with_warning(complete(self._model, self._tokenizer, self._encode(request), request, self), request)

    def _with_warning(self, reply: Reply, request: Request) -> Reply:
        if self._tokenizer.unk_token_id is None or not self._tokenizer.is_fast:
            return reply
        [encoding] = self._tokenizer(request.text).encodings
        return warned_if_unreadable(reply, encoding, self._tokenizer.unk_token_id, self.name)

    def _encode(self, request: Request) -> Any:
        text, apply_template = plain_prompt(request, self.name), self._tokenizer.apply_chat_template
        if not self._tokenizer.chat_template:
            if not (request.is_dialogue or request.tools):
                return self._tokenizer(text, return_tensors="pt", return_token_type_ids=False)
            # The checkpoint's template is its processor's.
            apply_template = partial(apply_template, chat_template=self._checkpoint.chat_template())
        return apply_whole(apply_template, request, as_string, self.name, return_dict=True, return_tensors="pt")


def plain_prompt(request: Request, name: str) -> str:
    """For a model that has no chat template."""
    if any(not isinstance(part, str) for part in request.parts):
        known = ", ".join(family.title for family in FAMILIES.values())
        raise InputError(f"{name} takes only text here; hf: gives audio to {known}")
    return "\n\n".join(filter(None, [request.system, request.text]))


def warned_if_unreadable(reply: Reply, prompt: Any, unknown: int, name: str) -> Reply:
    """If many of the prompt's characters reach the model as `<unk>`, as Chinese does in T5."""
    spans = [span for token, span in zip(prompt.ids, prompt.offsets, strict=True) if token == unknown]
    if sum(end - start for start, end in spans) > 0.05 * max((end for _, end in prompt.offsets), default=0):
        return replace(reply, warning=f"{name} has no tokens for much of the prompt's script")
    return reply
