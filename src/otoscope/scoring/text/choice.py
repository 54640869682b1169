"""The one parser for multiple choice: which single option a reply picks, if any."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from otoscope.core.target import Choice
from otoscope.scoring.text.answer_key import read_wording
from otoscope.scoring.text.likeness import Likeness, likeness
from otoscope.scoring.text.non_answers import declines, does_not_know, is_unknown_option
from otoscope.scoring.text.normalise import cue, fold
from otoscope.scoring.text.options import AFFIRMED, LINE_END, NO_OPTION, OptionMention, find_options
from otoscope.scoring.text.passage import CLAUSE_END, Passage, content_words, words
from otoscope.scoring.text.roles import without_asides
from otoscope.scoring.text.stance import Mention, Stance, judge
from otoscope.scoring.text.yes_no import is_undecided, polarity, read_yes_no

_OPENING = r"(?:(?:option|choice|an?|the) |选项|[ \"'(\[【$]){0,8}"
_AT_START = cue(_OPENING)
_AT_LINE_START = cue(rf"\n{_OPENING}\Z")
_AT_SENTENCE_START = cue(rf"[\n.;。]{_OPENING}\Z")
_LABELLED = cue(r"[.):、】]")
_CONCLUDING = cue(
    r"(?:\b(?:so|therefore|thus|hence|leaves|leaving|must be|has to be)\b|所以|因此|故|综上|只有|可见|[→⇒])"
    r"(?:[ ,:]|\b(?:it|it's|this|that|the|sound|is|was|must|should|be|only|we|want|get|us|with|option)\b"
    r"|应该|[是为选项]|所述)*"
    rf"{_OPENING}\Z"
)
_THEREFORE = cue(
    r" ?(?:so|therefore|thus|hence|overall|consequently|in (?:conclusion|summary|short)|as a result"
    r"|this (?:means|leaves)|based on (?:this|these|the above))\b|所以|因此|故|综上|总之|由此可见"
)
_SUBORDINATE = cue(
    r"\b(?:than|because|since|compared (?:to|with)|followed by|ahead of|whereas|while)\b|, (?:as|which)\b|因为|比"
)
_OPERATOR_AFTER = cue(r" ?(?:[+×÷/^=]|[-x] [0-9(])")
_OPERATOR_BEFORE = cue(r"(?:[+×÷/^] ?| [-x] )\Z")
_HEADS_AN_ENTRY = cue(r"[\"')]? ?(?:[:—(]|- |\n|\Z)")
_SECOND_THOUGHTS = cue(r"\b(?:wait|hmm+|re-?check|again|correction|actually|mistake|sorry)\b|等等|不对|更正")
_MARKED_TRUE = cue(r"(?:^ is|[.:—(-]) ?(?:correct|true|right)\b|[✓✔✅]|正确")
_MARKED_FALSE = cue(r"(?:^ is|[.:—(-]) ?(?:incorrect|false|wrong)\b|[❌✗✘]|错误|不正确|不对")
_VERDICT_WORDS = content_words("option answer correct right wrong incorrect also both maybe either 选项答案正确对错")
_PICKS_NONE = cue(r"\bnone of (?:the|these|them)\b|\bneither\b[^a-z]*\Z|以上都不")
_DISMISSED = cue(
    r"[ \"')\]]*(?:(?P<remark>[:—(-]) ?(?:there (?:is|are|was) |I (?:hear|do) )?(?:not?\b|没有|不)"
    r"|(?:is|are|was|does|do|did|can) not\b|would\b(?! be (?:my|the|correct|right|best)))"
)


@dataclass(frozen=True, slots=True)
class Pick:
    option: int
    final: bool
    """It was given as the answer, so it stands even if the reply was then cut off."""
    sure: bool = True


def pick_option(target: Choice, passage: Passage) -> Pick | None:
    found = find_options(target, passage)
    named = [replace(m, stance=judged.stance) for m, judged in zip(found, judge(passage, found), strict=True)]
    named = [
        replace(mention, stance=Stance.SUPPOSED) if _dismissed(passage, named, at) else mention
        for at, mention in enumerate(named)
    ]
    picked, declared = _decide(passage, named)
    if _is_one(picked):
        return Pick(picked[0].option, _is_final(passage, picked[0], declared))
    if pick := _implied(target, passage, hedged=bool(picked)):
        return pick
    return _weighed(passage, picked) if picked else None


def may_mean_an_option(target: Choice, passage: Passage) -> bool:
    """Whether a reply that picks none could still say one in other words. Names and numbers have no other words."""
    if not passage.tokens or _PICKS_NONE.search(passage.text) or (passage.is_brief and does_not_know(passage.text)):
        return False
    if (named := find_options(target, passage)) or all(fold(option) in passage.text for option in target.options):
        return bool(named) and _reasons(passage, named) and _leaves_one_open(passage, named)
    wordings = [read_wording(answer, passage.question) for answer in target.accepted]
    if polarity(target.answer) is not None:
        return not is_undecided(passage)
    in_words = any(len(token.key) > 2 or not token.key.isascii() for token in passage.tokens if not token.quantity)
    return in_words and likeness(wordings, passage, spoken=True)[0] is not Likeness.OTHER


def _leaves_one_open(passage: Passage, named: Sequence[OptionMention]) -> bool:
    stances = [mention.stance for mention in judge(passage, named)]
    return stances[-1] is not Stance.HEDGED and not (passage.is_brief and set(stances) == {Stance.DENIED})


def _is_one(picked: Sequence[OptionMention]) -> bool:
    options = {mention.candidate for mention in picked}
    return len(options) == 1 and NO_OPTION not in options and all(m.stance is not Stance.HEDGED for m in picked)


def _weighed(passage: Passage, live: Sequence[OptionMention]) -> Pick | None:
    """The option that a reply ends on or opens with, having discussed several."""
    text, question = passage.text, passage.question
    sentences: dict[tuple[int, int], list[OptionMention]] = {}
    for mention in live:
        if not _is_operand(text, mention):
            sentences.setdefault(passage.sentence(mention.start), []).append(mention)
    if not sentences or live[-1].stance is Stance.HEDGED or not _reasons(passage, live):
        return None
    stressed = [m for each in sentences.values() for m in each if _is_bold(passage, m)]
    # A figure in the middle of the working is often bold too.
    if _is_one(stressed) and (stressed[-1] is live[-1] or next(iter(sentences.values())) == stressed[:1]):
        return Pick(stressed[0].option, final=False)
    single = [
        (text[start:end], main[0]) for (start, end), each in sentences.items() if _is_one(main := _main(text, each))
    ]
    prose = [(sentence, mention) for sentence, mention in single if not _is_listed(text, mention)]
    if not prose:
        return None if _is_listed(text, live[-1]) else Pick(live[-1].option, final=False, sure=False)
    last, first = list(sentences.values())[-1], next(iter(sentences.values()))
    (closing, final), (opening, initial) = prose[-1], prose[0]
    if final in last and _THEREFORE.match(closing):
        return Pick(final.option, final=False)
    restating = [mention for sentence, mention in prose if question.restated_in(sentence)]
    if _is_one(restating) and (restating[0] in first or restating[-1] in last):
        return Pick(restating[0].option, final=False)
    concluding = [mention for sentence, mention in prose if _THEREFORE.match(sentence)]
    opens = [initial] if text.startswith(opening) and question.restated_in(opening) else []
    guess = (concluding[-1:] or opens or restating[-1:] or [final])[0]
    return Pick(guess.option, final=False, sure=False)


def _reasons(passage: Passage, named: Sequence[OptionMention]) -> bool:
    """Whether it does more than name options and call them right."""
    if any(mention.option == NO_OPTION for mention in named[-1:]):
        return False
    options = content_words(" ".join(passage.text[mention.start : mention.end] for mention in named))
    return len(content_words(passage.text) - options - _VERDICT_WORDS) >= 2


def _main(text: str, sentence: Sequence[OptionMention]) -> Sequence[OptionMention]:
    """Without the options that a sentence only compares with, or gives in its reasons."""
    reason = _SUBORDINATE.search(text, sentence[0].end, sentence[-1].start)
    return [mention for mention in sentence if not reason or mention.start < reason.start()]


def _is_operand(text: str, mention: Mention) -> bool:
    return bool(
        _OPERATOR_AFTER.match(text, mention.end)
        or _OPERATOR_BEFORE.search(text, max(0, mention.start - 3), mention.start)
    )


def _is_bold(passage: Passage, mention: OptionMention) -> bool:
    said = passage.text[mention.start : mention.end]
    return any(said in bold and len(words(bold)) <= len(words(said)) + 2 for bold in passage.bold)


def _is_listed(text: str, mention: OptionMention) -> bool:
    """Whether it heads an entry, as in "Gerald Ford: succeeded Nixon"."""
    heads = _AT_START.fullmatch(text, 0, mention.start) or _AT_LINE_START.search(
        text, max(0, mention.start - 20), mention.start
    )
    return bool(heads and (mention.by_letter or _HEADS_AN_ENTRY.match(text, mention.end)))


def _unknown_options(target: Choice) -> list[int]:
    """The options that say "cannot be determined": by their words, or else by their kind."""
    said = [at for at, option in enumerate(target.options) if is_unknown_option(option)]
    return said or [at for at, kind in enumerate(target.option_kinds) if kind == "unknown"]


def _is_final(passage: Passage, mention: OptionMention, declared: bool) -> bool:
    if mention.end == len(passage.text) and passage.text.endswith(" a"):
        return False  # The article of "a kettle", if the reply was cut off here.
    # "Option A is a chime that" only starts to weigh an option.
    weighing = mention.by_letter and not CLAUSE_END.match(passage.text, mention.end)
    return declared or (not weighing and passage.settles(mention.start, mention.end))


def _implied(target: Choice, passage: Passage, *, hedged: bool) -> Pick | None:
    """The option that a reply means without naming it: yes, no, or "I cannot tell"."""
    meant: list[int] = []
    polarities = [polarity(option) for option in target.options]
    if not hedged and {True, False} <= set(polarities) and (said := read_yes_no(passage)) is not None:
        meant = [at for at, value in enumerate(polarities) if value is said]
    elif does_not_know(passage.text) and not declines(passage.text):
        meant = _unknown_options(target)
    if len({target.options[at] for at in meant}) != 1:
        return None
    return Pick(meant[0], final=passage.settles(0, 1))


def _decide(passage: Passage, named: Sequence[OptionMention]) -> tuple[Sequence[OptionMention], bool]:
    """The mentions that carry the reply's answer, by the strongest sign there is, and whether it is final."""
    text = passage.text
    withdrawn = {m.candidate: m.start for m in named if m.stance in (Stance.DENIED, Stance.REPLACED) and m.by_letter}
    live = [
        mention
        for mention in named
        if mention.stance in (Stance.ASSERTED, Stance.HEDGED, Stance.FORMER)
        and mention.start > withdrawn.get(mention.candidate, -1)
    ]
    for start, end, labelled in reversed(passage.declarations):
        if declared := [mention for mention in live if start <= mention.start < end]:
            later = _concluded(text, [mention for mention in live if mention.start >= end])
            if later and _SECOND_THOUGHTS.search(text, start, later[0].start):
                return later, True
            opens = _AT_START.fullmatch(text, start, declared[0].start)
            return declared[:1] if opens else _concluded(text, declared) or _plainest(passage, declared), True
        if labelled and not any(mention.start >= start for mention in named):
            return [], True
        if labelled:
            live = [mention for mention in live if mention.start >= start]
    affirmed, concluded = [m for m in live if AFFIRMED.match(text, m.end)], _concluded(text, live)
    if marked := _marked(passage, named):
        return marked, True
    # Several options may be true, and the reply conclude on another: "all of the above".
    if affirmed and (_is_one(affirmed) or not concluded):
        return affirmed, True
    if concluded:
        return concluded, True
    if live and _leads(text, live[0], named):
        return live[:1], True
    if declines(text):
        return [], False
    return _plainest(passage, live), False


