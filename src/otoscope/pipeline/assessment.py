"""Second opinions on finished replies: an LLM judge, and BERTScore."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from otoscope.analysis.opinions import short_answer_given
from otoscope.analysis.summary import judge_attempt
from otoscope.conditions.judge import judge_request, read_judgement
from otoscope.core.errors import CallFailed, InputError
from otoscope.core.request import Ask, Request, Role
from otoscope.core.result import Attempt, Result
from otoscope.core.score import Outcome
from otoscope.models.base import Model, ModelOptions
from otoscope.pipeline.settings import ScoreSettings
from otoscope.report.progress import Progress
from otoscope.runs.context import RunContext
from otoscope.runs.folder import Record, RunFolder
from otoscope.scoring.official import OWN, find_rules

_NOT_ASKED = "the judge was not asked before the run stopped"


@dataclass(frozen=True)
class Assessors:
    models: dict[Role, Model]
    judges_all: bool

    def assess(self, record: Record, folder: RunFolder, context: RunContext, progress: Progress) -> Record:
        """The record with the panel's opinions. They are stored apart, so the judge can be changed."""
        if not self.models:
            return record
        items = {item.id: item for item in record.items}
        # With the attempts as they were: what our rules skip, a benchmark's may score.
        results = [replace(judge_attempt(items[each.id], each, OWN), attempt=each) for each in record.attempts]
        attempts = [replace(r.attempt, judge_error=_NOT_ASKED) if self._for_judge(r) else r.attempt for r in results]
        context.add(self.models, folder.opinions)
        with progress.stage("Second opinions", len(results)) as advance:

            async def step(position: int) -> None:
                attempts[position] = await self._opinions(results[position], context.ask)
                advance(bool(attempts[position].judge_error))

            context.round([partial(step, position) for position in range(len(results))])
        models = {**record.manifest.models, **{str(role): model.identity() for role, model in self.models.items()}}
        return Record(replace(record.manifest, models=models), record.items, attempts)

    def _for_judge(self, result: Result) -> bool:
        """The rules settle an option that was picked, a decoy and "I do not know"; not other wording, or prose."""
        reply, score = result.attempt.reply, result.score
        if Role.JUDGE not in self.models or reply is None or not reply.text.strip() or result.rotations:
            return False
        reworded = score.outcome is Outcome.WRONG and not result.item.options and score.error_kind is None
        return self.judges_all or reworded or score.outcome is Outcome.UNREADABLE

    async def _opinions(self, result: Result, ask: Ask) -> Attempt:
        attempt = result.attempt
        if attempt.reply and self._for_judge(result):
            try:
                said = await ask(judge_request(result.item, attempt.reply, self.models[Role.JUDGE].accepts))
                attempt = replace(attempt, judgement=read_judgement(said), judge_reply=said.text)
                if self.judges_all and attempt.judgement is None:
                    raise CallFailed("the judge said neither yes nor no; choose a stronger --judge")
            except CallFailed as failure:
                attempt = replace(attempt, judge_error=str(failure))
        if Role.BERTSCORE in self.models and (given := short_answer_given(result)) is not None:
            try:
                attempt = replace(attempt, bertscore=await _best_bertscore(given, result.item.accepted, ask))
            except CallFailed as failure:
                attempt = replace(attempt, warnings=(*attempt.warnings, f"there is no BERTScore: {failure}"))
        return attempt


async def _best_bertscore(given: str, accepted: Sequence[str], ask: Ask) -> float:
    return max([float((await ask(Request(Role.BERTSCORE, (given, answer)))).text) for answer in accepted])


def open_assessors(settings: ScoreSettings, base_url: str | None = None) -> Assessors:
    """`base_url` is the judge's address unless it has its own."""
    judges_all = bool(settings.rules and find_rules(settings.rules).judged)
    if judges_all and not settings.judge:
        raise InputError(f"the rule of {settings.rules} is a language model's judgement; name one with --judge MODEL")
    options, models = ModelOptions(base_url=settings.judge_base_url or base_url, timeout=settings.timeout), {}
    if settings.judge:
        from otoscope.models.registry import open_model

        models[Role.JUDGE] = judge = open_model(settings.judge, options)
        if judge.accepts.needs_audio or "text" not in judge.accepts.modalities:
            raise InputError(f"--judge {settings.judge} refuses text alone; name a text model")
    if settings.bertscore:
        from otoscope.models.hf.bertscore import BertScore

        models[Role.BERTSCORE] = BertScore(settings.bertscore, options)
    return Assessors(models, judges_all)
