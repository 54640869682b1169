"""An item and its reply as text, for a model that judges the reply and hears nothing."""

from collections.abc import Iterable

from otoscope.core.item import Item
from otoscope.core.request import MessageRole, Reply, ToolCall
from otoscope.core.transcript import Transcript
from otoscope.scoring.text.thinking import without_thinking

_UNHEARD = "(a recording, of which there is no transcript)"


def conversation(item: Item) -> list[tuple[MessageRole, str]]:
    """The earlier turns, then the recording's transcript and the question. It is the same under every condition."""
    turns = [
        (turn.role, _with_calls(turn.text or _UNHEARD * bool(turn.audio), turn.tool_calls)) for turn in item.history
    ]
    transcript = item.transcript or item.asr_transcript
    said = _lines(transcript) if transcript else _UNHEARD * bool(item.recording)
    return [
        (role, text) for role, text in (*turns, (MessageRole.USER, said), (MessageRole.USER, item.question)) if text
    ]


def reply_words(reply: Reply) -> str:
    """All that the user would get, which leaves out the model's thinking."""
    return _with_calls(without_thinking(reply.text).strip(), reply.tool_calls)


def _lines(transcript: Transcript) -> str:
    named = len({turn.speaker for turn in transcript.turns}) > 1
    return "\n".join(
        f"{turn.speaker}: {turn.text}" if named and turn.speaker else turn.text for turn in transcript.turns
    )


def _with_calls(text: str, calls: Iterable[ToolCall]) -> str:
    return "\n".join(filter(None, [text, *(f"(calls {call.name} with {call.arguments})" for call in calls)]))
