"""The cause of each failure, and what it costs, from the stored experiments of `otoscope diagnose`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from otoscope.analysis.causes import Cause, Method
from otoscope.analysis.hearing_limit import hearing_limit
from otoscope.analysis.intervals import Estimate, proportion
from otoscope.analysis.listening import is_deaf
from otoscope.analysis.summary import Summary
from otoscope.analysis.trials import ItemTrials, against_control, by_item
from otoscope.core.dimensions import layer_of
from otoscope.core.request import Reply
from otoscope.core.result import Purpose, Result
from otoscope.core.score import Outcome
from otoscope.core.trial import SCREENING, Experiment
from otoscope.scoring.text.thinking import without_thinking

FLIPS = {
    Experiment.MOVED: Cause.CUT_OFF,
    Experiment.SPEAKER_OUT: Cause.WRONG_SPEAKER,
    Experiment.LABELLED: Cause.WRONG_SPEAKER,
    Experiment.MENDED: Cause.MISHEARD,
    Experiment.PICTURE_ALONE: Cause.NOT_SEEN,
    Experiment.EVIDENCE_ALONE: Cause.NOT_FOUND,
}
"""The cause that each shows by making a failed item right. Of several that fit an item, the first stands."""
_FLOOR = 0.02
"""Of the items. A cause that no flip shows is established where the interval of its cost lies above this."""
_SHOWS_HEARING = 0.25
"""The share of failures that experiments on the sound must mend, to show that the model does listen."""


@dataclass(frozen=True)
class Proof:
    """Why one item failed."""

    cause: Cause
    experiment: Experiment | None = None
    shown: Result | None = None
    """The attempt that shows it: one that worked, or for reasoning the one that failed although it had the words."""
    control: Result | None = None


@dataclass(frozen=True)
class CauseFigures:
    cause: Cause
    ids: tuple[str, ...]
    points: Estimate
    """The share of all diagnosed items that it costs."""
    established: bool
    experiment: Experiment | None = None
    """That which proved most of its items."""
    tried: int = 0
    mended: int = 0
    """Of the `tried` items, those that the experiment made right at the first try."""
    by_control: int = 0
    """Of the `mended`, those that the control made right too."""
    seconds: float | None = None


@dataclass(frozen=True)
class Proofs:
    items: Mapping[str, ItemTrials]
    of_item: Mapping[str, Proof]
    """For each item that failed."""
    causes: Sequence[CauseFigures]
    """The costliest first."""

    @property
    def main(self) -> CauseFigures | None:
        return next((each for each in self.causes if each.established), None)


def proofs(summary: Summary) -> Proofs | None:
    """`None` for a run that was not diagnosed."""
    return prove(by_item(summary.results, summary.trials)) if summary.trials else None


def prove(items: Mapping[str, ItemTrials]) -> Proofs:
    failed = {key: item for key, item in items.items() if item.failed}
    tests = {experiment: against_control(failed.values(), experiment) for experiment in FLIPS}
    helping = {experiment for experiment, test in tests.items() if test.passes()}
    tested = sum(test.recordings > 1 for test in tests.values())
    shown = {experiment for experiment, test in tests.items() if test.passes(max(1, tested))}

    of_item = {key: _before_hearing(item) or _by_flip(item, helping) for key, item in failed.items()}
    later = [key for key, proof in of_item.items() if proof.cause in (*FLIPS.values(), Cause.UNEXPLAINED)]
    later = [key for key in later if not _only_in_the_picture(failed[key].base)]
    hears = sum(of_item[key].experiment in shown for key in later) >= _SHOWS_HEARING * len(later)
    if not hears and is_deaf(list(items.values())):
        of_item |= {
            key: Proof(Cause.NOT_LISTENING, Experiment.NO_SOUND, failed[key].first(Experiment.NO_SOUND))
            for key in later
        }

    def figures(cause: Cause) -> CauseFigures:
        own = {key: proof for key, proof in of_item.items() if proof.cause is cause}
        used = [proof.experiment for proof in own.values()]
        experiment, points = max(used, key=used.count), _cost(items, own)
        if cause is Cause.UNEXPLAINED or experiment not in FLIPS:
            sure = [key for key, proof in own.items() if not _may_be_no_failure(items[key], proof)]
            costly = len(sure) > 1 and _cost(items, sure).ci95[0] > _FLOOR
            return CauseFigures(cause, tuple(own), points, costly and cause is not Cause.UNEXPLAINED, experiment)
        first_tries = [each for item in failed.values() if (each := item.first(experiment, Purpose.EXPERIMENT))]
        mended = [failed[each.item.id].pairs(experiment).get(SCREENING) for each in first_tries if each.correct]
        return CauseFigures(
            cause,
            tuple(own),
            points,
            established=not shown.isdisjoint(used),
            experiment=experiment,
            tried=len(first_tries),
            mended=len(mended),
            by_control=sum(pair[1].correct for pair in mended if pair),
            seconds=hearing_limit(items.values()) if cause is Cause.CUT_OFF else None,
        )

    found = {proof.cause for proof in of_item.values()}
    causes = [figures(cause) for cause in Method.EXPERIMENTS.keys if cause in found]
    return Proofs(items, of_item, sorted(causes, key=lambda each: (each.cause is Cause.UNEXPLAINED, -len(each.ids))))


def _may_be_no_failure(item: ItemTrials, proof: Proof) -> bool:
    """That a model does not listen is shown over the suite, and rests on no one reply."""
    unsure = item.base.unsure or bool(proof.shown and proof.shown.unsure)
    return unsure and proof.cause is not Cause.NOT_LISTENING


def _cost(items: Mapping[str, ItemTrials], ids: Collection[str]) -> Estimate:
    return proportion([float(key in ids) for key in items], [item.base.item.cluster for item in items.values()])


def _before_hearing(item: ItemTrials) -> Proof | None:
    """The causes that better hearing would not mend."""
    base = item.base
    if gave_no_answer(base):
        return Proof(Cause.NO_ANSWER)
    if not base.item.text_sufficient:
        return Proof(Cause.MISSED_TONE)
    narrowed = item.first(Experiment.EVIDENCE_TURNS) or next(iter(item.results(Experiment.TRANSCRIPT)[-1:]), None)
    read = [each for each in (item.oracle, *item.results(Experiment.TRANSCRIPT), narrowed) if each]
    if len(set(map(id, read))) < 2 or any(each.correct for each in read):
        return None
    understanding = layer_of(base.item.tags.get("dimension")) == "understanding"
    return Proof(Cause.UNDERSTANDING if understanding else Cause.REASONING, Experiment.EVIDENCE_TURNS, narrowed)


def gave_no_answer(result: Result) -> bool:
    """ "I do not know" is an answer, and says that the model did not hear."""
    reply = result.attempt.reply or Reply()
    empty = not (reply.tool_calls or without_thinking(reply.text).strip())
    return empty or result.outcome in (Outcome.REFUSED, Outcome.TRUNCATED) or result.score.error_kind == "recital"


def _by_flip(item: ItemTrials, helping: Collection[Experiment]) -> Proof:
    for experiment, cause in FLIPS.items():
        if item.flips(experiment, cause_exists=experiment in helping):
            pairs = item.pairs(experiment).values()
            return Proof(cause, experiment, *next(pair for pair in pairs if pair[0].correct and not pair[1].correct))
        if cause is Cause.NOT_SEEN and _cites_only_the_sound(item.base):
            return Proof(cause)
    return Proof(Cause.UNEXPLAINED)


def _only_in_the_picture(result: Result) -> bool:
    return bool(result.item.evidence.video) and not result.item.evidence.audio


def _cites_only_the_sound(result: Result) -> bool:
    if not ((grounding := result.score.grounding) and result.attempt.condition.sees):
        return False
    cited, evidence = grounding.cited, result.item.evidence
    heard = any(own.overlap(span) for own in cited.audio for span in evidence.audio)
    return (
        heard and bool(evidence.video) and not any(own.overlap(span) for own in cited.video for span in evidence.video)
    )
