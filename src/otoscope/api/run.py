"""Putting a suite to a model."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, cast, overload

from otoscope.core.item import Item
from otoscope.core.request import Request
from otoscope.core.suite import Suite
from otoscope.pipeline.batch import Batch, count_batch, run_batch
from otoscope.pipeline.run import Run
from otoscope.pipeline.runner import run_suite
from otoscope.report.progress import Progress
from otoscope.runs.dispatch import Traffic
from otoscope.sealed.outputs import SealedRun
from otoscope.sealed.run import run_sealed
from otoscope.settings.base import takes
from otoscope.settings.batch import BatchSettings

if TYPE_CHECKING:
    from otoscope.settings.batch import GivenModels, GivenSuites

P = ParamSpec("P")
_OneModel = str | Callable[[Request], object] | None


class _RunFunction(Protocol[P]):
    """Tells type checkers that only a string, which may be an address, can give a `SealedRun`, and a list a `Batch`."""

    @overload
    def __call__(
        self,
        suite: Path | Suite | list[Item] | None = None,
        model: _OneModel = None,
        *by_position: P.args,
        **by_name: P.kwargs,
    ) -> Run: ...
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, suite: str, model: _OneModel = None, *by_position: P.args, **by_name: P.kwargs
    ) -> Run | SealedRun: ...
    @overload
    def __call__(
        self, suite: "GivenSuites" = None, model: "GivenModels" = None, *by_position: P.args, **by_name: P.kwargs
    ) -> Run | Batch: ...


def _typed_by_suite(function: Callable[Concatenate[Any, Any, P], Run | SealedRun | Batch]) -> _RunFunction[P]:
    return cast(_RunFunction[P], function)


@_typed_by_suite
@takes(BatchSettings)
def run(settings: BatchSettings) -> Run | SealedRun | Batch:
    """Ask `model` every item under each condition, score the replies and write the outputs to `out`.

    The keywords are the flags of `otoscope run` with underscores, and win over the TOML file `config`.
    `model`, `asr`, `text_model` and `judge` each take a name, or a callable of a `Request` that returns the reply.
    Bad input raises `InputError` before any call. Failed calls raise nothing: see `Run.complete`.
    The address of an `otoscope serve` as `suite` gives a `SealedRun`, which has only the server's scores.
    `suite` may be a list of items. Two or more suites or models give a `Batch`, with a folder for each under `out`,
    and the models' `comparison`. In a list, a model may be a mapping: `{"model": "vllm:a", "base_url": ...}`.
    """
    progress = Progress(shown=settings.progress)
    if not settings.is_single:
        return run_batch(settings, progress)
    if isinstance(settings.first.suite, str):
        return run_sealed(settings.first.suite, settings.first, progress)
    return run_suite(settings.first, progress)


@takes(BatchSettings)
def dry_run(settings: BatchSettings) -> dict[str, Traffic]:
    """What `run` would send to each model, and what it has already. Calls none and writes no run folder."""
    return count_batch(settings, Progress(shown=settings.progress))
