"""Finding where a reply names the answer, a decoy, or something that competes with the answer."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from otoscope.scoring.text.answer_key import Form, Part, Wording
from otoscope.scoring.text.lexicon import chinese_words, is_chinese_word
from otoscope.scoring.text.names import is_another_name, with_middle_names
from otoscope.scoring.text.normalise import HAN_CHARACTER, cue
from otoscope.scoring.text.passage import FUNCTION_WORDS, Passage
from otoscope.scoring.text.stance import Mention, longest
from otoscope.scoring.text.tokens import Phrase, Token, occurrences
from otoscope.scoring.text.values import CALENDARS, MONTH, Value

# Decoys are numbered from 0.
ANSWER = -1
RIVAL = -2
"""Another number, day or name in a list with the answer, that the item does not list."""

_IN_A_DATE = cue(rf"\b{MONTH} (?:[0-9]{{1,2}}(?:st|nd|rd|th)?,? )?\Z")
_NAME = r"[A-Z][a-z]+"
_NAME_BEFORE = re.compile(rf"({_NAME}) (?:and|&) \Z")
_NAME_AFTER = re.compile(rf" (?:and|&) ({_NAME})(?=[.!]|\Z)")
_ARTICLE_LIKE = ("one", "once", "一")
_BETWEEN_PARTS = cue(r"[ \"',;、/\n]*(?:(?:and|&|as well as|at|on|in|[和与及跟]|以及|还有) ?)?(?:(?:an?|the) )?[\"'$]?")
_BETWEEN_ENDS = cue(r" ?(?:[-~到至]|to|and|until|through) ?[$€£¥]?")
_CODE = cue(r"(?=.*[0-9])(?=.*[a-z])[a-z0-9_./-]+")
_CODE_BEFORE, _CODE_AFTER = cue(r"[a-z0-9][-_./]\Z"), cue(r"[-_/][a-z0-9]|\.[0-9]")
_CHINESE_RUN = re.compile(f"{HAN_CHARACTER.pattern}+")
_MOST_PLACES = 50


def find_mentions(
    accepted: Sequence[Wording], decoys: Sequence[Wording], passage: Passage, *, rivals: bool = True
) -> list[Mention]:
    found, doubtful = list[Mention](), list[Mention]()
    for candidate, wording in [*((ANSWER, each) for each in accepted), *enumerate(decoys)]:
        for form in wording.forms:
            for start, end, plain in _places(form, passage):
                if not _is_another(wording, passage, start, end):
                    (found if plain else doubtful).append(Mention(candidate, start, end))
    if not rivals:
        return longest(found + doubtful)
    numbers = _other_numbers(accepted[0], passage, found + doubtful)
    if not found and all(number.start in passage.echoed for number in numbers):
        found = doubtful
    others = [_as_mention(number, accepted[0], passage, found) for number in numbers]
    return longest([*found, *filter(None, others), *_rivals(accepted[0], passage, found)])


def has_lookalike(accepted: Sequence[Wording], passage: Passage) -> bool:
    """Whether the answer's words stand in the reply as part of another name, code or number, or out of order."""
    places = ((each, place) for each in accepted for form in each.forms for place in _places(form, passage))
    if any(_is_another(wording, passage, start, end) for wording, (start, end, _) in places):
        return True
    listed = accepted[0].as_list
    if listed and listed.ordered and passage.is_brief and all(any(_places_of(part, passage)) for part in listed.parts):
        return True
    numeral = len(accepted[0].tokens) == 1 and accepted[0].tokens[0].quantity and _CHINESE_RUN.match(accepted[0].text)
    return bool(numeral and accepted[0].text in passage.text)


def _is_another(wording: Wording, passage: Passage, start: int, end: int) -> bool:
    return _is_inside_a_code(passage.text, start, end) or is_another_name(wording.text, passage, start, end)


def _places(form: Form, passage: Passage) -> Iterator[tuple[int, int, bool]]:
    """Where the form starts and ends, and whether it plainly means the answer there."""
    if len(form.parts) == 1:
        yield from _places_of(form.parts[0], passage)
        return
    places = [list(_places_of(part, passage))[:_MOST_PLACES] for part in form.parts]
    in_order = sorted((start, end, at) for at, each in enumerate(places) for start, end, _ in each)
    for first, (start, end, at) in enumerate(in_order if all(places) else ()):
        seen = [at]
        for next_start, next_end, next_at in in_order[first + 1 :]:
            gaps = (_BETWEEN_PARTS, _BETWEEN_ENDS) if form.ordered else (_BETWEEN_PARTS,)
            if (
                next_at not in seen
                and next_start >= end
                and any(g.fullmatch(passage.text, end, next_start) for g in gaps)
            ):
                seen, end = [*seen, next_at], next_end
        if len(seen) == len(places) and (not form.ordered or seen == sorted(seen)):
            yield start, end, True


def _places_of(part: Part, passage: Passage) -> Iterator[tuple[int, int, bool]]:
    if isinstance(part, Value):
        yield from ((value.start, value.end, True) for value in passage.values if value.implies(part))
        return
    text = passage.text
    for first, last in (
        *occurrences(part, passage.tokens, text),
        *with_middle_names(part, passage),
        *_respaced(part, passage),
    ):
        if not _cuts_a_word(text, first, last):
            yield first.start, last.reach, not _is_doubtful(part, first)


