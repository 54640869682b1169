"""Concatenated minimum-permutation errors (cpWER): a word is right only under the right speaker."""

from collections import defaultdict

from otoscope.core.transcript import Transcript
from otoscope.scoring.error_rate import ErrorCounts, align, find_normaliser
from otoscope.scoring.structured.matching import best_pairs


def speaker_errors(
    reference: Transcript, hypothesis: Transcript, language: str = "en", normaliser: str | None = None
) -> ErrorCounts:
    """Each speaker's words are joined, and the two sets of speakers are paired in the way that gives fewest errors.

    A speaker without a partner is wholly deleted or inserted. Turns without a label count as one speaker's.
    """
    said, written = _by_speaker(reference), _by_speaker(hypothesis)
    size = max(len(said), len(written), 1)
    said, written = (texts + [""] * (size - len(texts)) for texts in (said, written))
    # The whole recording decides the units, or a speaker who only says "OK" would be counted in other ones.
    whole, rule = align(reference.words, hypothesis.words, language, normaliser), find_normaliser(normaliser)
    pairs = {
        (one, other): rule.align(one, other, whole.language, whole.metric).counts
        for one in set(said)
        for other in set(written)
    }
    costs = [[pairs[one, other].errors for other in written] for one in said]
    chosen = [pairs[said[row], written[column]] for row, column in best_pairs(costs)]
    return ErrorCounts(
        whole.metric,
        sum(each.reference_units for each in chosen),
        sum(each.substitutions for each in chosen),
        sum(each.deletions for each in chosen),
        sum(each.insertions for each in chosen),
    )


def _by_speaker(transcript: Transcript) -> list[str]:
    texts = defaultdict(list)
    for turn in transcript.spoken().turns:
        texts[turn.speaker].append(turn.text)
    return [" ".join(own) for own in texts.values()]
