"""Writing a run folder's outputs from its record, and handing them to the caller."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from otoscope.analysis.accuracy import tag_of
from otoscope.analysis.summary import Summary, summarise
from otoscope.api.settings import ReportSettings
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.report.export import results_json, summary_json
from otoscope.report.html import render_html
from otoscope.runs.folder import Record, RunFolder
from otoscope.scoring.rules import find_rules
from otoscope.storage.files import replacing, to_json

OUTPUTS = ("results.jsonl", "variants.jsonl", "summary.json", "report.html")


@dataclass(frozen=True)
class Run:
    """A run folder's contents."""

    folder: Path
    analysis: Summary
    """The figures as typed values."""

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As in `summary.json`."""
        return summary_json(self.analysis)

    @cached_property
    def results(self) -> list[dict[str, Any]]:
        """As in `results.jsonl`."""
        return results_json(self.analysis)

    @property
    def complete(self) -> bool:
        return self.analysis.complete

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r}, complete={self.complete})"


def rescore(folder: str | Path, **settings: Any) -> Run:
    """Score a run's stored replies again and rewrite its outputs, with no model, suite or media.

    `rules`, `by` and `weights` are as for `run`.
    """
    chosen, place = ReportSettings.of(settings), RunFolder(Path(folder))
    record = place.read()
    require_known_groups(record.items, chosen)
    manifest = replace(
        record.manifest,
        rules=find_rules(chosen.rules).name if chosen.rules else record.manifest.rules,
        by=chosen.by or record.manifest.by,
        weights=chosen.weights or record.manifest.weights,
    )
    with place.locked():
        return publish(place, replace(record, manifest=manifest))


def publish(folder: RunFolder, record: Record) -> Run:
    """The caller holds the folder's lock."""
    folder.write(record)
    run = Run(folder.path, summarise(record.manifest, record.items, record.attempts))
    variants = results_json(run.analysis, variants=True)
    contents = {
        "summary.json": [to_json(run.summary, indent=2)],
        "report.html": [render_html(run.analysis).encode("utf-8", "replace")],
        "results.jsonl": map(to_json, run.results),
    } | ({"variants.jsonl": map(to_json, variants)} if variants else {})
    # All are written before any is put in place, so a full disk leaves the old ones together.
    with ExitStack() as stack:
        for name, chunks in contents.items():
            file = stack.enter_context(replacing(folder.path / name))
            file.writelines(chunks)
            file.flush()
    if not variants:
        (folder.path / "variants.jsonl").unlink(missing_ok=True)
    return run


def require_known_groups(items: Sequence[Item], settings: ReportSettings) -> None:
    for tag in settings.by:
        if not any(tag_of(item, tag) for item in items):
            tags = ", ".join(dict.fromkeys([*(name for item in items for name in item.tags), "language", "cluster"]))
            raise InputError(f"--by {tag}: no item has that tag; choose among {tags}")
    dimensions = dict.fromkeys(item.tags["dimension"] for item in items if "dimension" in item.tags)
    if unknown := settings.weights.keys() - dimensions.keys():
        raise InputError(
            f"--weights {min(unknown)}: no such dimension; the suite has {', '.join(dimensions) or 'none'}"
        )


def require_spared(folder: Path, *inputs: Path) -> None:
    for path in inputs:
        if path.resolve() in {(folder / name).resolve() for name in OUTPUTS}:
            raise InputError(f"{path} would be overwritten by the outputs; choose another --out")
