"""Whether a checkpoint thinks before it answers, and keeping its thoughts marked in what it writes."""

import re
from collections.abc import Sequence
from typing import Any

from otoscope.models.checkpoint import Checkpoint
from otoscope.models.facts import facts_of

_OPEN, _CLOSE = "<think>", "</think>"
_MARKS = {
    _OPEN: re.compile(
        r"<(seed:)?(think|thinking|thought|reasoning)>|\[THINK]|<\|START_THINKING\|>"
        r"|<\|channel\|>analysis<\|message\|>|<\|channel>thought"
    ),
    _CLOSE: re.compile(
        r"</(seed:)?(think|thinking|thought|reasoning)>|\[/THINK]|<\|END_THINKING\|>"
        r"|(<\|start\|>assistant)?<\|channel\|>final<\|message\|>|<channel\|>"
    ),
}
_CALL_MARK = re.compile(
    r"(tool|function).?(call|sep)|</?(function|invoke|parameter|arg_)|python_(tag|start|end)|\[ARGS]", re.I
)
"""Special tokens that say where a tool call is, such as `<tool_call>` and `[TOOL_CALLS]`."""
_PROMPT_TAIL = 8
"""Tokens, enough to hold an opening tag and the space after it."""


def thinks(checkpoint: Checkpoint) -> bool:
    name = checkpoint.title
    # Instruct models often share the template of a sibling that thinks.
    return facts_of("hf", name).thinks or ("instruct" not in name.lower() and _OPEN in checkpoint.chat_template())


def reply_text(tokenizer: Any, prompt: Sequence[int], written: Sequence[int]) -> str:
    """What the model wrote, without control tokens and with its thinking between the tags that scoring knows.

    `skip_special_tokens` would drop the tags too where they are special, and the thoughts would read as the answer.
    The marks of tool calls stay too.
    """
    # mistral-common's tokenizer has a method of this name that only raises.
    added = {} if callable(tokenizer.added_tokens_decoder) else tokenizer.added_tokens_decoder
    special = {*(token.content for token in added.values() if token.special), *tokenizer.all_special_tokens}
    # Some chat templates open the thought themselves, so that a reply cut short would look like an answer.
    opened = _with_plain_tags(tokenizer.decode(prompt[-_PROMPT_TAIL:])).rstrip().endswith(_OPEN)
    return _OPEN * opened + marked_text(tokenizer.decode(written), special)


def marked_text(decoded: str, special: set[str]) -> str:
    text = _with_plain_tags(decoded)
    for token in sorted(special - {_OPEN, _CLOSE}, key=len, reverse=True):
        text = text if _CALL_MARK.search(token) else text.replace(token, "")
    return text.strip()


def _with_plain_tags(text: str) -> str:
    for tag, marks in _MARKS.items():
        text = marks.sub(tag, text)
    return text
