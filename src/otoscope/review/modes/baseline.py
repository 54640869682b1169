"""Answering a suite's questions. The page gets what a model would: the question, the options and the recording."""

import json
from dataclasses import replace

from otoscope.core.item import Item
from otoscope.core.target import Form, TextTarget
from otoscope.pipeline.run import Run
from otoscope.review.modes.base import Json, NoSuchItem, ReviewMode
from otoscope.review.recordings import MediaFiles
from otoscope.review.state.baseline import Baseline
from otoscope.review.state.form import Marks, PageInput, Text


class _Answer(PageInput):
    version: int
    option: int | None = None
    text: Text = ""
    evidence: Marks = Marks()


class BaselineMode(ReviewMode):
    mode = "baseline"

    def __init__(self, baseline: Baseline) -> None:
        super().__init__("", baseline.person, baseline.folder.path / "record" / "drafts.jsonl")
        self._baseline = baseline
        self._items = {self.key(item_id): baseline.items[item_id] for item_id in baseline.open}
        for item in self._items.values():
            self._media(item)
            self.context_of(item)

    def overview(self) -> Json:
        with self._baseline.current():
            answers = self._baseline.answers()
        tasks = [
            {"key": key, "label": item.question, "state": "done" if item.id in answers else "todo"}
            for key, item in self._items.items()
        ]
        return {"tasks": [task | {"open": task["state"] == "todo"} for task in tasks]}

    def task(self, key: str) -> Json:
        item = self._find(key)
        with self._baseline.current():
            answer = self._baseline.answers().get(item.id)
        own = answer if answer and self._baseline.is_own(answer) else _Answer(version=0).model_dump()
        recording, clips = self._media(item)
        return (
            {
                "version": answer["seq"] if answer else 0,
                "taken": bool(answer and not self._baseline.is_own(answer)),
                "question": item.question,
                "options": item.options,
                "cites": isinstance(item.target, TextTarget),
                "media": recording,
                "clips": [{"label": clip.label, "media": media} for clip, media in zip(item.clips, clips, strict=True)],
                "form": {name: own[name] for name in ("option", "text", "evidence")},
            }
            | self.context_of(item, transcripts=False)
            | _fields_to_fill(item)
        )

    def decide(self, key: str, body: Json) -> None:
        item, answer = self._find(key), _Answer.model_validate(body)
        recording, clips = self._media(item)
        # Any of it will do: to ask for the evidence would be to show where that lies.
        heard = sum(self.listening.require(media, ()) for media in ([recording] if recording else clips) if media)
        with self._baseline.current():
            self._baseline.answer(item.id, answer.version, answer.option, answer.text, answer.evidence, heard)

    def undo(self) -> str | None:
        with self._baseline.current():
            undone = self._baseline.undo()
        return undone and self.key(undone)

    def closing_words(self) -> list[str]:
        return self.unsent_drafts("not submitted, and not scored")

    def publish(self) -> Run | None:
        return self._baseline.publish()

    def _find(self, key: str) -> Item:
        if key not in self._items:
            raise NoSuchItem
        return self._items[key]

    def _media(self, item: Item) -> tuple[str | None, list[str | None]]:
        """Voice samples are files of their own, as their place in the recording could tell whose they are."""
        whole = replace(MediaFiles.of(item), sees=self._baseline.sees(item.id))
        clips = [self.library.add(replace(whole, cut=clip.span, sees=False)) for clip in item.clips]
        return None if item.clips_only else self.library.add(whole), clips


def _fields_to_fill(item: Item) -> Json:
    return {"fields": list(json.loads(item.answer))} if isinstance(item.target, Form) else {}
