"""What a reviewer can do to the turns of a transcript."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from otoscope.core.errors import InputError
from otoscope.core.language import HAN
from otoscope.review.state.form import PageInput, Time
from otoscope.suites.corrections import StoredTurn, Turns

_Words = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]
_Name = Annotated[_Words, StringConstraints(max_length=80)]
_NEW_TURN = 2.0
"""Seconds that an added turn lasts at most, until its end is set."""
_UNSPACED = re.compile(rf"[{HAN}\u0e00-\u0eff\u3000-\u30ff\uff00-\uffef]{{2}}")


class _OfTurn(PageInput):
    at: int = Field(ge=0)

    def apply(self, turns: Turns) -> Turns:
        if self.at >= len(turns):
            raise InputError("there is no such turn; reload the page")
        return turns[: self.at] + self.changed(turns[self.at], turns[self.at + 1 :])

    def changed(self, turn: StoredTurn, later: Turns) -> Turns:
        raise NotImplementedError


class Reword(_OfTurn):
    """Without words the turn is removed."""

    action: Literal["words"]
    text: _Words

    def changed(self, turn: StoredTurn, later: Turns) -> Turns:
        return (turn.model_copy(update={"text": self.text}), *later) if self.text else later


class Assign(_OfTurn):
    action: Literal["speaker"]
    speaker: _Name

    def changed(self, turn: StoredTurn, later: Turns) -> Turns:
        return turn.model_copy(update={"speaker": self.speaker or None, "doubtful": False}), *later


class Confirm(_OfTurn):
    action: Literal["confirm"]

    def changed(self, turn: StoredTurn, later: Turns) -> Turns:
        return turn.model_copy(update={"doubtful": False}), *later


class Split(_OfTurn):
    """The time is divided as if the words were spoken at an even pace. A doubt holds for both parts."""

    action: Literal["split"]
    first: _Words
    second: _Words

    def changed(self, turn: StoredTurn, later: Turns) -> Turns:
        if not (self.first and self.second):
            raise InputError("put the cursor between two words, then split")
        spans: list[tuple[float, float] | None] = [None, None]
        if turn.span:
            start, end = turn.span
            middle = round(start + (end - start) * len(self.first) / len(self.first + self.second), 3)
            spans = [(start, middle), (middle, end)]
        parts = zip((self.first, self.second), spans, strict=True)
        return *(turn.model_copy(update={"text": text, "span": span}) for text, span in parts), *later


class Join(_OfTurn):
    """With the next turn, whose words go to this one's speaker."""

    action: Literal["join"]

    def changed(self, turn: StoredTurn, later: Turns) -> Turns:
        if not later:
            raise InputError("the last turn has no next one to join")
        other = later[0]
        gap = "" if _UNSPACED.fullmatch(turn.text[-1:] + other.text[:1]) else " "
        times = [*(turn.span or ()), *(other.span or ())]
        joined = StoredTurn(
            speaker=turn.speaker or other.speaker,
            span=(min(times), max(times)) if times else None,
            text=f"{turn.text}{gap}{other.text}".strip(),
            doubtful=turn.doubtful or other.doubtful,
        )
        return joined, *later[1:]


class Retime(_OfTurn):
    """An end that the turn shares with its neighbour, as after a split, moves for both."""

    action: Literal["start", "end"]
    time: Time

    def apply(self, turns: Turns) -> Turns:
        side, time = int(self.action == "end"), round(self.time, 3)
        if self.at >= len(turns) or not (span := turns[self.at].span):
            raise InputError("this turn has no times")
        if time <= span[0] if side else time >= span[1]:
            raise InputError("a turn must start before it ends; move the playhead")
        moved, beside = list(turns), self.at + (1 if side else -1)
        moved[self.at] = _with_end(turns[self.at], side, time)
        other = turns[beside].span if 0 <= beside < len(turns) else None
        if other and other[1 - side] == span[side]:
            neighbour = _with_end(turns[beside], 1 - side, time)
            moved[beside] = neighbour if neighbour.span and neighbour.span[0] < neighbour.span[1] else turns[beside]
        return tuple(moved)


class Add(PageInput):
    """Speech that the transcript lacks: at `time`, or where turns have no times, at position `at`."""

    action: Literal["add"]
    at: int = Field(ge=0)
    time: Time | None = None
    text: Annotated[_Words, StringConstraints(min_length=1)]

    def apply(self, turns: Turns) -> Turns:
        at, span = self.at, None
        if self.time is not None and all(turn.span for turn in turns):
            start = round(self.time, 3)
            starts = [turn.span[0] for turn in turns if turn.span]
            at = next((at for at, each in enumerate(starts) if each > start), len(turns))
            span = (start, min([round(start + _NEW_TURN, 3), *starts[at : at + 1]]))
        return *turns[:at], StoredTurn(span=span, text=self.text), *turns[at:]


class Rename(PageInput):
    """To a name that is in use, it makes two speakers one."""

    action: Literal["rename"]
    old: str | None
    new: Annotated[_Name, StringConstraints(min_length=1)]

    def apply(self, turns: Turns) -> Turns:
        return tuple(
            turn.model_copy(update={"speaker": self.new}) if turn.speaker == self.old else turn for turn in turns
        )


def _with_end(turn: StoredTurn, side: int, time: float) -> StoredTurn:
    assert turn.span
    return turn.model_copy(update={"span": (turn.span[0], time) if side else (time, turn.span[1])})


TurnEdit = Reword | Assign | Confirm | Split | Join | Retime | Add | Rename
