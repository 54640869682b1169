"""High dynamic range video in the colours of an ordinary screen. Shown as it is stored, it is grey and washed out."""

import numpy as np
from numpy.typing import NDArray

# Transfer characteristics, as ITU-T H.273 numbers them. Their formulas are those of ITU-R BT.2100.
PQ, HLG = 16, 18
_WHITE = 203
"""The nits of a white page in HDR (ITU-R BT.2408)."""
_KNEE = 0.7
"""The share of white up to which light is kept as it is. All above is squeezed into the rest."""
_BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
_BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593])

_Light = NDArray[np.float64]


def tone_mapped(pixels: NDArray[np.uint16], transfer: int, *, wide_gamut: bool) -> NDArray[np.uint8]:
    """16-bit RGB in PQ or HLG, as sRGB."""
    light = (_pq_nits if transfer == PQ else _hlg_nits)(pixels / 65535) / _WHITE
    light = np.maximum(0, light @ _BT2020_TO_BT709.T) if wide_gamut else light
    # By the brightest of the three, so that a highlight keeps its hue.
    peak = np.maximum(light.max(axis=2, keepdims=True), _KNEE)
    light *= (_KNEE + (1 - _KNEE) * (peak - _KNEE) / (peak - _KNEE + 1 - _KNEE)) / peak
    coded = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(np.rint(255 * coded), np.uint8)


def _pq_nits(signal: _Light) -> _Light:
    root = signal ** (1 / 78.84375)
    return np.asarray(10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610))


def _hlg_nits(signal: _Light) -> _Light:
    """On a screen of 1,000 nits."""
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return np.asarray(1000 * scene * (scene @ _BT2020_LUMINANCE)[..., None] ** 0.2)
