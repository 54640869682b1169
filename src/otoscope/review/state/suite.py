"""The review of a suite. Each decision goes to the journal first, and from there to the suite's files."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.core.item import CorrectionsLink, Item
from otoscope.core.suite import Suite
from otoscope.core.target import ShortAnswer
from otoscope.review.state import votes
from otoscope.review.state.form import Form, filled, text_of
from otoscope.review.state.lines import Values, parse, spell, with_field, with_tags
from otoscope.review.state.suite_files import SuiteFiles, SuiteLine, for_the_page
from otoscope.review.state.transcripts import Transcripts
from otoscope.review.state.votes import Action, Agreement, ReviewStatus, Vote
from otoscope.storage.journal import Conflict, Entry, Journal, standing
from otoscope.suites.corrections import FIELD
from otoscope.suites.excerpts import excerpt_fields
from otoscope.suites.schemas import schema_problems
from otoscope.suites.set_aside import BEFORE
from otoscope.suites.tables.rows import field_name
from otoscope.suites.write import relative_path

PERSON = "human:"
"""What the tag `made_by` starts with where a person wrote the item."""

_SAVED = "saved"
"""An entry that says that the suite's files hold all before it."""
_CHANGED = "changed"
"""An entry for a reviewed item that was edited elsewhere, which voids the votes on it."""
_UNDO = "undo"
"""An entry that withdraws an item's last vote. The item is `gone` if that vote wrote it."""


