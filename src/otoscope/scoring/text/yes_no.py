"""Reading yes or no. The words also serve as grammar ("no fee", 但是), so containment will not do."""

import re

from otoscope.scoring.text.non_answers import declines, does_not_know
from otoscope.scoring.text.normalise import cue, fold
from otoscope.scoring.text.opposites import contrast_in
from otoscope.scoring.text.passage import NEGATOR_CUE, Passage, Question, content_words, words

_YES = r"yes|yeah|yep|yup|true|correct|是的|是|对的|对|没错|正确|有的?|会的?|能|可以|够|肯定的"
_NO = r"no|nope|false|incorrect|不是的?|否定的|否|不对|不正确|错误|错的?|没有|不会|不能|不可以|不够|不行|不"
_POLAR = rf"(?:(?P<no>{_NO})|(?P<yes>{_YES}))"
_STANDS = r"(?=[啊呀吧]?[ \"')]{0,4}(?:\Z|[\n,;:.!?。—(]|- |-(?![a-z])))"
_WHOLE = cue(rf"{_POLAR}[.!。]?")
_OPENS_CLAUSE = cue(
    r"(?:^|(?<=[\n,;:.!?。—(])|\b(?:answer (?:is|would be)|so|therefore|(?<!to )say|think|probably|likely|actually)\b"
    r"|答案[是为]|所以|因此|应该|当然)[ \"'(]{0,4}"
    rf"{_POLAR}(?:{_STANDS}|(?<=[a-z])(?= (?:it|he|she|they|there|i|we|the|that|because|since|both|but)\b))"
)
_ENDS_CLAUSE = cue(
    r"(?<!not )(?:(?P<no>\bno|\bis (?:false|untrue|not true)|不是|不对|没有|不会|不能|不够)"
    rf"|(?P<yes>\byes|\bis true|是的|对的)){_STANDS}"
)
# "No, I cannot tell" is not the answer no; "No, it is not mentioned" is.
_SHRUG = cue(r"[a-z]+, I (?:can not (?:tell|say|help)|do not know)[a-z ]*[.!]?|不, ?我?不知道。?")
_BOTH = cue(
    r"\b(?:yes|no|true|false),? ?(?:or|and|/|maybe|or maybe) ?(?:yes|no|true|false)\b"
    r"|是, ?也不是|是(?:或者?|还是)(?:不是|否)|可能是, ?也可能不是"
)
_CORRECTION = cue(r"\b(?:wait|actually|i mean|sorry|on second thought|so|therefore)\b|等等|其实|不对|所以")
_TURNS = cue(r"(?<=[ \n。])(?:(?-i:However|But)\b|但|不过|然而)")
_CLAUSE_BREAK = cue(r"[,;:]|\b(?:because|since)\b")
_ADVERBS = content_words("yet then still already actually really indeed")
_UNDECIDED = cue(r"\b(?:if|whether|maybe|perhaps|might|may|depends|or)\b|如果|可能|也许|是否|或|(.)[不没]\1|[?吗]")
_LEAD_IN = cue(
    r"^(?:(?:based on|according to|judging (?:by|from)|from|in|looking at) [^,]{1,40}"
    r"|so|therefore|thus|根据[^,]{1,12}), "
)
_MAYBE = cue(r"(?:maybe|perhaps|possibly|it depends|也许|可能|不一定)[^a-z]{0,3}\Z")
_MODAL = cue("可以|[会能够]")
_CONCLUDES = cue("所以|因此|因而|但是?|不过")
_ELLIPSIS = cue(
    r"(?:(?:it|he|she|they|there|that)(?:'s| (?:is|are|was|were|do|does|did|has|have|would|will|can|could))"
    r"(?: not)?|(?:absolutely|certainly|definitely|of course|probably)(?: not)?|[a-z]+ly,? not"
    r"|not (?:really|at all|yet)"
    r"|I (?:do not )?(?:think|believe) so)[.!]?\s*"
)


def polarity(answer: str) -> bool | None:
    """`True` or `False` for an answer that is nothing but yes or no."""
    match = _WHOLE.fullmatch(fold(answer))
    return bool(match["yes"]) if match else None


def is_undecided(passage: Passage) -> bool:
    """Whether a reply that gives neither yes nor no gives both, or says that it cannot tell."""
    text = passage.text
    return bool(_BOTH.search(text) or _OPENS_CLAUSE.search(text) or _MAYBE.match(text) or does_not_know(text))


