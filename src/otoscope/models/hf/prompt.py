"""A request as the text that a multimodal checkpoint's chat template makes of it."""

from collections.abc import Callable, Sequence
from typing import Any

from jinja2.sandbox import ImmutableSandboxedEnvironment

from otoscope.core.audio import Audio
from otoscope.core.errors import CallFailed
from otoscope.core.request import Part

_QUESTION = "Which word is said?"
_TRIAL = [{"role": "user", "content": [{"type": "audio", "audio": ""}, {"type": "text", "text": _QUESTION}]}]


def chat_prompt(
    apply_template: Callable[..., Any], system: str | None, parts: Sequence[Part], model: str, mark: str | None = None
) -> str:
    """`mark` is for a template that takes only strings: it stands in the text where a clip belongs."""

    def content(some: Sequence[Part]) -> object:
        if mark is None:
            return [_block(part) for part in some]
        return "".join(part if isinstance(part, str) else mark for part in some)

    parts = with_texts_joined(parts)
    messages = [{"role": "system", "content": content([system])}] if system else []
    messages.append({"role": "user", "content": content(parts)})
    prompt: str = apply_template(messages, add_generation_prompt=True, tokenize=False)
    if any(isinstance(text, str) and text.strip() not in prompt for text in (system, *parts)):
        raise CallFailed(f"the chat template of {model} leaves out the system prompt or some of the text")
    return prompt


def places_sound(apply_template: Callable[..., Any], mark: str) -> bool:
    """Whether a template itself puts `mark` where a message has a clip."""
    try:
        return mark in apply_template(_TRIAL, add_generation_prompt=True, tokenize=False)
    except Exception:  # noqa: BLE001 - a template fails in ways of its own on a list where it expects a string
        return False


def drops_text(template: str) -> bool:
    """Whether it leaves out what the user writes. It is rendered here, since transformers takes long to import."""
    try:
        rendered = ImmutableSandboxedEnvironment().from_string(template).render(messages=_TRIAL)
    except Exception:  # noqa: BLE001 - it uses what only transformers provides, and each request is checked anyway
        return False
    return bool(template) and _QUESTION not in rendered


def with_texts_joined(parts: Sequence[Part]) -> list[Part]:
    """Templates put nothing between two texts, so a transcript's last word would run into the question."""
    joined: list[Part] = []
    for part in parts:
        if joined and isinstance(last := joined[-1], str) and isinstance(part, str):
            joined[-1] = f"{last}\n\n{part}"
        else:
            joined.append(part)
    return joined


def _block(part: Part) -> dict[str, str]:
    """Some templates look at `type` and some at the key; none reads the media."""
    if isinstance(part, str):
        return {"type": "text", "text": part}
    kind = "audio" if isinstance(part, Audio) else "video"
    return {"type": kind, kind: ""}
