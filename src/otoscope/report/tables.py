"""A table, as text that the terminal, the HTML page and the exports all show."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
