"""Otoscope's own rules."""

from dataclasses import replace

from otoscope.core.condition import Condition
from otoscope.core.item import Item
from otoscope.core.result import Attempt
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Choice, TextTarget
from otoscope.scoring.grounding import ground
from otoscope.scoring.rules import Rules
from otoscope.scoring.scorers import VERSION, score_reply
from otoscope.scoring.text.citation import Modality, read_citation


class OwnRules(Rules):
    name = "own"
    version = VERSION

    def leaves_out(self, item: Item) -> str | None:
        keyed = isinstance(item.target, Choice) and item.target.right_options
        unkeyed = item.published and isinstance(item.target, TextTarget) and not keyed
        return "the published answer is none of the options" if unkeyed else None

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        if attempt.reply is None:
            return Score(Outcome.ERROR)
        if not attempt.cites:
            return score_reply(item, attempt.reply)
        default = default_modality(item, attempt.condition)
        citation = read_citation(attempt.reply.text, attempt.seconds, default=default)
        score = score_reply(item, replace(attempt.reply, text=citation.answer))
        if not (item.evidence.audio or item.evidence.video):
            return score
        correct = score.outcome is Outcome.CORRECT
        return replace(score, grounding=ground(item.evidence, citation.evidence, correct=correct, bad=citation.bad))


def default_modality(item: Item, condition: Condition) -> Modality:
    """What an interval without a label cites: all that the model was shown."""
    if condition.sees:
        return "video" if condition.speechless else "both"
    # Replies that were obtained elsewhere are under `audio` unless they say otherwise.
    return "video" if item.evidence.video and not item.evidence.audio else "audio"


RULES = OwnRules()
