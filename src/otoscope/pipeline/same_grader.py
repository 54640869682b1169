"""Making runs that were graded differently fit to compare."""

import shlex
from collections.abc import Mapping
from pathlib import Path

from otoscope.analysis.mismatch import Mismatch
from otoscope.core.target import Rubric
from otoscope.runs.folder import Record
from otoscope.scoring.official import OWN, find_rules


def graded_alike(
    records: Mapping[str, Record], folders: Mapping[str, Path]
) -> tuple[dict[str, Record], list[Mismatch]]:
    """A lenient grader would pass for a better model, so where graders differ the rules' verdicts stand for all.

    The mismatch, if there is one, says how to give the runs the last grader among them.
    """
    manifests = {name: record.manifest for name, record in records.items()}
    first, *others = manifests.values()
    official = first.rules and find_rules(first.rules) is not OWN and all(each.rules == first.rules for each in others)
    if official or all(each.grader == first.grader for each in others):
        return dict(records), []
    graded = [each for each in reversed(manifests.values()) if each.grader]
    if any(isinstance(item.target, Rubric) for record in records.values() for item in record.items):
        # The local grader takes no rubric, and would only wipe the other's verdicts.
        graded.sort(key=lambda each: each.grader_name == "local")
    wanted = graded[0]
    commands = [
        shlex.join(["otoscope", "report", str(folders[name]), "--grader", wanted.grader_name])
        for name, manifest in manifests.items()
        if manifest.grader != wanted.grader
    ]
    graders = {name: manifest.grader_name for name, manifest in manifests.items()}
    ungraded = {name: record.ungraded() for name, record in records.items()}
    return ungraded, [Mismatch("graders", values=graders, commands=commands)]
