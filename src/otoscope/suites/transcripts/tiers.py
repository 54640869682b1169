"""Telling which tiers of a TextGrid or ELAN file hold what was said. The others have phones, glosses or notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import combinations
from statistics import median

from otoscope.core.span import Span, covered
from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.contents import Reading, in_order, some_of
from otoscope.suites.transcripts.speakers import as_turns


class _Holds(IntEnum):
    """Of a speaker's tiers, the one that comes first here is read."""

    UTTERANCES = 0
    WORDS = 1
    UNKNOWN = 2
    OTHER = 3


_NAMES = {
    _Holds.OTHER: "phones?|phonemes?|phonetic|phons?|ipa|mau|kan|mas|syll?|syllables?|tones?|pitch|pinyin|comments?|"
    "notes?|translations?|ft|gloss(?:es)?|ge|mb|morphs?|pos|ref|markers?|emotions?|noises?|events?|gestures?|gaze|"
    "lang|language|topics?|音素|音节|声韵母?|拼音|备注|翻译",
    _Holds.WORDS: "words?|wrd|ort|tokens?|词|字",
    _Holds.UTTERANCES: "utt|utterances?|phrases?|sentences?|text|tx|transcript|transcription|ortho|orthography|ipus?|"
    "speech|default|文本|内容|句子",
}
_PATTERNS = {holds: re.compile(rf"(?<![^\W_])(?:{names})(?![^\W\d_])", re.I) for holds, names in _NAMES.items()}
_PAUSES = {"sil", "sp", "spn", "<eps>", "<p:>", "#", "_"}
"""What aligners write where nothing is said."""
_LONGEST_PHONE = 0.15


@dataclass(frozen=True)
class Tier:
    name: str
    turns: Sequence[Turn]
    participant: str | None = None
    parent: str | None = None
    coded: bool = False
    """It holds points in time, or values from a fixed list."""

    @property
    def holds(self) -> _Holds:
        named = next((holds for holds, pattern in _PATTERNS.items() if pattern.search(self.name)), _Holds.UNKNOWN)
        if self.coded or (named is _Holds.UNKNOWN and self._looks_like_phones()):
            return _Holds.OTHER
        return named

    @property
    def speaker(self) -> str | None:
        """The participant, or else what is left of `Anna - words`."""
        name = _PATTERNS[self.holds].sub("", self.name) if self.holds in _PATTERNS else self.name
        return self.participant or name.strip(" -_@.:()[]\"'") or None

    @property
    def spans(self) -> list[Span]:
        return [turn.span for turn in self.turns if turn.span]

    def _looks_like_phones(self) -> bool:
        short = all(len(turn.text) <= 4 and max(turn.text, default="") < "\u2e80" for turn in self.turns)
        return short and len(self.spans) > 3 and median(span.duration for span in self.spans) < _LONGEST_PHONE


@dataclass(frozen=True)
class Tiers:
    tiers: Sequence[Tier]

    def select(self, part: str | None, recording: str | None) -> Reading:
        chosen = self._named(part) if part else self._spoken()
        turns: list[Turn] = []
        words: list[Turn] = []
        for tier in chosen:
            speaker, of_words = tier.speaker, tier.holds is _Holds.WORDS and len(tier.spans) == len(tier.turns)
            said = (turn for turn in tier.turns if turn.text not in _PAUSES)
            (words if of_words else turns).extend(replace(turn, speaker=speaker) for turn in said)
        return Reading(
            in_order([*turns, *as_turns(words)]),
            words=() if turns else words,
            own_speakers=not any(tier.participant for tier in chosen),
            warnings=() if part else tuple(self._doubts(chosen))[:1],
        )

    def _named(self, part: str) -> list[Tier]:
        chosen: dict[int, Tier] = {}
        for name in [part] if any(tier.name == part for tier in self.tiers) else map(str.strip, part.split(",")):
            found = [number for number, tier in enumerate(self.tiers, 1) if tier.name == name]
            found = found or [number for number in range(1, len(self.tiers) + 1) if str(number) == name]
            if len(found) != 1:
                raise self._unclear(f"has {len(found) or 'no'} tiers named '{name}'")
            chosen[found[0]] = self.tiers[found[0] - 1]
        return list(chosen.values())

    def _spoken(self) -> list[Tier]:
        filled = [tier for tier in self.tiers if tier.turns]
        usable = {tier.name for tier in filled if tier.holds is not _Holds.OTHER}
        by_speaker: dict[str | None, list[Tier]] = {}
        for tier in filled:
            # A dependent tier says its parent's words again, unless the parent only numbers the utterances.
            stands_in = tier.parent not in usable and tier.holds < _Holds.UNKNOWN
            if tier.holds is not _Holds.OTHER and (tier.parent is None or stands_in):
                by_speaker.setdefault(tier.speaker, []).append(tier)
        if filled and not by_speaker:
            raise self._unclear("has no tier of words, only phones, points or notes")
        chosen = []
        for tiers in by_speaker.values():
            best = min(tier.holds for tier in tiers)
            chosen += (own := [tier for tier in tiers if tier.holds is best])
            if len({tier.name for tier in own}) > 1:
                raise self._unclear("has several tiers that could be one speaker's words")
        if len(by_speaker) > 1 and (None in by_speaker or len({bool(tier.participant) for tier in chosen}) > 1):
            raise self._unclear("has tiers that could be speakers or could be notes")
        for first, second in combinations(chosen, 2):
            if first.name != second.name and _share_edges(first, second):
                raise self._unclear(
                    f"has the same times in '{first.name}' and '{second.name}', as two speakers would not"
                )
            shorter, longer = sorted(covered(tier.spans) for tier in (first, second))
            if first.name != second.name and covered([*first.spans, *second.spans]) - longer < shorter / 10:
                raise self._unclear(f"has '{first.name}' and '{second.name}', who as speakers always talk at once")
        return chosen

    def _doubts(self, chosen: Sequence[Tier]) -> list[str]:
        names = [first.name for first, second in combinations(chosen, 2) if first.name == second.name]
        return [str(self._unclear(f"has several tiers named '{n}', which are all read as that speaker")) for n in names]

    def _unclear(self, why: str) -> ValueError:
        tiers = some_of([f"{number} '{tier.name}'" for number, tier in enumerate(self.tiers, 1)])
        return ValueError(f"{why}; choose by adding #NAME,NAME or #NUMBER to the file's name (tiers: {tiers})")


def _share_edges(first: Tier, second: Tier) -> bool:
    fewer, more = sorted((first.spans, second.spans), key=len)
    starts, ends = {round(span.start, 3) for span in more}, {round(span.end, 3) for span in more}
    return sum(round(span.start, 3) in starts and round(span.end, 3) in ends for span in fewer) > len(fewer) / 2
