"""The proof of why an item failed, as the page sets it out: what failed, what worked, and the control."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from operator import eq

from otoscope.analysis.causes import Cause
from otoscope.analysis.misheard_values import broken_turns
from otoscope.analysis.proofs import Proofs
from otoscope.analysis.trials import trial_of
from otoscope.conditions.prompts import DEFAULT, find_prompt
from otoscope.core.result import Purpose, Result
from otoscope.core.span import Span
from otoscope.core.trial import Experiment
from otoscope.report.cause_wording import finding, label, meaning
from otoscope.report.html.word_diff import differences
from otoscope.report.json_values import Json
from otoscope.report.language import listed, say


def proof_json(found: Proofs, item_id: str, text: Callable[[str], int]) -> Json | None:
    """`text` gives the place of a text in the page's data."""
    if (proof := found.of_item.get(item_id)) is None:
        return None
    item, figures = found.items[item_id], next(each for each in found.causes if each.cause is proof.cause)
    base, shown = item.base, proof.shown
    # Where the model does not listen, the proof is that the words do what the sound does not.
    control = item.oracle if proof.cause is Cause.NOT_LISTENING else proof.control
    results = [each for each in (base, shown, control) if each]
    read = [_text_read(each, base) for each in results]
    marks: list[object] = [None] * len(results)
    if proof.experiment is Experiment.MENDED and not base.item.history:
        own = item.first(Experiment.OWN_TRANSCRIPT)
        read[0] = own.attempt.said if own else base.attempt.heard
        mended, against = read[1] or "", read[2] or ""
        marks = [differences(mended, read[0] or "")[1], *differences(mended, against)]

    def side(result: Result, words: str | None, marked: object) -> Json:
        fields = {
            "title": text(_title(result)),
            "outcome": result.outcome,
            "reply": text(result.attempt.said),
            "played": _played(result),
            "text": None if words is None else text(words),
            "marks": marked,
        }
        return {name: value for name, value in fields.items() if value is not None}

    trials = [
        # A transcription is no answer, so it is neither right nor wrong.
        [
            text(_title(each)),
            trial.experiment is not Experiment.OWN_TRANSCRIPT and each.outcome,
            text(each.attempt.said),
        ]
        for each in item.trials
        if (trial := trial_of(each)).experiment is not Experiment.REMEDY
    ]
    further = {
        "finding": finding(found, item_id),
        "turns": broken_turns(found, item_id),
        "words": shown and trial_of(shown).words,
        "limit": figures.seconds,
        "luck": proof.control and not figures.established,
        "trials": trials,
    }
    return {
        "label": text(label(proof.cause)),
        "meaning": text(meaning(figures)),
        "sides": list(map(side, results, read, marks)),
    } | {name: value for name, value in further.items() if value}


def located_evidence(found: Proofs, item_id: str) -> Sequence[Span]:
    """What the experiments took to be the evidence, which they find for themselves where the suite gives none."""
    if item := found.items.get(item_id):
        if alone := item.first(Experiment.EVIDENCE_ALONE, Purpose.EXPERIMENT):
            return trial_of(alone).played
        if moved := item.first(Experiment.MOVED, Purpose.EXPERIMENT):
            played = trial_of(moved).played
            return next((played[: at + 1] for at, span in enumerate(played) if span.end == trial_of(moved).seconds), ())
    return ()


def _played(result: Result) -> list[list[float]] | None:
    attempt = result.attempt
    if result.item.history:
        return None
    if attempt.trial:
        return [[round(span.start, 3), round(span.end, 3)] for span in attempt.trial.played] or None
    return [[0, attempt.seconds]] if attempt.condition.hears and attempt.seconds else None


def _text_read(result: Result, base: Result) -> str | None:
    """The prompt without the instruction and the question, which end the failed attempt's prompt too."""
    if result.attempt.condition.hears or result.attempt.condition.speechless or not result.attempt.prompt:
        return None
    own, other = ((each.attempt.prompt or "").split("\n\n") for each in (result, base))
    if result.item.tools or result.item.system:
        prompt = find_prompt(DEFAULT)
        openings = (prompt.english.transcript, prompt.chinese.transcript, "<user>", "<assistant>")
        # Where the user's words are the whole request, they stand last and have no heading.
        own = own[next((at for at, part in enumerate(own) if part.startswith(openings)), -1) :]
    own = [part for part in own if not part.startswith("<system>")]
    shared = sum(takewhile(bool, map(eq, own[::-1], other[::-1])))
    return "\n\n".join(own[: max(1, len(own) - shared)])


def _title(result: Result) -> str:
    if (trial := result.attempt.trial) is None:
        return say("The recording as it is") if result.attempt.condition.hears else say("The whole transcript, as text")
    if result.attempt.purpose is Purpose.CONTROL:
        controls = {
            Experiment.MOVED: say("the audio is reordered, but the evidence stays late"),
            Experiment.SPEAKER_OUT: say("other speech is silenced"),
            Experiment.LABELLED: say("the same words without speakers"),
            Experiment.MENDED: say("the words are left wrong"),
            Experiment.PICTURE_ALONE: say("only the audio evidence"),
            Experiment.EVIDENCE_ALONE: say("the whole recording, cut at the same places"),
        }
        if trial.experiment in controls:
            return say("Control: {change}", change=controls[trial.experiment])
    turns = [result.item.user_speech[place][0] for place in trial.turns]
    return {
        Experiment.NO_SOUND: say("No audio"),
        Experiment.OTHER_SOUND: say("Another recording's audio"),
        Experiment.TRANSCRIPT: say("The whole transcript, as text"),
        Experiment.EVIDENCE_TURNS: say("Only the evidence's turns, as text"),
        Experiment.PART: say("One part of the recording"),
        Experiment.MOVED: say("The evidence moved to the start"),
        Experiment.POSITION: say("The evidence ending at {seconds:.0f} s", seconds=trial.seconds or 0),
        Experiment.SPEAKER_OUT: say("The competing speaker taken out"),
        Experiment.LABELLED: say("The transcript with its speakers"),
        Experiment.OWN_TRANSCRIPT: say("The model's own transcript"),
        Experiment.MENDED: say("Its transcript, with the misheard words corrected"),
        Experiment.VALUES_MENDED: say("Its transcript, with only the wrong values corrected"),
        Experiment.TURN_AS_TEXT: say("The user's turn {turns} as text", turns=listed(map(str, turns))),
        Experiment.PICTURE_ALONE: say("Only the video evidence"),
        Experiment.EVIDENCE_ALONE: say("The evidence alone"),
        Experiment.CONFLICT: say("The audio, with a transcript that gives another answer"),
    }.get(trial.experiment, trial.experiment)
