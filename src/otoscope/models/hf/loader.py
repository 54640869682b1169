"""`hf:REPO_OR_FOLDER`: choosing the back end that fits a transformers checkpoint, before its weights are fetched."""

from collections.abc import Callable
from importlib.util import find_spec

from otoscope.core.errors import InputError
from otoscope.models.base import Model, ModelOptions, require
from otoscope.models.checkpoint import Checkpoint, find_checkpoint
from otoscope.models.hf.audio import AudioModel
from otoscope.models.hf.families import FAMILIES, Family, family_of
from otoscope.models.hf.frames import takes_video
from otoscope.models.hf.packed import PackedTextModel, can_pack
from otoscope.models.hf.recogniser import AudioRecogniser
from otoscope.models.hf.t5 import T5Model, is_plain_t5
from otoscope.models.hf.template import drops_text
from otoscope.models.hf.text import TextModel
from otoscope.models.hf.video import VideoModel
from otoscope.models.hf.voxtral import VoxtralModel

_CONVERTED = {
    "phi4mm": "microsoft/Phi-4-multimodal-instruct@refs/pr/70",
    "qwen3_asr": "Qwen/Qwen3-ASR-1.7B-hf",
}
"""For checkpoints that need their makers' code, one that transformers' own classes load."""
_AUDIO_WORDS = ("audio", "speech", "whisper", "asr", "acoustic", "mel_bins")


def open_hf(name: str, options: ModelOptions) -> Model:
    return _open(name, options, _model)


def open_hf_recogniser(name: str, options: ModelOptions) -> Model:
    return _open(name, options, _recogniser)


def _open(name: str, options: ModelOptions, make: Callable[[Checkpoint, ModelOptions], Model]) -> Model:
    if not find_spec("ctranslate2"):
        _require_transformers(name)
    # A model's constructor reads no weights, so it can refuse the checkpoint before they are downloaded.
    return make(find_checkpoint(name, options.cache, vet=lambda described: make(described, options)), options)


def _model(checkpoint: Checkpoint, options: ModelOptions) -> Model:
    name = checkpoint.name
    if checkpoint.model_type == "whisper":
        raise InputError(f"{name} is a recogniser; write whisper:{name}+hf:TEXT_MODEL")
    on_ctranslate2 = is_plain_t5(checkpoint) and options.device != "mps" and find_spec("ctranslate2")
    if on_ctranslate2 and not options.given_audio:
        return T5Model(checkpoint, options)
    if family := _runnable_family(checkpoint):
        if family.transcribes and drops_text(checkpoint):
            raise InputError(
                f"{name} only transcribes: its chat template leaves out the question. Give it as --asr, or put a "
                f"text model behind it: --model hf:{name}+hf:google/flan-t5-base"
            )
        return (VoxtralModel if checkpoint.model_type == "voxtral" else AudioModel)(checkpoint, family, options)
    if options.given_audio:
        raise InputError(f"hf:{name} takes no audio through its back end. {_way_to_hear(checkpoint)}")
    _require_transformers(name)
    if takes_video(checkpoint):
        return VideoModel(checkpoint, options)
    # Any other multimodal model is declared to take only text, so it is never run deaf or blind.
    return (PackedTextModel if can_pack(checkpoint) else TextModel)(checkpoint, options)


def _recogniser(checkpoint: Checkpoint, options: ModelOptions) -> Model:
    if (family := _runnable_family(checkpoint)) and family.transcribes:
        return AudioRecogniser(checkpoint, family, options)
    if checkpoint.model_type == "whisper":
        raise InputError(f"write whisper:{checkpoint.name} for a Whisper checkpoint")
    known = " and ".join(family.title for family in FAMILIES.values() if family.transcribes)
    raise InputError(f"hf:{checkpoint.name} is no recogniser here; hf: transcribes with {known}. Serve it with vLLM")


def _runnable_family(checkpoint: Checkpoint) -> Family | None:
    """Raises for a checkpoint that has one, and cannot be run as it is."""
    family, name = family_of(checkpoint), checkpoint.name
    if family:
        _require_transformers(name)
        require(f"hf:{name}", *family.packages, *["peft"] * bool(checkpoint.adapter), extra="audio")
    elif converted := _CONVERTED.get(checkpoint.model_type):
        raise InputError(
            f"{name} needs its makers' own code, which Otoscope does not run. Name a copy in transformers' format, "
            f"such as hf:{converted}, or serve it with vLLM and write vllm:{name}"
        )
    return family


def _require_transformers(name: str) -> None:
    require(f"hf:{name}", "torch", "transformers")


def _way_to_hear(checkpoint: Checkpoint) -> str:
    name, config = checkpoint.name, checkpoint.read("config.json")
    stated = [checkpoint.model_type, *(key for key, value in config.items() if value and not key.endswith("_id"))]
    if checkpoint.model_type != "gemma4" and any(word in each for each in stated for word in _AUDIO_WORDS):
        known = ", ".join(family.title for family in FAMILIES.values())
        return f"hf: gives audio to {known}. Serve this one with vLLM and write vllm:{name}, or wrap it with python:"
    return (
        f"Put a recogniser before it, as in whisper:openai/whisper-base+hf:{name}, "
        "or leave audio and av out of --conditions"
    )
