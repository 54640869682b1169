"""Checking a suite for the conditions that it will be run under."""

from collections.abc import Iterable, Sequence

from otoscope.conditions.catalogue import Procedure, find_procedure
from otoscope.core.errors import BadFile, InputError, Problem
from otoscope.core.item import Item
from otoscope.core.suite import Suite
from otoscope.report.progress import Progress
from otoscope.storage.cache import Cache
from otoscope.suites.check import Checked, check_suite


def check_for(suite: Suite, procedures: Sequence[Procedure], progress: Progress) -> Checked:
    """`procedures` are those of the rows that name none."""
    named: dict[str, Procedure] = {}
    unknown = []
    rows = [(suite.place(item), item.id, item.condition) for item in suite if item.condition]
    for place, item_id, name in [*rows, *((row.place, row.id, row.condition) for row in suite.condition_rows)]:
        try:
            named[name] = find_procedure(name)
        except InputError as error:
            unknown.append(Problem(place, f"item '{item_id}': {error}"))

    def needs_recording(item: Item) -> bool:
        own = [named[item.condition]] if item.condition in named else procedures
        return any(procedure.needs_recording(item) for procedure in own)

    checked = check_suite(
        suite,
        Cache.default(),
        needs_recording=needs_recording,
        split_channels=any(procedure.view.splits_channels for procedure in procedures),
        pictures=any(procedure.condition.sees for procedure in procedures),
        track=lambda paths: progress.track("Decoding recordings", paths),
    )
    return Checked(checked.media, (*checked.problems, *unknown))


def require_valid(problems: Iterable[Problem], progress: Progress | None = None) -> None:
    """Raise if any is a fault; otherwise show the warnings."""
    problems = list(problems)
    if not all(problem.warning for problem in problems):
        raise BadFile(problems)
    if progress:
        for problem in problems:
            progress.say(str(problem))
