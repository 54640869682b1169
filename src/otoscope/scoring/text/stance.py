"""Whether a reply asserts what it mentions, or denies it, takes it back, or offers it as one of several."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from typing import TypeVar

from otoscope.scoring.text.normalise import cue
from otoscope.scoring.text.passage import CLAUSE_END, NEGATOR, Passage, Question, content_words, words

_WINDOW = 100


class Stance(Enum):
    ASSERTED = auto()
    DENIED = auto()
    """Not Jack; Jack is wrong."""
    REPLACED = auto()
    """Jack, no wait, John."""
    FORMER = auto()
    """He first said Jack; although it sounds like Jack. That stands unless something else is asserted."""
    HEDGED = auto()
    """Jack or John."""
    SUPPOSED = auto()
    """If it were Jack; she asked whether it was Jack or John; more than 3000."""


@dataclass(frozen=True, slots=True)
class Mention:
    candidate: int
    """Which answer, decoy or option this is. Mentions of one thing share it."""
    start: int
    end: int
    stance: Stance = Stance.ASSERTED


M = TypeVar("M", bound=Mention)


_MAYBE = (
    r"(?:maybe|perhaps|possibly|probably|even|else|(?:it )?(?:could|might|may) (?:also )?be"
    r"|可能是?|也许是?|是)"
)
_LEAD = r"(?:(?:an?|the|at|on|in|about|around|option|choice) |选项|[ \"'(\[$])*"
_CLOSE = r"[ \"')\]$]{0,6}"
_OR = r"(?:\bor\b(?! (?:so|thereabouts|rather|not|less|more precisely)\b)|或者?(?!说)|还是|要么|抑或)"
_LINK = cue(
    rf"{_CLOSE}(?:(?P<comma>,)|,? ?(?:{_OR} ?{_MAYBE}?|and(?:/or)?|nor|vs\.?|就是|[/、&和与及跟])"
    r"|(?P<range>(?:up )?to|[-~到至]))"
    rf" ?{_LEAD}"
)
_OR_BEFORE = cue(
    # After these characters 还是 is "after all", not "or".
    rf"(?:(?<![他她们终后果但为得说])(?<![终后], ){_OR}|[a-z]/|\b(?:maybe|perhaps) [a-z]+, (?=maybe|perhaps))"
    rf"(?: ?{_MAYBE})? ?{_LEAD}\Z"
)
_OR_AFTER = cue(
    rf"{_CLOSE}(?:(?:左右|吧)?[,.?。]? ?\(?{_OR}|/(?!(?:h|hr|hour|day|week|month|year)\b)[a-z]"
    rf"|[,.?。] ?(?:(?:but|though|although|and) |但是?|不过)?"
    r"(?:(?:it )?(?:could|might|may) (?:also|equally|just as well) (?:be|have)|alternatively|也有?可能是|也许是)"
    r"|, (?:maybe|possibly|perhaps) (?-i:[A-Z0-9]))"
    r"|,? (?:but|though|although|and) [a-z0-9]+ is (?:also|equally) (?:correct|right|possible|likely)"
    # One word may stand between: "a debit card or a credit card".
    rf"| (?P<noun>[a-z]+) {_OR} (?:an? |the )?(?:[a-z]+ (?P=noun)\b|[a-z]+(?: (?-i:[A-Z])[a-z]+)?[.!]?\Z)"
)
_ALSO_BEFORE = cue(rf"(?:\b(?:could|might|may) (?:also|equally) be|\balternatively,?|也有?可能是) ?{_LEAD}\Z")

_SINGULAR_VERB = cue(r" (?:is|was|has|does)\b")
_PREDICATING = cue(rf"(?:\b(?:is|was|be)|'s|(?<!不)[是为选]) ?{_LEAD}\Z")
CLAUSE_BREAK = cue(
    r"[\n,;:!?。—]|\.(?= )| - |\b(?:(?<!anyone )(?<!anything )but|because|since|so|and|while|whereas"
    r"|although|though|until|when)\b"
    r"|但|而(?=是)|因为|所以"
)
_NEGATOR = cue(
    rf"(?P<plain>{NEGATOR})|\b(?:rather than|instead of|(?<!none )other than|any(?:one|thing) but"
    r"|as opposed to|(?<!not )far from|unlike|except|without"
    r"|rul(?:e|es|ed|ing) out|eliminat(?:e|es|ing)|exclud(?:e|es|ing)|unlikely"
    r"|(?<!no )doubt that|(?<=\bI )doubt)\b|排除|除了"
)
# Words that a negation reaches across on its way to the mention.
_TRANSPARENT = frozenset(
    words(
        "a an the it that this he she they is was be been being to at on in for by from of about any really "
        "actually exactly think believe sure say said hear sound like seem named called option choice answer "
        "letter correct either 是选择项为在有会能可以该应太怎么说叫他她它的认觉得答案按"
    )
)
_POSSESSIVES = frozenset(words("his her their my your our"))
_PRESUPPOSING = _POSSESSIVES | set(words("only just know realise realize notice"))
_SUBJECTLESS = r"(?:[,:(—-]|\. ?(?=no\b|incorrect|wrong))? ?(?:(?:which|this|that|it|so it) |这|该项|此项)?"
_WRONG = (
    r"(?:(?:is|are|was|were|seems?|would be|can be) )?(?:(?:also|clearly|definitely|both|all) )?"
    r"(?:(?:incorrect|wrong|false|unlikely|absent|ruled out|eliminated|excluded|a distractor)\b(?! about| to\b)"
    r"|not (?:correct|right|it(?!\?)|true|likely|the (?:right |correct )?(?:answer|one))\b)"
    r"|(?:does|do) not (?:fit|match|apply)|(?:can|could) not be (?:right|correct)|[❌✗✘]"
    r"|(?:选?项)?[都均也]?(?:是|可以?|应|被)?(?:不对|不正确|错误|错的|错(?![过])|不符|排除|不成立"
    r"|不是(?=[,。]|\Z|答案|正确))"
)
# A reply may put a question to itself: "Jack? I do not think so."
_ANSWERED_NO = (
    r"\?\s?(?:(?:hmm+|well|[a-z]+ly|of course),? )?(?:(?:no(?! doubt)|not|nope|nah|never|hardly|unlikely|I doubt)\b"
    r"|(?:I|it|that|he|she|they) [a-z]+ not(?: (?:think|believe) so| be)?(?![ a-z]))"
    r"|\?\s?(?:我(?:觉得|认为|想|看)|应该|当然|肯定|恐怕|好像|并)?(?:不(?!错)|没有)"
)
_WRONG_AFTER = cue(rf"{_CLOSE}(?:{_SUBJECTLESS}(?:{_WRONG})|{_ANSWERED_NO}|[:—-] ?no(?![ ,]*[a-z])|\. ?[❌✗✘])")
_NOT_AFTER = cue(
    rf"{_CLOSE}(?:(?:is|are|was|were|does|do|did|has|would|can|could) (?:not|never)\b"
    r"|[并也都]?(?:不是|没有|[不没](?![多少了])))"
    r"(?P<predicate>[^\n,;.。]*)"
)
_ABSENT = content_words("heard mentioned present audible said named audio clip recording here 提到出现")
_SUPPOSING = cue(
    r"\b(?:if(?! I (?:hear|underst|remember|recall|had to))|whether|suppose|assuming|not (?:tell|know"
    r"|determine|sure) (?:what|who|which|when|where|how))\b"
    r"|如果|假如|是否"
)
_QUOTED = cue(r'(?<![a-z0-9])"[^"\n]{1,80}"(?![a-z0-9])')
_CONCEDING = cue(r"(?:(?-i:Although|Though|Even though)|虽然|尽管)[^\n,.。]*\Z")
_ASKING = cue(r"\bask(?:s|ed|ing)?\b|问")

_BOUND_BEFORE = cue(
    r"(?:\b(?:(?:more|less|fewer|greater|higher|lower|longer|shorter|earlier|later) than|over|under|above|below"
    r"|at (?:least|most)|up to|upwards of|in excess of|exceeds?|exceeding)|(?<![-=])[<>]=?|[≤≥]"
    r"|超过|超出|[大小多少高低]于|不[到足满]|至[少多]|最[少多]|起码) ?(?:about |around )?\Z"
)
_BOUND_AFTER = cue(r"\+(?! ?[$0-9])|-plus\b| and (?:up|above|over)(?![ a-z])| ?(?:[多余](?![少久])|以[上下内])")
_EARLIER_OR_LATER = cue(r"\b(?:before|after) \Z")
_ASKS_FOR_A_BOUND = cue(
    r"\b(?:than|over|under|above|below|least|most|up to|exceed[a-z]*|m(?:in|ax)(?:imum)?|limit|threshold|cap"
    r"|before|after|by (?:when|what)|deadline|earliest|latest)\b"
    r"|超过|[大小多少高低]于|不[到足满]|至[少多]|最[少多高低早晚]|起码|[上下]限|门槛|以[上下内]"
)

_CHANGE = r"(?:chang|correct|revis|updat|amend|switch|mov|rais|lower|reduc|increas|reschedul|adjust)(?:e|ed|es|s|ing)?"
_CHANGED_FROM = cue(rf"\b(?:{_CHANGE}|went|rose|fell|dropped|up|down)\b(?: [a-z']+){{0,4}} from {_LEAD}\Z")
_SELF_CORRECTION = (
    r"\b(?:no,? )?wait\b(?! (?:for|until|time))|\bi mean\b|\bor rather\b|\bscratch that|\bcorrection:"
    r"|\bon (?:second thoughts?|reflection)|\bno, (?:actually|sorry)|不对,|(?<=, )不,|等等,|我是说|\.\.\. ?no,"
)
_CHANGED_TO = rf"\b{_CHANGE}(?: (?:it|that|this|(?:him|her|my)self|the [a-z]+))? to\b|改(?:口|成|为|到)|[更纠]正[为成]"
_REPLACED_AT_ONCE = cue(
    rf"{_CLOSE}[,.;。—-]* ?(?:(?:but|and|then|later|he|she|they|which|was|oh|hmm),? |但是?|后来|随后|然后|又|他|她|哦)*"
    rf"(?:{_SELF_CORRECTION}|{_CHANGED_TO}|actually,? (?:it(?:'s| is| was) )?(?-i:[A-Z])[a-z]+[.!]?\Z)"
)
_CORRECTING = cue(
    rf"{_SELF_CORRECTION}|{_CHANGED_TO}|\b(?:actually|really|in fact|final(?:ly)?|ultimately|in the end|settle[sd]? on"
    r"|went back to|meant|make (?:it|that))\b|[,.] (?:no|sorry),|其实|实际上|最[终后]|应该是"
)
_SEEMING = cue(
    r"\b(?:seem|appear|sound|look)(?:s|ed)?\b|on the surface|看似|貌似|似乎|好像|表面上?|[看听](?:起来|上去|着)"
)
_IN_TRUTH = cue(
    r"[^\n,;.。]{0,12}[,;.。]? ?(?:(?:but|yet|however),? |但是?|不过|可是?)?"
    r"(?:(?:it|he|she|they|that)(?:'s| is| was| are| were)? )?"
    r"(?:actually|really|in (?:fact|truth|reality)|其实|实际上?|实则|事实上)"
)
_ONCE = cue(r"\b(?:used to|was|were|did|formerly|previously)\b|以前|过去|原来|之前")
_NOW = cue(r"[,;.。]? ?(?:but |但是?)?(?:(?:it|he|she|they)(?:'s)? )?(?:(?:is|are) )?(?:now\b|现在|如今)")
_FORMER_BEFORE = cue(
    r"\b(?:initial(?:ly)?|original(?:ly)?|at first|earlier|previous(?:ly)?|mistakenly|retract(?:ed|ing)|took back"
    r"|first (?:sa|mention|ga|give|quot|state|suggest|thought)[a-z]*|correct(?:ed|ing) (?:his|her|the))\b"
    r"|[一刚最]开始|最初|起初|原[本来先定]|本来|之前|先前|先(?:是|说|提)"
)
_FORMER_AFTER = cue(
    rf"{_CLOSE}(?:at first|initially|originally|earlier|first\b(?! name)|by mistake"
    r"|[,(]? ?(?:(?:which|but|and|was|is|he|she|they|then|later|only|just|an?) )+(?:retracted|withdrawn|withdrew"
    r"|superseded|mistake|slip|t(?:ook|akes|aken) (?:it |that )?back|corrected(?![a-z ]{0,12} from))"
    r"|(?:was|is) (?:only |just )?(?:an|the|his|her) (?:initial|original|earlier)\b"
    r"|只?是(?:口误|之前|最初|一开始|原来)|已?被(?:否定|更正|纠正|收回|推翻))"
)


def longest(mentions: Iterable[M]) -> list[M]:
    """In order, without those that lie inside another. Of two with one span, the first given stays."""
    kept: list[M] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not kept or mention.end > kept[-1].end:
            kept.append(mention)
    return kept


def judge(passage: Passage, mentions: Sequence[Mention]) -> list[Mention]:
    """The mentions, which are in order, each with its stance."""
    text, judged = passage.text, list[Mention]()
    lists = list(_lists(text, mentions))
    for at, members in enumerate(lists):
        start, end = members[0].start, members[-1].end
        previous = lists[at - 1][-1] if at else None
        following = lists[at + 1][0] if at + 1 < len(lists) else None
        before = text[max(start - _WINDOW, previous.end if previous else 0) : start]
        after = text[end : end + _WINDOW]
        stance = _in_context(before, after, passage.question)
        if stance is Stance.ASSERTED and len({member.candidate for member in members}) > 1:
            stance = Stance.SUPPOSED if _ASKING.search(before) else Stance.HEDGED
        if stance is Stance.ASSERTED and _is_bound(passage, members[0]):
            stance = Stance.SUPPOSED
        if stance is not Stance.DENIED and following and _replaced(passage, members[-1], following):
            stance = Stance.REPLACED
        judged += [replace(member, stance=stance) for member in members]
    return judged


def _is_bound(passage: Passage, mention: Mention) -> bool:
    """Whether a number only limits the value, as in "under 3000", and the question asks for no limit."""
    quantity = passage.quantities.get(mention.start)
    if not quantity or quantity.ordinal or _ASKS_FOR_A_BOUND.search(passage.question.text):
        return False
    before = _before(passage.text, mention)
    if quantity.value is None and _EARLIER_OR_LATER.search(before):
        return not _NEGATOR.search(_clause(before))  # "It does not open before 9:30" gives the time.
    return bool(_BOUND_BEFORE.search(before) or _BOUND_AFTER.match(passage.text, mention.end))


def _replaced(passage: Passage, mention: Mention, following: Mention) -> bool:
    """Whether a word of correction leads from one mention to the next."""
    text = passage.text
    between = text[mention.end : following.start]
    if following.candidate == mention.candidate or len(between) > _WINDOW:
        return False
    if not (corrections := list(_CORRECTING.finditer(between))):
        return False
    lead = between[corrections[-1].end() :]
    new = content_words(lead) - _TRANSPARENT - passage.question.content
    if len(new) > (1 if lead.isascii() else 2) or _NEGATOR.search(lead):
        return False
    # "5000. He actually said 3000 at first" corrects nothing.
    dismissals = (_FORMER_AFTER, _WRONG_AFTER, _NOT_AFTER)
    return not (_FORMER_BEFORE.search(lead) or any(after.match(text, following.end) for after in dismissals))


def _lists(text: str, mentions: Sequence[Mention]) -> Iterator[list[Mention]]:
    """Mentions joined by "or", "and" and the like share a stance: "neither A nor B", "A and B are wrong"."""
    chain: list[Mention] = []
    for mention in mentions:
        if chain:
            link = _LINK.fullmatch(text, chain[-1].end, mention.start)
            changed = link and link["range"] and _CHANGED_FROM.search(_before(text, chain[-1]))
            # "It is C and A is wrong" is two clauses.
            new_clause = link and (link["comma"] or link[0] == " and ") and _SINGULAR_VERB.match(text, mention.end)
            if not link or changed or new_clause:
                yield from _split_at_comma(text, chain)
                chain = []
        chain.append(mention)
    if chain:
        yield from _split_at_comma(text, chain)


def _split_at_comma(text: str, chain: list[Mention]) -> list[list[Mention]]:
    """The first comma may end a clause, as in "not A, C" and "it is C, A and B are wrong"."""
    link = len(chain) > 1 and _LINK.fullmatch(text, chain[0].end, chain[1].start)
    if not link or not link["comma"]:
        return [chain]
    lead = _clause(_before(text, chain[0]))
    if CLAUSE_END.match(text, chain[-1].end):
        split = len(chain) == 2 and bool(_NEGATOR.search(lead))
    else:
        split = len(chain) == 2 or bool(_PREDICATING.search(lead))
    return [chain[:1], chain[1:]] if split else [chain]


def _before(text: str, mention: Mention) -> str:
    return text[max(0, mention.start - _WINDOW) : mention.start]


def _clause(before: str) -> str:
    return str(CLAUSE_BREAK.split(before)[-1])


# Cached because a reply that loops repeats each context thousands of times.
@lru_cache(maxsize=256)
def _in_context(before: str, after: str, question: Question) -> Stance:
    clause = _clause(before)
    if _negated(_QUOTED.sub(" ", clause), question) or _rejected(after, question):
        return Stance.DENIED
    # The "if" of a title or a quotation supposes nothing outside it.
    if _SUPPOSING.search(_QUOTED.sub(" ", clause)):
        return Stance.SUPPOSED
    if _ONCE.search(clause) and _NOW.match(after) and not _ONCE.search(question.text):
        return Stance.REPLACED
    if _REPLACED_AT_ONCE.match(after) or (_SEEMING.search(clause) and _IN_TRUTH.match(after)):
        return Stance.REPLACED
    if _OR_BEFORE.search(before) or _ALSO_BEFORE.search(before) or _OR_AFTER.match(after):
        return Stance.SUPPOSED if _ASKING.search(before) else Stance.HEDGED
    if _FORMER_BEFORE.search(clause) or _CHANGED_FROM.search(before) or _FORMER_AFTER.match(after):
        return Stance.FORMER
    return Stance.FORMER if _CONCEDING.search(before) else Stance.ASSERTED


def _negated(clause: str, question: Question) -> bool:
    if not (negators := list(_NEGATOR.finditer(clause))):
        return False
    negator = negators[-1]
    gap = words(clause[negator.end() :])
    opaque = [word for word in gap if word not in _TRANSPARENT]
    if question.negative:
        # "Which card did she not use?" "She did not use the debit card."
        return not opaque and not (gap and gap[0] in question.content)
    if negator[0].lower() == "no":
        return not opaque and not {"doubt", "it", "he", "she", "they", "that", "the"} & set(gap[:1])
    new = [word for word in opaque if word not in question.content and word not in _POSSESSIVES]
    # It reaches across one verb of its own ("did not take a taxi"), unless the thing is taken as
    # given ("could not find her card").
    own_verb = negator["plain"] and new == gap[:1] and not _PRESUPPOSING & set(gap)
    return not new or bool(own_verb)


def _rejected(after: str, question: Question) -> bool:
    if question.negative:
        return False
    if _WRONG_AFTER.match(after):
        return True
    # "Jack is not the caller" denies Jack; "Jack is not happy" does not.
    match = _NOT_AFTER.match(after)
    return bool(match and content_words(match["predicate"]) <= question.content | _ABSENT)
