"""Opening the models that the settings name, and giving each its role."""

from dataclasses import dataclass, replace

from otoscope.api.settings import RunSettings
from otoscope.conditions.prompts import Prompt
from otoscope.conditions.sitting import Setup
from otoscope.core.errors import InputError
from otoscope.core.request import Role
from otoscope.models.base import Identity, Model, ModelOptions
from otoscope.models.registry import open_model, open_recogniser, split_cascade


@dataclass(frozen=True)
class Cast:
    roles: dict[Role, Model]
    identities: dict[str, Identity]
    """Under the option that named each model."""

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
        return Setup(
            accepts, prompt, settings.system, settings.max_tokens, settings.temperature, settings.max_audio_seconds
        )


def open_cast(
    settings: RunSettings,
    *,
    recognises: bool = False,
    asr: str | None = None,
    text_model: str | None = None,
    text_base_url: str | None = None,
) -> Cast:
    """`recognises`: some condition needs a recogniser, which is the cascade's own unless `asr` names one."""
    options = ModelOptions(
        base_url=settings.base_url,
        timeout=settings.timeout,
        inline_limit=round(settings.inline_limit * 10**6) if settings.inline_limit else None,
        device=settings.device,
        precision=settings.precision,
    )
    front, name = split_cascade(settings.model)

    def recogniser(spec: str) -> Model:
        address = address_for(spec, settings.asr_base_url, settings)
        return open_recogniser(
            spec, replace(options, base_url=address, language=settings.language, hotwords=settings.hotwords)
        )

    if front and text_model:
        raise InputError("a cascade already answers from text; leave out --text-model")
    named = {"cascade": recogniser(front)} if front else {}
    named["model"] = open_model(name, options)
    if text_model and (text_model, text_base_url) != (name, None):
        address = address_for(text_model, text_base_url, settings)
        named["text_model"] = open_model(text_model, replace(options, base_url=address))
    if recognises and (spec := asr or front):
        named["asr"] = named["cascade"] if spec == front else recogniser(spec)
    roles = {
        Role.CASCADE_RECOGNISER: named.get("cascade"),
        Role.LISTENER: None if front else named["model"],
        Role.READER: named.get("text_model", named["model"]),
        Role.RECOGNISER: named.get("asr"),
    }
    return Cast(
        {role: model for role, model in roles.items() if model},
        {option: model.identity() for option, model in named.items()},
    )


def address_for(spec: str, own: str | None, settings: RunSettings) -> str | None:
    """Without an address of its own, a further model stays on the server that the user named.

    Falling back to a public service would send it private recordings. Gemini's protocol is no other's.
    """
    same_protocol = spec.startswith("gemini:") == split_cascade(settings.model)[1].startswith("gemini:")
    return own or (settings.base_url if same_protocol else None)
