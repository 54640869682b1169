"""Loading Whisper, with a tiny random checkpoint through the real converter and engine."""

import numpy as np
import pytest

ctranslate2 = pytest.importorskip("ctranslate2")
pytest.importorskip("transformers")

from support import tiny_models as tiny  # noqa: E402

from otoscope.models.asr import cuda  # noqa: E402
from otoscope.models.base import ModelOptions  # noqa: E402
from otoscope.models.registry import open_recogniser  # noqa: E402


def test_a_fine_tuned_large_v3_loads_on_the_cpu_where_the_gpu_lacks_cublas(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(cuda, "_CUBLAS", "libcublas.so.absent")
    whisper = open_recogniser(f"whisper:{tiny.whisper(tmp_path / 'tuned')}", ModelOptions())
    whisper.load()
    assert "runs on the CPU" in caplog.text and "pip install nvidia-cublas-cu12" in caplog.text
    features = whisper._model.feature_extractor(np.zeros(30 * 16000, np.float32))[:, :3000]
    assert features.shape == (128, 3000) and whisper._model.encode(features).shape == [1, 1500, tiny.WIDTH]
