"""Multiple choice: the one option that a reply picks."""

from otoscope.core.language import Bilingual
from otoscope.core.request import Reply
from otoscope.core.score import Outcome, Score
from otoscope.core.target import LETTERS, Choice
from otoscope.scoring.scorers.base import Scorer
from otoscope.scoring.scorers.reading import UNREADABLE, read_reply, unanswered
from otoscope.scoring.text.choice import pick_option
from otoscope.scoring.text.non_answers import is_unknown_option


class ChoiceScorer(Scorer[Choice]):
    kind = Choice
    instruction = Bilingual(en="Give the letter of the right option directly.", zh="直接给出正确选项的字母。")
    placeholder = Bilingual(en="the option's letter", zh="选项的字母")

    def score(self, question: str, target: Choice, reply: Reply) -> Score:
        passage, cut_off = read_reply(question, reply)
        pick = pick_option(target, passage)
        if pick is None or (cut_off and not pick.final):
            return unanswered(passage, cut_off) or UNREADABLE
        letter = LETTERS[pick.option]
        if pick.option in target.right_options:
            return Score(Outcome.CORRECT, letter, exact=True)
        kind = target.option_kinds[pick.option] if target.option_kinds else None
        unknown = is_unknown_option(target.options[pick.option])
        return Score(Outcome.WRONG, letter, kind or ("unknown" if unknown else None))


SCORER = ChoiceScorer()
