"""Find out where a speech or audio model fails."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# ONNX Runtime, on which VAD and Piper run, would otherwise report its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from otoscope.api.compare import compare as compare
    from otoscope.api.diagnose import diagnose as diagnose
    from otoscope.api.importing import import_benchmark as import_benchmark
    from otoscope.api.probe import probe as probe
    from otoscope.api.run import dry_run as dry_run
    from otoscope.api.run import run as run
    from otoscope.api.score import rescore as rescore
    from otoscope.api.score import score as score
    from otoscope.api.suite import check as check
    from otoscope.api.suite import load_suite as load_suite
    from otoscope.core.errors import InputError as InputError
    from otoscope.core.errors import OtoscopeError as OtoscopeError
    from otoscope.core.request import Capabilities as Capabilities
    from otoscope.core.request import Message as Message
    from otoscope.core.request import Reply as Reply
    from otoscope.core.request import Request as Request
    from otoscope.core.request import Tool as Tool
    from otoscope.core.request import ToolCall as ToolCall
    from otoscope.media.frames import read_pictures as read_pictures
    from otoscope.media.wav import read_samples as read_samples
    from otoscope.media.wav import wav_bytes as wav_bytes
    from otoscope.pipeline.batch import Batch as Batch
    from otoscope.pipeline.run import Run as Run

# Imported on first use, so that `otoscope --help` loads none of it.
_EXPORTS = {
    "api.importing": ("import_benchmark",),
    "api.compare": ("compare",),
    "api.diagnose": ("diagnose",),
    "api.probe": ("probe",),
    "api.run": ("dry_run", "run"),
    "api.score": ("rescore", "score"),
    "api.suite": ("check", "load_suite"),
    "core.errors": ("InputError", "OtoscopeError"),
    "core.request": ("Capabilities", "Message", "Reply", "Request", "Tool", "ToolCall"),
    "media.frames": ("read_pictures",),
    "pipeline.batch": ("Batch",),
    "pipeline.run": ("Run",),
    "media.wav": ("read_samples", "wav_bytes"),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'otoscope' has no attribute '{name}'")
    return getattr(import_module(f"otoscope.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
