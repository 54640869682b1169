"""Opening the models that the settings name, and giving each its role."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from otoscope.conditions.prompts import Prompt
from otoscope.conditions.state import Setup
from otoscope.core.errors import InputError
from otoscope.core.request import Role
from otoscope.models.base import BorrowedAddress, Identity, Model, ModelOptions, require
from otoscope.models.facts import facts_of
from otoscope.models.live import LiveModel, live_among
from otoscope.models.registry import (
    NameKind,
    back_end_of,
    has_use,
    open_model,
    open_recogniser,
    shares_address,
    split_cascade,
)
from otoscope.runs.cluster.privacy import import_ray
from otoscope.runs.kept_models import KeptModels, open_once
from otoscope.runs.replicas import Replicas
from otoscope.runs.stated_revision import StatedRevision
from otoscope.settings.evaluation import RunSettings

if TYPE_CHECKING:
    from otoscope.runs.cluster.pool import ActorPool


@dataclass(frozen=True)
class _Local:
    """A model that runs in this process, with what it was opened from."""

    model: Model
    spec: str
    options: ModelOptions
    recogniser: bool


@dataclass(frozen=True)
class RunModels:
    named: dict[str, Model]
    """Under the option that named each, as it was opened."""
    revisions: dict[str, str]
    """Those that the user stated, by the same options."""
    local: Sequence[_Local] = ()
    replicas: int = 1
    """The most that any of its models has."""
    kept: KeptModels | None = None

    @cached_property
    def _revised(self) -> dict[str, Model]:
        # By the model and not by the option, since a cascade's recogniser may be the `asr` conditions' too.
        stated = {}
        for option, text in self.revisions.items():
            model = self.named[option]
            stated[id(model)] = open_once(self.kept, ("revised", id(model)), partial(StatedRevision, model, text))
        return {option: stated.get(id(model), model) for option, model in self.named.items()}

    @property
    def roles(self) -> dict[Role, Model]:
        models = self._revised
        roles = {
            Role.CASCADE_RECOGNISER: models.get("cascade"),
            Role.LISTENER: None if "cascade" in models else models["model"],
            Role.READER: models.get("text_model", models["model"]),
            Role.RECOGNISER: models.get("asr"),
        }
        return {role: model for role, model in roles.items() if model}

    @property
    def identities(self) -> dict[str, Identity]:
        return {option: model.identity() for option, model in self._revised.items()}

    @property
    def identity_notes(self) -> dict[str, str]:
        return {option: model.identity_note for option, model in self.named.items() if model.identity_note}

    def on(self, pool: "ActorPool | None") -> "RunModels":
        """With the local models moved to `pool`. The identities stay, and with them every cache key."""
        if not (pool and self.local):
            return self
        hosted = {
            id(each.model): open_once(
                self.kept,
                ("hosted", id(each.model)),
                partial(pool.host, each.model, each.spec, each.options, recogniser=each.recogniser),
            )
            for each in self.local
        }
        named = {option: hosted.get(id(model), model) for option, model in self.named.items()}
        return replace(self, named=named, local=(), replicas=max(self.replicas, len(pool.placements)))

    def setup(self, settings: RunSettings, prompt: Prompt) -> Setup:
        accepts = {role: model.accepts for role, model in self.roles.items()}
        tested = Role.LISTENER if Role.LISTENER in accepts else Role.READER
        declared = accepts[tested]
        accepts[tested] = replace(
            declared,
            max_clips=min(filter(None, (declared.max_clips, settings.max_clips)), default=None),
            max_frames=min(filter(None, (declared.max_frames, settings.max_frames)), default=None),
            needs_audio=declared.needs_audio or "text_model" in self.identities,
        )
        if settings.tool_calling == "prompt":
            accepts = {role: replace(each, takes_tools=False) for role, each in accepts.items()}
        return Setup(
            accepts, prompt, settings.system, settings.max_tokens, settings.temperature, settings.max_audio_seconds
        )


def open_models(
    settings: RunSettings,
    *,
    hears: bool = False,
    recognises: bool = False,
    transcribes: bool = False,
    asr: str | None = None,
    text_model: str | None = None,
    text_base_url: Sequence[str] = (),
    say: Callable[[str], None] = lambda _: None,
    kept: KeptModels | None = None,
) -> RunModels:
    """`recognises`: some condition needs a recogniser, which is the cascade's own unless `asr` names one."""
    options = ModelOptions(
        timeout=settings.timeout,
        inline_limit=round(settings.inline_limit * 10**6) if settings.inline_limit else None,
        device=settings.device,
    )
    front, name = split_cascade(settings.model)
    revisions = _stated_revisions(settings.revision, {"cascade": front, "model": name})

    local: list[_Local] = []
    replicas = [1]

    def opened(use: str, spec: str, addresses: Sequence[str], options: ModelOptions) -> Model:
        recogniser = use == "recogniser"
        opener = open_recogniser if recogniser else open_model
        first, *others = [replace(options, base_url=address) for address in addresses] or [options]
        model = open_once(kept, (use, spec), partial(opener, spec, first))
        # The user's code runs here whatever its class, unless several addresses show that it is a server's client.
        if model.in_process or (back_end_of(spec).name_kind is NameKind.MODULE and not others):
            local.append(_Local(model, spec, first, recogniser))
            return model
        replicas.append(1 + len(others))
        if not others:
            return model
        return open_once(
            kept, ("replicas", id(model)), lambda: Replicas([model, *(opener(spec, other) for other in others)], say)
        )

    def recogniser(spec: str) -> Model:
        hearing = replace(options, language=settings.language, hotwords=settings.hotwords)
        return opened("recogniser", spec, settings.asr_base_url or _addresses_for(spec, settings), hearing)

    if front and text_model:
        raise InputError("a cascade already answers from text; leave out --text-model")
    if front and transcribes:
        raise InputError(f"in a cascade only the recogniser transcribes; write --model {front}")
    named = {"cascade": recogniser(front)} if front else {}
    tested = name.with_stated_revision() if revisions and isinstance(name, LiveModel) else name
    own = replace(options, given_audio=hears and not front, extra_body=settings.extra_body)
    own = replace(own, language=settings.language, hotwords=settings.hotwords) if transcribes else own
    use = "recogniser" if transcribes and _is_sent_sound_alone(name, settings) else "model"
    named["model"] = opened(use, tested, settings.base_url, own)
    for live in live_among([tested, asr, text_model]):
        if live.warning:
            say(live.warning)
    if text_model and (text_model != name or text_base_url):
        named["text_model"] = opened(
            "text_model", text_model, text_base_url or _addresses_for(text_model, settings), options
        )
    if recognises and (spec := asr or front):
        named["asr"] = named["cascade"] if spec == front else recogniser(spec)
    return RunModels(named, revisions, local, max(replicas), kept)


