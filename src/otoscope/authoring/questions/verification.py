"""SV: are these two the same speaker?"""

from collections.abc import Sequence

from otoscope.authoring.questions.balance import TRIES, Balance, Block
from otoscope.authoring.questions.conversation import Conversation, KnownTurn
from otoscope.authoring.questions.draft import WRONG_SPEAKER, Draft
from otoscope.authoring.questions.references import Anchor, shared_schemes
from otoscope.authoring.questions.tasks import TASKS
from otoscope.authoring.questions.wording import QuestionPhrases
from otoscope.authoring.questions.words import tokens
from otoscope.core.target import Decoy


def verification(talks: Sequence[Conversation], wording: QuestionPhrases, balance: Balance) -> None:
    """Each line is compared once with a line of its own speaker, and once with another's."""
    random = balance.random
    for talk in talks:
        compared: set[frozenset[KnownTurn]] = set()
        for line in random.sample(talk.lines, len(talk.lines)):
            fresh = [other for other in talk.lines if other is not line and frozenset((line, other)) not in compared]
            same = [other for other in fresh if other.speaker == line.speaker]
            different = [other for other in fresh if other.speaker != line.speaker]
            draws = ((random.choice(same), random.choice(different)) for _ in range(TRIES if same and different else 0))
            if block := balance.take_best(_block(talk, line, draw, wording) for draw in draws):
                compared |= {frozenset((line, other)) for other in block.lines}
            elif fresh and (drafts := _block(talk, line, [other := random.choice(fresh)], wording).drafts):
                balance.spare += drafts
                compared.add(frozenset((line, other)))
            else:
                balance.passed_over["SV", "no other turn is left to compare it with"] += 1


def _block(talk: Conversation, line: KnownTurn, others: Sequence[KnownTurn], wording: QuestionPhrases) -> Block:
    anchors = [Anchor(talk, each.speaker, each) for each in (line, *others)]
    # Only one side can be named by its order: two ordinals would answer the question themselves.
    by_order = "speaker_index" in shared_schemes(anchors[1:]) and line.alone is not None
    schemes = [scheme for scheme in shared_schemes(anchors) if scheme != "speaker_index"]
    schemes += ["speaker_index"] * by_order
    drafts = [_draft(anchors[0], other, scheme, wording) for other in anchors[1:] for scheme in schemes]
    if len(others) == 1:
        return Block(drafts, others)
    same, different = (_cues(line, other) for other in others)
    cues = {name: len(schemes) * ((same[name] > value) - (same[name] < value)) / 2 for name, value in different.items()}
    return Block(drafts, others, cues)


def _cues(line: KnownTurn, other: KnownTurn) -> dict[str, float]:
    """What a guesser might take for a sign of one speaker."""
    ours, theirs = (set(tokens(each.quotation or "")) for each in (line, other))
    return {
        "time between": abs(line.segment.span.start - other.segment.span.start),
        "shared words": len(ours & theirs),
        "length of the quotation": len(other.quotation or ""),
        "length of the turn": other.segment.span.duration,
    }


def _draft(anchor: Anchor, other: Anchor, scheme: str, wording: QuestionPhrases) -> Draft:
    assert anchor.line and other.line
    first = anchor.to_speaker("time_index" if scheme == "speaker_index" else scheme, wording, 1)
    second = other.to_speaker(scheme, wording, 2)
    right, wrong = (wording.yes, wording.no) if anchor.speaker == other.speaker else (wording.no, wording.yes)
    return Draft(
        talk=anchor.talk,
        task=TASKS["SV"],
        language=wording.language,
        fact=repr((anchor.line.segment.span, other.line.segment.span)),
        scheme=scheme,
        question=wording.ask("SV", who=first.text, other=second.text),
        answer=right,
        distractors=(Decoy(wrong, WRONG_SPEAKER),),
        evidence=(first.evidence, second.evidence),
        clips=first.clips + second.clips,
        clips_only=scheme == "no_index",
    )
