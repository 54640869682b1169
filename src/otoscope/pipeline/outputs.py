"""Writing a run folder's outputs from its record."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from otoscope.analysis.accuracy import tag_of
from otoscope.analysis.summary import summarise
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.models.base import ModelOptions
from otoscope.pipeline.exported_media import ExportedMedia
from otoscope.pipeline.grading import open_grading
from otoscope.pipeline.item_export import CAUTION, ITEM_FORMATS, NOTICE, export_items, select_items
from otoscope.pipeline.predictions import files_for_authors, write_predictions
from otoscope.pipeline.run import Run
from otoscope.pipeline.transcribing import require_applicable
from otoscope.report.compose import compose, load_renderer
from otoscope.report.exports import FORMATS
from otoscope.report.html.changed_sound import keep_changed_sound
from otoscope.report.html.media import Playlist, gather, identify, remove_stale
from otoscope.report.metrics_json import metrics_json
from otoscope.report.progress import Progress
from otoscope.report.results_json import results_json
from otoscope.report.state import ReportState
from otoscope.report.summary_json import summary_json
from otoscope.runs.context import RunContext
from otoscope.runs.folder import Record, RunFolder
from otoscope.scoring.benchmark_judge import JudgedRules
from otoscope.scoring.official import find_rules
from otoscope.settings.evaluation import ReportSettings, RescoreSettings
from otoscope.storage.files import file_digest, from_json, replacing, to_json

OUTPUTS = ("results.jsonl", "variants.jsonl", "summary.json", "metrics.json", "report.html")
_HEAD_START = 1.0
"""Seconds in which the first requests have the processor to themselves."""


def republish(settings: RescoreSettings) -> Run:
    """Score the stored replies again, and rewrite the outputs."""
    require_formats(settings.export, (*FORMATS, *ITEM_FORMATS))
    if settings.where and not ITEM_FORMATS.keys() & set(settings.export):
        raise InputError("--where selects the items to export; add --export jsonl or --export chat")
    folder = RunFolder(settings.folder)
    folder.require_results()
    require_spared(folder.path)
    with folder.locked():
        record = folder.read()
        require_applicable(settings, record.items)
        require_known_groups(record.items, settings)
        if settings.export or settings.grader:
            record.require_answers(folder.path, "--export" if settings.export else "--grader")
        rules = find_rules(settings.rules) if settings.rules else None
        if rules and (rules.judged or isinstance(rules, JudgedRules)) and rules.name != record.manifest.rules:
            raise InputError(
                f"the official rules of {rules.name} need a judge; repeat the run or score with --rules and --judge"
            )
        manifest = replace(
            record.manifest,
            rules=rules.name if rules else record.manifest.rules,
            normaliser=settings.normaliser or record.manifest.normaliser,
            by=settings.by or record.manifest.by,
            weights=settings.weights or record.manifest.weights,
        )
        record = replace(record, manifest=manifest)
        if settings.grader:
            record = _regraded(record, folder, settings)
        run = publish(folder, record, settings, export=settings.export)
        if ITEM_FORMATS.keys() & set(settings.export):
            _export_items(run, settings)
        return run


def _export_items(run: Run, settings: RescoreSettings) -> None:
    """Unlike the tables, these files are the user's from now on: no later command updates or removes them."""
    selected, state = select_items(run.analysis, run.results, settings.where), ReportState.read(run.folder)
    for path in (run.exports / name for format, (name, _) in ITEM_FORMATS.items() if format in settings.export):
        if path.exists() and file_digest(path) != state.item_export_digests.get(path.name):
            raise InputError(f"{path} may hold your edits; move it away, and export again")
    media = ExportedMedia(run.folder, run.exports, state.sources)
    files = export_items(settings.export, selected.items, media)
    notice = {} if (run.exports / "README.txt").exists() else {"README.txt": NOTICE.encode()}
    for name, content in (files | notice).items():
        with replacing(run.exports / name) as file:
            file.write(content)
    digests = state.item_export_digests | {name: sha256(content).hexdigest() for name, content in files.items()}
    state.model_copy(update={"item_export_digests": digests}).write(run.folder)
    progress, paths = Progress(shown=settings.progress), " and ".join(str(run.exports / name) for name in files)
    for line in (f"Wrote {len(selected.items)} items to {paths}. {CAUTION}", *selected.notes):
        progress.say(line)
    if unused := media.unused():
        progress.say(
            f"warning: {len(unused)} of the recordings in {unused[0].parent} are from an earlier export; "
            f"to share only these items, move {run.exports} away and export again"
        )


