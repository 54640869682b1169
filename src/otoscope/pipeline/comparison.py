"""Comparing finished runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from otoscope.analysis.changes import changes
from otoscope.analysis.comparison import Comparison, compare_runs
from otoscope.analysis.cost import Costs, Price, cost_per_audio_hour
from otoscope.analysis.gate import GateRules, GateStatus
from otoscope.analysis.summary import Summary, on_same_rows, summarise
from otoscope.core.errors import InputError
from otoscope.core.manifest import Manifest
from otoscope.pipeline.compared_folders import by_name, in_numeric_order, suites_in, without_outputs
from otoscope.pipeline.outputs import require_formats, require_known_tags
from otoscope.pipeline.published import published_figures
from otoscope.pipeline.same_grader import graded_alike
from otoscope.report.comparison.files import EXPORTS, GATE_FILES, comparison_files, quoting_exports, summary_json
from otoscope.report.comparison.media import Copies, copy_recordings
from otoscope.report.comparison.mismatches import worded
from otoscope.report.privacy import WORDING
from otoscope.report.state import ReportState
from otoscope.runs.folder import Record, RunFolder
from otoscope.scoring.error_rate import counted_language
from otoscope.settings.comparison import CompareSettings
from otoscope.storage.files import replacing

Folders = Mapping[str, Path]
"""One suite's, by run."""


@dataclass(frozen=True)
class Compared:
    suites: dict[str, Comparison]
    """The figures as typed values. Where the folders are single runs, the one name is empty."""

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As in `comparison.json`."""
        return summary_json(self.suites)

    @property
    def analysis(self) -> Comparison:
        """That of the only suite."""
        if len(self.suites) > 1:
            raise InputError(f"these folders hold several suites; take one from `suites`: {', '.join(self.suites)}")
        return next(iter(self.suites.values()))

    @property
    def status(self) -> GateStatus:
        """What `--fail-on-regression` exits with."""
        return GateStatus.among(each.gate.status for each in self.suites.values())

    @property
    def passed(self) -> bool:
        return self.status is GateStatus.PASSED

    @property
    def regressed(self) -> bool:
        """Whether something is shown to have fallen. The gate can fail without that: see `passed`."""
        return self.status is GateStatus.FELL

    def __repr__(self) -> str:
        runs = dict.fromkeys(run for each in self.suites.values() for run in each.runs)
        return f"Compared({list(runs)}, passed={self.passed})"


def compare_folders(settings: CompareSettings) -> Compared:
    require_formats(settings.export)
    given = without_outputs(settings.folders)
    named = by_name(given if settings.against == "first" else in_numeric_order(given))
    suites = _by_suite(named, GateRules(settings.against))
    records = {
        suite: {run: RunFolder(path).read().without_failed_trials() for run, path in own.items()}
        for suite, own in suites.items()
    }
    for suite, own in suites.items():
        for run, path in own.items():
            records[suite][run].require_answers(path, "a comparison")
    _require_known_names([(run, record) for own in records.values() for run, record in own.items()], settings)
    margin = None if settings.margin is None else settings.margin / 100
    rules = GateRules(settings.against, margin, settings.by, len(suites))
    absent = {run: Record(Manifest(suite=""), (), ()) for run in rules.candidates(list(named))}
    comparisons = {}
    for suite, folders in suites.items():
        alike, remarks = graded_alike(records[suite], folders)
        # A candidate without the suite stays in, to fail for lacking its items.
        present = {run: record for run in named if (record := alike.get(run, absent.get(run)))}
        summaries = on_same_rows({run: summarise(r.manifest, r.items, r.attempts) for run, r in present.items()})
        _require_same_measure(summaries)
        comparisons[suite] = compare_runs(
            summaries,
            rules,
            on=settings.on,
            gated=settings.gated,
            costs=_costs(summaries, settings.prices),
            remarks=remarks,
            published=published_figures(settings.published, (record.manifest for record in alike.values())),
            withheld=WORDING
            if settings.no_media or any(ReportState.read(each).no_media for each in folders.values())
            else (),
        )
    if not settings.gated and "" in comparisons:
        _require_shared_items(comparisons[""])
    if settings.out is not None:
        _write(settings.out, comparisons, suites, settings)
    return Compared(comparisons)


def _write(
    out: Path, comparisons: Mapping[str, Comparison], suites: Mapping[str, Folders], settings: CompareSettings
) -> None:
    def copies(suite: str, comparison: Comparison) -> Copies:
        runs = {folder: comparison.runs[run].items for run, folder in suites[suite].items()}
        return copy_recordings(
            out / suite, runs, () if comparison.private else {each.item.id for each in changes(comparison)}
        )

    languages = {ReportState.read(folder).lang for own in suites.values() for folder in own.values()}
    language = settings.lang or (languages.pop() if len(languages) == 1 else "en")
    copied = {suite: copies(suite, comparison) for suite, comparison in comparisons.items()}
    files = comparison_files(comparisons, settings.export, copied, language)
    for suite, comparison in comparisons.items():
        # An earlier export must not go on quoting what is now private.
        for path in (out / suite / EXPORTS).glob("*.*") if comparison.private else ():
            if path.stem in quoting_exports():
                path.unlink()
    # Nor may an earlier gate's verdict stand beside these runs.
    for name in GATE_FILES.keys() - files.keys() if (out / "comparison.json").exists() else ():
        (out / name).unlink(missing_ok=True)
    for name, content in files.items():
        with replacing(out / name) as file:
            file.write(content)


def _by_suite(named: Folders, rules: GateRules) -> dict[str, Folders]:
    """The suites of the runs that can be the baseline. A single run among folders of suites is one of its own file."""
    held = {run: suites_in(folder) for run, folder in named.items()}
    if not any(held.values()):
        return {"": named}
    held = {
        run: own or {Path(RunFolder(named[run]).read().manifest.suite).stem: named[run]} for run, own in held.items()
    }
    suites = dict.fromkeys(suite for run in rules.earlier(list(named)) for suite in held[run])
    return {suite: {run: own[suite] for run, own in held.items() if suite in own} for suite in suites}


def _require_known_names(records: list[tuple[str, Record]], settings: CompareSettings) -> None:
    conditions = dict.fromkeys(name for _, record in records for name in record.manifest.conditions)
    if settings.on is not None and settings.on not in conditions:
        raise InputError(f"--on {settings.on}: no run has that condition; choose among {', '.join(conditions)}")
    require_known_tags([item for _, record in records for item in record.items], settings.by)
    models = {run: [own.manifest.model_name for name, own in records if name == run] for run, _ in records}
    require_known_prices(settings.prices, models)


def require_known_prices(prices: Mapping[str, Mapping[str, float]], models: Mapping[str, Sequence[str | None]]) -> None:
    """`models` are the names of each run's."""
    kinds = [field.name for field in fields(Price)]
    for target, amounts in prices.items():
        if amounts.keys() - set(kinds) or not all(0 <= amount < math.inf for amount in amounts.values()):
            raise InputError(f"--price {target}: give amounts of 0 or more for {', '.join(kinds)}")
        if not any(target in (run, *own) for run, own in models.items()):
            runs = ", ".join(models)
            raise InputError(f"--price {target}: no run or model has that name; choose among {runs}")


