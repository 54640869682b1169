"""`otoscope diagnose`: a run, then experiments on what failed, then remedies."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from otoscope.conditions.recognition import Recogniser, recognise_turns
from otoscope.core.errors import CallFailed, InputError
from otoscope.core.request import Role
from otoscope.core.result import Purpose
from otoscope.core.span import Span
from otoscope.core.transcript import Transcript
from otoscope.diagnosis.investigation import Investigation
from otoscope.diagnosis.remedies import try_remedies
from otoscope.diagnosis.rounds import MOST_QUESTIONS, Rounds, skipped_if_text_is_refused
from otoscope.diagnosis.subject import Subject
from otoscope.pipeline.batch import Batch, run_batch
from otoscope.pipeline.run import Run
from otoscope.pipeline.runner import OpenRun, run_suite
from otoscope.report.progress import Progress
from otoscope.runs.execute import Task
from otoscope.runs.folder import Record
from otoscope.settings.batch import DiagnoseBatchSettings
from otoscope.settings.evaluation import RunSettings

_Stretch = tuple[Path | None, Span | None]
"""A file, and the part of it that an item uses."""


def diagnose_all(settings: DiagnoseBatchSettings, progress: Progress) -> Run | Batch:
    if not settings.is_single:
        return run_batch(settings, progress, then=_investigate)
    return diagnose_one(settings.first, progress)


def diagnose_one(settings: RunSettings, progress: Progress) -> Run:
    if isinstance(settings.suite, str):
        raise InputError("a sealed suite withholds the answers that a diagnosis needs; diagnose its public sample")
    return run_suite(settings, progress, then=_investigate)


def most_requests(items: int) -> str:
    return (
        f"With experiments and fixes, a diagnosis asks at most {MOST_QUESTIONS * items} questions in all: "
        f"{MOST_QUESTIONS} for each of {items} items. A model that is mostly correct needs about a quarter of that."
    )


def _investigate(run: OpenRun, record: Record) -> Record:
    if not run.settings.conditions:
        record = replace(record, attempts=list(map(skipped_if_text_is_refused, record.attempts)))
    rounds = Rounds(run, record)
    tasks = {(task.item.id, task.condition.name): task for task in run.plan.tasks if task.purpose is Purpose.HEADLINE}
    own = {key: tasks[key, item.base.attempt.condition.name] for key, item in rounds.items.items()}
    own = {key: task for key, task in own.items() if task.media.recording}
    if run.context.stop or not own:
        return record
    stand_ins = _recognised(run, own)
    subjects = [
        Subject(
            task,
            rounds.items[key].base,
            task.item.transcript or stand_ins.get(_stretch(task)) or task.item.asr_transcript,
        )
        for key, task in own.items()
    ]
    Investigation(subjects, rounds).run()
    try_remedies(subjects, rounds, run)
    return replace(record, attempts=[*record.attempts, *rounds.attempts])


def _stretch(task: Task) -> _Stretch:
    return task.item.recording, task.item.excerpt


def _recognised(run: OpenRun, tasks: Mapping[str, Task]) -> dict[_Stretch, Transcript]:
    """A transcript by `--asr`, for each recording that has no reference. Where timing finds no words, it is untimed."""
    model = run.plan.models.roles.get(Role.RECOGNISER)
    lacking = {_stretch(task): task.media.recording for task in tasks.values() if not task.item.transcript}
    if not (model and run.settings.asr):
        return {}
    recogniser, found = Recogniser(run.context.ask, Role.RECOGNISER, model.accepts), {}

    async def recognise(stretch: _Stretch) -> None:
        if recording := lacking[stretch]:
            try:
                for timed in (True, False):
                    if (transcript := await recognise_turns(recogniser, recording.audio, timed=timed)).words:
                        found[stretch] = transcript
                        return
            except CallFailed as failure:
                run.progress.say(f"warning: {stretch[0]} has no transcript for the experiments: {failure}")

    run.context.round([partial(recognise, stretch) for stretch in lacking])
    return found
