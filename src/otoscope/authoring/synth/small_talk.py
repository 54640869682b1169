"""Burying a script in talk that holds no number and no fact worth asking about."""

import random
from collections.abc import Iterator, Sequence

from otoscope.authoring.synth.dialogue import PAUSE_SECONDS, SpokenLine, place
from otoscope.authoring.synth.phrasebook import phrasebook
from otoscope.authoring.synth.script import Script, ScriptLine
from otoscope.authoring.synth.speech_synthesis import SpeechSynthesis
from otoscope.authoring.synth.voices import language_of
from otoscope.core.audio import RATE


def talk_around(
    script: Script, said: Sequence[SpokenLine], synthesis: SpeechSynthesis, *, seed: int
) -> tuple[list[SpokenLine], list[SpokenLine]]:
    """What comes before and after the script's own lines. Only voicing tells how much is enough."""
    if script.buried is None:
        return [], []
    missing, exchanges = script.buried.seconds * RATE - place(said)[1], []
    source = _exchanges(script, random.Random(seed))
    while missing > 0:
        exchanges.append(synthesis.say(next(source)))
        missing -= sum(len(each.samples) + round(PAUSE_SECONDS * RATE) for each in exchanges[-1])
    first = round(script.buried.at * len(exchanges))
    before, after = (
        [each for exchange in part for each in exchange] for part in (exchanges[:first], exchanges[first:])
    )
    return before, after


def _exchanges(script: Script, chance: random.Random) -> Iterator[list[ScriptLine]]:
    book = phrasebook(language_of(script))
    # In the script's own order, so that "the second speaker" stays who it was.
    speakers = script.speakers[:2]
    topics, turns = _dealt(book.topics, chance), [_dealt(wordings, chance) for wordings in book.small_talk]
    for topic in topics:
        yield [
            ScriptLine(speakers[at % len(speakers)], next(turn).format(topic=topic)) for at, turn in enumerate(turns)
        ]


def _dealt(texts: Sequence[str], chance: random.Random) -> Iterator[str]:
    """Without end, and none again until all have had their turn."""
    while True:
        yield from chance.sample(texts, len(texts))
