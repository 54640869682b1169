"""What the page shows of a dialogue's turns, and of the values that a call or a form got wrong."""

from collections.abc import Callable
from functools import lru_cache

from otoscope.analysis.spoken_values import turns_saying
from otoscope.core.item import Item
from otoscope.core.request import MessageRole
from otoscope.core.score import WrongField
from otoscope.core.span import support
from otoscope.core.transcript import Turn
from otoscope.report.html.media import Played, Playlist
from otoscope.report.json_values import Json

_turns_saying = lru_cache(maxsize=256)(turns_saying)
"""An item's results mostly lack the same values."""


def dialogue_json(item: Item, playlist: Playlist, text: Callable[[str], int]) -> list[Json]:
    """Every turn, the item's own last. `text` gives the place of a text in the page's data."""
    if not (item.history or item.system):
        return []
    turns: list[Json] = [{"role": "system", "text": text(item.system)}] if item.system else []
    spoken = zip(item.user_speech, Played.earlier(item), strict=False)
    for turn in item.history:
        turns.append({"role": turn.role, "text": text(turn.said)})
        if turn.audio:
            (number, _), played = next(spoken)
            address = playlist.addresses.get(played)
            turns[-1] |= {"number": number} | ({"sound": text(address)} if isinstance(address, str) else {})
    number, words = item.user_speech[-1]
    return [*turns, {"role": MessageRole.USER, "text": text(words), "number": number, "own": True}]


def wrong_field_json(item: Item, wrong: WrongField) -> Json:
    """With where the right value was said: the numbers of a dialogue's turns, or stretches of the recording."""
    row: Json = {"name": wrong.name, "kind": wrong.kind, "expected": wrong.expected, "given": wrong.given}
    if wrong.expected and item.history:
        speech = item.user_speech
        places = _turns_saying(wrong.expected, tuple(Turn(words) for _, words in speech))
        return row | {"turns": [speech[place][0] for place in places]}
    if wrong.expected and item.transcript:
        turns = item.transcript.spoken().turns
        spans = support(span for place in _turns_saying(wrong.expected, turns) if (span := turns[place].span))
        return row | {"spans": [[round(span.start, 3), round(span.end, 3)] for span in spans]}
    return row
