"""Judging a run's replies. The page learns neither the scorer's verdict nor the condition."""

from otoscope.core.calls import with_calls
from otoscope.core.request import Finish
from otoscope.core.target import Rubric
from otoscope.pipeline.run import Run
from otoscope.review.modes.base import Json, NoSuchItem, ReviewMode, clips_of, turns_of
from otoscope.review.recordings import MediaFiles
from otoscope.review.state.form import PageInput
from otoscope.review.state.spot_check import Case, Sample


class _Verdict(PageInput):
    version: int
    correct: bool
    satisfied: bool


class SpotCheckMode(ReviewMode):
    mode = "sample"

    def __init__(self, sample: Sample) -> None:
        super().__init__(
            sample.folder.path.resolve().name, sample.reviewer, sample.folder.path / "record" / "drafts.jsonl"
        )
        self._sample = sample
        self._cases = {self.key(*case.key): case for case in sample.cases}
        for case in sample.cases:
            self.library.add(MediaFiles.of(case.item))
            self.context_of(case.item)

    def overview(self) -> Json:
        with self._sample.current():
            judged = self._sample.verdicts()
        tasks = [
            {"key": key, "id": case.item.id, "label": case.item.title, "open": case.key not in judged}
            for key, case in self._cases.items()
        ]
        return {"tasks": [task | {"state": "todo" if task["open"] else "done"} for task in tasks]}

    def task(self, key: str) -> Json:
        case = self._find(key)
        with self._sample.current():
            verdict = self._sample.verdicts().get(case.key)
        item = case.item
        return {
            "version": verdict["seq"] if verdict else 0,
            "verdict": verdict and {name: verdict[name] for name in ("correct", "satisfied")},
            "question": item.question,
            "options": item.options,
            "accepted": item.target.accepted,
            "criteria": item.target.criteria if isinstance(item.target, Rubric) else [],
            "evidence": [[span.start, span.end] for span in (*item.evidence.audio, *item.evidence.video)],
            "reply": with_calls(case.reply.text, case.reply.tool_calls),
            "cut_off": case.reply.finish is Finish.LENGTH,
            "media": self.library.add(MediaFiles.of(item)),
            "clips": clips_of(item),
            "turns": turns_of(item),
        } | self.context_of(item)

    def decide(self, key: str, body: Json) -> None:
        verdict = _Verdict.model_validate(body)
        with self._sample.current():
            self._sample.judge(self._find(key), verdict.version, correct=verdict.correct, satisfied=verdict.satisfied)

    def undo(self) -> str | None:
        with self._sample.current():
            undone = self._sample.undo()
        return undone and self.key(*undone)

    def publish(self) -> Run | None:
        return self._sample.publish()

    def _find(self, key: str) -> Case:
        if key not in self._cases:
            raise NoSuchItem
        return self._cases[key]
