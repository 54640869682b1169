"""What in the way a run was set up changes how its figures must be read."""

from collections.abc import Iterator

from otoscope.analysis.deltas import deltas
from otoscope.analysis.run_setup import has_text_model, shared_requests
from otoscope.analysis.summary import Summary
from otoscope.report.figures import count
from otoscope.report.language import say
from otoscope.report.sections.base import Section


def _notes(summary: Summary) -> Iterator[str]:
    models, shared = summary.manifest.models, summary.figures(shared_requests)
    if has_text_model(summary.manifest):
        yield say(
            "{reader} answered the conditions without sound, not {model}. "
            "Delta-Oracle is withheld, and verdicts and flags compare two models.",
            reader=models["text_model"]["model"],
            model=models["model"]["model"],
        )
    if shared and "cascade" in models and models["cascade"] == models.get("asr"):
        yield say(
            "For {items} audio and asr are the same computation, done once: "
            "{recogniser} is also the cascade's recogniser. They are not two pieces of evidence.",
            items=count(shared, "item"),
            recogniser=models["asr"]["model"],
        )
    if "cascade" in models and summary.figures(deltas).oracle and "oracle@plain" not in summary.conditions:
        yield say(
            "A cascade's transcript has no speaker labels, so perception here includes losing them. "
            "Add the condition oracle@plain to tell that apart from misheard words."
        )
    if limit := summary.manifest.settings.get("limit"):
        yield say("Only the suite's first {items} ran (--limit).", items=count(int(limit), "item"))
    if summary.copies:
        yield say(
            "Rows that equal an earlier row in all but their id, the reply included, count once: {n} are left out. "
            "If they are about different recordings, name each in the field audio.",
            n=len(summary.copies),
        )
    if len({result.item.cluster for result in summary.results}) == 1 < len(summary.rows):
        yield say("All items are in one cluster, so the intervals count them as one. Add recordings, or set cluster.")


SECTION = FIGURES_ONLY = Section(notes={20: _notes})
