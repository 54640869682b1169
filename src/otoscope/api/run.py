"""Putting a suite to a model."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, overload

from otoscope.api.cast import address_for, open_executor
from otoscope.api.faulty import plan_around_faults, with_recording_warnings
from otoscope.api.opinions import open_panel
from otoscope.api.outputs import Run, publish, require_spared
from otoscope.api.plan import Plan, prepare_media_on
from otoscope.api.sealed import is_address, run_sealed
from otoscope.api.sealed_outputs import SealedRun
from otoscope.api.settings import RunSettings
from otoscope.core.errors import InputError
from otoscope.core.request import Role
from otoscope.core.result import Attempt
from otoscope.core.suite import Suite
from otoscope.report.progress import Progress
from otoscope.runs.dispatch import Dispatcher, Rehearsal, Traffic
from otoscope.runs.execute import INTERRUPTED, execute
from otoscope.runs.folder import Record, RunFolder
from otoscope.runs.store import Store
from otoscope.storage.cache import Cache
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
    if chosen.out is None:
        raise InputError("--out is missing; name a folder for the results")
    require_spared(chosen.out, found.path)
    started = time.time()
    with open_executor(chosen, shown.say) as pool:
        if pool:
            prepare_media_on(pool, found, chosen, shown)
        planned = plan_around_faults(found, chosen, shown)
        return _carry_out(replace(planned, cast=planned.cast.on(pool)), RunFolder(chosen.out), chosen, shown, started)


def _carry_out(planned: Plan, folder: RunFolder, chosen: RunSettings, shown: Progress, started: float) -> Run:
    panel = open_panel(chosen, chosen.judge and address_for(chosen.judge, chosen))
    with folder.locked():
        folder.bind(planned.binding)
        store = Store(folder.journal, None if chosen.no_cache else Cache.default())
        dispatcher = Dispatcher(planned.cast.roles, store, concurrency=chosen.concurrency, retries=chosen.retries)
        tasks = planned.resuming(_earlier(folder))
        shown.say(f"Asking {chosen.model} about {len(planned.items)} items: {', '.join(planned.manifest.conditions)}")
        with shown.stage("Answering", len(tasks)) as advance:
            execution = execute(
                tasks,
                dispatcher,
                concurrency=chosen.concurrency,
                done=lambda a: advance(bool(a.error)),
                replicas=planned.cast.replicas,
            )
        shown.say(_describe(dispatcher.traffic.values(), no_cache=chosen.no_cache))
        manifest = replace(planned.manifest, stopped=execution.stopped)
        attempts = with_recording_warnings(tasks, execution.attempts)
        record = panel.consult(Record(manifest, planned.items, attempts), folder, shown)
        if record.manifest.stopped:
            shown.say(f"Stopped: {record.manifest.stopped}")
        finished = publish(folder, record, chosen, scored_at=started)
    if record.manifest.stopped == INTERRUPTED:
        raise KeyboardInterrupt
    return finished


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
    planned = plan_around_faults(found, chosen, Progress(shown=progress))
    folder = RunFolder(chosen.out) if chosen.out else None
    if folder:
        folder.require_same(planned.binding)
    store = Store(folder.journal if folder else None, None if chosen.no_cache else Cache.default(), read_only=True)
    rehearsal = Rehearsal(planned.cast.roles, store, concurrency=chosen.concurrency, retries=0)
    if execute(planned.tasks, rehearsal, concurrency=chosen.concurrency, done=lambda _: None).stopped:
        raise KeyboardInterrupt
    return _by_model(planned, rehearsal.traffic)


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


def _earlier(folder: RunFolder) -> Sequence[Attempt]:
    with suppress(InputError):
        return folder.read().attempts
    return ()


def _describe(traffic: Iterable[Traffic], *, no_cache: bool) -> str:
    total = sum(traffic, Traffic())
    line = f"Requests: {total.sent} answered now, {total.from_folder} already in the folder, {total.from_cache} cached"
    return line + (
        "; to ask those in the folder afresh too, choose a new --out" if no_cache and total.from_folder else ""
    )


def _by_model(planned: Plan, traffic: dict[Role, Traffic]) -> dict[str, Traffic]:
    totals: dict[str, Traffic] = {}
    for role, model in planned.cast.roles.items():
        name = str(model.identity()["model"])
        totals[name] = totals.get(name, Traffic()) + traffic[role]
    return totals
