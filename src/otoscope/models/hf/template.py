"""What a checkpoint's chat template can do. It is rendered here, since transformers takes long to import."""

import json
import re
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from typing import Any

from jinja2 import Template
from jinja2.sandbox import ImmutableSandboxedEnvironment

from otoscope.core.request import Capabilities, Message, MessageRole, Request, Role, Tool, ToolCall, one_message
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.hf.prompt import ApplyTemplate, Content, chat_for

_QUESTION = "Which word is said?"
_SOUND = [{"role": "user", "content": [{"type": "audio", "audio": ""}, {"type": "text", "text": _QUESTION}]}]
_ASKED = one_message(_QUESTION)
_DIALOGUE = Request(Role.READER, (*_ASKED, Message(MessageRole.ASSISTANT, ("Rain.",)), *_ASKED))
_SCHEMA = {"type": "object", "properties": {"word": {"type": "string", "description": "A word."}}, "required": ["word"]}
_CALLED = Request(
    Role.READER,
    (
        *_ASKED,
        Message(MessageRole.ASSISTANT, (), (ToolCall("look_up", '{"word": "rain"}'),)),
        Message(MessageRole.TOOL, ("Water that falls.",)),
    ),
    tools=(Tool("look_up", "Gives a word's meaning.", json.dumps(_SCHEMA)),),
)
_READABLE_CALL = re.compile(
    r"""("name":\s*"look_up",\s*"(arguments|parameters)":\s*|look_up(\[CALL_ID]\w+)?\[ARGS]){"word":\s*"rain"}"""
    r"""|look_up\(word=["']rain["']\)"""
)
"""JSON or Python. A model that is taught any other notation would make calls that scoring cannot read."""


def with_template_abilities(accepts: Capabilities, checkpoint: Checkpoint, content: Content) -> Capabilities:
    apply_template = partial(_render, checkpoint)
    called = chat_for(apply_template, _CALLED, content)
    native = called and any(message.tool_calls for message in called.messages)
    return replace(
        accepts,
        takes_dialogue=bool(chat_for(apply_template, _DIALOGUE, content)),
        takes_tools=bool(called and native and _READABLE_CALL.search(called.apply(apply_template))),
    )


def places_sound(apply_template: ApplyTemplate, mark: str) -> bool:
    """Whether a template itself puts `mark` where a message has a clip."""
    try:
        return mark in apply_template(_SOUND, add_generation_prompt=True, tokenize=False)
    except Exception:  # noqa: BLE001 - a template fails in ways of its own on a list where it expects a string
        return False


def drops_text(checkpoint: Checkpoint) -> bool:
    """Whether it leaves out what the user writes."""
    try:
        return bool(checkpoint.chat_template()) and _QUESTION not in _render(checkpoint, _SOUND)
    except Exception:  # noqa: BLE001 - it uses what only transformers provides, and each request is checked anyway
        return False


def _render(checkpoint: Checkpoint, messages: object, tools: object = None, **options: Any) -> str:
    template = _compiled(checkpoint.chat_template("tool_use" if tools else "default"))
    return template.render(messages=messages, tools=tools, bos_token="", eos_token="", **options)


@cache
def _compiled(template: str) -> Template:
    """With what transformers adds to Jinja. `raise_exception` is left undefined, so calling it raises too."""
    jinja = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"])
    jinja.filters["tojson"] = json.dumps
    jinja.globals["strftime_now"] = lambda form: datetime.now().strftime(form)
    return jinja.from_string(re.sub(r"{%[-+]?\s*(end)?generation\s*[-+]?%}", "", template))