def read_yes_no(passage: Passage, answer: str = "") -> bool | None:
    """`answer` is the expected word, since Chinese says yes by repeating the verb that was asked about."""
    text = _BOTH.sub(lambda match: "~" * len(match[0]), passage.text)
    for start, end, _ in reversed(passage.declarations):
        if _OPENS_CLAUSE.match(text[start:end]):
            return _agreed(text[start:])
    if _OPENS_CLAUSE.search(text):
        return None if _SHRUG.fullmatch(text) else _on_reflection(passage, _agreed(text))
    if text != passage.text or does_not_know(text) or declines(text):
        return None
    if match := _ENDS_CLAUSE.search(text):
        return bool(match["yes"])
    # A reply that reasons first may restate the question only in its conclusion.
    ends = [passage.closing] if _LEAD_IN.match(passage.closing.text) else []
    readings = (read(each) for each in (*ends, passage) for read in (_restated, _by_its_opposite))
    return next((said for said in (_by_its_verb(passage, answer), *readings) if said is not None), None)


def _on_reflection(passage: Passage, said: bool | None) -> bool | None:
    """ "Yes, it may seem so. However, ... She is not joking" only grants a point before it answers."""
    turns = _TURNS.search(passage.text, passage.sentence(0)[1]) and not _OPENS_CLAUSE.search(passage.closing.text)
    restated = _restated(passage.closing) if turns and passage.question.restated_in(passage.closing.text) else None
    return said if restated is None else restated


def _agreed(text: str) -> bool | None:
    """The polarity of the yeses and noes, which must agree unless one corrects another."""
    said: bool | None = None
    end = 0
    for match in _OPENS_CLAUSE.finditer(text):
        value = bool(match["yes"])
        if said is not None and value != said and not _CORRECTION.search(text, end, match.end() - 1):
            return None
        said, end = value, match.end()
    return said


def _restated(passage: Passage) -> bool | None:
    """The polarity of "It would not" or "The balance would not cover it": the question's own words."""
    question = passage.question
    first = _opening(passage)
    if question.negative or _UNDECIDED.search(first):
        return None
    negators = list(NEGATOR_CUE.finditer(first))
    if _ELLIPSIS.fullmatch(first):
        return not negators
    clause = _CLAUSE_BREAK.split(first)[0]
    if not _in_the_questions_order(clause, question):
        return None
    if len(negators) == 1:
        negated = content_words(_CLAUSE_BREAK.split(first[negators[0].end() :])[0]) - _ADVERBS
        return False if negated and negated <= question.content else None
    said = content_words(clause) - _ADVERBS
    return True if not negators and said <= question.content and question.restated_in(clause) else None


def _opening(passage: Passage) -> str:
    """The first sentence, without a lead-in, and with "9 am" as "nine in the morning" where the question put it so."""
    return _LEAD_IN.sub("", _in_the_questions_numbers(passage, passage.sentence(0)[1]))


def _in_the_questions_order(clause: str, question: Question) -> bool:
    """ "Ann is older than Tom" and "Tom is older than Ann" have the same words."""
    if "than" not in question.content and "比" not in question.content:
        return True
    asked = iter(words(question.text))
    return all(word in asked for word in words(clause) if word in question.content)


def _by_its_verb(passage: Passage, answer: str) -> bool | None:
    """The 会 of 没下雨，所以会去, which answers 他会去吗."""
    asked = _MODAL.search(fold(answer)) or _MODAL.search(passage.question.text)
    conclusion = _CONCLUDES.split(passage.text)[-1]
    if not asked or passage.question.negative or _UNDECIDED.search(conclusion):
        return None
    said = {
        not match[1]
        for match in re.finditer(rf"(不太?|没)?(?<![开机社体学约可功才]){asked[0]}(?![议员场力])", conclusion)
    }
    return said.pop() if len(said) == 1 and "," not in conclusion else None


def _by_its_opposite(passage: Passage) -> bool | None:
    """ "It is closed" answers "Is it open?"."""
    question, contrast = passage.question, contrast_in(passage.question.text)
    first = _opening(passage)
    clause = _CLAUSE_BREAK.split(first)[0]
    if not _in_the_questions_order(clause, question):
        return None
    if not contrast or question.negative or _UNDECIDED.search(first) or not contrast.is_opposite(clause):
        return None
    if content_words(NEGATOR_CUE.sub(" ", contrast.without_opposite(clause))) - _ADVERBS - question.content:
        return None
    return bool(NEGATOR_CUE.search(clause))


def _in_the_questions_numbers(passage: Passage, end: int) -> str:
    question, text = passage.question, passage.text[:end]
    for said in reversed([token for token in passage.tokens if token.quantity and token.start < end]):
        if asked := next((token for token in question.tokens if said.equals(token)), None):
            text = text[: said.start] + question.text[asked.start : asked.reach] + text[said.reach :]
    return text
