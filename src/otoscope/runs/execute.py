"""Working through a run's tasks in this process."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

from otoscope.conditions.catalogue import Procedure
from otoscope.conditions.state import FailedAfterRecognition, Inapplicable, Setup, TaskOutput, TaskState
from otoscope.core.condition import Condition
from otoscope.core.errors import CallFailed, TooLong
from otoscope.core.item import Item
from otoscope.core.request import Ask, Reply, Request, Role, Usage
from otoscope.core.result import Attempt, Purpose
from otoscope.core.video import Media
from otoscope.runs.audio_cutoff import AudioCounts
from otoscope.runs.context import RunContext
from otoscope.runs.dispatch import Dispatcher
from otoscope.runs.routing import interleave

NOT_ASKED = "the run stopped before this was answered"


@dataclass(frozen=True)
class Task:
    item: Item
    procedure: Procedure
    media: Media
    setup: Setup
    purpose: Purpose = Purpose.HEADLINE
    variant: str | None = None
    before: Attempt | None = None
    """How it ended the last time that the folder was run."""

    @property
    def condition(self) -> Condition:
        return self.procedure.condition

    @property
    def failure(self) -> str | None:
        """Why its call failed that time."""
        return self.before.error if self.before and self.before.error != NOT_ASKED else None

    def attempt(self, *, error: str | None = None, skipped: str | None = None) -> Attempt:
        return Attempt(
            id=self.item.id,
            condition=self.condition,
            purpose=self.purpose,
            variant=self.variant,
            error=error,
            skipped=skipped,
            cites=self.setup.cites(self.item),
            seconds=self.media.seconds,
            media=self.media.digest[:16] if self.item.recording else None,
            source=self.media.source,
        )

    def obstacle(self) -> str | None:
        return self.procedure.obstacle(self.item, self.media, self.setup)

    async def answer(self, ask: Ask) -> TaskOutput:
        return await self.procedure.answer(TaskState(self.item, self.media, self.setup, ask))


def execute(
    tasks: Sequence[Task],
    context: RunContext,
    *,
    done: Callable[[Attempt], None],
    replicas: int = 1,
    counts: AudioCounts | None = None,
) -> list[Attempt]:
    """One round, which gives an attempt for each task, in their order. Those that a stop cut off have an error."""
    attempts = [
        task.attempt(skipped=why) if (why := task.obstacle()) else task.attempt(error=task.failure or NOT_ASKED)
        for task in tasks
    ]

    async def step(position: int) -> None:
        if not attempts[position].skipped:
            attempts[position] = await attempt(tasks[position], context.ask, counts)
        done(attempts[position])

    context.round([partial(step, position) for position in _schedule(tasks, replicas)], replicas=replicas)
    return list(attempts)


def _schedule(tasks: Sequence[Task], replicas: int) -> list[int]:
    """A recording's questions go together under each condition, so that a server's prefix cache hits.
    As many recordings go side by side as there are replicas, so that each has work.

    On a resume, what was answered goes first, so that a stop cannot take it out of the outputs. What failed goes
    last and in a new order, so that a recording that always fails cannot pass for an outage and bar the rest.
    """
    order: dict[object, int] = {}
    troubled = {task.item.recording for task in tasks if task.failure}

    def rank(position: int) -> tuple[float, ...]:
        task = tasks[position]
        if task.failure:
            return 3, random.random()
        stage = 0 if task.before and task.before.reply else 2 if task.item.recording in troubled else 1
        return stage, *(order.setdefault(each, len(order)) for each in (task.item.recording, task.condition.name))

    ranks = [rank(position) for position in range(len(tasks))]
    stages = groupby(sorted(range(len(tasks)), key=ranks.__getitem__), lambda position: ranks[position][0])
    return [at for _, stage in stages for at in interleave(list(stage), lambda at: tasks[at].item.recording, replicas)]


@dataclass
class _LoggedAsk:
    """An `Ask` that notes the calls of one attempt."""

    dispatcher: Dispatcher
    affinity: str
    counts: AudioCounts | None
    replies: list[Reply] = field(default_factory=list)
    usage: Usage = Usage()
    frames: set[int] = field(default_factory=set)
    overflows: list[tuple[Request, TooLong]] = field(default_factory=list)

    async def __call__(self, request: Request) -> Reply:
        try:
            reply = await self.dispatcher(replace(request, affinity=self.affinity))
        except TooLong as error:
            self.overflows.append((request, error))
            raise
        self.replies.append(reply)
        if self.counts:
            self.counts.note(request, reply)
        # A transcription is another model's work, and is shared by a recording's questions.
        if request.role in (Role.LISTENER, Role.READER):
            self.usage += reply.usage
        self.frames.update(request.video.frames if request.video else ())
        return reply


async def attempt(task: Task, dispatcher: Dispatcher, counts: AudioCounts | None = None) -> Attempt:
    """A failed call is recorded in the attempt; only `RunStopped` is raised."""
    steps = _LoggedAsk(dispatcher, task.media.digest if task.item.recording else "", counts)
    try:
        response = await task.answer(steps)
    except Inapplicable as reason:
        return task.attempt(skipped=str(reason))
    except CallFailed as failure:
        heard = failure.heard if isinstance(failure, FailedAfterRecognition) else None
        return replace(task.attempt(error=str(failure)), heard=heard)
    for request, overflow in steps.overflows:
        dispatcher.keep_overflow(request, overflow)
    warnings = [*response.warnings, *(step.warning for step in steps.replies if step.warning)]
    transports = sorted({step.transport for step in steps.replies if step.transport})
    return replace(
        task.attempt(),
        reply=replace(response.reply, transport=",".join(transports) or None),
        prompt=response.request.describe(),
        key=dispatcher.key(response.request),
        heard=response.heard,
        heard_earlier=response.heard_earlier,
        windows=response.windows,
        frames=tuple(sorted(steps.frames)),
        seconds=response.seconds,
        stretch=response.stretch,
        changed_sound=response.changed_sound,
        rotations=response.rotations,
        usage=steps.usage,
        latency=round(sum(step.latency or 0 for step in steps.replies), 4),
        warnings=tuple(sorted(set(warnings))),
    )
