"""The folders that `compare` is given: their order, their names, and the suites in them."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from otoscope.report.comparison.files import OUTPUTS
from otoscope.runs.folder import RunFolder

# The 10 of v1.10 is a number of its own, and that of noise-0.10 is not.
_NUMBER = re.compile(r"((?<![v.\d])\d+\.\d+(?![.\d])|\d+)")


def in_numeric_order(folders: Sequence[Path]) -> list[Path]:
    """Names that differ only in one number take each other's places in its order. The others stay where they are,
    but for one such as 8000-rerun just after 8000, which moves with it.

    >>> [str(each) for each in in_numeric_order([Path("base"), Path("step-10000"), Path("step-9000")])]
    ['base', 'step-9000', 'step-10000']
    """
    groups: list[list[Path]] = []
    for folder in folders:
        if groups and _is_variant(folder, groups[-1][0]):
            groups[-1].append(folder)
        else:
            groups.append([folder])
    parts = [_NUMBER.split(str(group[0].absolute())) for group in groups]
    families: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for at, own in enumerate(parts):
        families[tuple(own[::2])].append(at)
    ordered = list(groups)
    for places in families.values():
        numbers = {at: [float(each) for each in parts[at][1::2]] for at in places}
        if sum(len(set(column)) > 1 for column in zip(*numbers.values(), strict=True)) == 1:
            for place, source in zip(places, sorted(places, key=numbers.__getitem__), strict=True):
                ordered[place] = groups[source]
    return [folder for group in ordered for folder in group]


def _is_variant(folder: Path, of: Path) -> bool:
    return bool(re.match(rf"{re.escape(str(of))}(?<=\d)(?!\.?\d).", str(folder)))


def without_outputs(folders: Sequence[Path]) -> list[Path]:
    """`runs/*` also names the files of a comparison that was written there."""
    kept = [folder for folder in folders if folder.name not in OUTPUTS or _is_run(folder)]
    return kept if len(kept) > 1 else list(folders)


def by_name(folders: Sequence[Path]) -> dict[str, Path]:
    """Under the folders' own names, or as much of their paths as tells them apart."""
    paths = [folder.resolve() for folder in folders]
    names = [path.name for path in paths]
    if len(set(names)) < len(set(paths)):
        names = [path.relative_to(os.path.commonpath(paths)).as_posix() for path in paths]
    return {f"{name} ({at + 1})" if name in names[:at] else name: folders[at] for at, name in enumerate(names)}


def suites_in(folder: Path) -> dict[str, Path]:
    """The run folders that `run SUITE SUITE` leaves under its `--out`, by name. None if it is a run folder itself."""
    if not folder.is_dir() or _is_run(folder):
        return {}
    return {each.name: each for each in sorted(folder.iterdir()) if _is_run(each)}


def _is_run(folder: Path) -> bool:
    return RunFolder(folder).journal.parent.is_dir()
