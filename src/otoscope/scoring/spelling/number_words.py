"""Numbers in words, by Unicode's CLDR rules for about 80 languages."""

from contextlib import suppress
from decimal import Decimal
from functools import cache, lru_cache

from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError


@lru_cache(maxsize=4096)
def in_words(number: int | Decimal, language: str, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> tuple[str, ...]:
    """Every gender and case, the plainest first. There are none where the language has no such rules."""
    if engine := _engine(language):
        with suppress(RbnfError, ValueError):
            spelt = engine.format_number(number, purpose)
            return tuple(dict.fromkeys([spelt.text, *spelt.text_by_ruleset.values()]))
    return ()


@cache
def _engine(language: str) -> RbnfEngine | None:
    return RbnfEngine.for_language(language) if language in RbnfEngine.get_supported_languages() else None
