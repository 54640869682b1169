"""A request as the text that a multimodal checkpoint's chat template makes of it."""

from collections.abc import Callable, Sequence
from typing import Any

from otoscope.core.audio import Audio
from otoscope.core.errors import CallFailed
from otoscope.core.request import Part


def chat_prompt(apply_template: Callable[..., Any], system: str | None, parts: Sequence[Part], model: str) -> str:
    parts = _with_texts_joined(parts)
    messages = [{"role": "system", "content": [_block(system)]}] if system else []
    messages.append({"role": "user", "content": [_block(part) for part in parts]})
    prompt: str = apply_template(messages, add_generation_prompt=True, tokenize=False)
    if any(isinstance(text, str) and text.strip() not in prompt for text in (system, *parts)):
        raise CallFailed(f"the chat template of {model} leaves out the system prompt or some of the text")
    return prompt


def _with_texts_joined(parts: Sequence[Part]) -> list[Part]:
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
