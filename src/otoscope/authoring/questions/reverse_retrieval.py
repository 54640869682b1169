"""RSR: which of these does that speaker say?"""

from collections.abc import Sequence
from random import Random

from otoscope.authoring.questions.balance import ANSWERABLE, Balance
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.draft import HALLUCINATION, WRONG_SPEAKER, Draft
from otoscope.authoring.questions.pool import Pool
from otoscope.authoring.questions.references import Anchor
from otoscope.authoring.questions.tasks import TASKS
from otoscope.authoring.questions.wording import QuestionPhrases, capitalised
from otoscope.authoring.questions.words import holds, tokens
from otoscope.core.target import Decoy

_LENDERS = 4
"""Recordings that are asked for a line before a question goes without a hallucination."""


def reverse_retrieval(pools: Sequence[Pool], wording: QuestionPhrases, balance: Balance) -> None:
    """Either the options are quoted and the speaker is played, or the options are played and the speaker described."""
    for pool in pools:
        random = balance.random("RSR", pool.talk.name)
        lenders = [other for other in pools if _akin(pool.talk, other.talk)]
        for anchor in pool.anchors:
            orders, schemes = pool.in_each_place(anchor, random), [s for s in anchor.schemes if s != "no_index"]
            balance.add(_draft(anchor, s, options, wording, played=True) for options in orders for s in schemes)
        for said in (quoted := pool.quoted()):
            others = {each.speaker: each for each in random.sample(quoted, len(quoted)) if each.speaker != said.speaker}
            options, who = [said, *others.values()][:ANSWERABLE], pool.anchor(said, random)
            balance.spare += [_draft(who, s, options, wording) for s in who.schemes if others and s != "no_index"]
            voices = [random.choice(own) for each in options if (own := pool.voices(each.speaker, [each]))]
            if others and len(voices) == len(options):
                balance.add(_draft(voice, "no_index", options, wording) for voice in voices)
                if len(options) < ANSWERABLE and (loan := _borrow(options, lenders, random)):
                    # It is the answer in its own recording, and so looks as likely as the rest.
                    line, voice = loan
                    balance.add(_draft(each, "no_index", [*options, line], wording) for each in (*voices, voice))


def _borrow(options: Sequence[Anchor], lenders: Sequence[Pool], random: Random) -> tuple[Anchor, Anchor] | None:
    """A line of another recording, and a sample of its speaker."""
    for lender in random.sample(lenders, min(len(lenders), _LENDERS)):
        if all(_foreign(option, lender.talk) for option in options):
            for line in random.sample(quoted := lender.quoted(), len(quoted)):
                if (voices := lender.voices(line.speaker, [line])) and _foreign(line, options[0].talk):
                    return line, random.choice(voices)
    return None


def _akin(talk: Conversation, other: Conversation) -> bool:
    """A line from another corpus would stand out by its topic or its punctuation."""
    ours, theirs = ((t.annotation.source.parent, t.language, t.annotation.words_by) for t in (talk, other))
    return ours == theirs and talk.cluster != other.cluster


def _foreign(said: Anchor, host: Conversation) -> bool:
    """Whether `host` certainly does not say the line, and the line brings no stranger's name into it."""
    assert said.line and said.line.quotation
    quotation = said.line.quotation
    names = said.talk.names.intersection(tokens(quotation))
    return (
        all(holds(host.said, name) for name in names)
        and not host.betrayed_by(quotation)
        and host.says_nothing_like(quotation)
    )


def _draft(
    anchor: Anchor, scheme: str, options: Sequence[Anchor], wording: QuestionPhrases, *, played: bool = False
) -> Draft:
    who = anchor.to_speaker(scheme, wording)
    words = {
        (each.talk, each.speaker): each.to_words("no_index" if played else "transcript_index", wording, number)
        for number, each in enumerate(options, 1)
    }
    right = words[anchor.talk, anchor.speaker]
    return Draft(
        talk=anchor.talk,
        task=TASKS["RSR"],
        language=wording.language,
        fact=repr((anchor.line and anchor.line.segment.span, played, [each.evidence for each in words.values()])),
        scheme=scheme,
        question=wording.ask("RSR", who=who.text),
        answer=capitalised(right.text),
        distractors=tuple(
            Decoy(capitalised(each.text), WRONG_SPEAKER if talk is anchor.talk else HALLUCINATION)
            for (talk, _), each in words.items()
            if each is not right
        ),
        evidence=(right.evidence, who.evidence),
        clips=tuple(clip for reference in (who, *words.values()) for clip in reference.clips),
    )
