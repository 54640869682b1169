"""Folded text as words, Chinese characters and quantities, and finding a phrase among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import regex

from otoscope.core.language import HAN
from otoscope.scoring.text.lexicon import is_name, singular
from otoscope.scoring.text.normalise import cue, fold, word_key
from otoscope.scoring.text.quantities import Quantity, read_quantity

# Scripts without spaces are read a character at a time.
_UNSPACED = rf"{HAN}\p{{Hiragana}}\p{{Katakana}}\p{{Thai}}"
_LETTERS = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+"
_PIECE = regex.compile(
    rf"(?P<word>(?:[A-Za-z]\.){{2,9}}|{_LETTERS}(?:'{_LETTERS})?(?:\+\+|[+#](?!\w))?|[{_UNSPACED}]|\d+|&"
    r"|(?<=[0-9])\+(?! ?[$0-9])|(?<![-=\w])[<>≤≥](?==? ?[$€£¥0-9]))"
    r"|[$€£¥]|-(?=[$€£¥.0-9])|(?<![\w.])\.(?=[0-9])",
    regex.V1,
)
_MAY_START_QUANTITY = cue(
    r"[-$€£¥.0-9零〇一幺二两三四五六七八九十壹贰叁肆伍陆柒捌玖拾几百第负凌清早明今昨上中下傍晚夜深半正午]"
    r"|zero|oh|on[ec]|o\b|tw|ten|th[ir]|thou|fo[ur]|fi[vfr]|six|se[cv]|eig|ele|nin|neg|noon|hundred|half|quarter"
    r"|minus|mid|doub|trip|a[ -](?:h[ua]|tho|tri|mil|bil|qua|doz)|an? [a-z]+ and a half"
)
# Numerals that count nothing: "no one", "wait a second", 一共, 大陆.
_NOT_A_NUMBER = regex.compile(
    r"(?i)(?<=\b(?:no|the|this|that|which|any|each|every|other|right|correct|wrong) )one\b(?![ -](?:hun|tho|mil))"
    r"|(?<=\ba )second\b|first(?= name)"
    r"|(?<![零一二三四五六七八九十百千万第])一(?=[共起般直定样些下致切旦律边开])|(?<=[统唯同])一|(?<=之)一(?![十百千万])"
    r"|[陆肆伍拾](?![拾佰仟万壹贰叁肆伍陆柒捌玖元])"
)
# "Speaker 2" is the second speaker, not two of them.
_NUMBERED = cue(r"(?:\b(?:speaker|person|step)|说话人) ?\Z")
_WEEKDAY = regex.compile(r"(?<=周|星期|礼拜)[一二三四五六]")
_PARTICLE_IN_WORD = regex.compile(
    r"的(?=士(?![兵气])|确(?![认定切])|哥(?!哥))|(?<=目|标)的|了(?=解(?![决释放除])|结(?![果婚束论])|不起|如指掌)"
    r"|(?<=不|明|末)了|呢(?=[绒子喃])|(?<=毛|花)呢"
)
# What can follow a letter, but not the article "a".
_AFTER_A_LETTER = cue(
    r"(?! [\"']?[a-z0-9$])| (?:is|was|and|or|nor|but|because|since|as|seems|appears|looks|sounds|fits|matches"
    r"|would|could|might|may|should|can|does|has|says|describes|refers|for|with|based|given|then|here|if|vs"
    r"|not|instead|rather|over|which|best (?:[a-z]+s)|correctly"
    r"|(?:major|minor|sharp|flat)(?= (?:chord|key|scale|major|minor)|(?! [a-z]))"
    r"|(?:positive|negative)(?= blood|(?!,? [a-z])))\b(?!-)"
)
_SENTENCE_START = cue(r"(?:^|[\n.!?:。\"()-]) ?\Z")
# "Will", "May", "US" and "IT" name something; in "Tom will come" and "it is" they are grammar.
_GRAMMAR = regex.compile(
    r"(?<!(?:\b(?:is|was|be|in|on|of|by|to|until|from|for|with|or|not|a|the|his|her|word|named|early|late|next)|'s) )"
    r"(?:(?<=\w )(?:will|may|can|us|it)\b|(?i:will|may|can) (?:not|be|I|you|we|he|she|it|they)\b|[Ii]t(?:'s| [a-z]))"
)
_DICTATION_GAP = cue(r"[-、 ]|[,.、] | - ")
_SPELT_OUT = cue(r"\b[a-z][-、 ,.]{1,3}[a-z]\b")
_SAME_WORD = {"&": "and"}


@dataclass(frozen=True, slots=True)
class Token:
    key: str
    start: int
    end: int
    quantity: Quantity | None = None
    optional: bool = False
    """An article, a particle, or the unit of the quantity before it. Either side may leave it out."""
    unit_end: int = 0
    capitalised: bool = False
    literal: bool = False
    """It is known to be a name, so a plural ending makes another one of it."""
    possessive: bool = False

    @property
    def reach(self) -> int:
        return max(self.end, self.unit_end)

    def equals(self, other: "Token") -> bool:
        if self.quantity and other.quantity:
            return self.quantity.equals(other.quantity)
        if self.key == other.key:
            return True
        if self.key[:1] != other.key[:1] or self.quantity or other.quantity:
            return False
        # Crohn's is often written without its apostrophe.
        if self.possessive and self.key + "s" == other.key:
            return True
        if self.literal:
            return False
        if other.possessive and other.key + "s" == self.key and not is_name(self.key):
            return True
        same = singular(self.key) == singular(other.key) and min(len(self.key), len(other.key)) > 2
        return same and not (self._is_plural_name or other._is_plural_name)

    @property
    def _is_plural_name(self) -> bool:
        """Woods, Brooks."""
        return self.capitalised and singular(self.key) != self.key and is_name(self.key)


Phrase = tuple[Token, ...]


def tokenise(text: str) -> list[Token]:
    tokens: list[Token] = []
    position = unit_end = 0
    while piece := _PIECE.search(text, position):
        start, position = piece.span()
        if start >= unit_end and (token := _quantity(text, start)):
            tokens.append(token)
            position, unit_end = token.end, token.unit_end
        elif word := piece["word"]:
            key = word_key(_SAME_WORD.get(word, word))
            optional = start < unit_end or _is_function_word(text, start, word)
            capitalised, possessive = word[0].isupper(), word.endswith(("'s", "'S"))
            tokens.append(
                Token(key, start, position, optional=optional, capitalised=capitalised, possessive=possessive)
            )
    return tokens


@lru_cache(maxsize=1024)
def phrase(text: str) -> Phrase:
    """The tokens that a reply must hold to say `text`."""
    tokens = tokenise(fold(text))
    # A particle never opens a phrase, so there it is part of a word.
    if tokens and tokens[0].key in "的了呢":
        tokens[0] = replace(tokens[0], optional=False)
    return tuple(token for token in tokens if not token.optional) or tuple(tokens)


def occurrences(wanted: Phrase, tokens: Sequence[Token], text: str) -> Iterator[tuple[Token, Token]]:
    """The first and last token of each place where `wanted` stands, on word boundaries."""
    yield from _dictated(wanted, tokens, text)
    for at, first in enumerate(tokens if wanted else ()):
        if first.key[:1] != wanted[0].key[:1] and not (first.quantity and wanted[0].quantity):
            continue
        if not wanted[0].equals(first) or (len(wanted) == 1 and _is_grammar(wanted[0], first, text)):
            continue
        last = _last_token(wanted, tokens, at)
        # Letters and digits are separate tokens, so that "B12" is "B 12"; but it is not 12.
        if last and not (_joined(text, first.start) or _joined(text, last.reach)):
            yield first, last


def _is_grammar(wanted: Token, token: Token, text: str) -> bool:
    return token.optional if token.key == "a" else wanted.capitalised and bool(_GRAMMAR.match(text, token.start))


def _dictated(wanted: Phrase, tokens: Sequence[Token], text: str) -> Iterator[tuple[Token, Token]]:
    """Each place where a number, code or name is given in pieces: "700-23", "5、8、2、6", "B-R-O-W-N"."""
    whole = "".join(_digits(token) or token.key for token in wanted)
    # "3-5" is not 35, nor "1-10" 110; and "3, 1, 2" in a phrase is not "31, 2".
    if len(whole) < 4 or (len(wanted) > 1 and whole.isdigit()):
        return
    if whole.isalpha() and not _SPELT_OUT.search(text):
        return
    for run in _runs(tokens, text, letters=not whole.isdigit()):
        # Two numbers with a comma between them are a list.
        in_pieces = len(run) > 2 or (len(run) == 2 and text[run[0].end] in "- ")
        if in_pieces and "".join(_digits(token) or token.key for token in run) == whole:
            yield run[0], run[-1]


def _runs(tokens: Sequence[Token], text: str, *, letters: bool) -> Iterator[list[Token]]:
    """The longest runs of whole numbers, and perhaps single letters, with one kind of gap between them."""
    run: list[Token] = []
    for token in tokens:
        is_piece = _digits(token) or (letters and len(token.key) == 1 and token.key.isascii())
        if run:
            gap = text[run[-1].end : token.start]
            alike = len(run) == 1 or gap == text[run[0].end : run[1].start]
            if not (is_piece and alike and _DICTATION_GAP.fullmatch(gap)):
                yield run
                run = []
        if is_piece:
            run.append(token)
    yield run


def _digits(token: Token) -> str:
    """Those of a whole number that has no unit."""
    quantity = token.quantity
    digits = str(quantity.value) if quantity and not (quantity.unit or quantity.ordinal) else ""
    return digits if digits.isdigit() else ""


def _last_token(wanted: Phrase, tokens: Sequence[Token], at: int) -> Token | None:
    for expected in wanted[1:]:
        at += 1
        while at < len(tokens) and tokens[at].optional and not expected.equals(tokens[at]):
            at += 1
        if at == len(tokens) or not expected.equals(tokens[at]):
            return None
    return tokens[at]


def _joined(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1] if at else ""
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


def _quantity(text: str, start: int) -> Token | None:
    if not _MAY_START_QUANTITY.match(text, start):
        return None
    if _NOT_A_NUMBER.match(text, start) or _WEEKDAY.match(text, start):
        return None
    if not (read := read_quantity(text, start)):
        return None
    quantity, end, unit_end = read
    if _NUMBERED.search(text, max(0, start - 10), start) and quantity.value is not None:
        quantity = replace(quantity, ordinal=True)
    return Token(text[start:end].lower(), start, end, quantity, unit_end=unit_end)


def _is_function_word(text: str, start: int, word: str) -> bool:
    if word in "的了呢":
        return not _PARTICLE_IN_WORD.match(text, start)
    if word == "A" and not _SENTENCE_START.search(text, max(0, start - 2), start):
        return False
    if word in ("a", "A"):
        return not _AFTER_A_LETTER.match(text, start + 1)
    return word.lower() in ("an", "the")
