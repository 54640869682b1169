"""A copy of a suite with a check's findings as tags, and the check's record beside it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.core.suite import Suite
from otoscope.storage.files import file_digest, from_json, replacing, to_json
from otoscope.suites.write import write_suite

FORMAT = 1


@dataclass(frozen=True)
class MarkedCopy:
    path: Path
    verb: str
    tags: tuple[str, ...]
    """All that the verb may set. Those of an earlier check are removed, so that none outlives its finding."""

    @property
    def record(self) -> Path:
        return self.path.with_suffix(f".{self.verb}.json")

    def require_free(self, suite: Suite) -> None:
        """Only a file that this verb wrote, and that nobody has edited since, is ever replaced."""
        if self.path.suffix != ".jsonl" or self.path.is_dir():
            raise InputError(f"--out {self.path} must name a .jsonl file")
        if self.path.resolve() == suite.path.resolve():
            raise InputError(f"--out {self.path} is the suite itself; name a new file")
        written = self._written()
        if self.record.exists() and written is None:
            raise InputError(f"{self.record} would be overwritten; move it or choose another --out")
        if self.path.exists() and file_digest(self.path) != written:
            raise InputError(
                f"{self.path} was edited, or not written by build {self.verb}; move it or choose another --out"
            )

    def write(self, suite: Suite, marks: Mapping[str, Mapping[str, str]], findings: Mapping[str, object]) -> None:
        # Again, as the check may have taken hours.
        self.require_free(suite)
        items = []
        for item in suite:
            kept = {name: value for name, value in item.tags.items() if name not in self.tags}
            items.append(replace(item, tags=kept | dict(marks[item.id])))
        write_suite(self.path, items)
        heading = {"format": FORMAT, "verb": self.verb, "suite": suite.path.name, "written": file_digest(self.path)}
        with replacing(self.record) as file:
            file.write(to_json(heading | dict(findings), indent=1))

    def _written(self) -> str | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = from_json(self.record.read_text("utf-8"))
            if (record["format"], record["verb"]) == (FORMAT, self.verb):
                return str(record["written"])
        return None
