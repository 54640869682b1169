"""Items that are not the separate evidence that their names suggest: copies of one sound, and copies of one row."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from otoscope.core.item import Item
from otoscope.core.result import Result


def clustered_by_sound(items: Sequence[Item], sounds: Mapping[str, str]) -> list[Item]:
    """With one cluster for all the files that hold one sound. `sounds` gives a hash of it, by item id.

    A file that the suite divides among several clusters stays divided.
    """
    clusters: dict[object, set[str]] = defaultdict(set)
    for item in items:
        clusters[item.recording, item.excerpt].add(item.cluster)
    parents: dict[str, str] = {}

    def root(cluster: str) -> str:
        while cluster in parents:
            cluster = parents[cluster]
        return cluster

    firsts: dict[str, str] = {}
    for item in items:
        if item.id in sounds and len(clusters[item.recording, item.excerpt]) == 1:
            first, own = root(firsts.setdefault(sounds[item.id], item.cluster)), root(item.cluster)
            if first != own:
                parents[own] = first
    return [replace(item, cluster=root(item.cluster)) if item.cluster in parents else item for item in items]


def find_copies(items: Sequence[Item], results: Iterable[Result]) -> dict[str, str]:
    """For each item that equals an earlier one in all but its id, its replies included: the id of that one."""
    replies: dict[str, list[object]] = defaultdict(list)
    for result in results:
        attempt = result.attempt
        replies[attempt.id].append(
            (attempt.condition.name, attempt.variant, attempt.reply and attempt.said, result.score)
        )
    alike: dict[object, list[list[Item]]] = defaultdict(list)
    for item in items:
        bare = _without_id(item)
        # Hashing narrows the search. A whole item has no hash, since its tags are a mapping.
        candidates = alike[
            repr((bare.question, bare.answer, bare.recording, bare.excerpt, bare.cluster, bare.tags)), _words(item)
        ]
        if rows := next((rows for rows in candidates if _without_id(rows[0]) == bare), None):
            rows.append(item)
        else:
            candidates.append([item])
    groups = [rows for candidates in alike.values() for rows in candidates if len(rows) > 1]
    # Where rows name no recording, equal ones with unequal replies show that each id stands for a recording.
    unnamed = [rows for rows in groups if _names_no_input(rows[0])]
    if any(replies[item.id] != replies[rows[0].id] for rows in unnamed for item in rows):
        groups = [rows for rows in groups if not _names_no_input(rows[0])]
    copies = {}
    for rows in groups:
        firsts: dict[str, str] = {}
        for item in rows:
            if (first := firsts.setdefault(repr(replies[item.id]), item.id)) != item.id:
                copies[item.id] = first
    return copies


def _without_id(item: Item) -> Item:
    return replace(item, id="", cluster="" if item.cluster == item.id and not item.independent else item.cluster)


def _words(item: Item) -> str | None:
    return item.transcript.words if item.transcript and not item.recording else None


def _names_no_input(item: Item) -> bool:
    return not (item.recording or item.transcript)
