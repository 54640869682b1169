"""The default grader: a reply is right if the answer follows from it."""

from otoscope.core.assessment import Assessment, Assessor
from otoscope.core.item import Item
from otoscope.core.request import Ask, Request, Role, one_message
from otoscope.core.score import Doubt
from otoscope.core.target import Choice, Rubric
from otoscope.scoring.graders.base import Grader, shortened
from otoscope.scoring.text.lexicon import WORD, is_english, is_word

_MOST_CHARACTERS = 900
_MOST_WORDINGS = 2


class LocalGrader(Grader):
    version = 2

    def takes(self, item: Item, doubt: Doubt) -> bool:
        """It is measured in English alone. A suite that names no language is taken for English, so the words count.

        Rubrics are beyond it: on criteria of form and style it is no better than chance.
        """
        return (
            not isinstance(item.target, Rubric)
            and item.language == "en"
            and is_english(item.question)
            and is_english(f"{item.answer} {doubt.words}", 0.3)
        )

    async def grade(self, item: Item, doubt: Doubt, ask: Ask) -> Assessment:
        # Its model takes a garbled word for the answer. Where a transcript lacks the answer, that is only a typo.
        if doubt.garbled and item.transcript is None:
            return Assessment(by=Assessor.GRADER, correct=False, text="the answer is garbled")
        premise = f"Question: {shortened(item.question, 400)} Answer: {shortened(doubt.words, _MOST_CHARACTERS)}"

        async def relation(answer: str) -> str:
            hypothesis = f"The answer is {_in_a_sentence(answer)}."
            return (await ask(Request(Role.GRADER, one_message(premise, hypothesis)))).text

        if isinstance(item.target, Choice):
            meant = {option for option in item.options if await relation(option) == "entailment"}
            # Where it singles out no option, it has no better reading than the rules'.
            correct = meant <= set(item.target.accepted) if len(meant) == 1 else doubt.near
            return Assessment(by=Assessor.GRADER, correct=correct, text=f"{len(meant)} options follow from the reply")
        accepting = ("entailment", "neutral") if doubt.near else ("entailment",)
        for answer in (doubt.answers or item.target.accepted)[:_MOST_WORDINGS]:
            if (found := await relation(answer)) in accepting:
                break
        return Assessment(by=Assessor.GRADER, correct=found in accepting, text=found)


def _in_a_sentence(answer: str) -> str:
    """With its capital, Dawn would be read as a person."""
    first, *rest = WORD.findall(answer) or [""]
    ordinary = first.istitle() and is_word(first.lower()) and not any(word.istitle() for word in rest[:1])
    return shortened(answer[0].lower() + answer[1:] if ordinary else answer, 400).rstrip(". ")
