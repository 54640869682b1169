"""From a name such as `openai:gpt-audio` to its back end."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

from otoscope.core.errors import InputError
from otoscope.models.base import Model, ModelOptions
from otoscope.models.live import LiveModel
from otoscope.models.python import as_model

if TYPE_CHECKING:
    from otoscope.models.tts.base import Synthesiser


class NameKind(Enum):
    """What follows the colon, and so what a cluster's node is sent to open the same model."""

    SERVED_MODEL = auto()
    """A model that a server knows by that name."""
    CHECKPOINT = auto()
    """A folder of weights, or a Hugging Face repository. Such a back end has no use for an address."""
    MODULE = auto()
    """The user's code, as MODULE:OBJECT."""
    NOTHING = auto()


@dataclass(frozen=True, kw_only=True)
class BackEnd:
    """What must be known of a back end before it is imported.

    For each use that it has, it names a callable of (name, options), as a plug-in's entry point does.
    """

    model: str | None = None
    recogniser: str | None = None
    synthesiser: str | None = None
    name_kind: NameKind = NameKind.SERVED_MODEL
    protocol: str = "OpenAI"
    """Back ends of one protocol can be served at one address. See `shares_address`."""
    streams: bool = False
    """It sends audio at the pace of speech and times what comes back, so this process must do nothing else."""


_BACK_ENDS = {
    "whisper": BackEnd(recogniser="otoscope.models.asr.whisper:Whisper", name_kind=NameKind.CHECKPOINT),
    "piper": BackEnd(synthesiser="otoscope.models.tts.piper:Piper", name_kind=NameKind.NOTHING),
    "openai": BackEnd(
        model="otoscope.models.openai.hosted:OpenAIChat",
        recogniser="otoscope.models.asr.endpoint:open_openai",
        synthesiser="otoscope.models.tts.endpoint:SpeechEndpoint",
    ),
    "vllm": BackEnd(model="otoscope.models.openai.vllm:VllmChat", recogniser="otoscope.models.asr.endpoint:open_vllm"),
    "dashscope": BackEnd(model="otoscope.models.openai.dashscope:DashScopeChat"),
    "gemini": BackEnd(model="otoscope.models.gemini.model:Gemini", protocol="Gemini"),
    "realtime": BackEnd(model="otoscope.models.realtime.model:Realtime", streams=True),
    "gemini-live": BackEnd(model="otoscope.models.gemini_live.model:GeminiLive", protocol="Gemini", streams=True),
    "hf": BackEnd(
        model="otoscope.models.hf.loader:open_hf",
        recogniser="otoscope.models.hf.loader:open_hf_recogniser",
        name_kind=NameKind.CHECKPOINT,
    ),
    "python": BackEnd(
        model="otoscope.models.python:import_model",
        recogniser="otoscope.models.python:import_model",
        name_kind=NameKind.MODULE,
    ),
}


def back_end_of(spec: str) -> BackEnd:
    """A plug-in has the defaults."""
    return _BACK_ENDS.get(spec.partition(":")[0], BackEnd())


def has_use(spec: str, use: Literal["model", "recogniser"]) -> bool:
    scheme = spec.partition(":")[0]
    if scheme in _BACK_ENDS:
        return bool(getattr(_BACK_ENDS[scheme], use))
    return scheme in entry_points(group=f"otoscope.{use}s").names


def only_transcribes(spec: str) -> bool:
    back_end = back_end_of(spec)
    return bool(back_end.recogniser and not back_end.model)


def shares_address(further: str, main: str) -> bool:
    """Whether a further model, given no address of its own, is sought at the one that the user gave the main model.

    Otherwise it would fall back to its public service, and send private recordings there. So the address is shared
    unless the two speak different protocols.
    """
    back_end = back_end_of(further)
    return back_end.name_kind is NameKind.CHECKPOINT or back_end.protocol == back_end_of(main).protocol


def split_cascade(spec: str) -> tuple[str | None, str]:
    """The recogniser, if there is one, and the model.

    >>> split_cascade("whisper:openai/whisper-base+hf:google/flan-t5-base")
    ('whisper:openai/whisper-base', 'hf:google/flan-t5-base')
    """
    if isinstance(spec, LiveModel):
        return None, spec
    *recognisers, model = re.split(r"\+(?=[a-z][\w-]*:)", spec.strip())
    if len(recognisers) > 1:
        raise InputError(f"'{spec}' has more than two stages; a cascade is RECOGNISER+MODEL")
    return (recognisers[0] if recognisers else None), model


def open_model(spec: str, options: ModelOptions) -> Model:
    if only_transcribes(spec):
        raise InputError(
            f"{spec} only transcribes. To answer questions, put a text model behind it: "
            f"--model {spec}+hf:google/flan-t5-base"
        )
    # Opening a checkpoint may download it.
    if not (options.extra_body and back_end_of(spec).name_kind is NameKind.CHECKPOINT):
        model = _open(spec, options, "model")
        if model.takes_extra_body or not options.extra_body:
            return model
    raise InputError(
        f"{spec} cannot use --extra-body, which adds to a server's request; "
        "leave it out, or move it to the [[model]] tables of the models that can"
    )


def open_recogniser(spec: str, options: ModelOptions) -> Model:
    return _open(spec, options, "recogniser")


def open_synthesiser(spec: str, options: ModelOptions) -> "Synthesiser":
    back_end, name = back_end_of(spec), spec.partition(":")[2]
    if not back_end.synthesiser or bool(name) == (back_end.name_kind is NameKind.NOTHING):
        forms = (
            scheme
            if each.name_kind is NameKind.NOTHING
            else f"{scheme}:NAME for any {each.protocol}-compatible speech endpoint"
            for scheme, each in _BACK_ENDS.items()
            if each.synthesiser
        )
        raise InputError(f"--tts {spec}: write {', or '.join(forms)}")
    synthesiser: Synthesiser = resolve_name(back_end.synthesiser)(name, options)
    return synthesiser


def _open(spec: str, options: ModelOptions, use: Literal["model", "recogniser"]) -> Model:
    if isinstance(spec, LiveModel):
        return spec.open(options.timeout)
    scheme, _, name = spec.partition(":")
    group = f"otoscope.{use}s"
    targets = {scheme: getattr(back_end, use) for scheme, back_end in _BACK_ENDS.items()}
    points = {scheme: EntryPoint(scheme, target, group) for scheme, target in targets.items() if target}
    if scheme not in points or not name:
        points = {point.name: point for point in entry_points(group=group)} | points
    if scheme not in points or not name:
        known = ", ".join(f"{scheme}:" for scheme in points)
        raise InputError(f"'{spec}' names no {use}. Write BACKEND:NAME, beginning with one of {known}")
    try:
        factory: Callable[[str, ModelOptions], object] = points[scheme].load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"the {scheme}: back end cannot be imported ({error}); install it again") from error
    return as_model(factory(name, options), spec, options.timeout)
