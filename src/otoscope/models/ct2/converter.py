"""`converter.py SOURCE TARGET PRECISION` writes a Whisper or T5 checkpoint in CTranslate2's format.

CTranslate2's own converter builds the model in PyTorch first. This one hands it the weights by their names.
"""

import json
import os
import re
import shutil
import sys
import threading
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

Settings = dict[str, Any]
_T5_ACTIVATIONS = {"relu": "RELU", "gelu": "GELU", "gated-gelu": "GELUTanh", "gated-silu": "SWISH"}


class Weights:
    """A checkpoint's tensors, each read when it is asked for."""

    def __init__(self, folder: Path) -> None:
        self._readers: dict[str, Callable[[], Any]] = {}
        index = _read(folder / "model.safetensors.index.json") or _read(folder / "pytorch_model.bin.index.json")
        whole = [name for name in ("model.safetensors", "pytorch_model.bin") if (folder / name).exists()]
        for path in (folder / name for name in whole[:1] or sorted(set(index.get("weight_map", {}).values()))):
            if path.suffix == ".bin":
                tensors = _torch("its weights are in PyTorch's format").load(path, "cpu", weights_only=True)
                self._readers |= {name: partial(_from_torch, tensor) for name, tensor in tensors.items()}
            else:
                file: Any = safe_open(path, "numpy")
                self._readers |= {name: partial(_tensor, path, name) for name in file.keys()}  # noqa: SIM118

    def __contains__(self, name: str) -> bool:
        return name in self._readers

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            sys.exit(f"the checkpoint lacks weights, such as {name}")
        return self._readers[name]()

    def tied(self, *names: str) -> Any:
        """The first of them that is there. Tied weights are saved once, under any one of their names."""
        return self[next((name for name in names if name in self), names[0])]

    def get(self, name: str, otherwise: Any) -> Any:
        return self._readers[name]() if name in self else otherwise

    def into_linear(self, spec: Any, prefix: str, *names: str) -> None:
        """CTranslate2 keeps the layers that read the same input as one."""
        layers = [f"{prefix}{name}" for name in names]
        weights = [self[f"{layer}.weight"] for layer in layers]
        spec.weight = np.concatenate(weights)
        if any(f"{layer}.bias" in self for layer in layers):
            zeros = (np.zeros(len(weight), weight.dtype) for weight in weights)
            spec.bias = np.concatenate(list(map(self.get, (f"{layer}.bias" for layer in layers), zeros)))

    def into_attention(self, spec: Any, prefix: str, query: str, key: str, value: str, out: str) -> None:
        # Attention to the encoder has three, since its keys and values come from another input than its queries.
        groups = [[query, key, value], [out]] if len(spec.linear) == 2 else [[query], [key, value], [out]]
        for linear, names in zip(spec.linear, groups, strict=True):
            self.into_linear(linear, prefix, *names)

    def into_norm(self, spec: Any, name: str) -> None:
        spec.gamma = self[f"{name}.weight"]
        if hasattr(spec, "beta"):
            spec.beta = self[f"{name}.bias"]


def _tensor(path: Path, name: str) -> Any:
    # The file is opened anew each time. Left open, all that was read from it would stay in memory a second time.
    file: Any = safe_open(path, "numpy")
    if file.get_slice(name).get_dtype() != "BF16":
        return file.get_tensor(name)
    _torch("its weights are in bfloat16")
    file = safe_open(path, "pt")
    return _from_torch(file.get_tensor(name))


def _from_torch(tensor: Any) -> Any:
    return tensor.float().numpy()


def _torch(why: str) -> Any:
    try:
        import torch
    except ImportError:
        sys.exit(f"{why}, so converting it needs PyTorch: in Otoscope's source folder, run pip install '.[local]'")
    return torch


