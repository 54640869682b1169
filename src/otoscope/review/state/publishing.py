"""Rewriting a run folder's outputs, which takes seconds, without holding up anyone's decisions."""

from contextlib import AbstractContextManager

from otoscope.runs.folder import RunFolder
from otoscope.storage.locks import locked

_PATIENCE = 600


def publishing(folder: RunFolder) -> AbstractContextManager[None]:
    """Reviewers wait for each other here, where the folder's own lock would refuse the second."""
    folder.journal.parent.mkdir(parents=True, exist_ok=True)
    return locked(folder.journal.with_name("review.lock"), f"writing the report of {folder.path}", wait=_PATIENCE)
