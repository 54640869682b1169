"""Rescaling a Llama-like model so that it computes the same, and loses less in int8.

A few channels of such a model's activations are hundreds of times the rest, and rounding to 8 bits then wipes the
rest out. Dividing those channels where they are made, and multiplying the weights that read them, shares the range
between activations and weights (SmoothQuant, arXiv:2211.10438).
"""

from collections.abc import Iterator
from typing import Any

ARCHITECTURES = frozenset({"llama", "mistral", "qwen2", "qwen3"})
_SHARE = 0.75
"""Of the range that moves from the activations to the weights."""


def smooth(model: Any, sample: Any) -> None:
    """`sample` holds the token ids of a text on which the activations are measured."""
    import torch

    model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())  # it may be the embeddings themselves
    links, peaks = list(_links(model)), {}

    def note(module: Any, inputs: Any) -> None:
        peaks[module] = inputs[0].abs().flatten(0, -2).amax(dim=0)

    hooks = [readers[0].register_forward_pre_hook(note) for _, readers in links]
    with torch.no_grad():
        model(sample)
        for hook in hooks:
            hook.remove()
        for maker, readers in links:
            weights = torch.cat([reader.weight for reader in readers]).abs().amax(dim=0)
            scale = peaks[readers[0]].clamp(min=1e-5) ** _SHARE / weights.clamp(min=1e-5) ** (1 - _SHARE)
            scale = (scale / scale.median()).clamp(1 / 64, 64)
            for parameter in maker.parameters():
                parameter /= scale if parameter.ndim == 1 else scale[:, None]
            for reader in readers:
                reader.weight *= scale


def _links(model: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Each module whose output reaches linear layers channel by channel, with those layers."""
    for layer in model.model.layers:
        attention, mlp = layer.self_attn, layer.mlp
        yield layer.input_layernorm, [attention.q_proj, attention.k_proj, attention.v_proj]
        yield layer.post_attention_layernorm, [mlp.gate_proj, mlp.up_proj]
        yield mlp.up_proj, [mlp.down_proj]
    yield model.model.norm, [model.lm_head]
