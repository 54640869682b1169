"""Whether the model listens, or only reads and guesses."""

from collections.abc import Iterator

from otoscope.analysis.listening import listening
from otoscope.analysis.summary import Summary
from otoscope.report.figures import compact, points
from otoscope.report.json_values import Json, figure
from otoscope.report.language import say
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary) -> Json:
    """Keys:
    - `listening`: From `diagnose`. `.over_none`, `.over_other` (estimate) are the gains from the audio over no audio,
      and over another recording's. `.follows_sound`, `.follows_text` (estimate) say which the model follows when a
      transcript contradicts the audio. `.agrees_with_asr` (estimate) is the share of items with the same answer from
      the audio and from the recogniser's text.
    """
    found = summary.own.figures(listening)
    return {"listening": {name: figure(estimate) for name, estimate in vars(found).items()}} if found else {}


def _tables(summary: Summary) -> Iterator[Table]:
    if not (found := summary.own.figures(listening)):
        return
    gains = {
        say("with audio, against no audio"): found.over_none,
        say("with its own audio, against another recording's"): found.over_other,
    }
    shares = {
        say("follows the audio when a transcript disagrees"): found.follows_sound,
        say("follows that transcript"): found.follows_text,
        say("gives the same answer as from the recogniser's transcript"): found.agrees_with_asr,
    }
    rows = [[name, points(gain)] for name, gain in gains.items() if gain]
    rows += [[name, compact(share)] for name, share in shares.items() if share]
    yield Table(say("Does it listen?"), [say("test"), say("result")], rows)


SECTION = FIGURES_ONLY = Section(run_keys={6: _json}, tables={16: _tables})
