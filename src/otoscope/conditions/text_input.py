"""Text that stands in for a recording: a transcript, or notes on its parts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from otoscope.conditions.prompts import Wording
from otoscope.conditions.references import Clock
from otoscope.core.span import Span
from otoscope.core.transcript import Transcript, Turn

# Where a turn that is too long is cut: after a sentence, else after a word or clause, else anywhere.
_BREAKS = (re.compile(r"(?<=[.?!])\s+|(?<=[。？！；])"), re.compile(r"\s+|(?<=[，、])"))


@dataclass(frozen=True)
class TextInput:
    heading: str
    lines: tuple[Turn, ...]
    """Each `speaker` is the label as it is printed, with the time where that is shown."""
    heard: str | None = None
    """The words alone, where a recogniser wrote them."""

    @property
    def body(self) -> str:
        runs = groupby(self.lines, key=lambda line: line.speaker or "")
        return "\n".join(label + " ".join(line.text for line in lines) for label, lines in runs)

    @property
    def span(self) -> Span | None:
        spans = [line.span for line in self.lines if line.span]
        return Span(min(span.start for span in spans), max(span.end for span in spans)) if spans else None

    def __len__(self) -> int:
        return sum(map(_size, self.lines))

    def __str__(self) -> str:
        return f"{self.heading}\n{self.body}"

    def during(self, span: Span) -> "TextInput":
        """The lines that reach into `span`, and those that have no time."""
        return replace(
            self,
            lines=tuple(
                line
                for line in self.lines
                if not line.span or (line.span.end >= span.start and line.span.start < span.end)
            ),
        )

    def split(self, count: int) -> list["TextInput"]:
        """About `count` parts of like size that hold all the text, cut between turns or sentences where possible."""
        share = len(self) / count
        parts: dict[int, list[Turn]] = {}
        position = 0
        for line in self.lines:
            for text in _pieces(line.text, max(1, int(share / 2))):
                piece = replace(line, text=text)
                parts.setdefault(min(count - 1, int((position + _size(piece) / 2) / share)), []).append(piece)
                position += _size(piece)
        return [TextInput(self.heading, tuple(lines)) for lines in parts.values()]


def _size(line: Turn) -> int:
    return len(line.text) + 1


def _pieces(text: str, most: int, level: int = 0) -> Iterator[str]:
    if len(text) <= most:
        yield text
    elif level == len(_BREAKS):
        yield from (text[start : start + most] for start in range(0, len(text), most))
    else:
        for piece in filter(None, _BREAKS[level].split(text)):
            yield from _pieces(piece, most, level + 1)


def as_text_input(transcript: Transcript, wording: Wording, clock: Clock | None = None) -> TextInput:
    """Speakers are numbered by their first spoken word, so that labels such as "agent" give nothing away."""
    turns = transcript.spoken().turns
    speakers = dict.fromkeys(turn.speaker for turn in turns if turn.speaker)
    labels = {speaker: wording.speaker.format(number) for number, speaker in enumerate(speakers, 1)}

    def label(turn: Turn) -> str:
        return (f"[{clock(turn.span)}] " if clock and turn.span else "") + labels.get(turn.speaker or "", "")

    if not any(map(label, turns)):
        return words_only(transcript.words, wording)
    return TextInput(wording.transcript, tuple(replace(turn, speaker=label(turn)) for turn in turns))


def words_only(text: str, wording: Wording) -> TextInput:
    return TextInput(wording.transcript, (Turn(text or wording.no_speech),))
