"""From a name such as `openai:gpt-audio` to its back end."""

import re
from collections.abc import Callable, Mapping
from importlib.metadata import EntryPoint, entry_points

from otoscope.core.errors import InputError
from otoscope.models.base import Model, ModelOptions

# A built-in back end is a plug-in like any other: a callable of (name, options), imported on first use.
_MODELS = {
    "openai": "otoscope.models.openai.hosted:OpenAIChat",
    "vllm": "otoscope.models.openai.vllm:VllmChat",
    "dashscope": "otoscope.models.openai.dashscope:DashScopeChat",
    "gemini": "otoscope.models.gemini.model:Gemini",
    "hf": "otoscope.models.hf.loader:open_hf",
    "python": "otoscope.models.python:import_model",
}
_RECOGNISERS = {
    "whisper": "otoscope.models.asr.whisper:Whisper",
    "openai": "otoscope.models.asr.endpoint:open_openai",
    "vllm": "otoscope.models.asr.endpoint:open_vllm",
    "python": "otoscope.models.python:import_model",
}
_MODEL_GROUP, _RECOGNISER_GROUP = "otoscope.models", "otoscope.recognisers"


def split_cascade(spec: str) -> tuple[str | None, str]:
    """The recogniser, if there is one, and the model.

    >>> split_cascade("whisper:openai/whisper-base+hf:google/flan-t5-base")
    ('whisper:openai/whisper-base', 'hf:google/flan-t5-base')
    """
    *recognisers, model = re.split(r"\+(?=[a-z][\w-]*:)", spec.strip())
    if len(recognisers) > 1:
        raise InputError(f"'{spec}' has more than two stages; a cascade is RECOGNISER+MODEL")
    return (recognisers[0] if recognisers else None), model


def open_model(spec: str, options: ModelOptions) -> Model:
    if spec.startswith("whisper:"):
        raise InputError(
            f"{spec} only transcribes. To answer questions, put a text model behind it: "
            f"--model {spec}+hf:google/flan-t5-base"
        )
    return _open(spec, options, _MODELS, _MODEL_GROUP, "model")


def open_recogniser(spec: str, options: ModelOptions) -> Model:
    return _open(spec, options, _RECOGNISERS, _RECOGNISER_GROUP, "recogniser")


def _open(spec: str, options: ModelOptions, built_in: Mapping[str, str], group: str, noun: str) -> Model:
    from otoscope.models.python import as_model

    scheme, _, name = spec.partition(":")
    points = {scheme: EntryPoint(scheme, target, group) for scheme, target in built_in.items()}
    if scheme not in points or not name:
        points = {point.name: point for point in entry_points(group=group)} | points
    if scheme not in points or not name:
        known = ", ".join(f"{scheme}:" for scheme in points)
        raise InputError(f"'{spec}' names no {noun}. Write BACKEND:NAME, beginning with one of {known}")
    try:
        factory: Callable[[str, ModelOptions], object] = points[scheme].load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"the {scheme}: back end cannot be imported ({error}); install it again") from error
    return as_model(factory(name, options), spec)
