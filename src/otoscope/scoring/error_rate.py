"""Word, character and mixed error counts of a transcript against its reference."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from typing import Literal

import jiwer
import regex
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

from otoscope.core.language import HAN
from otoscope.core.transcript import without_tags
from otoscope.scoring.text.normalise import HAN_CHARACTER, fold_script
from otoscope.scoring.text.numbers import Value, read_number

NORMALISER = "otoscope-1 ({})".format(
    ", ".join(f"{name} {version(name)}" for name in ("whisper-normalizer", "opencc", "cn2an"))
)

Metric = Literal["wer", "cer", "mer"]

_OTHER_LETTER = regex.compile(rf"[\p{{L}}--[{HAN}]]", regex.V1)
_NON_LATIN_WORD = regex.compile(r"((?:[\p{L}--[\p{Latin}\p{Common}]]\p{M}*)+)", regex.V1)
_LATIN_RUN = regex.compile(r"\p{Latin}[\p{Latin}' -]*")
_MIXED_UNIT = regex.compile(rf"[{HAN}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{HAN}]]+", regex.V1)
_CHARACTER_UNIT = regex.compile(r"[\p{L}\p{N}]\p{M}*")
_NUMERAL = re.compile("[0-9零〇一幺二两三四五六七八九十]")
_FIGURE = re.compile(r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")
_PERCENT = re.compile(r"(?<![0-9.])([0-9]+(?:\.[0-9]+)?) ?%")
_CLOCK = re.compile(r"(?<![0-9])0?([0-9]{1,2}):([0-5][0-9])(?![0-9])")
# A digit does not say which of its readings was spoken.
_ONE_READING = str.maketrans("两幺〇0123456789.", "二一零零一二三四五六七八九点")
_LONG_DIGITS = re.compile(r"\d{1000}(?=\d)")


@dataclass(frozen=True, slots=True)
class ErrorCounts:
    """Counts, not a rate: pool them over a suite and divide once."""

    metric: Metric
    reference_units: int
    substitutions: int
    deletions: int
    insertions: int

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions


def count_errors(reference: str, hypothesis: str, language: str = "en") -> ErrorCounts:
    """Align the two after normalising. The reference's script decides the metric."""
    metric = _metric(reference) or _metric(hypothesis) or "wer"
    english = re.split("[-_]", language.lower())[0] in ("en", "zh")
    if metric == "wer":
        expected, heard = (_words(text, english) for text in (reference, hypothesis))
    else:
        expected, heard = _chinese_units(reference, hypothesis, metric, english)
    if not expected or not heard:
        return ErrorCounts(metric, len(expected), 0, len(expected), len(heard))
    aligned = jiwer.process_words(" ".join(expected), " ".join(heard))
    return ErrorCounts(metric, len(expected), aligned.substitutions, aligned.deletions, aligned.insertions)


def _metric(text: str) -> Metric | None:
    text = without_tags(text)
    if HAN_CHARACTER.search(text):
        return "mer" if _OTHER_LETTER.search(text) else "cer"
    return "wer" if any(char.isalnum() for char in text) else None


@cache
def _normaliser(english: bool) -> Callable[[str], str]:
    normaliser: Callable[[str], str]
    normaliser = EnglishTextNormalizer() if english else BasicTextNormalizer(preserve_marks=True)
    return normaliser


def _words(text: str, english: bool) -> list[str]:
    # Whisper's normaliser calls int(), which refuses thousands of digits.
    text = _LONG_DIGITS.sub(r"\g<0>x", text)
    if not english or not _NON_LATIN_WORD.search(text):
        return _normaliser(english)(text).split()
    # The English normaliser strips marks, which in other scripts are vowels.
    pieces = _NON_LATIN_WORD.split(without_tags(text))
    return [word for at, piece in enumerate(pieces) for word in _normaliser(at % 2 == 0)(piece).split()]


def _chinese_units(reference: str, hypothesis: str, metric: Metric, english: bool) -> tuple[list[str], list[str]]:
    """Numbers are counted in characters; one that the two sides share is spelt as the reference spells it."""
    # Each value's spelling in the reference, and whether that was made from digits.
    spellings: dict[Value, tuple[str, bool]] = {}

    def in_reference(value: Value, spelling: str, from_digits: bool) -> str:
        spellings.setdefault(value, (spelling, from_digits))
        return spelling

    def in_hypothesis(value: Value, spelling: str, from_digits: bool) -> str:
        expected, expected_from_digits = spellings.get(value, (spelling, False))
        # Two spellings in characters are two different things said.
        return expected if (from_digits or expected_from_digits) and spelling not in spelt else spelling

    spelt = _spell_numbers(_prepared(reference, metric, english), in_reference)
    heard = _spell_numbers(_prepared(hypothesis, metric, english), in_hypothesis)
    unit = _MIXED_UNIT if metric == "mer" else _CHARACTER_UNIT
    return unit.findall(spelt), unit.findall(heard)


def _prepared(text: str, metric: Metric, english: bool) -> str:
    text = without_tags(fold_script(text)).lower()
    if metric == "mer":
        text = _LATIN_RUN.sub(lambda run: f" {' '.join(_words(run[0], english))} ", text)
        # Whisper's normaliser writes every English number in digits but this one.
        text = re.sub(r"\bone\b", "1", text)
    # Some corpora put spaces between Chinese words, and so inside numbers.
    text = re.sub(f"(?<=[{HAN}]) | (?=[{HAN}])", "", text)
    text = _CLOCK.sub(lambda time: f"{time[1]}点{'' if time[2] == '00' else time[2]}", text)
    return _PERCENT.sub(r"百分之\1", text)


def _spell_numbers(text: str, respell: Callable[[Value, str, bool], str]) -> str:
    pieces, position = [], 0
    while numeral := _NUMERAL.search(text, position):
        start = numeral.start()
        number = read_number(text, start)
        end = number.end if number else start + 1
        written = text[start:end]
        spelling = _FIGURE.sub(partial(_in_characters, following=text[end : end + 1]), written)
        from_digits = spelling != written
        spelling = spelling.translate(_ONE_READING)
        pieces += [text[position:start], respell(number.value, spelling, from_digits) if number else spelling]
        position = end
    return "".join([*pieces, text[position:]])


def _in_characters(figure: re.Match[str], following: str) -> str:
    whole, point, decimals = figure[0].replace(",", "").partition(".")
    is_year = len(whole) == 4 and following == "年"
    if not (is_year or whole.startswith("0") or len(whole) > 10):
        import cn2an  # Slow to import, and most suites never get here.

        whole = cn2an.an2cn(whole)
    return (whole + point + decimals).translate(_ONE_READING)
