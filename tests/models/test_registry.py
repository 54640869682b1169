"""What the registry declares of each back end, and what follows from it."""

from pkgutil import resolve_name

import pytest

from otoscope.core.errors import InputError
from otoscope.models import registry
from otoscope.models.base import ModelOptions


@pytest.mark.parametrize("scheme", registry._BACK_ENDS)
def test_a_back_end_has_a_use_and_each_can_be_imported(scheme):
    back_end = registry.back_end_of(f"{scheme}:name")
    targets = list(filter(None, (back_end.model, back_end.recogniser, back_end.synthesiser)))
    assert targets and all(callable(resolve_name(target)) for target in targets)


@pytest.mark.parametrize(
    ("further", "main", "shared"),
    [
        ("openai:whisper-1", "vllm:a", True),
        ("gemini:a", "gemini:b", True),
        ("plug-in:a", "openai:b", True),
        ("openai:whisper-1", "gemini:a", False),
        ("gemini:a", "openai:b", False),
    ],
)
def test_a_further_model_is_sought_at_the_main_address_only_within_one_protocol(further, main, shared):
    assert registry.shares_address(further, main) is shared


@pytest.mark.parametrize(
    ("opener", "spec", "remedy"),
    [
        (registry.open_model, "whisper:tiny", r"only transcribes.*--model whisper:tiny\+hf:"),
        (
            registry.open_model,
            "piper:amy",
            "names no model.*openai:, vllm:, dashscope:, gemini:, realtime:, gemini-live:, hf:, python:",
        ),
        (registry.open_recogniser, "gemini:a", "names no recogniser.*whisper:, openai:, vllm:, hf:, python:"),
        (registry.open_synthesiser, "piper:amy", "write piper, or openai:NAME for any OpenAI-compatible speech"),
        (registry.open_synthesiser, "openai", "write piper, or openai:NAME"),
        (registry.open_synthesiser, "vllm:a", "write piper, or openai:NAME"),
    ],
)
def test_a_back_end_named_for_a_use_that_it_lacks_is_refused_with_the_choices(opener, spec, remedy):
    with pytest.raises(InputError, match=remedy):
        opener(spec, ModelOptions())
