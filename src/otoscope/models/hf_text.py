"""Causal and encoder-decoder text models on transformers."""

from dataclasses import replace
from typing import Any

from otoscope.core.errors import RunStopped, TooLong
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.models.base import Identity, LocalModel, ModelOptions, named_as_thinker
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.hf_runtime import complete, load_weights, quieten_transformers

_UNSET_LENGTH = 10**9
"""A tokenizer that knows no limit states one above this."""


class TextModel(LocalModel):
    def __init__(self, checkpoint: Checkpoint, options: ModelOptions) -> None:
        super().__init__(f"hf:{checkpoint.name}")
        self._checkpoint, self._device = checkpoint, options.device
        self.accepts = Capabilities(frozenset({"text"}), thinks=named_as_thinker(checkpoint.name.split("/")[-1]))
        self._model: Any = None
        self._tokenizer: Any = None

    def identity(self) -> Identity:
        return {"model": self.name, "revision": self._checkpoint.revision}

    def load(self) -> None:
        from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

        quieten_transformers()
        folder = str(self._checkpoint.folder)
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        model_class = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
        self._model = load_weights(model_class, folder, self._device)

    def generate(self, request: Request) -> Reply:
        inputs = self._encode(request)
        tokens = inputs["input_ids"][0].tolist()
        room = self._room(request)
        if room is not None and len(tokens) > room:
            raise TooLong(
                f"{len(tokens)} tokens do not fit the {room} that {self.name} takes",
                excess=len(tokens) / room,
            )
        reply = complete(self._model, self._tokenizer, inputs, request, self.closed)
        if self._unreadable_share(request.text) > 0.05:
            reply = replace(reply, warning=f"{self.name} has no tokens for much of the prompt's script")
        return reply

    def _encode(self, request: Request) -> Any:
        if not self._tokenizer.chat_template:
            text = "\n\n".join(filter(None, [request.system, request.text]))
            return self._tokenizer(text, return_tensors="pt", return_token_type_ids=False)
        messages = [{"role": "system", "content": request.system}] if request.system else []
        messages.append({"role": "user", "content": request.text})
        return self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )

    def _room(self, request: Request) -> int | None:
        """The longest prompt that the model was trained for, less what its reply may need."""
        config = self._model.config.get_text_config()
        context = getattr(config, "max_position_embeddings", None) or getattr(config, "n_positions", None)
        context = int(context or self._tokenizer.model_max_length)
        if context > _UNSET_LENGTH:
            return None
        if self._model.config.is_encoder_decoder:
            return context
        if request.max_tokens >= context:
            raise RunStopped(f"{self.name} holds {context} tokens in all; set --max-tokens well below that")
        return context - request.max_tokens

    def _unreadable_share(self, text: str) -> float:
        """The share of characters that reach the model as `<unk>`, as Chinese does in T5."""
        if self._tokenizer.unk_token_id is None or not self._tokenizer.is_fast:
            return 0.0
        encoded = self._tokenizer(text, return_offsets_mapping=True)
        pairs = zip(encoded["input_ids"], encoded["offset_mapping"], strict=True)
        return float(
            sum(end - start for token, (start, end) in pairs if token == self._tokenizer.unk_token_id) / len(text)
        )
