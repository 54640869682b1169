"""Short answers: whether a reply asserts the answer and nothing that competes with it, and whether that is sure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from otoscope.core.score import Doubt
from otoscope.core.target import ShortAnswer, Target
from otoscope.core.transcript import without_tags
from otoscope.scoring.text.answer_key import Wording, read_wording
from otoscope.scoring.text.claims import is_asked, read_claims
from otoscope.scoring.text.elsewhere import Elsewhere, said_of_something_else
from otoscope.scoring.text.garbled import is_garbled
from otoscope.scoring.text.likeness import Likeness, likeness
from otoscope.scoring.text.lists import listing
from otoscope.scoring.text.mentions import ANSWER, RIVAL, find_mentions, has_lookalike
from otoscope.scoring.text.names import has_near_miss, is_proper
from otoscope.scoring.text.non_answers import does_not_know
from otoscope.scoring.text.normalise import cue
from otoscope.scoring.text.passage import CLAUSE_END, FUNCTION_WORDS, Passage, content_words, read_question, words
from otoscope.scoring.text.stance import CLAUSE_BREAK, Mention, Stance
from otoscope.scoring.text.tokens import Token, phrase
from otoscope.scoring.text.yes_no import is_undecided, polarity, read_yes_no

_GRAMMAR = frozenset(filter(str.isascii, FUNCTION_WORDS)) - {"no", "not", "to", "from", "or", "a", "i"}
"""Within an answer, "a" and "i" are labels: hepatitis A, type I."""
_ASKS_FOR_A_PLACE = cue(r"\b(?:where|city|town|state|country|address|place|located)\b|哪里|哪儿|城市|地址|地方")
_LANDMARK_BEFORE = cue(
    r"\b(?:after|before|followed by|following|ahead of|next to|near|opposite|behind|beside)(?: the| an?)? \Z"
)
_LANDMARK_AFTER = cue(r"[之以]?[前后](?![台天门])|的?(?:旁边|对面|附近)")
_OFFERS_ALTERNATIVES = cue(r"\bor\b|还是|或")


@dataclass(frozen=True, slots=True)
class AnswerCheck:
    right: bool
    exact: bool = False
    decoy_kind: str | None = None
    answered: bool = False
    """It names the answer, a decoy or another number, if only in a hedge."""
    final: bool = False
    """It was given as the answer, so it stands even if the reply was then cut off."""
    doubt: Doubt | None = None
    """Where `right` is only a guess."""


def mentions_answer(target: Target, text: str) -> bool:
    """Whether the answer or an alias occurs anywhere in a transcript, whatever is said about it."""
    return bool(places_of_answer(target, text)[1])


def places_of_answer(target: Target, text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text as it was read, and where in it the answer starts and ends."""
    passage = _read_transcript(text)
    accepted = [read_wording(answer, passage.question) for answer in target.accepted]
    return passage.text, [(each.start, each.end) for each in find_mentions(accepted, (), passage, rivals=False)]


@lru_cache(maxsize=8)
def _read_transcript(text: str) -> Passage:
    """Once for all the items on a recording."""
    return Passage(without_tags(text), read_question(""))


def check_short_answer(target: ShortAnswer, passage: Passage, *, spoken: bool = False) -> AnswerCheck:
    """`spoken` says that the answer is words of the item's recording."""
    accepted = [read_wording(answer, passage.question) for answer in target.accepted]
    if _is_exact(accepted, passage):
        return AnswerCheck(right=True, exact=True, answered=True, final=True)
    if (expected := polarity(target.answer)) is not None:
        return _check_yes_no(target, passage, expected)
    check = _Check(target, accepted, passage, spoken).run()
    if not check.right and not check.answered and (spaced := _with_spaces(accepted, passage.text)) != passage.text:
        again = _Check(target, accepted, Passage(spaced, passage.question), spoken).run()
        return again if again.right else check
    return check


