"""Loading Gemma 3n without its vision tower, which needs timm and torchvision and touches neither sound nor text."""

from functools import cache
from typing import Any

_KEPT = ("hidden_size", "vocab_size", "vocab_offset", "rms_norm_eps")


def leave_out_vision_tower(config: Any) -> None:
    """The embeddings of the tokens that mark a picture stay, since the model computes them for every prompt."""
    config.vision_config = _empty_config()(**{name: getattr(config.vision_config, name) for name in _KEPT})


@cache
def _empty_config() -> Any:
    from transformers import AutoModel, Gemma3nVisionConfig, PreTrainedModel

    class NoTowerConfig(Gemma3nVisionConfig):  # type: ignore[misc]
        model_type = "otoscope_no_tower"

    class NoTower(PreTrainedModel):  # type: ignore[misc]
        config_class = NoTowerConfig
        _supports_sdpa = _supports_flash_attn = _supports_flex_attn = True

        def __init__(self, config: Any) -> None:
            super().__init__(config)
            self.post_init()

    AutoModel.register(NoTowerConfig, NoTower)
    return NoTowerConfig
