"""Dialogues and tool calls on the chat back ends, against their strict stand-ins."""

import pytest
from support.dialects import DashScopeServer, VllmServer, delta, stream
from support.dialogues import HANG_UP, PAY, asking, assistant, clip, pay, replies, result, user
from support.gemini_server import GeminiServer, generated
from support.server import Calls, ChatServer, completion, error
from support.sound import pitch

from otoscope.core.errors import CallFailed, RunStopped, TooLong
from otoscope.core.request import Finish
from otoscope.models.base import ModelOptions
from otoscope.models.registry import open_model
from otoscope.models.tools import json_object

SERVERS = {"openai": ChatServer, "vllm": VllmServer, "dashscope": DashScopeServer, "gemini": GeminiServer}
TO_PAY = asking(user("Pay five."), tools=(PAY, HANG_UP))


@pytest.fixture
def ask(serve):
    def send(scheme, answer, request=TO_PAY, **options):
        server = serve(answer if callable(answer) else lambda call: answer, kind=SERVERS[scheme])
        [reply] = replies(f"{scheme}:stand-in", request, base_url=server.url, **options)
        return reply, server.calls[-1]

    return send


def made(reply):
    return [(call.name, call.arguments) for call in reply.tool_calls]


def heard(call):
    return [(role, [p if isinstance(p, str | tuple) else pitch(p) for p in parts]) for role, parts in call.turns]


@pytest.mark.parametrize("scheme", SERVERS)
def test_a_dialogue_arrives_turn_by_turn_and_its_calls_come_back(ask, scheme, tmp_path):
    turns = [user(clip(tmp_path, 200)), assistant(pay(1), pay(2)), result('{"ok": 1}'), result('{"ok": 2}')]
    request = asking(*turns, assistant("Paid."), user(clip(tmp_path, 300), "Go on."), tools=TO_PAY.tools, system="Hi")
    reply, call = ask(scheme, Calls([("bank_pay", {"amount": 5}), ("hang_up", {})]), request)
    assert call.tools == ["bank_pay", "hang_up"]
    assert heard(call) == [
        ("user", [200]),
        ("assistant", [("bank_pay", {"amount": 1}), ("bank_pay", {"amount": 2})]),
        ("tool", ['{"ok": 1}']),
        ("tool", ['{"ok": 2}']),
        ("assistant", ["Paid."]),
        ("user", [300, "Go on."]),
    ]
    assert made(reply) == [("bank.pay", '{"amount": 5}'), ("hang_up", "{}")]
    assert (reply.text, reply.finish, reply.warning, reply.is_empty) == ("", Finish.STOP, None, False)


@pytest.mark.parametrize("scheme", SERVERS)
def test_an_untidy_history_is_accepted(ask, scheme):
    turns = [assistant(pay(1)), user("One."), user("Two."), result("late"), assistant("Wait."), assistant(pay(2))]
    _, call = ask(scheme, "Done.", asking(*turns, result("paid"), tools=(PAY,)))
    assert all(words in call.text for words in ("One.", "Two.", "late", "Wait.", "paid"))


@pytest.mark.parametrize("scheme", SERVERS)
def test_earlier_calls_are_text_where_no_tools_are_sent(ask, scheme):
    _, call = ask(scheme, "Done.", asking(user("Pay."), assistant(pay(1)), result("paid")))
    assert [role for role, _ in call.turns] == ["user", "assistant", "user"] and '{"amount": 1}' in call.text


@pytest.mark.parametrize(("scheme", "transport"), [("vllm", "flac"), ("gemini", "upload"), ("openai", None)])
def test_the_size_limit_counts_the_sound_of_every_turn(ask, scheme, transport, tmp_path, monkeypatch):
    monkeypatch.setattr(GeminiServer, "_describe", _ready(GeminiServer._describe))
    request = asking(user(clip(tmp_path, 200)), assistant("And?"), user(clip(tmp_path, 300)))
    if not transport:
        with pytest.raises(TooLong):
            ask(scheme, "Done.", request, inline_limit=60_000)
        return
    reply, call = ask(scheme, "Done.", request, inline_limit=60_000)
    assert reply.transport == transport and heard(call) == [("user", [200]), ("assistant", ["And?"]), ("user", [300])]


def _ready(describe):
    return lambda server, name: describe(server, name) | {"state": "ACTIVE"}


