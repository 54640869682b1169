"""Telling that two files hold the same recording, or the same script."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from otoscope.authoring.screen.wording import tokens
from otoscope.core.audio import RATE, Audio
from otoscope.core.item import Item
from otoscope.core.video import Media
from otoscope.media.wav import read_samples

_FRAME = RATE // 20
_SLACK_FRAMES = 3
"""Codecs pad a recording's start and end by up to this much."""
_FEWEST_FRAMES = 40
_SAME_SOUND = 0.97
_SAME_WORDS = 95
_SHINGLE, _KEYS = 5, 4


def alike(items: Sequence[Item], media: Mapping[str, Media]) -> Iterator[tuple[Item, Item, str]]:
    """Each two whose recordings differ as files and yet are the same in substance, and how that shows."""
    # Pictures are not compared, so equal sound says too little about a video.
    heard = [(item, own.audio) for item in items if not item.video and (own := media[item.id].recording)]
    heard.sort(key=lambda each: each[1].seconds)
    loudness = cache(_loudness)
    for at, (item, audio) in enumerate(heard):
        for other, theirs in heard[at + 1 :]:
            if theirs.length - audio.length > _SLACK_FRAMES * _FRAME:
                break
            if audio.digest != theirs.digest and _rise_and_fall_together(loudness(audio), loudness(theirs)):
                yield item, other, "a copy of its sound"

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


def _loudness(audio: Audio) -> NDArray[np.float64]:
    """In overlapping windows, so that a shift of part of a frame changes little."""
    samples = read_samples(audio)
    power = np.square(samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)).mean(axis=1, dtype=np.float64)
    return np.asarray(np.sqrt(power[1:] + power[:-1]))


def _rise_and_fall_together(first: NDArray[np.float64], second: NDArray[np.float64]) -> bool:
    length = min(len(first), len(second)) - _SLACK_FRAMES
    if length < _FEWEST_FRAMES or any(each.std() <= each.mean() / 10 for each in (first[:length], second[:length])):
        return False
    shifts = [(0, 0), *(pair for by in range(1, _SLACK_FRAMES + 1) for pair in ((by, 0), (0, by)))]
    return any(np.corrcoef(first[a : a + length], second[b : b + length])[0, 1] >= _SAME_SOUND for a, b in shifts)
