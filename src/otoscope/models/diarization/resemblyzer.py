"""`resemblyzer[:REPO_OR_FOLDER]`: pyannote's segmentation, then Resemblyzer's embeddings, then clustering."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from otoscope.core.audio import Audio
from otoscope.core.errors import InputError
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.media.speech import utterances
from otoscope.media.wav import read_samples
from otoscope.models.base import Identity, LocalModel, require
from otoscope.models.diarization.clustering import cluster
from otoscope.models.diarization.embedding import VoiceEncoder
from otoscope.models.diarization.segmentation import Floats, Segmentation, by_pauses, listen, segment
from otoscope.models.lanes import cores
from otoscope.storage.files import file_digest

_METHOD = 1
"""Raise it with any change to the turns that come out, since they are cached."""
_BATCH = 32
_FILES = ("onnx/model.onnx", "model.onnx")


class ResemblyzerDiarizer(LocalModel):
    """Without a segmentation model it needs no download, and finds a change of speaker only at a pause."""

    accepts = Capabilities(frozenset({"audio"}), max_clips=1, gives_times=True)

    def __init__(self, segmentation: str, speakers: int | None) -> None:
        super().__init__(f"resemblyzer:{segmentation}".removesuffix(":"))
        require("--diarize", "resemblyzer", "torch", extra="diarize")
        self._file, self._speakers = _find(segmentation) if segmentation else None, speakers
        self._session: Any = None

    def identity(self) -> Identity:
        return {
            "model": "resemblyzer",
            "revision": f"{version('resemblyzer')}, method {_METHOD}",
            "segmentation": file_digest(self._file) if self._file else None,
            "speakers": self._speakers,
        }

    def load(self) -> None:
        import onnxruntime

        self._encoder = VoiceEncoder()
        if self._file:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = cores()
            # Waiting threads would spin, and take the cores from the encoder and from other programs.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            self._session = onnxruntime.InferenceSession(self._file, options, providers=["CPUExecutionProvider"])

    def generate(self, request: Request) -> Reply:
        audio = request.audio[0]
        speech = [each.span.shift(-audio.span.start) for each in utterances(audio, pause=0.25, margin=0)]
        found = segment(list(self._windows(audio)), audio.seconds, speech) if self._session else by_pauses(speech)
        if not found.pieces:
            return Reply()
        embeddings = np.concatenate(list(self._embeddings(audio, found.pieces)))
        return Reply(turns=tuple(turns_of(found, embeddings, self._speakers)))

    def _windows(self, audio: Audio) -> Iterator[Floats]:
        for window in listen(self._session, audio):
            self.require_open()
            yield window

    def _embeddings(self, audio: Audio, pieces: list[Span]) -> Iterator[Floats]:
        for at in range(0, len(pieces), _BATCH):
            self.require_open()
            excerpts = (audio.cut(piece.shift(audio.span.start)) for piece in pieces[at : at + _BATCH])
            yield self._encoder.embed([read_samples(excerpt) for excerpt in excerpts])


def turns_of(found: Segmentation, embeddings: Floats, speakers: int | None) -> Iterator[Turn]:
    labels, doubtful = cluster(found, embeddings, speakers)
    named = list(zip(found.pieces, map(str, labels), strict=True))
    yield from (Turn("", speaker, piece) for piece, speaker in named)
    yield from (Turn("", None, piece) for piece, unsure in zip(found.pieces, doubtful, strict=True) if unsure)
    for span in found.overlaps:
        # An embedding of two voices names neither, so the two who speak nearest in time are taken.
        nearest = dict.fromkeys(speaker for _, speaker in sorted(named, key=lambda pair: pair[0].distance(span)))
        yield from (Turn("", speaker, span) for speaker in (*list(nearest)[:2], None))


def _find(name: str) -> Path:
    """The ONNX file in a folder, or in a hub repository with an optional `@REVISION`."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    folder = Path(name).expanduser()
    if folder.is_dir() or name.startswith((".", "/", "~")):
        if found := next((folder / each for each in _FILES if (folder / each).is_file()), None):
            return found
        raise InputError(f"{folder} holds no model.onnx; name a folder with pyannote's segmentation-3.0 in ONNX form")
    repository, _, revision = name.partition("@")
    try:
        kept = try_to_load_from_cache(repository, _FILES[0], revision=revision or None)
        return Path(
            kept if isinstance(kept, str) else hf_hub_download(repository, _FILES[0], revision=revision or None)
        )
    except Exception as error:  # the hub's client raises the errors of several HTTP libraries
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise InputError(
            f"{name} could not be downloaded from Hugging Face ({cause}). "
            "Check the name, or name a local folder with --diarizer resemblyzer:FOLDER"
        ) from error
