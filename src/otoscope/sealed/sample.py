"""Choosing and writing the public sample, so that it tells nothing of what is held out."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.sealed.copies import Copies
from otoscope.sealed.protocol import SMALLEST_CELL
from otoscope.storage.files import digest_of, replacing, to_json
from otoscope.suites.write import write_suite

_QUOTATION = 20
"""Bytes, from which an option that was also said is no coincidence: about four words, or seven characters."""
_LARGEST_SHARE = 1 / 3
"""That a sample may grow to when even the smallest group is more than was asked for."""


class Published:
    """Hashes of all that any edition's sample has shown. What was public once is never held out again."""

    def __init__(self, sealed: Path) -> None:
        self._path = sealed / "published.json"
        try:
            self.marks: set[str] = set(json.loads(self._path.read_bytes())["marks"]) if self._path.exists() else set()
        except (ValueError, TypeError, KeyError):
            raise InputError(f"{self._path} is damaged; restore it from a copy, or choose another --out") from None

    def add(self, items: Sequence[Item], copies: Mapping[str, Copies]) -> None:
        self.marks |= {mark for item in items for mark in _contents(item, copies[item.id])}
        with replacing(self._path) as file:
            file.write(to_json({"format": 1, "marks": sorted(self.marks)}, indent=1))

    def require_free(self, folder: Path) -> None:
        """A folder is written to only if it is empty or holds an earlier sample of this suite."""
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            files = {path.stem for path in folder.glob("media/[!.]*")}
            if not files or files - {mark[:16] for mark in self.marks}:
                raise InputError(f"{folder} holds other files; name an empty folder for the sample with --sample")


def choose_sample(items: Sequence[Item], copies: Mapping[str, Copies], share: float, published: set[str]) -> list[Item]:
    groups = _groups(items, copies)
    marks = [{mark for item in group for mark in _contents(item, copies[item.id])} for group in groups]
    chosen = {item.id for own, group in zip(marks, groups, strict=True) if own & published for item in group}
    spare = len(items) - SMALLEST_CELL
    if len(chosen) > spare:
        public = f", once the {len(chosen)} that an earlier sample made public are set aside" * bool(chosen)
        raise InputError(
            f"only {len(items) - len(chosen)} items can be held out{public}, and a score on fewer than "
            f"{SMALLEST_CELL} would give answers away; add items"
        )
    # By hash: the same on every run, and unrelated to the suite's order.
    for _, group in sorted(zip(marks, groups, strict=True), key=lambda pair: min(pair[0])):
        if group[0].id not in chosen and len(chosen) + len(group) <= min(spare, round(share * len(items))):
            chosen |= {item.id for item in group}
    if share and not chosen:
        smallest = min(groups, key=len)
        if len(smallest) > min(spare, _LARGEST_SHARE * len(items)):
            raise InputError(
                f"the smallest sample of whole recordings, clusters and pairs would take {len(smallest)} of the "
                f"{len(items)} items, which leaves too few; add recordings, or give --sample-share 0 for none"
            )
        chosen = {item.id for item in smallest}
    return [item for item in items if item.id in chosen]


def quoting(items: Sequence[Item], others: Sequence[Item]) -> list[Item]:
    """Those of `items` with an option that is a line of a recording of `others`, and not of their own."""

    def words(text: str) -> str:
        return " ".join(re.findall(r"\w+", text.casefold()))

    said = "\n".join(words(transcript.words) for transcript in {item.transcript for item in others} if transcript)

    def borrows(item: Item) -> bool:
        lines = [line for line in map(words, item.options) if len(line.encode()) >= _QUOTATION and line in said]
        return any(line not in words(item.transcript.words if item.transcript else "") for line in lines)

    return list(filter(borrows, items))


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


def _contents(item: Item, copies: Copies) -> Iterator[str]:
    """The same script in another voice gives as much away as the same recording."""
    yield from (copy.fingerprint for copy in copies if copy)
    if item.transcript and (words := item.transcript.words.casefold()):
        yield digest_of(words)


def _groups(items: Sequence[Item], copies: Mapping[str, Copies]) -> list[list[Item]]:
    """Items that are linked, through however many others, by their contents, a cluster or a pair."""
    parents: dict[str, str] = {}

    def root(link: str) -> str:
        while (parent := parents.setdefault(link, link)) != link:
            parents[link] = parents[parent]
            link = parent
        return link

    for item in items:
        for link in (*_contents(item, copies[item.id]), *[f"pair {item.pair}"] * bool(item.pair)):
            parents[root(link)] = root(f"cluster {item.cluster}")
    groups = defaultdict(list)
    for item in items:
        groups[root(f"cluster {item.cluster}")].append(item)
    return list(groups.values())
