"""Every question whose answer the annotations prove."""

from collections.abc import Collection, Sequence
from random import Random

from otoscope.authoring.questions.attributes import LABEL_OF, attributes
from otoscope.authoring.questions.balance import Balance
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.counting import counting
from otoscope.authoring.questions.retrieval import retrieval
from otoscope.authoring.questions.reverse_retrieval import reverse_retrieval
from otoscope.authoring.questions.statements import Statements
from otoscope.authoring.questions.verification import verification
from otoscope.authoring.questions.wording import QuestionPhrases

BY_RULE = ("SC", "SV", "SR", "RSR", *LABEL_OF)


def derive(talks: Sequence[Conversation], codes: Collection[str], wording: QuestionPhrases, seed: int) -> Balance:
    balance, statements = Balance(Random()), Statements(talks)
    for code in (code for code in BY_RULE if code in codes):
        # Seeded by task, so that asking for fewer tasks leaves the others' questions as they were.
        balance.random.seed(f"{seed} {code}")
        if code == "SC":
            counting(talks, wording, balance)
        elif code == "SV":
            verification(talks, wording, balance)
        elif code in LABEL_OF:
            attributes(code, talks, wording, balance)
        else:
            (retrieval if code == "SR" else reverse_retrieval)(talks, statements, wording, balance)
            quoted = sum(bool(line.quotation) for talk in talks for line in talk.lines)
            balance.passed_over[code, "a stock phrase of these recordings"] += len(statements.stock)
            balance.passed_over[code, "a turn that is short, cut, talked over, unlabelled or said twice"] += (
                sum(len(talk.spoken) for talk in talks) - quoted
            )
    return balance
