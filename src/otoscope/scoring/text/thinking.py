"""Taking a model's thinking out of its reply."""

import re

_NAMES = "think|thinking|thought|reasoning"
_TAG = re.compile(f"<(/?)(?:{_NAMES})>", re.I)


def without_thinking(text: str) -> str:
    """What is left outside the thinking. A block that never closes runs to the end."""
    kept: list[str] = []
    position, inside = 0, False
    for tag in _TAG.finditer(text):
        if tag[1] and not inside:
            # Chat templates put the opening tag in the prompt, so everything so far was thinking.
            kept.clear()
        elif not inside:
            kept.append(text[position : tag.start()])
        position, inside = tag.end(), not tag[1]
    if not inside:
        kept.append(text[position:])
    return "\n".join(kept)
