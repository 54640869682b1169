"""The verb: folders of annotated recordings in, a suite out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random

from otoscope.authoring.annotate.annotation import NO_SOUND
from otoscope.authoring.asking import ask_all, model_options
from otoscope.authoring.questions.balance import Block
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.corrected import CorrectedTalks
from otoscope.authoring.questions.draft import Draft, as_items
from otoscope.authoring.questions.earlier import Earlier, blocks_of
from otoscope.authoring.questions.merge import ExistingSuite, Merged, work_folder
from otoscope.authoring.questions.rules import BY_RULE, derive
from otoscope.authoring.questions.selection import PER_RECORDING, choose
from otoscope.authoring.questions.sources import read_folders
from otoscope.authoring.questions.tasks import QuestionType, find_tasks
from otoscope.authoring.questions.wording import WORDINGS
from otoscope.authoring.questions.writer import Writer
from otoscope.authoring.records.items import FAMILY, FromRecords, from_records
from otoscope.authoring.records.table import RecordTable
from otoscope.core.errors import CallFailed, InputError
from otoscope.core.request import Role
from otoscope.models.base import Model
from otoscope.models.registry import open_model
from otoscope.report.progress import Progress
from otoscope.settings.authoring import QuestionSettings
from otoscope.storage.files import replacing, to_json

UNUSED = "further sets of twins, beyond --per-recording or left out by --no-clips"
UNBALANCED = "proved, but it could be guessed without listening; --unbalanced keeps it"


@dataclass
class QuestionsReport:
    drafts: list[Draft] = field(default_factory=list)
    records: FromRecords = field(default_factory=FromRecords)
    merged: Merged | None = None
    """`None` if there was nothing to write."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Why, for each recording that could not be used."""
    passed_over: Counter[tuple[str, str]] = field(default_factory=Counter)
    """What gave no question, by task and reason."""
    accepted: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    """Calls that the same command would try again."""


def build_questions(settings: QuestionSettings, progress: Progress) -> QuestionsReport:
    others = [name for name in settings.tasks if name.casefold() != FAMILY]
    tasks = find_tasks(others) if others or not settings.tasks else []
    if len(others) < len(settings.tasks) and not settings.labels:
        raise InputError(f"--tasks {FAMILY} asks about your own records; name their table with --labels")
    if unknown := [language for language in settings.language if language not in WORDINGS]:
        raise InputError(f"--language: questions are not written in '{unknown[0]}'; choose from en and zh")
    named = {name.casefold() for name in settings.tasks} - {"speaker"}
    needy = [task for task in tasks if task.code not in BY_RULE and named & {task.code.casefold(), task.family}]
    if needy and not settings.model:
        raise InputError(f"--tasks: no rule writes {needy[0].code}; name a model with --model")
    worked_on = {name: twins for twins in ExistingSuite(settings.out).worked_on() for name in twins}
    table = RecordTable.read(settings.labels, settings.encoding, progress.say) if settings.labels else None
    talks, left_out = read_folders(settings.folders, machine_made=settings.machine_made, progress=progress)
    model = _open_writer(settings)
    built = QuestionsReport(left_out=left_out)
    corrected = CorrectedTalks(talks, settings.out, progress.say)
    talks = [talk for talk in corrected.talks if _usable(talk, settings, built, progress)]
    if table and talks:
        built.records = from_records(table, talks, settings, progress)
        built.passed_over += built.records.passed_over
    groups = {
        language: [talk for talk in talks if language in (settings.language or [talk.language])]
        for language in WORDINGS
    }
    blocks: list[Block] = []
    earlier = Earlier(work_folder(settings.out), settings, talks)
    most = settings.per_recording or PER_RECORDING
    for language, group in groups.items():
        balance = derive(group, [task.code for task in tasks], WORDINGS[language], settings.seed, most)
        offered = [b for b in balance.blocks if not (settings.no_clips and b[0].clips)]
        # Twins that somebody has worked on stay together, so none of them can balance another question.
        offered = [b for b in offered if all(worked_on[d.id] == _ids(b) for d in b if d.id in worked_on)]
        chosen = choose([*earlier.unchanged(language), *offered], most, settings.seed, earlier.ids)
        blocks += chosen
        unused = Counter(b[0].task.code for b in balance.blocks) - Counter(b[0].task.code for b in chosen)
        built.passed_over.update({(code, UNUSED): count for code, count in unused.items()})
        built.drafts += balance.spare * settings.unbalanced
        built.passed_over += balance.passed_over
        if not settings.unbalanced:
            spare = {(draft.task.code, draft.talk.name, draft.fact) for draft in balance.spare}
            built.passed_over.update((code, UNBALANCED) for code, _, _ in spare)
    if model:
        _have_written(model, groups, tasks, settings, built, progress)
    blocks += _by_fact([draft for draft in built.drafts if not (settings.no_clips and draft.clips)])
    if settings.per_recording:
        offered, blocks = blocks, choose(blocks, settings.per_recording, settings.seed, earlier.ids)
        kept = set(map(id, blocks))
        built.passed_over.update((b[0].task.code, "beyond --per-recording") for b in offered if id(b) not in kept)
    # A recording's items stand together, and in an order that says nothing of their answers.
    order = {talk: position for position, talk in enumerate(talks)}
    drafts = {draft.id: draft for block in reversed(blocks) for draft in block}
    built.drafts = sorted(drafts.values(), key=lambda draft: (order[draft.talk], draft.id))
    asked = {draft.talk for draft in built.drafts} | {fact.finding.talk for fact in built.records.facts}
    for talk in talks if asked else ():
        if talk not in asked:
            progress.say(f"{talk.annotation.recording}: gave no question")
    written = as_items(built.drafts, Random(settings.seed), earlier.orders)
    if items := [*built.records.items, *written]:
        twins = set(map(_ids, blocks_of(built.drafts)))
        # Opened again: somebody may have reviewed items while the model wrote.
        built.merged = ExistingSuite(settings.out).write(list(map(corrected.linked, items)), twins)
        earlier.replace(built.drafts, {item.id: item.options for item in written})
    return built


