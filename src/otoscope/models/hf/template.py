"""What a checkpoint's chat template can do. It is rendered here, since transformers takes long to import."""

import json
import re
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from typing import Any

from jinja2 import Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from rapidfuzz.distance import Prefix

from otoscope.core.request import Capabilities, Message, MessageRole, Reply, Request, Role, Tool, ToolCall, one_message
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.hf.prompt import ApplyTemplate, Content, chat_for
from otoscope.scoring.structured.read_calls import Call, read_calls

_QUESTION, _RESULT = "Which word is said?", "Water that falls."
_SOUND = [{"role": "user", "content": [{"type": "audio", "audio": ""}, {"type": "text", "text": _QUESTION}]}]
_ASKED = one_message(_QUESTION)
_DIALOGUE = Request(Role.READER, (*_ASKED, Message(MessageRole.ASSISTANT, ("Rain.",)), *_ASKED))
_SCHEMA = {"type": "object", "properties": {"word": {"type": "string", "description": "A word."}}, "required": ["word"]}
_CALLED = Request(
    Role.READER,
    (
        *_ASKED,
        Message(MessageRole.ASSISTANT, (), (ToolCall("look_up", '{"word": "rain"}'),)),
        Message(MessageRole.TOOL, (_RESULT,)),
    ),
    tools=(Tool("look_up", "Gives a word's meaning.", json.dumps(_SCHEMA)),),
)


def with_template_abilities(accepts: Capabilities, checkpoint: Checkpoint, content: Content) -> Capabilities:
    apply_template = partial(_render, checkpoint)
    takes_dialogue = bool(chat_for(apply_template, _DIALOGUE, content))
    return replace(accepts, takes_dialogue=takes_dialogue, takes_tools=_takes_tools(apply_template, content))


def _takes_tools(apply_template: ApplyTemplate, content: Content) -> bool:
    """It must write the tools, and calls in a notation that scoring reads, since the model will write them so."""
    chat = chat_for(apply_template, _CALLED, content)
    if not (chat and any(message.tool_calls for message in chat.messages)):
        return False
    try:
        asked, called = replace(chat, messages=_ASKED).apply(apply_template), chat.apply(apply_template)
        written = called[Prefix.similarity(asked, called) :].partition(_RESULT)[0]
        return read_calls(Reply(written), _CALLED.tools) == [Call("look_up", {"word": "rain"})]
    except (ValueError, TemplateError):
        return False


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
