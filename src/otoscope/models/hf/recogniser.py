"""Audio models whose processor has a prompt for transcription, as recognisers."""

from dataclasses import replace

from otoscope.core.errors import InputError
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.media.wav import read_samples
from otoscope.models.base import Identity, ModelOptions
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.hf.audio import AudioModel
from otoscope.models.hf.families import Family, Inputs

_LONGEST = 30
"""Seconds at once, so that a transcript that loops costs little."""
_TOKENS = 512
_TRANSCRIPT_MARK = "<asr_text>"
"""Qwen3-ASR names the language before it."""


class AudioRecogniser(AudioModel):
    def __init__(self, checkpoint: Checkpoint, family: Family, options: ModelOptions) -> None:
        super().__init__(checkpoint, family, options)
        self.accepts = Capabilities(frozenset({"audio"}), max_audio_seconds=_LONGEST, max_clips=1)
        self._hints = {"language": options.language, "prompt": options.hotwords}
        if checkpoint.model_type != "qwen3_asr":
            if options.hotwords:
                raise InputError(f"{self.name} takes no hotwords; leave out --hotwords or choose another recogniser")
            self._hints = {}

    def identity(self) -> Identity:
        return super().identity() | {"output": "transcript", **self._hints}

    def generate(self, request: Request) -> Reply:
        reply = super().generate(replace(request, max_tokens=_TOKENS))
        return replace(reply, text=reply.text.rpartition(_TRANSCRIPT_MARK)[2].strip())

    def _inputs(self, request: Request) -> Inputs:
        # A length that was saved with the tokenizer would also be applied to the samples.
        hints = {**self._hints, "processor_kwargs": {"max_length": None}}
        return dict(self._processor.apply_transcription_request(read_samples(request.audio[0]), **hints))