def _ids(block: Block) -> frozenset[str]:
    return frozenset(draft.id for draft in block)


def _by_fact(drafts: Sequence[Draft]) -> list[Block]:
    """Each fact keeps all its schemes, so that they can still be compared."""
    facts: dict[tuple[Conversation, str, str, str], list[Draft]] = {}
    for draft in drafts:
        facts.setdefault((draft.talk, draft.task.code, draft.language, draft.fact), []).append(draft)
    return list(facts.values())


def _usable(talk: Conversation, settings: QuestionSettings, built: QuestionsReport, progress: Progress) -> bool:
    annotation = talk.annotation
    if NO_SOUND in annotation.flags:
        progress.say(f"{annotation.recording}: is silent, so nothing is asked about it")
        built.passed_over["all", f"the recording is flagged {NO_SOUND}"] += 1
    elif annotation.rating and min(annotation.rating.information, annotation.rating.coherence) < settings.min_rating:
        built.passed_over["all", "the recording is rated below --min-rating"] += 1
    else:
        if not talk.speakers:
            progress.say(f"{annotation.recording}: no speaker is labelled; run otoscope build annotate with --diarize")
        return True
    return False


def _open_writer(settings: QuestionSettings) -> Model | None:
    model = open_model(settings.model, model_options(settings)) if settings.model else None
    if model and settings.text_only and model.accepts.needs_audio:
        raise InputError(f"--model {settings.model} refuses text alone; leave out --text-only")
    return model


def _have_written(
    model: Model,
    groups: dict[str, list[Conversation]],
    tasks: Sequence[QuestionType],
    settings: QuestionSettings,
    built: QuestionsReport,
    progress: Progress,
) -> None:
    writer = Writer(settings.model or "", model.accepts, settings, settings.per_task, settings.seed, settings.text_only)
    asked = []
    for language, talk, task in (
        (n, talk, t) for n, group in groups.items() for talk in group for t in tasks if t.brief
    ):
        if why := writer.obstacle(talk, task):
            built.passed_over[task.family if task.sees else task.code, why] += 1
        else:
            asked.append((talk, task, language))
    folder, jobs = work_folder(settings.out), [partial(writer.write, *job) for job in asked]
    outcomes = ask_all("Writing", jobs, {Role.LISTENER: model}, folder / "replies.jsonl", settings, progress)
    with replacing(folder / "rejected.jsonl") as file:
        for (talk, task, language), outcome in zip(asked, outcomes, strict=True):
            if isinstance(outcome, CallFailed):
                built.failed[str(outcome)] += 1
                continue
            built.drafts += outcome.drafts
            built.accepted += outcome.accepted
            built.passed_over.update({(task.code, why): count for why, count in outcome.passed_over.items()})
            for reason, value in outcome.rejected:
                built.rejected[reason] += 1
                place = {"format": 1, "recording": talk.name, "task": task.code, "language": language}
                file.write(to_json(place | {"reason": reason, "wrote": value}))
