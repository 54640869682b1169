"""`pyannote[:REPO_OR_FOLDER]`: a pipeline of pyannote.audio 4, whose weights on the hub are gated."""

import os
from typing import Any

from otoscope.core.audio import RATE
from otoscope.core.errors import RunStopped
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.media.wav import read_samples
from otoscope.models.base import Identity, LocalModel, require

_BRIEF = 0.5
"""Seconds. The pipeline gives no confidence, so shorter turns and overlaps are what is doubted."""


class PyannoteDiarizer(LocalModel):
    accepts = Capabilities(frozenset({"audio"}), max_clips=1, gives_times=True)

    def __init__(self, weights: str, speakers: int | None, device: str) -> None:
        self._weights = weights or "pyannote/speaker-diarization-community-1"
        super().__init__(f"pyannote:{self._weights}")
        require(self.name, "pyannote", "pyannote.audio", extra="pyannote")
        self._speakers, self._device = speakers, device

    def identity(self) -> Identity:
        return {"model": self.name, "speakers": self._speakers}

    def load(self) -> None:
        # Otherwise it reports each recording's length to its makers.
        os.environ["PYANNOTE_METRICS_ENABLED"] = "false"
        import torch
        from pyannote.audio import Pipeline

        self._pipeline: Any = Pipeline.from_pretrained(os.path.expanduser(self._weights))  # noqa: PTH111
        if self._pipeline is None:
            raise RunStopped(f"{self.name} could not be downloaded; accept its terms on Hugging Face and set HF_TOKEN")
        best = "cuda" if torch.cuda.is_available() else "cpu"
        self._pipeline.to(torch.device(best if self._device == "auto" else self._device))

    def generate(self, request: Request) -> Reply:
        import torch

        sound = {"waveform": torch.from_numpy(read_samples(request.audio[0]))[None], "sample_rate": RATE}
        found = self._pipeline(sound, num_speakers=self._speakers).speaker_diarization
        named = [(segment, str(label)) for segment, _, label in found.itertracks(yield_label=True)]
        unsure = [*found.get_overlap(), *(segment for segment, _ in named if segment.duration < _BRIEF)]
        spans = [*named, *((segment, None) for segment in unsure)]
        return Reply(turns=tuple(Turn("", label, Span(float(s.start), float(s.end))) for s, label in spans))