class _Check:
    def __init__(self, target: ShortAnswer, accepted: Sequence[Wording], passage: Passage, spoken: bool) -> None:
        self.target, self.accepted, self.passage, self.spoken = target, accepted, passage, spoken
        answer, question = accepted[0], passage.question
        self.is_value = bool(answer.values) or any(token.quantity for token in answer.tokens)
        self.is_name = bool(answer.tokens) and is_proper(answer.tokens, question)

    def run(self) -> AnswerCheck:
        passage = self.passage
        decoys = [read_wording(decoy.text, passage.question) for decoy in self.target.decoys]
        found = find_mentions(self.accepted, decoys, passage)
        mentions, claims, scope = read_claims(passage, found, lettered=len(self.target.answer) == 1)
        answer = next((claim for claim in claims if claim.candidate == ANSWER), None)
        offered = [claim for claim in claims if claim.candidate >= 0]
        own = [mention for mention in mentions if mention.candidate == ANSWER]
        if offered and answer and self._is_placed_by(answer, offered):
            right, doubt, offered = *self._probably_right(own), []
        elif offered:
            right, doubt = False, None
        elif answer and answer.stance is not Stance.HEDGED:
            right, doubt = self._asserted(answer, own)
        elif own:
            right, doubt = self._not_asserted(own, claims)
        else:
            right, doubt = self._not_named(scope)
        said = own if right and own else [claim for claim in claims if claim.stance is Stance.ASSERTED]
        settled = any(passage.settles(mention.start, mention.end) for mention in said[:1] + said[-1:])
        decoy = next((claim for claim in offered if claim.stance is not Stance.HEDGED), None)
        return AnswerCheck(
            right,
            decoy_kind=self.target.decoys[decoy.candidate].kind if decoy else None,
            answered=any(claim.candidate != RIVAL or _is_offered(passage, claim) for claim in claims),
            final=bool(scope) or settled or (not (right and own) and _opens_with_an_answer(passage)),
            doubt=doubt,
        )

    def _is_placed_by(self, answer: Mention, decoys: Sequence[Mention]) -> bool:
        """ "The library, after the station" offers no station. Only a grader can tell what it says of the library."""
        text = self.passage.text

        def is_landmark(mention: Mention) -> bool:
            before = _LANDMARK_BEFORE.search(text, max(0, mention.start - 20), mention.start)
            return bool(before or _LANDMARK_AFTER.match(text, mention.end))

        return answer.stance is Stance.ASSERTED and not is_landmark(answer) and all(map(is_landmark, decoys))

    def _asserted(self, answer: Mention, own: Sequence[Mention]) -> tuple[bool, Doubt | None]:
        passage, question = self.passage, self.passage.question
        echoed = all(mention.start in passage.echoed and is_asked(passage, mention) for mention in own)
        if echoed and not _OFFERS_ALTERNATIVES.search(question.text):
            return self._probably_right(own)
        if elsewhere := said_of_something_else(
            passage, own, self.accepted[0], is_name=self.is_name or self.accepted[0].text.endswith("day")
        ):
            return False, None if passage.is_brief and elsewhere is Elsewhere.CONTRADICTED else Doubt(passage.text)
        if self._beside_its_mishearing(answer):
            return False, None
        listed = min((listing(passage, mention, own) for mention in own[-3:]), key=lambda each: len(each.others))
        if listed.others and listed.bare and self.accepted[0].as_list:
            return False, None
        if len(listed.others) >= 2:
            # "Atlanta, Georgia, USA" is one place, and "which teams" wants a list.
            place = len(listed.others) == 2 and self.is_name and _ASKS_FOR_A_PLACE.search(question.text)
            if not listed.alternatives and (question.asks_for_several or place or not passage.is_brief):
                return self._probably_right(own)
            if listed.alternatives or listed.bare or self.is_name or self.is_value or len(listed.others) > 2:
                glossed = len(listed.others) == 2 and not (listed.bare and listed.alternatives)
                return False, self._the_others(own) if glossed or not passage.is_brief else None
            return self._probably_right(own)
        ambiguous = any(len(value.dates) > 1 for value in passage.values if value.start == answer.start)
        return self._probably_right(own) if ambiguous else (True, None)

    def _beside_its_mishearing(self, answer: Mention) -> bool:
        """ "David (Davis)" is a hedge. "Tunis, Tunisia" is not, so it must be a person that is asked for."""
        passage, name = self.passage, self.accepted[0].tokens
        if not (self.is_name and (passage.question.asks_who or passage.question.asks_for_a_name)):
            return False
        rest = f"{passage.text[: answer.start]} {passage.text[answer.end :]}"
        return len(passage.tokens) == 2 * len(name) and has_near_miss(name, Passage(rest, passage.question))

    def _not_asserted(self, own: Sequence[Mention], claims: Sequence[Mention]) -> tuple[bool, Doubt | None]:
        """It is denied, supposed, taken back or one of two."""
        passage, last = self.passage, own[-1]
        plainly = any(mention.stance is Stance.ASSERTED for mention in own)
        if last.stance is not Stance.HEDGED:
            if passage.is_brief:
                return False, None
            return self._probably_right(own) if plainly else (False, Doubt(passage.text))
        if not passage.is_brief and (plainly or not (self.is_name or self.is_value)):
            return self._probably_right(own)
        if self._has_a_companion(last, claims):
            return self._probably_right(own)
        bare = len(content_words(passage.text) - passage.question.content - content_words(self.accepted[0].text)) <= 1
        framed = len(content_words(passage.text) & passage.question.content) > 0 or not bare
        return False, self._the_others(own) if framed and len(listing(passage, last, own).others) < 2 else None

    def _has_a_companion(self, answer: Mention, claims: Sequence[Mention]) -> bool:
        """ "It was sung by Ann and Tom" may give two true names; "Ann and Tom" for one name only covers both."""
        text = self.passage.text
        rivals = [claim for claim in claims if claim.candidate == RIVAL and self.is_name]
        joined = rivals and not _OFFERS_ALTERNATIVES.search(text, max(0, answer.start - 40), answer.end + 40)
        named = content_words(" ".join(text[each.start : each.end] for each in (answer, *rivals)))
        news = content_words(text) - self.passage.question.content - named
        return bool(
            joined
            and not (self.spoken or self.passage.question.asks_for_a_name)
            and (self.passage.question.asks_for_several or news)
        )

    def _probably_right(self, own: Sequence[Mention]) -> tuple[bool, Doubt | None]:
        return True, Doubt(self.passage.text, (self.passage.text[own[-1].start : own[-1].end],), near=True)

    def _the_others(self, own: Sequence[Mention]) -> Doubt | None:
        """The reply without the answer. "Dawn or sunrise" is right only if "sunrise" is, so a hedge gains nothing."""
        if self.is_name or self.is_value or self.spoken:
            return None
        text = self.passage.text
        for mention in reversed(own):
            before, after = text[: mention.start], text[mention.end :]
            rest = re.sub(r"^\W{0,2}(?:,? (?:or|and) |, |/|、|或者?|还是)(?:an? )?", "", after)
            text = (
                before + rest
                if rest != after
                else re.sub(r"(?:,? (?:or|and)|,|/|、|或者?|还是)(?: an?)? ?$", "", before) + after
            )
        return Doubt(text, (self.passage.text[own[-1].start : own[-1].end],))

    def _not_named(self, scope: str | None) -> tuple[bool, Doubt | None]:
        passage = Passage(scope, self.passage.question) if scope else self.passage
        opening = polarity(CLAUSE_BREAK.split(self.accepted[0].text)[0])
        if opening is not None and (said := read_yes_no(passage)) is not None:
            # The answer is "Yes, because ...".
            return (True, Doubt(passage.text, near=True)) if said == opening else (False, None)
        if has_lookalike(self.accepted, passage):
            return False, None
        found, nearest = likeness(self.accepted, passage, spoken=self.spoken)
        if found is Likeness.OTHER or (passage.is_brief and does_not_know(passage.text) and found is Likeness.FAR):
            return False, None
        searched = passage if self.spoken or passage.is_brief else passage.opening
        if any(is_garbled(each.tokens, searched) for each in (self.accepted if found is Likeness.FAR else [nearest])):
            return False, None if self.spoken else Doubt(passage.text, garbled=True)
        if found is Likeness.FAR:
            return False, Doubt(passage.text)
        # "A card" says too little where a decoy is another card.
        ambiguous = any(words(decoy.text)[-1:] == words(nearest.text)[-1:] for decoy in self.target.decoys)
        return found is Likeness.NEAR and not ambiguous, Doubt(passage.text, (nearest.text,), near=not ambiguous)


