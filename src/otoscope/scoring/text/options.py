"""Finding where a reply names an option, by its letter or its text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from otoscope.core.target import LETTERS, Choice
from otoscope.scoring.text.lexicon import lemma
from otoscope.scoring.text.markup import undecorated
from otoscope.scoring.text.normalise import cue, fold
from otoscope.scoring.text.passage import CLAUSE_END, Passage
from otoscope.scoring.text.stance import CLAUSE_BREAK, Mention, Stance, longest
from otoscope.scoring.text.tokens import Phrase, Token, occurrences, phrase
from otoscope.scoring.text.yes_no import polarity

NO_OPTION = -1
"""The candidate of a letter that no option has, or of words that name two options at once."""

_NAMES_SOMETHING_ELSE = cue(
    r"(?:\b(?:speaker|person|voice|caller|vitamin|plan|type|grade|gate|room"
    r"|angle|point|vertex|side|line|figure|mrs?\.?|ms\.?|dr\.?) |说话人 ?|维生素"
    r"|[a-z]{2}-|[0-9°∠△])\Z"
)
_PART_OF_A_WORD = cue(r"[0-9]| ?[=^²]|-[a-z]{2}|'s| (?:major|minor|sharp|flat)\b|[股型超]")
_NOUN_BEFORE = cue(r"\b(?!option|choice|answer|letter|and|select|choose|pick|from|either|between)([a-z]{3,}) \Z")
_AUXILIARIES = frozenset(
    {"is", "are", "was", "were", "be", "being", "been", "will", "would", "has", "have", "had", "do", "does", "did"}
    | {"also", "likely", "probably", "then"}
)
_ARTICLE = cue(r"\b(?-i:A) \Z")
_PRONOUN_I = cue(r"'|,? (?!is\b|or\b|and\b|because\b)[a-z]")
_LABEL_TO_TEXT = cue(r"[ .:)\]】、,(\"'—$-]*(?:(?:which )?is |项?是)?(?:an? |the )?[\"']?")
_TEXT_TO_LABEL = cue(r"[\"']? ?[(\[] ?(?:option |选项)?")
_BETWEEN_ENTRIES = cue(r"[\s,;.。、|(\[\"']*")
_LABEL_BEFORE = cue(r"\b[a-z](?:[.):、]| ?[(—-]) ?\Z")
_PLACE = cue(r"(?:in|at|on) (?:an?|the) (.+)")
_PREPOSITION_BEFORE = cue(
    r"\b(?:in|at|on|to|from|near|by|outside|beside|behind|under|above|past|towards?) (?:an? |the )?\Z"
)
OPENING = r"(?:(?:option|choice|an?|the) |选项|[ \"'(\[【$]){0,8}"
"""What may stand before an option at the start of a line or a sentence."""
_AT_LINE_START = cue(rf"(?:^|\n){OPENING}\Z")
LINE_END = cue(r"[ \"')\]】.。$]*(?:\n|\Z)")
AFFIRMED = cue(
    r"[ \"')\]]*(?:[,:(—-] ?)?(?:(?:which|this|that) )?(?:"
    r"(?:is|seems|must be)(?: (?:therefore|clearly|definitely))? (?:correct|right|(?:the|my) (?:(?:correct|right|best"
    r"|final|most [a-z]+|closest|only) )?(?:answer|choice|option|match|fit))\b(?! (?:only )?if| about)"
    r"|(?:fits|matches|best [a-z]+s)\b|correct\b(?! [a-z])|\.? ?[✓✔✅]|is (?:the )?most likely\b"
    r"|(?:选?项)?才?[是最]?(?:正确|对的|符合|合适|答案))"
)


@dataclass(frozen=True, slots=True)
class OptionMention(Mention):
    option: int = NO_OPTION
    """`candidate` is the first of several identical options; this is the one that was named."""
    by_letter: bool = False
    by_text: bool = False


def find_options(target: Choice, passage: Passage) -> list[OptionMention]:
    return _without_echoed_list(_mentions(target, passage), target, passage.text)


def is_one(picked: Sequence[OptionMention]) -> bool:
    """Whether they all name the same option, and none in a hedge."""
    options = {mention.candidate for mention in picked}
    return len(options) == 1 and NO_OPTION not in options and all(m.stance is not Stance.HEDGED for m in picked)


def opens_a_line(text: str, mention: Mention) -> bool:
    return bool(_AT_LINE_START.search(text, max(0, mention.start - 20), mention.start))


def _mentions(target: Choice, passage: Passage) -> list[OptionMention]:
    # Letters come first, so a bare "A" is the label even where it is also another option's text.
    letters, texts = _letters(target, passage), _texts(target, passage)
    if not letters and not texts:
        return longest(_reworded(target, passage))
    by_span = {(mention.start, mention.end): mention for mention in texts}
    known = [m for m in letters if not ((m.start, m.end) in by_span and _is_text(target, passage.text[m.start], m))]
    merged: list[OptionMention] = []
    for mention in longest([*known, *texts]):
        as_text = by_span.get((mention.start, mention.end), mention)
        if merged and (entry := _entry(passage.text, merged[-1], as_text)):
            merged[-1] = entry
        else:
            merged.append(mention)
    return merged


def _is_text(target: Choice, written: str, letter: OptionMention) -> bool:
    """Whether a letter that is an option's text is no label: it is past the last, or that very text in lower case."""
    return letter.option == NO_OPTION or (written.islower() and written in target.options)