def _regraded(record: Record, folder: RunFolder, settings: RescoreSettings) -> Record:
    options = ModelOptions(base_url=settings.grader_base_url, timeout=settings.timeout)
    grading = open_grading(settings.grader, record.manifest.rules, options)
    # What stopped the model's own round still holds. What stopped an earlier grader does not.
    stopped = record.manifest.stopped if any(attempt.error for attempt in record.attempts) else None
    if not grading:
        return record.ungraded().stopped_by(stopped)
    with RunContext.of(settings) as context:
        record = grading.grade(record, folder, context, Progress(shown=settings.progress))
    return record.stopped_by(context.stopped or stopped)


def publish(
    folder: RunFolder,
    record: Record,
    settings: ReportSettings,
    *,
    scored_at: float | None = None,
    export: Sequence[str] = (),
) -> Run:
    """The caller holds the folder's lock. `scored_at` is when a new record's recordings were first read.

    Files:
    - `report.html`, `media/`: The report, and the recordings that it plays.
    - `summary.json`, `metrics.json`: The figures; and the same numbers in one flat object.
    - `results.jsonl`: A line for each item and condition.
    - `variants.jsonl`: The same for further prompts and repeats, if there are any.
    - `predictions.jsonl`, `submission.json`: For a suite without answers, in place of the results and the report: the
      replies, and the file for the benchmark's leaderboard.
    - `BENCHMARK.parquet`: With some `--rules`: the replies as the authors' own script reads them.
    - `export/`: What `otoscope report --export` writes.
    """
    folder.write(record)
    if record.withholds_answers:
        return write_predictions(folder.path, record)
    record = folder.with_spot_checks(record)
    analysis = summarise(record.manifest, record.items, record.attempts, record.scored)
    run = Run(folder.path, summary_json(analysis), results_json(analysis), analysis)
    state, playlist = _gather_media(folder.path, record, settings, scored_at)
    playlist = playlist and replace(playlist, changed=keep_changed_sound(folder.path, analysis))
    # Earlier exports are written again, or they would go on showing figures that no longer hold.
    earlier = [path for path in run.exports.glob("*.*") if path.name in state.exported]
    formats = [name for name in FORMATS if name in {*export, *(path.suffix[1:] for path in earlier)}]
    rendered = compose(analysis, state.lang, playlist, formats)
    variants = results_json(analysis, variants=True)
    contents: dict[Path, Iterable[bytes]] = {
        folder.path / "summary.json": [to_json(run.summary, indent=2)],
        folder.path / "metrics.json": [to_json(metrics_json({"": run.summary}), indent=2)],
        run.report: [rendered.page],
        folder.path / "results.jsonl": map(to_json, run.results),
    } | ({folder.path / "variants.jsonl": map(to_json, variants)} if variants else {})
    contents |= {folder.path / name: [content] for name, content in files_for_authors(analysis).items()}
    # All are written before any is put in place, so a full disk leaves the old ones together.
    with ExitStack() as stack:
        for path, chunks in contents.items():
            file = stack.enter_context(replacing(path))
            file.writelines(chunks)
            file.flush()
    if not variants:
        (folder.path / "variants.jsonl").unlink(missing_ok=True)
    if (kept := remove_stale(folder.path, record.items, state.sources, playlist or Playlist())) and state.no_media:
        Progress(shown=settings.progress).say(
            f"warning: {kept} of the recordings in {folder.path / 'media'} are kept: their originals are missing or "
            "have changed, so these may be the only copies. The page does not play them; share it without that folder"
        )
    for path in _replace_exports(run, rendered.exports, state):
        Progress(shown=settings.progress).say(
            f"warning: {path} may hold your edits, so it is kept, and its figures are not updated; "
            "to have it written again, move it away and use --export"
        )
    return run


