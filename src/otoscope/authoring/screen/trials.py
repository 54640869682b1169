"""Putting each item to every model, under the conditions that bear on it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from otoscope.authoring.screen.needs import Needs
from otoscope.core.errors import BadFile, InputError, RunStopped
from otoscope.core.score import Outcome
from otoscope.core.suite import Suite
from otoscope.pipeline.runner import count_requests, run_suite
from otoscope.report.progress import Progress
from otoscope.settings.authoring import ScreenSettings
from otoscope.settings.evaluation import RunSettings
from otoscope.storage.files import digest_of

_OWN_ADDRESS = "default"


def run_settings_by_model(settings: ScreenSettings) -> dict[str, RunSettings]:
    """Each under a name that tells its model from the others."""
    models, given = settings.model, settings.base_url
    if len(given) not in (0, 1, len(models)) or (given and not models):
        raise InputError(f"give --base-url once for all models or once for each, with '{_OWN_ADDRESS}' for none")
    addresses = given if len(given) > 1 else (given or (_OWN_ADDRESS,)) * len(models)
    if len(set(zip(models, addresses, strict=True))) < len(models):
        raise InputError("a --model is named twice and would count as two; name it once, and see --repeats")
    runs = {}
    for number, (model, address) in enumerate(zip(models, addresses, strict=True), 1):
        name = model + f" #{number}" * (models.count(model) > 1)
        runs[name] = settings.as_run(model, None if address == _OWN_ADDRESS else address)
    return runs


@dataclass
class Trials:
    outcomes: dict[tuple[str, str], dict[str, list[Outcome]]] = field(default_factory=dict)
    """By item and condition, each model's repeats. A model that cannot take the condition is absent."""
    left_out: list[tuple[str, str, str]] = field(default_factory=list)
    """A model, a condition that it cannot take, and why."""
    folders: dict[tuple[str, str], Path] = field(default_factory=dict)
    """The run of each model and condition."""

    def of(self, item_id: str, condition: str) -> list[Outcome]:
        return [outcome for own in self.outcomes.get((item_id, condition), {}).values() for outcome in own]


def hold_trials(
    suite: Suite, needs: Mapping[str, Needs], by_model: Mapping[str, RunSettings], folder: Path, progress: Progress
) -> Trials:
    asked = defaultdict(list)
    for item in suite:
        for condition in (*needs[item.id].lesser, needs[item.id].whole):
            asked[condition].append(replace(item, condition=None))
    parts = {condition: replace(suite, items=tuple(items), problems=()) for condition, items in asked.items()}

    trials = Trials()
    # Every run is rehearsed first, so that bad input is found before any call.
    for name, settings in by_model.items():
        refusals = {}
        for condition, part in parts.items():
            out = folder / _folder_name(settings) / _safe(condition)
            if refusal := _refusal(part, condition, out, settings):
                refusals[condition] = refusal
            else:
                trials.folders[name, condition] = out
        if len(refusals) == len(parts):
            raise next(iter(refusals.values()))
        # The remedy that follows the reason names flags of `otoscope run`.
        trials.left_out += [(name, each, re.split(r"[.;] ", str(why))[0]) for each, why in refusals.items()]

    for (name, condition), out in trials.folders.items():
        progress.say(f"Screening with {name}: {condition}")
        chosen = by_model[name].changed(suite=parts[condition], out=out, conditions=[condition])
        done = run_suite(chosen, progress).analysis
        if done.manifest.stopped:
            raise RunStopped(f"{name}: {done.manifest.stopped}. Nothing was marked; the same command resumes")
        for result in (*done.results, *done.variants):
            # A condition may bring companions, which are not what was asked.
            if result.attempt.condition.name == done.manifest.conditions[0]:
                trials.outcomes.setdefault((result.item.id, condition), {}).setdefault(name, []).append(result.outcome)
    return trials


def _refusal(part: Suite, condition: str, out: Path, settings: RunSettings) -> InputError | None:
    """Why the model cannot take the condition. Faults of the suite or the run folder are raised."""
    asked, quiet = settings.changed(suite=part, conditions=[condition]), Progress(shown=False)
    try:
        count_requests(asked, quiet)
    except BadFile:
        raise
    except InputError as error:
        return error
    if out.exists():
        count_requests(asked.changed(out=out, limit=1), quiet)
    return None


def _folder_name(settings: RunSettings) -> str:
    """A run folder refuses other decoding settings, so each set of them has its own."""
    deciding = ("model", "base_url", "temperature", "max_tokens", "max_audio_seconds", "max_frames")
    given = settings.given | {"base_url": next(iter(settings.base_url), None)}
    return f"{_safe(settings.model)[-60:]}-{digest_of([given.get(name) for name in deciding])[:8]}"


def _safe(name: str) -> str:
    return re.sub(r"[^\w@+-]", "_", name)
