"""Benchmarks whose answer is an option's text. Their rules compare the text as it was published, slips included."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Item, Key
from otoscope.core.target import LETTERS
from otoscope.suites.cells import as_text, is_blank, unpack
from otoscope.suites.importers.base import ImportedQuestion
from otoscope.suites.importers.record import as_tag, text_of
from otoscope.suites.options import named_option
from otoscope.suites.tables.read import TableRows, field_name

_GAP = "(no option)"
"""Stands for an empty choice before a filled one, which keeps its letter."""


def choices_of(value: object) -> tuple[str, ...]:
    """From a list, or a string that spells one. Letters before them are kept, and empty ones dropped."""
    entries = unpack(value)
    choices = [as_text(entry) for entry in entries if not is_blank(entry)] if isinstance(entries, list) else []
    if not 2 <= len(choices) <= len(LETTERS) or not all(isinstance(choice, str) for choice in choices):
        raise ValueError("choices is not a list of 2 to 26 texts")
    return tuple(choices)


def keyed(item: Item, key: Key) -> Item:
    """`item` with the answer of `key`, and with the key itself where the item's answer and options do not tell it."""
    answer = named_option(key.answer.strip(), item.options) or key.answer.strip()
    told = answer in item.options and key == Key(answer, item.options)
    return replace(item, target=replace(item.target, answer=answer), published=None if told else key)


def key_in_columns(record: dict[str, Any]) -> tuple[Key, tuple[str, ...]]:
    """That of `answer_gt` and `choice_a` to `choice_d`, and the options to show."""
    text_of(record, "answer_gt")
    choices = ["" if (choice := record.get(f"choice_{letter}")) is None else str(choice) for letter in "abcd"]
    while choices and not choices[-1].strip():
        choices.pop()
    if len(choices) < 2:
        raise ValueError("fewer than two of choice_a to choice_d are filled")
    return Key(str(record["answer_gt"]), tuple(choices)), tuple(choice.strip() or _GAP for choice in choices)


def with_column_warnings(read: Iterable[ImportedQuestion | Problem]) -> Iterator[ImportedQuestion | Problem]:
    for found in read:
        yield found
        if isinstance(found, ImportedQuestion) and (key := found.item.published):
            if _GAP in found.item.options:
                yield Problem(found.place, f"an empty choice before a filled one is shown as {_GAP}", warning=True)
            if found.item.choice.right_options and key.answer not in key.options:
                message = "answer_gt is not exactly a choice, so the official rules count no reply as correct"
                yield Problem(found.place, message, warning=True)


def as_published(table: TableRows) -> TableRows:
    """Rows in MMAU's form, with `choices` and `answer` also as they stand, which the suite reader would tidy."""
    return replace(table, rows=tuple(replace(row, values=_with_key(row.values)) for row in table.rows))


def _with_key(values: dict[str, Any]) -> dict[str, Any]:
    typed = {field_name(name): name for name in values}
    if not {"choices", "answer"} <= typed.keys() or "published_key" in typed:
        return values
    try:
        choices = choices_of(values[typed["choices"]])
    except ValueError:
        return values  # The reader knows other ways to write options, and says what is wrong with the rest.
    key = {"answer": as_text(values[typed["answer"]]), "options": choices}
    category = {"category": as_tag(values["category"])} if "category" in values else {}
    return values | category | {typed["choices"]: list(choices), "published_key": key}
