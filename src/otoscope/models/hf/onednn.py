"""Linear layers on oneDNN where MKL, PyTorch's default for float32, is slow.

MKL keeps its fast kernels for Intel's processors. On AMD's, oneDNN computes the same in about half the time.
"""

import os
import platform
from functools import partial
from pathlib import Path
from typing import Any


def pays() -> bool:
    import torch

    described = Path("/proc/cpuinfo")
    processor = described.read_text() if described.exists() else platform.processor()
    return "AuthenticAMD" in processor and hasattr(torch.ops.mkldnn, "_linear_pointwise")


def reroute(model: Any) -> None:
    """The model must be in float32 on the CPU."""
    import torch

    # A kernel is kept for each length of prompt, and the default thousand take half a gigabyte.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "64")

    def forward(layer: Any, values: Any) -> Any:
        if values.ndim < 2 or not values.numel():  # oneDNN takes neither, and an idle expert gets no rows
            return torch.nn.functional.linear(values, layer.weight, layer.bias)
        # The operator that torch.compile uses. Going through `to_mkldnn` loses most of the gain to copies.
        return torch.ops.mkldnn._linear_pointwise(values, layer.weight, layer.bias, "none", [], "")

    for layer in model.modules():
        if type(layer) is torch.nn.Linear:
            layer.forward = partial(forward, layer)
