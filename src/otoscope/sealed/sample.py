"""Choosing and writing the public sample, so that it tells nothing of what is held out."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.media.shared_sound import Peaks, shared_sound
from otoscope.sealed.copies import Copies
from otoscope.sealed.protocol import SMALLEST_CELL
from otoscope.sealed.published import Published, marks_of
from otoscope.sealed.quotations import quoted_groups
from otoscope.storage.files import replacing
from otoscope.suites.write import write_suite

_LARGEST_SHARE = 1 / 3
"""That a sample may grow to when even the smallest group is more than was asked for."""


@dataclass(frozen=True)
class Split:
    public: list[Item]
    held: list[Item]
    unused: list[Item]
    """In neither part, since an option quotes a recording of the other, or a twin lies there."""


def split(
    items: Sequence[Item], copies: Mapping[str, Copies], sounds: Mapping[str, Peaks], share: float, published: Published
) -> Split:
    """`sounds` are the items' recordings, by fingerprint."""
    marks = {item.id: set(marks_of(item, copies[item.id])) for item in items}
    groups, forced = _groups(items, marks, {**published.sounds, **sounds}, published.marks)
    quoted = quoted_groups(groups, published.said)
    position = {item.id: at for at, group in enumerate(groups) for item in group}
    earlier = len(groups)

    def showing(chosen: set[int]) -> Split:
        parts, shown = Split([], [], []), chosen | {earlier}
        for item in items:
            if position[item.id] in chosen:
                (parts.public if quoted[item.id] <= shown else parts.unused).append(item)
            else:
                (parts.unused if quoted[item.id] & shown else parts.held).append(item)
        return parts

    if (left := len(showing(forced).held)) < SMALLEST_CELL:
        gone = f", once the {len(items) - left} that an earlier sample gives away are set aside" * (left < len(items))
        raise InputError(
            f"only {left} items can be held out{gone}, and a score on fewer than "
            f"{SMALLEST_CELL} would give answers away; add items"
        )

    def size(chosen: Iterable[int]) -> int:
        return sum(len(groups[at]) for at in chosen)

    # Groups that quote each other go together, which costs no item.
    root = _linked((position[name], other) for name, others in quoted.items() for other in others - {earlier})
    closed: dict[Hashable, set[int]] = defaultdict(set)
    for at in sorted(set(range(len(groups))) - forced):
        closed[root.get(at, at)].add(at)
    chosen, taken = set(forced), size(forced)
    most = min(round(share * len(items)), taken + left - SMALLEST_CELL)
    for each in closed.values():
        if taken + size(each) <= most:
            chosen, taken = chosen | each, taken + size(each)
    if chosen or not share:
        return showing(chosen)

    def usable(chosen: set[int], most: float) -> bool:
        return size(chosen) <= most and bool((parts := showing(chosen)).public) and len(parts.held) >= SMALLEST_CELL

    candidates = [*closed.values(), *({at} for at in range(len(groups)))]
    if not (starts := [each for each in candidates if usable(each, _LARGEST_SHARE * len(items))]):
        raise InputError(
            f"no sample of the {len(items)} items leaves enough to hold out, since items that share audio, words, a "
            f"cluster or a pair stay together (the smallest such group has {min(map(len, groups))}), and options that "
            "quote another recording must not cross over; add recordings, or give --sample-share 0 for none"
        )
    # It grows along the quotations, so that few of them cross.
    grown = sorted(min(starts, key=lambda each: (len(showing(each).unused), size(each))))
    for at in grown:
        for other in sorted({other for item in groups[at] for other in quoted[item.id]} - {earlier, *grown}):
            if usable({*grown, other}, most):
                grown.append(other)
    return showing(set(grown))


def write_sample(folder: Path, items: Sequence[Item], copies: Mapping[str, Copies]) -> Path:
    used = {copy for item in items for copy in copies[item.id] if copy}
    paths = {copy: folder / "media" / f"{copy.fingerprint[:16]}{copy.suffix}" for copy in used}
    for copy, path in paths.items():
        with replacing(path) as file:
            file.write(copy.content())
    # A cluster is by default the path of the owner's file.
    clusters = {name: f"cluster-{at}" for at, name in enumerate(dict.fromkeys(item.cluster for item in items), 1)}
    shown = []
    for item in items:
        audio, video = (paths[copy] if copy else None for copy in copies[item.id])
        shown.append(replace(item, audio=audio, video=video, excerpt=None, cluster=clusters[item.cluster]))
    write_suite(folder / "suite.jsonl", shown)
    return folder / "suite.jsonl"


def _groups(
    items: Sequence[Item], marks: Mapping[str, set[str]], sounds: Mapping[str, Peaks], published: set[str]
) -> tuple[list[list[Item]], set[int]]:
    """Items that are linked by their contents, a cluster or a pair; and the positions of groups that were public."""
    names = list(sounds)
    links = [(names[each.one], names[each.other]) for each in shared_sound(list(sounds.values()))]
    for item in items:
        own = (*marks[item.id], *[f"pair {item.pair}"] * bool(item.pair))
        links += [(link, f"cluster {item.cluster}") for link in own]
    root = _linked(links)
    found = defaultdict(list)
    for item in items:
        found[root[f"cluster {item.cluster}"]].append(item)
    # By hash: the same on every run, and unrelated to the suite's order.
    order = sorted(found, key=lambda key: min(min(marks[item.id]) for item in found[key]))
    public = {root[mark] for mark in published if mark in root}
    return [found[key] for key in order], {at for at, key in enumerate(order) if key in public}


def _linked(links: Iterable[tuple[Hashable, Hashable]]) -> dict[Hashable, Hashable]:
    """Gives all that are linked, through however many others, one value."""
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet()
    for one, other in links:
        sets.add(one)
        sets.add(other)
        sets.merge(one, other)
    return {each: sets[each] for each in sets}
