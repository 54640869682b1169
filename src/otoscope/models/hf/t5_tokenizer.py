"""T5's tokenizer as transformers builds it, without the seconds and the PyTorch that importing transformers takes."""

import json
import re
from typing import TYPE_CHECKING

from otoscope.models.checkpoint import Checkpoint

if TYPE_CHECKING:
    from tokenizers import Encoding

_LOOSE_MARKS = re.compile(r" (?=[.?!,]|n't|'m|'s|'ve|'re)")


def has_t5_tokenizer(checkpoint: Checkpoint) -> bool:
    """One whose tokenizer.json says everything. Some checkpoints add tokens in other files alone."""
    settings, saved = checkpoint.read("tokenizer_config.json"), checkpoint.read("tokenizer.json")
    added = {token["content"] for token in settings.get("added_tokens_decoder", {}).values()}
    added |= checkpoint.read("added_tokens.json").keys()
    return (
        (settings.get("tokenizer_class") or "T5Tokenizer").removesuffix("Fast") == "T5Tokenizer"
        and "unk_id" in saved.get("model", {})
        and added <= {token["content"] for token in saved["added_tokens"]}
    )


class T5Tokenizer:
    def __init__(self, checkpoint: Checkpoint) -> None:
        from tokenizers import Tokenizer, decoders, pre_tokenizers, processors

        saved = checkpoint.read("tokenizer.json")
        settings = checkpoint.read("special_tokens_map.json") | checkpoint.read("tokenizer_config.json")
        # Of what was saved, transformers keeps only the vocabulary and SentencePiece's table of characters.
        steps = (saved["normalizer"] or {}).get("normalizers") or [saved["normalizer"] or {}]
        table = next((step for step in steps if step.get("type") == "Precompiled"), None)
        model = saved["model"] | {"byte_fallback": False}
        own = Tokenizer.from_str(
            json.dumps(saved | {"model": model, "normalizer": table, "truncation": None, "padding": None})
        )
        end = settings.get("eos_token") or "</s>"
        self.end = own.get_vocab()[end if isinstance(end, str) else end["content"]]
        self.unknown: int = model["unk_id"]
        self.longest: int | None = settings.get("model_max_length")
        own.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
        own.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", self.end)])
        own.decoder = decoders.Metaspace()
        self._own, self._tidies = own, bool(settings.get("clean_up_tokenization_spaces"))
        self.special = {token.content for token in own.get_added_tokens_decoder().values() if token.special}

    def encode(self, text: str) -> "Encoding":
        return self._own.encode(text)

    def decode(self, tokens: list[int]) -> str:
        text: str = self._own.decode(tokens, skip_special_tokens=False)
        return _LOOSE_MARKS.sub("", text.replace(" ' ", "'")) if self._tidies else text
