"""Comparing finished runs."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from otoscope.analysis.comparison import Comparison, compare_runs
from otoscope.analysis.cost import Price, cost_per_audio_hour
from otoscope.analysis.summary import Summary, on_same_rows, summarise
from otoscope.core.errors import InputError
from otoscope.pipeline.outputs import require_formats
from otoscope.pipeline.same_grader import graded_alike
from otoscope.report.comparison import Costs, comparison_files, comparison_json
from otoscope.report.privacy import WORDING
from otoscope.report.state import ReportState
from otoscope.runs.folder import RunFolder
from otoscope.settings.values import split_names
from otoscope.storage.files import replacing


@dataclass(frozen=True)
class Compared:
    analysis: Comparison
    """The figures as typed values."""
    costs: Costs

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As in `comparison.json`."""
        return comparison_json(self.analysis, self.costs)

    @property
    def regressed(self) -> bool:
        """Whether some run is worse than the first, beyond chance."""
        return bool(self.analysis.regressions)

    def __repr__(self) -> str:
        return f"Compared({list(self.analysis.runs)}, regressed={self.regressed})"


def compare_folders(
    folders: Sequence[Path], prices: Mapping[str, Mapping[str, float]], out: Path | None, export: str | Sequence[str]
) -> Compared:
    require_formats(formats := split_names(export))
    if formats and out is None:
        raise InputError("--export needs a folder to write to; add --out")
    if len(folders) < 2:
        raise InputError("a comparison needs two run folders or more; name the baseline first")
    named = dict(zip(_names(folders), folders, strict=True))
    records, regraded = graded_alike({name: RunFolder(folder).read() for name, folder in named.items()}, named)
    summaries = {name: summarise(each.manifest, each.items, each.attempts) for name, each in records.items()}
    summaries = on_same_rows(summaries)
    private = any(ReportState.read(folder).no_media for folder in folders)
    comparison = compare_runs(summaries, regraded, WORDING if private else ())
    baseline, *others = summaries
    # A run that is never set against the baseline would pass the gate unexamined.
    met = {each.run for each in comparison.contrasts if each.against == baseline}
    if apart := [name for name in others if name not in met]:
        causes = "".join(f"\n- {mismatch}" for mismatch in comparison.mismatches)
        raise InputError(
            f"{baseline} and {apart[0]} share no scored item under one condition; run them on the same suite{causes}"
        )
    compared = Compared(comparison, _costs(summaries, prices))
    if out is not None:
        for name, content in comparison_files(comparison, compared.costs, formats).items():
            with replacing(out / name) as file:
                file.write(content)
    return compared


def _names(folders: Sequence[Path]) -> list[str]:
    """The folders' own names, or as much of their paths as tells them apart."""
    paths = [folder.resolve() for folder in folders]
    names = [path.name for path in paths]
    if len(set(names)) < len(set(paths)):
        names = [path.relative_to(os.path.commonpath(paths)).as_posix() for path in paths]
    return [f"{name} ({at + 1})" if name in names[:at] else name for at, name in enumerate(names)]


def _costs(summaries: Mapping[str, Summary], prices: Mapping[str, Mapping[str, float]]) -> Costs:
    costs = {}
    kinds = [field.name for field in fields(Price)]
    for target, amounts in prices.items():
        if amounts.keys() - set(kinds) or not all(0 <= amount < math.inf for amount in amounts.values()):
            raise InputError(f"--price {target}: give amounts of 0 or more for {', '.join(kinds)}")
        names = [name for name, summary in summaries.items() if target in (name, summary.manifest.model_name)]
        if not names:
            raise InputError(f"--price {target}: no run or model has that name; choose among {', '.join(summaries)}")
        for name in names:
            attempts = [result.attempt for result in summaries[name].results]
            costs[name] = {
                condition: cost_per_audio_hour(
                    (each for each in attempts if each.condition.name == condition), Price(**amounts)
                )
                for condition in summaries[name].conditions
            }
    return costs
