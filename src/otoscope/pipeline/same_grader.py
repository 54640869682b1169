"""Making runs that were graded differently fit to compare."""

import shlex
from collections.abc import Mapping
from pathlib import Path

from otoscope.runs.folder import Record
from otoscope.scoring.official import OWN, find_rules

_MOST_COMMANDS = 3


def graded_alike(records: Mapping[str, Record], folders: Mapping[str, Path]) -> tuple[dict[str, Record], list[str]]:
    """A lenient grader would pass for a better model, so where graders differ the rules' verdicts stand for all.

    The sentence, if there is one, says how to give the runs the last grader among them.
    """
    manifests = {name: record.manifest for name, record in records.items()}
    first, *others = manifests.values()
    official = first.rules and find_rules(first.rules) is not OWN and all(each.rules == first.rules for each in others)
    if official or all(each.grader == first.grader for each in others):
        return dict(records), []
    wanted = next(each for each in reversed(manifests.values()) if each.grader)
    commands = [
        shlex.join(["otoscope", "report", str(folders[name]), "--grader", wanted.grader_name])
        for name, manifest in manifests.items()
        if manifest.grader != wanted.grader
    ]
    graders = ", ".join(f"{manifest.grader_name} in {name}" for name, manifest in manifests.items())
    remedy = " and ".join(commands) if len(commands) <= _MOST_COMMANDS else f"{commands[0]}, and so on for each folder"
    remark = f"the graders or their versions differ ({graders}), so all runs are compared by the rules alone"
    return {name: record.ungraded() for name, record in records.items()}, [
        f"{remark}; to make them alike, run {remedy} and compare again"
    ]
