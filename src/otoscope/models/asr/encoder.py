"""Whisper's encoder on a CPU, where it is about half of the work and most of the memory."""

from copy import copy
from typing import Any

import numpy as np


def encoding_each_window_once(model: Any) -> Any:
    """A copy of a faster-whisper model, for one recording.

    It encodes one window of 30 s at a time: a batch is no faster, and takes 100 MB more for each window even in
    whisper-base. A recording of one window is encoded once, and not again after its language has been detected.
    """
    from ctranslate2 import StorageView

    own, detector, last = copy(model), copy(model), dict[bytes, Any]()

    def encode_window(window: Any) -> Any:
        if (key := window.tobytes()) not in last:
            last.clear()
            last[key] = np.array(model.encode(window))
        return last[key]

    def encode(features: Any) -> Any:
        windows = features.reshape(-1, *features.shape[-2:])
        return StorageView.from_array(np.concatenate(list(map(encode_window, windows))))

    def detect_language(features: Any, **options: Any) -> Any:
        # The pipeline has added a frame, in case there is no speech at all.
        return detector.detect_language(features=features[:, : max(1, features.shape[1] - 1)], **options)

    own.encode, own.detect_language, detector.encode = encode, detect_language, encode
    return own
