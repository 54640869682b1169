"""The rounds in which the model under test answers: one, and a second if its server proves to cut long clips."""

from collections.abc import Sequence
from dataclasses import replace

from otoscope.core.errors import CallFailed
from otoscope.core.request import Role
from otoscope.core.result import Attempt
from otoscope.report.progress import Progress
from otoscope.runs.audio_cutoff import USUAL_CUTOFF, AudioCounts
from otoscope.runs.context import RunContext
from otoscope.runs.execute import Task, execute


def answer_tasks(
    tasks: Sequence[Task], context: RunContext, progress: Progress, *, replicas: int, as_served: bool = False
) -> list[Attempt]:
    """`as_served` only warns of a cut. A diagnosis must see the failures, and tests the windows as their remedy."""
    counts = AudioCounts()

    def answer(title: str, some: Sequence[Task]) -> list[Attempt]:
        with progress.stage(title, len(some)) as advance:
            return execute(some, context, done=lambda each: advance(bool(each.error)), replicas=replicas, counts=counts)

    attempts = answer("Answering", tasks)
    if context.stop or not counts.suspicious:
        return attempts
    try:
        cutoff = context.round([lambda: counts.cutoff(context.ask)]).get(0)
        fault = context.stopped
    except CallFailed as failure:
        cutoff, fault = None, str(failure)
    if fault:
        error = f"the server may cut long recordings, and that could not be checked ({fault}); run the command again"
        for at in _longer_than(USUAL_CUTOFF, tasks, attempts):
            attempts[at] = tasks[at].attempt(error=error)
    if cutoff is None:
        return attempts
    found = f"the server's token counts show that it hears only {cutoff} s of a clip"
    cut = _longer_than(cutoff, tasks, attempts)
    if as_served:
        warning = f"{found}; a diagnosis measures what that costs, whereas otoscope run would send windows"
        return [
            replace(each, warnings=(*each.warnings, warning)) if at in cut else each for at, each in enumerate(attempts)
        ]
    warning = f"{found}, so the recording was sent in windows; --max-audio-seconds {cutoff} would save the first try"
    for at, again in zip(cut, answer("Answering in windows", [_limited(tasks[at], cutoff) for at in cut]), strict=True):
        attempts[at] = replace(again, warnings=(*again.warnings, warning)) if again.windows else again
    return attempts


def _longer_than(seconds: float, tasks: Sequence[Task], attempts: Sequence[Attempt]) -> list[int]:
    """The positions of the tasks in which the model was given a longer recording."""
    return [
        at
        for at, (task, attempt) in enumerate(zip(tasks, attempts, strict=True))
        if task.condition.hears and not attempt.skipped and (attempt.seconds or 0) > seconds
    ]


def _limited(task: Task, seconds: float) -> Task:
    accepts = task.setup.accepts
    listener = replace(accepts[Role.LISTENER], max_audio_seconds=seconds)
    return replace(task, setup=replace(task.setup, accepts={**accepts, Role.LISTENER: listener}))
