"""The sentence that comes before all figures of a run that is not complete."""

from otoscope.analysis.summary import Summary
from otoscope.core.assessment import Assessor
from otoscope.core.manifest import Manifest
from otoscope.report.figures import count
from otoscope.report.language import say


def incompleteness(summary: Summary, manifest: Manifest) -> str | None:
    """`manifest` is the run's, as far as it may be shown."""
    if summary.complete:
        return None
    results = summary.asked
    if summary.errors:
        state = say("Incomplete: {n} of {total} results have no reply.", n=summary.errors, total=len(results))
    elif ungraded := sum(any(each.error for each in r.attempt.assessed_by(Assessor.GRADER)) for r in results):
        state = say("Incomplete: the grader gave no verdict on {results}.", results=count(ungraded, "result"))
    else:
        unjudged = sum(result.attempt.assessment_failed for result in results)
        state = say("Incomplete: the judge gave no reply on {results}.", results=count(unjudged, "result"))
    cause = say(" The run stopped: {cause}.", cause=manifest.stopped) if manifest.stopped else ""
    if manifest.models or not summary.errors:
        return state + cause + say(" Mend any cause that is named; the same command then asks only those.")
    return state + cause + say(" Add their replies.")
