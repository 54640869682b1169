"""A run whose recordings are not all sound: skipping the damaged ones, and marking the doubtful ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from otoscope.core.errors import BadFile
from otoscope.core.result import Attempt
from otoscope.core.suite import Suite
from otoscope.core.video import Media
from otoscope.pipeline.plan import Plan, plan
from otoscope.pipeline.subset import subset_of
from otoscope.report.progress import Progress
from otoscope.runs.execute import Task
from otoscope.runs.kept_models import KeptModels
from otoscope.settings.evaluation import RunSettings
from otoscope.suites.check import MediaFault


@dataclass(frozen=True)
class _Skipped(Task):
    cause: str = ""

    def obstacle(self) -> str | None:
        return self.cause


def plan_around_faults(suite: Suite, settings: RunSettings, progress: Progress, kept: KeptModels | None = None) -> Plan:
    """With `--skip-faulty`, an item whose recording is at fault is skipped under every condition.

    So all conditions rest on the same items, and the signature, which is of those, differs from a whole run's.
    """
    try:
        return plan(suite, settings, progress, kept)
    except BadFile as error:
        faults = [problem for problem in error.problems if isinstance(problem, MediaFault)]
        causes = {fault.item: fault.cause for fault in reversed(faults)}
        items = subset_of(suite, settings).items
        if len(faults) < sum(not problem.warning for problem in error.problems) or len(causes) == len(items):
            raise
        if not settings.skip_faulty:
            error.args = (f"{error}\nTo run the other items and count these as skipped, add --skip-faulty",)
            raise
    for fault in faults:
        progress.say(f"{fault.place}: skipped: {fault.message}")
    planned = plan(suite, settings, progress, kept, without=causes)
    pattern = [task for task in planned.tasks if task.item is planned.items[0]]
    skipped = [
        _Skipped(item, task.procedure, Media(), task.setup, task.purpose, task.variant, cause=causes[item.id])
        for item in items
        if item.id in causes
        for task in pattern
    ]
    order = {item.id: position for position, item in enumerate(items)}
    return replace(planned, items=items, tasks=sorted([*planned.tasks, *skipped], key=lambda task: order[task.item.id]))


def with_recording_warnings(tasks: Sequence[Task], attempts: Sequence[Attempt]) -> list[Attempt]:
    """So that the result on a silent recording does not pass for one on a sound recording."""
    marked = []
    for task, attempt in zip(tasks, attempts, strict=True):
        if attempt.reply and (recording := task.media.recording) and task.procedure.needs_recording(task.item):
            warnings = (*attempt.warnings, *(f"the recording {warning}" for warning in recording.warnings))
            attempt = replace(attempt, warnings=tuple(dict.fromkeys(warnings)))
        marked.append(attempt)
    return marked
