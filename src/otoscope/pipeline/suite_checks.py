"""Checking a suite for the conditions that it will be run under."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from otoscope.conditions.catalogue import Condition, find_condition
from otoscope.core.errors import BadFile, InputError, Problem
from otoscope.core.item import Item
from otoscope.core.suite import Suite
from otoscope.core.video import Media
from otoscope.report.progress import Progress
from otoscope.storage.cache import Cache
from otoscope.storage.files import digest_of
from otoscope.suites.check import Checked, check_suite


def check_for(suite: Suite, conditions: Sequence[Condition], progress: Progress) -> Checked:
    """`conditions` are those of the rows that name none."""
    named: dict[str, Condition] = {}
    unknown = []
    for item in suite:
        try:
            if item.condition:
                named[item.condition] = find_condition(item.condition)
        except InputError as error:
            unknown.append(Problem(suite.place(item), f"item '{item.id}': {error}"))

    def needs_recording(item: Item) -> bool:
        own = [named[item.condition]] if item.condition in named else conditions
        return any(condition.needs_recording(item) for condition in own)

    checked = check_suite(
        suite,
        Cache.default(),
        needs_recording=needs_recording,
        split_channels=any(condition.view.splits_channels for condition in conditions),
        pictures=any(condition.view.sees for condition in conditions),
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


def suite_digest(items: Iterable[Item], media: Mapping[str, Media]) -> str:
    """Changes with any item, decoded sound or video, and not with where the files lie."""
    contents = (asdict(item) | {"audio": media.get(item.id, Media()).digest, "video": None} for item in items)
    return digest_of([digest_of(content) for content in contents])
