"""The items that a command takes: those of `--where`, then a `--sample` of them, then the first `--limit`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import tag_of
from otoscope.analysis.sample import balanced_sample
from otoscope.core.errors import BadFile, InputError
from otoscope.core.item import Item
from otoscope.core.manifest import SettingValues
from otoscope.core.suite import Suite
from otoscope.settings.evaluation import RunSettings

_MOST_LISTED = 40


@dataclass(frozen=True)
class Subset:
    items: tuple[Item, ...]
    limited: bool
    """Whether `--limit` left any out."""
    settings: SettingValues
    """For the manifest. It is empty without `--where` and `--sample`, so that the signature is a plain run's."""


def subset_of(suite: Suite, settings: RunSettings) -> Subset:
    items: Sequence[Item] = suite.items
    stated: dict[str, str | int] = {}
    # A faulty row is no item, so the subset would be of another suite than the user means.
    if (settings.where or settings.sample) and not all(problem.warning for problem in suite.problems):
        raise BadFile(suite.problems)
    if settings.where:
        items = _matching(suite, settings.where)
        stated["where"] = _spelt(settings.where)
    if settings.sample and settings.sample > len(items):
        among = f" with {stated['where']}" if stated else ""
        raise InputError(
            f"--sample {settings.sample}: {suite.path.name} has only {len(items)} items{among}; "
            f"choose at most {len(items)}, or leave it out"
        )
    if settings.sample and settings.sample < len(items):
        items = balanced_sample(items, settings.sample, settings.seed)
        stated |= {"sample": settings.sample, "sample_seed": settings.seed}
    first = tuple(items[: settings.limit])
    return Subset(first, len(first) < len(items), stated)


def _matching(suite: Suite, where: Mapping[str, Sequence[str]]) -> list[Item]:
    """Those that have, for every tag, one of its values."""
    name = suite.path.name
    for tag, wanted in where.items():
        if not (found := {value for item in suite if (value := tag_of(item, tag))}):
            tags = {*(each for item in suite for each in item.tags), "language", "cluster"}
            raise InputError(f"--where {tag}={wanted[0]}: no item of {name} has that tag; choose among {_listed(tags)}")
        if unknown := set(wanted) - found:
            raise InputError(
                f"--where {tag}={min(unknown)}: no item of {name} has that value; choose among {_listed(found)}"
            )
    if items := [item for item in suite if all(tag_of(item, tag) in wanted for tag, wanted in where.items())]:
        return items
    together = {" ".join(f"{tag}={tag_of(item, tag) or ''}" for tag in where) for item in suite}
    raise InputError(f"--where {_spelt(where)}: no item of {name} has all these; choose among {_listed(together)}")


def _spelt(where: Mapping[str, Sequence[str]]) -> str:
    return " ".join(f"{tag}={value}" for tag in sorted(where) for value in sorted(set(where[tag])))


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = len(ordered) - _MOST_LISTED
    return ", ".join(ordered[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
