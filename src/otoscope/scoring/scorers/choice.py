"""Multiple choice: the one option that a reply picks."""

from otoscope.core.item import Item
from otoscope.core.language import Bilingual
from otoscope.core.request import Reply
from otoscope.core.score import Doubt, Outcome, Score
from otoscope.core.target import LETTERS, Choice
from otoscope.scoring.scorers.base import Scorer
from otoscope.scoring.scorers.reading import UNREADABLE, read_reply, unanswered, unsure
from otoscope.scoring.text.choice import may_mean_an_option, pick_option
from otoscope.scoring.text.non_answers import is_unknown_option
from otoscope.scoring.text.passage import Passage


class ChoiceScorer(Scorer[Choice]):
    kind = Choice
    instruction = Bilingual(en="Give the letter of the right option directly.", zh="直接给出正确选项的字母。")
    placeholder = Bilingual(en="the option's letter", zh="选项的字母")

    def score(self, item: Item, target: Choice, reply: Reply) -> Score:
        said = read_reply(item, reply)
        return said.unless_recited(self._score(target, said.passage, said.cut_off))

    def _score(self, target: Choice, passage: Passage, cut_off: bool) -> Score:
        pick = pick_option(target, passage)
        if pick is None or (cut_off and not pick.final):
            doubt = Doubt(passage.text) if may_mean_an_option(target, passage) else None
            return unanswered(passage, cut_off) or unsure(UNREADABLE, doubt)
        return unsure(
            self._picked(target, pick.option),
            None if pick.sure else Doubt(passage.text, near=pick.option in target.right_options),
        )

    def _picked(self, target: Choice, option: int) -> Score:
        letter = LETTERS[option]
        if option in target.right_options:
            return Score(Outcome.CORRECT, letter, exact=True)
        kind = target.option_kinds[option] if target.option_kinds else None
        unknown = is_unknown_option(target.options[option])
        return Score(Outcome.WRONG, letter, kind or ("unknown" if unknown else None))


SCORER = ChoiceScorer()
