"""What each cause of a diagnosis means, how it was shown, and what to do about it, in plain words."""

from otoscope.analysis.causes import Cause, Method
from otoscope.analysis.misheard_values import MisheardValue, broken_turns, misheard_values
from otoscope.analysis.proofs import CauseFigures, Proofs
from otoscope.analysis.spoken_values import has_values
from otoscope.core.target import Calls
from otoscope.core.trial import Experiment
from otoscope.report.language import listed, say

_MOST_WORDS_NAMED = 3


def key_of(cause: Cause) -> str:
    return Method.EXPERIMENTS.keys[cause]


def label(cause: Cause) -> str:
    return {
        Cause.NO_ANSWER: say("No answer"),
        Cause.MISSED_TONE: say("Missed tone"),
        Cause.UNDERSTANDING: say("Understanding"),
        Cause.REASONING: say("Reasoning"),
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
    return definition(found.cause)


def definition(cause: Cause) -> str:
    return {
        Cause.NO_ANSWER: say("the model gives no answer"),
        Cause.MISSED_TONE: say("the model misses what only the voice shows, such as tone or who is speaking"),
        Cause.UNDERSTANDING: say("the model misunderstands who or what is meant, even from the transcript"),
        Cause.REASONING: say("the model answers wrongly even from the transcript"),
        Cause.NOT_LISTENING: say("the model does not use the audio"),
        Cause.CUT_OFF: say("the model hears only the start of a recording"),
        Cause.WRONG_SPEAKER: say("the model confuses one speaker's words with another's"),
        Cause.MISHEARD: say("the model mishears words"),
        Cause.NOT_SEEN: say("the model does not find the evidence in the video"),
        Cause.NOT_FOUND: say("the model does not find the evidence in the whole recording"),
        Cause.UNEXPLAINED: say("no experiment explains the failure"),
    }[cause]


def change(experiment: Experiment) -> str:
    """What made an item right. It completes "became right when"."""
    return {
        Experiment.MOVED: say("their evidence was moved to the start"),
        Experiment.SPEAKER_OUT: say("the competing speaker was taken out"),
        Experiment.LABELLED: say("the transcript's turns were labelled with their speakers"),
        Experiment.MENDED: say("the misheard words of the model's own transcript were corrected"),
        Experiment.PICTURE_ALONE: say("only the video evidence was shown"),
        Experiment.EVIDENCE_ALONE: say("their evidence was played alone"),
    }[experiment]


def advice(cause: Cause) -> str:
    """For a cause that no flag was shown to mend."""
    return {
        Cause.NO_ANSWER: say("Read the replies. Raise --max-tokens, or train the model to answer such questions."),
        Cause.MISSED_TONE: say(
            "A transcript does not show tone or whose voice it is. Use an audio model trained on such questions."
        ),
        Cause.UNDERSTANDING: say(
            "Use a stronger language model, or train it on such dialogue. Hearing is not the problem."
        ),
        Cause.REASONING: say(
            "Use a stronger language model, or train it on such questions. Hearing is not the problem."
        ),
        Cause.NOT_LISTENING: say("Check with otoscope probe that the server passes the audio to the model."),
        Cause.CUT_OFF: say("Raise the server's limit on audio, or send the recording in windows."),
        Cause.WRONG_SPEAKER: say("Give the model speaker labels, or train it on conversations of several speakers."),
        Cause.MISHEARD: say("Use a stronger recogniser or audio encoder, or train it on speech like this."),
        Cause.NOT_SEEN: say("Send more frames, or train the model to find moments in video."),
        Cause.NOT_FOUND: say("Send the recording in shorter windows, or train the model on long recordings."),
    }[cause]


def finding(found: Proofs, item_id: str) -> str | None:
    """Which spoken words broke a call, a form or a dialogue, in a sentence or two."""
    target, turns = found.items[item_id].base.item.target, listed(map(str, broken_turns(found, item_id)))
    sentences = [say("With the user's turn {turns} as text, the reply is correct.", turns=turns)] * bool(turns)
    if has_values(target) and (misheard := misheard_values(found, item_id)):
        words = [_heard_for(each) for each in misheard[:_MOST_WORDS_NAMED]]
        more = len(misheard) - len(words)
        mended = (
            say("{words}; with that fixed, the tool call is correct.")
            if isinstance(target, Calls)
            else say("{words}; with that fixed, the form is correct.")
        )
        sentences.insert(0, mended.format(words=listed([*words, *[say("and {n} more", n=more)] * bool(more)])))
    return " ".join(sentences) or None


def _heard_for(misheard: MisheardValue) -> str:
    heard, said = (words or say("(empty)") for words in (misheard.heard, misheard.said))
    words = say("heard {heard} for {said}", heard=heard, said=said)
    return f"{misheard.field}: {words}" if misheard.field else words