@contextmanager
def preparing_outputs(folder: RunFolder, record: Record, settings: ReportSettings, scored_at: float) -> Iterator[None]:
    """While the block waits for replies, do the work of `publish` that needs none. `record` has the items only."""
    # An earlier record's media must stay as they are until a new record takes its place.
    # Converting a video would take the cores from the requests, and cannot be broken off.
    copies = not (folder.has_results or record.withholds_answers or any(item.video for item in record.items))
    ended = threading.Event()

    def check() -> None:
        if ended.is_set():
            raise CancelledError

    def prepare() -> None:
        # Whatever goes wrong here goes wrong again in `publish`, which reports it.
        with suppress(Exception):
            load_renderer(settings.lang or ReportState.read(folder.path).lang)
            if copies:
                _gather_media(folder.path, record, settings, scored_at, check)

    timer = threading.Timer(_HEAD_START, prepare)
    timer.start()
    try:
        yield
    finally:
        ended.set()
        timer.cancel()
        timer.join()


def _replace_exports(run: Run, exports: Mapping[str, bytes], state: ReportState) -> list[Path]:
    """Returns the files that it left alone, because they are not as Otoscope wrote them."""
    digests = {name: sha256(content).hexdigest() for name, content in exports.items()}
    edited = []
    for path in sorted(run.exports.glob("*.*")):
        if path.name in state.exported or path.name in exports:
            if file_digest(path) in (state.export_digests.get(path.name), digests.get(path.name)):
                path.unlink()
            else:
                edited.append(path)
    state.model_copy(update={"exported": list(exports), "export_digests": digests}).write(run.folder)
    for name, content in exports.items():
        if run.exports / name not in edited:
            with replacing(run.exports / name, durable=False) as file:
                file.write(content)
    return edited


def _gather_media(
    folder: Path,
    record: Record,
    settings: ReportSettings,
    scored_at: float | None,
    check: Callable[[], None] = lambda: None,
) -> tuple[ReportState, Playlist | None]:
    before, digest = ReportState.read(folder), record.manifest.suite_digest
    known = before.sources if scored_at is not None or before.suite_digest == digest else {}
    changes = {name: value for name, value in settings.given.items() if name in ("lang", "no_media")}
    state = before.model_copy(
        update=changes | {"suite_digest": digest, "sources": identify(record.items, known, scored_at, check)}
    )
    state.write(folder)
    is_new = scored_at is not None and before.suite_digest != digest
    return state, None if state.no_media else gather(
        folder, record.items, state.sources, decoded_anew=is_new, check=check
    )


def require_formats(names: Iterable[str], formats: Sequence[str] = FORMATS) -> None:
    if unknown := set(names) - set(formats):
        raise InputError(f"--export {min(unknown)}: no such format; choose among {', '.join(formats)}")


def require_known_tags(items: Sequence[Item], by: Iterable[str]) -> None:
    for tag in by:
        if not any(tag_of(item, tag) for item in items):
            tags = ", ".join(dict.fromkeys([*(name for item in items for name in item.tags), "language", "cluster"]))
            raise InputError(f"--by {tag}: no item has that tag; choose among {tags}")


def require_known_groups(items: Sequence[Item], settings: ReportSettings) -> None:
    require_known_tags(items, settings.by)
    dimensions = dict.fromkeys(item.tags["dimension"] for item in items if "dimension" in item.tags)
    if unknown := settings.weights.keys() - dimensions.keys():
        raise InputError(
            f"--weights {min(unknown)}: no such dimension; the suite has {', '.join(dimensions) or 'none'}"
        )


def require_spared(folder: Path, *inputs: Path) -> None:
    for path in inputs:
        if path.resolve() in {(folder / name).resolve() for name in OUTPUTS}:
            raise InputError(f"{path} would be overwritten by the outputs; choose another --out")
    if not RunFolder(folder).has_record and (theirs := [name for name in OUTPUTS if (folder / name).exists()]):
        raise InputError(
            f"{folder / theirs[0]} would be overwritten, and {folder} holds no record of a run that wrote it; "
            "choose another --out, or move that file"
        )
    if (folder / "metrics.json").exists() and _predates_metrics(folder / "summary.json"):
        raise InputError(f"{folder / 'metrics.json'} is not Otoscope's, and would be overwritten; move that file")


def _predates_metrics(summary: Path) -> bool:
    try:
        return "time" not in from_json(summary.read_text("utf-8"))
    except (OSError, ValueError, TypeError):
        return False
