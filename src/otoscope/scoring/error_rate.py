"""Word, character and mixed error counts of a transcript against its reference."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal

import jiwer
import regex
from whisper_normalizer.basic import BasicTextNormalizer

from otoscope.core.transcript import without_tags
from otoscope.scoring.spelling.chinese import Chinese
from otoscope.scoring.spelling.english import English, whisper_words
from otoscope.scoring.spelling.other import UNSPACED, OtherLanguage
from otoscope.scoring.spelling.readings import Spelling, WrittenText

Metric = Literal["wer", "cer", "mer"]

_UNSPACED_LETTER = regex.compile(rf"[\p{{L}}&&[{UNSPACED}]]", regex.V1)
_SPACED_LETTER = regex.compile(rf"[\p{{L}}--[{UNSPACED}]]", regex.V1)
_LANGUAGE_OF_SCRIPT = {
    **{r"[\p{Hiragana}\p{Katakana}]": "ja", r"\p{Thai}": "th", r"\p{Lao}": "lo"},
    **{r"\p{Khmer}": "km", r"\p{Myanmar}": "my", r"\p{Tibetan}": "bo"},
}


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


@dataclass(frozen=True, slots=True)
class Normaliser:
    name: str
    version: int
    """Part of the signature. Raise it with any change that can alter a count."""
    libraries: tuple[str, ...]
    count: Callable[[str, str, str, Metric], ErrorCounts]

    @property
    def signature(self) -> str:
        return f"{self.name}-{self.version}"

    def __str__(self) -> str:
        return f"{self.signature} ({', '.join(f'{library} {version(library)}' for library in self.libraries)})"


def find_normaliser(name: str | None) -> Normaliser:
    return _NORMALISERS[name or "otoscope"]


def count_errors(reference: str, hypothesis: str, language: str = "en", normaliser: str | None = None) -> ErrorCounts:
    """Align the two after normalising. The reference's script decides the metric.

    >>> count_errors("at half past four", "At 4:30.").errors
    0
    """
    language, metric = _language_and_metric(without_tags(reference), without_tags(hypothesis), language)
    return find_normaliser(normaliser).count(reference, hypothesis, language, metric)


def _language_and_metric(reference: str, hypothesis: str, stated: str) -> tuple[str, Metric]:
    """The script outranks the stated language, which is often only guessed from the item's question."""
    stated = re.split("[-_]", stated.lower())[0]
    if not any(map(str.isalpha, reference)):
        if any(map(str.isdigit, reference)) and stated in ("zh", *_LANGUAGE_OF_SCRIPT.values()):
            return stated, "cer"
        reference = hypothesis
    if not (unspaced := "".join(_UNSPACED_LETTER.findall(reference))):
        return "en" if stated == "zh" else stated, "wer"
    # Chinese may borrow a kana, but Japanese has many.
    shares = {
        code: len(regex.findall(script, unspaced)) / len(unspaced) for script, code in _LANGUAGE_OF_SCRIPT.items()
    }
    language = next((code for code, share in shares.items() if share > 0.1), stated if stated in ("ja", "ko") else "zh")
    return language, "mer" if _SPACED_LETTER.search(reference) else "cer"


def _by_readings(reference: str, hypothesis: str, language: str, metric: Metric) -> ErrorCounts:
    spelling = _spelling(language, metric)
    expected, heard = (WrittenText(without_tags(text), spelling) for text in (reference, hypothesis))
    said, written = expected.units, heard.units
    if said and written:
        written = heard.closest_to(expected, said)
        said = expected.closest_to(heard, written)
    # The reference's length is that of its usual reading, so that it is the same for every recogniser.
    length = len(spelling.joined(expected.units))
    return ErrorCounts(metric, length, *_edits(spelling.joined(said), spelling.joined(written)))


def _spelling(language: str, metric: Metric) -> Spelling:
    if language == "zh":
        return Chinese(mixed=metric == "mer")
    return English() if language == "en" else OtherLanguage(language, metric)


def _as_whisper(reference: str, hypothesis: str, language: str, metric: Metric) -> ErrorCounts:
    """The Whisper paper's rule: its English or its basic normaliser, and letters where a script has no spaces."""
    basic = BasicTextNormalizer(split_letters=metric != "wer")
    said, written = (
        whisper_words(text) if language == "en" else basic(text).split() for text in (reference, hypothesis)
    )
    return ErrorCounts("wer" if metric == "wer" else "cer", len(said), *_edits(said, written))


def _edits(said: list[str], written: list[str]) -> tuple[int, int, int]:
    if not said or not written:
        return 0, len(said), len(written)
    aligned = jiwer.process_words(" ".join(said), " ".join(written))
    return aligned.substitutions, aligned.deletions, aligned.insertions


_NORMALISERS = {
    "otoscope": Normaliser("otoscope", 2, ("whisper-normalizer", "opencc", "cn2an", "unicode-rbnf"), _by_readings),
    "whisper": Normaliser("whisper", 1, ("whisper-normalizer",), _as_whisper),
}
