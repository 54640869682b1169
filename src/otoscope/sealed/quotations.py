"""Options that quote another recording, as the wrong options of `RSR` questions do.

Across the line between the sample and the held-out items, such an option tells something either way. A public one
shows words of a held-out recording. A held-out one is known to be wrong once its recording is public.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from collections.abc import Set as AbstractSet

from otoscope.core.item import Item
from otoscope.core.language import HAN

_WORD = re.compile(f"[{HAN}]|[^\\W{HAN}]+")
_QUOTED = re.compile('["“「].+["”」]')
_RUN = 3
_SHORTEST = 20
"""Bytes, from which an option without quotation marks that was also said is no coincidence."""
_MOST_HOSTS = 3
"""An option that is offered for more groups of recordings is a fixed label, such as an intent."""


def said_in(items: Sequence[Item]) -> set[int]:
    """Hashes of the runs of words that the items show their recordings to hold."""
    texts = {each.words for each in {each for item in items for each in (item.transcript, item.asr_transcript)} if each}
    texts |= {item.answer for item in items if _QUOTED.fullmatch(item.answer)}
    return {run for text in texts for run in _runs(text)}


def quoted_groups(groups: Sequence[Sequence[Item]], elsewhere: AbstractSet[int]) -> dict[str, set[int]]:
    """By item id, the other groups that say one of its options. Position `len(groups)` stands for `elsewhere`."""
    sayers: dict[int, set[int]] = defaultdict(set)
    for at, said in enumerate([*map(said_in, groups), elsewhere]):
        for run in said:
            sayers[run].add(at)
    hosts: dict[str, set[int]] = defaultdict(set)
    for at, group in enumerate(groups):
        for option in (option for item in group for option in item.options):
            hosts[option].add(at)
    sources = {
        option: set.intersection(*(sayers.get(run, set()) for run in runs))
        for option in hosts
        if (runs := _runs(option))
        and (_QUOTED.fullmatch(option) or (len(option.encode()) >= _SHORTEST and len(hosts[option]) <= _MOST_HOSTS))
    }
    return {
        item.id: {source for option in item.options if at not in (own := sources.get(option, ())) for source in own}
        for at, group in enumerate(groups)
        for item in group
    }


def _runs(text: str) -> set[int]:
    words = _WORD.findall(text.casefold())
    return {zlib.crc32(" ".join(words[at : at + _RUN]).encode()) for at in range(len(words) - _RUN + 1)}
