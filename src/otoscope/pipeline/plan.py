"""From settings to a run's tasks, with every check that needs no model call."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from otoscope.conditions.catalogue import Procedure, find_procedure
from otoscope.conditions.modifiers import base as modifier
from otoscope.conditions.preflight import require_fit
from otoscope.conditions.prompts import DEFAULT, TRANSCRIBE, find_prompt
from otoscope.conditions.state import Setup
from otoscope.core.audio import Audio
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest, SettingValues
from otoscope.core.request import Role
from otoscope.core.result import Attempt, Purpose
from otoscope.core.suite import Suite
from otoscope.media import frames
from otoscope.media.container import Undecodable, is_media
from otoscope.media.decode import PREPROCESSING, decode
from otoscope.pipeline.models import RunModels, open_models
from otoscope.pipeline.outputs import require_known_groups
from otoscope.pipeline.subset import subset_of
from otoscope.pipeline.suite_checks import check_for, require_valid
from otoscope.pipeline.transcribing import require_applicable, transcribing
from otoscope.report.progress import Progress
from otoscope.runs.cluster.preparation import preparations
from otoscope.runs.execute import Task
from otoscope.runs.folder import RunFolder
from otoscope.runs.formats.items import suite_digest
from otoscope.runs.kept_models import KeptModels
from otoscope.scoring.official import OWN, find_rules
from otoscope.settings.evaluation import DiagnoseSettings, RunSettings
from otoscope.storage.cache import Cache
from otoscope.storage.files import digest_of
from otoscope.suites.withheld import leaderboard_of, require_answers

if TYPE_CHECKING:
    from otoscope.runs.cluster.pool import ActorPool


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    items: Sequence[Item]
    models: RunModels
    tasks: Sequence[Task]
    binding: dict[str, SettingValues]
    """What must not change within one run folder."""

    def resuming(self, attempts: Iterable[Attempt]) -> list[Task]:
        """The tasks, each with what became of it in `attempts`."""
        before = {(each.id, each.condition.name, each.variant): each for each in attempts}
        return [
            replace(task, before=before.get((task.item.id, task.condition.name, task.variant))) for task in self.tasks
        ]


def plan(
    suite: Suite,
    settings: RunSettings,
    progress: Progress,
    kept: KeptModels | None = None,
    *,
    without: Collection[str] = (),
) -> Plan:
    """`without` are ids to leave out. No other item takes their place in a subset."""
    if isinstance(settings, DiagnoseSettings):
        require_answers(suite, "a diagnosis")
        if suite.transcribes:
            raise InputError(
                "a diagnosis does not take transcription; otoscope run reports the words that were misheard"
            )
    require_applicable(settings, suite.items)
    named = settings.rules or leaderboard_of(suite)
    rules = find_rules(named) if named else OWN
    prompts = [
        find_prompt(name) for name in settings.prompt or [TRANSCRIBE if suite.transcribes else rules.prompt or DEFAULT]
    ]
    if len({prompt.name for prompt in prompts}) < len(prompts):
        raise InputError("two --prompt files have the same name; rename one")
    procedures, subset = _procedures(suite, settings), subset_of(suite, settings)
    if any("@rotate" in procedure.name for procedure in procedures):
        require_answers(suite, "@rotate")
    whole, suite = suite, replace(suite, items=tuple(item for item in subset.items if item.id not in without))
    checked = check_for(suite, procedures, progress)
    require_valid(checked.problems, progress)
    require_known_groups(whole.items, settings)
    if left_out := Counter(reason for item in suite if (reason := rules.leaves_out(item))):
        why = f"the rules of {rules.name} leave out {left_out.total()} of {len(suite)} items ({next(iter(left_out))})"
        if left_out.total() == len(suite) and rules is not OWN:
            raise InputError(f"{why}; run without --rules")
        progress.say(f"warning: {why}")
    models = open_models(
        settings,
        hears=any(procedure.condition.hears for procedure in procedures),
        recognises=any(procedure.condition.recognises for procedure in procedures),
        transcribes=suite.transcribes,
        asr=settings.asr,
        text_model=settings.text_model,
        text_base_url=settings.text_base_url,
        say=progress.say,
        kept=kept,
    )
    if settings.asr and "asr" not in models.identities:
        progress.say("warning: --asr is not used, because no asr condition is among --conditions")
    if any(item.asr_transcript for item in suite) and any(each.sets_aside_given for each in procedures):
        progress.say(
            "warning: changed audio is transcribed by --asr, so it is not compared with the suite's asr_transcript; "
            "for a baseline by the same recogniser, write asr@afresh and asr@afresh@MODIFIER"
        )
    evidence = settings.evidence or rules.cites or any(procedure.cites for procedure in procedures)
    setup = replace(
        models.setup(settings, prompts[0]), evidence=evidence, seed=settings.seed, noises=_noises(settings.noise)
    )
    setup, sampling = _seeded(setup, settings, progress)
    if isinstance(settings, DiagnoseSettings):
        procedures = _to_diagnose(procedures, setup, named=bool(settings.conditions))
    require_fit(suite, procedures, setup, settings.model, checked.media)
    if settings.temperature and not all(accepts.takes_temperature for accepts in setup.accepts.values()):
        progress.say("warning: --temperature is not sent to a model that takes none; its server chooses the sampling")
    if any(procedure.condition.sees for procedure in procedures):
        models.roles[setup.viewer].require_video()

    setups = {
        _variant(prompt.name if position else None, repeat): replace(setup, prompt=prompt, repeat=repeat)
        for position, prompt in enumerate(prompts)
        for repeat in range(settings.repeats)
    }
    tasks = [
        Task(item, procedure, checked.media[item.id], each, Purpose.VARIANT if variant else Purpose.HEADLINE, variant)
        for item in suite
        for procedure in procedures
        for variant, each in setups.items()
    ]
    deciding = ("max_audio_seconds", "max_frames", "max_tokens", "temperature", "system")
    decoding = {name: getattr(settings, name) for name in deciding}
    extra_body = {"extra_body": models.identities["model"].get("extra_body")}
    manifest = Manifest(
        suite=suite.path.name,
        suite_digest=suite_digest(suite, checked.media),
        conditions=tuple(procedure.name for procedure in procedures),
        models=models.identities,
        stated_revision=settings.revision,
        settings=decoding
        | {
            "media": _media_signature(procedures, setup),
            "evidence": evidence,
            "repeats": settings.repeats,
            "limit": len(suite) if subset.limited else None,
        }
        | {name: value for name, value in (sampling | extra_body).items() if value is not None}
        | dict(subset.settings)
        | _forms_of_request(suite, setup)
        | ({} if setup.accepts[setup.viewer].takes_temperature else {"temperature": None}),
        prompts={prompt.name: prompt.describe() for prompt in prompts},
        rules=named and rules.name,
        normaliser=settings.normaliser,
        by=settings.by,
        weights=settings.weights,
    )
    wording = f"{prompts[0].name}-{digest_of([prompts[0].english.template, prompts[0].chinese.template])[:8]}"
    binding: dict[str, SettingValues] = {
        "cascade": {},
        **models.identities,
        "decoding": decoding | sampling | {"prompt": wording},
    }
    return Plan(manifest, suite.items, models, tasks, binding)


def _forms_of_request(suite: Suite, setup: Setup) -> dict[str, str]:
    """How tools and dialogues reach the models, where the suite has any."""
    answering = [setup.accepts[role] for role in (Role.LISTENER, Role.READER) if role in setup.accepts]
    forms = {}
    if any(item.tools for item in suite):
        forms["tools"] = "+".join(dict.fromkeys("native" if each.takes_tools else "prompt" for each in answering))
    if any(item.history for item in suite):
        forms["dialogue"] = "+".join(dict.fromkeys("turns" if each.takes_dialogue else "flat" for each in answering))
    return forms


def _seeded(setup: Setup, settings: RunSettings, progress: Progress) -> tuple[Setup, dict[str, int | None]]:
    """With what the folder is bound to. A run that samples records its seed, or that it has none."""
    if not settings.temperature:
        return setup, {}
    given = "seed" in settings.given
    earlier = RunFolder(settings.out).bound_settings().get("decoding") if settings.out else None
    if earlier and earlier.get("temperature") and "seed" not in earlier:
        if given:
            progress.say("warning: an earlier release began this run, so --seed is not sent; for that, use a new --out")
        return setup, {}
    takes = [setup.accepts[role].takes_seed for role in (Role.LISTENER, Role.READER) if role in setup.accepts]
    if given and not all(takes):
        progress.say("warning: --seed is not sent to a model that takes none, so its sampling cannot be repeated")
    sent = given and any(takes)
    return replace(setup, seeds_sampling=sent), {"seed": settings.seed if sent else None}


def prepare_media_on(pool: "ActorPool", suite: Suite, settings: RunSettings, progress: Progress) -> None:
    """Have the cluster fill the cache with all that `plan` would otherwise decode here."""
    procedures, cache = _procedures(suite, settings), Cache.default()
    pictures = any(each.condition.sees for each in procedures)
    channels = any(each.view.splits_channels for each in procedures)
    wanted = preparations(subset_of(suite, settings).items, pictures=pictures, split_channels=channels)
    if needed := [each for each in wanted if each.is_needed(cache)]:
        with progress.stage("Decoding on the Ray cluster", len(needed)) as advance:
            pool.prepare(needed, cache, lambda: advance(False))


def _procedures(suite: Suite, settings: RunSettings) -> list[Procedure]:
    """Those asked for, or else each of av, audio, oracle and asr that the suite and the settings call for."""
    if suite.transcribes:
        return transcribing(settings.conditions)
    names = list(settings.conditions)
    if not names:
        open_rows = [item for item in suite if item.condition is None]
        names += ["av"] if any(item.video for item in open_rows) else []
        names += ["audio"] if any(item.transcript or not item.video for item in open_rows) else []
        names += ["oracle"] if any(item.transcript and item.transcript.turns for item in open_rows) else []
        names += ["asr"] if settings.asr or any(item.asr_transcript for item in open_rows) else []
        named = dict.fromkeys(each.condition for each in (*suite, *suite.condition_rows))
        names += [name for name in named if name and _exists(name)]
    asked = [find_procedure(name) for name in names]
    companions = [find_procedure(name) for procedure in asked for name in procedure.companions]
    return list({procedure.name: procedure for procedure in [*asked, *companions]}.values())


def _to_diagnose(procedures: Sequence[Procedure], setup: Setup, *, named: bool) -> list[Procedure]:
    """A diagnosis starts from the recording as it is. It does without text where the model refuses that."""
    if not {"audio", "av"} & {procedure.name for procedure in procedures}:
        raise InputError("a diagnosis starts from the recording; leave out --conditions, or add audio to them")
    refuses_text = setup.accepts[Role.READER].needs_audio and not named
    return [each for each in procedures if each.condition.hears or not refuses_text]


def _noises(paths: Sequence[Path]) -> tuple[Audio, ...]:
    """The recordings that `--noise` names, singly or by their folder."""
    noises = []
    for given in paths:
        files = sorted(path for path in given.iterdir() if is_media(path)) if given.is_dir() else [given]
        if not given.exists():
            raise InputError(f"--noise {given} does not exist; name a recording or a folder of them")
        if not files:
            raise InputError(f"--noise {given} holds no recordings")
        for path in files:
            try:
                recording = decode(path, Cache.default())
            except Undecodable as error:
                raise InputError(f"--noise {path} {error}") from None
            if recording.warnings:
                raise InputError(f"--noise {path} {recording.warnings[0]}; leave it out")
            noises.append(recording.audio)
    return tuple(noises)


def _media_signature(procedures: Sequence[Procedure], setup: Setup) -> str:
    parts = [PREPROCESSING, *[frames.PREPROCESSING] * any(procedure.condition.sees for procedure in procedures)]
    if modified := [procedure.name for procedure in procedures if procedure.modifiers]:
        parts += [*modified, f"modifiers-{modifier.VERSION}", f"seed-{setup.seed}"]
        parts += [f"noise-{digest_of([noise.digest for noise in setup.noises])[:8]}"] * bool(setup.noises)
    return ",".join(parts)


def _exists(name: str) -> bool:
    """The check reports a row's unknown condition, with its place."""
    try:
        return bool(find_procedure(name))
    except InputError:
        return False


def _variant(prompt: str | None, repeat: int) -> str | None:
    return ", ".join(filter(None, [prompt, f"repeat {repeat + 1}" if repeat else None])) or None
