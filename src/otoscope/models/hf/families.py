"""The audio models that `hf:` knows, and what a checkpoint of each accepts, read from its JSON files."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from otoscope.core.errors import InputError
from otoscope.core.request import Capabilities
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.hf.frames import frame_cap
from otoscope.models.hf.thinking import thinks

# What transformers assumes where a checkpoint does not say.
_CHUNK_SECONDS, _FLAMINGO_SECONDS, _CONTEXT = 30, 600, 32768

_SHARE_FOR_SOUND = 0.5
"""Of the context. The rest is left for the question and a reply that may think at length."""


def _extractor(checkpoint: Checkpoint) -> dict[str, Any]:
    nested = checkpoint.read("processor_config.json")
    found = nested.get("feature_extractor") or nested.get("audio_processor")
    if settings := found or checkpoint.read("preprocessor_config.json"):
        return dict(settings)
    raise InputError(f"{checkpoint.name} has no preprocessor_config.json; save the processor beside the model")


def _one_chunk(checkpoint: Checkpoint) -> float:
    # Not `n_samples`: the extractor overwrites it with what `chunk_length` gives, and cuts there.
    return float(_extractor(checkpoint).get("chunk_length", _CHUNK_SECONDS))


def _whole_chunks(checkpoint: Checkpoint) -> float:
    chunk = _one_chunk(checkpoint)
    return float(checkpoint.read("processor_config.json").get("max_audio_len", _FLAMINGO_SECONDS)) // chunk * chunk


@dataclass(frozen=True)
class Family:
    title: str
    model_class: str
    processor_class: str
    tokens_a_second: float
    cut_at: Callable[[Checkpoint], float] | None
    """The seconds past which its processor drops the rest of a clip."""
    mask: str = "feature_attention_mask"
    """The input that marks which feature frames are sound and not padding."""
    max_clips: int | None = None
    sees: bool = False
    """It takes video too, with or without the sound track."""

    def capabilities(self, checkpoint: Checkpoint) -> Capabilities:
        config = checkpoint.read("config.json")
        text_config = (config.get("thinker_config") or config).get("text_config") or {}
        context = text_config.get("max_position_embeddings", _CONTEXT)
        return Capabilities(
            frozenset({"text", "audio", "video"} if self.sees else {"text", "audio"}),
            max_audio_seconds=self.cut_at(checkpoint) if self.cut_at else None,
            max_request_seconds=context * _SHARE_FOR_SOUND // self.tokens_a_second,
            max_clips=self.max_clips,
            max_frames=frame_cap(checkpoint) if self.sees else None,
            thinks=thinks(checkpoint),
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
    "audioflamingo3": Family(
        "Audio Flamingo 3",
        "AudioFlamingo3ForConditionalGeneration",
        "AudioFlamingo3Processor",
        tokens_a_second=25,
        cut_at=_whole_chunks,
        mask="input_features_mask",
        max_clips=1,
    ),
}
"""Under the `model_type` of config.json."""
