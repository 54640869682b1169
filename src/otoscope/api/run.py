"""Putting a suite to a model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, cast, overload

from otoscope.core.suite import Suite
from otoscope.pipeline.run import Run
from otoscope.pipeline.runner import count_requests, run_suite
from otoscope.report.progress import Progress
from otoscope.runs.dispatch import Traffic
from otoscope.sealed.outputs import SealedRun
from otoscope.sealed.run import run_sealed
from otoscope.settings.base import takes
from otoscope.settings.evaluation import RunSettings

P = ParamSpec("P")


class _RunFunction(Protocol[P]):
    """Tells type checkers that only a string, which may be an address, can give a `SealedRun`."""

    @overload
    def __call__(self, suite: Path | Suite | None = None, *by_position: P.args, **by_name: P.kwargs) -> Run: ...
    @overload
    def __call__(self, suite: str, *by_position: P.args, **by_name: P.kwargs) -> Run | SealedRun: ...


def _typed_by_suite(function: Callable[Concatenate[Any, P], Run | SealedRun]) -> _RunFunction[P]:
    return cast(_RunFunction[P], function)


@_typed_by_suite
@takes(RunSettings)
def run(settings: RunSettings) -> Run | SealedRun:
    """Ask `model` every item under each condition, score the replies and write the outputs to `out`.

    The keywords are the flags of `otoscope run` with underscores, and win over the TOML file `config`.
    `model`, `asr`, `text_model` and `judge` each take a name, or a callable of a `Request` that returns the reply.
    Bad input raises `InputError` before any call. Failed calls raise nothing: see `Run.complete`.
    The address of an `otoscope serve` as `suite` gives a `SealedRun`, which has only the server's scores.
    """
    progress = Progress(shown=settings.progress)
    if isinstance(settings.suite, str):
        return run_sealed(settings.suite, settings, progress)
    return run_suite(settings, progress)


@takes(RunSettings)
def dry_run(settings: RunSettings) -> dict[str, Traffic]:
    """What `run` would send to each model, and what it has already. Calls none and writes no run folder."""
    return count_requests(settings, Progress(shown=settings.progress))
