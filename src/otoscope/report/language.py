"""The language of a report. Messages are written in English, and `locales/` holds their translations."""

import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files

_CURRENT = ContextVar("language", default="en")


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Within the block, sentences, tables and charts are made in `language`."""
    token = _CURRENT.set(language)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def current() -> str:
    return _CURRENT.get()


@cache
def catalogue(language: str) -> dict[str, dict[str, str]]:
    sections: dict[str, dict[str, str]] = {}
    for topic in () if language == "en" else (files("otoscope.report") / "locales" / language).iterdir():
        for name, entries in tomllib.loads(topic.read_text("utf-8")).items():
            sections.setdefault(name, {}).update(entries)
    return sections


def say(message: str, /, **values: object) -> str:
    """`message` must be a literal, so that the tests find it. Without `values` its fields stay open."""
    translated = _look_up("messages", message) or message
    return translated.format(**values) if values else translated


def term(name: str) -> str:
    """A verdict, outcome, dimension or the like. A suite's own names stay as they are."""
    return _look_up("terms", name) or str(name)


def counted(number: int, noun: str) -> str:
    return (_look_up("counts", noun) or f"{{}} {noun}{'' if number == 1 else 's'}").format(number)


def listed(names: Iterable[str]) -> str:
    return say(", ").join(names)


def _look_up(section: str, key: str) -> str | None:
    return catalogue(current()).get(section, {}).get(key)
