"""A run folder's `record/`: all that its outputs are computed from."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from otoscope.analysis.spot_check import SpotCheckLine, attach
from otoscope.core.assessment import Assessor
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest, SettingValues
from otoscope.core.result import Attempt, Result
from otoscope.core.target import withholds_answers
from otoscope.runs.answers import HUMAN, with_answers
from otoscope.runs.formats import FORMAT
from otoscope.runs.formats.attempts import StoredAttempt, StoredManifest
from otoscope.runs.formats.items import StoredItem
from otoscope.storage.files import replacing, to_json
from otoscope.storage.journal import Journal, standing
from otoscope.storage.locks import locked

T = TypeVar("T")


@dataclass(frozen=True)
class Record:
    manifest: Manifest
    items: Sequence[Item]
    attempts: Sequence[Attempt]
    scored: Sequence[Result] = field(default=(), compare=False, repr=False)
    """Results that are at hand, by Otoscope's rules. They only save work, and are not stored."""

    @property
    def withholds_answers(self) -> bool:
        return withholds_answers(item.target for item in self.items)

    def require_answers(self, folder: Path, needed_for: str) -> None:
        if self.withholds_answers:
            raise InputError(
                f"{folder} is a run on {self.manifest.suite}, which has no answers, and {needed_for} needs them; once "
                f"you have them, use otoscope score SUITE {folder / 'predictions.jsonl'} --out DIR"
            )

    def ungraded(self) -> "Record":
        """As `--grader rules` would have left it."""
        attempts = [
            replace(attempt, assessments=tuple(each for each in attempt.assessments if each.by is not Assessor.GRADER))
            if attempt.assessments
            else attempt
            for attempt in self.attempts
        ]
        return Record(replace(self.manifest, grader={}), self.items, attempts)

    def without_failed_trials(self) -> "Record":
        """An experiment of a diagnosis that failed leaves no hole in the figures that runs are compared on."""
        return replace(self, attempts=[each for each in self.attempts if not (each.trial and each.error)])

    def stopped_by(self, cause: str | None) -> "Record":
        return replace(self, manifest=replace(self.manifest, stopped=cause))


_MANIFEST, _ITEM, _ATTEMPT = TypeAdapter(StoredManifest), TypeAdapter(StoredItem), TypeAdapter(StoredAttempt)
_WRITTEN_IF_SET = ("reused", "time", "stated_revision", "authors_files")
_RULING = TypeAdapter(SpotCheckLine)
_BINDING = TypeAdapter(dict[str, SettingValues])


