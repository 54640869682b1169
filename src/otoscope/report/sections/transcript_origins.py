"""Whether the transcripts are a machine's, or were checked by a person."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from otoscope.analysis.summary import Summary
from otoscope.analysis.transcript_origins import transcript_origins
from otoscope.report.figures import count
from otoscope.report.json_values import Json
from otoscope.report.language import say
from otoscope.report.sections.base import Section


def _notes(summary: Summary) -> Iterator[str]:
    origins = summary.figures(transcript_origins)
    if origins.machine_as_reference:
        yield say(
            "For {recordings}, a machine wrote the reference transcript and nobody has checked it. Its mistakes "
            "affect the oracle condition and error rates; check it in otoscope review.",
            recordings=count(origins.machine_as_reference, "recording"),
        )
    if origins.machine:
        yield say(
            "For {recordings}, a machine wrote the transcript and nobody has checked it. It is not used for the "
            "oracle condition or error rates until it is marked as checked in otoscope review.",
            recordings=count(origins.machine, "recording"),
        )
    if origins.checked:
        yield say(
            "A person has checked the transcript of {recordings} against the audio. A reference transcript that began "
            "as a recogniser's output tends to favour that recogniser.",
            recordings=count(origins.checked, "recording"),
        )
    if origins.corrected:
        yield say(
            "The suite's own transcript of {recordings} was corrected in places, and not checked as a whole.",
            recordings=count(origins.corrected, "recording"),
        )


def _json(summary: Summary) -> Json:
    """Keys:
    - `transcripts`: How many recordings have a reference transcript that is `.given`, `.corrected` or `.checked`; only
      a `.machine` transcript; or a `.machine_as_reference`. It is left out if all are given.
    """
    origins = summary.figures(transcript_origins)
    return {"transcripts": asdict(origins)} if any(asdict(replace(origins, given=0)).values()) else {}


SECTION = FIGURES_ONLY = Section(for_transcripts=True, run_keys={85: _json}, notes={22: _notes})
