"""What in the way a run was set up changes how its figures must be read."""

from collections.abc import Iterator
from dataclasses import asdict

from otoscope.analysis.deltas import deltas
from otoscope.analysis.run_setup import blended_versions, has_text_model, shared_requests
from otoscope.analysis.summary import Summary
from otoscope.report.figures import count
from otoscope.report.json_values import Json
from otoscope.report.language import listed, say
from otoscope.report.sections.base import Section


def _notes(summary: Summary) -> Iterator[str]:
    models, shared = summary.manifest.models, summary.figures(shared_requests)
    if has_text_model(summary.manifest):
        yield say(
            "{reader} answered the conditions without audio, not {model}. Delta-Oracle is withheld, and item verdicts "
            "and flags compare two models.",
            reader=models["text_model"]["model"],
            model=models["model"]["model"],
        )
    if shared and "cascade" in models and models["cascade"] == models.get("asr"):
        yield say(
            "For {items} audio and asr are the same computation, done once: "
            "{recogniser} is also the cascade's recogniser. They are not independent results.",
            items=count(shared, "item"),
            recogniser=models["asr"]["model"],
        )
    has_verdicts = summary.figures(deltas).oracle and not summary.trials
    if "cascade" in models and has_verdicts and "oracle@plain" not in summary.conditions:
        yield say(
            "A cascade's transcript has no speaker labels, so perception here includes losing them. "
            "Add the condition oracle@plain to tell that apart from misheard words."
        )
    if reused := summary.manifest.reused:
        first, last = reused.oldest[:10], reused.newest[:10]
        yield say(
            "Replies reused from other runs of the same revision: {n}, stored {days}.",
            n=reused.replies,
            days=first if first == last else f"{first} - {last}",
        )
    if versions := summary.figures(blended_versions):
        yield say(
            "These figures mix several models: {versions}. Run again with a new --out.", versions=listed(versions)
        )
    if where := summary.manifest.settings.get("where"):
        yield say("Only the items with {tags} ran (--where).", tags=where)
    if sample := summary.manifest.settings.get("sample"):
        yield say("Only a sample of {items} ran (--sample).", items=count(int(sample), "item"))
    if limit := summary.manifest.settings.get("limit"):
        yield say("Only the suite's first {items} ran (--limit).", items=count(int(limit), "item"))
    if summary.copies:
        yield say(
            "Rows that equal an earlier row in all but their id, the reply included, count once: {n} are left out. "
            "If they are about different recordings, name each in the field audio.",
            n=len(summary.copies),
        )
    if len({result.item.cluster for result in summary.results}) == 1 < len(summary.rows):
        yield say(
            "All items are in one cluster, so the confidence intervals count them as one. Add recordings, or set "
            "cluster."
        )


def _json(summary: Summary) -> Json:
    """Keys:
    - `reused`: Only if replies came from other runs: how many `.replies`, and when the `.oldest` and the `.newest` were
      stored.
    """
    return {"reused": asdict(summary.manifest.reused)} if summary.manifest.reused else {}


SECTION = FIGURES_ONLY = Section(for_transcripts=True, run_keys={90: _json}, notes={20: _notes})
