"""Putting a sealed suite to a model: download, ask, submit.

The questions have no answers here, so the folder gets no record of attempts: no other command can score it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from otoscope.conditions.state import LONG_BUDGET, Setup
from otoscope.core.errors import InputError, OtoscopeError
from otoscope.core.request import Finish, Reply
from otoscope.core.result import Attempt
from otoscope.core.suite import Suite
from otoscope.pipeline.plan import Plan, plan
from otoscope.pipeline.runner import ask_model, say_if_nothing_asked
from otoscope.report.progress import Progress
from otoscope.runs.context import INTERRUPTED, RunContext
from otoscope.runs.execute import Task
from otoscope.runs.folder import RunFolder
from otoscope.scoring.text.thinking import without_thinking
from otoscope.sealed.client import SealedClient
from otoscope.sealed.outputs import SealedRun
from otoscope.sealed.protocol import (
    REPLY_CHARACTERS,
    Allowance,
    QuestionSet,
    Scores,
    SealedQuestion,
    Submission,
    SubmittedReply,
)
from otoscope.sealed.scope import covered, replies_due, sealed_procedure, stand_in
from otoscope.settings.evaluation import RunSettings
from otoscope.storage.files import replacing

_NEED_ANSWERS = ("rules", "judge", "bertscore", "by", "weights", "where", "sample")


def run_sealed(address: str, settings: RunSettings, progress: Progress) -> SealedRun:
    _require_possible(settings)
    if settings.out is None:
        raise InputError("--out is missing; name the run folder")
    client, folder = SealedClient(address, settings.timeout), RunFolder(settings.out)
    question_set, allowance = client.question_set(), client.allowance()
    with folder.locked():
        _bind_edition(folder, question_set.edition)
        planned = plan(
            _download(client, question_set, folder.path / "media", settings.limit, progress), settings, progress
        )
        names, trial = planned.manifest.conditions, len(planned.items) < len(question_set.questions)
        scope = {
            name: {each.id: each for each in covered(question_set.questions, sealed_procedure(name))} for name in names
        }
        if not trial:
            _require_allowance(names, allowance)
        folder.bind(planned.binding, planned.models.identity_notes)
        progress.say(f"Asking {settings.model} about {len(planned.items)} sealed items: {', '.join(names)}")
        with RunContext.of(settings) as context:
            attempts = ask_model(planned, _tasks(planned, scope), folder, context, progress)
        say_if_nothing_asked(planned, folder, context, progress)
        notes = list(_notes(attempts, scope, len(question_set.questions)))
        if reused := context.ask.reused(planned.models.roles):
            notes.append(f"Replies reused from other runs: {reused.replies}, the oldest of {reused.oldest[:10]}.")
        scores: dict[str, Scores] = {}
        left = allowance.left
        empty = 0 if settings.submit_empty else context.ask.empty
        if reason := _unfinished(attempts, context.stopped, empty, trial=trial):
            progress.say(reason)
            notes.append(reason)
        else:
            try:
                for name in names:
                    replies = _replies(name, scope[name], attempts)
                    receipt = client.submit(
                        Submission(
                            edition=question_set.edition, condition=name, evidence=settings.evidence, replies=replies
                        )
                    )
                    scores[name], left = receipt.scores, receipt.left
                    progress.say(f"Submitted {name}" + ("" if receipt.charged else ": as before, and so free"))
            except OtoscopeError as error:
                notes.append(f"{name} was not scored: {error}")
                progress.say(f"error: {notes[-1]}")
        run = SealedRun(
            folder.path, client.address, question_set.edition, planned.manifest, attempts, scores, left, notes
        )
        run.write()
    if context.stopped == INTERRUPTED:
        raise KeyboardInterrupt
    return run


def _require_possible(settings: RunSettings) -> None:
    if settings.executor != "local" or settings.ray_address or settings.replicas:
        raise InputError("a sealed suite does not run on Ray; leave out --executor and its settings")
    for name in _NEED_ANSWERS:
        if getattr(settings, name):
            raise InputError(f"--{name} needs the answers or tags, which a sealed suite withholds; leave it out")
    if settings.grader not in (None, "rules"):
        raise InputError("a sealed suite is scored on its server, by the scoring rules alone; leave out --grader")
    if settings.task:
        raise InputError(
            "a sealed suite does not take transcription, since it withholds the transcripts; leave out --task"
        )
    if settings.skip_faulty:
        raise InputError("a sealed suite is scored whole, so nothing can be skipped; leave out --skip-faulty")
    if settings.repeats > 1 or len(settings.prompt) > 1:
        raise InputError("a sealed suite scores one set of replies at a time; give each prompt or repeat its own --out")
    for name in settings.conditions:
        sealed_procedure(name)


def _bind_edition(folder: RunFolder, edition: str) -> None:
    marker = folder.journal.with_name("edition")
    before = marker.read_text("ascii", "replace").strip() if marker.exists() else None
    if (folder.path / "results.jsonl").exists() or (folder.has_replies and before is None):
        raise InputError(f"{folder.path} holds a run on a suite file; choose another --out")
    if folder.has_replies and before != edition:
        raise InputError(
            f"{folder.path} holds replies to edition {before}, and the server now has edition {edition}, "
            "whose scores are not comparable; choose another --out"
        )
    with replacing(marker) as file:
        file.write(f"{edition}\n".encode())


def _download(
    client: SealedClient, question_set: QuestionSet, media: Path, limit: int | None, progress: Progress
) -> Suite:
    files = {
        name: question_set.media[name]
        for each in question_set.questions[:limit]
        for name in (each.audio, each.video)
        if name
    }
    with progress.stage("Fetching recordings", len(files)) as advance:
        client.download(question_set.edition, files, media, lambda: advance(False))
    return Suite(Path("the sealed suite"), tuple(stand_in(each, media.absolute()) for each in question_set.questions))


def _require_allowance(conditions: Sequence[str], allowance: Allowance) -> None:
    """A condition that was submitted before may prove identical, and so be free."""
    if len(new := [name for name in conditions if name not in allowance.submitted]) > allowance.left:
        raise InputError(
            f"each condition costs one submission: {', '.join(new)} would take {len(new)}, and the access token has "
            f"{allowance.left} left; name fewer --conditions, or ask the suite's owner for another token"
        )


def _tasks(planned: Plan, scope: Mapping[str, Mapping[str, SealedQuestion]]) -> list[Task]:
    return [
        replace(task, setup=_setup(task.setup, question))
        for task in planned.tasks
        if (question := scope[task.condition.name].get(task.item.id))
    ]


def _setup(setup: Setup, question: SealedQuestion) -> Setup:
    """With what an open run would derive from the parts of the item that are withheld."""
    if question.long:
        setup = replace(setup, prompt=replace(setup.prompt, budget=max(setup.prompt.budget, LONG_BUDGET)))
    return replace(setup, evidence=True) if question.cites else setup


def _unfinished(attempts: Sequence[Attempt], stopped: str | None, empty: int, *, trial: bool) -> str | None:
    if errors := [attempt.error for attempt in attempts if attempt.error]:
        cause = stopped or errors[0]
        return f"Nothing was submitted, as {len(errors)} item(s) have no reply ({cause}). The same command resumes."
    if stopped:
        return f"Nothing was submitted ({stopped}). The same command resumes."
    if empty and not trial:
        return (
            f"Nothing was submitted, as {empty} of the replies came empty. "
            "The same command asks for them again; to submit them as they are, add --submit-empty."
        )
    return "Nothing was submitted, as --limit left items out. Without it, the run goes on." if trial else None


def _replies(
    name: str, questions: Mapping[str, SealedQuestion], attempts: Sequence[Attempt]
) -> dict[str, tuple[SubmittedReply, ...]]:
    condition = sealed_procedure(name)
    return {
        each.id: tuple(map(_said, (each.reply, *each.rotations)))
        if each.reply
        else (SubmittedReply(text=""),) * replies_due(questions[each.id], condition)
        for each in attempts
        if each.condition.name == name
    }


def _said(reply: Reply) -> SubmittedReply:
    # Cutting a reply short could turn a retracted answer into the final one.
    if (text := _sendable(reply)) is None:
        return SubmittedReply(text="", finish=Finish.LENGTH)
    return SubmittedReply(text=text.encode("utf-8", "replace").decode(), finish=reply.finish)


def _sendable(reply: Reply) -> str | None:
    text = reply.text if len(reply.text) <= REPLY_CHARACTERS else without_thinking(reply.text)
    return text if len(text) <= REPLY_CHARACTERS else None


def _notes(attempts: Sequence[Attempt], scope: Mapping[str, Mapping[str, SealedQuestion]], total: int) -> Iterator[str]:
    """What a reader of the scores should know, and the server cannot."""
    for name, questions in scope.items():
        if len(questions) < total:
            yield f"{name}: {total - len(questions)} item(s) are left out, as the condition cannot apply to them."
    for (name, remark), count in Counter(
        (a.condition.name, remark) for a in attempts for remark in _remarks(a)
    ).items():
        yield f"{name}: {count} item(s) {remark}."


def _remarks(attempt: Attempt) -> Iterator[str]:
    replies = (attempt.reply, *attempt.rotations) if attempt.reply else ()
    if attempt.skipped:
        yield f"could not be asked, and count as wrong ({attempt.skipped})"
    if any(_sendable(reply) is None for reply in replies):
        yield f"have a reply of over {REPLY_CHARACTERS:,} characters, which cannot be submitted and counts as wrong"
    if any(reply.finish is Finish.LENGTH for reply in replies):
        yield "ran out of tokens; see --max-tokens"
    if any(reply.tool_calls or reply.audio or reply.value is not None for reply in replies):
        yield "have a reply with tool calls, audio or a value; only its text is submitted and scored"
    if attempt.windows:
        yield "were answered from notes on windows"
    yield from (f"have a warning: {warning}" for warning in attempt.warnings)
