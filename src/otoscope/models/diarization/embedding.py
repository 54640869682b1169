"""Speaker embeddings from Resemblyzer's encoder, an LSTM trained with the GE2E loss.

Only its weights are used. Importing the package would need `pkg_resources`, which setuptools no longer has.
"""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from otoscope.core.audio import RATE
from otoscope.media.wav import Samples

# As it was trained: 1.6 s of 40 mel bands, from windows of 25 ms every 10 ms, at -30 dBFS.
_FRAMES, _BANDS, _WINDOW, _HOP, _LEVEL = 160, 40, 400, 160, 10 ** (-30 / 20)
SIZE = 256


def weights_file() -> Path:
    package = find_spec("resemblyzer")
    assert package and package.origin
    return Path(package.origin).with_name("pretrained.pt")


class VoiceEncoder:
    def __init__(self) -> None:
        import torch

        layers = {"lstm": torch.nn.LSTM(_BANDS, SIZE, 3, batch_first=True), "linear": torch.nn.Linear(SIZE, SIZE)}
        self._network = torch.nn.ModuleDict(layers)
        stored = torch.load(weights_file(), map_location="cpu", weights_only=True)["model_state"]
        self._network.load_state_dict({name: stored[name] for name in self._network.state_dict()})
        self._filters = _mel_filters()

    def embed(self, excerpts: Sequence[Samples]) -> NDArray[np.float32]:
        """A unit vector for each excerpt of one voice."""
        import torch

        parts = [self._parts(excerpt) for excerpt in excerpts]
        with torch.inference_mode():
            _, (hidden, _) = self._network["lstm"](torch.from_numpy(np.concatenate(parts)))
            vectors = unit(self._network["linear"](hidden[-1]).relu().numpy())
        starts = np.cumsum([0, *map(len, parts[:-1])])
        return unit(np.add.reduceat(vectors, starts))

    def _parts(self, samples: Samples) -> NDArray[np.float32]:
        """Spectrograms of 1.6 s that cover the excerpt. A shorter one is repeated."""
        samples = np.pad(samples * (_LEVEL / max(float(np.sqrt(np.mean(samples**2))), 1e-6)), _WINDOW // 2)
        frames = np.lib.stride_tricks.sliding_window_view(samples, _WINDOW)[::_HOP] * np.hanning(_WINDOW + 1)[:-1]
        bands = np.abs(np.fft.rfft(frames)) ** 2 @ self._filters
        starts = np.linspace(0, max(0, len(bands) - _FRAMES), -(-len(bands) // _FRAMES)).astype(int)
        parts: NDArray[np.float32] = bands[(starts[:, None] + np.arange(_FRAMES)) % len(bands)].astype(np.float32)
        return parts


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    scaled: NDArray[np.float32] = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def _mel_filters() -> NDArray[np.float64]:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz (15 mel) and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, _BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15)))
    bins = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    triangles = [np.interp(bins, edges[at : at + 3], [0, 2 / (edges[at + 2] - edges[at]), 0]) for at in range(_BANDS)]
    return np.stack(triangles, axis=1)
