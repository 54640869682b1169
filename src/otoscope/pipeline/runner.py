"""Putting a suite to a model."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from otoscope.core.errors import InputError
from otoscope.core.manifest import iso_time
from otoscope.core.request import Role
from otoscope.core.result import Attempt
from otoscope.core.suite import Suite
from otoscope.models.registry import back_end_of, split_cascade
from otoscope.pipeline.answering import answer_tasks
from otoscope.pipeline.assessment import Assessors, open_assessors
from otoscope.pipeline.faulty_recordings import plan_around_faults, with_recording_warnings
from otoscope.pipeline.models import address_for, open_executor
from otoscope.pipeline.outputs import preparing_outputs, publish, require_spared
from otoscope.pipeline.plan import Plan, prepare_media_on
from otoscope.pipeline.predictions import require_same_kind
from otoscope.pipeline.run import Run
from otoscope.report.language import counted
from otoscope.report.progress import Progress
from otoscope.runs.context import INTERRUPTED, RunContext
from otoscope.runs.dispatch import Traffic
from otoscope.runs.execute import NOT_ASKED, Task, execute
from otoscope.runs.folder import Record, RunFolder
from otoscope.runs.kept_models import KeptModels
from otoscope.settings.evaluation import DiagnoseSettings, RunSettings
from otoscope.suites.transcription import as_transcriptions, read_items

if TYPE_CHECKING:
    from otoscope.runs.cluster.pool import ActorPool


@dataclass(frozen=True)
class OpenRun:
    """A run whose models can still be asked."""

    settings: RunSettings
    plan: Plan
    folder: RunFolder
    context: RunContext
    assessors: Assessors
    progress: Progress


FurtherRounds = Callable[[OpenRun, Record], Record]


def run_suite(settings: RunSettings, progress: Progress, then: FurtherRounds | None = None) -> Run:
    """`then` may ask more once the replies are in and assessed, before the outputs are written."""
    suite = load_suite(settings)
    if settings.out is None:
        raise InputError("--out is missing; name the run folder")
    require_spared(settings.out, suite.path)
    started = time.time()
    with open_executor(settings, progress.say) as pool:
        planned = plan_on(pool, suite, settings, progress)
        return carry_out(planned, settings, assessors_of(settings), progress, started, then)


def plan_on(
    pool: "ActorPool | None", suite: Suite, settings: RunSettings, progress: Progress, kept: KeptModels | None = None
) -> Plan:
    if pool:
        prepare_media_on(pool, suite, settings, progress)
    planned = plan_around_faults(suite, settings, progress, kept)
    return replace(planned, models=planned.models.on(pool))


def assessors_of(settings: RunSettings, kept: KeptModels | None = None) -> Assessors:
    assessors = open_assessors(settings, lambda model: address_for(model, settings))
    if kept:
        for model in assessors.opened:
            kept.keep(model)
    return assessors


def count_requests(settings: RunSettings, progress: Progress, kept: KeptModels | None = None) -> dict[str, Traffic]:
    """What `run_suite` would send to each model, and what it has already."""
    planned = plan_around_faults(load_suite(settings), settings, progress, kept)
    folder = RunFolder(settings.out) if settings.out else None
    if folder:
        folder.require_same(planned.binding, planned.models.identity_notes)
    with RunContext(
        concurrency=settings.concurrency, retries=0, no_cache=settings.no_cache, dry_run=True, kept=kept
    ) as context:
        context.add(planned.models.roles, folder.journal if folder else None)
        execute(planned.tasks, context, done=lambda _: None)
    if context.stop:
        raise context.stop
    return _by_model(planned, context.ask.traffic)


def ask_model(
    planned: Plan,
    tasks: Sequence[Task],
    folder: RunFolder,
    context: RunContext,
    progress: Progress,
    *,
    as_served: bool = False,
) -> list[Attempt]:
    """The round in which the model under test answers. The caller holds the folder's lock."""
    context.add(planned.models.roles, folder.journal)
    if folder.has_replies:
        context.look_ahead([task.answer for task in tasks if not task.obstacle()])
    attempts = answer_tasks(tasks, context, progress, replicas=planned.models.replicas, as_served=as_served)
    if not any(attempt.error for attempt in attempts):
        context.mark_complete()
    for line in _describe(attempts, context):
        progress.say(line)
    return with_recording_warnings(tasks, attempts)