def _is_offered(passage: Passage, rival: Mention) -> bool:
    """A number that ends its clause is an answer; the one in "describe it in 2 sentences" is not."""
    return rival.start not in passage.echoed and bool(CLAUSE_END.match(passage.text, rival.end))


def _is_exact(accepted: Sequence[Wording], passage: Passage) -> bool:
    if len(passage.tokens) > 2 * max(len(wording.tokens) for wording in accepted) + 8:
        return False
    if not (said := phrase(passage.text)):
        # Symbols alone have no tokens.
        return any(passage.text == wording.text for wording in accepted)
    for wording in accepted:
        if wording.values:
            whole = [value for value in passage.values if value.end - value.start >= len(passage.text.rstrip(".。"))]
            parts = wording.forms[-1].parts
            if len(parts) == 1 and whole and len(whole[0].dates) < 2 and whole[0].implies(wording.values[0]):
                return True
        elif _is_all_that_is_new(said, wording, passage):
            return True
    return False


def _is_all_that_is_new(said: Sequence[Token], wording: Wording, passage: Passage) -> bool:
    """ "Three" is all of "3 tickets" when the question asks how many tickets."""
    wanted, question = wording.tokens, passage.question

    def is_given(token: Token) -> bool:
        return not token.quantity and bool(content_words(token.key) & question.content or token.key in _GRAMMAR)

    for start in range(len(wanted) - len(said) + 1):
        if all(map(Token.equals, wanted[start:], said)):
            rest = (*wanted[:start], *wanted[start + len(said) :])
            if not rest or (all(is_given(t) or question.has(t) for t in rest) and not all(map(question.has, said))):
                return True
    return False


