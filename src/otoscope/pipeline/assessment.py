"""What models say of finished replies: the second opinions of a judge and BERTScore, and then the grader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from otoscope.conditions.fitting import ask_fitted
from otoscope.conditions.judge import judge_request, read_judgement
from otoscope.core.assessment import Assessment, Assessor
from otoscope.core.errors import CallFailed, InputError
from otoscope.core.item import Item
from otoscope.core.request import Ask, Reply, Role
from otoscope.core.result import Attempt, Result
from otoscope.models.base import Model, ModelOptions
from otoscope.models.registry import open_model, shares_address
from otoscope.pipeline.benchmark_judging import BenchmarkJudging, read_authors_files
from otoscope.pipeline.grading import Grading, announce_ungraded, open_grading
from otoscope.report.progress import Progress
from otoscope.runs.context import RunContext
from otoscope.runs.folder import Record, RunFolder
from otoscope.scoring.benchmark_judge import JudgedRules
from otoscope.scoring.metrics.bertscore import BERTSCORE, ask_bertscore
from otoscope.scoring.official import OWN, find_rules
from otoscope.scoring.result import score_attempt
from otoscope.scoring.scorers import scorer_for
from otoscope.settings.evaluation import AssessSettings

_NOT_ASKED = Assessment(by=Assessor.JUDGE, error="the judge was not asked before the run stopped")
_UNDECIDED = "the judge said neither yes nor no; choose a stronger --judge"


@dataclass(frozen=True)
class Assessors:
    models: dict[Role, Model]
    judges_all: bool
    grading: Grading | None
    benchmark: BenchmarkJudging | None = None

    def announce(self, items: Sequence[Item], progress: Progress) -> None:
        """Before any request: what these items need and the run lacks."""
        if self.benchmark:
            self.benchmark.announce(items, progress.say)
        else:
            announce_ungraded(self.grading, items, progress.say)

    @property
    def opened(self) -> list[Model]:
        others = (self.grading.model if self.grading else None, self.benchmark.judge if self.benchmark else None)
        return [*self.models.values(), *filter(None, others)]

    def assess(self, record: Record, folder: RunFolder, context: RunContext, progress: Progress) -> Record:
        """The record with its assessments. Their replies have a journal of their own, so the models can be changed."""
        if self.benchmark:
            record = self.benchmark.assess(record, folder, context, progress)
        if self.models:
            record = self._second_opinions(record, folder, context, progress)
        # Last, so that a grader that cannot load stops nothing else.
        record = self.grading.grade(record, folder, context, progress) if self.grading else record
        failed = ((attempt.id, each) for attempt in record.attempts for each in attempt.assessments if each.error)
        if not context.stop and (first := next(failed, None)):
            progress.say(f"First failure of the {first[1].by}: {first[0]}: {first[1].error}")
        return record

    def _second_opinions(self, record: Record, folder: RunFolder, context: RunContext, progress: Progress) -> Record:
        items = {item.id: item for item in record.items}
        # With the attempts as they were: what our rules skip, a benchmark's may score.
        results = [replace(score_attempt(items[each.id], each, OWN), attempt=each) for each in record.attempts]
        attempts = [_with(r.attempt, _NOT_ASKED) if self._for_judge(r) else r.attempt for r in results]
        context.add(self.models, folder.opinions)
        if folder.opinions.exists():
            context.look_ahead([partial(self._assessed, result) for result in results])
        with progress.stage("Second opinions", len(results)) as advance:

            async def step(position: int) -> None:
                attempts[position] = await self._assessed(results[position], context.ask)
                advance(attempts[position].assessment_failed)

            context.round([partial(step, position) for position in range(len(results))])
        models = {**record.manifest.models, **{str(role): model.identity() for role, model in self.models.items()}}
        return Record(replace(record.manifest, models=models), record.items, attempts)

    def _for_judge(self, result: Result) -> bool:
        reply = result.attempt.reply
        if Role.JUDGE not in self.models or reply is None or not reply.text.strip() or result.rotations:
            return False
        return self.judges_all or scorer_for(type(result.item.target)).unsettled(result.score)

    async def _assessed(self, result: Result, ask: Ask) -> Attempt:
        attempt = result.attempt
        if attempt.reply and self._for_judge(result):
            attempt = _with(attempt, await self._judgement(result.item, attempt.reply, ask))
        try:
            if Role.BERTSCORE in self.models and (value := await ask_bertscore(result, ask)) is not None:
                attempt = replace(attempt, measurements={BERTSCORE.name: value})
        except CallFailed as failure:
            attempt = replace(attempt, warnings=(*attempt.warnings, f"there is no BERTScore: {failure}"))
        return attempt

    async def _judgement(self, item: Item, reply: Reply, ask: Ask) -> Assessment:
        accepts = self.models[Role.JUDGE].accepts
        try:
            _, said = await ask_fitted(ask, judge_request(item, reply, accepts), accepts)
        except CallFailed as failure:
            return Assessment(by=Assessor.JUDGE, error=str(failure))
        correct = read_judgement(said)
        error = _UNDECIDED if self.judges_all and correct is None else None
        return Assessment(by=Assessor.JUDGE, correct=correct, text=said.text, error=error)


def _with(attempt: Attempt, assessment: Assessment) -> Attempt:
    return replace(attempt, assessments=(*attempt.assessments, assessment))


def open_assessors(settings: AssessSettings, address_for: Callable[[str], str | None] = lambda _: None) -> Assessors:
    """`address_for` gives the address of a model that has none of its own."""
    rules = find_rules(settings.rules) if settings.rules else OWN
    if settings.authors_files and not isinstance(rules, JudgedRules):
        raise InputError("--authors-files is for --rules that need the authors' judge or code; leave it out")
    if rules.judged and not settings.judge:
        raise InputError(f"the official rules of {settings.rules} need a judge; name one with --judge MODEL")
    base_url = settings.judge_base_url or (settings.judge and address_for(settings.judge))
    options, models = ModelOptions(base_url=base_url, timeout=settings.timeout), {}
    if settings.judge:
        models[Role.JUDGE] = judge = open_model(settings.judge, options)
        if isinstance(rules, JudgedRules) and judge.takes_extra_body and rules.is_authors_judge(settings.judge):
            models[Role.JUDGE] = open_model(settings.judge, replace(options, extra_body=rules.judge_body))
        if judge.accepts.needs_audio or "text" not in judge.accepts.modalities:
            raise InputError(f"--judge {settings.judge} refuses text alone; name a text model")
    if settings.bertscore:
        from otoscope.models.hf.bertscore import BertScore

        models[Role.BERTSCORE] = BertScore(settings.bertscore, options)
    grader = settings.grader or ""
    shared = settings.judge_base_url if shares_address(grader, settings.judge or grader) else None
    options = replace(options, base_url=settings.grader_base_url or shared or address_for(grader))
    benchmark = None
    if isinstance(rules, JudgedRules):
        files = read_authors_files(rules, settings.authors_files)
        benchmark = BenchmarkJudging(rules, models.pop(Role.JUDGE, None), files)
    return Assessors(models, rules.judged, open_grading(settings.grader, settings.rules, options), benchmark)
