"""Spoken code words that come with Otoscope, to build hearing tests from."""

import json
from itertools import cycle
from pathlib import Path

import numpy as np

from otoscope.core.audio import RATE, Recording
from otoscope.media import wav
from otoscope.media.decode import decode
from otoscope.storage.cache import Cache

_DATA = Path(__file__).parents[1] / "data"
_GAP = 2 * RATE


class CodeWords:
    """Builds recordings in `folder`. Each word is used in turn, so no earlier reply can be reused."""

    def __init__(self, folder: Path, cache: Cache) -> None:
        index = json.loads((_DATA / "probe" / "probe.json").read_bytes())

        def samples(name: str) -> wav.Samples:
            return wav.read_samples(decode(_DATA / "probe" / name, cache).audio)

        self._folder, self._cache, self._made = folder, cache, 0
        self._spoken = {word: samples(name) for word, name in index["words"].items()}
        self._filler = [samples(entry["file"]) for entry in index["filler"]]
        self._words = cycle(self._spoken)

    def with_word(self, seconds: float, *, first: bool = False) -> tuple[str, wav.Samples]:
        """A code word, and `seconds` of talk that end with it, or begin with it."""
        word = next(self._words)
        spoken = self._spoken[word]
        talk = self.talk(max(0, seconds - len(spoken) / RATE))
        return word, np.concatenate([spoken, talk] if first else [talk, spoken])

    def talk(self, seconds: float) -> wav.Samples:
        """Whole sentences about nothing, with pauses."""
        samples, position = np.zeros(round(seconds * RATE), np.float32), 0
        for sentence in cycle(self._filler):
            if position + len(sentence) > len(samples):
                break
            samples[position : position + len(sentence)] = sentence
            position += len(sentence) + _GAP
        return samples

    def record(self, samples: wav.Samples) -> Recording:
        self._made += 1
        path = self._folder / f"{self._made}.wav"
        path.write_bytes(wav.header(len(samples)) + wav.to_pcm(samples))
        return decode(path, self._cache)
