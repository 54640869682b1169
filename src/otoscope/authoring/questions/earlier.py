"""What the last build asked, so that correcting one transcript leaves the questions about the others alone.

Twins are matched across recordings, and turns are ranked by what the other recordings say. Choosing afresh would
therefore change much of a suite for one corrected word.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from otoscope.authoring.questions.balance import Block
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.draft import Draft
from otoscope.authoring.questions.tasks import TASKS
from otoscope.core.item import Clip
from otoscope.core.span import Span
from otoscope.core.target import Decoy
from otoscope.settings.authoring import QuestionSettings
from otoscope.storage.files import digest_of, replacing
from otoscope.suites.text import bad_file, read_text

_RULES = 1
"""Raise it when a rule is mended, so that its earlier questions are not kept."""


@dataclass(frozen=True)
class _Twin:
    """What rules fill in of a draft."""

    language: str
    fact: str
    scheme: str | None
    question: str
    answer: str
    distractors: tuple[Decoy, ...]
    evidence: tuple[Span, ...]
    clips: tuple[Clip, ...]
    clips_only: bool
    labels: tuple[str, ...]
    block: str | None


class _Record(BaseModel):
    format: Literal[1]
    command: str = ""
    annotations: dict[str, str] = {}
    """A digest for each recording."""
    blocks: list[list[tuple[str, str, _Twin]]] = []
    """Each twin after its recording and its task."""
    orders: dict[str, tuple[str, ...]] = {}
    """The options of each item, by its id."""


class Earlier:
    def __init__(self, folder: Path, settings: QuestionSettings, talks: Sequence[Conversation]) -> None:
        self._path, self._talks = folder / "asked.json", {talk.name: talk for talk in talks}
        self._annotations = {talk.name: _digest(talk) for talk in talks}
        choices = [settings.seed, settings.tasks, settings.language, settings.per_recording, settings.unbalanced]
        # Without clips all twins lie in two recordings, so a new recording needs room in the others.
        self._command = digest_of([_RULES, *choices, settings.model, settings.no_clips and sorted(self._talks)])
        record = self._read() if settings.out.exists() and self._path.exists() else _Record(format=1)
        self._record = record if record.command == self._command else _Record(format=1)
        self.ids: Collection[str] = self._record.orders.keys()
        """Of the items that the same command wrote last time."""
        self.orders: Mapping[str, tuple[str, ...]] = self._record.orders

    def _read(self) -> _Record:
        try:
            return _Record.model_validate_json(read_text(self._path))
        except ValidationError:
            raise bad_file(
                self._path, "is damaged or not of format 1; delete it, and questions are chosen anew"
            ) from None

    def unchanged(self, language: str) -> list[Block]:
        """The blocks whose recordings are all annotated as they were. Any other must be proved again."""
        same = {name for name, _ in self._annotations.items() & self._record.annotations.items()}
        return [
            [Draft(talk=self._talks[name], task=TASKS[code], **vars(twin)) for name, code, twin in block]
            for block in self._record.blocks
            if all(name in same and twin.language == language for name, _, twin in block)
        ]

    def replace(self, drafts: Sequence[Draft], orders: Mapping[str, tuple[str, ...]]) -> None:
        blocks = [
            [(d.talk.name, d.task.code, _Twin(*(getattr(d, name) for name in _Twin.__annotations__))) for d in block]
            for block in blocks_of(drafts)
        ]
        record = _Record(
            format=1, command=self._command, annotations=self._annotations, blocks=blocks, orders=dict(orders)
        )
        with replacing(self._path) as file:
            file.write(record.model_dump_json().encode())


def blocks_of(drafts: Sequence[Draft]) -> list[Block]:
    blocks: dict[str | None, list[Draft]] = defaultdict(list)
    for draft in drafts:
        blocks[draft.block].append(draft)
    return [block for name, block in blocks.items() if name]


def _digest(talk: Conversation) -> str:
    annotation = talk.annotation
    turns = [
        [s.span.start, s.span.end, s.text, s.speaker, dict(s.labels), s.cut, s.doubtful] for s in annotation.segments
    ]
    return digest_of([annotation.seconds, turns])