def _marked(passage: Passage, named: Sequence[OptionMention]) -> Sequence[OptionMention]:
    """Where a reply goes through the options and marks each, the one that it marks as the question asks."""
    text, heads = passage.text, [mention for mention in named if mention.by_letter]
    if len({mention.candidate for mention in heads}) < 3:
        return []
    ends = [*(mention.start for mention in heads[1:]), len(text)]
    entries = [text[mention.end : end].partition("\n")[0] for mention, end in zip(heads, ends, strict=True)]
    false = [bool(_MARKED_FALSE.search(entry)) for entry in entries]
    true = [not wrong and bool(_MARKED_TRUE.search(entry)) for entry, wrong in zip(entries, false, strict=True)]
    # Asked which is false, a reply may call that option incorrect, or the correct answer.
    marks = false if passage.question.negative and sum(false) == 1 < sum(true) else true
    return [replace(heads[marks.index(True)], stance=Stance.ASSERTED)] if sum(marks) == 1 else []


def _concluded(text: str, live: Sequence[OptionMention]) -> Sequence[OptionMention]:
    """The mention in the last "so it is C", or on a last line of its own."""
    for mention in reversed(live):
        if _CONCLUDING.search(text, max(0, mention.start - 60), mention.start) and (
            CLAUSE_END.match(text, mention.end) or mention.stance is Stance.HEDGED
        ):
            return [mention]
    alone = [mention for mention in live if _on_its_own_line(text, mention)]
    return alone if len(alone) == 1 and alone[0] is live[-1] and not words(text[alone[0].end :]) else []


