"""Asking a diagnosis's questions round by round, within its budget, and keeping what came back."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from otoscope.analysis.proofs import Proofs, prove
from otoscope.analysis.run_setup import has_text_model
from otoscope.analysis.trials import by_item, shows_something
from otoscope.core.errors import NeedsAudio
from otoscope.core.result import Attempt, Purpose, Result
from otoscope.diagnosis.procedures import Question
from otoscope.diagnosis.subject import Subject
from otoscope.pipeline.runner import OpenRun
from otoscope.report.progress import Progress
from otoscope.runs.execute import execute
from otoscope.runs.folder import Record
from otoscope.scoring.official import OWN
from otoscope.scoring.result import score_attempt

MOST_QUESTIONS = 20
"""For each item, the run's own included."""
_SPARE = 4
"""Of those, what experiments leave for finding where hearing ends, and for remedies."""

_REFUSES_TEXT = "the model refuses text alone"


def skipped_if_text_is_refused(attempt: Attempt) -> Attempt:
    """Asking again would not help, and a diagnosis can do without text."""
    refused = attempt.error and NeedsAudio.REMEDY in attempt.error
    return replace(attempt, error=None, skipped=_REFUSES_TEXT) if refused else attempt


class Rounds:
    def __init__(self, run: OpenRun, record: Record) -> None:
        self._run, self._record = run, record
        self._by_id = {item.id: item for item in record.items}
        headline = [self._scored(each) for each in record.attempts if each.purpose is Purpose.HEADLINE]
        self.items = by_item(headline, ())
        self.attempts: list[Attempt] = []
        self._asked = Counter(result.item.id for result in headline if not result.attempt.skipped)
        self._requests = sum(1 + result.attempt.windows for result in headline if not result.attempt.skipped)
        self._proofs: Proofs | None = None

    @property
    def has_text_model(self) -> bool:
        return has_text_model(self._record.manifest)

    @property
    def refuses_text(self) -> bool:
        """As its server has said, where the back end did not."""
        return any(each.skipped == _REFUSES_TEXT for each in (*self._record.attempts, *self.attempts))

    @property
    def requests_left(self) -> int:
        """For the suite as a whole."""
        return MOST_QUESTIONS * len(self._by_id) - self._requests

    def left(self, subject: Subject, *, spare: bool = False) -> int:
        """The questions that the item may still be asked."""
        return self._left(subject.item.id, spare)

    def proofs(self) -> Proofs:
        self._proofs = self._proofs or prove(self.items)
        return self._proofs

    def ask(self, title: str | None, questions: Sequence[Question], *, spare: bool = False) -> list[Result]:
        """The results of those that were answered. `spare` lets them use what experiments must leave."""
        affordable = []
        for question in questions:
            if self._left(key := question.task.item.id, spare) > 0 and not question.task.obstacle():
                self._asked[key] += 1
                affordable.append(question)
        return self.ask_all(title, affordable)

    def ask_all(self, title: str | None, questions: Sequence[Question]) -> list[Result]:
        run, tasks = self._run, [question.task for question in questions]
        if not tasks:
            return []
        with run.progress.stage(title, len(tasks)) if title else nullcontext(lambda _: None) as advance:
            made = execute(
                tasks, run.context, done=lambda each: advance(bool(each.error)), replicas=run.plan.models.replicas
            )
        attempts = [
            replace(skipped_if_text_is_refused(each), trial=question.trial)
            for each, question in zip(made, questions, strict=True)
        ]
        if grading := run.assessors.grading:
            attempts = grading.settle(self._by_id, attempts, run.folder, run.context, Progress(shown=False))
        self.attempts += attempts
        self._requests += sum(1 + each.windows for each in attempts)
        results = list(filter(shows_something, map(self._scored, attempts)))
        for result in results:
            self.items[result.item.id].trials.append(result)
        self._proofs = None
        return results

    def _left(self, key: str, spare: bool) -> int:
        return max(0, MOST_QUESTIONS - (1 if spare else _SPARE) - self._asked[key])

    def _scored(self, attempt: Attempt) -> Result:
        return score_attempt(self._by_id[attempt.id], attempt, OWN)
