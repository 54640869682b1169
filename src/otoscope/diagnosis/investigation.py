"""Choosing what to ask next from what the last round showed. `analysis/proofs.py` says what the replies prove."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, cycle
from statistics import median

from otoscope.analysis.causes import Cause
from otoscope.analysis.hearing_limit import heard_at, luck
from otoscope.analysis.listening import is_deaf
from otoscope.analysis.spoken_values import expected_values, missed_values
from otoscope.analysis.trials import against_control
from otoscope.core.request import Role
from otoscope.core.span import Span, covered
from otoscope.core.target import ShortAnswer
from otoscope.core.trial import SCREENING, SECOND_TRY, Experiment, Trial
from otoscope.diagnosis import sound_experiments as sound
from otoscope.diagnosis import text_experiments as text
from otoscope.diagnosis.dialogues import misheard_turns, swap_turns
from otoscope.diagnosis.mending import Misheard, Mishearing, find_mishearing
from otoscope.diagnosis.procedures import Question, as_it_is, in_silence, to_transcribe, with_sound
from otoscope.diagnosis.rounds import Rounds
from otoscope.diagnosis.subject import Subject
from otoscope.scoring.text.recognised import words_of
from otoscope.scoring.text.short_answer import mentions_answer

Design = Callable[[Subject, int], sound.Pair | None]
"""Makes the pair with that number, if the experiment applies to the item."""

_TESTED_RECORDINGS, _TESTED_ITEMS = 12, 3
"""A test needs no more recordings than this, nor more items of each."""
_FEW_RECORDINGS = 4
"""Up to which a test takes three pairs for each item, and not two."""
_SHORTEST_PART = 4
_PARTS = 6
"""The halves and the quarters."""
_VOTERS, _MOST_VOTES = 5, 12
_DECISIVE = math.log(100)
"""The log odds that settle a step of the bisection, where one wrong step spoils the result."""
_RESOLUTION = 2.5
"""Seconds to within which the end of hearing is sought."""
_MOST_CONFLICTS = 40


class Investigation:
    def __init__(self, subjects: Sequence[Subject], rounds: Rounds) -> None:
        self._subjects = {subject.item.id: subject for subject in subjects}
        self._rounds, self._items = rounds, rounds.items
        setup = subjects[0].task.setup
        reader = setup.accepts[Role.READER]
        self._cascade = setup.cascade
        self._reads = not reader.needs_audio and "text" in reader.modalities and not rounds.has_text_model

    def run(self) -> None:
        self._learn_whether_it_reads()
        self._without_the_sound()
        self._from_the_transcript()
        self._find_evidence()
        self._experiment("Moving the evidence", Experiment.MOVED, self._moved)
        self._find_where_hearing_ends()
        self._experiment("Taking a speaker out", Experiment.SPEAKER_OUT, sound.speaker_out)
        if self._reads:
            self._experiment("Labelling the speakers", Experiment.LABELLED, self._labelled)
        self._mend_transcripts()
        self._experiment("Showing the video evidence", Experiment.PICTURE_ALONE, sound.picture_alone)
        self._experiment("Playing the evidence alone", Experiment.EVIDENCE_ALONE, sound.evidence_alone)
        self._against_a_changed_transcript()

    def _open(self) -> list[Subject]:
        """The failed items that have no cause yet. That the model does not listen is known only at the end."""
        proofs = self._rounds.proofs().of_item
        unsettled = (key for key, proof in proofs.items() if proof.cause in (Cause.UNEXPLAINED, Cause.NOT_LISTENING))
        return [self._subjects[key] for key in unsettled if key in self._subjects and not self._flipped(key)]

    def _open_recordings(self) -> list[Subject]:
        """Of those, the ones whose speech is all in one recording, which experiments can cut and join."""
        return [each for each in self._open() if not each.item.spoken_turns]

    def _flipped(self, key: str) -> bool:
        return any(self._items[key].flips(experiment, cause_exists=False) for experiment in Experiment)

    def _learn_whether_it_reads(self) -> None:
        """A server may refuse text alone although its back end does not say so. One question shows it."""
        first = next((each for each in self._subjects.values() if not each.task.condition.sees), None)
        if first and self._reads and not self._rounds.refuses_text:
            self._rounds.ask(None, [as_it_is(first, Trial(experiment=Experiment.NO_SOUND), "blind")])
        self._reads = self._reads and not self._rounds.refuses_text

    def _without_the_sound(self) -> None:
        """Voice samples stay as they are, so an item that has nothing else can only be asked blind."""
        subjects, questions = list(self._subjects.values()), []
        for at, subject in enumerate(subjects):
            none = Trial(experiment=Experiment.NO_SOUND)
            if self._reads and not subject.task.condition.sees:
                questions.append(as_it_is(subject, none, "blind"))
            elif subject.item.spoken_turns:
                questions.append(in_silence(subject, none))
            elif not subject.item.clips_only:
                questions.append(with_sound(subject, none, [subject.whole.duration]))
            if subject.item.clips_only or subject.item.spoken_turns:
                continue
            if (other := _another_recording(subject, [*subjects[at:], *subjects[:at]])) and other.task.media.recording:
                pieces = [Span(0, subject.whole.duration) if subject.task.condition.sees else other.whole]
                trial = Trial(experiment=Experiment.OTHER_SOUND)
                questions.append(with_sound(subject, trial, pieces, source=other.task.media.recording.audio))
        unasked = [each for each in questions if not self._items[each.task.item.id].first(each.trial.experiment)]
        self._rounds.ask("Without the audio", unasked)

    def _from_the_transcript(self) -> None:
        """A transcript that is wrong too, or lacks what the picture shows, says nothing of the model's reasoning."""
        if not self._reads:
            return
        # Where a recogniser's stands in for the reference, it has not been asked about yet.
        unread = [each for each in self._subjects.values() if each.turns and not self._items[each.item.id].oracle]
        self._rounds.ask("From the transcript", [text.whole_transcript(each, SCREENING) for each in unread])
        questions = []
        for subject in self._open():
            trials, item = self._items[subject.item.id], subject.item
            first = trials.oracle or trials.first(Experiment.TRANSCRIPT)
            in_the_words = subject.says_the_answer or (item.transcript and not (item.video and not item.evidence.audio))
            if first and not first.correct and in_the_words and not item.evidence.video:
                questions.append(text.evidence_turns(subject) or text.whole_transcript(subject, 1))
        self._rounds.ask("From the evidence's turns", questions)

    def _find_evidence(self) -> None:
        """Where nothing says where the evidence is, it is in the half, and then the quarter, that gives the answer."""
        lost = [each for each in self._open_recordings() if not each.evidence and each.can_be_rearranged]
        lost = [each for each in lost if not each.item.clips_only]
        halves = {subject.item.id: _halves(subject.whole) for subject in lost}
        self._look_in(halves, 0)
        # A model that hears little may fail on both halves, and still answer from a quarter.
        within = {key: self._subjects[key].found or own for key, own in halves.items()}
        self._look_in({key: list(chain(*map(_halves, own))) for key, own in within.items()}, 2)

    def _look_in(self, parts: Mapping[str, Sequence[Span]], first_number: int) -> None:
        """An item's evidence becomes the first of its parts that gives the answer."""
        left = dict(parts)
        for at in range(max(map(len, parts.values()), default=0)):
            asked = {key: own[at] for key, own in left.items() if at < len(own)}
            questions = [sound.part(self._subjects[key], span, first_number + at) for key, span in asked.items()]
            for key in (
                each.item.id for each in self._rounds.ask("Looking for the evidence", questions) if each.correct
            ):
                self._subjects[key] = self._subjects[key].with_evidence([asked[key]])
                del left[key]

    def _experiment(self, title: str, experiment: Experiment, design: Design) -> None:
        """Screen the open items, test on those that flip, and if the cause is real, try the others once more."""
        candidates = self._open if experiment is Experiment.MENDED else self._open_recordings
        self._one_pair(title, [pair for subject in candidates() if (pair := design(subject, SCREENING))])
        flipped: dict[str, list[Subject]] = defaultdict(list)
        for key, subject in self._subjects.items():
            if self._items[key].passed_screening(experiment):
                flipped[subject.item.cluster].append(subject)
        pairs = 3 if len(flipped) <= _FEW_RECORDINGS else 2
        chosen = [own[:_TESTED_ITEMS] for own in list(flipped.values())[:_TESTED_RECORDINGS]]
        # An item that cannot afford all its pairs takes those that it can, which is known before any is asked.
        tests = [
            design(subject, number)
            for subject in chain(*chosen)
            for number in range(1, 1 + min(pairs, self._rounds.left(subject) // 2))
        ]
        self._rounds.ask(f"{title}, against controls", list(chain(*filter(None, tests))))
        if against_control(self._items.values(), experiment).passes():
            missed = [each for each in candidates() if not self._items[each.item.id].passed_screening(experiment)]
            self._one_pair(f"{title}, once more", [pair for subject in missed if (pair := design(subject, SECOND_TRY))])

    def _one_pair(self, title: str, pairs: Sequence[sound.Pair]) -> None:
        """A control is needed only where the experiment helped."""
        helped = {result.item.id for result in self._rounds.ask(title, [pair[0] for pair in pairs]) if result.correct}
        self._rounds.ask(f"{title}, controls", [control for _, control in pairs if control.task.item.id in helped])

    def _moved(self, subject: Subject, number: int) -> sound.Pair | None:
        """Hearing cannot end before a time at which most other items are heard."""
        end = subject.needed[-1].end if subject.needed else 0
        later = [
            (not item.failed, luck(other.item))
            for key, item in self._items.items()
            if (other := self._subjects.get(key)) and other.evidence and other.evidence[0].start >= end
            if not ((guess := item.first(Experiment.NO_SOUND)) and guess.correct)
        ]
        beyond_luck, most = sum(right - chance for right, chance in later), sum(1 - chance for _, chance in later)
        return None if beyond_luck > max(1, most / 2) else sound.moved(subject, number)

    def _find_where_hearing_ends(self) -> None:
        """By bisection. Short evidence in one piece says most exactly where it was heard."""
        cut = next((each for each in self._rounds.proofs().causes if each.cause is Cause.CUT_OFF), None)
        if not (cut and against_control(self._items.values(), Experiment.MOVED).passes()):
            return
        subjects = [self._subjects[key] for key in cut.ids]
        if not (subjects := [each for each in subjects if not each.found] or self._with_exact_ends(subjects)):
            return
        subjects.sort(key=lambda each: (luck(each.item), len(each.needed), covered(each.needed)))
        low, high, number = (
            min(covered(each.needed) for each in subjects),
            median(s.needed[-1].end for s in subjects),
            0,
        )
        while high - low > _RESOLUTION:
            middle = round((low + high) / 2, 1)
            voters = [
                each for each in subjects if covered(each.needed) <= middle and self._rounds.left(each, spare=True)
            ]
            odds = None
            for voter, _ in zip(cycle(voters[:_VOTERS]), range(_MOST_VOTES), strict=False):
                if abs(odds or 0) < _DECISIVE:
                    self._rounds.ask(None, [sound.positioned(voter, middle, number := number + 1)], spare=True)
                    odds = heard_at(self._items.values()).get(middle)
            if odds is None:
                return
            low, high = (middle, high) if odds > 0 else (low, middle)

    def _with_exact_ends(self, subjects: Sequence[Subject]) -> list[Subject]:
        """A few of those whose evidence was found by halving, each part cut back to where its evidence ends.

        Otherwise hearing would seem to last as much longer as the part goes on after the evidence.
        """
        exact = []
        for subject in sorted(subjects, key=lambda each: (luck(each.item), -self._rounds.left(each)))[:_VOTERS]:
            part = subject.found[0]
            low, high, number = part.start, part.end, _PARTS
            while high - low > _RESOLUTION:
                middle, number = (low + high) / 2, number + 1
                question = sound.part(subject, Span(part.start, middle), number)
                if not (results := self._rounds.ask(None, [question], spare=True)):
                    break
                low, high = (low, middle) if results[0].correct else (middle, high)
            else:
                exact.append(subject.with_evidence([Span(part.start, high)]))
        return exact

    def _labelled(self, subject: Subject, number: int) -> sound.Pair | None:
        """Labels show what a cascade loses. A model that hears is tested on the sound, where the turns have times."""
        applies = self._cascade or not subject.timed_turns
        return text.labelled(subject, number) if applies else None

    def _mend_transcripts(self) -> None:
        dialogues = [each for each in self._open() if each.item.history and not each.task.condition.sees]
        swap_turns(dialogues, self._rounds, reads=self._reads)
        found = misheard_turns(dialogues, self._rounds) | (self._misheard_evidence() if self._reads else {})
        found |= self._narrowed_to_values(found)

        def design(subject: Subject, number: int) -> sound.Pair | None:
            return text.mended(subject, found[subject.item.id], number) if subject.item.id in found else None

        self._experiment("Correcting its own transcript", Experiment.MENDED, design)

    def _narrowed_to_values(self, found: Mapping[str, Misheard]) -> dict[str, Misheard]:
        """Where it is enough to mend the words of the wrong values, the proof is of those alone."""
        narrower = {}
        for key, misheard in found.items():
            values = missed_values(self._subjects[key].result.score)
            own = {place: part for place, each in misheard.items() if (part := each.within(values))}
            if own and own != misheard:
                narrower[key] = own
        questions = [text.values_mended(self._subjects[key], own) for key, own in narrower.items()]
        right = [each.item.id for each in self._rounds.ask("Correcting only the values", questions) if each.correct]
        return {key: narrower[key] for key in right}

    def _misheard_evidence(self) -> dict[str, Misheard]:
        subjects = [each for each in self._open() if each.evidence_turns and not each.item.evidence.video]
        subjects = [each for each in subjects if not each.item.history]
        trial = Trial(experiment=Experiment.OWN_TRANSCRIPT)
        # Evidence that a recogniser lost in the whole recording was misheard if it garbles it alone too.
        listens = self._cascade and not is_deaf(list(self._items.values()))
        in_whole = {each.item.id: _in_its_transcript(each) for each in subjects}
        missed = {key for key, mishearing in in_whole.items() if listens and mishearing and not mishearing.resembles}
        unheard = [
            each for each in subjects if each.result.attempt.heard is None or (each.evidence and each.item.id in missed)
        ]
        questions = (to_transcribe(each, trial, sound.joined(each.evidence or [each.whole], 0)) for each in unheard)
        self._rounds.ask("Transcribing the evidence", list(questions))
        return {each.item.id: {0: own} for each in subjects if (own := self._mishearing(each, in_whole[each.item.id]))}

    def _mishearing(self, subject: Subject, in_whole: Mishearing | None) -> Mishearing | None:
        """To mend evidence that was missed proves nothing, and a model may just have failed to transcribe."""
        own = self._items[subject.item.id].first(Experiment.OWN_TRANSCRIPT)
        if own and own.attempt.reply:
            turns = subject.evidence_turns if subject.evidence else subject.turns
            found = find_mishearing(words_of(own.attempt.reply.text), turns, subject.evidence_turns)
            return found if found and (found.resembles or self._cascade) else None
        return in_whole if in_whole and in_whole.resembles else None

    def _against_a_changed_transcript(self) -> None:
        if self._cascade or not self._reads:
            return
        answers = {each.item.answer for each in self._subjects.values() if isinstance(each.item.target, ShortAnswer)}
        known = (each for each in self._subjects.values() if each.result.correct and not each.result.attempt.windows)
        questions = (text.conflict(each, answers) for each in known if not each.task.condition.sees)
        self._rounds.ask("Audio against a changed transcript", _at_most(questions, _MOST_CONFLICTS))


def _in_its_transcript(subject: Subject) -> Mishearing | None:
    """That which a cascade answered from."""
    heard = subject.result.attempt.heard
    return None if heard is None else find_mishearing(heard, subject.turns, subject.evidence_turns)


def _at_most(questions: Iterable[Question | None], most: int) -> list[Question]:
    return [question for question, _ in zip(filter(None, questions), range(most), strict=False)]


def _another_recording(subject: Subject, others: Sequence[Subject]) -> Subject | None:
    """The next one, unless it happens to say the answer."""
    apart = (
        each
        for each in others
        if each.item.cluster != subject.item.cluster and each.item.recording != subject.item.recording
    )
    candidates = list({each.item.recording: each for each, _ in zip(apart, range(30), strict=False)}.values())
    answers = [ShortAnswer(value) for value in expected_values(subject.item.target) or subject.item.target.accepted]
    silent = (
        each
        for each in candidates
        if not any(mentions_answer(answer, " ".join(turn.text for turn in each.turns)) for answer in answers)
    )
    return next(silent, next(iter(candidates), None))


def _halves(span: Span) -> list[Span]:
    """The two overlap, so that a turn in the middle is whole in one of them."""
    length = 0.58 * span.duration
    both = [Span(span.start, span.start + length), Span(span.end - length, span.end)]
    return both if span.duration >= 2 * _SHORTEST_PART else []
