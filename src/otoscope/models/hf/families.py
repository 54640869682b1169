"""The audio models that `hf:` knows, and what a checkpoint of each accepts, read from its JSON files."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from otoscope.core.errors import InputError
from otoscope.core.request import Capabilities
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.facts import facts_of
from otoscope.models.hf.frames import frame_cap
from otoscope.models.hf.thinking import thinks

# What transformers assumes where a checkpoint does not say.
_CHUNK_SECONDS, _FLAMINGO_SECONDS, _GLM_SECONDS, _CONTEXT = 30, 600, 655, 32768

_SHARE_FOR_SOUND = 0.5
"""Of the context. The rest is left for the question and a reply that may think at length."""

Inputs = Mapping[str, Any]
"""What a processor returns."""


def _extractor(checkpoint: Checkpoint) -> dict[str, Any]:
    nested = checkpoint.read("processor_config.json")
    found = nested.get("feature_extractor") or nested.get("audio_processor")
    if settings := found or checkpoint.read("preprocessor_config.json"):
        return dict(settings)
    raise InputError(f"{checkpoint.name} has no preprocessor_config.json; save the processor beside the model")


def _one_chunk(checkpoint: Checkpoint) -> float:
    # Not `n_samples`: the extractor overwrites it with what `chunk_length` gives, and cuts there.
    return float(_extractor(checkpoint).get("chunk_length", _CHUNK_SECONDS))


def _whole_chunks(usual_seconds: float) -> Callable[[Checkpoint], float]:
    def longest(checkpoint: Checkpoint) -> float:
        chunk = _one_chunk(checkpoint)
        return float(checkpoint.read("processor_config.json").get("max_audio_len", usual_seconds)) // chunk * chunk

    return longest


def _unmasked(mask: str) -> Callable[[Inputs], int]:
    return lambda inputs: int(inputs[mask][:, : inputs["input_features"].shape[-1]].sum())


_QWEN_FRAMES = _unmasked("feature_attention_mask")


def _phi_frames(inputs: Inputs) -> int:
    """It has a mask only for several clips."""
    mask = inputs.get("audio_attention_mask")
    return int(inputs["audio_input_features"].shape[1] if mask is None else mask.sum())


@dataclass(frozen=True)
class Family:
    title: str
    model_class: str
    processor_class: str
    tokens_a_second: float
    cut_at: Callable[[Checkpoint], float] | None
    """The seconds past which its processor drops the rest of a clip."""
    frames: Callable[[Inputs], int] = _QWEN_FRAMES
    """Counts the feature frames, of 10 ms each, that reach the encoder."""
    lost_frames: int = 1
    """Those by which the features of a whole clip may fall short, since a frame is wider than its step."""
    padded: Callable[[float], float] = float
    """The seconds for which a clip of some length gets tokens."""
    encoder: str = "model.audio_tower"
    max_clips: int | None = None
    sees: bool = False
    """It takes video too, with or without the sound track."""
    marks_in_text: bool = False
    """Its template may be a text model's, for which the caller writes the audio token into the text."""
    transcribes: bool = False
    """Its processor has a prompt for transcription, so it is a recogniser too."""
    packages: tuple[str, ...] = ()
    """Those of the extra `audio` that its processor needs."""
    audio_settings: Mapping[str, Any] = field(default_factory=dict)

    def capabilities(self, checkpoint: Checkpoint) -> Capabilities:
        config = checkpoint.read("config.json")
        config = config.get("thinker_config") or config
        context = (config.get("text_config") or config).get("max_position_embeddings", _CONTEXT)
        return Capabilities(
            frozenset({"text", "audio", "video"} if self.sees else {"text", "audio"}),
            max_audio_seconds=self.cut_at(checkpoint) if self.cut_at else None,
            max_request_seconds=context * _SHARE_FOR_SOUND // self.tokens_a_second,
            max_clips=self.max_clips,
            max_frames=frame_cap(checkpoint) if self.sees else None,
            thinks=thinks(checkpoint),
            takes_seed=True,
            text_first=facts_of("hf", checkpoint.title).text_first,
        )


def _multiple_of(step: float) -> Callable[[float], float]:
    return lambda seconds: math.ceil(seconds / step) * step


