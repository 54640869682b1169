"""`whisper:REPO_OR_FOLDER`: Whisper on faster-whisper, batched, in int8."""

from pathlib import Path
from typing import Any

import numpy as np

from otoscope.core.errors import InputError, RunStopped
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.media.wav import read_samples
from otoscope.models.asr.encoder import encoding_each_window_once
from otoscope.models.base import Identity, LocalModel, ModelOptions, require
from otoscope.models.checkpoint import find_checkpoint
from otoscope.models.ct2.converted import converted
from otoscope.models.ct2.cuda import GpuUnusable, on_gpu, warn_of_cpu
from otoscope.models.ct2.memory import LOADED, release_memory
from otoscope.models.lanes import COUNT, cores_a_lane

_BEAMS = 5
_BATCH = {"cpu": 3, "cuda": 8}
"""Windows that are searched together. It changes no transcript, only speed and memory."""
_HOTWORD_TOKENS = 100
"""Hotwords share Whisper's 448 positions with the text of 30 s of speech, which must not be crowded out."""
_WINDOW_FRAMES = 3000


class Whisper(LocalModel):
    slots = 2 * COUNT
    lanes = 1
    accepts = Capabilities(frozenset({"audio"}), max_clips=1, gives_times=True)

    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__(f"whisper:{name}")
        require(self.name, "faster_whisper", extra="cascade")
        self._options = options
        self._checkpoint = find_checkpoint(name, options.cache)
        self._converted = (self._checkpoint.folder / "model.bin").exists()
        if not self._converted:
            if self._checkpoint.read("config.json").get("model_type") != "whisper":
                raise InputError(f"{name} is not a Whisper checkpoint; try whisper:openai/whisper-base")
            if self._checkpoint.adapter:
                raise InputError(f"{name} has an adapter, which whisper: does not apply; merge it into the weights")
        self._check_vocabulary()
        self._model: Any = None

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
        tokenizer.no_truncation()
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
        LOADED.add(self)
        checkpoint, options = self._checkpoint, self._options
        folder = checkpoint.folder if self._converted else converted(checkpoint, "int8", options.cache)
        try:
            model = on_gpu(options.device, lambda index: self._open_gpu(folder, index))
        except GpuUnusable as reason:
            warn_of_cpu(self.name, reason)
            model = None
        model = model or self._open(folder, "cpu")
        if options.language not in (None, *model.supported_languages):
            raise RunStopped(f"{self.name} does not speak '{options.language}'; choose a multilingual model")
        self._model = model

    def _open_gpu(self, folder: Path, index: int) -> Any:
        model = self._open(folder, "cuda", index)
        model.encode(np.zeros((model.model.n_mels, _WINDOW_FRAMES), np.float32))
        return model

    def _open(self, folder: Path, device: str, index: int = 0) -> Any:
        from faster_whisper import WhisperModel
        from faster_whisper.feature_extractor import FeatureExtractor

        model = WhisperModel(
            str(folder),
            device=device,
            device_index=index,
            compute_type="int8",
            cpu_threads=cores_a_lane(),
            num_workers=COUNT if device == "cpu" else 1,
        )
        # Without a preprocessor_config.json, which transformers no longer saves, it assumes 80 mel bins.
        model.feature_extractor = FeatureExtractor(**model.feat_kwargs | {"feature_size": model.model.n_mels})
        return model

    def generate(self, request: Request) -> Reply:
        from faster_whisper import BatchedInferencePipeline

        device = self._model.model.device
        model = encoding_each_window_once(self._model) if device == "cpu" else self._model
        # A pipeline keeps its place in one recording, so the lanes cannot share one.
        segments, _ = BatchedInferencePipeline(model).transcribe(
            read_samples(request.audio[0]),
            language=self._options.language,
            hotwords=self._options.hotwords,
            beam_size=_BEAMS,
            batch_size=_BATCH[device],
            temperature=0.0,
            word_timestamps=request.timed,
        )
        texts: list[str] = []
        words: list[Turn] = []
        for segment in segments:
            self.require_open()
            texts.append(segment.text.strip())
            words += [Turn(word.word, span=Span(float(word.start), float(word.end))) for word in segment.words or ()]
        release_memory()
        return Reply(" ".join(filter(None, texts)), turns=tuple(words))
