"""SR: who says these words?"""

from collections.abc import Sequence

from otoscope.authoring.questions.balance import ANSWERABLE, TRIES, Balance, Block, fullest
from otoscope.authoring.questions.conversation import Conversation, KnownTurn
from otoscope.authoring.questions.draft import WRONG_SPEAKER, Draft
from otoscope.authoring.questions.references import Anchor, draw_anchor, shared_schemes
from otoscope.authoring.questions.statements import Statements
from otoscope.authoring.questions.tasks import TASKS
from otoscope.authoring.questions.wording import QuestionPhrases, capitalised
from otoscope.core.target import Decoy

NO_REFERENCE = "nothing else picks out the speaker, or a second one"


def retrieval(
    talks: Sequence[Conversation], statements: Statements, wording: QuestionPhrases, balance: Balance
) -> None:
    for talk in talks:
        pools = statements.of(talk)
        while len(speakers := fullest(pools)) > 1:
            draws = ([balance.random.choice(pools[speaker]) for speaker in speakers] for _ in range(TRIES))
            if block := balance.take_best(_block(talk, lines, speakers, wording, balance) for lines in draws):
                for line in block.lines:
                    pools[line.speaker].remove(line)
            else:
                # The speaker with the fewest lines is the one who cannot be pointed at.
                _spare(talk, pools.pop(min(speakers, key=lambda each: len(talk.lines_of(each)))), wording, balance)
        _spare(talk, [line for pool in pools.values() for line in pool], wording, balance)


def _spare(talk: Conversation, lines: Sequence[KnownTurn], wording: QuestionPhrases, balance: Balance) -> None:
    for line in lines:
        others = [other for other in talk.speakers if other != line.speaker and talk.lines_of(other)]
        drafts = _block(talk, [line], [line.speaker, *others[: ANSWERABLE - 1]], wording, balance).drafts
        if others and drafts:
            balance.spare += drafts
        else:
            balance.passed_over["SR", NO_REFERENCE] += 1


def _block(
    talk: Conversation, lines: Sequence[KnownTurn], speakers: Sequence[str], wording: QuestionPhrases, balance: Balance
) -> Block:
    """The same options for a line of each speaker."""
    order = balance.random.sample(speakers, len(speakers))
    anchors = [draw_anchor(talk, speaker, balance.random, avoid=lines) for speaker in order]
    schemes = shared_schemes(anchors)
    nearest = sum(_nearest(line, anchors) for line in lines) * len(schemes)
    drafts = [_draft(talk, line, anchors, scheme, wording) for line in lines for scheme in schemes]
    return Block(drafts, lines, {"nearest in time": nearest})


def _nearest(line: KnownTurn, anchors: Sequence[Anchor]) -> float:
    """Whether the option that is nearest in the talk is the answer, less chance."""
    gaps = {a.speaker: abs(a.line.segment.span.start - line.segment.span.start) for a in anchors if a.line}
    return (min(gaps, key=gaps.__getitem__) == line.speaker) - 1 / len(anchors) if len(gaps) == len(anchors) else 0


def _draft(
    talk: Conversation, line: KnownTurn, anchors: Sequence[Anchor], scheme: str, wording: QuestionPhrases
) -> Draft:
    assert line.quotation
    named = {a.speaker: a.to_speaker(scheme, wording, number) for number, a in enumerate(anchors, 1)}
    return Draft(
        talk=talk,
        task=TASKS["SR"],
        language=wording.language,
        fact=line.quotation,
        scheme=scheme,
        question=wording.ask("SR", quotation=wording.quote(line.quotation)),
        answer=capitalised(named[line.speaker].text),
        distractors=tuple(
            Decoy(capitalised(other.text), WRONG_SPEAKER) for speaker, other in named.items() if speaker != line.speaker
        ),
        evidence=(line.segment.span, named[line.speaker].evidence),
        clips=tuple(clip for reference in named.values() for clip in reference.clips),
    )
