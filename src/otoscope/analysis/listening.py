"""Whether the sound helps at all, and whether the model follows the sound or a transcript where they disagree."""

from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import accuracy, aligned, difference
from otoscope.analysis.intervals import Difference, Estimate, proportion
from otoscope.analysis.summary import Summary
from otoscope.analysis.trials import ItemTrials, by_item, trial_of
from otoscope.core.request import Reply
from otoscope.core.result import Result
from otoscope.core.target import LETTERS, ShortAnswer
from otoscope.core.trial import Experiment
from otoscope.scoring.text.short_answer import mentions_answer
from otoscope.scoring.text.tokens import phrase

_LITTLE = 1 / 3
"""Of what the transcript adds, under which the sound adds nothing to speak of."""
_MOST_GAIN, _LEAST_FAILING, _SAME_REPLIES = 0.2, 0.15, 0.9


@dataclass(frozen=True)
class Listening:
    over_none: Difference | None
    """Accuracy from the sound, less that with no sound."""
    over_other: Difference | None
    follows_sound: Estimate | None
    """The share of items that the model answers from the sound, where a transcript beside it says otherwise."""
    follows_text: Estimate | None
    agrees_with_asr: Estimate | None
    """The share of items with one answer from the sound and from the recogniser's transcript."""


def listening(summary: Summary) -> Listening | None:
    if not summary.trials:
        return None
    items = list(by_item(summary.results, summary.trials).values())
    conflicts = _column(items, Experiment.CONFLICT)
    both = aligned(summary.columns.get("audio", ()), summary.columns.get("asr", ()))
    apart = [(audio, asr) for audio, asr in both if audio.attempt.key != asr.attempt.key]
    return Listening(
        over_none=_gain(items, _column(items, Experiment.NO_SOUND)),
        over_other=_gain(items, _column(items, Experiment.OTHER_SOUND)),
        follows_sound=accuracy(conflicts),
        follows_text=accuracy(conflicts, _gives_the_changed_answer),
        agrees_with_asr=_share([(audio, _same_answer(audio, asr)) for audio, asr in apart]),
    )


def is_deaf(items: Sequence[ItemTrials]) -> bool:
    """The sound helps no more than none, or than another recording's, while the transcript does."""
    columns = [column for each in (Experiment.NO_SOUND, Experiment.OTHER_SOUND) if (column := _column(items, each))]
    gains = [gain for column in columns if (gain := _gain(items, column))]
    if not gains:
        return False
    least = min(gains, key=lambda gain: gain.value)
    rows = [row for column in columns for row in aligned([item.base for item in items], column)]
    unmoved = sum(_same_answer(*row) for row in rows) >= _SAME_REPLIES * len(rows)
    failing = _share([(item.base, item.failed) for item in items])
    often_fails = bool(failing and failing.ci95[0] > _LEAST_FAILING)
    read = [each for item in items if (each := item.oracle or item.first(Experiment.TRANSCRIPT))]
    if from_text := difference(read, [item.base for item in items]):
        # Unsure replies leave a difference undecided. Those that come without the sound too owe it nothing.
        text_helps = from_text.decided or (unmoved and often_fails and from_text.value > _MOST_GAIN)
        return text_helps and least.ci95[0] <= 0 and least.value < _LITTLE * from_text.value > 0
    # Where the picture is needed too, a model that hears well and sees nothing gains as little from the sound.
    if 2 * sum(bool(item.base.item.evidence.video) for item in items) > len(items):
        return False
    # With no transcript, a model that reasons badly gains as little from the sound. But its replies vary with it.
    return often_fails and (unmoved or least.ci95[1] <= _MOST_GAIN)


def _column(items: Sequence[ItemTrials], experiment: Experiment) -> list[Result]:
    return [result for item in items if (result := item.first(experiment))]


def _gain(items: Sequence[ItemTrials], without: Sequence[Result]) -> Difference | None:
    return difference([item.base for item in items], without)


def _share(holding: Sequence[tuple[Result, bool]]) -> Estimate | None:
    if not holding:
        return None
    return proportion([float(holds) for _, holds in holding], [result.item.cluster for result, _ in holding])


def _same_answer(one: Result, other: Result) -> bool:
    def said(result: Result) -> list[str]:
        return [token.key for token in phrase(result.score.extracted or (result.attempt.reply or Reply()).text)]

    return (one.correct and other.correct) or (one.correct == other.correct and said(one) == said(other))


def _gives_the_changed_answer(result: Result) -> float:
    given, options = result.score.extracted or "", result.item.options
    if options and len(given) == 1:
        given = options[LETTERS.index(given)]
    return not result.correct and mentions_answer(ShortAnswer(trial_of(result).words[0][1]), given)
