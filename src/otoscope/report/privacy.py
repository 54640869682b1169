"""A run without the free text that could quote a recording, for a report of figures only."""

from dataclasses import replace

from otoscope.analysis.condition import ConditionSummary
from otoscope.analysis.summary import Summary
from otoscope.core.manifest import Settings
from otoscope.core.score import Outcome
from otoscope.report.language import say

_WORDING = ("system", "hotwords")


def figures_only(summary: Summary) -> Summary:
    """A server's error message may repeat the request, so those go too. The items are the page's to leave out."""
    withheld, manifest = say("see results.jsonl"), summary.manifest

    def counted(condition: ConditionSummary) -> ConditionSummary:
        reasons = {
            outcome: {withheld: sum(counts.values())} if outcome is Outcome.ERROR else counts
            for outcome, counts in condition.reasons.items()
        }
        return replace(condition, reasons=reasons)

    return replace(
        summary,
        manifest=replace(
            manifest,
            models={option: _unworded(identity) for option, identity in manifest.models.items()},
            settings=_unworded(manifest.settings),
            stopped=manifest.stopped and say("see summary.json"),
        ),
        conditions={name: counted(condition) for name, condition in summary.conditions.items()},
    )


def _unworded(settings: Settings) -> Settings:
    return {name: say("withheld") if value and name in _WORDING else value for name, value in settings.items()}
