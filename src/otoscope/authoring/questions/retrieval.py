"""SR: who says these words?"""

from collections.abc import Sequence

from otoscope.authoring.questions.balance import ANSWERABLE, Balance
from otoscope.authoring.questions.draft import WRONG_SPEAKER, Draft
from otoscope.authoring.questions.pool import Pool
from otoscope.authoring.questions.references import Anchor, shared_schemes
from otoscope.authoring.questions.tasks import TASKS
from otoscope.authoring.questions.wording import QuestionPhrases, capitalised
from otoscope.core.target import Decoy


def retrieval(pools: Sequence[Pool], wording: QuestionPhrases, balance: Balance) -> None:
    """Either the words are quoted and the speakers are played, or the words are played and the speakers described."""
    for pool in pools:
        random = balance.random("SR", pool.talk.name)
        for said in pool.quoted():
            balance.add(_draft(said, voices, "no_index", wording) for voices in pool.in_each_place(said, random))
            others = {anchor.speaker: anchor for anchor in pool.anchors if anchor.speaker != said.speaker}
            anchors = [pool.anchor(said, random), *others.values()][:ANSWERABLE]
            balance.spare += [_draft(said, anchors, scheme, wording) for scheme in _written(anchors) if others]
        for said in pool.anchors:
            # Not always three, since a third speaker may be one whom nothing else picks out.
            played = pool.samples(said.speaker, random)[: random.randint(2, ANSWERABLE)]
            anchors = [pool.anchor(each, random) for each in played]
            balance.add(_draft(each, anchors, s, wording, played=True) for each in played for s in _written(anchors))


def _written(anchors: Sequence[Anchor]) -> list[str]:
    return [scheme for scheme in shared_schemes(anchors) if scheme != "no_index"]


def _draft(
    said: Anchor, anchors: Sequence[Anchor], scheme: str, wording: QuestionPhrases, *, played: bool = False
) -> Draft:
    words = said.to_words("no_index" if played else "transcript_index", wording)
    named = {a.speaker: a.to_speaker(scheme, wording, number) for number, a in enumerate(anchors, 1)}
    return Draft(
        talk=said.talk,
        task=TASKS["SR"],
        language=wording.language,
        fact=repr((words.evidence, played, [a.line and a.line.segment.span for a in anchors])),
        scheme=scheme,
        question=wording.ask("SR", quotation=words.text),
        answer=capitalised(named[said.speaker].text),
        distractors=tuple(
            Decoy(capitalised(other.text), WRONG_SPEAKER) for speaker, other in named.items() if speaker != said.speaker
        ),
        evidence=(words.evidence, named[said.speaker].evidence),
        clips=tuple(clip for reference in (words, *named.values()) for clip in reference.clips),
    )
