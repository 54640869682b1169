"""Putting a suite to a model."""

from pathlib import Path
from typing import Any, overload

from otoscope.core.errors import InputError
from otoscope.core.suite import Suite
from otoscope.pipeline.outputs import Run
from otoscope.pipeline.runner import count_requests, run_suite
from otoscope.pipeline.settings import RunSettings
from otoscope.report.progress import Progress
from otoscope.runs.dispatch import Traffic
from otoscope.sealed.outputs import SealedRun
from otoscope.sealed.run import is_address, run_sealed
from otoscope.suites.read import read_suite


@overload
def run(suite: Path | Suite | None = None, model: str | None = None, **settings: Any) -> Run: ...
@overload
def run(suite: str, model: str | None = None, **settings: Any) -> Run | SealedRun: ...
def run(
    suite: str | Path | Suite | None = None,
    model: str | None = None,
    *,
    out: str | Path | None = None,
    config: str | Path | None = None,
    progress: bool = True,
    **settings: Any,
) -> Run | SealedRun:
    """Ask `model` every item under each condition, score the replies and write the outputs to `out`.

    `settings` are the flags of `otoscope run` with underscores, and win over the TOML file `config`.
    Bad input raises `InputError` before any call. Failed calls raise nothing: see `Run.complete`.
    The address of an `otoscope serve` as `suite` gives a `SealedRun`, which has only the server's scores.
    """
    shown = Progress(shown=progress)
    if is_address(suite):
        with_model = RunSettings.of(settings | {"model": model}, config)
        if with_model.executor != "local" or with_model.ray_address or with_model.replicas:
            raise InputError("a sealed suite does not run on Ray; leave out --executor and its settings")
        return run_sealed(suite, settings | {"model": model, "out": out}, config, shown)
    found, chosen = _inputs(suite, settings | {"model": model, "out": out}, config)
    return run_suite(found, chosen, shown)


def dry_run(
    suite: str | Path | Suite | None = None,
    model: str | None = None,
    *,
    out: str | Path | None = None,
    config: str | Path | None = None,
    progress: bool = True,
    **settings: Any,
) -> dict[str, Traffic]:
    """What `run` would send to each model, and what it has already. Calls none and writes no run folder."""
    if is_address(suite):
        raise InputError("a sealed suite has no dry run; try it with --limit, which submits nothing")
    found, chosen = _inputs(suite, settings | {"model": model, "out": out}, config)
    return count_requests(found, chosen, Progress(shown=progress))


def _inputs(
    suite: str | Path | Suite | None, given: dict[str, Any], config: str | Path | None
) -> tuple[Suite, RunSettings]:
    if callable(given.get("model")):
        raise InputError("name a function as the model by its module, as in 'python:__main__:my_function'")
    chosen = RunSettings.of(given | {"suite": suite.path if isinstance(suite, Suite) else suite}, config)
    if chosen.suite is None:
        raise InputError("SUITE is missing; name the file of questions")
    found = suite if isinstance(suite, Suite) else read_suite(chosen.suite, map=chosen.map, confine=chosen.confine)
    return found, chosen
