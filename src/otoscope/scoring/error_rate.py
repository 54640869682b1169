"""Word, character and mixed error counts of a transcript against its reference."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from typing import Literal

import regex
from rapidfuzz.distance import Levenshtein
from whisper_normalizer.basic import BasicTextNormalizer

from otoscope.core.transcript import without_tags
from otoscope.scoring.spelling.chinese import Chinese
from otoscope.scoring.spelling.english import English, whisper_words
from otoscope.scoring.spelling.open_asr import leaderboard_words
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
class Edit:
    at: int
    """The position in the reference. An insertion comes before it."""
    said: str | None
    written: str | None


@dataclass(frozen=True, slots=True)
class Alignment:
    """A transcript against its reference, in the words or characters that are counted."""

    language: str
    metric: Metric
    reference: tuple[str, ...]
    """By the usual reading of each number and sign, so that its length is the same for every recogniser."""
    said: tuple[str, ...]
    """The reference by the readings that come closest to the transcript."""
    edits: tuple[Edit, ...]
    """From `said` to the transcript."""

    @property
    def counts(self) -> ErrorCounts:
        deleted, inserted = sum(not each.written for each in self.edits), sum(not each.said for each in self.edits)
        return ErrorCounts(self.metric, len(self.reference), len(self.edits) - deleted - inserted, deleted, inserted)


@dataclass(frozen=True, slots=True)
class Normaliser:
    name: str
    version: int
    """Part of the signature. Raise it with any change that can alter a count."""
    libraries: tuple[str, ...]
    align: Callable[[str, str, str, Metric], Alignment]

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
    return align(reference, hypothesis, language, normaliser).counts


def align(reference: str, hypothesis: str, language: str = "en", normaliser: str | None = None) -> Alignment:
    return _aligned(reference, hypothesis, language, find_normaliser(normaliser))


@lru_cache(maxsize=1 << 17)
def _aligned(reference: str, hypothesis: str, language: str, normaliser: Normaliser) -> Alignment:
    """Normalising is slow, and a run's score, figures and comparison each need the same pairs."""
    language, metric = _language_and_metric(without_tags(reference), without_tags(hypothesis), language)
    return normaliser.align(reference, hypothesis, language, metric)


def counted_language(reference: str, stated: str) -> str:
    """The language by whose rules the errors against this reference are counted."""
    return _language_and_metric(without_tags(reference), "", stated)[0]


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


def _by_readings(reference: str, hypothesis: str, language: str, metric: Metric) -> Alignment:
    spelling = _spelling(language, metric)
    expected, heard = (WrittenText(without_tags(text), spelling) for text in (reference, hypothesis))
    said, written = expected.units, heard.units
    if said and written:
        written = heard.closest_to(expected, said)
        said = expected.closest_to(heard, written)
    said, written = spelling.joined(said), spelling.joined(written)
    return Alignment(language, metric, tuple(spelling.joined(expected.units)), tuple(said), _edits(said, written))


def _spelling(language: str, metric: Metric) -> Spelling:
    if language == "zh":
        return Chinese(mixed=metric == "mer")
    return English() if language == "en" else OtherLanguage(language, metric)


def _as_whisper(reference: str, hypothesis: str, language: str, metric: Metric) -> Alignment:
    """The Whisper paper's rule: its English or its basic normaliser, and letters where a script has no spaces."""
    basic = BasicTextNormalizer(split_letters=metric != "wer")
    said, written = (
        whisper_words(text) if language == "en" else basic(text).split() for text in (reference, hypothesis)
    )
    return Alignment(language, "wer" if metric == "wer" else "cer", tuple(said), tuple(said), _edits(said, written))


def _as_open_asr(reference: str, hypothesis: str, language: str, metric: Metric) -> Alignment:
    """A compound that one side splits, as "white paper" for "whitepaper", is no error."""
    import kaldialign

    said, written = leaderboard_words(reference), leaderboard_words(hypothesis)
    edits, at = [], 0
    for one, other in kaldialign.align(said, written, "", merge_compounds=True):
        if one.replace(" ", "") != other.replace(" ", ""):
            edits.append(Edit(at, one or None, other or None))
        at += len(one.split())
    return Alignment("en", "wer", tuple(said), tuple(said), tuple(edits))


def _edits(said: list[str], written: list[str]) -> tuple[Edit, ...]:
    numbers: dict[str, int] = {}
    left, right = ([numbers.setdefault(unit, len(numbers)) for unit in units] for units in (said, written))
    return tuple(
        Edit(
            edit.src_pos,
            None if edit.tag == "insert" else said[edit.src_pos],
            None if edit.tag == "delete" else written[edit.dest_pos],
        )
        for edit in Levenshtein.editops(left, right)
    )


_NORMALISERS = {
    "otoscope": Normaliser("otoscope", 2, ("whisper-normalizer", "opencc", "cn2an", "unicode-rbnf"), _by_readings),
    "whisper": Normaliser("whisper", 1, ("whisper-normalizer",), _as_whisper),
    "open-asr": Normaliser("open-asr", 1, ("whisper-normalizer", "kaldialign"), _as_open_asr),
}
