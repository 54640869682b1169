"""A recogniser's error rate."""

from collections.abc import Iterator
from dataclasses import asdict

from otoscope.analysis.recognition import error_rates
from otoscope.analysis.summary import Summary
from otoscope.report.figures import interval, percent
from otoscope.report.json_values import (
    Json,
    figure,
)
from otoscope.report.language import listed, say
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def error_rate_json(summary: Summary, name: str) -> Json:
    """Keys:
    - `wer`, `cer`, `mer`: Where a recogniser was used: all errors over all the reference's words. For scripts without
      spaces it counts characters, and is repeated as `cer`; where both kinds occur, as `mer`.
    - `error_rate` (estimate): The same, with its `.metric`, its `.normaliser`, and the counts of `.reference_units`,
      `.substitutions`, `.deletions` and `.insertions`. `.silent_recordings` have no words, and the recogniser wrote
      some for `.silent_with_words` of them. `.looping` has the first item of each of the `.looping_recordings` on which
      it repeated a phrase over and over.
    """
    if not (rate := summary.figures(error_rates).get(name)):
        return {}
    value = rate.estimate.value if rate.estimate else None
    counts = {key: number for key, number in asdict(rate).items() if key != "estimate"}
    counts |= {"looping": list(rate.looping), "looping_recordings": len(rate.looping)}
    return {"wer": value, rate.metric: value, "error_rate": (figure(rate.estimate) or {}) | counts}


def _tables(summary: Summary) -> Iterator[Table]:
    rows = [
        [name, f"{rate.metric.upper()} {percent(rate.estimate)}", interval(rate.estimate), str(rate.estimate.n)]
        for name, rate in summary.figures(error_rates).items()
        if rate.estimate
    ]
    yield Table(say("Recognition"), [say("condition"), say("error rate"), say("95% interval"), say("recordings")], rows)


def error_rate_notes(summary: Summary, name: str) -> Iterator[str]:
    rate = summary.figures(error_rates).get(name)
    if rate and rate.silent_with_words:
        yield say(
            "words were found in {n} of {total} silent recordings.",
            n=rate.silent_with_words,
            total=rate.silent_recordings,
        )
    if rate and rate.looping:
        yield say(
            "the recogniser repeats a phrase over and over on {n} of the recordings, and each repeat counts as "
            "errors. See these items: {ids}.",
            n=len(rate.looping),
            ids=listed([*rate.looping[:5], *["..."] * (len(rate.looping) > 5)]),
        )


SECTION = FIGURES_ONLY = Section(
    condition_keys={170: error_rate_json}, tables={60: _tables}, condition_notes={40: error_rate_notes}
)