_GEMMA_3N = Family(
    "Gemma 3n",
    "Gemma3nForConditionalGeneration",
    "Gemma3nProcessor",
    tokens_a_second=6.25,
    cut_at=lambda _: _CHUNK_SECONDS,
    frames=lambda inputs: int(inputs["input_features_mask"].sum()),
    lost_frames=4,
    padded=_multiple_of(_CHUNK_SECONDS),
    audio_settings={"truncation": False},
)
_GRANITE = Family(
    "Granite Speech",
    "GraniteSpeechForConditionalGeneration",
    "GraniteSpeechProcessor",
    tokens_a_second=10,
    cut_at=None,
    frames=lambda inputs: 2 * int(inputs["input_features"].shape[1]),
    lost_frames=2,
    padded=lambda seconds: seconds + 0.15,  # to a block of 0.3 s
    encoder="model.encoder",
    max_clips=1,
    marks_in_text=True,
    packages=("torchaudio",),
)

FAMILIES = {
    "qwen2_audio": Family(
        "Qwen2-Audio",
        "Qwen2AudioForConditionalGeneration",
        "Qwen2AudioProcessor",
        tokens_a_second=25,
        cut_at=_one_chunk,
    ),
    "qwen2_5_omni": Family(
        "Qwen2.5-Omni",
        "Qwen2_5OmniThinkerForConditionalGeneration",
        "Qwen2_5OmniProcessor",
        tokens_a_second=25,
        cut_at=_one_chunk,
        sees=True,
    ),
    "qwen3_omni_moe": Family(
        "Qwen3-Omni",
        "Qwen3OmniMoeThinkerForConditionalGeneration",
        "Qwen3OmniMoeProcessor",
        tokens_a_second=13,
        cut_at=None,
        sees=True,
    ),
    "qwen3_asr": Family(
        "Qwen3-ASR",
        "Qwen3ASRForConditionalGeneration",
        "Qwen3ASRProcessor",
        tokens_a_second=13,
        cut_at=None,
        frames=_unmasked("input_features_mask"),
        padded=lambda seconds: max(0.5, seconds),
        max_clips=1,
        transcribes=True,
    ),
    "audioflamingo3": Family(
        "Audio Flamingo 3",
        "AudioFlamingo3ForConditionalGeneration",
        "AudioFlamingo3Processor",
        tokens_a_second=25,
        cut_at=_whole_chunks(_FLAMINGO_SECONDS),
        frames=_unmasked("input_features_mask"),
        max_clips=1,
    ),
    "glmasr": Family(
        "GLM-ASR",
        "GlmAsrForConditionalGeneration",
        "GlmAsrProcessor",
        tokens_a_second=12.5,
        cut_at=_whole_chunks(_GLM_SECONDS),
        frames=_unmasked("input_features_mask"),
        max_clips=1,
        transcribes=True,
    ),
    "gemma3n": _GEMMA_3N,
    "gemma4": replace(
        _GEMMA_3N,
        title="Gemma 4",
        model_class="Gemma4ForConditionalGeneration",
        processor_class="Gemma4Processor",
        tokens_a_second=25,
        padded=float,
    ),
    "granite_speech": _GRANITE,
    "phi4_multimodal": Family(
        "Phi-4-multimodal",
        "Phi4MultimodalForCausalLM",
        "Phi4MultimodalProcessor",
        tokens_a_second=12.5,
        cut_at=None,
        frames=_phi_frames,
        lost_frames=3,
        encoder="model.embed_tokens_extend.audio_embed.encoder",
        marks_in_text=True,
    ),
    "voxtral": Family(
        "Voxtral",
        "VoxtralForConditionalGeneration",
        "VoxtralProcessor",
        tokens_a_second=12.5,
        cut_at=None,
        frames=lambda inputs: int(inputs["input_features"][:, 0].numel()),
        padded=_multiple_of(_CHUNK_SECONDS),
        packages=("mistral_common", "soundfile"),
    ),
}
"""Under the `model_type` of config.json."""


def family_of(checkpoint: Checkpoint) -> Family | None:
    config = checkpoint.read("config.json")
    # A fine-tuned Omni model is often saved as its thinker alone.
    model_type = checkpoint.model_type.removesuffix("_thinker")
    # The larger Gemma 4 models have no audio encoder. Qwen's own Qwen3-ASR files are not in transformers' layout.
    if (model_type == "gemma4" and not config.get("audio_config")) or (
        model_type == "qwen3_asr" and "thinker_config" in config
    ):
        return None
    return FAMILIES.get(model_type)
