"""`whisper:REPO_OR_FOLDER`: Whisper on faster-whisper, batched, in int8."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from otoscope.core.errors import InputError, RunStopped
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.media.wav import read_samples
from otoscope.models.asr import cuda
from otoscope.models.asr.converted import converted, cores
from otoscope.models.base import Identity, ModelOptions, require
from otoscope.models.batched import BatchedModel, Job
from otoscope.models.checkpoint import find_checkpoint

_BEAMS = 5
_BATCH = 8
_LANES = 2
"""Recordings at once on a CPU. Much of the search runs on one thread, so one alone leaves cores idle."""
_HOTWORD_TOKENS = 100
"""Hotwords share Whisper's 448 positions with the text of 30 s of speech, which must not be crowded out."""
_WINDOW_FRAMES = 3000

_log = logging.getLogger(__name__)


class Whisper(BatchedModel):
    slots = 4 * _LANES
    accepts = Capabilities(frozenset({"audio"}), max_clips=1, gives_times=True)

    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__(f"whisper:{name}")
        require(self.name, "faster_whisper", "huggingface_hub")
        self._options = options
        self._checkpoint = find_checkpoint(name, options.cache)
        self._converted = (self._checkpoint.folder / "model.bin").exists()
        if not self._converted:
            if self._checkpoint.read("config.json").get("model_type") != "whisper":
                raise InputError(f"{name} is not a Whisper checkpoint; try whisper:openai/whisper-base")
            require(f"converting {name}", "torch", "transformers")
        self._check_vocabulary()
        self._model: Any = None
        self._lanes = 1

    def _check_vocabulary(self) -> None:
        language, hotwords = self._options.language, self._options.hotwords
        path = self._checkpoint.folder / "tokenizer.json"
        if not path.exists():
            raise InputError(f"{self._checkpoint.folder} has no tokenizer.json; save the tokenizer beside the model")
        if not (language or hotwords):
            return
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(path))
        if language and tokenizer.token_to_id(f"<|{language}|>") is None:
            raise InputError(f"Whisper knows no language '{language}'; give --language a code such as en or zh")
        if hotwords and len(tokenizer.encode(hotwords).ids) > _HOTWORD_TOKENS:
            raise InputError(f"--hotwords is longer than Whisper can use ({_HOTWORD_TOKENS} tokens); give fewer")

    def identity(self) -> Identity:
        return {
            "model": f"whisper:{self._checkpoint.name}",
            "revision": self._checkpoint.revision,
            "decoding": f"int8, batched, {_BEAMS} beams",
            "language": self._options.language,
            "hotwords": self._options.hotwords,
        }

    def load(self) -> None:
        from ctranslate2 import get_cuda_device_count

        device, _, index = self._options.device.partition(":")
        folder = self._checkpoint.folder
        if not self._converted:
            folder = converted("ct2-int8", self._checkpoint.revision, self._options.cache, self._convert)
        wants_gpu = device == "cuda" or (device != "cpu" and get_cuda_device_count())
        model = (self._on_gpu(folder, int(index or 0)) if wants_gpu else None) or self._open(folder, "cpu")
        if self._options.language not in (None, *model.supported_languages):
            raise RunStopped(f"{self.name} does not speak '{self._options.language}'; choose a multilingual model")
        self._model = model

    def _on_gpu(self, folder: Path, index: int) -> Any:
        """`None` if it cannot run there. Only computing something shows that every library is present."""
        try:
            cuda.load_cublas()
            model = self._open(folder, "cuda", index)
            model.encode(np.zeros((model.model.n_mels, _WINDOW_FRAMES), np.float32))
        except (OSError, RuntimeError) as error:
            remedy = f". {cuda.REMEDY}" if "cublas" in str(error).lower() else ""
            _log.warning("warning: %s cannot use the GPU (%s), so it runs on the CPU%s", self.name, error, remedy)
            return None
        return model

    def _open(self, folder: Path, device: str, index: int = 0) -> Any:
        from faster_whisper import WhisperModel
        from faster_whisper.feature_extractor import FeatureExtractor

        self._lanes = max(1, min(_LANES, cores())) if device == "cpu" else 1
        model = WhisperModel(
            str(folder),
            device=device,
            device_index=index,
            compute_type="int8",
            cpu_threads=max(1, cores() // self._lanes),
            num_workers=self._lanes,
        )
        # Without a preprocessor_config.json, which transformers no longer saves, it assumes 80 mel bins.
        model.feature_extractor = FeatureExtractor(**model.feat_kwargs | {"feature_size": model.model.n_mels})
        return model

    def _convert(self, target: Path) -> None:
        from otoscope.models.hf.runtime import quieten_transformers

        quieten_transformers()
        from ctranslate2.converters import TransformersConverter

        source = self._checkpoint.folder
        beside = [name for name in ("tokenizer.json", "preprocessor_config.json") if (source / name).exists()]
        TransformersConverter(str(source), copy_files=beside).convert(str(target), quantization="int8")

    def answer_all(self, jobs: Sequence[Job]) -> None:
        with ThreadPoolExecutor(self._lanes) as lanes:
            list(lanes.map(self.answer_alone, jobs))

    def generate(self, request: Request) -> Reply:
        from faster_whisper import BatchedInferencePipeline

        # A pipeline keeps its place in one recording, so the lanes cannot share one.
        segments, _ = BatchedInferencePipeline(self._model).transcribe(
            read_samples(request.audio[0]),
            language=self._options.language,
            hotwords=self._options.hotwords,
            beam_size=_BEAMS,
            batch_size=_BATCH,
            temperature=0.0,
            word_timestamps=request.timed,
        )
        texts: list[str] = []
        words: list[Turn] = []
        for segment in segments:
            self.require_open()
            texts.append(segment.text.strip())
            words += [Turn(word.word, span=Span(float(word.start), float(word.end))) for word in segment.words or ()]
        return Reply(" ".join(filter(None, texts)), turns=tuple(words))