def _with_spaces(accepted: Sequence[Wording], text: str) -> str:
    """Text whose markup was stripped may run a word into the answer, or end it with a footnote's number."""
    for wording in accepted:
        if wording.text in text and (wording.text[:1].isupper() or wording.text[:1].isdigit()):
            text = re.sub(rf"(\b[a-z]{{2,}})({re.escape(wording.text)})(?![0-9])", r"\1 \2 ", text)
    if len(text.split()) > 5:
        text = re.sub(r"\b([a-z]{2,})(?=[A-Z][a-z]|[0-9]{4})", r"\1 ", text)
        text = re.sub(r"(?<=[0-9]{4})(?=[a-z]{2})|(?<=[A-Za-z]{3})[1-9]{1,3}(?=[.,:]? |[.]?$)", " ", text)
    return text


def _check_yes_no(target: ShortAnswer, passage: Passage, expected: bool) -> AnswerCheck:
    said = read_yes_no(passage, target.answer)
    if said is None:
        # An alias such as "not enough" is looked for like any other answer.
        if others := [alias for alias in target.aliases if polarity(alias) is None]:
            check = check_short_answer(ShortAnswer(others[0], aliases=tuple(others[1:])), passage)
            if check.right or check.answered:
                return check
        return AnswerCheck(right=False, doubt=None if is_undecided(passage) else Doubt(passage.text))
    kinds = [decoy.kind for decoy in target.decoys if polarity(decoy.text) is said and said != expected]
    opens = polarity(re.split(r"[\n,;:.!。—]| -", passage.text, maxsplit=1)[0]) is not None
    final = opens or bool(passage.declarations) or passage.settles(0, 1)
    return AnswerCheck(said == expected, decoy_kind=kinds[0] if kinds else None, answered=True, final=final)


def _opens_with_an_answer(passage: Passage) -> bool:
    """Whether a whole first sentence is a few words, or restates the question."""
    end = passage.sentence(0)[1]
    first = passage.text[:end]
    brief = len(content_words(first)) <= 3
    return end < len(passage.text) and (brief or passage.question.restated_in(first)) and passage.settles(0, 1)
