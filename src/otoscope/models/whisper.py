"""`whisper:REPO_OR_FOLDER`: Whisper on faster-whisper, batched, in int8."""

from pathlib import Path
from typing import Any

from otoscope.core.errors import CallFailed, InputError, RunStopped
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.media.wav import read_samples
from otoscope.models.base import Identity, LocalModel, ModelOptions, require
from otoscope.models.checkpoint import find_checkpoint
from otoscope.models.converted import converted, cores

_BEAMS = 5
_BATCH = 8
_HOTWORD_TOKENS = 100
"""Hotwords share Whisper's 448 positions with the text of 30 s of speech, which must not be crowded out."""


class Whisper(LocalModel):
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
        self._pipeline: Any = None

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
        from faster_whisper import BatchedInferencePipeline, WhisperModel

        device, _, index = self._options.device.partition(":")
        folder = self._checkpoint.folder
        if not self._converted:
            folder = converted("ct2-int8", self._checkpoint.revision, self._options.cache, self._convert)
        model = WhisperModel(
            str(folder),
            device=device if device in ("cpu", "cuda") else "auto",
            device_index=int(index or 0),
            compute_type="int8",
            cpu_threads=cores(),
        )
        if self._options.language not in (None, *model.supported_languages):
            raise RunStopped(f"{self.name} does not speak '{self._options.language}'; choose a multilingual model")
        self._pipeline = BatchedInferencePipeline(model)

    def _convert(self, target: Path) -> None:
        from otoscope.models.hf_runtime import quieten_transformers

        quieten_transformers()
        from ctranslate2.converters import TransformersConverter

        source = self._checkpoint.folder
        beside = [name for name in ("tokenizer.json", "preprocessor_config.json") if (source / name).exists()]
        TransformersConverter(str(source), copy_files=beside).convert(str(target), quantization="int8")

    def generate(self, request: Request) -> Reply:
        segments, _ = self._pipeline.transcribe(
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
            if self.closed.is_set():
                raise CallFailed("the run ended")
            texts.append(segment.text.strip())
            words += [Turn(word.word, span=Span(float(word.start), float(word.end))) for word in segment.words or ()]
        return Reply(" ".join(filter(None, texts)), turns=tuple(words))
