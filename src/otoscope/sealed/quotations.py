"""Options that quote another recording, as the wrong options of `RSR` questions do.

Across the line between the sample and the held-out items, such an option tells something either way. A public one
shows words of a held-out recording. A held-out one is known to be wrong once its recording is public. Twins in two
recordings are tied likewise: the answer of one rules that answer out for the other.
"""

import re
import zlib
from collections import Counter, defaultdict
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
_MOST_TWINS = 6
"""Where more items read alike, one's answer says little of another's."""


def said_in(items: Sequence[Item]) -> set[int]:
    """Hashes of the runs of words that the items show their recordings to hold."""
    texts = {each.words for each in {each for item in items for each in (item.transcript, item.asr_transcript)} if each}
    texts |= {item.answer for item in items if _QUOTED.fullmatch(item.answer)}
    return {run for text in texts for run in _runs(text)}


def quoted_groups(groups: Sequence[Sequence[Item]], elsewhere: AbstractSet[int]) -> dict[str, set[int]]:
    """By item id, the other groups that say one of its options or hold its twin. `len(groups)` is `elsewhere`."""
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
    twins = _twins(groups)
    return {
        item.id: {source for option in item.options if at not in (own := sources.get(option, ())) for source in own}
        | (twins.get(item.id, set()) - {at})
        for at, group in enumerate(groups)
        for item in group
    }


def _twins(groups: Sequence[Sequence[Item]]) -> dict[str, set[int]]:
    """By item id, the groups in which `build questions` asks exactly the same. It balances such items' answers."""
    alike: dict[object, dict[str, int]] = defaultdict(dict)
    for at, group in enumerate(groups):
        made = [item for item in group if item.options and item.tags.get("made_by") == "rules"]
        answers = Counter(asked for asked, _ in {((item.question, item.options), item.answer) for item in made})
        for item in made:
            # With several answers here, its twins are here too.
            if answers[item.question, item.options] == 1:
                alike[item.question, item.options][item.id] = at
    return {name: set(own.values()) for own in alike.values() if len(own) <= _MOST_TWINS for name in own}


def _runs(text: str) -> set[int]:
    words = _WORD.findall(text.casefold())
    return {zlib.crc32(" ".join(words[at : at + _RUN]).encode()) for at in range(len(words) - _RUN + 1)}
