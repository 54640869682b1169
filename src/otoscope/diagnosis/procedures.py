"""How an experiment is put to the model. It goes through the views of a run, so the wording is the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from otoscope.conditions.catalogue import Procedure, find_procedure
from otoscope.conditions.media_input import MediaInput
from otoscope.conditions.modifiers.base import Modifier, Proceed, change_sound
from otoscope.conditions.recognition import recognise
from otoscope.conditions.state import TaskOutput, TaskState
from otoscope.conditions.text_input import TextInput, words_only
from otoscope.conditions.views.audio import Sound
from otoscope.conditions.views.oracle import Oracle
from otoscope.core.audio import Audio
from otoscope.core.language import Bilingual
from otoscope.core.request import Reply, Request, Role, one_message
from otoscope.core.result import Purpose
from otoscope.core.span import Span
from otoscope.core.trial import Experiment, Trial
from otoscope.diagnosis.subject import Subject
from otoscope.media.splice import Piece, splice
from otoscope.runs.execute import Task

_TRANSCRIBE = Bilingual(
    en="Transcribe this recording word for word. Reply with the transcript and nothing else.",
    zh="请逐字转写这段录音，只输出转写文本。",
)


@dataclass(frozen=True)
class Question:
    """One thing to ask."""

    task: Task
    trial: Trial


def with_sound(
    subject: Subject,
    trial: Trial,
    pieces: Sequence[Piece] | None,
    purpose: Purpose = Purpose.EXPERIMENT,
    *,
    blank: Sequence[Span] = (),
    source: Audio | None = None,
) -> Question:
    """`pieces` of the recording, or of `source`, in its place. `blank` is where a picture is shown black."""
    procedure = replace(subject.task.procedure, modifiers=(_Edit(pieces, blank, source),))
    played = () if source else tuple(piece for piece in pieces or (subject.whole,) if isinstance(piece, Span))
    return _question(subject, replace(trial, played=played), procedure, purpose)


def with_text(subject: Subject, trial: Trial, text: TextInput, purpose: Purpose = Purpose.EXPERIMENT) -> Question:
    return _question(subject, trial, replace(find_procedure("oracle"), view=_Text(text)), purpose)


def with_both(subject: Subject, trial: Trial, text: TextInput) -> Question:
    return _question(subject, trial, replace(subject.task.procedure, view=_SoundAndText(text)), Purpose.ASSESSMENT)


def with_turns(
    subject: Subject, trial: Trial, texts: Mapping[int, str], purpose: Purpose = Purpose.EXPERIMENT
) -> Question:
    """The dialogue with `texts` in the place of some of its spoken turns."""
    procedure = replace(subject.task.procedure, view=_TurnsAsText(texts))
    return _question(subject, replace(trial, turns=tuple(sorted(texts))), procedure, purpose)


def in_silence(subject: Subject, trial: Trial) -> Question:
    """Every turn of a dialogue keeps its length."""
    return _question(subject, trial, replace(subject.task.procedure, modifiers=(_Silence(),)), Purpose.EXPERIMENT)


def to_transcribe_turn(subject: Subject, place: int) -> Question:
    trial = Trial(experiment=Experiment.OWN_TRANSCRIPT, number=place, turns=(place,))
    procedure = replace(find_procedure("audio"), view=_Transcription(place))
    return _question(subject, trial, procedure, Purpose.ASSESSMENT)


def as_it_is(subject: Subject, trial: Trial, condition: str | None = None) -> Question:
    procedure = find_procedure(condition) if condition else subject.task.procedure
    return _question(subject, trial, procedure, Purpose.EXPERIMENT)


def to_transcribe(subject: Subject, trial: Trial, pieces: Sequence[Piece]) -> Question:
    procedure = replace(find_procedure("audio"), view=_Transcription(), modifiers=(_Edit(pieces, (), None),))
    played = tuple(piece for piece in pieces if isinstance(piece, Span))
    return _question(subject, replace(trial, played=played), procedure, Purpose.ASSESSMENT)


def _question(subject: Subject, trial: Trial, procedure: Procedure, purpose: Purpose) -> Question:
    item = replace(subject.item, condition=None, transcript=subject.transcript)
    variant = " ".join([trial.experiment, purpose, str(trial.number), *trial.flags[:1]])
    task = replace(subject.task, item=item, procedure=procedure, purpose=purpose, variant=variant, before=None)
    return Question(task, trial)


class _Edit(Modifier):
    def __init__(self, pieces: Sequence[Piece] | None, blank: Sequence[Span], source: Audio | None) -> None:
        self.name, self._pieces, self._blank, self._source = "edit", pieces, blank, source

    async def answer(self, state: TaskState, proceed: Proceed) -> TaskOutput:
        if (pieces := self._pieces) is not None:
            source = self._source
            times = [(piece.start, piece.end) if isinstance(piece, Span) else piece for piece in pieces]
            recipe = ["splice", times, source and source.key]
            state = await change_sound(
                state,
                recipe,
                lambda audio: splice(source or audio, pieces),
                voices=False,
            )
        if video := state.media.video:
            state = replace(state, media=replace(state.media, video=video.without(self._blank)))
        return await proceed(state)


class _Silence(Modifier):
    def __init__(self) -> None:
        self.name = "silence"

    async def answer(self, state: TaskState, proceed: Proceed) -> TaskOutput:
        silent = await change_sound(
            state, self.name, lambda audio: splice(audio, [audio.seconds]), voices=False, earlier=True
        )
        return await proceed(silent)


class _TurnsAsText(Sound):
    def __init__(self, texts: Mapping[int, str]) -> None:
        self._texts = texts

    async def earlier(self, state: TaskState, number: int) -> Audio | str:
        return self._texts[number] if number in self._texts else await super().earlier(state, number)

    async def material(self, state: TaskState) -> MediaInput | TextInput:
        own = self._texts.get(len(state.item.spoken_turns))
        return await super().material(state) if own is None else words_only(own, state.wording)


class _Text(Oracle):
    def __init__(self, text: TextInput) -> None:
        self._text = text

    async def material(self, state: TaskState) -> TextInput:
        return self._text


class _SoundAndText(Sound):
    def __init__(self, text: TextInput) -> None:
        self._text = text

    async def material(self, state: TaskState) -> MediaInput:
        return MediaInput(state.audio, self._text)


class _Transcription(Sound):
    def __init__(self, place: int = -1) -> None:
        """That of a turn in `Item.user_speech`."""
        self._place = place

    async def answer(self, state: TaskState) -> TaskOutput:
        audio = (*state.media.earlier, state.audio)[self._place]
        if state.setup.cascade:
            heard = await recognise(state.recogniser(Role.CASCADE_RECOGNISER), audio)
            return TaskOutput(Request(Role.CASCADE_RECOGNISER, one_message(audio)), Reply(heard), None, 1)
        instruction = _TRANSCRIBE["zh" if state.item.language == "zh" else "en"]
        request, reply = await state.put(Role.LISTENER, [audio, instruction], note=True)
        return TaskOutput(request, reply, None, 1)
