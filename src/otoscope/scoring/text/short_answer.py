"""Short answers: whether a reply asserts the answer, and nothing that competes with it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from otoscope.core.target import ShortAnswer, Target
from otoscope.core.transcript import without_tags
from otoscope.scoring.text.normalise import cue, fold
from otoscope.scoring.text.passage import CLAUSE_END, Passage, content_words
from otoscope.scoring.text.roles import without_asides
from otoscope.scoring.text.stance import Mention, Stance, judge, longest
from otoscope.scoring.text.tokens import Phrase, Token, occurrences, phrase, tokenise
from otoscope.scoring.text.yes_no import polarity, read_yes_no

# Decoys are numbered from 0.
_ANSWER = -1
_RIVAL = -2
"""Another number, or another name in a list with the answer, that the item does not list."""

_MONTH = "(?:january|february|march|april|may|june|july|august|september|october|november|december)"
_DAY = "[0-9]{1,2}(?:st|nd|rd|th)?"
_DATE = cue(rf"(?P<month>{_MONTH}) (?P<day>{_DAY})|(?:the )?(?P<day_first>{_DAY}) (?:of )?(?P<month_last>{_MONTH})")
_IN_A_DATE = cue(rf"\b{_MONTH} (?:{_DAY},? )?\Z")
_ASKS_FOR_THE_FORMER = cue(
    r"\b(?:initial(?:ly)?|original(?:ly)?|at first|before (?:[a-z]+ ){0,3}(?:correct|chang)[a-z]*"
    r"|first (?:say|said|mention|give|quote|state|amount|number|figure)[a-z]*|(?:say|said|mention(?:ed)?|give) first)\b"
    r"|[一刚最]开始|最初|起初|原[本来先定]|最先|先说"
)
_NAME = r"[A-Z][a-z]+"
_NAME_BEFORE = re.compile(rf"({_NAME}) (?:and|&) \Z")
_NAME_AFTER = re.compile(rf" (?:and|&) ({_NAME})(?=[.!]|\Z)")
_ARTICLE_LIKE = ("one", "一")


@dataclass(frozen=True, slots=True)
class AnswerCheck:
    right: bool
    exact: bool = False
    decoy_kind: str | None = None
    answered: bool = False
    """It names the answer, a decoy or another number, if only in a hedge."""
    final: bool = False
    """It was given as the answer, so it stands even if the reply was then cut off."""


def mentions_answer(target: Target, text: str) -> bool:
    """Whether the answer or an alias occurs anywhere in a transcript, whatever is said about it."""
    text = fold(without_tags(text))
    tokens = tokenise(text)
    return any(any(occurrences(wanted, tokens, text)) for wanted in _accepted(target))


def check_short_answer(target: ShortAnswer, passage: Passage) -> AnswerCheck:
    if _is_exact(target, passage):
        return AnswerCheck(right=True, exact=True, answered=True, final=True)
    if (expected := polarity(target.answer)) is not None:
        return _check_yes_no(target, passage, expected)
    mentions: Sequence[Mention] = judge(passage, _mentions(target, passage))
    if _ASKS_FOR_THE_FORMER.search(passage.question.text):
        mentions = _before_correction(mentions)
    mentions, declared = _in_scope(passage, mentions)
    mentions = _without_echoes(passage, mentions)
    # What a reply says last about a thing is what it holds.
    held = {mention.candidate: mention for mention in mentions if mention.stance is not Stance.SUPPOSED}
    claims = [mention for mention in held.values() if mention.stance in (Stance.ASSERTED, Stance.HEDGED)]
    claims = claims or [mention for mention in held.values() if mention.stance is Stance.FORMER]
    listed = without_asides(passage, [claim for claim in claims if claim.candidate != _RIVAL])
    claims = [claim for claim in claims if claim.candidate == _RIVAL or claim in listed]
    answer = next((claim for claim in claims if claim.candidate == _ANSWER), None)
    decoys = [claim for claim in claims if claim.candidate >= 0]
    asserted_decoy = next((claim for claim in decoys if claim.stance is not Stance.HEDGED), None)
    right = answer is not None and answer.stance is not Stance.HEDGED and not decoys
    if right and answer:
        said = [mention for mention in mentions if mention.candidate == _ANSWER]
    else:
        said = [claim for claim in claims if claim.stance is Stance.ASSERTED]
    settled = any(passage.settles(mention.start, mention.end) for mention in said[:1] + said[-1:])
    return AnswerCheck(
        right,
        decoy_kind=target.decoys[asserted_decoy.candidate].kind if asserted_decoy else None,
        answered=any(claim.candidate != _RIVAL or _is_offered(passage, claim) for claim in claims),
        final=declared or settled or (not right and _opens_with_an_answer(passage)),
    )


def _is_offered(passage: Passage, rival: Mention) -> bool:
    """A number that ends its clause is an answer; the one in "describe it in 2 sentences" is not."""
    return rival.start not in passage.echoed and bool(CLAUSE_END.match(passage.text, rival.end))


def _accepted(target: Target) -> Iterator[Phrase]:
    for answer in target.accepted:
        yield phrase(answer)
        if date := _DATE.fullmatch(answer.strip()):
            day, month = date["day"] or date["day_first"], date["month"] or date["month_last"]
            yield from map(phrase, (f"{month} {day}", f"{day} {month}", f"{day} of {month}"))


def _is_exact(target: ShortAnswer, passage: Passage) -> bool:
    said = phrase(passage.text) if len(passage.text) < 2000 else ()
    if not said:
        # Symbols alone have no tokens.
        return passage.text in map(fold, target.accepted)
    for wanted in _accepted(target):
        # "Three" is all of "3 tickets" when the question asks how many tickets.
        counted = content_words(" ".join(token.key for token in wanted[1:]))
        if len(said) == 1 and counted and wanted[0].quantity and counted <= passage.question.content:
            wanted = wanted[:1]
        if len(wanted) == len(said) and all(map(Token.equals, wanted, said)):
            return True
    return False


def _check_yes_no(target: ShortAnswer, passage: Passage, expected: bool) -> AnswerCheck:
    said = read_yes_no(passage)
    if said is None:
        # An alias such as "not enough" is looked for like any other answer.
        if others := [alias for alias in target.aliases if polarity(alias) is None]:
            return check_short_answer(ShortAnswer(others[0], aliases=tuple(others[1:])), passage)
        return AnswerCheck(right=False)
    kinds = [decoy.kind for decoy in target.decoys if polarity(decoy.text) is said and said != expected]
    opens = polarity(re.split(r"[\n,;:.!。—]| -", passage.text, maxsplit=1)[0]) is not None
    final = opens or bool(passage.declarations) or passage.settles(0, 1)
    return AnswerCheck(said == expected, decoy_kind=kinds[0] if kinds else None, answered=True, final=final)


def _mentions(target: ShortAnswer, passage: Passage) -> list[Mention]:
    text, tokens = passage.text, passage.tokens
    candidates = [(_ANSWER, wanted) for wanted in _accepted(target)]
    candidates += [(at, phrase(decoy.text)) for at, decoy in enumerate(target.decoys)]
    found, doubtful = list[Mention](), list[Mention]()
    for candidate, wanted in candidates:
        for first, last in occurrences(wanted, tokens, text):
            (doubtful if _is_doubtful(wanted, first) else found).append(Mention(candidate, first.start, last.reach))
    numbers = _other_numbers(target, passage, found + doubtful)
    if not found and all(number.start in passage.echoed for number in numbers):
        found = doubtful
    rivals = [Mention(_RIVAL, n.start, n.reach) for n in numbers if _competes(phrase(target.answer), n, text)]
    return longest([*found, *rivals, *_rival_names(text, found)])


def _is_doubtful(wanted: Phrase, token: Token) -> bool:
    """The "second" in "the second caller wants three" is not the answer 2, nor "5 people" the answer 5 pm."""
    if len(wanted) > 1 or not (wanted[0].quantity and token.quantity):
        return False
    return token.key in _ARTICLE_LIKE or not wanted[0].quantity.same_form(token.quantity)


def _other_numbers(target: ShortAnswer, passage: Passage, found: Sequence[Mention]) -> list[Token]:
    if not any(token.quantity for token in phrase(target.answer)):
        return []
    taken = {at for mention in found for at in range(mention.start, mention.end)}
    numbers = (token for token in passage.tokens if token.quantity and not token.quantity.ordinal)
    return [token for token in numbers if token.start not in taken]


def _competes(answer: Phrase, number: Token, text: str) -> bool:
    """Whether a number could be offered in the answer's place. Those of a date could not."""
    wanted, other = answer[0].quantity, number.quantity
    if not wanted or not other or _IN_A_DATE.search(text, max(0, number.start - 16), number.start):
        return False
    if wanted.value is None:
        return bool(other.times)
    return not (wanted.unit and other.unit) or wanted.unit == other.unit