def _is_sent_sound_alone(spec: str, settings: RunSettings) -> bool:
    """Whether a model that is to transcribe is opened as a recogniser, and not asked in words."""
    scheme, _, name = spec.partition(":")
    if isinstance(spec, LiveModel) or back_end_of(spec).name_kind is NameKind.MODULE:
        return False  # The user's code is opened in one way, and says itself whether it takes text.
    in_words = settings.prompt or settings.system or facts_of(scheme, name).chats
    alone = has_use(spec, "recogniser") and not (in_words and has_use(spec, "model"))
    flags = ("prompt", "system", "extra_body", "temperature", "max_tokens") if alone else ("hotwords",)
    if unused := next((flag.replace("_", "-") for flag in flags if getattr(settings, flag)), None):
        how = "as a recogniser, which gets only the audio" if alone else "in words; put the terms in --system"
        raise InputError(f"--{unused} would have no effect: {spec} is asked {how}")
    return alone


def _stated_revisions(revision: str | None, stages: Mapping[str, str | None]) -> dict[str, str]:
    """`--revision` is of each stage of `--model` whose weights Otoscope cannot read."""
    if revision is None:
        return {}
    unseen = [each for each, spec in stages.items() if spec and back_end_of(spec).name_kind is not NameKind.CHECKPOINT]
    if not unseen:
        raise InputError(
            "--revision is for a server or a function, and local weights have a revision of their own. "
            "Leave it out; to choose one on the hub, write hf:OWNER/REPO@REVISION"
        )
    return dict.fromkeys(unseen, revision)


def open_cascade_recogniser(settings: RunSettings) -> Model:
    """A back end loads its weights at its first request, so the reader that is opened with it costs nothing."""
    return open_models(settings).roles[Role.CASCADE_RECOGNISER]


@contextmanager
def open_executor(settings: RunSettings, say: Callable[[str], None]) -> Iterator["ActorPool | None"]:
    """The Ray actors that the settings ask for, or `None` for this process."""
    if settings.executor == "local":
        if settings.ray_address or settings.replicas:
            raise InputError("--ray-address and --replicas are settings of Ray; add --executor ray")
        yield None
        return
    if ":" in settings.device:
        raise InputError(f"Ray gives each replica its GPU; write --device cuda for {settings.device}")
    require("--executor ray", "ray", extra="ray")
    import_ray()
    from otoscope.runs.cluster.pool import open_pool

    use_gpus = settings.device in ("auto", "cuda")
    with open_pool(settings.ray_address, settings.replicas, use_gpus=use_gpus, say=say) as pool:
        yield pool


def address_for(spec: str, settings: RunSettings) -> str | None:
    """For a model that is not spread over replicas, as the judge is not."""
    return next(iter(_addresses_for(spec, settings)), None)


def _addresses_for(spec: str, settings: RunSettings) -> Sequence[str]:
    """For a further model that has none of its own."""
    main = split_cascade(settings.model)[1]
    if spec.partition(":")[0] == main.partition(":")[0]:
        return settings.base_url
    return tuple(map(BorrowedAddress, settings.base_url)) if shares_address(spec, main) else ()
