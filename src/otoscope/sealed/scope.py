"""Which conditions a sealed suite can be run under, and which questions each covers.

Server and client both work this out from the questions alone. A client that could choose what to skip could
choose its denominator, and ask for the score of a single item.
"""

from collections.abc import Sequence
from pathlib import Path

from otoscope.conditions.catalogue import Condition, find_condition
from otoscope.core.errors import InputError
from otoscope.core.item import Clip, Item
from otoscope.core.span import Span
from otoscope.sealed.protocol import SMALLEST_CELL, Question

# What is allowed is listed, so that a new condition is refused until it is known to need nothing withheld.
_VIEWS = ("audio", "asr", "blind", "video", "av", "video+asr")
_DEGRADING = ("noise", "babble", "phone", "burst", "reverb")
_MODIFIERS = (*_DEGRADING, "speed", "afresh", "rotate")


def sealed_condition(name: str) -> Condition:
    condition = find_condition(name)
    base, *words = condition.name.split("@")
    if base not in _VIEWS or "burst:evidence" in words or any(w.partition(":")[0] not in _MODIFIERS for w in words):
        raise InputError(
            f"{condition.name} cannot be run on a sealed suite, which withholds transcripts, evidence and channels; "
            f"choose among {', '.join(_VIEWS)}, with any of @{', @'.join(_MODIFIERS)}"
        )
    return condition


def covered(questions: Sequence[Question], condition: Condition) -> list[Question]:
    found = [question for question in questions if _covers(condition, question)]
    if len(found) < SMALLEST_CELL:
        raise InputError(
            f"{condition.name} applies to {len(found)} of the sealed suite's questions, and no score is given for "
            f"fewer than {SMALLEST_CELL}; leave it out of --conditions"
        )
    return found


def replies_due(question: Question, condition: Condition) -> int:
    return len(question.options) if any(each.name == "rotate" for each in condition.modifiers) else 1


def stand_in(question: Question, media: Path = Path()) -> Item:
    """An item that gives the same request as the held-out one. It has no answer, and must never be scored."""
    return Item(
        id=question.id,
        question=question.question,
        answer="",
        audio=media / question.audio if question.audio else None,
        video=media / question.video if question.video else None,
        options=question.options,
        clips=tuple(Clip(clip.label, Span(clip.start, clip.end)) for clip in question.clips),
        clips_only=question.clips_only,
        condition=question.condition,
        tags={"scheme": "time_index"} if question.timed else {},
    )


def _covers(condition: Condition, question: Question) -> bool:
    view, names = condition.view, {modifier.name for modifier in condition.modifiers}
    obstacles = [
        question.condition not in (None, condition.name),
        (view.hears or view.recognises) and not question.audio,
        view.sees and (question.clips_only or not question.video),
        question.timed and "speed" in names,
        question.silent and not names.isdisjoint(_DEGRADING),
        *(modifier.obstacle(stand_in(question)) for modifier in condition.modifiers),
    ]
    return not any(obstacles)
