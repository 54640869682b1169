"""BERTScore's F1 of two texts, as a model, so that it is stored and shared like any reply."""

from typing import Any

from otoscope.core.errors import CallFailed, InputError
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.models.base import Identity, LocalModel, ModelOptions, require
from otoscope.models.checkpoint import find_checkpoint

_LAYERS = {
    "roberta-large": 17,
    "roberta-base": 10,
    "bert-base-uncased": 9,
    "bert-base-chinese": 8,
    "bert-base-multilingual-cased": 9,
    "distilbert-base-uncased": 5,
    "xlm-roberta-base": 9,
}
"""Those that BERTScore's authors found to agree best with people."""


class BertScore(LocalModel):
    accepts = Capabilities(frozenset({"text"}))

    def __init__(self, spec: str, options: ModelOptions) -> None:
        """`spec` is an encoder's repository or folder, with `#LAYER` unless it is a well-known one."""
        super().__init__(f"bertscore:{spec}")
        require("--bertscore", "torch", "transformers", extra="bertscore")
        name, _, layer = spec.partition("#")
        self._layer = int(layer) if layer.isdecimal() else _LAYERS.get(name.rpartition("/")[2], 0)
        if not self._layer:
            raise InputError(f"--bertscore {spec}: add the layer to use, as in {name}#9")
        self._checkpoint = find_checkpoint(name, options.cache)
        self._model: Any = None
        self._tokenizer: Any = None

    def identity(self) -> Identity:
        return {"model": self.name, "revision": self._checkpoint.revision, "layer": self._layer}

    def load(self) -> None:
        from transformers import AutoModel, AutoTokenizer

        from otoscope.models.hf.runtime import quieten_transformers

        quieten_transformers()
        self._tokenizer = AutoTokenizer.from_pretrained(self._checkpoint.folder, add_prefix_space=True)
        self._model = AutoModel.from_pretrained(self._checkpoint.folder).eval()

    def generate(self, request: Request) -> Reply:
        """Each token is matched with its likest in the other text. The markers around a text are only matched with."""
        reply, answer = (self._embed(str(part)) for part in request.parts)
        if min(len(reply), len(answer)) <= 2:
            return Reply(value=0.0)
        likeness = reply @ answer.T
        precision, recall = (float(likeness.max(dim=axis).values[1:-1].mean()) for axis in (1, 0))
        return Reply(value=round(2 * precision * recall / (precision + recall), 6))

    def _embed(self, text: str) -> Any:
        import torch

        inputs = self._tokenizer(text.strip(), return_tensors="pt")
        if inputs["input_ids"].shape[1] > self._tokenizer.model_max_length:
            raise CallFailed(f"the text is too long for {self.name}")
        with torch.inference_mode():
            states = self._model(**inputs, output_hidden_states=True).hidden_states[self._layer][0]
        return torch.nn.functional.normalize(states, dim=-1)
