"""Telling speakers apart without a model: by their channels, or by an RTTM's turns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from otoscope.authoring.annotate.annotation import Segment
from otoscope.core.audio import RATE, Audio
from otoscope.core.span import Span, covered, crop, gaps, support
from otoscope.core.transcript import Turn
from otoscope.media.speech import utterances
from otoscope.media.wav import read_samples

UNHEARD = "<unk>"
"""Stands where somebody speaks and no words are known, so that no question takes that time for silence."""

_PAUSE = 0.8
_MOST_OF_OTHERS = 0.25
"""The share of a turn in which others may speak, for its words still to be one speaker's."""
_SHORTEST_UNHEARD, _EDGE = 0.25, 0.4
"""Seconds. Recognisers, diarisers and people put a turn's edges differently."""
_FRAME = RATE // 10
_LOUDER, _MOSTLY = 30, 0.8
"""Channels hold a speaker each if one has 30 times the others' power (15 dB) in 80% of the speech."""
_FLOOR = 1e-3
"""Of the power of loud speech: less is a pause between words."""


def checked_against(segments: Sequence[Segment], turns: Sequence[Turn]) -> list[Segment]:
    """Without a speaker where the words may be another's too, and with the speech that has no words."""
    spans = _by_speaker(turns)

    def checked(segment: Segment) -> Segment:
        others = [span for speaker, own in spans.items() if speaker != segment.speaker for span in own]
        shared = covered(crop(others, segment.span)) > _MOST_OF_OTHERS * segment.span.duration
        return replace(segment, speaker=None) if shared else segment

    return with_unheard([checked(segment) for segment in segments], turns)


def assigned(segments: Sequence[Segment], turns: Sequence[Turn]) -> list[Segment]:
    """Each segment with whoever speaks for most of it."""
    spans = _by_speaker(turns)

    def speaker(segment: Segment) -> str | None:
        seconds = {name: covered(crop(own, segment.span)) for name, own in spans.items()}
        return max(seconds, key=seconds.__getitem__) if any(seconds.values()) else None

    return checked_against([replace(segment, speaker=speaker(segment)) for segment in segments], turns)


def with_unheard(segments: Sequence[Segment], turns: Sequence[Turn]) -> list[Segment]:
    found = list(segments)
    for speaker, spans in _by_speaker(turns).items():
        known = [Span(s.span.start - _EDGE, s.span.end + _EDGE) for s in segments if s.speaker == speaker]
        missed = (gap for span in spans for gap in gaps(known, span))
        found += [Segment(gap, UNHEARD, speaker) for gap in missed if gap.duration >= _SHORTEST_UNHEARD]
    return sorted(found, key=lambda segment: segment.span.start)


def joined(turns: Sequence[Turn]) -> list[Segment]:
    """One speaker's consecutive turns as one, across a short pause."""
    found: list[Segment] = []
    for turn in turns:
        assert turn.span
        last = found[-1] if found else None
        if last and last.speaker == turn.speaker and turn.span.start - last.span.end < _PAUSE:
            found[-1] = replace(last, span=Span(last.span.start, max(last.span.end, turn.span.end)))
        else:
            found.append(Segment(turn.span, "", turn.speaker))
    return found


def channel_turns(channels: Sequence[Audio]) -> list[Turn]:
    """Who speaks when, or nothing if the channels do not hold one speaker each, as ordinary stereo does not."""
    speech = [[each.span for each in utterances(channel, pause=0.3, margin=0)] for channel in channels]
    if sum(map(bool, speech)) < 2:
        return []
    power = np.sort(np.stack([_power(channel) for channel in channels]), axis=0)
    spoken = np.zeros(power.shape[1], bool)
    for span in (span for spans in speech for span in spans):
        spoken[round(span.start * RATE / _FRAME) : round(span.end * RATE / _FRAME)] = True
    spoken &= power[-1] > _FLOOR * np.percentile(power[-1], 99)
    if not spoken.any() or np.mean(power[-1][spoken] > _LOUDER * power[-2][spoken]) < _MOSTLY:
        return []
    turns = [
        Turn("", f"channel{number}", span)
        for number, spans in enumerate(speech, 1)
        for span in spans
        if not _is_echo(span, channels[number - 1], channels)
    ]
    turns.sort(key=lambda turn: turn.span.start if turn.span else 0)
    return turns if len({turn.speaker for turn in turns}) > 1 else []


def _is_echo(span: Span, own: Audio, channels: Sequence[Audio]) -> bool:
    """Whether all that a channel holds there is another's speaker, faintly."""
    ours = _power(own.cut(span))
    theirs = np.max([_power(channel.cut(span)) for channel in channels if channel is not own], axis=0)
    return bool(ours[ours > theirs].sum() < 0.1 * ours.sum() and _LOUDER * ours.sum() < theirs.sum())


def _power(audio: Audio) -> NDArray[np.float32]:
    samples = read_samples(audio)
    power: NDArray[np.float32] = (
        np.square(np.pad(samples, (0, -len(samples) % _FRAME))).reshape(-1, _FRAME).mean(axis=1)
    )
    return power


def _by_speaker(turns: Sequence[Turn]) -> dict[str, tuple[Span, ...]]:
    spans: dict[str, list[Span]] = defaultdict(list)
    for turn in turns:
        if turn.speaker and turn.span:
            spans[turn.speaker].append(turn.span)
    return {speaker: support(own) for speaker, own in spans.items()}