class RunFolder:
    """Files:
    - `record/calls.jsonl`: Every request and its reply. A run resumes from it.
    - `record/attempts.jsonl`: The settings, items and raw replies of the last command. All outputs are computed from
      it.
    - `record/settings.json`: The settings that must not change when the run resumes.
    - `record/opinions.jsonl`: The requests to graders, judges and BERTScore, with their replies.
    - `record/spot_checks.jsonl`, `record/answers.jsonl`: People's verdicts from a spot check, and their answers for a
      human baseline.
    - `record/report.json`: What the report remembers, such as `--lang` and `--no-media`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.journal = path / "record" / "calls.jsonl"
        self.opinions = path / "record" / "opinions.jsonl"
        self.spot_checks = path / "record" / "spot_checks.jsonl"
        self.answers = path / "record" / "answers.jsonl"
        self._binding = path / "record" / "settings.json"
        self._attempts = path / "record" / "attempts.jsonl"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other processes out."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file; give --out a folder")
        self.journal.parent.mkdir(parents=True, exist_ok=True)
        with locked(self.journal.with_name("lock"), f"using {self.path}"):
            yield

    @property
    def has_record(self) -> bool:
        """Whether Otoscope has written to the folder, so that the outputs there are its own."""
        names = ("calls.jsonl", "attempts.jsonl", "settings.json", "report.json", "edition")
        return any(self.journal.with_name(name).exists() for name in names)

    @property
    def has_results(self) -> bool:
        return self._attempts.is_file()

    @property
    def has_replies(self) -> bool:
        return self.journal.exists() and self.journal.stat().st_size > 0

    def bound_settings(self) -> dict[str, SettingValues]:
        """Those that the folder's replies were asked with, by group; none before the first reply."""
        if not (self.has_replies and self._binding.exists()):
            return {}
        return self._parse(self._binding, _BINDING, self._header(self._binding, self._binding.read_bytes())["settings"])

    def require_same(self, settings: dict[str, SettingValues], notes: Mapping[str, str]) -> dict[str, SettingValues]:
        """Refuse settings unlike those that the folder's replies were asked with, and return the two joined.

        A group that only one side has, such as a recogniser added later, is no difference.
        `notes` say, by group, what a change of revision means.
        """
        stored = self.bound_settings()
        differences = [
            f"{name if group in ('decoding', name) else f'{group} {name}'} was {before!r} and is now {now!r}"
            for group in stored.keys() & settings.keys()
            for name in stored[group].keys() | settings[group].keys()
            if (before := stored[group].get(name)) != (now := settings[group].get(name))
        ]
        if differences:
            revised = [
                name for name in notes if name in stored and _revision(stored[name]) != _revision(settings[name])
            ]
            why = "".join(f"{note}. " for note in dict.fromkeys(notes[name] for name in revised))
            raise InputError(
                f"{self.path} holds a run with other settings: {'; '.join(sorted(differences))}. "
                f"{why}Choose another --out, or go back to those settings"
            )
        return stored | settings

    def bind(self, settings: dict[str, SettingValues], notes: Mapping[str, str]) -> None:
        joined = self.require_same(settings, notes)
        with replacing(self._binding) as file:
            file.write(to_json({"format": FORMAT, "settings": _BINDING.dump_python(joined)}, indent=2))

    def write(self, record: Record) -> None:
        """One file, so that a crash cannot leave items of one run beside attempts of another."""
        with replacing(self._attempts) as file:
            manifest = _MANIFEST.dump_python(StoredManifest.of(record.manifest), mode="json")
            manifest = {name: each for name, each in manifest.items() if each or name not in _WRITTEN_IF_SET}
            file.write(to_json({"format": FORMAT, "manifest": manifest}))
            for item in record.items:
                file.write(
                    to_json({"item": _ITEM.dump_python(StoredItem.of(item), mode="json", exclude_defaults=True)})
                )
            for attempt in record.attempts:
                stored = _ATTEMPT.dump_python(StoredAttempt.of(attempt), mode="json", exclude_defaults=True)
                file.write(to_json({"attempt": stored}))

    def require_results(self) -> None:
        if self.journal.with_name("edition").exists() and not self.has_results:
            raise InputError(
                f"{self.path} is a run on a sealed suite, which has only the server's scores: see summary.json"
            )
        if self.has_replies and not self.has_results:
            raise InputError(
                f"the run in {self.path} is going on, or was killed; its replies are kept, so let it resume"
            )
        if not self.has_results:
            within = sorted(
                str(each.parents[1]) for each in self.path.glob(f"*/{self._attempts.relative_to(self.path)}")
            )
            remedy = f"one of the runs in it: {', '.join(within[:5])}" if within else "the --out of a run"
            raise InputError(f"{self.path} holds no results; name {remedy}")

    def earlier(self) -> Record | None:
        """What the last command left, if it can be read."""
        with suppress(InputError):
            return self.read()
        return None

    def manifest(self) -> Manifest:
        """Without reading the items, which may take seconds."""
        self.require_results()
        with (path := self._attempts).open("rb") as file:
            return self._parse(path, _MANIFEST, self._header(path, file.readline()).get("manifest")).load()

    def read(self) -> Record:
        self.require_results()
        path = self._attempts
        items, attempts, before = list[Item](), [], dict[str, Any]()
        with path.open("rb") as file:
            manifest = self._parse(path, _MANIFEST, self._header(path, file.readline()).get("manifest")).load()
            for number, text in enumerate(file, 2):
                line = self._object(f"{path}:{number}", text)
                if isinstance(row := line.get("item"), dict):
                    shared = {name: getattr(items[-1], name) for name in _same_transcripts(row, before)}
                    own = {name: value for name, value in row.items() if name not in shared}
                    items.append(replace(self._parse(f"{path}:{number}", _ITEM, own).load(), **shared))
                    before = row
                else:
                    attempts.append(self._parse(f"{path}:{number}", _ATTEMPT, line.get("attempt")).load())
        if manifest.models.get("model") == HUMAN:
            attempts = with_answers(items, attempts, Journal(self.answers).read())
        return self.with_spot_checks(Record(manifest, items, attempts))

    def with_spot_checks(self, record: Record) -> Record:
        """They have a journal of their own, so that they outlive the attempts that a resume replaces."""
        lines = self.spot_checks.read_bytes().split(b"\n") if self.spot_checks.exists() else []
        entries = []
        for number, text in enumerate(lines, 1):
            try:
                entry = dict(json.loads(text))
                entries.append(entry if "undoes" in entry else entry | {"ruling": _RULING.validate_python(entry)})
            except (ValueError, TypeError):
                # A last line without its end was torn by a crash, and never confirmed to the reviewer.
                if text.strip() and number < len(lines):
                    raise InputError(f"{self.spot_checks}:{number} is damaged; fix or delete that line") from None
        rulings = [entry["ruling"] for entry in standing(entries)]
        return replace(record, attempts=attach(record.items, record.attempts, rulings))

    def _header(self, path: Path, text: bytes) -> dict[str, object]:
        header = self._object(path, text)
        if header.get("format") != FORMAT:
            raise InputError(f"{path} has format {header.get('format')}, and this reads {FORMAT}; upgrade Otoscope")
        return header

    def _object(self, place: object, text: bytes) -> dict[str, object]:
        try:
            return dict(json.loads(text))
        except (ValueError, TypeError):
            raise _damaged(place) from None

    def _parse(self, place: object, adapter: TypeAdapter[T], value: object) -> T:
        try:
            return adapter.validate_python(value)
        except ValidationError:
            raise _damaged(place) from None


def _same_transcripts(row: Mapping[str, Any], before: Mapping[str, Any]) -> list[str]:
    """The fields in which a stored item repeats the transcript of the one before, which is then read only once."""
    if row.get("transcript_origin") != before.get("transcript_origin"):
        return []
    return [name for name in ("transcript", "asr_transcript") if name in before and row.get(name) == before[name]]


def _revision(identity: SettingValues) -> object:
    return identity.get("code", identity.get("revision"))


def _damaged(place: object) -> InputError:
    return InputError(f"{place} is damaged; delete that file and run the same command again, which keeps every reply")
