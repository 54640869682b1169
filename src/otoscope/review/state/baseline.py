"""People's answers to a suite, kept as an ordinary run folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from otoscope.conditions.catalogue import find_procedure, parse_condition
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest
from otoscope.core.result import Attempt
from otoscope.pipeline.outputs import republish, require_spared
from otoscope.pipeline.run import Run
from otoscope.pipeline.suite_checks import check_for, require_valid
from otoscope.report.progress import Progress
from otoscope.review.state.copy import reviewed_path
from otoscope.review.state.form import Marks
from otoscope.review.state.publishing import publishing
from otoscope.review.state.suite import names_in
from otoscope.review.state.suite_files import SuiteFiles
from otoscope.runs.answers import HUMAN, UNANSWERED, asked, latest_answers, with_answers
from otoscope.runs.folder import Record, RunFolder
from otoscope.runs.formats.items import suite_digest
from otoscope.settings.evaluation import RescoreSettings
from otoscope.storage.journal import Conflict, Entry, Journal, standing
from otoscope.suites.kinds import Kind, refuse_kinds
from otoscope.suites.read import read_suite
from otoscope.suites.withheld import require_answers

CONDITIONS = ("audio", "av")


class Baseline:
    """An item takes one person's answer, so several people can share a suite out between them."""

    def __init__(self, source: Path, out: Path, person: str, condition: str | None, progress: Progress) -> None:
        files = SuiteFiles(reviewed_path(source))
        path = files.suite if files.suite.exists() else source
        if path != source:
            progress.say(f"The items are those of {path}, the reviewed copy of {source}")
        require_spared(out, path)
        self.person, self.folder, suite = person, RunFolder(out), read_suite(path)
        require_answers(suite, "a human baseline")
        refuse_kinds(suite, "a human baseline", Kind.RUBRIC, Kind.TRANSCRIPTION)
        self._journal = Journal(self.folder.answers)
        if out.is_file() or (not self._journal.path.exists() and _holds_a_run(self.folder)):
            raise InputError(f"{out} holds something else; give --baseline a new folder")
        checked = check_for(suite, [find_procedure(condition or "av")], progress)
        require_valid(checked.problems, progress)
        self.items, self._media = {item.id: item for item in suite}, checked.media
        self._subjects = {item.id: asked(item, checked.media[item.id].digest) for item in suite}
        self._conditions = {item.id: self._shown_as(item, condition) for item in suite}
        self._manifest = Manifest(
            suite=path.name,
            suite_digest=suite_digest(suite, checked.media),
            conditions=tuple(dict.fromkeys(self._conditions.values())),
            models={"model": HUMAN},
        )
        if earlier := {each["asked_as"] for each in standing(self._journal.read())} - {condition}:
            flag = f"--conditions {name}" if (name := earlier.pop()) else "no --conditions"
            raise InputError(f"{out} was begun with {flag}; go back to that, or give --baseline a new folder")
        self._asked_as = condition
        possible = [item for item in suite if not self._obstacle(item, self._conditions[item.id])]
        known = _known_to(person, possible, Journal(files.journal).read())
        self.open = [item.id for item in possible if item.id not in known]
        if not self.open:
            why = f"{person} wrote or reviewed every item" if known else "no item has a recording to answer from"
            raise InputError(f"{why}; a human baseline needs someone who has not seen the answers")
        if known:
            progress.say(f"{len(known)} of the items are left for someone else: {person} wrote or reviewed them")
        # The questions are recorded now, so that an answer is only a line in the journal.
        with publishing(self.folder):
            self._journal.path.touch()
            stored = self.folder.manifest() if _holds_a_run(self.folder) else None
            own = self._manifest
            if not stored or (stored.suite_digest, stored.conditions) != (own.suite_digest, own.conditions):
                self._write()

    @contextmanager
    def current(self) -> Iterator[None]:
        with self._journal.locked():
            yield

    def sees(self, item_id: str) -> bool:
        return self._conditions[item_id] == "av"

    def answers(self) -> dict[str, Entry]:
        return latest_answers(self._journal.entries, self._subjects)

    def is_own(self, answer: Entry) -> bool:
        return bool(answer["person"].casefold() == self.person.casefold())

    def answer(self, item_id: str, version: int, option: int | None, text: str, marks: Marks, heard: float) -> None:
        """`version` is the `seq` of the answer that this replaces, or 0."""
        item, earlier = self.items[item_id], self.answers().get(item_id)
        if version != (earlier["seq"] if earlier else 0) or (earlier and not self.is_own(earlier)):
            raise Conflict("this item was answered in another tab or by someone else")
        if item.options and (option is None or not 0 <= option < len(item.options)):
            raise InputError("pick an option")
        if not (item.options or text):
            raise InputError("type an answer, or that you do not know")
        marks.require_within(self._media[item_id].seconds or 0)
        self._journal.append(
            id=item_id,
            subject=self._subjects[item_id],
            asked_as=self._asked_as,
            person=self.person,
            option=option if item.options else None,
            text=text,
            evidence=marks.model_dump(),
            heard=heard,
        )

    def undo(self) -> str | None:
        """Withdraw this person's last answer, and return its item."""
        newest_first = reversed(standing(self._journal.entries))
        if not (last := next((each for each in newest_first if self.is_own(each) and each["id"] in self.open), None)):
            return None
        self._journal.append(undoes=last["seq"], id=last["id"], person=self.person)
        return str(last["id"])

    def publish(self) -> Run | None:
        if not self._journal.entries:
            return None
        with publishing(self.folder):
            self._write()
            return republish(RescoreSettings(self.folder.path))

    def _write(self) -> None:
        items = list(self.items.values())
        blank = [self._attempt(item, condition) for item in items for condition in self._manifest.conditions]
        # Read anew, since this runs beside the thread that takes answers.
        attempts = with_answers(items, blank, Journal(self._journal.path).read())
        with self.folder.locked():
            if self.folder.has_replies:
                raise InputError(f"{self.folder.path} now holds a model's run; the answers are in {self._journal.path}")
            chosen = self.folder.manifest() if _holds_a_run(self.folder) else self._manifest
            manifest = replace(self._manifest, rules=chosen.rules, by=chosen.by, weights=chosen.weights)
            self.folder.write(Record(manifest, items, attempts))

    def _attempt(self, item: Item, condition: str) -> Attempt:
        media = self._media[item.id]
        attempt = Attempt(
            id=item.id,
            condition=parse_condition(condition),
            seconds=media.seconds,
            source=media.source,
            media=media.digest,
        )
        if reason := self._obstacle(item, condition):
            return replace(attempt, skipped=reason)
        return replace(attempt, error=UNANSWERED)

    def _shown_as(self, item: Item, chosen: str | None) -> str:
        natural = "av" if item.video and not item.clips_only else "audio"
        return chosen or (item.condition if item.condition in CONDITIONS else None) or natural

    def _obstacle(self, item: Item, condition: str) -> str | None:
        if item.condition not in (None, condition):
            return f"the row is limited to {item.condition}"
        if condition == "av" and (item.video is None or item.clips_only):
            return "no video"
        if condition != self._conditions[item.id]:
            return f"the item was put as {self._conditions[item.id]}"
        return None if self._media[item.id].recording else "no audio"


def _holds_a_run(folder: RunFolder) -> bool:
    return folder.has_replies or (folder.path / "record" / "attempts.jsonl").exists()


def _known_to(person: str, items: list[Item], review: list[Entry]) -> set[str]:
    name = person.casefold()
    reviewed = {entry["id"] for entry in review if entry.get("reviewer", "").casefold() == name}
    return {
        item.id
        for item in items
        if item.id in reviewed
        or any(name in names_in(item.tags.get(tag, "").casefold()) for tag in ("made_by", "reviewed_by"))
    }
