"""Opening the diarizer that `--diarizer` names."""

import logging

from otoscope.core.errors import InputError, MissingExtra
from otoscope.models.base import LocalModel
from otoscope.models.diarization.pyannote import PyannoteDiarizer
from otoscope.models.diarization.resemblyzer import ResemblyzerDiarizer

SEGMENTATION = "onnx-community/pyannote-segmentation-3.0"

_log = logging.getLogger(__name__)


def open_diarizer(name: str | None, speakers: int | None, device: str) -> LocalModel:
    if name is None:
        try:
            return ResemblyzerDiarizer(SEGMENTATION, speakers)
        except MissingExtra:
            raise
        except InputError as error:
            _log.warning("warning: %s. Going on without it: a change of speaker is found only at a pause", error)
            return ResemblyzerDiarizer("", speakers)
    scheme, _, weights = name.partition(":")
    if scheme == "resemblyzer":
        return ResemblyzerDiarizer(weights, speakers)
    if scheme == "pyannote":
        return PyannoteDiarizer(weights, speakers, device)
    raise InputError(f"--diarizer: '{name}' is not known; name resemblyzer or pyannote, either with :REPO_OR_FOLDER")
