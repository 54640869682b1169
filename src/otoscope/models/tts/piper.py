"""Speech from Piper voices, on Hugging Face or in a file."""

import asyncio
import json
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from otoscope.core.errors import CallFailed, InputError
from otoscope.media.encode import resample
from otoscope.media.wav import Samples
from otoscope.models.base import Identity, ModelOptions, require
from otoscope.models.tts.base import Synthesiser, Voice
from otoscope.storage.files import digest_of, file_digest

REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>x_low|low|medium|high)")
_SENTENCE_PAUSE_SECONDS = 0.2


class Piper(Synthesiser):
    slots = 1
    english_voices = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")

    def __init__(self, name: str, options: ModelOptions) -> None:
        if options.base_url:
            raise InputError("Piper takes no --base-url; name the server's model too, as in --tts openai:tts-1")
        self._files: dict[str, tuple[Path, Path]] = {}
        self._revisions: dict[str, str] = {}
        self._loaded: dict[str, Any] = {}

    def identity(self) -> Identity:
        return {"model": "piper"}

    def voice(self, name: str) -> Voice:
        if named := _NAME.fullmatch(name):
            return Voice(name, named["locale"].replace("_", "-"))
        if not name.endswith(".onnx"):
            raise InputError(f"'{name}' is no Piper voice; name one such as en_US-john-medium, or an .onnx file")
        weights, config = self._find(name)
        try:
            settings = json.loads(config.read_bytes())
            locale = settings.get("language", {}).get("code") or settings["espeak"]["voice"].replace("cmn", "zh")
            weights.stat()
            return Voice(name, locale.replace("_", "-"))
        except (OSError, ValueError, LookupError, AttributeError, TypeError):
            raise InputError(f"a Piper voice is {weights} with {config} beside it; one is missing or damaged") from None

    def revision(self, voice: str) -> str:
        if voice not in self._revisions:
            require("Speech synthesis with Piper", "piper", extra="synth")
            self._revisions[voice] = digest_of([version("piper-tts"), *map(file_digest, self._find(voice))])
        return self._revisions[voice]

    async def speak(self, voice: str, text: str, instructions: str | None) -> Samples:
        try:
            samples = await asyncio.to_thread(self._synthesise, voice, text)
        except Exception as error:  # Piper, espeak and ONNX Runtime raise errors of every type
            raise CallFailed(f"Piper failed ({type(error).__name__}: {error})") from error
        if not samples.any():
            raise InputError(f"{voice} made no audio for {text!r}; reword the line")
        return samples

    def _synthesise(self, voice: str, text: str) -> Samples:
        import piper

        if voice not in self._loaded:
            self._loaded[voice] = piper.PiperVoice.load(*self._find(voice))
        model = self._loaded[voice]
        # Piper takes no seed. Without its sampling noise a line always sounds the same, so editing
        # one script cannot change how the words of another are pronounced.
        settings = piper.SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)
        rate = model.config.sample_rate
        pause = np.zeros(round(_SENTENCE_PAUSE_SECONDS * rate), dtype=np.float32)
        sentences = [chunk.audio_float_array for chunk in model.synthesize(text, settings)]
        pieces = [piece for sentence in sentences for piece in (sentence, pause)]
        return resample(np.concatenate([pause, *pieces]), rate)

    def _find(self, voice: str) -> tuple[Path, Path]:
        """Its weights and its settings."""
        if not (named := _NAME.fullmatch(voice)):
            return Path(voice).expanduser(), Path(f"{voice}.json").expanduser()
        if voice not in self._files:
            file = "{language}/{locale}/{speaker}/{quality}/{0}.onnx".format(voice, **named.groupdict())
            self._files[voice] = _download(file), _download(f"{file}.json")
        return self._files[voice]


def _download(file: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        # A copy on the disk is kept to, so that a voice cannot change under a resume.
        on_disk = try_to_load_from_cache(REPOSITORY, file)
        return Path(on_disk if isinstance(on_disk, str) else hf_hub_download(REPOSITORY, file))
    except Exception as error:  # the hub's client raises the errors of several HTTP libraries
        raise InputError(
            f"{file} could not be downloaded from {REPOSITORY} ({type(error).__name__}); "
            "check the voice's name and the connection, or name an .onnx file"
        ) from error
