"""Fitting a request to a model's habits: the order of its parts, and the tokens that its thinking takes."""

import re
from contextlib import suppress
from dataclasses import replace

from otoscope.core.errors import TooLong
from otoscope.core.request import Ask, Capabilities, Finish, Reply, Request, one_message
from otoscope.scoring.text.thinking import has_thinking

THINKING_BUDGET = 8192
_EXTRA_TOKENS = (THINKING_BUDGET, 2048, 512)
"""The smaller ones are for a model whose context cannot hold the first."""
_UNMARKED_THOUGHT = re.compile(r"\W*(here.s (a|my) )?thinking process", re.I)
"""Where the chat template opens the tag and the server parses none, only the first words show it."""


async def ask_fitted(
    ask: Ask, request: Request, accepts: Capabilities, *, fixed_budget: bool = False
) -> tuple[Request, Reply]:
    """The request as it was sent in the end, and its reply. `fixed_budget` says that the user set `max_tokens`.

    A model that is not known to think, and runs out of tokens because it did, is asked again with room for that.
    """
    request = _text_first(request) if accepts.text_first else request
    reply = await ask(request)
    if not (fixed_budget or accepts.thinks) and _ran_out_thinking(reply):
        for extra in _EXTRA_TOKENS:
            with suppress(TooLong):
                roomier = replace(request, max_tokens=request.max_tokens + extra)
                return roomier, await ask(roomier)
    return request, reply


def _text_first(request: Request) -> Request:
    """Voice samples already follow their labels, and stay where they are."""
    *before, last = request.parts
    if request.is_dialogue or not before or isinstance(before[0], str) or not isinstance(last, str):
        return request
    return replace(request, messages=one_message(last, *before))


def _ran_out_thinking(reply: Reply) -> bool:
    if reply.finish is not Finish.LENGTH:
        return False
    # Tokens that were spent and show nowhere went on thinking that the server hides.
    apart = reply.thinking or reply.usage.thinking_tokens or not reply.text.strip()
    return bool(apart or has_thinking(reply.text) or _UNMARKED_THOUGHT.match(reply.text))
