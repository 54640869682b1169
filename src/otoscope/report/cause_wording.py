"""What each cause of a diagnosis means, how it was shown, and what to do about it, in plain words."""

from otoscope.analysis.causes import Cause, Method
from otoscope.analysis.proofs import CauseFigures
from otoscope.core.trial import Experiment
from otoscope.report.language import say


def key_of(cause: Cause) -> str:
    return Method.EXPERIMENTS.keys[cause]


def label(cause: Cause) -> str:
    return {
        Cause.NO_ANSWER: say("No answer"),
        Cause.MISSED_TONE: say("Missed the tone"),
        Cause.UNDERSTANDING: say("Misunderstood"),
        Cause.REASONING: say("Reasoned wrongly"),
        Cause.NOT_LISTENING: say("Not listening"),
        Cause.CUT_OFF: say("Cut off"),
        Cause.WRONG_SPEAKER: say("Wrong speaker"),
        Cause.MISHEARD: say("Misheard"),
        Cause.NOT_SEEN: say("Not seen"),
        Cause.NOT_FOUND: say("Not found"),
        Cause.UNEXPLAINED: say("Unexplained"),
    }[cause]


def meaning(found: CauseFigures) -> str:
    if found.seconds:
        return say("the model stops hearing at about {seconds:g} s", seconds=found.seconds)
    return {
        Cause.NO_ANSWER: say("the model gives no answer"),
        Cause.MISSED_TONE: say("the model misses what only the voice carries"),
        Cause.UNDERSTANDING: say("the model misunderstands who or what is meant, even from the transcript"),
        Cause.REASONING: say("the model answers wrongly even from the transcript"),
        Cause.NOT_LISTENING: say("the model does not use the sound"),
        Cause.CUT_OFF: say("the model hears only the start of a recording"),
        Cause.WRONG_SPEAKER: say("the model takes one speaker's words for another's"),
        Cause.MISHEARD: say("the model mishears words"),
        Cause.NOT_SEEN: say("the model does not find the evidence in the picture"),
        Cause.NOT_FOUND: say("the model does not find the evidence in the whole recording"),
        Cause.UNEXPLAINED: say("no experiment settles it"),
    }[found.cause]


def change(experiment: Experiment) -> str:
    """What made an item right. It completes "became right when"."""
    return {
        Experiment.MOVED: say("their evidence was moved to the start"),
        Experiment.SPEAKER_OUT: say("the competing speaker was taken out"),
        Experiment.LABELLED: say("the transcript's turns were labelled with their speakers"),
        Experiment.MENDED: say("the misheard words of the model's own transcript were mended"),
        Experiment.PICTURE_ALONE: say("only the picture's evidence was shown"),
        Experiment.EVIDENCE_ALONE: say("their evidence was played alone"),
    }[experiment]


def advice(cause: Cause) -> str:
    """For a cause that no flag was shown to mend."""
    return {
        Cause.NO_ANSWER: say("Read the replies. Raise the token budget, or train the model to answer such questions."),
        Cause.MISSED_TONE: say("A transcript cannot carry tone. Use a model that hears, trained on expressive speech."),
        Cause.UNDERSTANDING: say(
            "Use a stronger language model, or train it on such dialogue; hearing is not at fault."
        ),
        Cause.REASONING: say("Use a stronger language model, or train it on such questions; hearing is not at fault."),
        Cause.NOT_LISTENING: say("Check with otoscope probe that the server passes the sound on to the model."),
        Cause.CUT_OFF: say("Raise the server's limit on audio, or send the recording in windows."),
        Cause.WRONG_SPEAKER: say("Give the model speaker labels, or train it on conversations of several speakers."),
        Cause.MISHEARD: say("Use a stronger recogniser or audio encoder, or train it on speech like this."),
        Cause.NOT_SEEN: say("Send more frames, or train the model to find moments in video."),
        Cause.NOT_FOUND: say("Send shorter stretches, or train the model on long recordings."),
    }[cause]
