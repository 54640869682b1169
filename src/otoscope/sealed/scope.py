"""Which conditions a sealed suite can be run under, and which questions each covers.

Server and client both work this out from the questions alone. A client that could choose what to skip could
choose its denominator, and ask for the score of a single item.
"""

from collections.abc import Sequence
from pathlib import Path

from otoscope.conditions.catalogue import Procedure, find_procedure
from otoscope.core.condition import Effect
from otoscope.core.errors import InputError
from otoscope.core.item import Clip, Item
from otoscope.core.target import text_target
from otoscope.sealed.protocol import SMALLEST_CELL, SealedQuestion

# What is allowed is listed, so that a new condition is refused until it is known to need nothing withheld.
_VIEWS = ("audio", "asr", "blind", "video", "av", "video+asr")
_MODIFIERS = ("noise", "babble", "phone", "burst", "reverb", "speed", "afresh", "rotate")


def sealed_procedure(name: str) -> Procedure:
    procedure = find_procedure(name)
    changes = procedure.condition.modifications
    withheld = any(each.name not in _MODIFIERS or each.argument == "evidence" for each in changes)
    if procedure.condition.view not in _VIEWS or withheld:
        raise InputError(
            f"{procedure.name} cannot be run on a sealed suite, which withholds transcripts, evidence and channels; "
            f"choose among {', '.join(_VIEWS)}, with any of @{', @'.join(_MODIFIERS)}"
        )
    return procedure


def covered(questions: Sequence[SealedQuestion], procedure: Procedure) -> list[SealedQuestion]:
    found = [question for question in questions if _covers(procedure, question)]
    if len(found) < SMALLEST_CELL:
        raise InputError(
            f"{procedure.name} applies to {len(found)} of the sealed suite's questions, and no score is given for "
            f"fewer than {SMALLEST_CELL}; leave it out of --conditions"
        )
    return found


def replies_due(question: SealedQuestion, procedure: Procedure) -> int:
    return len(question.options) if any(each.name == "rotate" for each in procedure.modifiers) else 1


def stand_in(question: SealedQuestion, media: Path = Path()) -> Item:
    """An item that gives the same request as the held-out one. It has no answer, and must never be scored."""
    return Item(
        id=question.id,
        question=question.question,
        target=text_target("", question.options),
        audio=media / question.audio if question.audio else None,
        video=media / question.video if question.video else None,
        clips=tuple(Clip(clip.label, span) for clip, span in zip(question.clips, question.spans, strict=True)),
        clips_only=question.clips_only,
        condition=question.condition,
        tags={"scheme": "time_index"} if question.timed else {},
    )


def _covers(procedure: Procedure, question: SealedQuestion) -> bool:
    condition, names = procedure.condition, {modifier.name for modifier in procedure.modifiers}
    obstacles = [
        question.condition not in (None, procedure.name),
        (condition.hears or condition.recognises) and not question.audio,
        condition.sees and (question.clips_only or not question.video),
        question.timed and "speed" in names,
        question.silent and condition.has(Effect.DEGRADES),
        *(modifier.obstacle(stand_in(question)) for modifier in procedure.modifiers),
    ]
    return not any(obstacles)
