"""Several models or suites in one command: every model on every suite, one model in memory at a time."""

import gc
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from otoscope.analysis.accuracy import tag_of
from otoscope.analysis.summary import Summary
from otoscope.core.errors import BadFile, InputError, OtoscopeError, RunStopped
from otoscope.core.request import Reply
from otoscope.core.suite import Suite
from otoscope.models.live import LiveModel
from otoscope.models.registry import NameKind, back_end_of, split_cascade
from otoscope.pipeline.comparison import Compared, compare_folders, require_known_prices
from otoscope.pipeline.faulty_recordings import plan_around_faults
from otoscope.pipeline.models import open_executor
from otoscope.pipeline.outputs import require_known_groups, require_spared
from otoscope.pipeline.plan import Plan
from otoscope.pipeline.predictions import incompleteness_of, require_same_kind
from otoscope.pipeline.run import Run
from otoscope.pipeline.runner import FurtherRounds, assessors_of, carry_out, count_requests, load_suite, plan_on
from otoscope.pipeline.subset import subset_of
from otoscope.report.completeness import incompleteness
from otoscope.report.exports import to_csv, to_markdown
from otoscope.report.metrics_json import metrics_json
from otoscope.report.progress import Progress
from otoscope.report.suites_table import suites_table
from otoscope.runs.dispatch import Traffic
from otoscope.runs.folder import RunFolder
from otoscope.runs.kept_models import KeptModels
from otoscope.settings.batch import BatchSettings
from otoscope.settings.comparison import CompareSettings
from otoscope.settings.evaluation import RunSettings
from otoscope.storage.files import replacing, to_json
from otoscope.suites.withheld import require_answers

ModelRuns = Mapping[str, RunSettings]
"""One model's, by their folders' paths under `--out`."""


@dataclass(frozen=True)
class Batch:
    """What several models or suites gave. Wherever a folder is asked for, it stands for its own."""

    folder: Path
    runs: dict[str, Run] = field(default_factory=dict)
    """By their paths under `folder`: `MODEL`, `SUITE` or `MODEL/SUITE`."""
    failures: dict[str, str] = field(default_factory=dict)
    """Why, for each run that is incomplete and each model that could not run."""
    comparison: Compared | None = None
    """Of two models or more."""

    @property
    def complete(self) -> bool:
        return not self.failures

    @property
    def scored(self) -> dict[str, Summary]:
        """The figures of each run whose suite has answers."""
        return {name: run.analysis for name, run in self.runs.items() if not run.withholds_answers}

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"Batch({str(self.folder)!r}, runs={list(self.runs)}, complete={self.complete})"


def run_batch(settings: BatchSettings, progress: Progress, then: FurtherRounds | None = None) -> Batch:
    """Bad input is raised before any request. After that, what stops one model is noted, and the next one runs."""
    waiting = _runs_by_model(settings)
    if (out := settings.first.out) is None:
        raise InputError("--out is missing; name the run folder")
    work, finished = _Work(settings, Batch(out), progress, then), []
    while waiting:
        runs = waiting.pop(name := next(iter(waiting)))
        try:
            work.run_model(runs, later=waiting)
            finished.append(name)
        except OtoscopeError as error:
            if not name or (isinstance(error, InputError) and not work.batch.runs):
                raise
            work.batch.failures[name] = str(error).removeprefix(f"{name}: ")
            progress.say(f"error: {name}: {work.batch.failures[name]}")
        _free_memory()
    batch = work.batch
    if len(settings.suites) > 1 and batch.scored:
        table = suites_table(batch.scored)
        for file_name, text in {"suites.md": to_markdown(table), "suites.csv": to_csv(table)}.items():
            with replacing(batch.folder / file_name) as file:
                file.write(text.encode("utf-8", "replace"))
        with replacing(batch.folder / "metrics.json") as file:
            file.write(to_json(metrics_json({name: batch.runs[name].summary for name in batch.scored}), indent=2))
    only_predictions = batch.runs and not batch.scored
    return _compared(batch, finished, settings) if len(settings.models) > 1 and not only_predictions else batch


def count_batch(settings: BatchSettings, progress: Progress) -> dict[str, Traffic]:
    """What all the runs would send to each model. A transcript that they share is sent once."""
    if settings.is_single:
        return count_requests(settings.first, progress)
    totals, transcripts = dict[str, Traffic](), dict[str, Reply]()

    def count(runs: ModelRuns) -> None:
        with KeptModels(transcripts) as kept:
            for name, run in runs.items():
                with _naming(name):
                    for model, traffic in count_requests(run, progress, kept).items():
                        totals[model] = totals.get(model, Traffic()) + traffic

    for runs in _runs_by_model(settings).values():
        count(runs)
        _free_memory()
    return totals


def read_suites(settings: BatchSettings) -> dict[str, Suite]:
    return {name: load_suite(settings.first.changed(suite=each)) for name, each in settings.suites.items()}


