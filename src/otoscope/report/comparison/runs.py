"""What the runs are, what they lack, and how they differ beside their replies."""

from collections.abc import Iterator

from otoscope.analysis.comparison import Comparison
from otoscope.core.result import Result
from otoscope.core.score import Outcome
from otoscope.report.comparison.mismatches import worded
from otoscope.report.comparison.topic import Topic
from otoscope.report.figures import count
from otoscope.report.json_values import Json
from otoscope.report.language import listed, say


def _json(comparison: Comparison) -> Json:
    """Keys:
    - `runs.RUN`: Its `.model`, its `.signature`, and whether it is `.complete`.
    - `always_right.CONDITION`: The items that every run gets correct.
    - `mismatches`: Each setting or set of items that differs between the runs, as a sentence.
    """
    return {
        "runs": {
            name: {"model": run.manifest.model_name, "signature": run.signature, "complete": run.complete}
            for name, run in comparison.runs.items()
        },
        "always_right": {condition: list(ids) for condition, ids in comparison.always_right.items()},
        "mismatches": list(map(worded, comparison.mismatches)),
    }


def _warnings(comparison: Comparison) -> Iterator[str]:
    for name, run in comparison.runs.items():
        if run.errors:
            yield say(
                "{run} is incomplete: {failed} of its {results} have no reply, and count as wrong in the ranking. "
                "Run the same command again to finish it.",
                run=name,
                failed=run.errors,
                results=count(len(run.results) + len(run.variants), "result"),
            )
        if ungraded := sum(result.outcome is Outcome.UNGRADED for result in run.results):
            yield say(
                "{run} has no verdict on {results}, which count as wrong in the ranking. "
                "Give every run the same {flag} MODEL; that needs no new replies.",
                run=name,
                results=count(ungraded, "result"),
                flag="--judge" if run.own_rules else "--grader",
            )


def differences_in_setup(comparison: Comparison) -> Iterator[str]:
    yield from (say("{clause}.", clause=worded(mismatch)) for mismatch in comparison.mismatches)
    if flattered := [name for name in comparison.runs if _is_flattered_by_rules(comparison, name)]:
        yield say(
            "Replies that the official rules of {rules} leave out, or count as correct though they are refused or "
            "unreadable, count as wrong here, so accuracy is lower than in the reports of {runs}.",
            rules=comparison.runs[flattered[0]].manifest.rules,
            runs=listed(flattered),
        )
    scores = (score for columns in comparison.scores.values() for own in columns.values() for score in own.values())
    if (repeats := max((len(score.marks) + score.missing for score in scores), default=0)) > 1:
        yield say("Each item counts as the mean of its repeats, up to {repeats}.", repeats=repeats)


def _is_flattered_by_rules(comparison: Comparison, run: str) -> bool:
    def counts_as_wrong(result: Result) -> bool:
        score = comparison.scores.get(result.attempt.condition.name, {}).get(run, {}).get(result.item.id)
        return bool(score and score.marks and not score.marks[0].values.accuracy)

    replied = (each for each in comparison.runs[run].results if each.attempt.reply)
    return any(counts_as_wrong(each) for each in replied if each.attempt.skipped or each.correct)


def _notes(comparison: Comparison) -> Iterator[str]:
    yield from differences_in_setup(comparison)
    for condition, ids in comparison.always_right.items():
        blind = any(run.conditions[condition].blind for run in comparison.runs.values() if condition in run.conditions)
        if ids and not blind:
            yield say(
                "{condition}: every run answers {items} correctly; consider harder ones.",
                condition=condition,
                items=count(len(ids), "item"),
            )


TOPIC = Topic(json=_json, sentences=_warnings, notes=_notes)
