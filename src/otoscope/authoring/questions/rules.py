"""Questions whose answers the annotations prove."""

from collections.abc import Collection, Sequence

from otoscope.authoring.questions.attributes import LABEL_OF, attributes
from otoscope.authoring.questions.balance import Balance
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.counting import counting
from otoscope.authoring.questions.pool import Pool, Telling
from otoscope.authoring.questions.retrieval import retrieval
from otoscope.authoring.questions.reverse_retrieval import reverse_retrieval
from otoscope.authoring.questions.selection import PER_RECORDING
from otoscope.authoring.questions.verification import verification
from otoscope.authoring.questions.wording import QuestionPhrases

_ITEMS_A_TURN = 4
_COMPARING = {"SV": verification, "SR": retrieval, "RSR": reverse_retrieval}
BY_RULE = ("SC", *_COMPARING, *LABEL_OF)


def derive(
    talks: Sequence[Conversation],
    codes: Collection[str],
    wording: QuestionPhrases,
    seed: int,
    most: int = PER_RECORDING,
) -> Balance:
    """Enough to choose `most` items a recording from."""
    balance, telling = Balance(seed), Telling(talks)
    size, compares = max(most, PER_RECORDING) // _ITEMS_A_TURN, any(code in _COMPARING for code in codes)
    pools = [Pool.of(talk, telling, size, balance.random(talk.name)) for talk in talks if compares]
    for code in (code for code in BY_RULE if code in codes):
        if code == "SC":
            counting(talks, wording, balance)
        elif code in LABEL_OF:
            attributes(code, talks, wording, balance)
        else:
            _COMPARING[code](pools, wording, balance)
            balance.passed_over[code, "a turn that is short, cut, talked over, doubtful or unlabelled"] += sum(
                len(talk.spoken) - len(talk.lines) for talk in talks
            )
            balance.passed_over[code, "a recording in which fewer than two voices are heard alone for 1 s"] += sum(
                len({line.speaker for line in talk.lines if line.sample}) < 2 for talk in talks
            )
    return balance
