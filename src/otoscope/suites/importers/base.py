"""What an importer is, and the checks that every importer's items pass."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from otoscope.core.errors import Problem
from otoscope.core.item import Item
from otoscope.suites.importers.release import Release
from otoscope.suites.read import read_suite
from otoscope.suites.tables.read import Row, TableRows
from otoscope.suites.write import as_row


@dataclass(frozen=True)
class ImportedQuestion:
    place: str
    """The release's file, and the question's position in it."""
    item: Item


@dataclass(frozen=True)
class Importer:
    name: str
    repo: str
    """The data set on Hugging Face."""
    files: tuple[str, ...]
    """Patterns of those that are needed, in which `*` also matches `/`."""
    terms: str
    """The data's licence, as far as its authors state it."""
    read: Callable[[Release], Iterable[ImportedQuestion | Problem]]
    """A problem that is no warning stands for a question, or a whole file, that was left out."""
    scoring: str | None = None
    """What must be known about scoring it, where `--rules` with its name is not enough."""


def import_items(importer: Importer, release: Release) -> tuple[list[Item], list[Problem]]:
    """The items that the suite reader accepts, so that one bad question cannot spoil the suite."""
    questions: list[ImportedQuestion] = []
    problems: list[Problem] = []
    for found in importer.read(release):
        if isinstance(found, Problem):
            problems.append(found)
        else:
            questions.append(found)
        if len(questions) == release.limit:
            break
    # Without their transcripts, which are shared and were checked as they were read.
    rows = (Row(each.place, as_row(replace(each.item, transcript=None), Path())) for each in questions)
    refusals = read_suite(Path("suite.jsonl"), TableRows(tuple(rows), ())).problems
    faults = {problem.place: problem for problem in reversed(refusals) if not problem.warning}
    problems += [problem for problem in refusals if faults.get(problem.place, problem) is problem]
    return [each.item for each in questions if each.place not in faults], problems
