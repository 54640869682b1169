"""Audio MultiChallenge: people's spoken dialogues with an assistant, whose last reply must meet a rubric."""

from collections.abc import Iterator
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import EarlierTurn, Item
from otoscope.core.request import MessageRole
from otoscope.core.target import Rubric
from otoscope.core.transcript import Transcript, Turn
from otoscope.suites.cells import is_blank, unpack
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import questions, records
from otoscope.suites.importers.media import Recordings
from otoscope.suites.importers.record import tags_of, text_of
from otoscope.suites.importers.release import Release

_LAYOUTS = ("data/test*.parquet", "test*.parquet")
_MOST_TURNS = 8


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    recordings = Recordings(release)
    return questions(records(release, _LAYOUTS), lambda record: _item(record, recordings))


def _item(record: dict[str, Any], recordings: Recordings) -> Item:
    """The user's last turn is the item's own. An assistant's turn after it is the one that the model must write."""
    item_id, criteria = text_of(record, "id"), _criteria(record)
    numbers = range(1, _MOST_TURNS + 1)
    last = max((n for n in numbers if _is_spoken(record, n)), default=1)
    turns = []
    for n in numbers[:last]:
        words = text_of(record, f"user_turn_{n}_transcript")
        turns.append(EarlierTurn(MessageRole.USER, words, recordings.of(record, f"user_turn_{n}_audio")))
        if n < last and not is_blank(record.get(field := f"assistant_turn_{n}_transcript")):
            turns.append(EarlierTurn(MessageRole.ASSISTANT, text_of(record, field)))
    return Item(
        id=item_id,
        question="",
        target=Rubric.of(*criteria),
        history=tuple(turns[:-1]),
        audio=turns[-1].audio,
        transcript=Transcript((Turn(words),)),
        cluster=item_id,
        tags=tags_of(record, "axis"),
    )


def _is_spoken(record: dict[str, Any], turn: int) -> bool:
    sound = record.get(f"user_turn_{turn}_audio")
    has_sound = any(sound.values()) if isinstance(sound, dict) else bool(sound)
    return has_sound or not is_blank(record.get(f"user_turn_{turn}_transcript"))


def _criteria(record: dict[str, Any]) -> tuple[str, ...]:
    """A list, or one written out as JSON or Python."""
    found = unpack(record.get("rubric"))
    found = [found] if isinstance(found, str) and not found.lstrip().startswith("[") else found
    if not (isinstance(found, list) and found and all(isinstance(each, str) and each.strip() for each in found)):
        raise ValueError("rubric is not a list of criteria")
    return tuple(each.strip() for each in found)


IMPORTER = Importer(
    name="audio-multichallenge",
    repo="ScaleAI/audiomc",
    files=(*_LAYOUTS, "README.md"),
    terms="MIT, by the data set's card.",
    read=_read,
    scoring="Official figures need --rules audio-multichallenge --judge openai:o4-mini, and the data set's README.md "
    "as --authors-files. With another judge, they are marked as not official",
)
