"""SV: are these two the same speaker?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from otoscope.authoring.questions.balance import Balance, Fact
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.draft import WRONG_SPEAKER, Draft
from otoscope.authoring.questions.pool import Pool
from otoscope.authoring.questions.references import Anchor, shared_schemes
from otoscope.authoring.questions.tasks import TASKS
from otoscope.authoring.questions.wording import QuestionPhrases
from otoscope.core.span import Span
from otoscope.core.target import Decoy

_WINDOW, _MOST_WINDOWS = 2, 20


def verification(pools: Sequence[Pool], wording: QuestionPhrases, balance: Balance) -> None:
    """A speaker is compared with a sample of their own voice, and in the same words with a sample of another."""
    for pool in pools:
        random = balance.random("SV", pool.talk.name)
        for anchor in pool.anchors:
            samples = pool.samples(anchor.speaker, random, [anchor])[:2]
            balance.add(_draft(anchor, s, other, "no_index", wording) for other in samples for s in anchor.schemes)
            if others := [other for other in pool.anchors if other is not anchor]:
                other = random.choice(others)
                # Two ordinals would answer the question themselves.
                schemes = [scheme for scheme in shared_schemes([anchor, other]) if scheme != "speaker_index"]
                balance.spare += [_draft(anchor, scheme, other, scheme, wording) for scheme in schemes]
    balance.add_evenly(fact for pool in pools for fact in _by_the_clock(pool.talk, wording, balance))


def _by_the_clock(talk: Conversation, wording: QuestionPhrases, balance: Balance) -> Iterator[Fact]:
    """In whole seconds, so that another recording may have the other answer to the same question. No clip is needed."""
    windows = [
        Anchor(talk, line.speaker, replace(line, alone=Span(start, start + _WINDOW)))
        for line in talk.lines
        if line.alone
        for start in range(math.ceil(line.alone.start), math.floor(line.alone.end) - _WINDOW + 1)
    ]
    kept = balance.random("SV", "windows", talk.name).sample(range(len(windows)), min(len(windows), _MOST_WINDOWS))
    windows = [windows[at] for at in sorted(kept)]
    compared = [(one, "time_index", other) for one, other in combinations(windows, 2)]
    compared += [(Anchor(talk, speaker, None), "speaker_index", other) for speaker in talk.ranks for other in windows]
    for anchor, scheme, other in compared:
        draft = _draft(anchor, scheme, other, "time_index", wording)
        if len(set(draft.evidence)) > 1:
            yield Fact(draft.answer, draft.question, partial(lambda drafts, _: drafts, [draft]))


def _draft(anchor: Anchor, scheme: str, other: Anchor, other_scheme: str, wording: QuestionPhrases) -> Draft:
    both_played = scheme == other_scheme == "no_index"
    first = anchor.to_speaker(scheme, wording, 1)
    second = other.to_speaker(other_scheme, wording, 2 if both_played else None)
    right, wrong = (wording.yes, wording.no) if anchor.speaker == other.speaker else (wording.no, wording.yes)
    return Draft(
        talk=anchor.talk,
        task=TASKS["SV"],
        language=wording.language,
        fact=repr((anchor.speaker, anchor.line and anchor.line.segment.span, second.evidence)),
        scheme=scheme,
        question=wording.ask("SV", who=first.text, other=second.text),
        answer=right,
        distractors=(Decoy(wrong, WRONG_SPEAKER),),
        evidence=(first.evidence, second.evidence),
        clips=first.clips + second.clips,
        clips_only=both_played,
    )
