"""The round in which a grader settles the replies that the rules are unsure of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from otoscope.conditions.fitting import THINKING_BUDGET, ask_fitted
from otoscope.core.assessment import Assessment, Assessor
from otoscope.core.errors import CallFailed, InputError
from otoscope.core.item import Item
from otoscope.core.request import Ask, Reply, Request, Role
from otoscope.core.result import Attempt, Result
from otoscope.core.score import Doubt
from otoscope.core.target import Rubric
from otoscope.models.base import Model, ModelOptions
from otoscope.models.entailment import Entailment
from otoscope.models.registry import open_model
from otoscope.report.progress import Progress
from otoscope.runs.context import RunContext
from otoscope.runs.folder import Record, RunFolder
from otoscope.scoring.graders.base import Grader
from otoscope.scoring.graders.local import LocalGrader
from otoscope.scoring.graders.prompted import PromptedGrader
from otoscope.scoring.official import OWN, find_rules
from otoscope.scoring.result import score_attempt

DEFAULT_GRADER = "local"
_REASON_AND_VERDICT = 200
"""Tokens."""
_NOT_ASKED = Assessment(by=Assessor.GRADER, error="the grader was not asked before the run stopped")

Doubts = list[tuple[Item, Doubt]]
"""An attempt's. Under `@rotate` there is one for each order of the options whose reply is unsure."""


@dataclass(frozen=True)
class Grading:
    grader: Grader
    model: Model

    def grade(self, record: Record, folder: RunFolder, context: RunContext, progress: Progress) -> Record:
        """The record with this grader's verdicts. Its model loads only if a reply needs it."""
        record, items = record.ungraded(), {item.id: item for item in record.items}
        scored = _by_rules(items, record.attempts)
        attempts = self.settle(items, record.attempts, folder, context, progress, scored)
        identity = {**self.model.identity(), "version": self.grader.version}
        return Record(replace(record.manifest, grader=identity), record.items, attempts, scored)

    def settle(
        self,
        items: Mapping[str, Item],
        attempts: Sequence[Attempt],
        folder: RunFolder,
        context: RunContext,
        progress: Progress,
        scored: Sequence[Result] = (),
    ) -> list[Attempt]:
        found = enumerate(_doubts(items[each.attempt.id], each) for each in scored or _by_rules(items, attempts))
        due = {at: doubts for at, doubts in found if doubts and all(self.grader.takes(*each) for each in doubts)}
        if not due:
            return list(attempts)
        if self.model not in context.ask.models:
            context.add({Role.GRADER: self.model}, folder.opinions)
        if folder.opinions.exists():
            context.look_ahead([partial(self._verdict, doubts) for doubts in due.values()])
        with progress.stage("Grading unsure replies", len(due)) as advance:

            async def step(doubts: Doubts) -> Assessment:
                verdict = await self._verdict(doubts, context.ask)
                advance(bool(verdict.error))
                return verdict

            answered = context.round([partial(step, doubts) for doubts in due.values()])
        verdicts = {at: answered.get(number, _NOT_ASKED) for number, at in enumerate(due)}
        return [
            replace(attempt, assessments=(*attempt.assessments, verdicts[at])) if at in verdicts else attempt
            for at, attempt in enumerate(attempts)
        ]

    async def _verdict(self, doubts: Doubts, ask: Ask) -> Assessment:
        async def fitted(request: Request) -> Reply:
            return (await ask_fitted(ask, request, self.model.accepts))[1]

        try:
            verdicts = [await self.grader.grade(item, doubt, fitted) for item, doubt in doubts]
        except CallFailed as failure:
            return Assessment(by=Assessor.GRADER, error=str(failure))
        return min(verdicts, key=lambda verdict: (False, None, True).index(verdict.correct))


def announce_ungraded(grading: Grading | None, items: Sequence[Item], say: Callable[[str], None]) -> None:
    rubrics = [item for item in items if isinstance(item.target, Rubric)]
    if rubrics and not (grading and grading.grader.takes(rubrics[0], Doubt(""))):
        say(
            f"warning: {len(rubrics)} of the items have a rubric, which only a text model can grade, so they will have "
            "no score. Add --grader MODEL, now or later to otoscope report, which needs no new replies"
        )


def open_grading(name: str | None, rules: str | None, options: ModelOptions) -> Grading | None:
    """`None` where the rules' best guess is to stand. A run by a benchmark's official rule has no grader by default."""
    name = name or ("rules" if rules and find_rules(rules) is not OWN else DEFAULT_GRADER)
    if name == "rules":
        return None
    if name == "local":
        return Grading(LocalGrader(), Entailment(options))
    if ":" not in name:
        raise InputError(f"--grader {name}: write rules, local, or a text model such as openai:gpt-5-mini")
    model = open_model(name, options)
    if model.accepts.needs_audio or "text" not in model.accepts.modalities:
        raise InputError(f"--grader {name} refuses text alone; name a text model")
    return Grading(PromptedGrader(_REASON_AND_VERDICT + THINKING_BUDGET * model.accepts.thinks), model)


def _by_rules(items: Mapping[str, Item], attempts: Sequence[Attempt]) -> list[Result]:
    unassessed = (replace(each, assessments=()) if each.assessments else each for each in attempts)
    return [score_attempt(items[each.id], each, OWN) for each in unassessed]


def _doubts(item: Item, result: Result) -> Doubts:
    if not result.score.doubt or result.attempt.is_own_transcript:
        return []
    scores = enumerate(result.rotations or (result.score,))
    return [(item.rotated(steps) if steps else item, score.doubt) for steps, score in scores if score.doubt]
