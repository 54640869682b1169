"""The one parser for multiple choice: which single option a reply picks, if any."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from otoscope.core.target import LETTERS, Choice
from otoscope.scoring.text.markup import undecorated
from otoscope.scoring.text.non_answers import declines, does_not_know, is_unknown_option
from otoscope.scoring.text.normalise import cue, fold
from otoscope.scoring.text.passage import CLAUSE_END, Passage, words
from otoscope.scoring.text.roles import without_asides
from otoscope.scoring.text.stance import Mention, Stance, judge, longest
from otoscope.scoring.text.tokens import Phrase, Token, occurrences, phrase
from otoscope.scoring.text.yes_no import polarity, read_yes_no

_NO_OPTION = -1
"""The candidate of a letter that no option has, or of words that name two options at once."""

_NAMES_SOMETHING_ELSE = cue(
    r"(?:\b(?:speaker|person|voice|caller|vitamin|plan|type|grade|gate|room|mrs?\.?|ms\.?|dr\.?) |说话人 ?|维生素"
    r"|[a-z]{2}-|[0-9°])\Z"
)
_PART_OF_A_WORD = cue(r"[0-9]|-[a-z]{2}|'s| (?:major|minor|sharp|flat)\b|[股型超]")
_ARTICLE = cue(r"\b(?-i:A) \Z")
_PRONOUN_I = cue(r"'|,? (?!is\b|or\b|and\b|because\b)[a-z]")
_LABEL_TO_TEXT = cue(r"[ .:)\]】、,(\"'—$-]*(?:(?:which )?is |项?是)?(?:an? |the )?[\"']?")
_TEXT_TO_LABEL = cue(r"[\"']? ?[(\[] ?(?:option |选项)?")
_BETWEEN_ENTRIES = cue(r"[\s,;.。、|(\[\"']*")
_OPENING = r"(?:(?:option|choice|an?|the) |选项|[ \"'(\[【$]){0,8}"
_AT_START = cue(_OPENING)
_AT_LINE_START = cue(rf"\n{_OPENING}\Z")
_AT_SENTENCE_START = cue(rf"[\n.;。]{_OPENING}\Z")
_LINE_END = cue(r"[ \"')\]】.。$]*(?:\n|\Z)")
_LABELLED = cue(r"[.):、】]")
_LABEL_BEFORE = cue(r"\b[a-z][.):、] ?\Z")
_AFFIRMED = cue(
    r"[ \"')\]]*(?:[,:(—-] ?)?(?:(?:which|this|that) )?(?:"
    r"(?:is|seems|must be)(?: (?:therefore|clearly|definitely))? (?:correct|right|(?:the|my) (?:(?:correct|right|best"
    r"|final|most [a-z]+|closest|only) )?(?:answer|choice|option|match|fit))\b(?! (?:only )?if)"
    r"|(?:fits|matches)\b|correct\b(?! [a-z])|\.? ?[✓✔✅]|is (?:the )?most likely\b"
    r"|(?:选?项)?才?[是最]?(?:正确|对的|符合|合适|答案))"
)
_CONCLUDING = cue(
    r"(?:\b(?:so|therefore|thus|hence|leaves|leaving|must be|has to be)\b|所以|因此|故|综上|只有|可见|[→⇒])"
    r"(?:[ ,:]|\b(?:it|it's|this|that|the|sound|is|was|must|be|only|us|with|option)\b|应该|[是为选项]|所述)*"
    rf"{_OPENING}\Z"
)
_DISMISSED = cue(
    r"[ \"')\]]*(?:(?P<remark>[:—(-]) ?(?:there (?:is|are|was) |I (?:hear|do) )?(?:not?\b|没有|不)"
    r"|(?:is|are|was|does|do|did|can) not\b|would\b(?! be (?:my|the|correct|right|best)))"
)


@dataclass(frozen=True, slots=True)
class Pick:
    option: int
    final: bool
    """It was given as the answer, so it stands even if the reply was then cut off."""


@dataclass(frozen=True, slots=True)
class _Named(Mention):
    option: int = _NO_OPTION
    """`candidate` is the first of several identical options; this is the one that was named."""
    by_letter: bool = False
    by_text: bool = False


def pick_option(target: Choice, passage: Passage) -> Pick | None:
    found = _without_echoed_list(_mentions(target, passage), target, passage.text)
    named = [replace(m, stance=judged.stance) for m, judged in zip(found, judge(passage, found), strict=True)]
    named = [
        replace(mention, stance=Stance.SUPPOSED) if _dismissed(passage, named, at) else mention
        for at, mention in enumerate(named)
    ]
    picked, declared = _decide(passage, named)
    options = {mention.candidate for mention in picked}
    if len(options) == 1 and _NO_OPTION not in options and all(m.stance is not Stance.HEDGED for m in picked):
        return Pick(picked[0].option, _is_final(passage, picked[0], declared))
    return _implied(target, passage, hedged=bool(picked))


def _unknown_options(target: Choice) -> list[int]:
    """The options that say "cannot be determined": by their words, or else by their kind."""
    said = [at for at, option in enumerate(target.options) if is_unknown_option(option)]
    return said or [at for at, kind in enumerate(target.option_kinds) if kind == "unknown"]


def _is_final(passage: Passage, mention: _Named, declared: bool) -> bool:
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


def _decide(passage: Passage, named: Sequence[_Named]) -> tuple[Sequence[_Named], bool]:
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
            opens = _AT_START.fullmatch(text, start, declared[0].start)
            return declared[:1] if opens else _concluded(text, declared) or _plainest(passage, declared), True
        if labelled and not any(mention.start >= start for mention in named):
            return [], True
        if labelled:
            live = [mention for mention in live if mention.start >= start]
    if affirmed := [mention for mention in live if _AFFIRMED.match(text, mention.end)]:
        return affirmed, True
    if concluded := _concluded(text, live):
        return concluded, True
    if live and _leads(text, live[0], named):
        return live[:1], True
    if declines(text):
        return [], False
    return _plainest(passage, live), False


def _concluded(text: str, live: Sequence[_Named]) -> Sequence[_Named]:
    """The mention in the last "so it is C", or on a last line of its own."""
    for mention in reversed(live):
        if _CONCLUDING.search(text, max(0, mention.start - 60), mention.start) and (
            CLAUSE_END.match(text, mention.end) or mention.stance is Stance.HEDGED
        ):
            return [mention]
    alone = [mention for mention in live if _on_its_own_line(text, mention)]
    return alone if len(alone) == 1 and alone[0] is live[-1] and not words(text[alone[0].end :]) else []


def _leads(text: str, first: _Named, named: Sequence[_Named]) -> bool:
    """Whether the reply opens with its answer, rather than with the first entry of a list."""
    if not _AT_START.fullmatch(text, 0, first.start):
        return False
    if not (CLAUSE_END.match(text, first.end) or (first.by_letter and _LABELLED.match(text, first.start + 1))):
        return False
    others = [m for m in named if m.candidate != first.candidate and m.stance is Stance.ASSERTED]
    if _on_its_own_line(text, first):
        return not any(_on_its_own_line(text, other) for other in others)
    return not any(_is_entry(text, other) for other in others)


def _is_entry(text: str, mention: _Named) -> bool:
    """Whether a mention stands as in a list of options: labelled, or a sentence by itself."""
    if mention.by_letter:
        return mention.by_text or bool(_LABELLED.match(text, mention.end) or _LINE_END.match(text, mention.end))
    opens = _AT_SENTENCE_START.search(text, max(0, mention.start - 20), mention.start)
    return bool(opens and CLAUSE_END.match(text, mention.end))


def _on_its_own_line(text: str, mention: Mention) -> bool:
    opens = _AT_START.fullmatch(text, 0, mention.start) or _AT_LINE_START.search(
        text, max(0, mention.start - 20), mention.start
    )
    return bool(opens and _LINE_END.match(text, mention.end))


def _plainest(passage: Passage, live: Sequence[_Named]) -> Sequence[_Named]:
    """Without second thoughts, asides and repeated words of the question, where anything else is left."""
    current = [mention for mention in live if mention.stance is not Stance.FORMER] or live
    return without_asides(passage, [mention for mention in current if mention.start not in passage.echoed] or current)


def _dismissed(passage: Passage, named: Sequence[_Named], at: int) -> bool:
    """Whether a walk through the options rules this one out: "A: no chime is heard", "a dog would bark"."""
    mention = named[at]
    if mention.stance is not Stance.ASSERTED or passage.question.negative:
        return False
    if not (match := _DISMISSED.match(passage.text, mention.end)):
        return False
    if not match["remark"]:
        return True
    # In "C - not a dog" and "Answer: C - no bark is heard", the remark is about another option.
    about_next = at + 1 < len(named) and len(words(passage.text[match.end() : named[at + 1].start])) < 2
    same_line = about_next and "\n" not in passage.text[match.end() : named[at + 1].start]
    declared = any(start == mention.start for start, _, _ in passage.declarations)
    return len(named) > 1 and not same_line and not declared


def _mentions(target: Choice, passage: Passage) -> list[_Named]:
    # Letters come first, so a bare "A" is the label even where it is also another option's text.
    letters, texts = _letters(target, passage), _texts(target, passage)
    by_span = {(mention.start, mention.end): mention for mention in texts}
    known = [m for m in letters if not ((m.start, m.end) in by_span and _is_text(target, passage.text[m.start], m))]
    merged: list[_Named] = []
    for mention in longest([*known, *texts]):
        as_text = by_span.get((mention.start, mention.end), mention)
        if merged and (entry := _entry(passage.text, merged[-1], as_text)):
            merged[-1] = entry
        else:
            merged.append(mention)
    return merged


def _is_text(target: Choice, written: str, letter: _Named) -> bool:
    """Whether a letter that is an option's text is no label: it is past the last, or that very text in lower case."""
    return letter.option == _NO_OPTION or (written.islower() and written in target.options)


