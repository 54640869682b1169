"""Scoring replies that were obtained elsewhere."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from otoscope.analysis.duplicates import clustered_by_sound
from otoscope.analysis.run_setup import models_behind
from otoscope.conditions.catalogue import find_procedure
from otoscope.core.errors import InputError
from otoscope.core.manifest import Manifest, SettingValues, iso_time
from otoscope.core.result import Attempt
from otoscope.core.suite import Suite
from otoscope.core.target import TextTarget
from otoscope.pipeline.assessment import open_assessors
from otoscope.pipeline.given_replies import CALL_COLUMNS, read_replies
from otoscope.pipeline.given_transcripts import given_transcripts, references
from otoscope.pipeline.outputs import publish, require_known_groups, require_spared
from otoscope.pipeline.run import Run
from otoscope.pipeline.suite_checks import require_valid
from otoscope.pipeline.transcribing import require_applicable
from otoscope.report.progress import Progress
from otoscope.runs.context import RunContext
from otoscope.runs.folder import Record, RunFolder
from otoscope.runs.formats.items import suite_digest
from otoscope.scoring.official import OWN, Rules, find_rules
from otoscope.settings.evaluation import ScoreSettings
from otoscope.storage.files import file_digest
from otoscope.suites.check import whole_suite_problems
from otoscope.suites.columns import ColumnMap
from otoscope.suites.fields import own_name
from otoscope.suites.importers.text_key import as_published
from otoscope.suites.read import REPLY_COLUMNS, read_suite, suite_table
from otoscope.suites.tables.read import field_name, read_table
from otoscope.suites.targets import TranscriptionFields
from otoscope.suites.text import decoding, read_start
from otoscope.suites.transcription import holds_recordings
from otoscope.suites.withheld import require_answers


def score_replies(settings: ScoreSettings, progress: Progress) -> Run:
    folder, record = RunFolder(settings.out), _read(settings, progress)
    assessors = open_assessors(settings)
    assessors.announce(record.items, progress)
    with folder.locked():
        if folder.has_replies:
            raise InputError(
                f"{settings.out} holds a model's run; choose another --out, or rescore it with otoscope report"
            )
        with RunContext.of(settings) as context:
            record = assessors.assess(record, folder, context, progress)
        return publish(folder, record.stopped_by(context.stopped), settings, scored_at=time.time())


def _read(settings: ScoreSettings, progress: Progress) -> Record:
    given = settings.suite
    path = given.path if isinstance(given, Suite) else given
    require_spared(settings.out, path, settings.replies or path)
    rules = find_rules(settings.rules) if settings.rules else OWN
    models: dict[str, SettingValues] = {}
    if settings.task or _is_for_transcripts(given):
        suite, table = references(settings)
        _require_scorable(suite, settings, progress)
        attempts = given_transcripts(suite, table, settings, progress)
    else:
        suite, attempts, models = _given_replies(settings, path, rules, progress)
    manifest = Manifest(
        suite=suite.path.name,
        suite_digest=suite_digest(suite, {}),
        conditions=tuple(dict.fromkeys(attempt.condition.name for attempt in attempts)),
        models=models,
        rules=settings.rules and rules.name,
        normaliser=settings.normaliser,
        by=settings.by,
        weights=settings.weights,
        time=iso_time(time.time()),
    )
    return Record(manifest, clustered_by_sound(suite.items, _copied_files(suite)), attempts)


def _is_for_transcripts(suite: Path | Suite) -> bool:
    """Without `--task`: a folder, or a suite whose rows say so, as an imported one's do."""
    if isinstance(suite, Suite):
        return suite.transcribes
    return holds_recordings(suite) or (
        suite.is_file() and TranscriptionFields.key.encode() in read_start(suite, 1 << 16)
    )


def _require_scorable(suite: Suite, settings: ScoreSettings, progress: Progress) -> None:
    require_answers(suite, "scoring")
    require_valid([*suite.problems, *whole_suite_problems(suite)], progress)
    require_applicable(settings, suite.items)
    require_known_groups(suite.items, settings)


def _given_replies(
    settings: ScoreSettings, path: Path, rules: Rules, progress: Progress
) -> tuple[Suite, list[Attempt], dict[str, SettingValues]]:
    """With the models that the rows name."""
    suite, replies, field = settings.suite, settings.replies, field_name(settings.reply_field)
    columns = ColumnMap.of(settings.map)
    field = columns.column("reply") or field
    keys = [columns.column("reply_id") or "id", columns.column("id") or "id", "qa_id"]
    with decoding(settings.encoding):
        table = read_table(replies, keys) if replies else suite_table(path, columns)
        own_rows = table if not replies else None if isinstance(suite, Suite) else suite_table(path, columns)
    if own_rows:
        rows = columns.on_suite(own_rows, path)
        ignore = {*REPLY_COLUMNS, *{field} - columns.columns.keys()}
        ignore |= {*CALL_COLUMNS} if any("tools" in map(own_name, row.values) for row in rows.rows) else set()
        suite = read_suite(
            path,
            as_published(rows) if rules.verbatim else rows,
            ignore=ignore,
            encoding=settings.encoding,
            confine=settings.confine,
        )
    assert isinstance(suite, Suite)
    _require_scorable(suite, settings, progress)
    answered = (item for item in suite if isinstance(item.target, TextTarget))
    citing = {item.id for item in answered if settings.evidence or rules.cites or item.evidence.video}
    read = read_replies(suite, columns.on_replies(table, replies or path), field, in_suite=not replies)
    attempts = [replace(attempt, cites=True) if attempt.id in citing else attempt for attempt in read]
    for condition in dict.fromkeys(attempt.condition.name for attempt in attempts):
        try:
            find_procedure(condition)
        except InputError as error:
            progress.say(f"warning: '{condition}' is scored, but takes no part in the diagnosis: {error}")
    named = (row.values for row in table.rows if row.values.get("answered_by"))
    return suite, attempts, models_behind((str(row.get("condition")), str(row["answered_by"])) for row in named)


def _copied_files(suite: Suite) -> dict[str, str]:
    """By item id, a hash of each recording that is at hand and may be a copy of another. Scoring decodes none."""
    sizes, digests = {}, {}
    for path in {item.recording for item in suite if item.recording}:
        with suppress(OSError):
            sizes[path] = path.stat().st_size
    counts = Counter(sizes.values())
    for path, size in sizes.items():
        with suppress(OSError):
            if size and counts[size] > 1 and path.is_file():
                digests[path] = file_digest(path)
    return {item.id: digests[item.recording] for item in suite if item.recording in digests}
