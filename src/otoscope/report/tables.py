"""A table, as text that the terminal, the HTML page and the exports all show."""

import re
from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 0
    """Where each cell is an estimate: how many columns come before those, and name the row."""
    best: Collection[tuple[int, int]] = ()
    """The rows and columns of the cells that are set in bold."""
    note: str = ""
    """What a reader needs who has the table alone."""

    def lines(self, row: int, column: int) -> list[str]:
        """A cell's text. An estimate is parted into its figure, its interval, its n and any remark."""
        text = self.rows[row][column]
        return re.split(r" (?=\[|n=|\()", text) if 0 < self.labels <= column else [text]
