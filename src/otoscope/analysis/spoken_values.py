"""Where in a recording or a dialogue the values of a call or a form were said."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain

from otoscope.core.item import Item
from otoscope.core.score import Score
from otoscope.core.target import Calls, Form, Target
from otoscope.core.transcript import Turn
from otoscope.scoring.structured.values import places_of_value
from otoscope.scoring.text.tokens import phrase

_MOST_TURNS = 12
"""Over which one value is spread, as a phone number is that is read out digit by digit."""


def has_values(target: Target) -> bool:
    return isinstance(target, Calls | Form)


def expected_values(target: Target) -> list[str]:
    """Every accepted one that can be said in words."""
    objects = [call.arguments for call in target.calls] if isinstance(target, Calls) else [target.answer]
    return list(dict.fromkeys(_scalars([json.loads(each) for each in objects]))) if has_values(target) else []


def missed_values(score: Score) -> list[str]:
    """Those that the reply should have had."""
    return [wrong.expected for wrong in score.wrong_fields if wrong.expected]


def says(value: str, text: str) -> bool:
    return bool(places_of_value(value, text)[1])


def is_part_of(words: str, value: str) -> bool:
    """Whether `words` hold the value, a word of it, or some of its digits."""
    digits, own = re.sub(r"\D", "", value), {token.key for token in phrase(value)}
    numbers = (str(token.quantity.value) for token in phrase(words) if token.quantity)
    groups = re.findall(r"0*(\d+)", value)  # "The ninth" is a part of 2027-03-09.
    return (
        says(value, words)
        or any(token.key in own for token in phrase(words))
        or any(number in groups or (len(number) > 1 and number in digits) for number in numbers)
    )


def turns_saying(value: str, turns: Sequence[Turn]) -> list[int]:
    """The places of those that say it, alone or with the same speaker's next turns, each time that it is said."""
    found = {place for place, turn in enumerate(turns) if says(value, turn.text)}
    keys, numeric = {token.key for token in phrase(value)}, any(map(str.isdigit, value))
    series: dict[str | None, list[list[int]]] = {}
    for place, turn in enumerate(turns):
        own = series.setdefault(turn.speaker, [[]])
        if place not in found and any(each.key in keys or (numeric and each.quantity) for each in phrase(turn.text)):
            own[-1].append(place)
        elif own[-1]:
            own.append([])
    for places in chain(*series.values()):
        for size in range(2, min(len(places), _MOST_TURNS) + 1):
            for run in (places[at : at + size] for at in range(len(places) - size + 1)):
                if found.isdisjoint(run) and says(value, " ".join(turns[place].text for place in run)):
                    found.update(run)
    return sorted(found)


def speech_saying(value: str, item: Item) -> list[int]:
    """The same for a dialogue, as places in `Item.user_speech`."""
    return turns_saying(value, [Turn(words) for _, words in item.user_speech])


def _scalars(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _scalars(each)
    elif isinstance(value, str | int | float) and not isinstance(value, bool) and str(value).strip():
        yield str(value)
