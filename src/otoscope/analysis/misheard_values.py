"""The argument or field that a mishearing broke, and the turn that broke a dialogue."""

from dataclasses import dataclass

from otoscope.analysis.proofs import Proofs
from otoscope.analysis.spoken_values import is_part_of, says
from otoscope.analysis.trials import trial_of
from otoscope.core.trial import Experiment
from otoscope.scoring.text.tokens import phrase


@dataclass(frozen=True)
class MisheardValue:
    field: str | None
    """`None` for other words that had to be mended too."""
    heard: str
    said: str


def misheard_values(found: Proofs, item_id: str) -> list[MisheardValue]:
    """All that was mended to make a call or a form right, the words of its wrong values first."""
    proof = found.of_item.get(item_id)
    if not (proof and proof.shown and proof.experiment is Experiment.MENDED):
        return []
    wrong = [(each.name, each.expected) for each in found.items[item_id].base.score.wrong_fields if each.expected]
    words = trial_of(proof.shown).words
    # One mended word that puts one value right belongs to it, as "May" does to 2027-05-09.
    only = wrong[0] if len(wrong) == len(set(words)) == 1 else (None, None)

    def misheard(heard: str, said: str) -> MisheardValue:
        name, value = next((each for each in wrong if is_part_of(said, each[1])), only)
        if not (value and says(value, said) and says(said, value)):
            return MisheardValue(name, heard, said)
        return MisheardValue(name, heard if any(map(str.isalpha, value)) else _in_digits(heard), value)

    return sorted(dict.fromkeys(misheard(*pair) for pair in words), key=lambda each: each.field is None)


def _in_digits(words: str) -> str:
    """
    >>> _in_digits("oh two one four three"), _in_digits("fifty"), _in_digits("for one")
    ('02143', '50', 'for one')
    """
    tokens = phrase(words)
    digits = str(tokens[0].quantity.value) if len(tokens) == 1 and tokens[0].quantity else ""
    return digits if digits.isdigit() else words


def broken_turns(found: Proofs, item_id: str) -> list[int]:
    """Their numbers among the user's turns."""
    if item_id not in found.of_item:
        return []
    item = found.items[item_id]
    return [item.base.item.user_speech[place][0] for place in item.broken_turns]