def _leads(text: str, first: OptionMention, named: Sequence[OptionMention]) -> bool:
    """Whether the reply opens with its answer, rather than with the first entry of a list."""
    if not _AT_START.fullmatch(text, 0, first.start):
        return False
    if not (CLAUSE_END.match(text, first.end) or (first.by_letter and _LABELLED.match(text, first.start + 1))):
        return False
    others = [m for m in named if m.candidate != first.candidate and m.stance is Stance.ASSERTED]
    if _on_its_own_line(text, first):
        return not any(_on_its_own_line(text, other) for other in others)
    return not any(_is_entry(text, other) for other in others)


def _is_entry(text: str, mention: OptionMention) -> bool:
    """Whether a mention stands as in a list of options: labelled, or a sentence by itself."""
    if mention.by_letter:
        return mention.by_text or bool(_LABELLED.match(text, mention.end) or LINE_END.match(text, mention.end))
    opens = _AT_SENTENCE_START.search(text, max(0, mention.start - 20), mention.start)
    return bool(opens and CLAUSE_END.match(text, mention.end))


def _on_its_own_line(text: str, mention: Mention) -> bool:
    opens = _AT_START.fullmatch(text, 0, mention.start) or _AT_LINE_START.search(
        text, max(0, mention.start - 20), mention.start
    )
    return bool(opens and LINE_END.match(text, mention.end))


