"""Finding the turn that broke a dialogue, by swapping one turn at a time for its transcript."""

from collections.abc import Sequence

from otoscope.analysis.spoken_values import missed_values, speech_saying
from otoscope.analysis.trials import trial_of
from otoscope.core.target import TextTarget
from otoscope.core.transcript import Turn
from otoscope.core.trial import Experiment, Trial
from otoscope.diagnosis.mending import Misheard, Mishearing, find_mishearing
from otoscope.diagnosis.procedures import Question, to_transcribe_turn, with_turns
from otoscope.diagnosis.rounds import Rounds
from otoscope.diagnosis.subject import Subject
from otoscope.scoring.text.recognised import words_of

_FOR_THE_PROOF = 4
"""Questions that the search leaves, to transcribe the turn and to mend it."""


def swap_turns(subjects: Sequence[Subject], rounds: Rounds, *, reads: bool) -> None:
    """Until an item is right. Where no one turn is enough, the suspects are swapped together.

    Without `reads`, the model takes no request in which every turn is text.
    """
    left = {each.item.id: (each, _swaps(each, reads)) for each in subjects}
    number = 0
    while left := {key: own for key, own in left.items() if own[1] and rounds.left(own[0]) > _FOR_THE_PROOF}:
        number += 1
        questions = [_as_text(subject, swaps.pop(0), number) for subject, swaps in left.values()]
        for result in rounds.ask(f"Swapping a turn for its transcript ({number})", questions):
            if result.correct:
                del left[result.item.id]


def misheard_turns(subjects: Sequence[Subject], rounds: Rounds) -> dict[str, Misheard]:
    """By item id: how the model's own transcripts of the turns that broke it differ from the reference."""
    broken = [(each, places) for each in subjects if (places := rounds.items[each.item.id].broken_turns)]
    unheard = [to_transcribe_turn(each, at) for each, places in broken if not _heard(each) for at in places]
    rounds.ask("Transcribing the turn", unheard)
    found: dict[str, Misheard] = {}
    for subject, places in broken:
        own = rounds.items[subject.item.id].results(Experiment.OWN_TRANSCRIPT)
        transcribed = {trial_of(each).number: words_of(reply.text) for each in own if (reply := each.attempt.reply)}
        heard = _heard(subject) or transcribed
        differing = {at: _difference(subject, at, heard[at]) for at in places if at in heard}
        # A model that answers in place of transcribing has not misheard.
        cascade = subject.task.setup.cascade
        if misheard := {at: each for at, each in differing.items() if each and (each.resembles or cascade)}:
            found[subject.item.id] = misheard
    return found


def _swaps(subject: Subject, reads: bool) -> list[tuple[int, ...]]:
    """First the turns that say what the reply lacks. One that a cascade heard rightly would change nothing."""
    item, heard = subject.item, _heard(subject)
    sought = item.target.accepted if isinstance(item.target, TextTarget) else missed_values(subject.result.score)
    places = [at for at, (_, words) in enumerate(item.user_speech) if words]
    places = [at for at in places if not heard or _difference(subject, at, heard[at])]
    suspects = {at for value in sought for at in speech_saying(value, item) if at in places}
    singly = [(at,) for at in sorted(places, key=lambda at: (at not in suspects, -at))]
    together = [tuple(sorted(suspects)), *[tuple(places)] * bool(heard)]
    swaps = dict.fromkeys([*singly, *filter(None, together)])
    return [swap for swap in swaps if reads or len(swap) < len(item.user_speech)]


def _as_text(subject: Subject, places: Sequence[int], number: int) -> Question:
    trial = Trial(experiment=Experiment.TURN_AS_TEXT, number=number)
    return with_turns(subject, trial, {at: subject.item.user_speech[at][1] for at in places})


def _heard(subject: Subject) -> dict[int, str]:
    """What a cascade answered from."""
    attempt = subject.result.attempt
    return {} if attempt.heard is None else dict(enumerate((*attempt.heard_earlier, attempt.heard)))


def _difference(subject: Subject, place: int, heard: str) -> Mishearing | None:
    said = [Turn(subject.item.user_speech[place][1])]
    return find_mishearing(heard, said, said)