def _respaced(wanted: Phrase, passage: Passage) -> Iterator[tuple[Token, Token]]:
    """A compound may be one word or two: barbershop, barber shop."""
    whole = "".join(token.key for token in wanted)
    if len(wanted) > 2 or not (whole.isascii() and whole.isalpha()) or min(len(token.key) for token in wanted) < 3:
        return
    if len(wanted) == 2:
        yield from ((token, token) for token in passage.tokens if token.key == whole)
    for first, last in pairwise(passage.tokens if len(wanted) == 1 else ()):
        apart = first.key + last.key == whole and passage.text[first.end : last.start] in (" ", "-")
        if apart and min(len(first.key), len(last.key)) > 2 and not {first.key, last.key} & FUNCTION_WORDS:
            yield first, last


def _is_inside_a_code(text: str, start: int, end: int) -> bool:
    """AB-123 is not in AB-123-4."""
    goes_on = _CODE_AFTER.match(text, end) or _CODE_BEFORE.search(text, max(0, start - 2), start)
    return bool(goes_on and _CODE.fullmatch(text, start, end) and not text[start].isdigit())


def _cuts_a_word(text: str, first: Token, last: Token) -> bool:
    """Whether Chinese characters only happen to spell the answer: 和服 in 产品和服务, 三 in 三明治 or 星期三."""
    start, end = first.start, last.end
    if not _CHINESE_RUN.fullmatch(text, start, end):
        return False
    position = max(0, start - 8)
    touched = []
    for word, tag in chinese_words(text[position : end + 8]):
        if position < end and position + len(word) > start:
            touched.append((position, position + len(word), tag))
        position += len(word)
    opens, closes = touched[0][0] == start, touched[-1][1] == end
    if first is last and first.quantity:
        _, word_end, tag = touched[-1]
        return (
            not (opens and closes)
            and first.reach == end
            and (tag[:2] in ("nr", "ns", "nt", "nz", "i", "l") or word_end - end > 2)
        )
    if first is last:
        # 红 in 红色 and 狗 in 小狗 keep their meaning; 猫 in 熊猫 and 会 in 会议 do not.
        rest = text[touched[0][0] : start] + text[end : touched[0][1]]
        return bool(rest.strip("小大老色子儿声叫的了是在很着过们"))
    # Within one longer word, as 上海 is in 上海市, the answer is still there.
    cut = [text[start:end] for (start, end, _), whole in ((touched[0], opens), (touched[-1], closes)) if not whole]
    return len(touched) > 1 and any(map(is_chinese_word, cut)) and not (first.quantity or last.quantity)


def _is_doubtful(wanted: Phrase, token: Token) -> bool:
    """The "second" in "the second caller wants three" is not the answer 2, nor "5 people" the answer 5 pm."""
    if len(wanted) > 1 or not (wanted[0].quantity and token.quantity):
        return False
    return token.key in _ARTICLE_LIKE or not wanted[0].quantity.same_form(token.quantity)


def _other_numbers(answer: Wording, passage: Passage, found: Sequence[Mention]) -> list[Token]:
    if answer.values or not any(token.quantity for token in answer.tokens):
        return []
    taken = {at for mention in found for at in range(mention.start, mention.end)}
    numbers = (token for token in passage.tokens if token.quantity and not token.quantity.ordinal)
    return [token for token in numbers if token.start not in taken]


def _as_mention(number: Token, answer: Wording, passage: Passage, found: Sequence[Mention]) -> Mention | None:
    """A number may restate one that was found, or be offered in the answer's place. Those of a date are neither."""
    wanted, other = answer.tokens[0].quantity, number.quantity
    if not wanted or not other or _IN_A_DATE.search(passage.text, max(0, number.start - 16), number.start):
        return None
    for mention in found:
        if (said := passage.quantities.get(mention.start)) and other.restates(said):
            return Mention(mention.candidate, number.start, number.reach)
    competes = bool(other.times) if wanted.value is None else wanted.comparable(other)
    return Mention(RIVAL, number.start, number.reach) if competes else None


def _rivals(answer: Wording, passage: Passage, found: Sequence[Mention]) -> Iterator[Mention]:
    """Other dates, addresses and weekdays, and the other half of "John and Jack"."""
    text = passage.text
    if answer.values:
        others = (value for value in passage.values if not any(value.start <= each.start < value.end for each in found))
        yield from (Mention(RIVAL, value.start, value.end) for value in others)
    for calendar in CALENDARS:
        if calendar.fullmatch(answer.text):
            yield from (Mention(RIVAL, *match.span()) for match in calendar.finditer(text))
    for mention in found:
        if text[mention.start].isupper():
            before = _NAME_BEFORE.search(text, max(0, mention.start - 40), mention.start)
            match = _NAME_AFTER.match(text, mention.end) or (not text[mention.end :].strip(".!") and before)
            if match and match[1].lower() not in passage.question.text.lower():
                yield Mention(RIVAL, *match.span(1))
