"""Rounds of requests within one context, and what becomes of their requests and replies."""

import asyncio
from dataclasses import replace
from functools import partial

import pytest
from support.server import completion, error

from otoscope import Capabilities, Reply, Request
from otoscope.core.errors import CallFailed
from otoscope.core.request import EventTimes, Message, MessageRole, PinnedVoice, Role, Tool, ToolCall, one_message
from otoscope.models.base import ModelOptions
from otoscope.models.python import as_model
from otoscope.models.registry import open_model
from otoscope.runs.context import RunContext
from otoscope.runs.dispatch import Traffic

CALL = ToolCall("pay", '{"amount": 5}', "call-1")
DIALOGUE = (
    Message(MessageRole.USER, ("Pay five.",)),
    Message(MessageRole.ASSISTANT, (), tool_calls=(CALL,)),
    Message(MessageRole.TOOL, ("paid",), call_id="call-1"),
)


def says(text):
    return Request(Role.READER, one_message(text))


def ask_all(function, requests, *, journal=None, accepts=None, no_cache=False):
    """The replies of a callable, and where they came from."""
    function.revision, function.accepts = "1", accepts or Capabilities()
    with RunContext(concurrency=1, retries=0, no_cache=no_cache) as context:
        context.add({Role.READER: as_model(function, "mine:model")}, journal)
        replies = context.round([partial(context.ask, request) for request in requests])
    return [reply for _, reply in sorted(replies.items())], context.ask.traffic[Role.READER]


@pytest.fixture
def asking():
    """Opens a context whose reader is at a server."""

    def open_context(server):
        context = RunContext(concurrency=1, retries=0)
        context.add({Role.READER: open_model("openai:stand-in", ModelOptions(base_url=server.url))}, journal=None)
        return context

    return open_context


def test_a_second_round_asks_from_what_the_first_showed_over_the_same_connection(serve, asking, monkeypatch):
    server, connections = serve(lambda call: completion(call.text + "!")), []
    accept = server._http.get_request
    monkeypatch.setattr(server._http, "get_request", lambda: connections.append(1) or accept())
    with asking(server) as context:
        first = context.round([partial(context.ask, says("one"))])
        second = context.round([partial(context.ask, says(first[0].text)), partial(context.ask, says("one"))])
    assert (second[0].text, second[1].text) == ("one!!", "one!")
    assert [call.text for call in server.calls] == ["one", "one!"]
    assert len(connections) == 1


def test_a_request_that_one_round_left_unanswered_is_sent_by_the_next():
    begun, may_answer = asyncio.Event(), asyncio.Event()

    async def model(request):
        begun.set()
        await may_answer.wait()
        return "late"

    async def give_up():
        waiting = asyncio.create_task(context.ask(says("one")))
        await begun.wait()
        waiting.cancel()

    with RunContext(concurrency=1, retries=0) as context:
        context.add({Role.READER: as_model(model, "mine:model")}, journal=None)
        context.round([give_up])
        may_answer.set()
        assert context.round([partial(context.ask, says("one"))])[0].text == "late"


def test_after_a_stop_no_round_asks_anything(serve, asking):
    server, begun = serve(lambda call: error(401, "no such key")), []

    async def job():
        begun.append(1)
        return await context.ask(says(str(len(begun))))

    with asking(server) as context:
        assert context.round([job]) == {}
        assert context.round([job]) == {}
    assert "no such key" in context.stopped
    assert len(begun) == len(server.calls) == 1


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"messages": DIALOGUE}, "takes one user message"),
        ({"messages": DIALOGUE[2:]}, "takes one user message"),
        ({"tools": (Tool("pay"),)}, "takes no tools"),
    ],
)
def test_a_model_is_not_sent_what_it_would_flatten_or_drop(change, complaint):
    seen = []
    with pytest.raises(CallFailed, match=f"mine:model {complaint}"):
        ask_all(lambda request: seen.append(request), [replace(says("Pay five."), **change)])
    assert not seen


def test_requests_that_differ_in_any_message_or_tool_are_asked_apart():
    user, assistant, tool = DIALOGUE
    dialogues = [
        DIALOGUE,
        one_message("Pay five.", "paid"),
        (user, assistant, replace(tool, role=MessageRole.USER)),
        (user, assistant, replace(tool, call_id="call-2")),
        (user, replace(assistant, tool_calls=(replace(CALL, arguments="{}"),)), tool),
    ]
    tools = [(), (Tool("pay"),), (Tool("pay", "Pays."),), (Tool("pay", parameters='{"type": "object"}'),)]
    requests = [Request(Role.READER, messages, tools=each) for messages in dialogues for each in tools]
    accepts = Capabilities(takes_dialogue=True, takes_tools=True)
    replies, traffic = ask_all(lambda request: request.text, requests, accepts=accepts)
    assert traffic.sent == len(requests)
    assert {reply.text for reply in replies} == {"Pay five.\n\npaid"}


def test_a_voice_does_not_hide_the_rest_of_a_request_from_its_key():
    voices = (None, PinnedVoice("ann", "1"), PinnedVoice("ann", "2"))
    requests = [replace(says("Hello."), voice=voice, system=system) for voice in voices for system in (None, "Shout.")]
    assert ask_all(lambda request: "Hello.", requests)[1].sent == len(requests)


@pytest.mark.parametrize("voice", [None, PinnedVoice("ann", "1")])
def test_all_of_a_reply_comes_back_from_the_journal_and_from_the_cache(tmp_path, voice):
    whole = Reply("Paid.", latency=1.0, tool_calls=(CALL,), audio=bytes(range(256)), events=EventTimes(0.5), value=0.0)
    ask = partial(ask_all, lambda request: whole, [replace(says("Pay five."), voice=voice)])
    assert ask(journal=tmp_path / "calls.jsonl") == ([whole], Traffic(sent=1))
    assert ask(journal=tmp_path / "calls.jsonl", no_cache=True) == ([whole], Traffic(from_folder=1))
    assert ask() == ([whole], Traffic(from_cache=1))