def _entry(text: str, first: OptionMention, second: OptionMention) -> OptionMention | None:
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
    if not CLAUSE_END.match(text, second.end) or not (first.by_letter or LINE_END.match(text, second.end)):
        return None
    return replace(entry, candidate=NO_OPTION, option=NO_OPTION)


def _letters(target: Choice, passage: Passage) -> list[OptionMention]:
    found = []
    for token in passage.tokens:
        if len(token.key) == 1 and token.key.upper() in LETTERS and _is_label(passage, token):
            at = LETTERS.index(token.key.upper())
            if at < len(target.options):
                first = target.options.index(target.options[at])
                found.append(OptionMention(first, token.start, token.end, option=at, by_letter=True))
            elif CLAUSE_END.match(passage.text, token.end):
                found.append(OptionMention(NO_OPTION, token.start, token.end, by_letter=True))
    return found


def _is_label(passage: Passage, token: Token) -> bool:
    text = passage.text
    # The "Sample A" of a question about two samples is no option.
    if (named := _NOUN_BEFORE.search(text, max(0, token.start - 20), token.start)) and re.search(
        rf"(?i:\b{named[1]}) {text[token.start]}\b", passage.question.text
    ):
        return False
    if token.optional or (token.key == "i" and _PRONOUN_I.match(text, token.end)):
        return False
    return not (
        token.end - token.start > 1
        or _PART_OF_A_WORD.match(text, token.end)
        or _NAMES_SOMETHING_ELSE.search(text, max(0, token.start - 10), token.start)
    )


def _texts(target: Choice, passage: Passage) -> list[OptionMention]:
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
        for first, last in (*occurrences(wanted, passage.tokens, text), *_bare_places(option, options, passage)):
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
        at = positions[0] if len({target.options[at] for at in positions}) == 1 else NO_OPTION
        found.append(OptionMention(at, start, end, option=at, by_text=True))
    return found


def _bare_places(option: str, options: Sequence[str], passage: Passage) -> Iterator[tuple[Token, Token]]:
    """Where "it suggests a cathedral" names "In a cathedral". "Outside a cathedral" does not."""
    if not (place := _PLACE.fullmatch(option)) or sum(place[1].lower() in each.lower() for each in options) > 1:
        return
    for first, last in occurrences(phrase(place[1]), passage.tokens, passage.text):
        if not _PREPOSITION_BEFORE.search(passage.text, max(0, first.start - 16), first.start):
            yield first, last


def _reworded(target: Choice, passage: Passage) -> Iterator[OptionMention]:
    """An option's words with other endings or auxiliaries, as in "plants will increase", or within a time."""
    content = [token for token in passage.tokens if not token.optional and token.key not in _AUXILIARIES]
    for at, option in enumerate(target.options):
        wanted = [token for token in phrase(option) if token.key not in _AUXILIARIES]
        if not wanted or any(token.quantity for token in wanted) or polarity(option) is not None:
            continue
        first = target.options.index(option)
        for start in range(len(content) - len(wanted) + 1) if len(wanted) > 1 else ():
            said = content[start : start + len(wanted)]
            alike = all(
                a.key == b.key or (not b.capitalised and lemma(a.key) == lemma(b.key))
                for a, b in zip(wanted, said, strict=True)
            )
            if alike and not CLAUSE_BREAK.search(passage.text, said[0].end, said[-1].start):
                yield OptionMention(first, said[0].start, said[-1].end, option=at, by_text=True)
        for time in (token for token in passage.tokens if token.quantity and token.quantity.value is None):
            if match := cue(rf"\b{re.escape(fold(option))}\b").search(passage.text, time.start, time.end):
                yield OptionMention(first, *match.span(), option=at, by_text=True)


def _miscounts(wanted: Phrase, token: Token, text: str) -> bool:
    """The "first" in "the first speaker" does not name the option "1"."""
    quantity = wanted[0].quantity if len(wanted) == 1 and token.end < len(text) - 1 else None
    return bool(quantity and token.quantity and token.quantity.ordinal and not quantity.ordinal)


def _follows_label(text: str, start: int, end: int) -> bool:
    return bool(_LABEL_BEFORE.search(text, max(0, start - 4), start) and CLAUSE_END.match(text, end))


def _without_echoed_list(named: list[OptionMention], target: Choice, text: str) -> list[OptionMention]:
    """Without any run of entries that only copies the options out, in order, from the first."""
    kept: list[OptionMention] = []
    at = 0
    while at < len(named):
        size = 0
        for position, entry in enumerate(named[at : at + len(target.options)]):
            copied = entry.by_letter and entry.by_text and entry.option == position
            if not copied or (size and not _BETWEEN_ENTRIES.fullmatch(text, named[at + size - 1].end, entry.start)):
                break
            size += 1
        if size == len(target.options) and not AFFIRMED.match(text, named[at + size - 1].end):
            at += size
        else:
            kept.append(named[at])
            at += 1
    return kept
