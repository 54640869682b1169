"""DeBERTa-v3's classifier in NumPy, so that the default grader runs on the core install.

Its makers publish no ONNX graph, and PyTorch is twenty times the size of all else that is installed.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from scipy.special import ndtr, softmax

Array = NDArray[np.float32]

_WORDS = "deberta.embeddings.word_embeddings.weight"


class DebertaClassifier:
    def __init__(self, weights: Path, config: Mapping[str, Any]) -> None:
        file: Any = safe_open(weights, framework="numpy")
        self._words = file.get_slice(_WORDS)
        # Half of all the weights are the words' vectors, of which a text needs a few. They stay on disk.
        names = (name for name in file.keys() if name != _WORDS)  # noqa: SIM118 - it is no mapping
        self._weights = {name.removeprefix("deberta."): file.get_tensor(name).astype(np.float32) for name in names}
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self._buckets, self._longest = config["position_buckets"], config["max_position_embeddings"]
        self._layers = [f"encoder.layer.{number}." for number in range(config["num_hidden_layers"])]
        distances = self._normalised(self._weights["encoder.rel_embeddings.weight"], "encoder.LayerNorm")
        self._distances = [self._queries_and_keys(distances, layer) for layer in self._layers]

    def probabilities(self, tokens: Sequence[int]) -> Array:
        states = np.concatenate([self._words[token : token + 1] for token in tokens]).astype(np.float32)
        states = self._normalised(states, "embeddings.LayerNorm")
        distance = self._bucketed_distances(len(tokens))
        for layer, distances in zip(self._layers, self._distances, strict=True):
            attended = self._linear(
                self._attention(states, layer, distances, distance), f"{layer}attention.output.dense"
            )
            states = self._normalised(states + attended, f"{layer}attention.output.LayerNorm")
            inner = _gelu(self._linear(states, f"{layer}intermediate.dense"))
            states = self._normalised(states + self._linear(inner, f"{layer}output.dense"), f"{layer}output.LayerNorm")
        return np.asarray(softmax(self._linear(_gelu(self._linear(states[0], "pooler.dense")), "classifier")))

    def _attention(
        self, states: Array, layer: str, distances: tuple[Array, Array], distance: NDArray[np.intp]
    ) -> Array:
        """Content attends to content and to distance, and distance to content."""
        queries, keys = self._queries_and_keys(states, layer)
        used = slice(distance.min(), distance.max() + 1)
        distance_queries, distance_keys = (each[:, used].swapaxes(1, 2) for each in distances)
        row, column, at = np.arange(len(states))[:, None], np.arange(len(states)), distance - used.start
        scores = queries @ keys.swapaxes(1, 2)
        scores += (queries @ distance_keys)[:, row, at] + (keys @ distance_queries)[:, column, at]
        weights = softmax(scores * np.float32((3 * queries.shape[-1]) ** -0.5), axis=-1)
        values = self._by_head(self._linear(states, f"{layer}attention.self.value_proj"))
        return np.asarray(weights @ values).swapaxes(0, 1).reshape(states.shape)

    def _bucketed_distances(self, length: int) -> NDArray[np.intp]:
        """From each token to each other one: exact when near, and logarithmic beyond."""
        distance, near = np.subtract.outer(np.arange(length), np.arange(length)), self._buckets // 2
        scaled = np.log(np.maximum(abs(distance), near) / near) / np.log((self._longest - 1) / near)
        bucket = np.where(abs(distance) <= near, distance, (np.ceil(scaled * (near - 1)) + near) * np.sign(distance))
        return np.asarray(np.clip(bucket + self._buckets, 0, 2 * self._buckets - 1), dtype=np.intp)

    def _queries_and_keys(self, states: Array, layer: str) -> tuple[Array, Array]:
        queries, keys = (self._linear(states, f"{layer}attention.self.{name}_proj") for name in ("query", "key"))
        return self._by_head(queries), self._by_head(keys)

    def _by_head(self, states: Array) -> Array:
        return states.reshape(len(states), self._heads, -1).swapaxes(0, 1)

    def _linear(self, states: Array, name: str) -> Array:
        return np.asarray(states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _normalised(self, states: Array, name: str) -> Array:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + self._epsilon)
        return np.asarray(scaled * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])


def _gelu(states: Array) -> Array:
    return np.asarray(states * ndtr(states))
