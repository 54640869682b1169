"""The argument or field that a mishearing broke, and the turn that broke a dialogue."""

from dataclasses import dataclass

from otoscope.analysis.proofs import Proofs
from otoscope.analysis.spoken_values import is_part_of, says
from otoscope.analysis.trials import trial_of
from otoscope.core.trial import Experiment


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

    def misheard(heard: str, said: str) -> MisheardValue:
        name, value = next((each for each in wrong if is_part_of(said, each[1])), (None, None))
        whole = value and says(value, said) and says(said, value)
        return MisheardValue(name, heard, value if value and whole else said)

    mended = dict.fromkeys(misheard(heard, said) for heard, said in trial_of(proof.shown).words)
    return sorted(mended, key=lambda each: each.field is None)


def broken_turns(found: Proofs, item_id: str) -> list[int]:
    """Their numbers among the user's turns."""
    if item_id not in found.of_item:
        return []
    item = found.items[item_id]
    return [item.base.item.user_speech[place][0] for place in item.broken_turns]