class SuiteReview:
    def __init__(self, files: SuiteFiles, reviewer: str, say: Callable[[str], None]) -> None:
        self.files, self.reviewer, self._say = files, reviewer, say
        self.lines: dict[str, SuiteLine] = {}
        self.transcripts = Transcripts(files.suite)
        self._journal = Journal(files.journal)
        self._history: dict[str, list[Entry]] = {}
        self._seen: object = None
        with self.current():
            if gone := sorted(filter(self.history, self._history.keys() - self.lines.keys())):
                say(f"warning: no longer in {files.suite}, and kept only in {files.journal}: {', '.join(gone)}")

    @contextmanager
    def current(self) -> Iterator[None]:
        """All else is called within this block, which takes in what other processes and editors have done."""
        with self._journal.locked():
            if self._seen != (self.files.stamp, len(self._journal.entries)):
                self._reconcile()
            elif self.transcripts.refresh():
                self.follow_transcripts()
            yield

    def votes_on(self, item_id: str) -> list[Vote]:
        """A change to a turn that the item rests on voids them, until it is undone."""
        given = _votes(self.history(item_id))
        return [] if given and self.outdated_since(item_id) is not None else given

    def outdated_since(self, item_id: str) -> int | None:
        """The transcript's revision at the last vote, or at the writing, if the item rests on a change since then."""
        line, transcript = self.lines.get(item_id), self.transcripts.of(item_id)
        if not (line and transcript and transcript.revision):
            return None
        since, history = line.item.corrections.revision if line.item.corrections else 0, self._history.get(item_id, [])
        for entry in (history := standing(history) if history[1:] else history):
            since = max(since, entry.get("revision", 0))
        if not transcript.has_changed_under(line.item, since):
            return None
        rejected = votes.status(_votes(history)) is ReviewStatus.REJECTED if item_id in self._history else line.rejected
        return None if rejected else since

    def follow_transcripts(self) -> None:
        """Bring the rows up to date with the corrections, which are on the disk already."""
        self._seen, seen = None, self._seen
        if self._follow(self.lines):
            self._save()
        else:
            self._seen = seen

    def status(self, item_id: str) -> ReviewStatus:
        if item_id in self._history:
            return votes.status(self.votes_on(item_id))
        line = self.lines[item_id]
        tag = ReviewStatus.REJECTED if line.rejected else line.item.tags.get("review", "")
        return ReviewStatus(tag) if tag in list(ReviewStatus) else ReviewStatus.UNREVIEWED

    def history(self, item_id: str) -> list[Entry]:
        """Without what was undone."""
        return standing(self._history.get(item_id, []))

    def form_after(self, entry: Entry) -> Form | None:
        """The item as that entry left it, if its row can still be read."""
        with suppress(InputError):
            return Form.of(self.files.line(parse(entry["row"]), like=self.lines.get(entry["id"])).item)
        return None

    def version(self, item_id: str) -> str:
        """Moves with the item's text and this reviewer's votes. Another's vote alone overwrites nothing."""
        own = list(filter(self._is_own, self._history.get(item_id, [])))
        outdated = "" if self.outdated_since(item_id) is None else "-outdated"
        return f"{text_of(self.lines[item_id].item)}-{len(own)}{outdated}"

    def counts(self) -> dict[ReviewStatus, int]:
        """Without those that are set aside."""
        found = Counter(self.status(item_id) for item_id, line in self.lines.items() if not line.set_aside)
        return {status: found[status] for status in ReviewStatus}

    def agreement(self) -> Agreement:
        histories = ((self._history.get(key, []), line.item.cluster) for key, line in self.lines.items())
        return votes.agreement((_votes(_as_first_given(each)), cluster) for each, cluster in histories if len(each) > 1)

    def require(self, item_id: str, version: str) -> SuiteLine:
        if item_id not in self.lines or self.version(item_id) != version:
            raise Conflict("this item was changed in another tab, by another reviewer or in the file")
        return self.lines[item_id]

    def decide(self, line: SuiteLine, form: Form | None, *, reject: bool, note: str, heard: float) -> None:
        """Accept the item, with the changes in `form` if there are any, or reject it."""
        item, values = line.item, with_field(line.values, "id", line.item.id)
        if form and not reject and form != Form.of(item):
            values = filled(values, item, form)
        after = self.files.line(values, like=line)
        if after.item.target != item.target:
            problems = schema_problems(Suite(self.files.suite, (after.item,), {item.id: ""}))
            if faults := [for_the_page(each.message) for each in problems if not each.warning]:
                raise InputError("; ".join(faults))
        action = Action.REJECT if reject else Action.ACCEPT if text_of(after.item) == text_of(item) else Action.EDIT
        was = {"was": line.text, "was_form": Form.of(item).model_dump()} if action is Action.EDIT else {}
        self._vote(after, action, before=text_of(item), note=note, heard=heard, **was)

    def undo(self) -> tuple[Item, Entry] | None:
        """Withdraw this reviewer's last vote. Returns the item that it was on, and its entry."""
        own = (each for each in reversed(standing(self._journal.entries)) if self._is_own(each))
        if (vote := next((each for each in own if each["id"] in self.lines), None)) is None:
            return None
        item = (line := self.lines[vote["id"]]).item
        if self.history(item.id)[-1]["seq"] != vote["seq"]:
            raise InputError(f"'{item.id}' was reviewed or changed after you; open it and decide again instead")
        if "was" in vote:
            line = self.files.line(parse(vote["was"])) if line.text == vote["row"] else self._as_in(line, vote["was"])
        fields = {"action": _UNDO, "undoes": vote["seq"], "reviewer": self.reviewer, "before": text_of(item)}
        self._seen = None
        line = self._marked(line, _votes(self.history(item.id)[:-1]))
        self._record(line, **fields, gone=vote["action"] == Action.WRITE)
        self._follow({item.id} & self.lines.keys())
        self._save()
        return item, vote

    def write(self, media: Item, form: Form, given: Values, *, token: str, note: str, heard: float) -> str:
        """Add an item on the recording of `media`, and return its id. One `token` gives one item.

        `given` are the fields that name the recording's transcripts, for where no other item on it has any.
        """
        if repeat := next((each for each in standing(self._journal.entries) if each.get("token") == token), None):
            if repeat["form"] != form.model_dump(mode="json"):
                raise Conflict("another tab has already saved this draft as an item")
            return str(repeat["id"])
        assert media.recording
        names = (f"{media.recording.stem}-q{number}" for number in count(1))
        item_id = next(name for name in names if name not in self.lines and name not in self._history)
        blank = Item(id=item_id, question="", target=ShortAnswer(""), excerpt=media.excerpt)
        values = filled({"id": item_id} | given | self._about(media), blank, form)
        line = self.files.line(with_tags(values, {"made_by": PERSON + self.reviewer}))
        self.transcripts.index([*(each.item for each in self.lines.values()), line.item])
        self._vote(line, Action.WRITE, token=token, form=form.model_dump(), note=note, heard=heard)
        return item_id

    @property
    def _voter(self) -> str:
        return self.reviewer.casefold()

    def _is_own(self, entry: Entry) -> bool:
        return bool(entry.get("reviewer", "").casefold() == self._voter)

    def _about(self, media: Item) -> Values:
        """The fields that belong to the recording: its files, and what the items already on it agree on."""
        folder = self.files.suite.absolute().parent
        paths = {"audio": media.audio, "video": media.video}
        values: Values = {name: relative_path(path, folder) for name, path in paths.items() if path}
        values |= excerpt_fields(media.excerpt)
        heard = media.recording, media.excerpt
        siblings = [line for line in self.lines.values() if (line.item.recording, line.item.excerpt) == heard]
        for name in ("transcript", "asr_transcript", "cluster"):
            if len({getattr(line.item, name) for line in siblings}) == 1:
                cells = {field_name(typed): value for typed, value in siblings[0].values.items()}
                values = with_field(values, name, cells.get(name))
        return values

    def _vote(self, line: SuiteLine, action: Action, **more: object) -> None:
        item_id, text = line.item.id, text_of(line.item)
        if (transcript := self.transcripts.of(item_id)) and transcript.revision:
            more |= {"revision": transcript.revision, "anew": self.outdated_since(item_id) is not None}
        line = self._marked(line, [*self.votes_on(item_id), Vote(self.reviewer, action, text)])
        # Until the files are written too, what is in memory is not to be trusted.
        self._seen = None
        self._record(line, action=action, reviewer=self.reviewer, **more)
        self._follow([item_id])
        self._save()

    def _record(self, line: SuiteLine, **fields: object) -> None:
        entry = self._journal.append(id=line.item.id, **fields, text=text_of(line.item), row=line.text)
        self._history.setdefault(line.item.id, []).append(entry)
        self.lines[line.item.id] = line
        if entry.get("gone"):
            del self.lines[line.item.id]

    def _marked(self, line: SuiteLine, given: list[Vote]) -> SuiteLine:
        """With the tags, and in the file, that the votes call for. Whoever has seen the answer stays named."""
        status = votes.status(given)
        earlier = [entry["reviewer"] for entry in self._history.get(line.item.id, []) if "reviewer" in entry]
        names: dict[str, str] = {}
        for name in (*names_in(line.item.tags.get("reviewed_by", "")), *earlier, *(vote.reviewer for vote in given)):
            names.setdefault(name.casefold(), name)
        line = _tagged(line, {"review": str(status), "reviewed_by": ", ".join(names.values()), BEFORE: ""})
        rejected = status is ReviewStatus.REJECTED
        return line if line.rejected == rejected else replace(line, rejected=rejected)

    def _follow(self, item_ids: Iterable[str]) -> bool:
        """Name each row's corrections, and void or restore its verdict. Returns whether a row has changed."""
        changed = False
        for item_id in item_ids:
            if not (transcript := self.transcripts.of(item_id)) or not transcript.stamp:
                continue
            line = before = self.lines[item_id]
            tags, outdated = line.item.tags, self.outdated_since(item_id) is not None
            if item_id in self._history:
                if outdated != (tags.get("review") == ReviewStatus.UNREVIEWED):
                    line = self._marked(line, self.votes_on(item_id))
                    line = _tagged(line, {BEFORE: tags.get("review", "") if outdated else ""})
            elif outdated and self.status(item_id) is not ReviewStatus.UNREVIEWED:
                line = _tagged(line, {"review": str(ReviewStatus.UNREVIEWED), BEFORE: tags["review"]})
            elif BEFORE in tags and not outdated:
                line = _tagged(line, {"review": tags[BEFORE], BEFORE: ""})
            if not line.item.corrections:
                line = _linked(line, self.transcripts.link(transcript), transcript.path)
            self.lines[item_id], changed = line, changed or line is not before
        return changed

    def _save(self) -> None:
        self.files.save(self.lines.values())
        self._journal.append(action=_SAVED)
        self._seen = (self.files.stamp, len(self._journal.entries))

    def _reconcile(self) -> None:
        stamp, entries = self.files.stamp, list(self._journal.entries)
        loaded = self.files.load()
        self.lines, history, saved = dict(loaded), defaultdict(list), 0
        for position, entry in enumerate(entries, 1):
            if entry["action"] == _SAVED:
                saved = position
            else:
                history[entry["id"]].append(entry)
        self._history = dict(history)
        unsaved = {entry["id"] for entry in entries[saved:]}
        for item_id in self._history:
            self._follow_journal(item_id, unsaved=item_id in unsaved)
        self.transcripts.index(line.item for line in self.lines.values())
        self._follow(self.lines)
        if unsaved or self.lines != loaded:
            self._save()
        else:
            self._seen = (stamp, len(self._journal.entries))

    def _follow_journal(self, item_id: str, *, unsaved: bool) -> None:
        line, entries = self.lines.get(item_id), self._history[item_id]
        voted = bool(_votes(self.history(item_id)))
        if entries[-1].get("gone") and unsaved:
            self.lines.pop(item_id, None)
        if entries[-1].get("gone") or (line is None and not unsaved):
            return
        if line is None:
            line = self.files.line(parse(entries[-1]["row"]))
        elif (text := text_of(line.item)) != entries[-1]["text"]:
            earlier = text in {entry.get("before") for entry in entries}
            unmarked = line.item.tags.get("review", ReviewStatus.UNREVIEWED) == ReviewStatus.UNREVIEWED
            if earlier and (unsaved or (unmarked and voted)):
                # A crash came before the files were written, or the suite was generated anew.
                self._say(f"Restored the review's edit of '{item_id}' from {self.files.journal}")
                line = self._as_in(line, entries[-1]["row"])
            else:
                if voted:
                    self._say(f"warning: '{item_id}' was changed in the file, and is unreviewed again")
                line = self._marked(line, [])
                self._record(line, action=_CHANGED)
        self.lines[item_id] = self._marked(line, _votes(self.history(item_id)))

    def _as_in(self, line: SuiteLine, row: str) -> SuiteLine:
        """The text of the journal's `row` on the file's row, which may have gained tags since."""
        recorded = self.files.line(parse(row))
        try:
            merged = self.files.line(
                filled(with_field(line.values, "id", line.item.id), line.item, Form.of(recorded.item))
            )
        except InputError:
            return recorded
        return merged if text_of(merged.item) == text_of(recorded.item) else recorded