def say_if_nothing_asked(planned: Plan, folder: RunFolder, context: RunContext, progress: Progress) -> None:
    """Or a finished folder's figures would pass for those of the model as it is now."""
    models = planned.models.roles
    total = sum((context.ask.traffic[role] for role in models), Traffic())
    if total.from_folder and not (total.from_cache or context.ask.called(models) or context.stop):
        cached = any(model.revision_known for model in models.values())
        written = datetime.fromtimestamp(folder.journal.stat().st_mtime, UTC)
        progress.say(
            f"Nothing was asked: these are the folder's replies, the last of them from {written:%Y-%m-%d %H:%M} UTC. "
            f"To ask the model again, choose a new --out{' and add --no-cache' if cached else ''}"
        )


def load_suite(settings: RunSettings) -> Suite:
    if settings.suite is None:
        raise InputError("SUITE is missing; name the suite file")
    if isinstance(settings.suite, str):
        raise InputError("a sealed suite has no dry run; try it with --limit, which submits nothing")
    if isinstance(settings.suite, Suite):
        return as_transcriptions(settings.suite) if settings.task else settings.suite
    reading = {name: getattr(settings, name) for name in ("map", "encoding", "confine", "language")}
    return read_items(settings.suite, settings.task, **reading)


def carry_out(
    planned: Plan,
    settings: RunSettings,
    assessors: Assessors,
    progress: Progress,
    started: float,
    then: FurtherRounds | None,
    kept: KeptModels | None = None,
) -> Run:
    assert settings.out is not None
    assessors.announce(planned.items, progress)
    folder = RunFolder(settings.out)
    with folder.locked():
        require_same_kind(folder, earlier := folder.earlier(), planned.items)
        folder.bind(planned.binding, planned.models.identity_notes)
        conditions = ", ".join(planned.manifest.conditions)
        tasks = planned.resuming(earlier.attempts if earlier else ())
        progress.say(f"Asking {planned.manifest.model_name} about {counted(len(planned.items), 'item')}: {conditions}")
        with RunContext.of(settings, kept) as context:
            as_served = isinstance(settings, DiagnoseSettings)
            with _using_the_wait(planned, folder, settings, started):
                attempts = ask_model(planned, tasks, folder, context, progress, as_served=as_served)
            added = any(each.sent or each.from_cache for each in context.ask.traffic.values())
            when = earlier.manifest.time if earlier and folder.has_replies and not added else iso_time(started)
            manifest = replace(planned.manifest, reused=context.ask.reused(planned.models.roles), time=when)
            record = Record(manifest, planned.items, attempts)
            if not record.withholds_answers:
                record = assessors.assess(record, folder, context, progress)
            if then:
                record = then(OpenRun(settings, planned, folder, context, assessors, progress), record)
        say_if_nothing_asked(planned, folder, context, progress)
        if context.stopped:
            progress.say(f"Stopped: {context.stopped}")
        finished = publish(folder, record.stopped_by(context.stopped), settings, scored_at=started)
    if context.stopped == INTERRUPTED:
        raise KeyboardInterrupt
    return finished


def _using_the_wait(
    plan: Plan, folder: RunFolder, settings: RunSettings, started: float
) -> AbstractContextManager[None]:
    """A model in this process leaves no time to spare, and other work would disturb the times of one that streams."""
    streams = back_end_of(split_cascade(settings.model or "")[1]).streams
    if streams or any(model.in_process for model in plan.models.roles.values()):
        return nullcontext()
    return preparing_outputs(folder, Record(plan.manifest, plan.items, ()), settings, started)


def _describe(attempts: Sequence[Attempt], context: RunContext) -> Iterator[str]:
    ask, total = context.ask, sum(context.ask.traffic.values(), Traffic())
    line = f"Requests: {total.sent} answered now, {total.from_folder} already in the folder, {total.from_cache} cached"
    yield line + (f"; {ask.asked_again} asked again to check the model" if ask.asked_again else "")
    if failed := next((each for each in attempts if each.error not in (None, NOT_ASKED)), None):
        yield f"First failure: {failed.id} under {failed.condition.name}: {failed.error}"
    if ask.empty:
        yield f"warning: {ask.empty} of the replies came empty; the same command asks for them again"


def _by_model(planned: Plan, traffic: dict[Role, Traffic]) -> dict[str, Traffic]:
    totals: dict[str, Traffic] = {}
    for role, model in planned.models.roles.items():
        name = str(model.identity()["model"])
        totals[name] = totals.get(name, Traffic()) + traffic[role]
    return totals
