"""EvaOmni's official rules: one strict JSON object, which any fault voids.

They follow eval_example.py in VisionXLab/EvaOmni, on GitHub.
"""

import json
import math
import re
from collections.abc import Callable
from dataclasses import replace

from otoscope.core.condition import Condition, Shown
from otoscope.core.item import Evidence, Item
from otoscope.core.result import Attempt
from otoscope.core.score import Outcome, Score
from otoscope.core.span import Span
from otoscope.core.target import LETTERS, Choice
from otoscope.scoring.grounding import ground
from otoscope.scoring.rules import Rules, keyed_options, picked

_AUDIO, _VISUAL = "audio_evidence", "visual_evidence"

_WHOLE_SECONDS = re.compile(r"\[\d\d+:[0-5]\d,\d\d+:[0-5]\d\]")


class EvaOmni(Rules):
    name = "evaomni"
    version = "1"
    prompt = "evaomni"
    cites = True

    def leaves_out(self, item: Item) -> str | None:
        return None if isinstance(item.target, Choice) else "EvaOmni's rules score only questions with options"

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        fields = _object(attempt.reply.text) if attempt.reply else {}
        # Replies that were obtained elsewhere are under `audio` by default, which does not make them an ablation.
        if attempt.prompt is not None or attempt.condition.name != "audio":
            fields = {name: [] for name in _unasked(attempt.condition)} | fields
        read: Callable[[object], Span | None] = read_interval if attempt.prediction else _replied_interval
        lists = [
            [read(entry) for entry in entries]
            for name in (_AUDIO, _VISUAL)
            if isinstance(entries := fields.get(name), list)
        ]
        bad = sum(spans.count(None) for spans in lists)
        letter = answer.strip().upper() if isinstance(answer := fields.get("answer"), str) else ""
        if bad or len(lists) < 2 or not re.fullmatch("[A-H]", letter):
            score, cited = Score(Outcome.UNREADABLE, error_kind="format"), Evidence()
        else:
            score, cited = _pick(item, letter), Evidence(*(tuple(filter(None, spans)) for spans in lists))
        if not (item.evidence.audio or item.evidence.video):
            return score
        return replace(score, grounding=ground(item.evidence, cited, correct=score.outcome is Outcome.CORRECT, bad=bad))


def _unasked(condition: Condition) -> list[str]:
    """The lists that the authors' prompts for their ablations do not ask for."""
    unseen = not condition.sees and condition.shows is not Shown.UNKNOWN
    return [_AUDIO] * condition.speechless + [_VISUAL] * unseen


def read_interval(entry: object) -> Span | None:
    """An interval of the release or of a prediction file, which may be finer than a reply's.

    >>> read_interval({"time": "[00:04, 01:08.5]"}), read_interval([4, 68.5])
    (Span(start=4.0, end=68.5), Span(start=4.0, end=68.5))
    """
    ends = entry.get("time") if isinstance(entry, dict) else entry
    if isinstance(ends, str) and ends.startswith("[") and ends.endswith("]"):
        ends = ends[1:-1].split(",")
    if not isinstance(ends, list) or len(ends) != 2:
        return None
    start, end = map(_seconds, ends)
    return Span(start, end) if start is not None and end is not None and start < end else None


def _seconds(time: object) -> float | None:
    try:
        parts = [float(part) for part in str(time).split(":")]
    except ValueError:
        return None
    if len(parts) > 3 or min(parts) < 0 or any(part >= 60 for part in parts[1:]):
        return None
    seconds = sum(part * 60**place for place, part in enumerate(reversed(parts)))
    return seconds if math.isfinite(seconds) else None


def _replied_interval(entry: object) -> Span | None:
    strict = isinstance(entry, dict) and _WHOLE_SECONDS.fullmatch(str(entry.get("time")))
    return read_interval(entry) if strict else None


def _object(reply: str) -> dict[str, object]:
    text = reply.strip()
    if fence := re.match("```(?:json)?", text, re.I):
        text = text[fence.end() :].removesuffix("```").strip()
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _pick(item: Item, letter: str) -> Score:
    option = LETTERS.index(letter)
    return picked(item, option, right=option in keyed_options(item))


RULES = EvaOmni()
