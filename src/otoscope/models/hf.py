"""`hf:REPO_OR_FOLDER`: choosing the back end that fits a transformers checkpoint."""

from otoscope.core.errors import InputError
from otoscope.models.base import Model, ModelOptions, require
from otoscope.models.checkpoint import find_checkpoint
from otoscope.models.hf_text import TextModel


def open_hf(name: str, options: ModelOptions) -> Model:
    require(f"hf:{name}", "torch", "transformers", "huggingface_hub")
    checkpoint = find_checkpoint(name, options.cache)
    if checkpoint.read("config.json").get("model_type") == "whisper":
        raise InputError(f"{name} is a recogniser; write whisper:{name}+hf:TEXT_MODEL")
    return TextModel(checkpoint, options)