def _read(path: Path) -> Settings:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def whisper(specs: Any, source: Path, config: Settings, weights: Weights) -> Any:
    spec = specs.WhisperSpec(
        *(config[f"{side}_{what}"] for side, what in product(("encoder", "decoder"), ("layers", "attention_heads")))
    )
    root = "model." if "model.encoder.conv1.weight" in weights else ""
    for stack, prefix in ((spec.encoder, f"{root}encoder."), (spec.decoder, f"{root}decoder.")):
        stack.position_encodings.encodings = weights[f"{prefix}embed_positions.weight"]
        weights.into_norm(stack.layer_norm, f"{prefix}layer_norm")
        for number, layer in enumerate(stack.layer):
            own = f"{prefix}layers.{number}."
            attentions = {"self_attn": layer.self_attention, "encoder_attn": getattr(layer, "attention", None)}
            for name, attention in attentions.items():
                if attention:
                    weights.into_attention(attention, f"{own}{name}.", "q_proj", "k_proj", "v_proj", "out_proj")
                    weights.into_norm(attention.layer_norm, f"{own}{name}_layer_norm")
            weights.into_linear(layer.ffn.linear_0, own, "fc1")
            weights.into_linear(layer.ffn.linear_1, own, "fc2")
            weights.into_norm(layer.ffn.layer_norm, f"{own}final_layer_norm")
    for name in ("conv1", "conv2"):
        weights.into_linear(getattr(spec.encoder, name), f"{root}encoder.", name)
    tied = f"{root}decoder.embed_tokens.weight", "proj_out.weight"
    words = spec.decoder.embeddings.weight = weights.tied(*tied)
    spec.decoder.projection.weight = weights.tied(*reversed(tied))

    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)[: len(words)]
    spec.register_vocabulary([*tokens, *(f"<|{step * 0.02:.2f}|>" for step in range(len(words) - len(tokens)))])
    decoding = _read(source / "generation_config.json") or config
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    spec.config.suppress_ids = decoding.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = decoding.get("begin_suppress_tokens") or []
    spec.config.lang_ids = sorted(ids[token] for token in tokens if re.fullmatch(r"<\|[a-z]{2,3}\|>", token))
    # Without a choice of its own, words are timed by every head of the later layers, as OpenAI's code does.
    spec.config.alignment_heads = decoding.get("alignment_heads") or list(
        product(range(layers // 2, layers), range(heads))
    )
    return spec


def t5(specs: Any, source: Path, config: Settings, weights: Weights) -> Any:
    """Its tokens are their own numbers, so that only our tokenizer need know the vocabulary."""
    feed_forward = config.get("feed_forward_proj", "relu")
    gated = feed_forward.startswith("gated")
    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        activation=specs.Activation[_T5_ACTIVATIONS[feed_forward]],
        ffn_glu=gated,
        relative_attention_bias=True,
        rms_norm=True,
    )
    uses = {
        "encoder.embed_tokens.weight": spec.encoder.embeddings[0],
        "decoder.embed_tokens.weight": spec.decoder.embeddings,
        "lm_head.weight": spec.decoder.projection,
    }
    words = weights.tied("shared.weight", *uses)
    for name, use in uses.items():
        own = weights.get(name, words)
        use.weight = words if np.array_equal(own, words) else own
    if config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5
    for stack, prefix in ((spec.encoder, "encoder."), (spec.decoder, "decoder.")):
        stack.scale_embeddings = False
        weights.into_norm(stack.layer_norm, f"{prefix}final_layer_norm")
        distances = weights[f"{prefix}block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for number, layer in enumerate(stack.layer):
            block = f"{prefix}block.{number}.layer."
            layer.self_attention.relative_attention_bias = distances
            layer.self_attention.relative_attention_max_distance = np.int32(
                config.get("relative_attention_max_distance", 128)
            )
            attentions = {"SelfAttention": layer.self_attention}
            attentions |= {"EncDecAttention": layer.attention} if stack is spec.decoder else {}
            for place, (name, attention) in enumerate(attentions.items()):
                attention.queries_scale = 1.0
                weights.into_attention(attention, f"{block}{place}.{name}.", *"qkvo")
                weights.into_norm(attention.layer_norm, f"{block}{place}.layer_norm")
            linears = {"linear_0": "wi_0", "linear_0_noact": "wi_1"} if gated else {"linear_0": "wi"}
            for linear, name in (linears | {"linear_1": "wo"}).items():
                weights.into_linear(getattr(layer.ffn, linear), f"{block}{len(attentions)}.DenseReluDense.", name)
            weights.into_norm(layer.ffn.layer_norm, f"{block}{len(attentions)}.layer_norm")

    tokens = list(map(str, range(len(words))))
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    decoding = config | _read(source / "generation_config.json")
    spec.config.bos_token = spec.config.eos_token = spec.config.unk_token = "0"
    spec.config.decoder_start_token = str(decoding.get("decoder_start_token_id") or 0)
    spec.config.layer_norm_epsilon = config.get("layer_norm_epsilon", 1e-6)
    return spec


def convert(source: Path, target: Path, precision: str) -> None:
    # It imports any PyTorch that it finds, which takes longer than the conversion.
    sys.modules["torch"] = None  # type: ignore[assignment]
    from ctranslate2 import specs

    del sys.modules["torch"]
    config = _read(source / "config.json")
    spec = {"whisper": whisper, "t5": t5}[config["model_type"]](specs, source, config, Weights(source))
    spec.validate()
    spec.optimize(quantization=precision)
    target.mkdir()
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        if (source / name).exists():
            shutil.copyfile(source / name, target / name)


def _end_with_the_parent() -> None:
    """It holds the other end of the standard input, however it ends."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
