"""Loading and checking suites."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from otoscope.conditions.catalogue import Condition, find_condition
from otoscope.core.errors import BadFile, InputError, Problem
from otoscope.core.item import Item
from otoscope.core.suite import Suite
from otoscope.core.video import Media
from otoscope.report.progress import Progress
from otoscope.storage.cache import Cache
from otoscope.storage.files import digest_of
from otoscope.suites.check import Checked, check_suite
from otoscope.suites.columns import MapSpelling
from otoscope.suites.read import read_suite


def load_suite(path: str | Path, *, map: MapSpelling = None, confine: bool = False) -> Suite:
    """Read a suite without opening its recordings. Raises `BadFile`, which lists every fault.

    `map` names the columns of fields, as in `{"question": "Frage"}`. With `confine`, no path may leave its folder.
    """
    suite = read_suite(Path(path), map=map, confine=confine)
    require_sound(suite.problems)
    return suite


def check(
    suite: str | Path | Suite, *, map: MapSpelling = None, confine: bool = False, progress: bool = False
) -> tuple[Problem, ...]:
    """Every fault and warning of a suite and its recordings."""
    found = suite if isinstance(suite, Suite) else read_suite(Path(suite), map=map, confine=confine)
    return check_for(found, [find_condition("av")], Progress(shown=progress)).problems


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


def require_sound(problems: Iterable[Problem], progress: Progress | None = None) -> None:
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
