"""What the verbs that ask a model share: its settings, its JSON, and the work that resumes."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from otoscope.conditions.fitting import THINKING_BUDGET
from otoscope.core.errors import CallFailed
from otoscope.core.request import Ask, Capabilities, Finish, Reply, Role
from otoscope.models.base import Model, ModelOptions
from otoscope.report.progress import Progress
from otoscope.runs.context import RunContext
from otoscope.scoring.text.thinking import without_thinking
from otoscope.settings.authoring import AskSettings
from otoscope.storage.files import from_json

T = TypeVar("T")


def model_options(settings: AskSettings) -> ModelOptions:
    return ModelOptions(base_url=settings.base_url, timeout=settings.timeout, device=settings.device)


def token_budget(settings: AskSettings, needed: int, accepts: Capabilities) -> int:
    return settings.max_tokens or needed + THINKING_BUDGET * accepts.thinks


class Unusable(Exception):
    """A model's reply, or a part of it, cannot be used. The message is the reason under which it is counted."""


def json_in(reply: Reply) -> Any:
    """The JSON value that a reply holds, inside a fence or prose or not."""
    if reply.finish is Finish.LENGTH:
        raise Unusable("the reply ran out of tokens; raise --max-tokens")
    if reply.finish is not Finish.STOP:
        raise Unusable("the model declined")
    text = without_thinking(reply.text, may_quote=True)
    # Only the first bracket is tried: a later one would open a mere part of a broken value.
    start = min((at for bracket in "[{" if (at := text.find(bracket)) >= 0), default=len(text))
    try:
        _, end = json.JSONDecoder().raw_decode(text, start)
        return from_json(text[start:end])
    except (ValueError, RecursionError):
        raise Unusable("the reply is not JSON") from None


def ask_all(
    title: str,
    jobs: Sequence[Callable[[Ask], Awaitable[T]]],
    models: Mapping[Role, Model],
    journal: Path,
    settings: AskSettings,
    progress: Progress,
) -> list[T | CallFailed]:
    """What each job returned, or why it did not. Replies are kept in `journal`, so none is asked for twice."""
    if not jobs:
        return []
    journal.parent.mkdir(parents=True, exist_ok=True)
    with RunContext.of(settings) as context, progress.stage(title, len(jobs)) as advance:

        async def step(job: Callable[[Ask], Awaitable[T]]) -> T | CallFailed:
            try:
                result: T | CallFailed = await job(context.ask)
            except CallFailed as failure:
                result = failure
            advance(isinstance(result, CallFailed))
            return result

        context.add(models, journal)
        done = context.round([partial(step, job) for job in jobs])
        if not (context.stop or any(isinstance(each, CallFailed) for each in done.values())):
            context.mark_complete()
    return [done.get(position, CallFailed(f"not asked: {context.stopped}")) for position in range(len(jobs))]