@dataclass(frozen=True)
class _Work:
    settings: BatchSettings
    batch: Batch
    progress: Progress
    then: FurtherRounds | None
    transcripts: dict[str, Reply] = field(default_factory=dict)

    def run_model(self, runs: ModelRuns, later: Mapping[str, ModelRuns]) -> None:
        """Nothing that it opens outlives the call."""
        first, started = next(iter(runs.values())), time.time()
        with open_executor(first, self.progress.say) as pool, KeptModels(self.transcripts) as kept:
            plans = {}
            for name, run in runs.items():
                with _naming(name):
                    plans[name] = plan_on(pool, load_suite(run), run, self.progress, kept)
            self._require_runnable(plans)
            assessors = assessors_of(first, kept)
            # Only now, so that a cluster has done the decoding.
            for own in () if self.batch.runs else later.values():
                self._check(own)
            for name, run in runs.items():
                self.progress.say(f"\n{name}")
                done = carry_out(plans[name], run, assessors, self.progress, started, self.then, kept)
                self.batch.runs[name] = done
                if cause := _incompleteness(done):
                    self.batch.failures[name] = cause

    def _check(self, runs: ModelRuns) -> None:
        """Opening a back end loads no weights. Importing the user's code may, so that waits for its turn."""
        first = next(iter(runs.values()))
        named = [*split_cascade(first.model), first.asr, first.text_model]
        imported = [each for each in named if each and not isinstance(each, LiveModel)]
        if any(back_end_of(each).name_kind is NameKind.MODULE for each in imported):
            return
        with suppress(RunStopped):
            plans = {}
            for name, run in runs.items():
                with _naming(name):
                    plans[name] = plan_around_faults(load_suite(run), run, Progress(shown=False))
            self._require_runnable(plans)

    def _require_runnable(self, plans: Mapping[str, Plan]) -> None:
        for name, planned in plans.items():
            folder = RunFolder(self.batch.folder / name)
            folder.require_same(planned.binding, planned.models.identity_notes)
            require_same_kind(folder, folder.earlier(), planned.items)
        conditions = dict.fromkeys(each for planned in plans.values() for each in planned.manifest.conditions)
        if len(self.settings.models) > 1 and (on := self.settings.on) is not None and on not in conditions:
            raise InputError(
                f"--on {on}: {', '.join(plans)} would not run that condition; "
                f"choose among {', '.join(conditions)}, or add it to --conditions"
            )


def _runs_by_model(settings: BatchSettings) -> dict[str, ModelRuns]:
    """With every check that opens no model. Each suite is read once."""
    suites, out = read_suites(settings), settings.first.out
    if out and (out.is_file() or RunFolder(out).journal.parent.is_dir()):
        what = "is a file" if out.is_file() else "holds a single run"
        raise InputError(
            f"{out} {what}, and several models or suites need a folder each under it; choose another --out"
        )
    if out and len(suites) > 1 and (out / "metrics.json").exists() and not (out / "suites.md").exists():
        raise InputError(f"{out / 'metrics.json'} would be overwritten; choose another --out, or move that file")
    if len(settings.models) > 1:
        for suite in () if all(each.withholds_answers for each in suites.values()) else suites.values():
            require_answers(suite, "a comparison of models")
        require_known_prices(settings.prices, {name: [run.model] for name, run in settings.models.items()})
    for suite in suites.values():
        subset_of(suite, settings.first)
    by_model: dict[str, ModelRuns] = {}
    for model, own in settings.models.items():
        if all(problem.warning for suite in suites.values() for problem in suite.problems):
            require_known_groups([item for suite in suites.values() for item in suite], own)
        by_model[model] = runs = {}
        for stem, suite in suites.items():
            name = "/".join(filter(None, [model, stem]))
            if out:
                require_spared(out / name, suite.path)
            # A tag or a dimension need only be in one of the suites.
            by = [tag for tag in own.by if any(tag_of(item, tag) for item in suite)]
            dimensions = {item.tags.get("dimension") for item in suite}
            weights = {dimension: weight for dimension, weight in own.weights.items() if dimension in dimensions}
            runs[name] = own.changed(suite=suite, out=out and out / name, by=by, weights=weights)
    return by_model


def _incompleteness(run: Run) -> str | None:
    return incompleteness_of(run) if run.withholds_answers else incompleteness(run.analysis, run.analysis.manifest)


def _compared(batch: Batch, models: list[str], settings: BatchSettings) -> Batch:
    """An incomplete run takes part, so that no leader is declared over a model that might have won."""
    shared = {name: value for name, value in settings.given.items() if name in CompareSettings.fields}
    shared["prices"] = {
        name: amounts
        for target, amounts in settings.prices.items()
        for name in models
        if target in (name, settings.models[name].model)
    }
    try:
        if len(models) < 2:
            raise InputError("fewer than two models ran")
        compared = compare_folders(CompareSettings([batch.folder / name for name in models], **shared))
    except InputError as error:
        # An earlier command's would pass for this one's.
        for name in ("comparison.json", "comparison.html"):
            (batch.folder / name).unlink(missing_ok=True)
        return Batch(batch.folder, batch.runs, batch.failures | {"the comparison": str(error)})
    return Batch(batch.folder, batch.runs, batch.failures, compared)


@contextmanager
def _naming(run: str) -> Iterator[None]:
    """A fault of a file names its place already."""
    try:
        yield
    except InputError as error:
        if not isinstance(error, BadFile):
            error.args = (f"{run}: {error}",)
        raise


def _free_memory() -> None:
    """Weights hang in reference cycles, and PyTorch keeps the GPU memory that they had."""
    gc.collect()
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
