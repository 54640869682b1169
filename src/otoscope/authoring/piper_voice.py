"""Speech from the Piper voices on Hugging Face."""

from functools import cached_property
from typing import Any

import numpy as np

from otoscope.core.errors import MissingExtra
from otoscope.media.encode import resample
from otoscope.media.wav import Samples

REPOSITORY = "rhasspy/piper-voices"
_SENTENCE_PAUSE_SECONDS = 0.2


class PiperVoice:
    """The voice whose model is `file` in the repository, downloaded when it first speaks."""

    def __init__(self, file: str) -> None:
        self.file = file

    def __call__(self, text: str) -> Samples:
        model, settings = self._loaded
        rate = model.config.sample_rate
        pause = np.zeros(round(_SENTENCE_PAUSE_SECONDS * rate), dtype=np.float32)
        sentences = [chunk.audio_float_array for chunk in model.synthesize(text, settings)]
        pieces = [piece for sentence in sentences for piece in (sentence, pause)]
        return resample(np.concatenate([pause, *pieces]), rate)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        try:
            import piper
            from huggingface_hub import hf_hub_download
        except ImportError as error:
            raise MissingExtra("Speech synthesis", "synth", error.name) from None
        weights, config = (hf_hub_download(REPOSITORY, name) for name in (self.file, f"{self.file}.json"))
        # Piper takes no seed. Without its sampling noise a line always sounds the same, so editing
        # one script cannot change how the words of another are pronounced.
        settings = piper.SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)
        return piper.PiperVoice.load(weights, config), settings
