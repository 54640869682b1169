"""Big Bench Audio's official rule: a language model says whether the reply gives the answer."""

from collections.abc import Iterator, Sequence

from otoscope.core.assessment import Assessor
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest
from otoscope.core.result import Attempt
from otoscope.core.score import Basis, Outcome, Score
from otoscope.scoring.rules import Rules


class BigBenchAudio(Rules):
    name = "big-bench-audio"
    version = "1"
    prompt = "worked"
    judged = True

    def departures(self, manifest: Manifest, items: Sequence[Item]) -> Iterator[str]:
        yield "the judge's prompt is Otoscope's, and not the authors'"

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        if attempt.reply and not attempt.reply.text.strip():
            return Score(Outcome.UNREADABLE, error_kind="format")
        # A judge's failure is not the model's.
        if attempt.reply is None or (correct := attempt.verdict_of(Assessor.JUDGE)) is None:
            return Score(Outcome.ERROR)
        return Score(Outcome.CORRECT if correct else Outcome.WRONG, exact=correct, basis=Basis.GRADER)


RULES = BigBenchAudio()
