"""Finding, before the first call, what a model would be sent and cannot take."""

from collections.abc import Iterator, Mapping, Sequence

from otoscope.conditions.catalogue import Procedure
from otoscope.conditions.state import Setup
from otoscope.core.errors import BadFile, InputError, Problem
from otoscope.core.item import Item
from otoscope.core.request import Role
from otoscope.core.suite import Suite
from otoscope.core.video import Media

_SHORTEST_WINDOW = 1.0


def require_fit(
    suite: Suite, procedures: Sequence[Procedure], setup: Setup, model: str, media: Mapping[str, Media]
) -> None:
    listener = setup.accepts.get(Role.LISTENER)
    hears = any(procedure.condition.hears for procedure in procedures)
    if hears and listener and "audio" not in listener.modalities:
        raise InputError(
            f"{model} takes no audio through its back end. Put a recogniser before it, as in "
            f"whisper:openai/whisper-base+{model}, or leave audio and av out of --conditions"
        )
    seeing = [procedure.name for procedure in procedures if procedure.condition.sees]
    if seeing and "video" not in setup.accepts[setup.viewer].modalities:
        raise InputError(f"{model} takes no video through its back end; leave {', '.join(seeing)} out of --conditions")
    if seeing and not any(item.video for item in suite):
        raise InputError(f"{seeing[0]} needs videos, and no item of {suite.path} has the field video; add it")
    reader = setup.accepts[Role.READER]
    in_text = [
        each.name for each in procedures if not each.condition.sees and (setup.cascade or not each.condition.hears)
    ]
    if in_text and (reader.needs_audio or "text" not in reader.modalities):
        raise InputError(
            f"{model} refuses text alone, which {', '.join(in_text)} would send. "
            "Name a --text-model for those conditions, or run --conditions audio"
        )
    for procedure in procedures:
        unaided = procedure.condition.recognises and Role.RECOGNISER not in setup.accepts
        if unaided and all(procedure.needs_recording(item) for item in suite):
            raise InputError(
                f"the condition {procedure.name} needs a recogniser; add --asr whisper:openai/whisper-base"
            )
    if hears and listener:
        faults = [(item, fault) for item in suite for fault in _clip_faults(item, media[item.id], setup)]
        if faults:
            raise BadFile([Problem(suite.place(item), f"item '{item.id}': {model} {fault}") for item, fault in faults])


def _clip_faults(item: Item, media: Media, setup: Setup) -> Iterator[str]:
    """Of the sound that goes beside the recording, which cannot be split into windows."""
    lengths = [*(clip.span.duration for clip in item.clips), *(turn.seconds for turn in media.earlier)]
    if not lengths:
        return
    most, count = setup.accepts[Role.LISTENER].max_clips, len(lengths) + (not item.clips_only)
    if most is not None and count > most:
        yield f"takes {most} clip(s) a request and this needs {count}; leave the item out or choose another model"
    limit, room = setup.audio_limit(Role.LISTENER), setup.audio_limit(Role.LISTENER, beside=sum(lengths))
    if (limit is not None and max(lengths) > limit) or (room is not None and room < _SHORTEST_WINDOW):
        beside, remedy = ("voice samples", "the clips") if item.clips else ("earlier turns", "the history")
        yield f"takes {limit:g} s of audio, which its {beside} exceed; shorten {remedy}"
