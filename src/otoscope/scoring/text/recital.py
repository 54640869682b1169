"""Telling a reply that copies out the recording from one that quotes it to answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from otoscope.core.transcript import Transcript
from otoscope.scoring.text.normalise import HAN_CHARACTER, cue, fold
from otoscope.scoring.text.passage import Passage, content_words
from otoscope.scoring.text.tokens import Token, tokenise

_RUN = 3
"""Words in a row that count as copied."""
_GAP = 8
"""Other words that a copy may hold between two runs: its mishearings, or a speaker's label and a time."""
_LONG_QUOTATION = 25
_MANY_TURNS = 3


@dataclass(frozen=True, slots=True)
class Recital:
    copy: str
    """The whole reply."""
    rest: str
    """The reply's own words."""
    may_answer: bool
    """The recording is one short sentence, which is also how one would answer in full."""


def find_recital(passage: Passage, answer: str, transcripts: Sequence[Transcript]) -> Recital | None:
    end = _start_of_conclusion(passage)
    said = [token for token in passage.tokens if not token.optional and token.start < end]
    for transcript in transcripts if len(said) >= _RUN else ():
        runs, length = _runs(transcript)
        copies = list(_copies(said, runs))
        if not copies:
            continue
        edges = [0, *(at for copy in copies for at in (said[copy[0]].start, said[copy[-1]].reach)), len(passage.text)]
        rest = "\n".join(passage.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        keys = [_key(token) for token in said]
        turns = {runs.get(tuple(keys[at : at + _RUN])) for copy in copies for at in copy} - {None}
        copied = sum(map(len, copies))
        framed = len(content_words(rest) - _LABELS) >= 2
        # A character carries about half a word.
        long = copied >= _LONG_QUOTATION * (2 if HAN_CHARACTER.search(passage.text) else 1)
        most = copied >= 0.6 * length
        if framed and not (most and long):
            continue
        whole = copied >= 0.85 * length
        recites = whole or long or (len(turns) >= _MANY_TURNS and copied >= 4 * _MANY_TURNS)
        # Where the answer is itself a quotation, copying it is the task.
        if not recites or 2 * len(tokenise(fold(answer))) >= copied:
            continue
        # With no word but the question's and the answer's, it is just the answer in a full sentence.
        if news := content_words(passage.text) - passage.question.content - content_words(fold(answer)):
            return Recital(passage.text, rest, may_answer=not long and len(news) <= 2)
    return None


def _start_of_conclusion(passage: Passage) -> int:
    """A last sentence that gives the answer may share its words with the recording, and is no part of the copy."""
    start = passage.sentence(len(passage.text) - 1)[0]
    last = passage.text[start:]
    declares = any(at >= start for at, _, _ in passage.declarations)
    concludes = last.lstrip().lower().startswith(("so ", "so,", "therefore", "所以"))
    restates = (concludes or passage.question.restated_in(last)) and not _IN_THE_FIRST_PERSON.search(last)
    return start if start and len(last.split()) <= _LONG_QUOTATION and (declares or restates) else len(passage.text)


_IN_THE_FIRST_PERSON = cue(r"\b(?:i|my|you|your|we)\b|[我你您]")
_LABELS = content_words("speaker agent caller transcript transcription here audio recording says 说话人录音内容如下")


def _key(token: Token) -> object:
    return token.quantity.value or token.quantity.times if token.quantity else token.key


@lru_cache(maxsize=64)
def _runs(transcript: Transcript) -> tuple[dict[tuple[object, ...], int], int]:
    """The turn in which each run of words starts, and the number of words."""
    spoken = [
        (_key(token), number)
        for number, turn in enumerate(transcript.spoken().turns)
        for token in tokenise(fold(turn.text))
        if not token.optional
    ]
    keys = [key for key, _ in spoken]
    return {tuple(keys[at : at + _RUN]): spoken[at][1] for at in range(len(keys) - _RUN + 1)}, len(keys)


def _copies(said: Sequence[Token], runs: dict[tuple[object, ...], int]) -> Iterator[list[int]]:
    """The positions of the copied words in each stretch of the reply that follows the transcript."""
    keys = [_key(token) for token in said]
    starts = (at for at in range(len(keys)) if tuple(keys[at : at + _RUN]) in runs)
    copy: list[int] = []
    for at in sorted({at + step for at in starts for step in range(_RUN)}):
        if copy and at - copy[-1] > _GAP:
            yield copy
            copy = []
        copy.append(at)
    if copy:
        yield copy
