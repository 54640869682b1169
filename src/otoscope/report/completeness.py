"""The sentence that comes before all figures of a run that is not complete."""

from collections import Counter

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
    failed = Counter(by for result in results for by in {each.by for each in result.attempt.assessments if each.error})
    ungraded, unjudged = failed[Assessor.GRADER], failed[Assessor.JUDGE] + failed[Assessor.BENCHMARK]
    parts = []
    if summary.errors:
        parts.append(say("Incomplete: {n} of {total} results have no reply.", n=summary.errors, total=len(results)))
    if ungraded:
        parts.append(say("Incomplete: the grader gave no verdict on {results}.", results=count(ungraded, "result")))
    if failed[Assessor.BENCHMARK]:
        wording = say("Incomplete: {results} have no verdict; benchmark_error in results.jsonl says why.")
        parts.append(wording.format(results=count(unjudged, "result")))
    elif unjudged:
        parts.append(say("Incomplete: the judge gave no reply on {results}.", results=count(unjudged, "result")))
    if unasked := sum(each.awaits_verdict and not each.attempt.assessment_failed for each in results):
        parts.append(
            say("Incomplete: {results} cannot be scored without a text model.", results=count(unasked, "result"))
        )
        parts.append(
            say("Repeat the command with --judge MODEL: it needs no new replies.")
            if summary.own_rules and any(each.score.awaits_verdict for each in summary.results)
            else say("Run otoscope report on this folder with --grader MODEL: it needs no new replies.")
        )
    state = " ".join(parts)
    if manifest.stopped:
        state += say(" The run stopped: {cause}.", cause=manifest.stopped)
    elif ungraded:
        state += say(" The grader's errors are in results.jsonl, under grader_error.")
    if summary.errors and not manifest.models:
        state += say(" Add their replies.")
    elif summary.errors or unjudged:
        return state + say(
            " Fix any error that is named, then repeat the command that made this folder. It sends only the missing "
            "requests."
        )
    if ungraded:
        # This works after run, score and report alike, and calls no model but the grader.
        state += say(
            " Fix the error, then run otoscope report on this folder with --grader {name}: it grades only those.",
            name=manifest.grader_name,
        )
    return state
