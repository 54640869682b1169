"""Checking a submission, which needs only the questions, and scoring it, which needs the answers."""

from collections.abc import Sequence

from otoscope.conditions.catalogue import parse_condition
from otoscope.conditions.modifiers.perturbations import Speed
from otoscope.core.errors import InputError
from otoscope.core.request import Reply
from otoscope.core.result import Attempt, Result
from otoscope.scoring.official import OWN
from otoscope.scoring.result import score_attempt
from otoscope.sealed.disclosure import cells, rounded_figure
from otoscope.sealed.edition import Edition, HeldOutItem
from otoscope.sealed.protocol import SMALLEST_CELL, Figure, QuestionSet, Scores, Submission
from otoscope.sealed.scope import covered, replies_due, sealed_procedure


def accepted(submission: Submission, question_set: QuestionSet) -> Submission:
    """Under its condition's own name. It sees only what is public, so a refusal, which is free, tells nothing new."""
    condition = sealed_procedure(submission.condition)
    due = {question.id: replies_due(question, condition) for question in covered(question_set.questions, condition)}
    if {key: len(replies) for key, replies in submission.replies.items()} != due:
        raise InputError(f"{condition.name} needs replies to exactly the {len(due)} questions that it covers")
    return submission.model_copy(update={"condition": condition.name})


def mark(submission: Submission, edition: Edition) -> Scores:
    results = [_result(held, submission) for held in edition.held if held.id in submission.replies]
    by = cells([result.item for result in results], edition.by) if edition.by else {}
    breakdown = {name: _accuracy([results[at] for at in positions]) for name, positions in by.items()}
    # Counted by the item and not by the score, so that `n` cannot depend on a reply.
    grounded = [r for r in results if r.attempt.cites and (r.item.evidence.audio or r.item.evidence.video)]
    return Scores(
        scorer=f"{OWN.name}-{OWN.version}",
        accuracy=_accuracy(results),
        cg=_grounding(grounded, "cg"),
        bg=_grounding(grounded, "bg"),
        by={edition.by: breakdown} if edition.by and breakdown else {},
    )


def _result(held: HeldOutItem, submission: Submission) -> Result:
    reply, *rotations = (Reply(said.text, said.finish) for said in submission.replies[held.id])
    stretch = 1.0
    for modifier in sealed_procedure(submission.condition).modifiers:
        stretch /= modifier.factor if isinstance(modifier, Speed) else 1
    attempt = Attempt(
        id=held.item.id,
        condition=parse_condition(submission.condition),
        reply=reply,
        rotations=tuple(rotations),
        cites=submission.evidence or bool(held.item.evidence.video),
        seconds=held.seconds and held.seconds * stretch,
        stretch=stretch,
    )
    return score_attempt(held.item, attempt, OWN)


def _accuracy(results: Sequence[Result]) -> Figure:
    return rounded_figure([float(result.correct) for result in results], [result.item.cluster for result in results])


def _grounding(results: Sequence[Result], name: str) -> Figure | None:
    if len(results) < SMALLEST_CELL:
        return None
    values = [getattr(result.score.grounding, name) if result.score.grounding else 0.0 for result in results]
    return rounded_figure(values, [result.item.cluster for result in results])
