"""Telling that two files hold the same recording, or the same script."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

from rapidfuzz import fuzz

from otoscope.authoring.screen.wording import tokens
from otoscope.core.audio import Audio
from otoscope.core.item import Item
from otoscope.core.video import Media
from otoscope.media.shared_sound import Peaks, shared_sound

_SAME_WORDS = 95
_SHINGLE, _KEYS = 5, 4


def alike(
    items: Sequence[Item], media: Mapping[str, Media], peaks: Callable[[Audio], Peaks]
) -> Iterator[tuple[Item, Item, str]]:
    """Each two whose recordings differ as files and yet are the same in substance, and how that shows."""
    # Pictures are not compared, so equal sound says too little about a video.
    heard = [(item, own.audio) for item in items if not item.video and (own := media[item.id].recording)]
    for each in shared_sound([peaks(audio) for _, audio in heard]):
        (item, audio), (other, theirs) = heard[each.one], heard[each.other]
        if each.whole and audio.digest != theirs.digest:
            yield item, other, "a copy of its audio"

    # Where the voice holds the answer, many recordings rightly share their words.
    worded = [item for item in items if item.transcript and item.text_sufficient and not item.video]
    words = [tokens(item.transcript.words) for item in worded if item.transcript]
    buckets = defaultdict(list)
    for at, said in enumerate(words):
        shingles = {zlib.crc32(" ".join(said[i : i + _SHINGLE]).encode()) for i in range(len(said) - _SHINGLE + 1)}
        # Texts that share most of their shingles nearly always share one of their lowest few.
        for key in sorted(shingles)[:_KEYS]:
            buckets[key].append(at)
    for one, two in sorted({pair for bucket in buckets.values() for pair in combinations(bucket, 2)}):
        if fuzz.ratio(words[one], words[two], score_cutoff=_SAME_WORDS):
            yield worded[one], worded[two], "nearly the same transcript"
