"""What each failure pattern means, and what to do about it."""

from dataclasses import dataclass
from typing import Any

from otoscope.analysis.patterns import LONG_SECONDS, Pattern, find_patterns
from otoscope.analysis.summary import Summary
from otoscope.report.language import say


@dataclass(frozen=True)
class Advice:
    title: str
    meaning: str
    remedy: str


def advice() -> dict[Pattern, Advice]:
    return {
        Pattern.RETRACTED_NUMBER: Advice(
            say("A retracted value, or the last number said"),
            say("The reply gives what the speaker corrected, or just the last number in the recording."),
            say("Ask for the speaker's final decision (try --prompt intent), and train on self-corrections."),
        ),
        Pattern.TANGLED_NAMES: Advice(
            say("Tangled names"),
            say("Asked for one name, the reply gives another from the same recording."),
            say("Keep speakers apart: compare oracle with oracle@plain, and try asr@channels or diarisation."),
        ),
        Pattern.MISSED_TONE: Advice(
            say("Missed tone"),
            say("The reply takes the words literally, or is wrong about tone or feeling."),
            say("Try --prompt intent. A transcript carries no tone, so a cascade needs a model that hears."),
        ),
        Pattern.INVENTED_DIGITS: Advice(
            say("Invented digits under noise"),
            say("In noisy sound, the reply gives a number that nobody says."),
            say("Let the model answer that it did not hear, confirm numbers with the speaker, and train with noise."),
        ),
        Pattern.NARRATION: Advice(
            say("Narration in place of an answer"),
            say("The reply describes the recording or reads it back."),
            say("Ask for the answer alone (--prompt direct or --system), and check the chat template."),
        ),
        Pattern.UNSTABLE: Advice(
            say("Unstable replies"),
            say("Right under some prompts or repeats, and not under others."),
            say("Use temperature 0 and one fixed prompt, and report the spread beside the score."),
        ),
        Pattern.LONG_UNFINISHED: Advice(
            say("Long items that do not finish"),
            say("On a recording of over {seconds} s, time, context or tokens ran out.", seconds=LONG_SECONDS),
            say("Raise --timeout or --max-tokens, or split recordings with --max-audio-seconds."),
        ),
        Pattern.LONG_FAILING: Advice(
            say("Long items failing"),
            say(
                "The interval of accuracy on recordings of over {seconds} s lies wholly below that on shorter ones.",
                seconds=LONG_SECONDS,
            ),
            say("Check with otoscope probe that the end is heard, and try --max-audio-seconds."),
        ),
        Pattern.HEARD_BUT_WRONG: Advice(
            say("Transcribed, yet answered wrongly"),
            say("The answer's words are in the recogniser's text, and the reply is still wrong."),
            say("Look first at the prompt, at speaker labels and at the model that reads the text."),
        ),
        Pattern.AUDIO_BEATS_ORACLE: Advice(
            say("Right from the sound, wrong from the reference"),
            say("The words should have sufficed. A few such items are to be expected by chance."),
            say("Check the reference transcript. If only the voice holds the answer, set text_sufficient to false."),
        ),
        Pattern.ALWAYS_RIGHT: Advice(
            say("Right even without the recording"),
            say("Right under every condition, blind included: a lucky guess, or an item that tests no hearing."),
            say("Run other models and use otoscope compare. Rewrite or drop the items that all get right."),
        ),
    }


def patterns_json(summary: Summary) -> dict[str, Any]:
    """As in `summary.json`."""
    advised = advice()
    return {
        str(pattern): {
            "count": len(matches.ids),
            "ids": list(matches.ids),
            "conditions": {name: list(ids) for name, ids in matches.conditions.items()},
            "remedy": advised[pattern].remedy,
        }
        for pattern, matches in find_patterns(summary).items()
    }
