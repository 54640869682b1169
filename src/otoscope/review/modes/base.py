"""What the server asks of each kind of work."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.pipeline.run import Run
from otoscope.review.recordings import Library, MediaFiles
from otoscope.review.state.drafts import Drafts
from otoscope.review.state.listening import Listening, Memory
from otoscope.storage.cache import Cache
from otoscope.storage.files import digest_of
from otoscope.suites.review_drafts import task_key
from otoscope.suites.tools import tools_row

Json = dict[str, Any]


class NoSuchItem(InputError):
    def __init__(self) -> None:
        super().__init__("there is no such item any more; reload the page")


class ReviewMode(ABC):
    """A task is one screen of work. Its key is opaque, since an id can give the answer away."""

    mode: str

    def __init__(self, title: str, reviewer: str, drafts: Path) -> None:
        self.title, self.reviewer = title, reviewer
        self.library = Library(Cache.default())
        self.drafts = Drafts(drafts, reviewer)
        self.session = digest_of([self.mode, str(drafts.resolve()), reviewer.casefold()])[:16]
        """Tells a page that was left open from one that belongs to this work and this reviewer."""
        self.listening = Listening(memory=Memory(Cache.default(), self.session, self.library.stamp))

    def key(self, *names: str) -> str:
        return task_key(self.mode, *names)

    def context_of(self, item: Item, *, transcripts: bool = True) -> Json:
        """What a model gets beside the recording: a dialogue's earlier turns, each spoken one playable, and tools."""
        turns = [{"role": "system", "text": item.system, "media": None}] * bool(item.system)
        for turn in item.history:
            media = self.library.add(MediaFiles(turn.audio, None, turn.excerpt))
            turns.append({"role": turn.role, "text": turn.said if transcripts or not media else "", "media": media})
        context = {"dialogue": turns, "tools": tools_row(item.tools)}
        return {name: value for name, value in context.items() if value}

    @abstractmethod
    def overview(self) -> Json:
        """`tasks`, each with its `key`, `label`, `state` and whether it is `open`, and what else is always shown."""

    @abstractmethod
    def task(self, key: str) -> Json:
        """All that the page shows of one task, and the `version` that a decision must name."""

    @abstractmethod
    def decide(self, key: str, body: Json) -> None:
        """The decision is on the disk when this returns."""

    @abstractmethod
    def undo(self) -> str | None:
        """Withdraw this reviewer's last decision that still stands, and return the key of its task."""

    def listed(self) -> Json:
        """The overview, with each task that has a draft marked."""
        overview, drafted = self.overview(), self.drafts.keys()
        for task in overview["tasks"]:
            task["draft"] = task["key"] in drafted
        return overview | {name: getattr(self, name) for name in ("mode", "title", "reviewer", "session")}

    def unsent_drafts(self, consequence: str) -> list[str]:
        count = sum(task["draft"] for task in self.listed()["tasks"])
        subject = "1 draft is" if count == 1 else f"{count} drafts are"
        return [f"warning: {subject} {consequence}; start again, and choose Drafts above the list"] * bool(count)

    def publish(self) -> Run | None:
        """Bring a run folder's outputs up to date."""
        return None

    def closing_words(self) -> list[str]:
        return []


def turns_of(item: Item) -> list[Json]:
    return [
        {"speaker": turn.speaker, "text": turn.text, "span": turn.span and [turn.span.start, turn.span.end]}
        for turn in (item.transcript.turns if item.transcript else ())
    ]


def clips_of(item: Item) -> list[Json]:
    return [{"label": clip.label, "span": [clip.span.start, clip.span.end]} for clip in item.clips]