def _entry(text: str, first: _Named, second: _Named) -> _Named | None:
    """One mention for "C. a kettle" or "a kettle (C)", which names no option if its halves disagree."""
    if first.by_letter == first.by_text or first.by_letter == second.by_letter:
        return None
    if not (_LABEL_TO_TEXT if first.by_letter else _TEXT_TO_LABEL).fullmatch(text, first.end, second.start):
        return None
    label = first if first.by_letter else second
    entry = replace(label, start=first.start, end=second.end, by_text=True)
    if first.candidate == second.candidate:
        return entry
    # "C. A dog would bark" starts a new sentence, and "a dog (C) a kettle" a new entry.
    if not CLAUSE_END.match(text, second.end) or not (first.by_letter or _LINE_END.match(text, second.end)):
        return None
    return replace(entry, candidate=_NO_OPTION, option=_NO_OPTION)


def _letters(target: Choice, passage: Passage) -> list[_Named]:
    found = []
    for token in passage.tokens:
        if len(token.key) == 1 and token.key.upper() in LETTERS and _is_label(passage.text, token):
            at = LETTERS.index(token.key.upper())
            if at < len(target.options):
                first = target.options.index(target.options[at])
                found.append(_Named(first, token.start, token.end, option=at, by_letter=True))
            elif CLAUSE_END.match(passage.text, token.end):
                found.append(_Named(_NO_OPTION, token.start, token.end, by_letter=True))
    return found


