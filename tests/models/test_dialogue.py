"""Reshaping turns and tools' names for the rules of servers."""

import pytest
from support.dialogues import asking, assistant, pay, result, user

from otoscope.core.request import Reply, Tool, ToolCall
from otoscope.models.dialogue import OPENING, alternating, with_calls_paired
from otoscope.models.tools import ToolNames

ONE, TWO = "call00001", "call00002"
BOTH = assistant(pay(1, ONE), pay(2, TWO))


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ([assistant(pay(1), pay(2)), result("a"), result("b")], [BOTH, result("a", ONE), result("b", TWO)]),
        (
            [assistant(pay(1, "x")), assistant(pay(2, "y")), result("b", "y"), result("a", "x")],
            [BOTH, result("a", ONE), result("b", TWO)],
        ),
        ([assistant(pay(1, "x"), pay(2, "y")), result("b", "y")], [BOTH, result("{}", ONE), result("b", TWO)]),
        (
            [assistant(pay(1, "x")), result("a", "x"), assistant(pay(2, "x")), result("b")],
            [assistant(pay(1, ONE)), result("a", ONE), assistant(pay(2, TWO)), result("b", TWO)],
        ),
        ([assistant(pay(1)), user("Well?")], [assistant(pay(1, ONE)), result("{}", ONE), user("Well?")]),
        ([assistant("Hello."), result("a", "x")], [assistant("Hello."), user("Result of the tool call: a")]),
        ([user("And?"), assistant("One."), assistant("Two.")], [user("And?"), assistant("One."), assistant("Two.")]),
    ],
)
def test_every_call_is_followed_by_its_own_result(given, sent):
    assert with_calls_paired([user("Pay."), *given]) == [user("Pay."), *sent]


def test_alternating_turns_lose_nothing():
    turns = [assistant("Hello."), user("One."), user("Two.")]
    assert alternating(turns) == [OPENING, assistant("Hello."), user("One.", "Two.")]


def test_refused_names_get_stand_ins_that_differ_and_come_back():
    own = ["a.b", "a_b", "a b", "3d", "转账", "查询", "x" * 70, "x" * 71]
    request = asking(user("Go."), assistant(ToolCall("a.b")), tools=tuple(map(Tool, own)))
    names = ToolNames(request)
    outgoing = names.outgoing(request)
    sent = [tool.name for tool in outgoing.tools]
    assert sent == ["a_b_2", "a_b", "a_b_3", "_3d", "__", "___2", "x" * 64, "x" * 62 + "_2"]
    assert outgoing.messages[1].tool_calls == (ToolCall("a_b_2"),)
    reply = names.incoming(Reply(tool_calls=tuple(map(ToolCall, [*sent, "made.up"]))))
    assert [call.name for call in reply.tool_calls] == [*own, "made.up"]
