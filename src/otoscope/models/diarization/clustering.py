"""Grouping pieces of speech by speaker, from their embeddings and the segmentation model's votes.

An embedding of little speech is noisy, and so resembles nothing much. Cosines are corrected for that, so that one
voice scores about 1 against itself however little of it there is, and one threshold serves all lengths.
"""

import numpy as np
from numpy.typing import NDArray

from otoscope.models.diarization.embedding import unit
from otoscope.models.diarization.segmentation import Floats, Segmentation

Labels = NDArray[np.intp]

_NOISE = 0.5
"""Seconds of speech at which half of an embedding's variance is noise."""
_SAME_VOICE = 0.88
"""The corrected cosine from which two groups are one speaker."""
_VOTE = 0.08
"""What unanimous votes add to a cosine, or take from it."""
_SEED, _LEAST_SPEECH = 1.0, 2.0
"""Seconds. Shorter pieces only join speakers that are already found, and a speaker needs this much in all."""
_CLEAR_MARGIN, _STRANGER = 0.04, 0.75
"""A piece is doubtful if it fits a second speaker nearly as well, or fits even its own worse than this."""


def cluster(found: Segmentation, embeddings: Floats, speakers: int | None) -> tuple[Labels, NDArray[np.bool_]]:
    """Each piece's speaker, and whether that is doubtful."""
    seconds = np.array([piece.duration for piece in found.pieces], np.float32)
    # The longest are seeds in any case, so that every speaker who was asked for can have one.
    seeds = np.flatnonzero(seconds >= min(_SEED, np.sort(seconds)[-(speakers or 1) :][0]))
    among = np.ix_(seeds, seeds)
    groups = _agglomerate(embeddings[seeds], seconds[seeds], found.same[among], found.heard[among], speakers)
    members = np.zeros((len(seconds), len(groups)), np.float32)
    for number, group in enumerate(groups):
        members[seeds[group], number] = 1
    fit = _fit(found, embeddings, seconds, members)
    labels = fit.argmax(axis=1)
    for number, group in enumerate(groups):
        if number not in labels:
            labels[seeds[group]] = number
    own = np.eye(len(groups), dtype=bool)[labels]
    fit = _fit(found, embeddings, seconds, own.astype(np.float32))
    margin = (fit[own] - np.where(own, -np.inf, fit).max(axis=1)) * _reliability(seconds) ** 2
    return labels, (margin < _CLEAR_MARGIN) | (fit[own] < _STRANGER)


def _reliability(seconds: Floats) -> Floats:
    """The cosine to expect between a voice and an embedding of that much of it."""
    expected: Floats = np.sqrt(seconds / (seconds + _NOISE))
    return expected


def _agglomerate(
    embeddings: Floats, seconds: Floats, same: Floats, heard: Floats, speakers: int | None
) -> list[list[int]]:
    """Joins the two most alike groups until no two are one voice, or until only `speakers` are left."""
    groups = {at: [at] for at in range(len(seconds))}
    sums, seconds = embeddings * seconds[:, None], seconds.copy()
    voices = embeddings / _reliability(seconds)[:, None]
    scores = np.full((len(seconds), len(seconds)), -np.inf, np.float32)

    def compare(one: int) -> None:
        others = [at for at in groups if at != one]
        row = voices[others] @ voices[one] + _VOTE * same[one, others] / (heard[one, others] + 1)
        if speakers:
            # Ward's criterion, or an odd noise would keep a speaker's place and two people would share one.
            row = (row - 1) / (1 / seconds[one] + 1 / seconds[others])
        scores[one, others] = scores[others, one] = row

    for at in groups:
        compare(at)
    while len(groups) > (speakers or 1):
        kept, gone = divmod(int(scores.argmax()), len(scores))
        if not speakers and scores[kept, gone] < _SAME_VOICE:
            break
        groups[kept] += groups.pop(gone)
        for values in (sums, seconds, same, same.T, heard, heard.T):
            values[kept] += values[gone]
        voices[kept] = unit(sums[kept]) / _reliability(seconds[kept])
        scores[gone] = scores[:, gone] = -np.inf
        compare(kept)
    least = 0 if speakers else min(_LEAST_SPEECH, seconds.max())
    return [group for at, group in groups.items() if seconds[at] >= least]


def _fit(found: Segmentation, embeddings: Floats, seconds: Floats, members: Floats) -> Floats:
    """How like each speaker each piece is. A piece is left out of its own speaker, or it would vouch for itself."""
    weights = members * seconds[:, None]
    sums, totals = weights.T @ embeddings, weights.sum(axis=0)
    fit: Floats = embeddings @ (unit(sums) / _reliability(np.maximum(totals, 1e-3))[:, None]).T
    pieces, own = np.nonzero(members)
    rest = unit(sums[own] - embeddings[pieces] * seconds[pieces, None])
    left = np.maximum(totals[own] - seconds[pieces], 1e-3)
    fit[pieces, own] = (embeddings[pieces] * rest).sum(axis=1) / _reliability(left) * (left > 0.01)
    fit /= _reliability(seconds)[:, None]
    fit += _VOTE * (found.same @ members) / (found.heard @ members + 1)
    return fit
