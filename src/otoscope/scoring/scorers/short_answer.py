"""Short answers: a reply is right if it asserts the answer, and nothing that competes with it."""

from collections.abc import Hashable
from functools import lru_cache

from otoscope.core.item import Item
from otoscope.core.language import Bilingual
from otoscope.core.request import Reply
from otoscope.core.score import Outcome, Score
from otoscope.core.target import ShortAnswer
from otoscope.core.transcript import Transcript
from otoscope.scoring.scorers.base import Scorer
from otoscope.scoring.scorers.reading import UNREADABLE, read_reply, unanswered, unsure
from otoscope.scoring.text.given_answer import answer_given
from otoscope.scoring.text.non_answers import does_not_know
from otoscope.scoring.text.passage import Passage
from otoscope.scoring.text.short_answer import check_short_answer, mentions_answer

_EXTRACTED_CHARACTERS = 200


class ShortAnswerScorer(Scorer[ShortAnswer]):
    kind = ShortAnswer
    instruction = Bilingual(en="Give the answer directly, in as few words as you can.", zh="直接给出答案，越简短越好。")
    placeholder = Bilingual(en="a few words", zh="简短的答案")

    def score(self, item: Item, target: ShortAnswer, reply: Reply) -> Score:
        said = read_reply(item, reply)
        return said.unless_recited(self._score(item, target, said.passage, said.cut_off))

    def _score(self, item: Item, target: ShortAnswer, passage: Passage, cut_off: bool) -> Score:
        check = check_short_answer(target, passage, spoken=_is_spoken(target, item.transcript))
        if not passage.tokens and not check.exact:
            return unanswered(passage, cut_off) or UNREADABLE
        unfinished = cut_off and not check.final
        if (unfinished or not check.answered) and (score := unanswered(passage, unfinished)):
            return score
        start, end = passage.declarations[-1][:2] if passage.declarations else (0, len(passage.text))
        extracted = passage.text[start:end].strip()[:_EXTRACTED_CHARACTERS]
        if check.right:
            return unsure(Score(Outcome.CORRECT, extracted, exact=check.exact), check.doubt)
        unknown = not check.answered and does_not_know(passage.text)
        return unsure(Score(Outcome.WRONG, extracted, "unknown" if unknown else check.decoy_kind), check.doubt)

    def vote(self, item: Item, answer: str) -> Hashable:
        return answer_given(answer, item.question)

    def unsettled(self, score: Score) -> bool:
        """The rules do settle a decoy and "I do not know"."""
        return super().unsettled(score) or (score.outcome is Outcome.WRONG and score.error_kind is None)


@lru_cache(maxsize=256)
def _is_spoken(target: ShortAnswer, transcript: Transcript | None) -> bool:
    return transcript is not None and mentions_answer(target, transcript.words)


SCORER = ShortAnswerScorer()
