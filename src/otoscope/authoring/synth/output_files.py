"""Writing a suite and its files without replacing any that the user made or edited."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.storage.files import file_digest, from_json, replacing, to_json

FORMAT = 1


class OutputFiles:
    """`NAME.synth.json`, beside the suite: how it was built, and the hash of each file that was written."""

    def __init__(self, suite: Path) -> None:
        self.suite, self.path = suite, suite.with_suffix(".synth.json")
        self._written: dict[str, list[str]] = {}
        if self.path.exists():
            try:
                stored = from_json(self.path.read_text("utf-8"))
                self._written = {name: list(hashes) for name, hashes in stored["files"].items()}
                readable = stored["format"] == FORMAT
            except (ValueError, LookupError, TypeError, AttributeError):
                readable = False
            if not readable:
                raise InputError(f"{self.path} is damaged or from another version; choose another --out")

    def require_free(self, names: Iterable[str]) -> None:
        for name in (self.suite.name, *names):
            path = self.suite.with_name(name)
            if path.exists() and (path.is_dir() or file_digest(path) not in self._written.get(name, ())):
                raise InputError(f"{path} was edited, or not written by build synth; move it or choose another --out")

    def write(self, files: Mapping[str, bytes], rows: bytes, recipe: Mapping[str, object]) -> list[str]:
        """Returns the files of earlier builds that this one does not use. They stay: another suite may name them."""
        self.require_free(files)
        contents = {**files, self.suite.name: rows}
        hashes = {name: [hashlib.sha256(content).hexdigest()] for name, content in contents.items()}
        # In this order, a crash leaves neither old labels beside new sound nor a file that a resume would refuse.
        self._record(recipe, self._written | {name: [*self._written.get(name, ()), *hashes[name]] for name in hashes})
        self.suite.unlink(missing_ok=True)
        for name, content in contents.items():
            with replacing(self.suite.with_name(name)) as file:
                file.write(content)
        earlier = {name: kept for name, kept in self._written.items() if self.suite.with_name(name).exists()}
        self._record(recipe, earlier | hashes)
        return sorted(earlier.keys() - hashes.keys())

    def _record(self, recipe: Mapping[str, object], files: Mapping[str, list[str]]) -> None:
        with replacing(self.path) as file:
            file.write(to_json({"format": FORMAT, **recipe, "files": files}, indent=1))
