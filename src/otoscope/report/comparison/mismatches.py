"""How the runs differ beside their replies, in words."""

from collections.abc import Collection

from otoscope.analysis.mismatch import Mismatch
from otoscope.report.figures import count, first_few
from otoscope.report.language import listed, say

_MOST_COMMANDS = 3


def worded(mismatch: Mismatch) -> str:
    """A sentence without its full stop."""
    runs, subject, items = listed(mismatch.runs), mismatch.subject, _items(mismatch.ids)
    values = listed(
        say("{value} in {run}", value=say("not set") if value is None else value or say("withheld"), run=run)
        for run, value in mismatch.values.items()
    )
    match mismatch.kind:
        case "absent":
            return say("{run} has no run of this suite", run=runs)
        case "setting":
            return say("{setting} differs: {values}", setting=_setting(subject), values=values)
        case "rules":
            return say("the runs were scored by different rules, so all are compared by Otoscope's scoring rules")
        case "items" if len(mismatch.runs) > 1:
            return say("the item sets differ: {runs} have {items} that not every run has", runs=runs, items=items)
        case "items":
            return say("the item sets differ: {run} has {items} that not every run has", run=runs, items=items)
        case "skipped":
            return say(
                "under {condition}, {run} skips {items} that another run scored, and gets no credit for them",
                condition=subject,
                run=runs,
                items=items,
            )
        case "spot check":
            return say(
                "a spot check changed {n} of the outcomes of {run}; check every run alike",
                n=len(mismatch.ids),
                run=runs,
            )
        case "edited":
            return say("{items} changed between the runs and cannot be compared", items=items)
        case "graders":
            return say(
                "the graders or their versions differ ({graders}), so all runs are compared by the scoring rules "
                "alone; to make them alike, run {commands} and compare again",
                graders=values,
                commands=say(" and ").join(mismatch.commands)
                if len(mismatch.commands) <= _MOST_COMMANDS
                else say("{command}, and so on for each folder", command=mismatch.commands[0]),
            )


def _setting(name: str) -> str:
    return {"conditions": say("the list of conditions"), "prompts": say("the list of further prompts")}.get(name, name)


def _items(ids: Collection[str]) -> str:
    return f"{count(len(ids), 'item')} ({first_few(sorted(ids))})"