def _plainest(passage: Passage, live: Sequence[OptionMention]) -> Sequence[OptionMention]:
    """Without second thoughts, asides and repeated words of the question, where anything else is left."""
    current = [mention for mention in live if mention.stance is not Stance.FORMER] or live
    return without_asides(passage, [mention for mention in current if mention.start not in passage.echoed] or current)


def _dismissed(passage: Passage, named: Sequence[OptionMention], at: int) -> bool:
    """Whether a walk through the options rules this one out: "A: no chime is heard", "a dog would bark"."""
    mention = named[at]
    if mention.stance is not Stance.ASSERTED or passage.question.negative:
        return False
    if not (match := _DISMISSED.match(passage.text, mention.end)):
        return False
    if not match["remark"]:
        # "A dog would be heard first" is an answer to "What would be heard first?".
        predicate = content_words(passage.text[match.end() : passage.sentence(mention.start)[1]])
        return not (match[0].endswith("would") and predicate and predicate <= passage.question.content)
    # In "C - not a dog" and "Answer: C - no bark is heard", the remark is about another option.
    about_next = at + 1 < len(named) and len(words(passage.text[match.end() : named[at + 1].start])) < 2
    same_line = about_next and "\n" not in passage.text[match.end() : named[at + 1].start]
    declared = any(start == mention.start for start, _, _ in passage.declarations)
    return len(named) > 1 and not same_line and not declared
