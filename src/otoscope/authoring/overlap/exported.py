"""Finding items in training data by their recording's hash and their exact question, as `report --export` has them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from otoscope.authoring.overlap.scan import Piece

Asked = Mapping[str, Sequence[tuple[int, str]]]
"""By a recording's hash, the position in the suite and the question of each item about it."""

_HASH = re.compile(r"[0-9a-f]{64}")
_LONGEST_NAME = 1024
"""A hash stands alone or in a path, so prose need not be searched."""


class ExportedItems:
    """Watches the records that pass on their way to the scan for n-grams."""

    def __init__(self, asked: Asked) -> None:
        self.found: dict[int, int] = {}
        """For the position of each item that was found, the number of the first record that holds it."""
        self.records = 0
        """Those that hold any hash."""
        self._asked = asked

    def watching(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        for number, group in groupby(pieces, itemgetter(0)):
            record = list(group)
            hashes = [each for _, text, _ in record if 64 <= len(text) <= _LONGEST_NAME for each in _HASH.findall(text)]
            self.records += bool(hashes)
            for position, question in (item for each in hashes for item in self._asked.get(each, ())):
                if any(_asks(text, question) for _, text, _ in record):
                    self.found.setdefault(position, number)
            yield from record


def _asks(text: str, question: str) -> bool:
    """Alone, or as a prompt ends: after a one-word label, and before any options."""
    return question in text and bool(re.search(rf"(?:\A|\n\w+(?:: |：)){re.escape(question)}(?:\Z|\nA\. )", text))
