"""Converting and loading Whisper, with a tiny random checkpoint through the real converter and engine."""

import json

import numpy as np
import pytest

ctranslate2 = pytest.importorskip("ctranslate2")
pytest.importorskip("transformers")

from support import tiny_models as tiny  # noqa: E402

from otoscope.core.errors import InputError  # noqa: E402
from otoscope.models.asr.encoder import encoding_each_window_once  # noqa: E402
from otoscope.models.base import ModelOptions  # noqa: E402
from otoscope.models.checkpoint import find_checkpoint  # noqa: E402
from otoscope.models.ct2 import cuda  # noqa: E402
from otoscope.models.ct2.converted import converted  # noqa: E402
from otoscope.models.registry import open_recogniser  # noqa: E402
from otoscope.storage.cache import Cache  # noqa: E402


def test_a_fine_tuned_large_v3_loads_on_the_cpu_where_the_gpu_lacks_cublas(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(cuda, "_CUBLAS", "libcublas.so.absent")
    whisper = open_recogniser(f"whisper:{tiny.whisper(tmp_path / 'tuned')}", ModelOptions())
    whisper.load()
    assert "runs on the CPU" in caplog.text and "pip install nvidia-cublas-cu12" in caplog.text
    features = whisper._model.feature_extractor(np.zeros(30 * 16000, np.float32))[:, :3000]
    assert features.shape == (128, 3000) and whisper._model.encode(features).shape == [1, 1500, tiny.WIDTH]


def test_the_converted_weights_are_those_that_ctranslate2s_own_converter_writes(tmp_path):
    source = tiny.whisper(tmp_path / "tuned")
    decoding = {"suppress_tokens": [3, 9], "begin_suppress_tokens": [4], "lang_to_id": {"<|en|>": 260}}
    tiny.write_json(source / "generation_config.json", _from_model_config=False, **decoding)
    ctranslate2.converters.TransformersConverter(str(source)).convert(str(tmp_path / "theirs"), quantization="int8")
    ours = converted(find_checkpoint(str(source), Cache.default()), "int8", Cache.default())
    for name in ("model.bin", "vocabulary.json"):
        assert (ours / name).read_bytes() == (tmp_path / "theirs" / name).read_bytes()
    own, theirs = (json.loads((each / "config.json").read_bytes()) for each in (ours, tmp_path / "theirs"))
    assert own == {name: theirs[name] for name in own} and own["lang_ids"] == [260]


def test_an_adapter_is_refused_and_not_left_out(tmp_path):
    tiny.write_json(tiny.whisper(tmp_path / "tuned") / "adapter_config.json", r=4)
    with pytest.raises(InputError, match="merge it"):
        open_recogniser(f"whisper:{tmp_path / 'tuned'}", ModelOptions())


def test_the_window_that_showed_the_language_is_not_encoded_again():
    class Model:
        def __init__(self):
            self.encoded = []

        def encode(self, window):
            self.encoded.append(window.shape)
            return 2 * window[None]

        def detect_language(self, features):
            return self.encode(features).shape

    model, windows = Model(), np.arange(12, dtype=np.float32).reshape(2, 2, 3)
    own = encoding_each_window_once(model)
    assert own.detect_language(features=np.pad(windows[0], [(0, 0), (0, 1)])) == [1, 2, 3]
    assert np.array_equal(own.encode(windows), 2 * windows) and model.encoded == [(2, 3)] * 2
