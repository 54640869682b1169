"""Writing, checking and cross-checking a suite's items."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Literal

from otoscope.core.dimensions import LAYERS
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.span import covered
from otoscope.core.target import Transcription, wants_transcripts
from otoscope.media.container import Undecodable
from otoscope.report.figures import with_interval
from otoscope.review.modes import transcripts
from otoscope.review.modes.base import Json, NoSuchItem, ReviewMode, clips_of, turns_of
from otoscope.review.recordings import MediaFiles, blank_item
from otoscope.review.state.form import Form, PageInput, Text, stated_as
from otoscope.review.state.listening import to_hear
from otoscope.review.state.sidecars import Sidecars
from otoscope.review.state.suite import SuiteReview
from otoscope.review.state.suite_files import SuiteFiles
from otoscope.review.state.transcripts import OpenTranscript
from otoscope.review.state.votes import Action, ReviewStatus
from otoscope.suites.set_aside import BEFORE, is_set_aside

_VERDICT_TAGS = ("review", "reviewed_by", BEFORE)
"""Those that would tell a cross-checker the first verdict."""
_NOT_SHOWN = (*_VERDICT_TAGS, "dimension", "task")
"""The form has fields for the last two."""


class _Decision(PageInput):
    version: str
    action: Literal["accept", "reject"]
    form: Form | None = None
    note: Text = ""


class SuiteMode(ReviewMode):
    mode = "suite"

    def __init__(
        self, files: SuiteFiles, recordings: Sequence[Path], reviewer: str, say: Callable[[str], None]
    ) -> None:
        super().__init__(files.suite.name, reviewer, files.folder / "drafts.jsonl")
        self.review = SuiteReview(files, reviewer, say)
        self._recordings = {
            self._new_key(blank): blank for blank in (blank_item(path.resolve()) for path in recordings)
        }
        for blank in self._recordings.values():
            self.library.add(MediaFiles.of(blank))
        self._sidecars = Sidecars(files, recordings, say)
        self._folder = files.suite.absolute().parent.resolve()
        self._indexed: dict[str, tuple[Item, str, str]] = {}
        """By id, an item with its key and that of a new item on its recording."""
        self._items: dict[str, Item] = {}
        self._blanks: dict[str, Item] = {}
        """For each recording, an item that lends its files and transcript to a new one."""
        self._transcripts: dict[str, OpenTranscript] = {}
        self._transcript_keys: dict[Path, str] = {}

    def overview(self) -> Json:
        with self.review.current():
            self._index()
            tasks = [self._listed(key, item) for key, item in (self._items | self._blanks).items()]
            tasks.sort(key=lambda task: (_natural(task["group"]), task["state"] == "new", _natural(task["id"])))
            values = {tag: {item.tags.get(tag, "") for item in self._items.values()} for tag in ("dimension", "task")}
            return {
                "tasks": [*self._listed_transcripts(), *tasks],
                "agreement": asdict(self.review.agreement()),
                "dimensions": sorted((values["dimension"] | LAYERS.keys()) - {""}),
                "task_types": sorted(values["task"] - {""}),
            }

    def task(self, key: str) -> Json:
        with self.review.current():
            item = self._find(key)
            shared: Json = {"media": self.library.add(MediaFiles.of(item))}
            if transcript := self._transcripts.get(key):
                shared |= {"id": self._name(item), "version": transcript.version, "clips": []}
                return shared | transcripts.shown(transcript)
            shared |= {"turns": turns_of(item), "new_key": self._new_key(item)} | self._transcript_of(item, key)
            if key in self._blanks:
                shared["turns"] = shared["turns"] or turns_of(self._sidecars.of(item)[1])
                return shared | {"new": True, "version": "", "form": Form().model_dump(), "clips": []}
            state = self._state(item)
            fields = ("reviewer", "action", "note", "time", "was_form")
            stated = {"kind": kind} if (kind := stated_as(item)) else {}
            return (
                shared
                | self.context_of(item)
                | stated
                | {
                    "id": item.id,
                    "version": self.review.version(item.id),
                    "state": state,
                    "form": Form.of(item).model_dump(),
                    "clips": clips_of(item),
                    "clips_only": item.clips_only,
                    "tags": {name: tag for name, tag in item.tags.items() if name not in _NOT_SHOWN},
                    "history": [
                        {name: entry.get(name) for name in fields} | self._edit_in(entry)
                        for entry in ([] if state == "check" else self.review.history(item.id))
                    ],
                }
            )

    def decide(self, key: str, body: Json) -> None:
        with self.review.current():
            item = self._find(key)
            if transcript := self._transcripts.get(key):
                transcripts.correct(
                    transcript, body, self.reviewer, lambda: self._heard(item, None, None, reject=False)
                )
                self.review.follow_transcripts()
            else:
                self._decide(key, item, _Decision.model_validate(body))

    def undo(self) -> str | None:
        with self.review.current():
            if (undone := self.review.undo()) is None:
                return None
        item, vote = undone
        if vote["action"] != Action.WRITE:
            return self.key("item", item.id)
        # What was written goes back into the form, unless the next item is being written there.
        revision, draft = self.drafts.get(key := self._new_key(item))
        self.drafts.put(key, revision, draft or {"form": vote["form"], "note": vote["note"]})
        return key

    def closing_words(self) -> list[str]:
        with self.review.current():
            counts, agreement, files = self.review.counts(), self.review.agreement(), self.review.files
        own, suite = list(self.review.transcripts.all.values()), shlex.quote(str(files.suite))
        if wants_transcripts(line.item.target for line in self.review.lines.values()):
            command = f"otoscope run {suite} --task transcribe --model MODEL --out run"
            return [*transcripts.closing_words(own, 0), f"Next: {command}"]
        rejected = counts.pop(ReviewStatus.REJECTED)
        words = [f"{files.suite}: " + ", ".join(f"{count} {status}" for status, count in counts.items())]
        if rejected:
            words.append(f"Rejected items are in {files.rejected}: {rejected}")
        if waiting := sum(line.set_aside for line in self.review.lines.values()):
            words.append(f"Still set aside in {files.set_aside}, and not scored: {waiting}")
        if share := agreement.share:
            kappa = agreement.kappa
            told = (
                "{} [{}, {}]".format(*(f"{each:z.2f}" for each in (kappa.value, *kappa.ci95)))
                if kappa
                else "undefined: no vote differs"
            )
            words.append(f"Cross-check: agreement {with_interval(share)}, n = {share.n}; kappa {told}")
        if upheld := agreement.upheld:
            words.append(f"Written items that the next reviewer accepted: {with_interval(upheld)}, n = {upheld.n}")
        outdated = sum(self.review.outdated_since(item_id) is not None for item_id in self.review.lines)
        words += transcripts.closing_words(own, outdated)
        labels = " --labels TABLE" * any("fact" in line.item.tags for line in self.review.lines.values())
        for notes in transcripts.corrected_annotations(own):
            words.append("To ask about the corrected turns, build again with your earlier flags; reviewed items stay:")
            words.append(f"  otoscope build questions {shlex.quote(notes)}{labels} --out {suite}")
        words += self.unsent_drafts("not in the suite")
        if any(counts.values()):
            words.append(f"Next: otoscope diagnose {suite} --model MODEL --out diagnosis")
        return words

    def _decide(self, key: str, item: Item, decision: _Decision) -> None:
        reject = decision.action == "reject"
        form = None if reject else decision.form
        if key not in self._blanks:
            line = self.review.require(item.id, decision.version)
            heard = self._heard(item, item, form, reject=reject)
            self.review.decide(line, form, reject=reject, note=decision.note, heard=heard)
        elif form and decision.version:
            heard = self._heard(item, None, form, reject=False)
            given, _ = self._sidecars.of(item)
            self.review.write(item, form, given, token=decision.version, note=decision.note, heard=heard)
        else:
            raise InputError("write a question and its answer first")

    def _transcript_of(self, item: Item, key: str) -> Json:
        """As it is corrected by now, with the way to its own task, and with what in it has changed under the item."""
        if not (transcript := self.review.transcripts.of(item.id)):
            return {}
        about = transcripts.shown(transcript)
        found: Json = {
            "turns": about.pop("turns"),
            "transcript": about | {"key": self._transcript_keys[transcript.path]},
        }
        if key not in self._blanks and (since := self.review.outdated_since(item.id)) is not None:
            found["outdated"] = transcripts.why_again(transcript, item, since)
        return found

    def _listed_transcripts(self) -> list[Json]:
        """Before the items, and those with doubtful turns first."""
        own = [
            (key, each, self._name(each.media))
            for key, each in self._transcripts.items()
            if transcripts.is_listed(each)
        ]
        own.sort(key=lambda entry: (not transcripts.had_doubts(entry[1]), _natural(entry[2])))
        return [{"key": key, "id": name} | transcripts.listed(each) for key, each, name in own]

    def _name(self, media: Item) -> str:
        name = media.recording.name if media.recording else media.id
        return name + (f" @{media.excerpt.start:g} s" if media.excerpt else "")

    def _edit_in(self, entry: Json) -> Json:
        form = self.review.form_after(entry) if entry["action"] == Action.EDIT else None
        return {"form": form.model_dump()} if form else {}

    def _heard(self, media: Item, item: Item | None, form: Form | None, *, reject: bool) -> float:
        if (recording := self.library.add(MediaFiles.of(media))) is None:
            return 0
        if reject:
            # A question can be unsound on its face.
            return round(covered(self.listening.heard(recording)), 2)
        try:
            seconds = self.library.open(recording).seconds
        except Undecodable as error:
            raise InputError(f"the recording {error}. Until then its items can only be rejected") from None
        if form:
            form.evidence.require_within(seconds)
        return self.listening.require(recording, to_hear(item, form.evidence.evidence if form else None, seconds))

    def _find(self, key: str) -> Item:
        self._index()
        if key in self._transcripts:
            return self._transcripts[key].media
        if item := self._items.get(key) or self._blanks.get(key):
            return item
        raise NoSuchItem

    def _index(self) -> None:
        items = [line.item for line in self.review.lines.values() if not isinstance(line.item.target, Transcription)]
        for item in items:
            if (known := self._indexed.get(item.id)) is None or known[0] is not item:
                self._indexed[item.id] = item, self.key("item", item.id), self._new_key(item)
                self.library.add(MediaFiles.of(item))
                self.context_of(item)
        indexed = [self._indexed[item.id] for item in items]
        self._items = {key: item for item, key, _ in indexed}
        for path, transcript in self.review.transcripts.all.items():
            if path not in self._transcript_keys:
                self._transcript_keys[path] = self.key("transcript", str(path))
                self.library.add(MediaFiles.of(transcript.media))
        self._transcripts = {self._transcript_keys[path]: each for path, each in self.review.transcripts.all.items()}
        used = {path for item in items for path in (item.audio, item.video)}
        self._blanks = {key: blank for key, blank in self._recordings.items() if blank.recording not in used}
        self._blanks |= {new_key: item for item, _, new_key in reversed(indexed) if item.recording}

    def _new_key(self, item: Item) -> str:
        return self.key("new", str(item.audio), str(item.video), *[repr(item.excerpt)] * bool(item.excerpt))

    def _listed(self, key: str, item: Item) -> Json:
        group = _group(item.recording, self._folder)
        if key in self._blanks:
            label = f"{item.excerpt.start:g} s - {item.excerpt.end:g} s".removesuffix("inf s") if item.excerpt else ""
            return {"key": key, "id": "", "group": group, "label": label, "state": "new", "open": not item.id}
        state = self._state(item)
        is_open = state in ("check", "outdated", "set-aside", ReviewStatus.UNREVIEWED) or (
            state == ReviewStatus.DISPUTED and not self._has_voted(item)
        )
        tags = [tag for name, tag in item.tags.items() if name not in _VERDICT_TAGS]
        listed = {"key": key, "id": item.id, "group": group, "label": item.title, "state": state, "open": is_open}
        return listed | {"words": " ".join([item.answer, *tags]), "aside": self.review.lines[item.id].set_aside}

    def _has_voted(self, item: Item) -> bool:
        return any(vote.voter == self.reviewer.casefold() for vote in self.review.votes_on(item.id))

    def _state(self, item: Item) -> str:
        """The status, except to a cross-checker, who is told the first verdict only after giving the second."""
        if self.review.outdated_since(item.id) is not None:
            return "outdated"
        if len({vote.voter for vote in self.review.votes_on(item.id)}) == 1 and not self._has_voted(item):
            return "check"
        status = self.review.status(item.id)
        return "set-aside" if status is ReviewStatus.UNREVIEWED and is_set_aside(item.tags) else status


@lru_cache(maxsize=1 << 16)
def _group(path: Path | None, folder: Path) -> str:
    return "" if path is None else str(path.relative_to(folder)) if path.is_relative_to(folder) else path.name


@lru_cache(maxsize=1 << 16)
def _natural(name: str) -> list[tuple[str, int]]:
    """So that q2 comes before q10. By name, since a rejected row's place in its file would give it away."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"([^0-9]*)([0-9]{0,18})", name)]