def _require_same_measure(runs: Mapping[str, Summary]) -> None:
    held = {name: run for name, run in runs.items() if run.items}
    transcribing = {name: run.manifest.normaliser or "otoscope" for name, run in held.items() if run.transcribes}
    if transcribing and (others := [name for name in held if name not in transcribing]):
        raise InputError(
            f"{next(iter(transcribing))} transcribes and {others[0]} answers questions; compare each kind apart"
        )
    if len(set(transcribing.values())) > 1:
        used = ", ".join(f"{own} in {run}" for run, own in transcribing.items())
        raise InputError(
            f"errors are counted after different normalisers ({used}); "
            "make them alike with otoscope report DIR --normaliser NAME"
        )
    # The language decides which spellings of a number are equal, so the same transcript could get two rates.
    first: dict[str, tuple[str, str]] = {}
    for name in transcribing:
        for item in held[name].items:
            language = counted_language(item.transcript.words if item.transcript else "", item.language)
            if (earlier := first.setdefault(item.id, (name, language)))[1] != language:
                raise InputError(
                    f"errors in '{item.id}' are counted as {earlier[1]} in {earlier[0]} and as {language} in {name}; "
                    "give both the same --language, or state the language in the suite"
                )


def _require_shared_items(comparison: Comparison) -> None:
    """A gate says the same in its own way, with all its outputs. A run whose calls all failed is only incomplete."""
    first, *others = comparison.runs
    for run in others:
        if not any(own.get(first, {}).keys() & own.get(run, {}).keys() for own in comparison.scores.values()):
            causes = "".join(f"\n- {worded(mismatch)}" for mismatch in comparison.mismatches)
            advice = "run them on the same suite"
            if any(each.awaits_verdict for name in (first, run) for each in comparison.runs[name].results):
                flag = "--judge" if comparison.runs[run].own_rules else "--grader"
                advice = f"their replies need verdicts, so give both the same {flag} MODEL"
            raise InputError(f"{first} and {run} share no scored item under one condition; {advice}{causes}")


def _costs(summaries: Mapping[str, Summary], prices: Mapping[str, Mapping[str, float]]) -> Costs:
    return {
        run: {
            condition: cost_per_audio_hour((result.attempt for result in results), Price(**amounts))
            for condition, results in summary.columns.items()
        }
        for target, amounts in prices.items()
        for run, summary in summaries.items()
        if target in (run, summary.manifest.model_name)
    }
