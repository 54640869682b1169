"""A finished run, as Python callers get it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from otoscope.analysis.summary import Summary
from otoscope.core.errors import InputError
from otoscope.report.summary_json import FORMAT
from otoscope.runs.folder import RunFolder
from otoscope.storage.files import from_json, user_path

PREDICTIONS = "predictions.jsonl"


@dataclass(frozen=True)
class Run:
    """A run folder's outputs. Wherever a folder is asked for, it stands for its own."""

    folder: Path
    summary: dict[str, Any]
    """As in `summary.json`."""
    results: list[dict[str, Any]]
    """As in `results.jsonl`: a row for each item and condition, which `pandas.DataFrame` takes as they are.
    For a suite without answers, as in `predictions.jsonl`."""
    _analysis: Summary | None = None

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open the outputs that a run left in `folder`. Nothing is scored again, and nothing is written."""
        path = user_path(folder)
        summary_file, results_file = path / "summary.json", path / "results.jsonl"
        if not results_file.exists() and (path / PREDICTIONS).exists() and RunFolder(path).has_record:
            results_file = path / PREDICTIONS
        if not path.is_dir():
            raise InputError(f"{path} {'is a file' if path.exists() else 'does not exist'}; name the --out of a run")
        if missing := [file.name for file in (summary_file, results_file) if not file.is_file()]:
            RunFolder(path).require_results()
            raise InputError(f"{path} has no {missing[0]}; write its outputs again with otoscope report {path}")
        summary = _object(summary_file.read_bytes(), summary_file, path, ("format",))
        if summary["format"] != FORMAT:
            raise InputError(
                f"{summary_file} has format {summary['format']}, and this reads {FORMAT}; upgrade Otoscope"
            )
        if not {"complete", "conditions"} <= summary.keys():
            raise _damaged(summary_file, path)
        with results_file.open("rb") as lines:
            results = [
                _object(line, f"{results_file}:{number}", path, ("id", "condition", "outcome"))
                for number, line in enumerate(lines, 1)
                if line.strip()
            ]
        return cls(path, summary, results)

    @property
    def analysis(self) -> Summary:
        """The figures as typed values. They come of scoring, so a run from `load` has none."""
        if self.withholds_answers:
            raise InputError(f"{self.folder} is a run on a suite without answers; `results` has its predictions")
        if self._analysis is None:
            raise InputError(f"{self.folder} was loaded without scoring; read `summary`, or use otoscope.rescore")
        return self._analysis

    @property
    def withholds_answers(self) -> bool:
        """Whether its suite has none, so that it has predictions, and neither scores nor a page."""
        return bool(self.summary.get("answers_withheld"))

    @property
    def complete(self) -> bool:
        return bool(self.summary["complete"])

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def exports(self) -> Path:
        return self.folder / "export"

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r}, complete={self.complete})"


def _object(text: bytes, place: object, folder: Path, keys: tuple[str, ...]) -> dict[str, Any]:
    try:
        value = from_json(text.decode())
    except ValueError:
        raise _damaged(place, folder) from None
    if not (isinstance(value, dict) and all(key in value for key in keys)):
        raise _damaged(place, folder)
    return value


def _damaged(place: object, folder: Path) -> InputError:
    return InputError(
        f"{place} is damaged, or is not Otoscope's; if {folder} is a run, write its outputs again with otoscope report"
    )
