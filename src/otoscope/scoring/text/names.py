"""Names: what may be left out of one, and what makes it another."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Hamming, Levenshtein

from otoscope.scoring.text.lexicon import chinese_words, is_chinese_word, is_name, is_word, lemma
from otoscope.scoring.text.normalise import HAN_CHARACTER, cue
from otoscope.scoring.text.passage import FUNCTION_WORDS, Passage, Question
from otoscope.scoring.text.tokens import Phrase, Token

_MEN, _WOMEN = {"mr", "mister", "sir", "lord", "king", "prince"}, {"mrs", "ms", "miss", "madam", "lady", "queen"}
_HONORIFICS = {"mr", "mrs", "ms", "mx", "dr", "prof", "sir"}
_TITLES = (
    _HONORIFICS
    | _MEN
    | _WOMEN
    | {"doctor", "professor", "president", "senator", "governor", "general", "captain", "judge", "pope", "emperor"}
)
_PARTICLES = {"da", "de", "del", "der", "di", "du", "la", "le", "van", "von", "al", "bin"}
_CHINESE_TITLE = re.compile("先生|女士|小姐|太太|夫人|老师|医生|大夫|教授|博士|经理|主任|同学|师傅|总$")
_CHINESE_MEN, _CHINESE_WOMEN = re.compile("先生"), re.compile("女士|小姐|太太|夫人")
# One character after a name is grammar or a common verb if it is one of these, and else the name's last.
_AFTER_A_CHINESE_NAME = (
    "是的在和与跟及或同说问叫打来去有也都就才不没要会能把被给对向从让想"
    "了吧啊呢吗呀先还又已曾正将等他她那这做讲提接买找用为总"
)
_SENTENCE_START = cue(r"(?:^|[\n.!?:。\"(*-]) ?\Z")
_ANOTHER_PLACE = re.compile(r"\b(?:New|North|South|East|West) \Z")
_LABELLED_A, _ANOTHER_LABEL = re.compile(r"A \w+"), re.compile(r"(?<![\w'])(?:[B-DO]|AB)[ -]\Z")
"""The A of "A pillar" reads as an article, until a reply says "B pillar"."""
_ASKS_FOR_A_PERSONS_NAME = cue(r"\b(?:(?:first|last|given|family) name|surname)\b")
_ALIKE = 0.6


def shorter_names(name: Phrase, question: Question) -> Iterator[Phrase]:
    """Without its title or the words that describe it, and without its middle names."""
    if title := _CHINESE_TITLE.search("".join(token.key for token in name)):
        if title.start() >= 2 and title.end() == len(name):
            yield name[: title.start()]
        return
    bare = _bare(name, question)
    if bare != name:
        yield bare
    if 3 <= len(bare) <= 4 and all(token.capitalised and token.key.isalpha() for token in bare):
        ends = (bare[0], bare[-1])
        if _names_a_person(ends, question) and bare[-1].key not in ("jr", "sr", "ii", "iii"):
            yield ends


def _bare(name: Phrase, question: Question) -> Phrase:
    for at in reversed(range(len(name) - 1)):
        word, rest = name[at], name[at + 1 :]
        if word.key in _HONORIFICS:
            return rest
        described = question.asks_who and not word.capitalised and word.key not in FUNCTION_WORDS | _PARTICLES
        # "King Street" and "General Motors" have no title.
        if described or (word.key in _TITLES and (at == 0 or len(rest) > 1) and _names_a_person(rest, question)):
            return rest if rest[0].capitalised and rest[-1].capitalised else name
    return name


def _names_a_person(tokens: Sequence[Token], question: Question) -> bool:
    return question.asks_who or not all(is_word(token.key) for token in tokens)


def with_middle_names(name: Phrase, passage: Passage) -> Iterator[tuple[Token, Token]]:
    """The first and last token of "Joseph M. W. Turner", for the name Joseph Turner."""
    if len(name) != 2 or not all(token.capitalised for token in name) or not _names_a_person(name, passage.question):
        return
    tokens = passage.tokens
    for at, first in enumerate(tokens):
        if first.key == name[0].key:
            for before, last in zip(tokens[at : at + 3], tokens[at + 1 : at + 4], strict=False):
                if not (last.capitalised and _adjacent(passage.text, before, last)):
                    break
                if last.key == name[1].key:
                    yield first, last


def is_another_name(answer: str, passage: Passage, start: int, end: int) -> bool:
    """Whether the words around a match change whose name it is: Mrs Brown for Mr Brown, 王明华 for 王明."""
    text, question = passage.text, passage.question
    if HAN_CHARACTER.match(text, end - 1):
        sexes = [(sex.search(answer), sex.match(text, end)) for sex in (_CHINESE_MEN, _CHINESE_WOMEN)]
        if (sexes[0][0] and sexes[1][1]) or (sexes[1][0] and sexes[0][1]):
            return True
        return end - start == 2 and _is_chinese_person(text[start:end], question) and _goes_on(text[end : end + 8])
    if _LABELLED_A.fullmatch(answer) and _ANOTHER_LABEL.search(text, max(0, start - 3), start):
        return True
    titles = {answer.lower().split(" ")[0].rstrip("."), *re.findall(r"([a-z]+)\.? $", text[:start][-12:].lower())}
    if (titles & _MEN and titles & _WOMEN) or (answer[:1].isupper() and _ANOTHER_PLACE.search(text[:start][-8:])):
        return True
    double = re.search(r"[A-Z][a-z]+-$", text[:start][-20:]) or re.match("-[A-Z][a-z]", text[end : end + 3])
    return bool(double and text[start].isupper() and (question.asks_for_a_name or question.asks_who))


def _is_chinese_person(name: str, question: Question) -> bool:
    tagged = chinese_words(name)[0][1].startswith("nr")
    # jieba also takes 熊猫 and 东西 for people, so a noun that it knows needs the question's word too.
    return question.asks_for_a_name or (
        tagged and not re.search("什么|哪[种个些]|怎", question.text.replace("答案是什么", ""))
    )


def _goes_on(rest: str) -> bool:
    if not HAN_CHARACTER.match(rest):
        return False
    word = chinese_words(rest)[0][0]
    return (len(word) == 1 or not is_chinese_word(word)) and rest[0] not in _AFTER_A_CHINESE_NAME


def is_proper(name: Phrase, question: Question) -> bool:
    """Whether the whole of an answer is a name, so that no other words can say it."""
    if all(HAN_CHARACTER.match(token.key) for token in name):
        words = chinese_words("".join(token.key for token in name))
        named = all(tag[:2] in ("nr", "ns", "nt") for _, tag in words)
        return question.asks_for_a_name or (named and (question.asks_who or words[0][1] != "nr" or len(name) <= 3))
    words_ = [token for token in name if token.key not in _PARTICLES and token.key not in FUNCTION_WORDS]
    if not words_ or not all(token.key.isalpha() for token in words_):
        return False
    if _ASKS_FOR_A_PERSONS_NAME.search(question.text) and len(words_) <= 2:
        return True
    if question.asks_for_a_name and all(is_name(token.key) or not is_word(token.key) for token in words_):
        return True
    return all(token.capitalised for token in words_) and any(_is_name_only(token, question) for token in words_)


def _is_name_only(token: Token, question: Question) -> bool:
    return not is_word(token.key) or (question.asks_who and is_name(token.key))


def reads_as_a_name(token: Token, text: str) -> bool:
    if token.quantity or token.key in FUNCTION_WORDS or not token.key.isalpha() or HAN_CHARACTER.match(token.key):
        return False
    if not is_word(token.key):
        return True
    opens = _SENTENCE_START.search(text, max(0, token.start - 2), token.start)
    return token.capitalised and (not opens or is_name(token.key))


def has_near_miss(name: Phrase, passage: Passage) -> bool:
    """Whether a name in the answer is missing, and the reply has one like it or another in its place."""
    question, keys = passage.question, {token.key for token in name}
    said = {token.key for token in passage.tokens}
    others = [token for token in passage.tokens if token.key not in keys and not question.has(token)]
    for at, wanted in enumerate(name):
        certain = wanted.literal or not is_word(wanted.key) or (wanted.capitalised and is_name(wanted.key))
        if (
            wanted.key in said
            or wanted.key in _TITLES
            or wanted.quantity
            or not wanted.key.isascii()
            or not (certain or wanted.capitalised)
        ):
            continue
        for other in others:
            named = reads_as_a_name(other, passage.text)
            if (named or (certain and len(others) <= 3)) and _sounds_like(wanted, other, named=named):
                return True
        if wanted.capitalised and _is_replaced(name, at, passage):
            return True
    return _has_chinese_near_miss("".join(token.key for token in name), passage)


def _has_chinese_near_miss(answer: str, passage: Passage) -> bool:
    """One character of a name differs: 给张薇打电话, for 给张伟打电话."""

    def names(text: str, unless_in: str) -> list[str]:
        tagged = chinese_words(text) if HAN_CHARACTER.search(text) else ()
        proper = (word for word, tag in tagged if tag[:2] in ("nr", "ns", "nt", "nz") and len(word) > 1)
        return [word for word in proper if word not in unless_in]

    return any(
        len(wanted) == len(said) and Hamming.distance(wanted, said) == 1
        for wanted in names(answer, passage.text)
        for said in names(passage.text, answer + passage.question.text)
    )


def _sounds_like(wanted: Token, other: Token, *, named: bool) -> bool:
    short, long = sorted((wanted.key, other.key), key=len)
    if len(short) < 3 or other.quantity or other.key in FUNCTION_WORDS:
        return False
    if lemma(short) == lemma(long) and not (wanted.literal or (named and is_name(long))):
        return False
    return long.startswith(short) or Levenshtein.normalized_similarity(short, long) >= _ALIKE


def _is_replaced(name: Phrase, at: int, passage: Passage) -> bool:
    """Linda Brown, or Patricia Davis, for Patricia Brown."""
    text, keys = passage.text, {token.key for token in name}
    for left, right in zip(passage.tokens, passage.tokens[1:], strict=False):
        for step, kept, other in ((-1, left, right), (1, right, left)):
            if not (0 <= at + step < len(name) and name[at + step].capitalised and kept.key == name[at + step].key):
                continue
            initial = len(other.key) == 1 or "." in text[other.start : other.end]
            new = other.key not in keys and other.key not in _TITLES and not initial
            if (
                new
                and _adjacent(text, left, right)
                and (reads_as_a_name(other, text) or (other.capitalised and len(passage.tokens) <= len(name)))
            ):
                return True
    return False


def _adjacent(text: str, left: Token, right: Token) -> bool:
    gap = text[left.end : right.start]
    return gap == " " or (gap == ". " and len(left.key) == 1)