def _rival_names(text: str, found: Sequence[Mention]) -> Iterator[Mention]:
    """The other half of "John and Jack"."""
    for mention in found:
        if text[mention.start].isupper():
            before = _NAME_BEFORE.search(text, max(0, mention.start - 40), mention.start)
            if match := _NAME_AFTER.match(text, mention.end) or (not text[mention.end :].strip(".!") and before):
                yield Mention(_RIVAL, *match.span(1))


def _before_correction(mentions: Sequence[Mention]) -> Sequence[Mention]:
    """For a question about what was said at first: what the reply says was taken back."""
    former = [m for m in mentions if m.stance in (Stance.FORMER, Stance.REPLACED)]
    return [replace(mention, stance=Stance.ASSERTED) for mention in former[:1]] or mentions


def _in_scope(passage: Passage, mentions: Sequence[Mention]) -> tuple[Sequence[Mention], bool]:
    """The mentions in the last "the answer is ...", where there is one; the rest is then reasoning."""
    for start, end, labelled in reversed(passage.declarations):
        inside = [mention for mention in mentions if start <= mention.start < end]
        later = [mention for mention in mentions if mention.start >= start]
        if any(mention.stance in (Stance.ASSERTED, Stance.HEDGED) for mention in inside):
            return inside, True
        if inside:
            return later, False
        # "The answer is John" names something else; "the answer is in the last turn" names nothing.
        if len(passage.text[start:end].split()) <= 2 and end - start <= (30 if passage.text.isascii() else 6):
            return [], True
        if labelled:
            return later, True
    return mentions, False


def _without_echoes(passage: Passage, mentions: Sequence[Mention]) -> Sequence[Mention]:
    """Without words repeated from the question, if the reply also gives the answer in its own."""
    if not any(mention.candidate == _ANSWER and mention.start not in passage.echoed for mention in mentions):
        return mentions
    question = passage.question

    def asked(mention: Mention) -> bool:
        return any(occurrences(phrase(passage.text[mention.start : mention.end]), question.tokens, question.text))

    # "Who did Patricia call?" names a decoy without offering it; "Jack or John?" offers both.
    offered = asked(next(mention for mention in mentions if mention.candidate == _ANSWER))
    return [
        mention
        for mention in mentions
        if mention.start not in passage.echoed and (offered or mention.candidate < 0 or not asked(mention))
    ]


def _opens_with_an_answer(passage: Passage) -> bool:
    """Whether a whole first sentence is a few words, or restates the question."""
    end = passage.sentence(0)[1]
    first = passage.text[:end]
    brief = len(content_words(first)) <= 3
    return end < len(passage.text) and (brief or passage.question.restated_in(first)) and passage.settles(0, 1)
