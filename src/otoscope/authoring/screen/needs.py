"""The condition that an item is meant for, and those that should not suffice for it."""

from dataclasses import dataclass

from otoscope.conditions.catalogue import parse_condition
from otoscope.core.item import Item
from otoscope.core.video import Media


@dataclass(frozen=True)
class Needs:
    whole: str
    lesser: tuple[str, ...]


def needs_of(item: Item, media: Media) -> Needs:
    whole = item.condition or _whole(item, media)
    lesser = [] if parse_condition(whole).blind else ["blind"]
    if not item.text_sufficient and item.transcript and parse_condition(whole).hears:
        lesser.append("oracle")
    if whole.startswith("av"):
        # Evidence in one modality alone says that this one is meant to suffice.
        heard, seen = bool(item.evidence.audio), bool(item.evidence.video)
        lesser += ["audio"] * (seen or not heard) + ["video"] * (heard or not seen)
    return Needs(whole, tuple(lesser))


def _whole(item: Item, media: Media) -> str:
    if item.video and not item.clips_only:
        return "av" if media.recording else "video"
    if item.recording:
        return "audio"
    return "oracle" if item.transcript else "asr" if item.asr_transcript else "blind"
