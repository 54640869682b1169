"""Requests with several turns and tools, and a way to send one straight to a back end."""

import asyncio

from otoscope.core.request import Message, MessageRole, Request, Role, Tool, ToolCall
from otoscope.media.wav import open_conforming
from otoscope.models.base import ModelOptions
from otoscope.models.registry import open_model
from support.sound import tone, write_wav

PAY = Tool("bank.pay", "Pays a bill.", '{"type": "object", "properties": {"amount": {"type": "number"}}}')
HANG_UP = Tool("hang_up")


def user(*parts):
    return Message(MessageRole.USER, parts)


def assistant(*said):
    """Texts and calls."""
    calls = tuple(each for each in said if isinstance(each, ToolCall))
    return Message(MessageRole.ASSISTANT, tuple(each for each in said if each not in calls), calls)


def result(text, call_id=None):
    return Message(MessageRole.TOOL, (text,), call_id=call_id)


def pay(amount, call_id=None):
    return ToolCall(PAY.name, f'{{"amount": {amount}}}', call_id)


def clip(folder, hertz, seconds=1.0):
    return open_conforming(write_wav(folder / f"{hertz}.wav", tone(hertz, seconds)))


def asking(*messages, **settings):
    return Request(Role.LISTENER, messages, **settings)


def replies(spec, *requests, **options):
    async def ask():
        model = open_model(spec, ModelOptions(**options))
        try:
            return [await model.reply(request) for request in requests]
        finally:
            await model.close(complete=True)

    return asyncio.run(ask())
