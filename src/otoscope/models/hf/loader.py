"""`hf:REPO_OR_FOLDER`: choosing the back end that fits a transformers checkpoint."""

from otoscope.core.errors import InputError
from otoscope.models.base import Model, ModelOptions, require
from otoscope.models.checkpoint import find_checkpoint
from otoscope.models.hf.audio import AudioModel
from otoscope.models.hf.families import FAMILIES
from otoscope.models.hf.frames import takes_video
from otoscope.models.hf.packed import PackedTextModel, can_pack
from otoscope.models.hf.text import TextModel
from otoscope.models.hf.video import VideoModel


def open_hf(name: str, options: ModelOptions) -> Model:
    require(f"hf:{name}", "torch", "transformers", "huggingface_hub")
    checkpoint = find_checkpoint(name, options.cache)
    model_type = str(checkpoint.read("config.json").get("model_type"))
    if model_type == "whisper":
        raise InputError(f"{name} is a recogniser; write whisper:{name}+hf:TEXT_MODEL")
    # A fine-tuned Omni model is often saved as its thinker alone.
    if family := FAMILIES.get(model_type.removesuffix("_thinker")):
        return AudioModel(checkpoint, family, options)
    if takes_video(checkpoint):
        return VideoModel(checkpoint, options)
    # Any other multimodal model is declared to take only text, so it is never run deaf or blind.
    return (PackedTextModel if can_pack(checkpoint) else TextModel)(checkpoint, options)