@pytest.mark.parametrize("scheme", ["openai", "dashscope"])
def test_malformed_arguments_are_kept_as_written(ask, scheme):
    reply, _ = ask(scheme, Calls([("bank_pay", '{"amount": five'), ("hang_up", "")], "Paying."))
    assert reply.text == "Paying." and made(reply) == [("bank.pay", '{"amount": five'), ("hang_up", "{}")]


def test_streamed_calls_are_joined_whether_they_interleave_or_have_no_index(ask):
    def piece(arguments, name=None, **which):
        return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **which}])

    interleaved = [
        piece('{"a"', "f", index=0),
        piece("{", "g", index=1),
        piece(": 1}", "f", index=0),
        piece("}", index=1),
    ]
    unnumbered = [piece({"a": 1}, "f", id="x"), piece("{", "g", id="y"), piece("}")]
    for pieces in (interleaved, unnumbered):
        reply, _ = ask("dashscope", stream(*pieces, delta(finish="tool_calls")))
        assert made(reply) == [("f", '{"a": 1}'), ("g", "{}")]


@pytest.mark.parametrize(
    ("scheme", "response", "finish"),
    [
        ("gemini", generated(finish="MALFORMED_FUNCTION_CALL"), Finish.STOP),
        ("gemini", generated("Paying.", finish="UNEXPECTED_TOOL_CALL"), Finish.STOP),
        ("gemini", generated(finish="MALFORMED_FUNCTION_CALL", candidatesTokenCount=64), Finish.LENGTH),
        ("openai", completion("", "MALFORMED_FUNCTION_CALL"), Finish.STOP),
        ("openai", error(400, "Failed to call a function", "tool_use_failed"), Finish.STOP),
        ("openai", error(500, "error parsing tool call: raw='{'"), Finish.STOP),
    ],
)
def test_a_call_that_the_server_could_not_parse_is_not_taken_for_no_call(ask, scheme, response, finish):
    reply, _ = ask(scheme, response)
    assert reply.finish is finish and [json_object(call.arguments) for call in reply.tool_calls] == [None]


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        (400, "registry.ollama.ai/library/gemma3:latest does not support tools"),
        (500, "tools param requires --jinja flag"),
        (404, "No endpoints found that support tool use"),
        (400, "Function calling is not enabled for models/gemma-3-27b-it"),
        (400, "Unsupported parameter: 'tools' is not supported with this model"),
    ],
)
def test_a_server_that_refuses_tools_stops_the_run_with_the_remedy(ask, status, words):
    with pytest.raises(RunStopped, match="--tool-calling prompt"):
        ask("vllm", error(status, words))


def test_a_fault_in_one_tool_fails_only_its_request(ask):
    with pytest.raises(CallFailed):
        ask("openai", error(400, "Unknown parameter: 'tools[0].function.x' is not supported"))


def test_a_template_that_wants_turns_to_alternate_is_sent_them_so(ask):
    def answer(call):
        alternates = [role for role, _ in call.turns] == ["user", "assistant", "user"]
        return "Done." if alternates else error(400, "Conversation roles must alternate user/assistant/...")

    reply, call = ask("vllm", answer, asking(assistant("Hello."), user("One."), user("Two.")))
    assert reply.text == "Done." and call.turns[1:] == [("assistant", ["Hello."]), ("user", ["One.\n\nTwo."])]


def test_tools_in_the_extra_body_do_not_replace_the_items(ask):
    own = {"type": "function", "function": {"name": "own", "parameters": {"type": "object", "properties": {}}}}
    assert ask("openai", "Done.", extra_body={"tools": [own]})[1].tools == ["bank_pay", "hang_up", "own"]


@pytest.mark.parametrize(
    ("spec", "dialogue", "tools"),
    [
        ("vllm:Qwen/Qwen3-Omni-30B-A3B-Instruct", True, True),
        ("vllm:Qwen/Qwen2.5-Omni-7B", True, False),
        ("vllm:nvidia/audio-flamingo-3-hf", False, False),
        ("dashscope:qwen-omni-turbo", True, False),
        ("gemini:gemini-3.7-flash", True, True),
    ],
)
def test_what_named_models_take(spec, dialogue, tools):
    accepts = open_model(spec, ModelOptions(base_url="http://127.0.0.1:9/v1")).accepts
    assert (accepts.takes_dialogue, accepts.takes_tools) == (dialogue, tools)
