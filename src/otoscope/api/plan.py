"""From settings to a run's tasks, with every check that needs no model call."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from otoscope.api.cast import Cast, open_cast
from otoscope.api.outputs import require_known_groups
from otoscope.api.settings import RunSettings
from otoscope.api.suite import check_for, require_sound, suite_digest
from otoscope.conditions.catalogue import Condition, find_condition
from otoscope.conditions.preflight import require_fit
from otoscope.conditions.prompts import find_prompt
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest, Settings
from otoscope.core.suite import Suite
from otoscope.media.decode import PREPROCESSING
from otoscope.report.progress import Progress
from otoscope.runs.execute import Task
from otoscope.storage.files import digest_of


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    items: Sequence[Item]
    cast: Cast
    tasks: Sequence[Task]
    binding: dict[str, Settings]
    """What must not change within one run folder."""

    def with_last(self, failed: Collection[tuple[str, str]]) -> list[Task]:
        """The tasks, with those of the given ids and conditions put at the back of the queue."""
        return [replace(task, last=(task.item.id, task.condition.name) in failed) for task in self.tasks]


def plan(suite: Suite, settings: RunSettings, progress: Progress) -> Plan:
    prompts = [find_prompt(name) for name in settings.prompt]
    if len({prompt.name for prompt in prompts}) < len(prompts):
        raise InputError("two --prompt files have the same name; rename one")
    conditions = _conditions(suite, settings)
    whole, suite = suite, replace(suite, items=suite.items[: settings.limit])
    checked = check_for(suite, conditions, progress)
    require_sound(checked.problems, progress)
    require_known_groups(whole.items, settings)
    cast = open_cast(
        settings,
        recognises=any(condition.recognises for condition in conditions),
        asr=settings.asr,
        text_model=settings.text_model,
        text_base_url=settings.text_base_url,
    )
    if settings.asr and "asr" not in cast.identities:
        progress.say("warning: --asr is not used, because no asr condition is among --conditions")
    require_fit(suite, conditions, cast.setup(settings, prompts[0]), settings.model)

    setups = {
        _variant(prompt.name if position else None, repeat): cast.setup(settings, prompt, repeat)
        for position, prompt in enumerate(prompts)
        for repeat in range(settings.repeats)
    }
    tasks = [
        Task(item, condition, checked.recordings[item.recording] if item.recording else None, setup, variant)
        for item in suite
        for condition in conditions
        for variant, setup in setups.items()
    ]
    decoding = settings.model_dump(include={"max_tokens", "temperature", "system", "max_audio_seconds"})
    limit = settings.limit if len(suite) < len(whole) else None
    manifest = Manifest(
        suite=suite.path.name,
        suite_digest=suite_digest(suite, checked.recordings),
        conditions=tuple(condition.name for condition in conditions),
        models=cast.identities,
        settings=decoding | {"media": PREPROCESSING, "repeats": settings.repeats, "limit": limit},
        prompts={prompt.name: prompt.describe() for prompt in prompts},
        by=settings.by,
        weights=settings.weights,
    )
    wording = f"{prompts[0].name}-{digest_of(prompts[0].describe())[:8]}"
    binding: dict[str, Settings] = {
        "cascade": {},
        **cast.identities,
        "decoding": decoding | {"prompt": wording},
    }
    return Plan(manifest, suite.items, cast, tasks, binding)


def _conditions(suite: Suite, settings: RunSettings) -> list[Condition]:
    """Those asked for, or else every one of the method's three that the suite and the settings allow."""
    names = list(settings.conditions)
    if not names:
        open_rows = [item for item in suite if item.condition is None]
        names += ["audio"] if open_rows else []
        names += ["oracle"] if any(item.transcript for item in open_rows) else []
        names += ["asr"] if settings.asr or any(item.asr_transcript for item in open_rows) else []
        names += [item.condition for item in suite if item.condition and _exists(item.condition)]
    return list({condition.name: condition for condition in map(find_condition, names)}.values())


def _exists(name: str) -> bool:
    """The check reports a row's unknown condition, with its place."""
    try:
        return bool(find_condition(name))
    except InputError:
        return False


def _variant(prompt: str | None, repeat: int) -> str | None:
    return ", ".join(filter(None, [prompt, f"repeat {repeat + 1}" if repeat else None])) or None
