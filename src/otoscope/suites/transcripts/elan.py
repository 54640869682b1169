"""ELAN's annotation files."""

import re
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError

from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.contents import at, span_between
from otoscope.suites.transcripts.tiers import Tier, Tiers


def read_elan(text: str) -> Tiers:
    from defusedxml.ElementTree import fromstring

    try:
        # The text is decoded already, whatever encoding it declares.
        root: Element = fromstring(re.sub(r"^\s*<\?xml[^>]*>", "", text))
    except (ParseError, ValueError) as error:
        raise ValueError(f"is not valid XML ({error}); save it again from ELAN") from None
    if root.tag != "ANNOTATION_DOCUMENT":
        raise ValueError("is not an ELAN file, which begins with ANNOTATION_DOCUMENT")
    spans = _spans(root)
    coded = {
        kind.get("LINGUISTIC_TYPE_ID") for kind in root.iter("LINGUISTIC_TYPE") if kind.get("CONTROLLED_VOCABULARY_REF")
    }
    tiers = []
    for tier in root.iter("TIER"):
        turns = (
            Turn(" ".join(each.findtext("ANNOTATION_VALUE", "").split()), span=spans.get(each.get("ANNOTATION_ID")))
            for each in tier.iterfind("ANNOTATION/*")
        )
        found = Tier(tier.get("TIER_ID", ""), [turn for turn in turns if turn.text], parent=tier.get("PARENT_REF"))
        participant = tier.get("PARTICIPANT", "").strip() or None
        tiers.append(replace(found, participant=participant, coded=tier.get("LINGUISTIC_TYPE_REF") in coded))
    return Tiers(tiers)


def _spans(root: Element) -> dict[str | None, Span]:
    """By annotation, in the time of the first linked recording."""
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    offset = _milliseconds("0" if media is None else media.get("TIME_ORIGIN", "0"))
    # A slot without a time lies between its neighbours, so it starts no earlier and ends no later than they do.
    earliest: dict[str | None, float] = {}
    latest: dict[str | None, float] = {}
    slots = list(root.iter("TIME_SLOT"))
    for times, order in ((earliest, slots), (latest, slots[::-1])):
        time = None
        for slot in order:
            if value := slot.get("TIME_VALUE"):
                time = (_milliseconds(value) + offset) / 1000
            if time is not None:
                times[slot.get("TIME_SLOT_ID")] = time
    spans = {}
    for each in root.iter("ALIGNABLE_ANNOTATION"):
        start, end = earliest.get(each.get("TIME_SLOT_REF1")), latest.get(each.get("TIME_SLOT_REF2"))
        if start is not None and end is not None:
            with at(f"annotation {each.get('ANNOTATION_ID')}"):
                spans[each.get("ANNOTATION_ID")] = span_between(start, end)
    parents = {each.get("ANNOTATION_ID"): each.get("ANNOTATION_REF") for each in root.iter("REF_ANNOTATION")}
    for _ in root.iter("TIER"):
        if not (found := {name: spans[up] for name, up in parents.items() if name not in spans and up in spans}):
            break
        spans |= found
    return spans


def _milliseconds(value: str) -> int:
    if not re.fullmatch(r"-?\d{1,12}", value):
        raise ValueError(f"has the time '{value[:20]}', which is no number of milliseconds; save it again from ELAN")
    return int(value)
