"""What a reviewer has typed or dragged and not yet decided on."""

from pathlib import Path

from otoscope.storage.journal import Conflict, Entry, Journal


class Drafts:
    def __init__(self, path: Path, reviewer: str) -> None:
        self._journal, self._reviewer = Journal(path), reviewer.casefold()

    def get(self, key: str) -> tuple[int, Entry | None]:
        """The draft's revision, and the draft if there is one."""
        with self._journal.locked():
            return self._latest(key)

    def put(self, key: str, revision: int, draft: Entry | None) -> int:
        """Replace `revision`, and return the new one. `None` discards the draft, which stays in the journal."""
        with self._journal.locked():
            present, stored = self._latest(key)
            if stored == draft:
                return present
            if present != revision:
                raise Conflict("another tab has changed the draft of this item")
            return int(self._journal.append(reviewer=self._reviewer, key=key, draft=draft)["seq"])

    def discard(self, key: str, revision: int | None) -> None:
        """Once it is decided on. A draft that is newer than `revision` is another tab's, and stays."""
        with self._journal.locked():
            present, stored = self._latest(key)
            if stored is not None and revision in (None, present):
                self._journal.append(reviewer=self._reviewer, key=key, draft=None)

    def keys(self) -> set[str]:
        """Of the tasks that have a draft."""
        with self._journal.locked():
            own = {each["key"]: each["draft"] for each in self._journal.entries if each["reviewer"] == self._reviewer}
        return {key for key, draft in own.items() if draft is not None}

    def _latest(self, key: str) -> tuple[int, Entry | None]:
        own = (each for each in reversed(self._journal.entries) if each["reviewer"] == self._reviewer)
        return next(((each["seq"], each["draft"]) for each in own if each["key"] == key), (0, None))