def _is_label(text: str, token: Token) -> bool:
    if token.optional or (token.key == "i" and _PRONOUN_I.match(text, token.end)):
        return False
    return not (
        token.end - token.start > 1
        or _PART_OF_A_WORD.match(text, token.end)
        or _NAMES_SOMETHING_ELSE.search(text, max(0, token.start - 10), token.start)
    )


def _texts(target: Choice, passage: Passage) -> list[_Named]:
    text, options = passage.text, [fold(undecorated(option)) for option in target.options]
    by_span: dict[tuple[int, int], list[int]] = {}
    # Among yes and no, "no idea" names neither: `read_yes_no` reads those that have no label.
    polar = {True, False} <= set(map(polarity, options))
    for at, option in enumerate(options):
        if option and option == text.rstrip(".。"):
            # An option made of symbols has no tokens to find.
            by_span.setdefault((0, len(option)), []).append(at)
        needs_label = polar and polarity(option) is not None
        wanted = phrase(option)
        for first, last in occurrences(wanted, passage.tokens, text):
            if _miscounts(wanted, first, text) or (needs_label and not _follows_label(text, first.start, last.end)):
                continue
            # The option's own article is no label: "The answer is A calm beach".
            has_article = option.lower().startswith("a ") and _ARTICLE.search(
                text, max(0, first.start - 2), first.start
            )
            by_span.setdefault((first.start - 2 if has_article else first.start, last.reach), []).append(at)
    found = []
    for (start, end), positions in by_span.items():
        if len({target.options[at] for at in positions}) > 1:
            # The very characters settle what normalising blurs, as between 1.0 and 1.00.
            positions = [at for at in positions if options[at] == text[start:end]]
        at = positions[0] if len({target.options[at] for at in positions}) == 1 else _NO_OPTION
        found.append(_Named(at, start, end, option=at, by_text=True))
    return found


def _miscounts(wanted: Phrase, token: Token, text: str) -> bool:
    """The "first" in "the first speaker" does not name the option "1"."""
    quantity = wanted[0].quantity if len(wanted) == 1 and token.end < len(text) - 1 else None
    return bool(quantity and token.quantity and token.quantity.ordinal and not quantity.ordinal)


def _follows_label(text: str, start: int, end: int) -> bool:
    return bool(_LABEL_BEFORE.search(text, max(0, start - 3), start) and CLAUSE_END.match(text, end))


def _without_echoed_list(named: list[_Named], target: Choice, text: str) -> list[_Named]:
    """Without any run of entries that only copies the options out, in order, from the first."""
    kept: list[_Named] = []
    at = 0
    while at < len(named):
        size = 0
        for position, entry in enumerate(named[at : at + len(target.options)]):
            copied = entry.by_letter and entry.by_text and entry.option == position
            if not copied or (size and not _BETWEEN_ENTRIES.fullmatch(text, named[at + size - 1].end, entry.start)):
                break
            size += 1
        if size == len(target.options) and not _AFFIRMED.match(text, named[at + size - 1].end):
            at += size
        else:
            kept.append(named[at])
            at += 1
    return kept
