"""The one parser for multiple choice: which single option a reply picks, if any."""

from collections.abc import Sequence
from dataclasses import replace

from otoscope.core.target import Choice
from otoscope.scoring.text.answer_key import read_wording
from otoscope.scoring.text.likeness import Likeness, likeness
from otoscope.scoring.text.non_answers import declines, does_not_know, is_unknown_option
from otoscope.scoring.text.normalise import cue, fold
from otoscope.scoring.text.options import (
    AFFIRMED,
    LINE_END,
    OPENING,
    OptionMention,
    find_options,
    is_one,
    opens_a_line,
)
from otoscope.scoring.text.passage import CLAUSE_END, Passage, content_words, words
from otoscope.scoring.text.roles import without_asides
from otoscope.scoring.text.stance import Mention, Stance, judge
from otoscope.scoring.text.weighing import Pick, gives_reasons, is_put_forward, weigh
from otoscope.scoring.text.yes_no import is_undecided, polarity, read_yes_no

_AT_START = cue(OPENING)
_AT_SENTENCE_START = cue(rf"[\n.;。]{OPENING}\Z")
_LABELLED = cue(r"[.):、】]")
_CONCLUDING = cue(
    r"(?:\b(?:so|therefore|thus|hence|leaves|leaving|must be|has to be)\b|所以|因此|故|综上|只有|可见|[→⇒])"
    r"(?:[ ,:]|\b(?:it|it's|this|that|the|sound|is|was|must|should|be|only|we|want|get|us|with|option)\b"
    r"|应该|[是为选项]|所述)*"
    rf"{OPENING}\Z"
)
_SECOND_THOUGHTS = cue(
    r"\b(?:wait|hmm+|re-?check|again|correction|actually|mistake|sorry)\b|等等|不对|更正|仔细|再听|重新"
)
_MARKED_TRUE = cue(r"(?:^ is|[.:—(-]) ?(?:correct|true|right)\b|[✓✔✅]|正确")
_MARKED_FALSE = cue(r"(?:^ is|[.:—(-]) ?(?:incorrect|false|wrong)\b|[❌✗✘]|错误|不正确|不对|不符")
_PICKS_NONE = cue(r"\bnone of (?:the|these|them)\b|\bneither\b[^a-z]*\Z|以上都不")
_WOULD_BE = cue(rf"\bwould (?:be|have been) {OPENING}\Z")
_GUESSING = cue(r"\bif (?:I|we|forced)\b")
_DISMISSED = cue(
    r"[ \"')\]]*(?:(?P<remark>[:—(-]) ?(?:there (?:is|are|was) |I (?:hear|do) )?(?:not?\b|没有|不)"
    r"|(?:is|are|was|does|do|did|can) not\b|would\b(?! be (?:my|the|correct|right|best)))"
)


def pick_option(target: Choice, passage: Passage) -> Pick | None:
    found = find_options(target, passage)
    named = [replace(m, stance=judged.stance) for m, judged in zip(found, judge(passage, found), strict=True)]
    named = [
        replace(mention, stance=Stance.SUPPOSED) if _dismissed(passage, named, at) else mention
        for at, mention in enumerate(named)
    ]
    picked, declared = _decide(passage, named)
    if is_one(picked):
        final = _is_final(passage, picked[0], declared)
        return _reconsidered(passage, named, picked[-1], Pick(picked[0].option, final))
    if pick := _implied(target, passage, hedged=bool(picked)):
        return pick
    pick = weigh(passage, picked) if picked else None
    return pick if pick and pick.sure else _the_one_denied(passage, named) or pick


def may_mean_an_option(target: Choice, passage: Passage) -> bool:
    """Whether a reply that picks none could still say one in other words. Names and numbers have no other words."""
    if not passage.tokens or _PICKS_NONE.search(passage.text) or (passage.is_brief and does_not_know(passage.text)):
        return False
    if (named := find_options(target, passage)) or all(fold(option) in passage.text for option in target.options):
        return bool(named) and gives_reasons(passage, named) and _leaves_one_open(passage, named)
    wordings = [read_wording(answer, passage.question) for answer in target.accepted]
    if polarity(target.answer) is not None:
        return not is_undecided(passage)
    in_words = any(len(token.key) > 2 or not token.key.isascii() for token in passage.tokens if not token.quantity)
    return in_words and likeness(wordings, passage, spoken=True)[0] is not Likeness.OTHER


def _leaves_one_open(passage: Passage, named: Sequence[OptionMention]) -> bool:
    stances = [mention.stance for mention in judge(passage, named)]
    return stances[-1] is not Stance.HEDGED and not (passage.is_brief and set(stances) == {Stance.DENIED})


def _reconsidered(passage: Passage, named: Sequence[OptionMention], chosen: OptionMention, pick: Pick) -> Pick:
    """An answer that is given on the way does not stand for sure if the reply then ends on another option."""
    text, after = passage.text, passage.sentence(chosen.end - 1)[1]
    later = [mention for mention in named if mention.start >= after and mention.stance is Stance.ASSERTED]
    answers = [mention for mention in later if is_put_forward(passage, mention)]
    if not answers or answers[-1].candidate == chosen.candidate:
        return pick
    retracted = chosen.stance is Stance.FORMER or _SECOND_THOUGHTS.search(text, after, answers[-1].start)
    in_passing = _CONCLUDING.search(text, max(0, chosen.start - 60), chosen.start)
    if not (retracted or in_passing) or not (ending := weigh(passage, later)):
        return pick
    if ending.sure or ending.option == pick.option:
        return ending if ending.sure else pick
    moved_on = retracted or passage.question.content & content_words(passage.sentence_text(answers[-1].start))
    return replace(ending if moved_on else pick, sure=False)


def _the_one_denied(passage: Passage, named: Sequence[OptionMention]) -> Pick | None:
    """Asked which is not heard, "I hear a piano and drums. I do not hear a flute"."""
    denied = [mention for mention in named if mention.stance is Stance.DENIED]
    if passage.question.negative and is_one(denied) and denied[-1] is named[-1] and not is_one(named):
        return Pick(denied[0].option, final=False, sure=False)
    return None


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
            if later and _SECOND_THOUGHTS.search(text, declared[0].end, later[0].start):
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
    if affirmed and (is_one(affirmed) or not concluded):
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
    if first.stance is Stance.HEDGED or not _AT_START.fullmatch(text, 0, first.start):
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
    return opens_a_line(text, mention) and bool(LINE_END.match(text, mention.end))


def _plainest(passage: Passage, live: Sequence[OptionMention]) -> Sequence[OptionMention]:
    """Without second thoughts, asides and repeated words of the question, where anything else is left."""
    current = [mention for mention in live if mention.stance is not Stance.FORMER] or live
    return without_asides(passage, [mention for mention in current if mention.start not in passage.echoed] or current)


def _dismissed(passage: Passage, named: Sequence[OptionMention], at: int) -> bool:
    """Whether a walk through the options rules this one out: "A: no chime is heard", "a dog would bark"."""
    mention = named[at]
    if mention.stance is not Stance.ASSERTED or passage.question.negative:
        return False
    if _WOULD_BE.search(passage.text, max(0, mention.start - 20), mention.start):
        return (
            at > 0
            and passage.is_conditional(mention.start)
            and not _GUESSING.search(passage.sentence_text(mention.start))
        )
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
