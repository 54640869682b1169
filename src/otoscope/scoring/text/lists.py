"""The other entries of a list that the answer stands in."""

from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.scoring.text.normalise import cue
from otoscope.scoring.text.passage import Passage, content_words, words
from otoscope.scoring.text.stance import Mention
from otoscope.scoring.text.tokens import phrase

_SEPARATOR = cue(r"( ?(?:[,;] (?:(?:and|or) )?|[、/\n]|(?<=[a-z0-9]{3})\. | (?:and|or|&) |或者?|还是|和|以及) ?)")
_LAST = cue(r"\b(?:and|or)\b")
_LEAD_IN = cue(r"\b(?:is|are|was|were|be|include|including|hear|mentions?|could|might)\b|[:是有都]")
_OPENS_A_PHRASE = cue(r"(?:in|on|at|by|for|with|from|of|to|as|[a-z]+ing|[a-z]+ed) ")
_OR = cue(r"\bor\b|或|还是")
_FILLERS = content_words(
    "however therefore thus sorry thanks please okay well think believe guess sure probably likely maybe perhaps "
    "course actually also example instance etc specifically particularly all possible audio 好觉得应该"
)
_NO_ENTRY = cue(r"\b(?:is|are|was|were|not|no|which|who|because|i|he|she|it|they)\b|[:()\"]|[不没是]")
_REACH = 400


@dataclass(frozen=True, slots=True)
class Listing:
    others: tuple[str, ...]
    alternatives: bool
    """They are joined by "or"."""
    bare: bool
    """The reply has no other words of its own."""


def listing(passage: Passage, mention: Mention, accepted: Sequence[Mention]) -> Listing:
    """`accepted` are all the mentions of the answer. An entry that is one of them competes with nothing."""
    text = passage.text
    own = text[mention.start : mention.end]
    before = _SEPARATOR.split(text[max(0, mention.start - _REACH) : mention.start])
    after = _SEPARATOR.split(text[mention.end : mention.end + _REACH])
    entries, joints = list[str](), list[str]()
    for pieces in (before[::-1], after):
        # The first piece is the rest of the answer's own entry.
        if len(words(pieces[0])) > 2 or _NO_ENTRY.search(pieces[0]):
            continue
        for joint, piece in zip(pieces[1::2], pieces[2::2], strict=True):
            entry = _LEAD_IN.split(piece)[0 if pieces is after else -1].strip(" .。")
            opens_a_clause = pieces is after and _LEAD_IN.search(piece) and not entries
            if opens_a_clause or not _is_entry(entry, own, passage):
                break
            entries.append(entry)
            joints.append(joint)
            if _LEAD_IN.search(piece) or (pieces is after and _LAST.search(joint)):
                break
    bare = content_words(text) <= content_words(" ".join([*entries, own])) | passage.question.content | _FILLERS
    right = {text[each.start : each.end] for each in accepted}
    others = tuple(entry for entry in entries if not any(answer in entry for answer in right))
    return Listing(others, any(map(_OR.search, joints)), bare)


def _is_entry(entry: str, answer: str, passage: Passage) -> bool:
    """Whether it is of the answer's sort: a number beside a number, a name beside a name."""
    tokens, like = phrase(entry), phrase(answer)
    if not (tokens and like) or len(tokens) > (3 if entry.isascii() else 5) or _NO_ENTRY.search(entry):
        return False
    numbers = [len(each) == 1 and bool(each[0].quantity) for each in (tokens, like)]
    if numbers[0] != numbers[1]:
        return False
    if like[0].capitalised and not passage.text.startswith(answer) and not tokens[-1].capitalised:
        return False
    return not _OPENS_A_PHRASE.match(entry) and bool(content_words(entry) - _FILLERS - passage.question.content)
