"""Scripted listeners with planted faults, for measuring `otoscope diagnose`.

A listener knows a suite's recordings and answers. It finds their turns in the sound that it is sent by their samples,
and in text by their words, and answers an item if it has all of that item's evidence. It is told nothing else.
"""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import otoscope
from otoscope.core.audio import RATE, Audio
from otoscope.core.item import Item
from otoscope.core.transcript import Turn
from otoscope.media.decode import decode
from otoscope.storage.cache import Cache

CAUSES = {
    "deaf": "not_listening",
    "cut": "cut_off",
    "long": "not_found",
    "swaps": "wrong_speaker",
    "garbles": "misheard",
    "reasons": "reasoning",
    "refuses": "no_answer",
}
"""Each fault, and the cause that it should be given."""
_DIGITS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "eleven"]
_LONG = 25
_PROBE = 64


@dataclass(frozen=True)
class KnownTurn:
    turn: Turn
    probes: tuple[bytes, bytes]
    """Its loudest samples near its start and near its end."""


class Knowledge:
    def __init__(self, suite: Path) -> None:
        self.items = otoscope.load_suite(suite).items
        self.turns = {path: self._turns(item) for path, item in {item.audio: item for item in self.items}.items()}
        self.heard_in = cache(self._heard_in)

    def evidence(self, item: Item) -> list[Turn]:
        turns = (known.turn for known in self.turns[item.audio])
        return [
            turn
            for turn in turns
            if any(turn.span.overlap(span) > turn.span.duration / 2 for span in item.evidence.audio)
        ]

    def _turns(self, item: Item) -> list[KnownTurn]:
        audio, known = decode(item.audio, Cache.default()).audio, []
        for turn in item.transcript.spoken().turns:
            samples, third = otoscope.read_samples(clip := audio.cut(turn.span)), round(turn.span.duration * RATE / 3)
            pcm = otoscope.wav_bytes(clip)[44:]
            places = (abs(samples[:third]).argmax(), 2 * third + abs(samples[2 * third : -_PROBE]).argmax())
            known.append(KnownTurn(turn, tuple(pcm[2 * at : 2 * at + _PROBE] for at in places)))
        return known

    def _heard_in(self, clip: Audio) -> dict[Turn, float]:
        """Each turn that is in the sound, with the time at which it ends there."""
        pcm, found = otoscope.wav_bytes(clip), {}
        for known in (known for turns in self.turns.values() for known in turns):
            if (start := pcm.find(known.probes[0])) >= 0 and pcm.find(known.probes[1]) >= 0:
                found[known.turn] = start / 2 / RATE + 0.8 * known.turn.span.duration
        return dict(sorted(found.items(), key=lambda pair: pair[1]))


class Listener:
    def __init__(
        self, knowledge: Knowledge, faults: Collection[str], seed: int, *, errors: float = 0.1, hears: float = 30
    ):
        self._knowledge, self._faults, self._seed, self._errors, self._hears = knowledge, faults, seed, errors, hears
        self.requests = 0

    def __call__(self, request: otoscope.Request) -> str:
        self.requests += 1
        luck = self._chance(request.text, *(clip.key for clip in request.audio))
        heard = self._hear(request)
        asked = [item for item in self._knowledge.items if item.question in request.text]
        if not asked or "Write down" in request.text:
            return " ".join(heard.values()) or "nothing"
        words = _plain(" ".join([request.text, *heard.values()]))
        for item in sorted(asked, key=lambda item: self._knowledge.evidence(item)[0] not in heard):
            if all(_plain(turn.text) in words for turn in self._knowledge.evidence(item)):
                return self._answer(item, request, heard) if luck >= self._errors else self._wrong(item)
        guesses = asked[0].options or (("yes", "no") if asked[0].answer in ("yes", "no") else ("I do not know",))
        return guesses[int(luck * len(guesses))]

    def _hear(self, request: otoscope.Request) -> dict[Turn, str]:
        if "deaf" in self._faults:
            return {}
        ends = {turn: end for clip in request.audio for turn, end in self._knowledge.heard_in(clip).items()}
        heard = {turn: turn.text for turn, end in ends.items() if "cut" not in self._faults or end <= self._hears}
        if "garbles" not in self._faults:
            return heard
        following = dict(zip(_DIGITS, [*_DIGITS[1:], _DIGITS[0]], strict=True))
        return {turn: " ".join(following.get(word, word) for word in text.split()) for turn, text in heard.items()}

    def _answer(self, item: Item, request: otoscope.Request, heard: Collection[Turn]) -> str:
        faults, prone = self._faults, self._chance(item.id)
        others = [turn for turn in heard if turn.speaker != self._knowledge.evidence(item)[0].speaker]
        rival = next((decoy.text for decoy in item.target.decoys if decoy.kind == "wrong_speaker"), None)
        if "refuses" in faults and request.audio and prone < 0.4:
            return "I'm sorry, I can't help with that."
        if "reasons" in faults and item.tags.get("dimension") == "logical_reasoning":
            return self._wrong(item)
        if "long" in faults and prone > 0.5 and sum(clip.seconds for clip in request.audio) > _LONG:
            return "I do not know"
        if "swaps" in faults and rival and any(rival.lower() in turn.text.lower() for turn in others):
            return rival
        return item.answer

    def _wrong(self, item: Item) -> str:
        others = [*item.options, *(decoy.text for decoy in item.target.decoys), "I do not know"]
        return next(each for each in others if each != item.answer)

    def _chance(self, *parts: str) -> float:
        return hashlib.sha256(repr((self._seed, parts)).encode()).digest()[0] / 256


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
