"""A user's function that opts in to dialogues and tools."""

import numpy as np
import pytest
from support.dialogues import PAY, asking, assistant, pay, replies, result, user

import otoscope
from otoscope.core.errors import CallFailed
from otoscope.models.live import LiveModel

REQUEST = asking(user("Pay."), assistant(pay(1, "x")), result("Which?", "x"), tools=(PAY,))


def test_it_reads_the_turns_and_tools_and_may_give_arguments_as_a_dict():
    def agent(request):
        arguments = {"to": "张伟", "amount": np.int64(5), "roles": [message.role for message in request.messages]}
        return otoscope.Reply(
            tool_calls=[otoscope.ToolCall(request.tools[0].name, arguments), otoscope.ToolCall("f", "{")]
        )

    agent.accepts = otoscope.Capabilities(takes_dialogue=True, takes_tools=True)
    [reply] = replies(LiveModel(agent), REQUEST)
    written = '{"to": "张伟", "amount": 5, "roles": ["user", "assistant", "tool"]}'
    assert reply.tool_calls == (otoscope.ToolCall("bank.pay", written), otoscope.ToolCall("f", "{"))


def test_calls_of_another_type_are_refused_by_name():
    with pytest.raises(CallFailed, match=r"must be an otoscope\.ToolCall"):
        replies(LiveModel(lambda request: otoscope.Reply(tool_calls=[{"name": "f"}])), REQUEST)
