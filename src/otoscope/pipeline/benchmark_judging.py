"""The round in which a benchmark's rule gathers the verdicts that it rests on."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from otoscope.conditions.fitting import THINKING_BUDGET, ask_fitted
from otoscope.core.assessment import Assessment, Assessor
from otoscope.core.errors import CallFailed, InputError
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest
from otoscope.core.request import Ask, Reply, Request, Role
from otoscope.core.result import Attempt
from otoscope.models.base import Model
from otoscope.report.progress import Progress
from otoscope.runs.context import RunContext
from otoscope.runs.folder import Record, RunFolder
from otoscope.scoring.benchmark_judge import AuthorsFiles, JudgedRules
from otoscope.storage.files import file_digest

_NOT_ASKED = Assessment(by=Assessor.BENCHMARK, error="the judge was not asked before the run stopped")


@dataclass(frozen=True)
class BenchmarkJudging:
    rules: JudgedRules
    judge: Model | None
    files: AuthorsFiles

    def announce(self, items: Sequence[Item], say: Callable[[str], None]) -> None:
        rules, items = self.rules, [item for item in items if not self.rules.leaves_out(item)]
        for lacking, number in Counter(filter(None, (rules.lacks(item, self.files) for item in items))).items():
            say(f"warning: {number} of the items will have no score: {lacking}")
        if not self.judge and (judged := sum(map(rules.needs_judge, items))):
            lacking = f"the official rules of {rules.name} need a judge for {judged} of {len(items)} items"
            remedy = f"name one with --judge MODEL (the authors use {rules.judge_model})"
            if judged == len(items):
                raise InputError(f"{lacking}; {remedy}")
            say(f"warning: {lacking}, which will have no score; {remedy}")
        for departure in rules.departures(self._named_in(Manifest(suite="")), items):
            say(f"warning: the figures will not be official: {departure}")

    def assess(self, record: Record, folder: RunFolder, context: RunContext, progress: Progress) -> Record:
        items, attempts = {item.id: item for item in record.items}, list(record.attempts)
        due = {
            at: partial(self._assessment, items[each.id], each.reply)
            for at, each in enumerate(attempts)
            if each.reply and self._takes(items[each.id], each)
        }
        if self.judge:
            context.add({Role.JUDGE: self.judge}, folder.opinions)
            if folder.opinions.exists():
                context.look_ahead(list(due.values()))
        with progress.stage(f"Judging by the official rules of {self.rules.name}", len(due)) as advance:

            async def step(at: int) -> Assessment:
                assessment = await due[at](context.ask)
                advance(bool(assessment.error))
                return assessment

            answered = context.round([partial(step, at) for at in due])
        for number, at in enumerate(due):
            if (found := answered.get(number, _NOT_ASKED)).parts or found.error:
                attempts[at] = replace(attempts[at], assessments=(*attempts[at].assessments, found))
        return Record(self._named_in(record.manifest), record.items, attempts)

    def _takes(self, item: Item, attempt: Attempt) -> bool:
        has_judge = self.judge is not None or not self.rules.needs_judge(item)
        return has_judge and not (attempt.trial or self.rules.leaves_out(item))

    def _named_in(self, manifest: Manifest) -> Manifest:
        found = {each.name: each.fingerprint[1] for each in self.rules.judge_prompts if each.name in self.files.prompts}
        found |= {name: file_digest(path)[:16] for name, path in self.files.code.items()}
        judge = {str(Role.JUDGE): self.judge.identity()} if self.judge else {}
        return replace(manifest, models={**manifest.models, **judge}, authors_files=found)

    async def _assessment(self, item: Item, reply: Reply, ask: Ask) -> Assessment:
        async def fitted(request: Request) -> Reply:
            assert self.judge
            accepts = self.judge.accepts
            roomy = replace(request, max_tokens=request.max_tokens + THINKING_BUDGET * accepts.thinks)
            return (await ask_fitted(ask, roomy, accepts))[1]

        if lacking := self.rules.lacks(item, self.files):
            return Assessment(by=Assessor.BENCHMARK, error=lacking)
        try:
            rulings = await self.rules.assess(item, reply, self.files, fitted)
        except CallFailed as failure:
            return Assessment(by=Assessor.BENCHMARK, error=str(failure))
        return Assessment(by=Assessor.BENCHMARK, parts=tuple(rulings))


def read_authors_files(rules: JudgedRules, given: Path | None) -> AuthorsFiles:
    """`given` is a copy of the authors' repository, or the one file that holds their prompts."""
    if given is None:
        return AuthorsFiles()
    prompts = {}
    for prompt in rules.judge_prompts:
        path = given / prompt.file if given.is_dir() else given
        if path.is_file() and (text := prompt.found_in(path.read_text("utf-8", errors="replace"))):
            prompts[prompt.name] = text
    code = {name: given / name for name in rules.code_files if (given / name).is_file()}
    if not (prompts or code):
        wanted = ", ".join(dict.fromkeys([*(prompt.file for prompt in rules.judge_prompts), *rules.code_files]))
        raise InputError(
            f"--authors-files {given} holds no prompt or scorer that is known to be {rules.name}'s; "
            f"name the folder with the authors' {wanted}"
        )
    return AuthorsFiles(prompts, code)