def _votes(entries: list[Entry]) -> list[Vote]:
    """Since the item was last changed in the file, or last voted on `anew` after a change to its transcript."""
    starts = (at + (entry["action"] == _CHANGED) for at, entry in enumerate(entries) if _starts_over(entry))
    first = max(starts, default=0)
    return [Vote(entry["reviewer"], Action(entry["action"]), entry["text"]) for entry in entries[first:]]


def _starts_over(entry: Entry) -> bool:
    return bool(entry["action"] == _CHANGED or entry.get("anew"))


def _tagged(line: SuiteLine, tags: dict[str, str]) -> SuiteLine:
    """The row is not read again, since one correction may change the tags of a thousand."""
    if all(line.item.tags.get(name, "") == tag for name, tag in tags.items()):
        return line
    values = line.values
    values = with_tags(values if values.get("id") == line.item.id else with_field(values, "id", line.item.id), tags)
    kept = {name: tag for name, tag in {**line.item.tags, **tags}.items() if tag}
    return SuiteLine(spell(values), replace(line.item, tags=kept), line.rejected)


def _linked(line: SuiteLine, typed: str, path: Path) -> SuiteLine:
    if FIELD in line.text:
        text = spell(with_field(line.values, FIELD, typed))
    else:
        text = f'{line.text.rstrip()[:-1]}, "{FIELD}": {spell(typed)}}}'
    return SuiteLine(text, replace(line.item, corrections=CorrectionsLink(path)), line.rejected)


def _as_first_given(entries: list[Entry]) -> list[Entry]:
    """A cross-checker sees the first verdict once they have voted, so for agreement their vote cannot be undone."""
    kept: list[Entry] = []
    for entry in entries:
        if entry["action"] != _UNDO:
            kept.append(entry)
        elif len({vote.voter for vote in _votes(kept)}) == 1:
            kept.pop()
    return kept


def names_in(tag: str) -> list[str]:
    return [name.strip().removeprefix(PERSON) for name in tag.split(",") if name.strip()]
