"""Experiments in which the model reads a transcript."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from otoscope.conditions.references import clock_in
from otoscope.conditions.text_input import TextInput, as_text_input, words_only
from otoscope.core.language import Bilingual
from otoscope.core.result import Purpose
from otoscope.core.target import Choice, ShortAnswer, TextTarget
from otoscope.core.transcript import Transcript, Turn
from otoscope.core.trial import SCREENING, Experiment, Trial
from otoscope.diagnosis.mending import Misheard
from otoscope.diagnosis.procedures import Question, with_both, with_text, with_turns
from otoscope.diagnosis.sound_experiments import Pair
from otoscope.diagnosis.subject import Subject
from otoscope.scoring.text.normalise import fold
from otoscope.scoring.text.short_answer import places_of_answer
from otoscope.scoring.text.tokens import phrase

# A pair's number puts one of these before both its texts, as it varies the pauses in sound.
_OPENINGS = Bilingual(en="|Okay. |All right then. |Well, hello. |One moment. ", zh="|好。|那好吧。|你好。|稍等。")
_OTHER_WORDS = Bilingual(en="something|that one|whatever|so and so", zh="某某|那个|什么的|这样")


def whole_transcript(subject: Subject, number: int) -> Question:
    return with_text(subject, Trial(experiment=Experiment.TRANSCRIPT, number=number), _labelled(subject, number))


def evidence_turns(subject: Subject) -> Question | None:
    """The speakers keep the numbers that they have in the whole transcript."""
    whole = _labelled(subject, SCREENING)
    if subject.item.spoken_turns or not 0 < len(subject.evidence_turns) < len(subject.turns):
        return None
    labelled = whole.lines if len(whole.lines) == len(subject.turns) else subject.turns
    lines = tuple(line for line, turn in zip(labelled, subject.turns, strict=True) if turn in subject.evidence_turns)
    return with_text(subject, Trial(experiment=Experiment.EVIDENCE_TURNS), replace(whole, lines=lines))


def labelled(subject: Subject, number: int) -> Pair | None:
    if not subject.competing_turns:
        return None
    trial, plain = Trial(experiment=Experiment.LABELLED, number=number), " ".join(turn.text for turn in subject.turns)
    return (
        with_text(subject, trial, _labelled(subject, number)),
        with_text(subject, trial, _plain(subject, plain, number), Purpose.CONTROL),
    )


def mended(subject: Subject, misheard: Misheard, number: int) -> Pair:
    """The first control is the transcript as it was heard. The others replace the same words with other wrong ones."""
    trial = Trial(experiment=Experiment.MENDED, number=number, words=_words(misheard))
    others = _OTHER_WORDS["zh" if subject.item.language == "zh" else "en"].split("|")
    other = others[number % len(others)]
    control = {
        place: each.heard if number == SCREENING else each.replaced([other] * len(each.differences))
        for place, each in misheard.items()
    }
    return (
        _in_their_place(subject, trial, {place: each.mended() for place, each in misheard.items()}),
        _in_their_place(subject, trial, control, Purpose.CONTROL),
    )


def values_mended(subject: Subject, misheard: Misheard) -> Question:
    """The same request as the screening of `mended` would make."""
    trial = Trial(experiment=Experiment.VALUES_MENDED, words=_words(misheard))
    return _in_their_place(subject, trial, {place: each.mended() for place, each in misheard.items()})


def _words(misheard: Misheard) -> tuple[tuple[str, str], ...]:
    return tuple(pair for each in misheard.values() for pair in each.words)


def _in_their_place(
    subject: Subject, trial: Trial, texts: Mapping[int, str], purpose: Purpose = Purpose.EXPERIMENT
) -> Question:
    if not subject.item.history:
        return with_text(subject, trial, _plain(subject, texts[0], trial.number), purpose)
    opened = {place: _opening(subject, trial.number) + words for place, words in texts.items()}
    return with_turns(subject, trial, opened, purpose)


def conflict(subject: Subject, answers: Collection[str]) -> Question | None:
    """The sound beside a transcript that gives another answer. `answers` are those of the suite's other items."""
    if subject.item.history or not isinstance(subject.item.target, TextTarget):
        return None
    if not (subject.answer_turns and (other := _another_answer(subject, answers))):
        return None
    turns = tuple(
        _with_answer(turn, subject, other) if turn in subject.answer_turns else turn for turn in subject.turns
    )
    text = as_text_input(Transcript(turns), subject.task.setup.prompt.wording(subject.item))
    return with_both(subject, Trial(experiment=Experiment.CONFLICT, words=((subject.item.answer, other),)), text)


def _with_answer(turn: Turn, subject: Subject, other: str) -> Turn:
    text, places = places_of_answer(subject.item.target, turn.text)
    for start, end in reversed(places):
        text = text[:start] + other + text[end:]
    return replace(turn, text=text)


def _another_answer(subject: Subject, answers: Collection[str]) -> str | None:
    """One of the answer's kind that nobody in the recording says, so that a reply can have it only from the text."""
    target, tokens = subject.item.target, phrase(subject.item.answer)
    if isinstance(target, Choice):
        candidates: Sequence[str] = target.options
    elif len(tokens) == 1 and tokens[0].key.isdigit():
        candidates = [tokens[0].key[:-1] + str((int(tokens[0].key[-1]) + step) % 10) for step in (3, 5)]
    else:
        decoys = [decoy.text for decoy in target.decoys] if isinstance(target, TextTarget) else []
        alike = sorted(answer for answer in answers if _shape(answer) == _shape(subject.item.answer))
        random.Random(subject.item.id).shuffle(alike)
        candidates = [*decoys, *alike]
    spoken = f"{subject.item.answer} {' '.join(turn.text for turn in subject.turns)}"
    return next((each for each in candidates if not places_of_answer(ShortAnswer(each), spoken)[1]), None)


def _shape(answer: str) -> object:
    return [(token.capitalised, token.quantity and token.quantity.value is None) for token in phrase(fold(answer))]


def _labelled(subject: Subject, number: int) -> TextInput:
    item, setup = subject.item, subject.task.setup
    clock = clock_in(item, subject.whole.duration) or (str if setup.cites(item) else None)
    first, *others = subject.turns or (Turn(""),)
    turns = (replace(first, text=_opening(subject, number) + first.text), *others)
    return as_text_input(Transcript(turns), setup.prompt.wording(item), clock)


def _plain(subject: Subject, words: str, number: int) -> TextInput:
    return words_only(_opening(subject, number) + words, subject.task.setup.prompt.wording(subject.item))


def _opening(subject: Subject, number: int) -> str:
    return _OPENINGS["zh" if subject.item.language == "zh" else "en"].split("|")[number]
