"""What was said, by whom and when."""

import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from otoscope.core.span import Span

# Transcribers mark what is not a word as [noise], [laughter], <unk> and the like. A bracket that
# opens with a digit or a space is a time or a comparison, and stays.
# Recognisers' special tokens are <|en|> or <|0.00|>.
_TAG = re.compile(r"\[[^\W\d][^\[\]\n]{0,40}\]|</?[^\W\d][^<>\n]{0,40}>|< ?\|[^<>|\n]{1,40}\| ?>")


def without_tags(text: str) -> str:
    """The spoken words of `text`, singly spaced."""
    return " ".join(_TAG.sub(" ", text).split())


@dataclass(frozen=True, slots=True)
class Turn:
    text: str
    speaker: str | None = None
    span: Span | None = None
    doubtful: bool = field(default=False, compare=False)
    """A diariser may have given it to the wrong speaker, and nobody has confirmed it."""


class Origin(StrEnum):
    """Whose words a transcript is."""

    GIVEN = "given"
    MACHINE = "machine"
    CORRECTED = "corrected"
    """Given, and changed in places by a reviewer."""
    CHECKED = "checked"
    """A person has heard the recording, and found the transcript right."""


@dataclass(frozen=True)
class Transcript:
    """A recording's questions share one, so it remembers what is worked out from its turns."""

    turns: tuple[Turn, ...]
    origin: Origin = field(default=Origin.GIVEN, compare=False)

    @property
    def timed(self) -> bool:
        return all(turn.span for turn in self.turns)

    def spoken(self) -> "Transcript":
        """The turns that hold words, without tags, in the order in which they began."""
        return self._spoken

    @cached_property
    def _spoken(self) -> "Transcript":
        texts = ((turn, without_tags(turn.text)) for turn in self.turns)
        cleaned = (turn if text == turn.text else replace(turn, text=text) for turn, text in texts)
        turns = [turn for turn in cleaned if any(char.isalnum() for char in turn.text)]
        if all(turn.span for turn in turns):
            turns.sort(key=lambda turn: turn.span.start if turn.span else 0)
        return Transcript(tuple(turns))

    @cached_property
    def words(self) -> str:
        """The spoken words alone, without speakers or times."""
        return " ".join(turn.text for turn in self.spoken().turns)


@dataclass(frozen=True, slots=True)
class TranscriptSource:
    """How a transcript was read."""

    files: tuple[str, ...]
    """As the suite names them. None, where the row itself holds the transcript."""
    form: str
    """The format, or the tool that writes it."""
    transcript: Transcript
    corrected: Transcript | None = None
    """What a review has made of it."""
