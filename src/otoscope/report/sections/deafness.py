"""The headline of a run in which the model did not hear the recordings."""

from collections.abc import Iterator

from otoscope.analysis.deafness import Sign, deafness, dropped_audio
from otoscope.analysis.summary import Summary
from otoscope.report.json_values import Json
from otoscope.report.language import say
from otoscope.report.sections.base import Section


def _json(summary: Summary) -> Json:
    """Keys:
    - `did_not_hear`: Only if the model seems not to get the audio. The `.sign` is `no_audio_tokens`, `same_reply` or
      `same_as_blind`, and `.count` of `.n` replies show it.
    """
    found = summary.own.figures(deafness)
    return {"did_not_hear": {"sign": str(found.sign), "count": found.count, "n": found.n}} if found else {}


def _sentences(summary: Summary) -> Iterator[str]:
    if summary.trials or not (found := summary.own.figures(deafness)):
        return
    signs = {
        Sign.NO_AUDIO_TOKENS: say("the server counted no audio tokens for {count} of {n} replies"),
        Sign.SAME_REPLY: say("{count} of {n} replies stay the same when the recording changes"),
        Sign.SAME_AS_BLIND: say("{count} of {n} replies are the same as with no recording"),
    }
    yield say(
        "The model did not hear the recordings: {sign}. Run otoscope diagnose to find out why.",
        sign=signs[found.sign].format(count=found.count, n=found.n),
    )


def _notes(summary: Summary, name: str) -> Iterator[str]:
    if name == "audio" and (dropped := summary.per_condition(dropped_audio).get(name)):
        yield say("the server counted no audio tokens for {n} of the replies, so those were not heard.", n=dropped)


SECTION = FIGURES_ONLY = Section(
    run_keys={20: _json},
    sentences={0: _sentences},
    terminal_sentences={0: _sentences},
    condition_notes={20: _notes},
)
