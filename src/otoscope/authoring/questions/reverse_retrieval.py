"""RSR: which of these does that speaker say?

Two recordings lend each other a line of two speakers. Each of the four lines is then the answer once, another
speaker's once, and once a hallucination, which so sounds as real as the rest.
"""

from collections.abc import Iterable, Sequence

from otoscope.authoring.questions.balance import ANSWERABLE, TRIES, Balance, Block, fullest
from otoscope.authoring.questions.conversation import Conversation, KnownTurn
from otoscope.authoring.questions.draft import HALLUCINATION, WRONG_SPEAKER, Draft
from otoscope.authoring.questions.references import draw_anchor, shared_schemes
from otoscope.authoring.questions.retrieval import NO_REFERENCE
from otoscope.authoring.questions.statements import Statements
from otoscope.authoring.questions.tasks import TASKS
from otoscope.authoring.questions.wording import QuestionPhrases
from otoscope.authoring.questions.words import holds, tokens
from otoscope.core.target import Decoy

_Question = tuple[Conversation, KnownTurn, Sequence[KnownTurn]]
"""A recording, the answer, and the lines that are wrong."""

_DRAWS = 10 * TRIES


def reverse_retrieval(
    talks: Sequence[Conversation], statements: Statements, wording: QuestionPhrases, balance: Balance
) -> None:
    random = balance.random
    pools = {talk: statements.of(talk) for talk in talks}
    owners = {line: talk for talk in talks for line in talk.lines}

    def draw(talk: Conversation, most: int = 2) -> list[KnownTurn]:
        return random.sample(lines := [random.choice(pools[talk][s]) for s in fullest(pools[talk], most)], len(lines))

    def lent(talk: Conversation, partners: Sequence[Conversation]) -> list[Block]:
        blocks: list[Block] = []
        for _ in range(_DRAWS if partners else 0):
            other = random.choice(partners)
            ours, theirs = draw(talk), draw(other)
            sides = ((talk, ours, other, theirs), (other, theirs, talk, ours))
            if all(_foreign(line, source, host) for host, _, source, lines in sides for line in lines):
                asked = [(host, own[at], [own[1 - at], loan[at]]) for host, own, _, loan in sides for at in (0, 1)]
                blocks.append(_block(asked, wording, balance))
                if len(blocks) == TRIES:
                    break
        return blocks

    def unaided(talk: Conversation) -> Block:
        lines = draw(talk, ANSWERABLE)
        return _block([(talk, line, [each for each in lines if each is not line]) for line in lines], wording, balance)

    def take(blocks: Iterable[Block]) -> bool:
        block = balance.take_best(blocks)
        for line in block.lines if block else ():
            pools[owners[line]][line.speaker].remove(line)
        return block is not None

    for talk in talks:
        partners = [other for other in talks if _akin(talk, other)]
        while len(fullest(pools[talk])) > 1:
            if not take(lent(talk, partners := [other for other in partners if len(fullest(pools[other])) > 1])):
                break
    # Only now, so that no line is used up without a hallucination while another recording could borrow it.
    for talk in talks:
        while len(fullest(pools[talk])) > 1:
            if not take(unaided(talk) for _ in range(TRIES)):
                break
    for talk in talks:
        for line in (line for pool in pools[talk].values() for line in pool):
            others = [other for other in talk.lines if other.quotation and other.speaker != line.speaker]
            wrong = random.sample(others, min(len(others), ANSWERABLE - 1))
            if wrong and (drafts := _block([(talk, line, wrong)], wording, balance).drafts):
                balance.spare += drafts
            else:
                balance.passed_over["RSR", NO_REFERENCE] += 1


def _akin(talk: Conversation, other: Conversation) -> bool:
    """A line from another corpus would stand out by its topic or its punctuation."""
    ours, theirs = ((t.annotation.source.parent, t.language, t.annotation.words_by) for t in (talk, other))
    return ours == theirs and talk.cluster != other.cluster


def _foreign(line: KnownTurn, source: Conversation, host: Conversation) -> bool:
    """Whether `host` certainly does not say the line, and the line brings no stranger's name into it."""
    assert line.quotation
    names = source.names.intersection(tokens(line.quotation))
    return (
        all(holds(host.said, name) for name in names)
        and not host.betrayed_by(line.quotation)
        and host.says_nothing_like(line.quotation)
    )


def _block(asked: Sequence[_Question], wording: QuestionPhrases, balance: Balance) -> Block:
    anchors = [draw_anchor(talk, line.speaker, balance.random, avoid=[line, *wrong]) for talk, line, wrong in asked]
    drafts = []
    for (talk, line, wrong), anchor in zip(asked, anchors, strict=True):
        distractors = tuple(
            Decoy(wording.quote(other.quotation or ""), WRONG_SPEAKER if other in talk.lines else HALLUCINATION)
            for other in wrong
        )
        for scheme in shared_schemes(anchors):
            who = anchor.to_speaker(scheme, wording)
            draft = Draft(
                talk=talk,
                task=TASKS["RSR"],
                language=wording.language,
                fact=line.quotation or "",
                scheme=scheme,
                question=wording.ask("RSR", who=who.text),
                answer=wording.quote(line.quotation or ""),
                distractors=distractors,
                evidence=(line.segment.span, who.evidence),
                clips=who.clips,
            )
            drafts.append(draft)
    return Block(drafts, [line for _, line, _ in asked])
