"""Short answers: a reply is right if it asserts the answer, and nothing that competes with it."""

from otoscope.core.language import Bilingual
from otoscope.core.request import Reply
from otoscope.core.score import Outcome, Score
from otoscope.core.target import ShortAnswer
from otoscope.scoring.scorers.base import Scorer
from otoscope.scoring.scorers.reading import UNREADABLE, read_reply, unanswered
from otoscope.scoring.text.non_answers import does_not_know
from otoscope.scoring.text.short_answer import check_short_answer

_EXTRACTED_CHARACTERS = 200


class ShortAnswerScorer(Scorer[ShortAnswer]):
    kind = ShortAnswer
    instruction = Bilingual(en="Give the answer directly, in as few words as you can.", zh="直接给出答案，越简短越好。")
    placeholder = Bilingual(en="a few words", zh="简短的答案")

    def score(self, question: str, target: ShortAnswer, reply: Reply) -> Score:
        passage, cut_off = read_reply(question, reply)
        check = check_short_answer(target, passage)
        if not passage.tokens and not check.exact:
            return unanswered(passage, cut_off) or UNREADABLE
        unfinished = cut_off and not check.final
        if (unfinished or not check.answered) and (score := unanswered(passage, unfinished)):
            return score
        start, end = passage.declarations[-1][:2] if passage.declarations else (0, len(passage.text))
        extracted = passage.text[start:end].strip()[:_EXTRACTED_CHARACTERS]
        if check.right:
            return Score(Outcome.CORRECT, extracted, exact=check.exact)
        unknown = not check.answered and does_not_know(passage.text)
        return Score(Outcome.WRONG, extracted, "unknown" if unknown else check.decoy_kind)

    def unsettled(self, score: Score) -> bool:
        """The rules do settle a decoy and "I do not know"."""
        return super().unsettled(score) or (score.outcome is Outcome.WRONG and score.error_kind is None)


SCORER = ShortAnswerScorer()
