"""Turning a published benchmark into a suite."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from otoscope.core.errors import InputError, Problem
from otoscope.core.item import Item
from otoscope.core.suite import Suite
from otoscope.pipeline.suite_checks import require_valid
from otoscope.report.progress import Progress
from otoscope.storage.cache import Cache
from otoscope.storage.files import digest_of, from_json, replacing, to_json
from otoscope.suites.hub import DataSet, DownloadFailed
from otoscope.suites.importers import find_importer
from otoscope.suites.importers.base import Importer, import_items
from otoscope.suites.importers.release import Release, RemoteRelease
from otoscope.suites.paths import real
from otoscope.suites.read import read_suite
from otoscope.suites.write import as_row, write_suite

_SOURCE = ".source.json"
_FAULTS_SHOWN = 10
"""Where nothing could be read, they nearly all have one cause."""


@dataclass(frozen=True)
class Imported:
    suite: Suite
    left_out: tuple[Problem, ...]
    """One for each question that is not in the suite, and for each file whose questions could not be read."""
    warnings: tuple[Problem, ...]
    revision: str | None
    """The data set's commit, where it was downloaded or lies in the hub's cache."""
    terms: str


def import_release(
    benchmark: str,
    folder: Path | None,
    out: Path,
    revision: str | None,
    mirror: str | None,
    limit: int | None,
    shown: Progress,
) -> Imported:
    importer = find_importer(benchmark)
    if out.suffix.lower() != ".jsonl" or out.is_dir():
        raise InputError(f"--out {out} must name a .jsonl file, such as {importer.name}.jsonl")
    if folder is not None and (revision or mirror):
        raise InputError("--revision and --mirror are for a download; leave out either them or the folder")
    if limit is not None and limit < 1:
        raise InputError("--limit must be 1 or more")
    shown.say(f"Terms of {importer.name}: {importer.terms}")
    if folder is not None and not folder.is_dir():
        raise _without_data(importer, f"{folder} is not a folder")
    store = out.absolute().with_suffix(".media")
    try:
        release = (
            Release(folder, store, shown.say, limit)
            if folder
            else _download(importer, revision, mirror, store, limit, shown)
        )
        items, problems = import_items(importer, release)
    except DownloadFailed as error:
        raise _without_data(
            importer, f"{error}\nThe same command resumes; --mirror URL tries another server"
        ) from error
    source = release.folder
    left_out = tuple(problem for problem in problems if not problem.warning)
    if not items:
        more = [f"and {len(left_out) - _FAULTS_SHOWN} more"] if len(left_out) > _FAULTS_SHOWN else []
        # A damaged archive is only a warning, and may be that cause.
        causes = [problem for problem in problems if problem.warning][:_FAULTS_SHOWN]
        lines = [f"no item of {importer.name} could be read in {source}", *left_out[:_FAULTS_SHOWN], *more, *causes]
        raise _without_data(importer, "\n".join(map(str, lines)))
    _require_spared(out, items)
    write_suite(out, items)
    warnings = tuple(problem for problem in problems if problem.warning)
    suite = read_suite(out)
    require_valid(suite.problems)
    imported = Imported(suite, left_out, warnings, _commit(source), importer.terms)
    _record_source(importer, release, imported)
    for problem in (*warnings, *left_out):
        shown.say(str(problem) if problem.warning else f"{problem.place}: left out: {problem.message}")
    if importer.scoring:
        shown.say(f"{importer.scoring}.")
    return imported


def _require_spared(out: Path, items: Iterable[Item]) -> None:
    """`out` may hold only what an earlier import recorded, or `items` themselves."""
    if not (out.exists() and out.stat().st_size):
        return
    try:
        recorded = from_json(out.with_suffix(_SOURCE).read_text(encoding="utf-8")).get("digest")
    except (OSError, ValueError, AttributeError):
        raise InputError(f"{out} would be overwritten, and no import wrote it; choose another --out") from None
    with suppress(InputError):
        suite = read_suite(out)
        require_valid(suite.problems)
        if _digest(suite, out) in (recorded, _digest(items, out)):
            return
    raise InputError(
        f"{out} differs from what was imported, and its edits would be overwritten; choose another --out, or delete it"
    )


def _digest(items: Iterable[Item], out: Path) -> str:
    """Of the items as they are read, so that an edit of a transcript's file counts too."""

    def found(path: Path | None) -> Path | None:
        return path and real(path.absolute())

    rows = (as_row(replace(item, audio=found(item.audio), video=found(item.video)), out.parent) for item in items)
    return digest_of([digest_of(row) for row in rows])


def _download(
    importer: Importer, revision: str | None, mirror: str | None, store: Path, limit: int | None, shown: Progress
) -> Release:
    data_set = DataSet(importer.repo, mirror)
    snapshot = data_set.pin(revision, Cache.default()).only(importer.files)
    shown.say(f"{importer.repo} at revision {snapshot.commit}")
    if limit:
        return RemoteRelease(data_set, snapshot, store, shown.say, limit)
    return Release(data_set.download(snapshot, lambda names: shown.track("Downloading", names)), store, shown.say)


def _without_data(importer: Importer, cause: str) -> InputError:
    return InputError(
        f"{cause}\n"
        f"To fetch the data yourself and import it:\n"
        f"  hf download {importer.repo} --repo-type dataset --local-dir {importer.name}\n"
        f"  otoscope import {importer.name} {importer.name} --out {importer.name}.jsonl\n"
        f"Terms: {importer.terms} https://huggingface.co/datasets/{importer.repo}"
    )


def _commit(folder: Path) -> str | None:
    real = folder.resolve()
    return real.name if real.parent.name == "snapshots" and re.fullmatch("[0-9a-f]{40}", real.name) else None


def _record_source(importer: Importer, release: Release, imported: Imported) -> None:
    record = {
        "benchmark": importer.name,
        "data_set": importer.repo,
        "revision": imported.revision,
        "folder": str(release.folder.absolute()),
        **({"limit": release.limit} if release.limit else {}),
        "terms": importer.terms,
        "scoring": importer.scoring,
        "items": len(imported.suite),
        "digest": _digest(imported.suite, imported.suite.path),
        "left_out": [str(problem) for problem in imported.left_out],
        "warnings": [str(problem) for problem in imported.warnings],
    }
    with replacing(imported.suite.path.with_suffix(_SOURCE)) as file:
        file.write(to_json(record, indent=2))
