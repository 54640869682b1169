"""People's answers to a suite, kept as an ordinary run folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from otoscope.conditions.catalogue import find_procedure, parse_condition
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest
from otoscope.core.request import Reply
from otoscope.core.result import Attempt
from otoscope.core.target import LETTERS
from otoscope.pipeline.outputs import republish, require_spared
from otoscope.pipeline.run import Run
from otoscope.pipeline.suite_checks import check_for, require_valid
from otoscope.report.progress import Progress
from otoscope.review.state.form import Marks
from otoscope.review.state.suite import names_in
from otoscope.review.state.suite_files import SuiteFiles
from otoscope.runs.folder import Record, RunFolder
from otoscope.runs.formats.items import suite_digest
from otoscope.scoring.official import OWN
from otoscope.settings.evaluation import RescoreSettings
from otoscope.storage.files import digest_of
from otoscope.storage.journal import Conflict, Entry, Journal
from otoscope.suites.read import read_suite
from otoscope.suites.withheld import require_answers

CONDITIONS = ("audio", "av")


class Baseline:
    """An item takes one person's answer, so several people can share a suite out between them."""

    def __init__(self, source: Path, out: Path, person: str, condition: str | None, progress: Progress) -> None:
        files = SuiteFiles(source)
        path = files.suite if files.suite.exists() else source
        if path != source:
            progress.say(f"The items are those of {path}, the reviewed copy of {source}")
        require_spared(out, path)
        self.person, self.folder, suite = person, RunFolder(out), read_suite(path)
        require_answers(suite, "a human baseline")
        self._journal = Journal(out / "record" / "answers.jsonl")
        if out.is_file() or (not self._journal.path.exists() and _holds_a_run(self.folder)):
            raise InputError(f"{out} holds something else; give --baseline a new folder")
        checked = check_for(suite, [find_procedure(condition or "av")], progress)
        require_valid(checked.problems, progress)
        self.items, self._media = {item.id: item for item in suite}, checked.media
        self._conditions = {item.id: self._shown_as(item, condition) for item in suite}
        self._manifest = Manifest(
            suite=path.name,
            suite_digest=suite_digest(suite, checked.media),
            conditions=tuple(dict.fromkeys(self._conditions.values())),
            models={"model": {"model": "human"}},
        )
        if earlier := {each["asked_as"] for each in self._journal.read()} - {condition}:
            flag = f"--conditions {name}" if (name := earlier.pop()) else "no --conditions"
            raise InputError(f"{out} was begun with {flag}; go back to that, or give --baseline a new folder")
        self._asked_as = condition
        possible = [item for item in suite if not self._obstacle(item, self._conditions[item.id])]
        known = _known_to(person, possible, Journal(files.journal).read())
        self.open = [item.id for item in possible if item.id not in known]
        if not self.open:
            why = f"{person} wrote or reviewed every item" if known else "no item has a recording to answer from"
            raise InputError(f"{why}; a baseline needs someone who has not seen the answers")
        if known:
            progress.say(f"{len(known)} of the items are left for someone else: {person} wrote or reviewed them")

    @contextmanager
    def current(self) -> Iterator[None]:
        with self._journal.locked():
            yield

    def sees(self, item_id: str) -> bool:
        return self._conditions[item_id] == "av"

    def answers(self) -> dict[str, Entry]:
        """The last on each item, unless its question or recording has changed since."""
        asked = {key: self._subject(item) for key, item in self.items.items()}
        return {each["id"]: each for each in self._journal.entries if asked.get(each["id"]) == each["subject"]}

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
            subject=self._subject(item),
            asked_as=self._asked_as,
            person=self.person,
            option=option if item.options else None,
            text=text,
            evidence=marks.model_dump(),
            heard=heard,
        )
        self._write()

    def publish(self) -> Run | None:
        with self._journal.locked():
            if not self._journal.entries:
                return None
            self._write()
            return republish(RescoreSettings(self.folder.path))

    def _write(self) -> None:
        answers = self.answers()
        # All or none: evidence that is scored only where it was marked would flatter.
        cites = any(any(each["evidence"].values()) for each in answers.values())
        attempts = [
            self._attempt(item, condition, answers.get(item.id), cites)
            for item in self.items.values()
            for condition in self._manifest.conditions
        ]
        with self.folder.locked():
            if self.folder.has_replies:
                raise InputError(f"{self.folder.path} now holds a model's run; the answers are in {self._journal.path}")
            chosen = self.folder.read().manifest if _holds_a_run(self.folder) else self._manifest
            manifest = replace(self._manifest, rules=chosen.rules, by=chosen.by, weights=chosen.weights)
            self.folder.write(Record(manifest, list(self.items.values()), attempts))

    def _attempt(self, item: Item, condition: str, answer: Entry | None, cites: bool) -> Attempt:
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
        if answer is None:
            return replace(attempt, error="no one has answered yet")
        cites = cites or bool(item.evidence.video)
        attempt = replace(attempt, cites=cites, prediction=cites)
        if (option := answer["option"]) is None:
            return _with_reply(attempt, answer["text"], answer)
        # A letter can itself be an option's text, so the spelling is one that the scorer reads as meant.
        letter, text = LETTERS[option], item.options[option]
        spelt = [_with_reply(attempt, each, answer) for each in (letter, f"{letter}. {text}", text)]
        return next((each for each in spelt if OWN.score(item, each).extracted == letter), spelt[0])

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
        return None if self._media[item.id].recording else "no sound"

    def _subject(self, item: Item) -> str:
        clips = [(clip.label, clip.span.start, clip.span.end) for clip in item.clips]
        return digest_of([item.question, item.options, clips, item.clips_only, self._media[item.id].digest])[:16]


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


def _with_reply(attempt: Attempt, text: str, answer: Entry) -> Attempt:
    """With evidence it takes EvaOmni's prediction form, which our rules and the official ones both read."""
    if attempt.cites:
        marks = answer["evidence"]
        fields = {"answer": text, "audio_evidence": marks["audio"], "visual_evidence": marks["video"]}
        text = json.dumps(fields, ensure_ascii=False)
    return replace(attempt, reply=Reply(text))
