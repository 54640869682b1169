"""Known ways of failing that rules found: what each means, and what to do about it."""

from collections.abc import Iterator
from dataclasses import dataclass

from otoscope.analysis.causes import Attribution, Cause
from otoscope.analysis.patterns import LONG_SECONDS, find_patterns
from otoscope.analysis.summary import Summary
from otoscope.report.figures import first_few
from otoscope.report.json_values import (
    Json,
)
from otoscope.report.language import say
from otoscope.report.sections.base import ItemFilter, Section
from otoscope.report.tables import Table


@dataclass(frozen=True)
class Advice:
    title: str
    meaning: str
    remedy: str


def _advice() -> dict[Cause, Advice]:
    return {
        Cause.RETRACTED_NUMBER: Advice(
            say("A retracted value, or the last number said"),
            say("The reply gives what the speaker corrected, or just the last number in the recording."),
            say("Ask for the speaker's final decision (try --prompt intent), and train on self-corrections."),
        ),
        Cause.WRONG_SPEAKER: Advice(
            say("Confused names"),
            say("Asked for one name, the reply gives another from the same recording."),
            say("Keep speakers apart: compare oracle with oracle@plain, and try asr@channels or diarisation."),
        ),
        Cause.MISSED_TONE: Advice(
            say("Missed tone"),
            say("The reply takes the words literally, or is wrong about tone or feeling."),
            say("Try --prompt intent. A transcript does not show tone, so replace a cascade with an audio model."),
        ),
        Cause.MISHEARD: Advice(
            say("Invented digits under noise"),
            say("In noisy audio, the reply gives a number that nobody says."),
            say("Let the model answer that it did not hear, confirm numbers with the speaker, and train with noise."),
        ),
        Cause.NO_ANSWER: Advice(
            say("Narration instead of an answer"),
            say("The reply describes the recording or reads it back."),
            say("Ask for the answer alone (--prompt direct or --system), and check the chat template."),
        ),
        Cause.UNSTABLE: Advice(
            say("Unstable replies"),
            say("Correct under some prompts or repeats, and not under others."),
            say("Use temperature 0 and one fixed prompt, and report the spread with the score."),
        ),
        Cause.LONG_UNFINISHED: Advice(
            say("Long items that do not finish"),
            say("On a recording of over {seconds} s, time, context or tokens ran out.", seconds=LONG_SECONDS),
            say("Raise --timeout or --max-tokens, or split recordings with --max-audio-seconds."),
        ),
        Cause.LONG_FAILING: Advice(
            say("Long items failing"),
            say(
                "Accuracy is lower on recordings of over {seconds} s than on shorter ones, and the confidence "
                "intervals do not overlap.",
                seconds=LONG_SECONDS,
            ),
            say("Check with otoscope probe that the end is heard, and try --max-audio-seconds."),
        ),
        Cause.HEARD_BUT_WRONG: Advice(
            say("Transcribed, yet answered wrongly"),
            say("The answer's words are in the recogniser's transcript, and the reply is still wrong."),
            say("Look first at the prompt, at speaker labels and at the model that reads the text."),
        ),
        Cause.ACOUSTIC_GAIN: Advice(
            say("Correct from the audio, wrong from the reference transcript"),
            say("The words should have been enough. A few such items are expected by chance."),
            say("Check the reference transcript. If only the voice gives the answer, set text_sufficient to false."),
        ),
        Cause.GUESSABLE: Advice(
            say("Correct even without the recording"),
            say("Correct under every condition, blind included: a lucky guess, or an item that tests no hearing."),
            say(
                "Run other models and use otoscope compare. Rewrite or drop the items that all of them answer "
                "correctly."
            ),
        ),
    }


def advised_patterns(summary: Summary) -> list[tuple[Attribution, Advice]]:
    """Like the diagnosis, they go by Otoscope's rules and not by a benchmark's."""
    return [(found, _advice()[cause]) for cause, found in summary.own.figures(find_patterns).items()]


def _json(summary: Summary) -> Json:
    """Keys:
    - `patterns.PATTERN`: Each failure pattern that was found, with the `.count` and `.ids` of its items, the ids under
      each of `.conditions.NAME`, and a suggested `.remedy`.
    """
    patterns = {
        found.key: {
            "count": len(found.ids),
            "ids": list(found.ids),
            "conditions": {name: list(ids) for name, ids in found.conditions.items()},
            "remedy": advice.remedy,
        }
        for found, advice in advised_patterns(summary)
    }
    return {"patterns": patterns}


def shown_patterns(summary: Summary) -> list[tuple[Attribution, Advice]]:
    """Beside the causes that experiments have proved, mere leads would only confuse."""
    return [] if summary.trials else advised_patterns(summary)


def _tables(summary: Summary) -> Iterator[Table]:
    rows = [
        [advice.title, str(len(found.ids)), first_few(found.ids), advice.remedy]
        for found, advice in shown_patterns(summary)
    ]
    yield Table(say("Patterns"), [say("pattern"), say("items"), "id", say("fix")], rows)


def _filters(summary: Summary) -> Iterator[ItemFilter]:
    for found, advice in shown_patterns(summary):
        yield ItemFilter(found.key, say("Patterns"), advice.title, found.ids, found.conditions or None)


SECTION = FIGURES_ONLY = Section(run_keys={40: _json}, page_tables={50: _tables}, filters={20: _filters})
