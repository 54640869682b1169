"""Experiments on the sound. Each gives a pair: the change that should help, and one as large that should not.

`number` varies the pauses at the joins, so that no two pairs are the same request and luck does not repeat.
"""

from collections.abc import Sequence
from itertools import chain

from otoscope.core.result import Purpose
from otoscope.core.span import Span, covered, crop, gaps, support
from otoscope.core.trial import Experiment, Trial
from otoscope.diagnosis.procedures import Question, with_sound
from otoscope.diagnosis.subject import Subject, share_of
from otoscope.media.splice import Piece

Pair = tuple[Question, Question]

_LEAST_MOVE = 3
"""Seconds by which the evidence must come earlier for the move to show anything."""
_LARGEST_SHARE = 0.7
"""Of the recording, beyond which the evidence alone is little else than the whole."""


def moved(subject: Subject, number: int) -> Pair | None:
    """The controls move the evidence to the end, or move as much other sound to the start."""
    needed, rest = subject.needed, gaps(subject.needed, subject.whole)
    if not (needed and subject.can_be_rearranged) or needed[-1].end - covered(needed) < _LEAST_MOVE:
        return None
    control: Sequence[Span] = (*rest, *needed)
    if number % 2:
        other = crop(rest, Span(needed[-1].start - covered(needed), needed[-1].start))
        control = (*other, *gaps(other, subject.whole))
    trial = Trial(experiment=Experiment.MOVED, number=number, seconds=needed[-1].end)
    return _pair(subject, trial, joined((*needed, *rest), number), joined(control, number))


def positioned(subject: Subject, seconds: float, number: int) -> Question:
    """The evidence ends at `seconds`, with the other speech around it."""
    needed, rest = subject.needed, gaps(subject.needed, subject.whole)
    room = max(0.0, seconds - covered(needed))
    before = _first_seconds(rest, room)
    after = [span for each in rest for span in gaps(before, each)]
    trial = Trial(experiment=Experiment.POSITION, number=number, seconds=seconds)
    return with_sound(subject, trial, [*before, room - covered(before), *needed, *after, _pause(number)])


def speaker_out(subject: Subject, number: int) -> Pair | None:
    """The control silences as much other speech, and leaves the competing words. Both keep the timeline."""
    competitors = {turn.speaker for turn in subject.competing_turns}
    turns = [span for turn, span in subject.timed_turns if turn.speaker in competitors]
    # Evidence may take in the competing words too, as where both speakers give their names in one exchange.
    own = [span for turn, span in subject.timed_turns if turn.speaker not in competitors]
    rivals = [turn.span for turn in subject.competing_turns if turn.span]
    theirs = support([*_without(subject.evidence, turns), *_without(own, rivals)])
    if not theirs:
        return None
    kept = [*subject.evidence, *rivals]
    others = _without(kept, [span for _, span in subject.timed_turns])
    turn = number % len(others) if others else 0
    elsewhere = _first_seconds([*others[turn:], *others[:turn]], covered(theirs))
    trial = Trial(experiment=Experiment.SPEAKER_OUT, number=number)
    return _pair(subject, trial, *(_silenced(subject, spans, number) for spans in (theirs, elsewhere)))


def evidence_alone(subject: Subject, number: int) -> Pair | None:
    """The control is the whole recording, cut and joined at the same places. It shows whether the failure persists."""
    needed, whole = subject.needed, subject.whole
    if not needed or share_of(needed, whole) > _LARGEST_SHARE:
        return None
    trial, rest = Trial(experiment=Experiment.EVIDENCE_ALONE, number=number), gaps(needed, whole)
    if subject.can_be_rearranged:
        return _pair(subject, trial, joined(needed, number), joined(sorted((*needed, *rest)), number))
    return (
        with_sound(subject, trial, _silenced(subject, rest, number), blank=_unseen(subject)),
        with_sound(subject, trial, _silenced(subject, (), number), Purpose.CONTROL),
    )


def picture_alone(subject: Subject, number: int) -> Pair | None:
    """Of the picture only its evidence is shown. The control does the same to the sound."""
    if not (subject.task.condition.sees and subject.item.evidence.video and (unseen := _unseen(subject))):
        return None
    trial = Trial(experiment=Experiment.PICTURE_ALONE, number=number)
    unheard = gaps(subject.needed, subject.whole) if subject.needed else ()
    return (
        with_sound(subject, trial, _silenced(subject, (), number), blank=unseen),
        with_sound(subject, trial, _silenced(subject, unheard, number), Purpose.CONTROL),
    )


def part(subject: Subject, span: Span, number: int) -> Question:
    return with_sound(subject, Trial(experiment=Experiment.PART, number=number), [span])


def joined(spans: Sequence[Span], number: int) -> list[Piece]:
    return list(chain.from_iterable((_pause(number), span) for span in spans))


def _pause(number: int) -> float:
    return round(0.1 + 0.04 * (number % 7), 2)


def _pair(subject: Subject, trial: Trial, changed: Sequence[Piece], control: Sequence[Piece]) -> Pair:
    return with_sound(subject, trial, changed), with_sound(subject, trial, control, Purpose.CONTROL)


def _silenced(subject: Subject, spans: Sequence[Span], number: int) -> list[Piece]:
    hidden = support(crop(spans, subject.whole))
    pieces = sorted((*hidden, *gaps(hidden, subject.whole)))
    return [_pause(number) / 4, *(span.duration if span in hidden else span for span in pieces)]


def _unseen(subject: Subject) -> tuple[Span, ...]:
    """The picture outside its evidence, in whole frames. Without such evidence, none of it."""
    video, evidence = subject.task.media.video, subject.item.evidence.video
    if not (video and evidence):
        return ()
    return gaps((Span(frame, frame + 1) for frame in video.without(evidence).blank), Span(0, len(video.frames)))


def _without(kept: Sequence[Span], spans: Sequence[Span]) -> list[Span]:
    return [rest for span in support(spans) for rest in gaps(kept, span)]


def _first_seconds(spans: Sequence[Span], seconds: float) -> list[Span]:
    taken = []
    for span in spans:
        if seconds > 0:
            taken.append(Span(span.start, min(span.end, span.start + seconds)))
        seconds -= span.duration
    return taken
