"""Any other language: its numbers in words, and no case or punctuation."""

import re
import unicodedata
from decimal import Decimal

import regex
from unicode_rbnf import FormatPurpose
from whisper_normalizer.international import ArabicTextNormalizer, RussianTextNormalizer

from otoscope.scoring.spelling.chinese import CHARACTER
from otoscope.scoring.spelling.english import ASIDE
from otoscope.scoring.spelling.number_words import in_words
from otoscope.scoring.spelling.readings import Spelling, said_as
from otoscope.scoring.text.normalise import fold_forms

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー〆\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
"""The scripts that are written without spaces, as the inside of a character class."""

_WORD = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+"
_UNIT = {
    "wer": regex.compile(r"[\p{L}\p{M}\p{N}]+"),
    "cer": CHARACTER,
    "mer": regex.compile(rf"[[\p{{L}}\p{{N}}]&&[{UNSPACED}]]\p{{M}}*|{_WORD}", regex.V1),
}
_NORMALISERS = {"ar": ArabicTextNormalizer(), "ru": RussianTextNormalizer()}
# Either spelling is right: Persian's letters in their Arabic forms, Hindi's two nasal signs, Turkish dotted capitals.
_VARIANTS = str.maketrans({"ی": "ي", "ک": "ك", "ँ": "ं", "\u0307": None})
_OPTIONAL = regex.compile(r"[\p{Cf}\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]")
"""Joiners, marks of direction and Hebrew's vowel points."""
_SIGNS = {
    "de": ("prozent", "euro", "dollar"),
    "es": ("por ciento", "euros|euro", "dólares|dólar"),
    "fr": ("pour cent|pourcent", "euros|euro", "dollars|dollar"),
    "hi": ("प्रतिशत|फीसदी", "यूरो", "डॉलर"),
    "it": ("per cento|percento", "euro", "dollari|dollaro"),
    "ja": ("パーセント", "ユーロ", "ドル"),
    "ko": ("퍼센트|프로", "유로", "달러"),
    "nl": ("procent", "euro", "dollar"),
    "pt": ("por cento", "euros|euro", "dólares|dólar|reais"),
    "ru": ("процентов|процента|процент", "евро", "долларов|доллара|доллар"),
}
"""The words for %, € and $."""
_NUMBER = re.compile(
    r"(?<![0-9])(?P<minus>(?<![^\W\u0e00-\u9fff])(?<![0-9] )-)?"
    r"(?P<whole>[1-9][0-9]{0,2}(?:[., '][0-9]{3}){1,4}(?![0-9])|[0-9]{1,30})"
    r"(?:[.,](?P<decimals>[0-9]{1,9}))?(?P<ordinal>(?:er|re|ère|ème|e|ste|de|\.?[oa]|-(?:й|го|м|я|е|х))\b)?"
)


class OtherLanguage(Spelling):
    def __init__(self, language: str, metric: str) -> None:
        self._language, self._unit = language, _UNIT[metric]
        signs = zip("%€$", _SIGNS.get(language, ()), strict=False)
        self.forms = [(_NUMBER, self._number), *(said_as(re.escape(sign), *words.split("|")) for sign, words in signs)]

    def prepared(self, text: str) -> str:
        if self._language in ("tr", "az"):
            text = text.replace("I", "ı")
        text = fold_forms(text).lower()
        if self._unit is _UNIT["wer"]:
            text = ASIDE.sub(" ", text)
        text = re.sub(r"(?![0-9])\d", lambda digit: str(unicodedata.digit(digit[0])), text)
        return re.sub(r"r?([€$]) ?([0-9](?:[0-9.,]*[0-9])?)", r"\2 \1", text)

    def units(self, text: str) -> list[str]:
        # In Persian a non-joiner parts two words, as a hyphen does.
        text = _OPTIONAL.sub("", fold_forms(text).replace("\u200c", " " if self._language == "fa" else ""))
        if normalise := _NORMALISERS.get(self._language):
            text = normalise(text)
        return list(self._unit.findall(text.casefold().translate(_VARIANTS)))

    def _number(self, match: re.Match[str]) -> list[str]:
        digits, sign = re.sub("[^0-9]", "", match["whole"]), match["minus"] or ""
        # Signs are dropped from units, so a letter keeps -8 apart from 8.
        written = f"{'m' * bool(sign)}{digits} {match['decimals'] or ''}".strip() + (match["ordinal"] or "")
        if len(digits) > 15:
            return [written, self._dictated(digits) or written]
        readings: list[str] = []
        if decimals := match["decimals"]:
            readings += in_words(Decimal(f"{sign}{digits}.{decimals}"), self._language)
            readings += self._decimals_as_one_number(sign + digits, decimals)
        else:
            purposes = (FormatPurpose.CARDINAL, FormatPurpose.YEAR, FormatPurpose.ORDINAL)
            for purpose in purposes[2:] if match["ordinal"] else purposes[:1] if sign else purposes:
                readings += in_words(int(sign + digits), self._language, purpose)
            readings.append("" if sign else self._dictated(digits))
        if " " in match["whole"]:  # Or several numbers, as in a phone number.
            readings.append(" ".join(self._plainest(int(group)) for group in re.findall("[0-9]+", match["whole"])))
        # CLDR has "einhundert" and "одна тысяча", where people mostly leave the one out.
        shorter = (re.sub("^(?:ein(?=hundert|tausend)|одна (?=тысяча))", "", reading) for reading in readings)
        readings += list(shorter)
        if self._language == "de":  # Transcribers often part its long number words.
            for parts in ("hundert|tausend", "hundert|tausend|und"):
                readings += [re.sub(parts, r" \g<0> ", reading) for reading in readings]
        return list(dict.fromkeys([written, *filter(None, readings)]))

    def _plainest(self, number: int) -> str:
        return next(iter(in_words(number, self._language)), str(number))

    def _dictated(self, digits: str) -> str:
        return " ".join(self._plainest(int(digit)) for digit in digits) if in_words(0, self._language) else ""

    def _decimals_as_one_number(self, whole: str, decimals: str) -> list[str]:
        """As in "trois virgule vingt-cinq", where CLDR dictates the decimals."""
        five, spelt = self._plainest(5), in_words(Decimal(f"{whole}.5"), self._language)
        if decimals[0] == "0":
            return []
        return [each.removesuffix(five) + self._plainest(int(decimals)) for each in spelt if each.endswith(five)]
