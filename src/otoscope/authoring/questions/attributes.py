"""Questions on what is labelled: gender, age, accent, profile, role, emotion and dialogue act."""

from collections.abc import Iterator, Sequence
from functools import partial

from otoscope.authoring.annotate.annotation import Segment
from otoscope.authoring.questions.balance import Balance, Fact, exclusive
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.draft import HALLUCINATION, WRONG_SPEAKER, Draft
from otoscope.authoring.questions.references import Anchor, Reference, draw_anchor
from otoscope.authoring.questions.tasks import TASKS
from otoscope.authoring.questions.wording import QuestionPhrases, capitalised
from otoscope.authoring.questions.words import holds, plain, tokens
from otoscope.core.target import Decoy

LABEL_OF = {
    "GI": "gender",
    "AR": "age",
    "AI": "accent",
    "SP": "profile",
    "RII": "role",
    "ER": "emotion",
    "DAR": "dialogue_act",
}
_OF_TURNS = ("emotion", "dialogue_act")
_PROFILE = ("gender", "age", "accent")
_AGES = ((60, "60 or over"), (40, "40 to 59"), (18, "18 to 39"), (0, "under 18"))
_GENDERS = {"male": ("m", "man", "男", "男性"), "female": ("f", "woman", "女", "女性")}


def attributes(code: str, talks: Sequence[Conversation], wording: QuestionPhrases, balance: Balance) -> None:
    label, facts = LABEL_OF[code], []
    parts: dict[str, dict[str, str]] = {}
    for talk in talks:
        for anchor, value in _of_turns(talk, label) if label in _OF_TURNS else _of_speakers(talk, label, balance):
            if value is None:
                balance.passed_over[code, "the speaker's turns are labelled differently, or with several values"] += 1
            elif schemes := _schemes(anchor, label, value):
                held = [name for name in _PROFILE if _held(talk, anchor.speaker, name)] if code == "SP" else [label]
                parts[value] = dict(zip(held, value.split(","), strict=True))
                facts += _facts(code, anchor, value, schemes, held, wording)
            else:
                balance.passed_over[code, "nothing picks out the speaker or the turn"] += 1

    def excludes(one: str, other: str) -> bool:
        # A profile of other parts could be true as well.
        ours, theirs = parts[one], parts[other]
        return ours.keys() == theirs.keys() and any(_differ(name, ours[name], theirs[name]) for name in ours)

    for fact in balance.add_evenly(facts, excludes):
        if wrong := exclusive([fact.value, *sorted(parts)], excludes)[1:]:
            balance.spare += fact.ask(wrong)
        else:
            balance.passed_over[code, "no other value is labelled, so there is no wrong option"] += 1


def _facts(
    code: str, anchor: Anchor, value: str, schemes: Sequence[str], held: Sequence[str], wording: QuestionPhrases
) -> list[Fact]:
    ask = partial(_drafts, code, anchor, value)
    if TASKS[code].hears:
        return [Fact(value, (schemes, *held), partial(ask, schemes, wording))]
    # Words, order and time all hint at a role or a dialogue act, so these are asked only in twins.
    return [Fact(value, _reference(code, anchor, s, wording).text, partial(ask, [s], wording)) for s in schemes]


def _reference(code: str, anchor: Anchor, scheme: str, wording: QuestionPhrases) -> Reference:
    return (anchor.to_turn if LABEL_OF[code] in _OF_TURNS else anchor.to_speaker)(scheme, wording)


def _differ(label: str, one: str, other: str) -> bool:
    """A bank agent is an agent too, and a young adult may be 18 to 39."""
    groups = {group for _, group in _AGES}
    if label == "age" and (one in groups) != (other in groups):
        return False
    ours, theirs = set(tokens(one)), set(tokens(other))
    return not (ours <= theirs or theirs <= ours)


def is_labelled(talk: Conversation, code: str) -> bool:
    label = LABEL_OF.get(code)
    if label == "profile":
        return any(_profile(talk, speaker) for speaker in talk.speakers)
    return any(label in segment.labels for segment in talk.spoken)


def _value(segment: Segment, label: str) -> str | None:
    value = segment.labels.get(label, "").casefold().replace("_", " ")
    if label == "age" and value.replace(".", "", 1).isdecimal():
        # Nobody hears the difference between 34 and 35.
        return next(group for least, group in _AGES if float(value) >= least)
    if label == "gender":
        return next((gender for gender, names in _GENDERS.items() if value in names), value or None)
    return value or None


def _values(talk: Conversation, speaker: str, label: str) -> set[str]:
    return {value for s in talk.spoken if s.speaker == speaker and (value := _value(s, label))}


def _held(talk: Conversation, speaker: str, label: str) -> str | None:
    """The speaker's one value."""
    values = _values(talk, speaker, label)
    return value if len(values) == 1 and "," not in (value := min(values)) else None


def _profile(talk: Conversation, speaker: str) -> str | None:
    parts = [value for label in _PROFILE if (value := _held(talk, speaker, label))]
    return ",".join(parts) if len(parts) > 1 else None


def _of_speakers(talk: Conversation, label: str, balance: Balance) -> Iterator[tuple[Anchor, str | None]]:
    for speaker in talk.speakers:
        value = _profile(talk, speaker) if label == "profile" else _held(talk, speaker, label)
        if value or _values(talk, speaker, label):
            telling = [line for line in talk.lines_of(speaker) if value and _tells(line.segment, value)]
            # A name tells a gender, and often an age or an accent.
            telling += [line for line in talk.lines if talk.names.intersection(tokens(line.quotation or ""))]
            yield draw_anchor(talk, speaker, balance.random(label, talk.name, speaker), avoid=telling), value


def _of_turns(talk: Conversation, label: str) -> Iterator[tuple[Anchor, str | None]]:
    lines = {id(line.segment): line for line in talk.lines}
    for segment in talk.spoken:
        if segment.speaker and (value := _value(segment, label)):
            yield Anchor(talk, segment.speaker, lines.get(id(segment))), None if "," in value else value


def _tells(segment: Segment, value: str) -> bool:
    return any(holds(plain(segment.text), part) for part in value.split(","))


def _schemes(anchor: Anchor, label: str, value: str) -> tuple[str, ...]:
    if label not in _OF_TURNS:
        return anchor.schemes
    if anchor.line is None:
        return ()
    segment = anchor.line.segment
    barred = ["speaker_index"] * (segment is not anchor.talk.first_turn(anchor.speaker))
    barred += ["transcript_index", "complex_index"] * _tells(segment, value)
    return tuple(scheme for scheme in anchor.schemes if scheme not in barred)


def _drafts(
    code: str, anchor: Anchor, value: str, schemes: Sequence[str], wording: QuestionPhrases, wrong: Sequence[str]
) -> list[Draft]:
    talk, label = anchor.talk, LABEL_OF[code]
    others = [speaker for speaker in talk.speakers if speaker != anchor.speaker]
    theirs = {each for s in others for each in ([_profile(talk, s)] if code == "SP" else _values(talk, s, label))}

    def option(text: str) -> str:
        return capitalised(wording.comma.join(wording.values.get(part, part) for part in text.split(",")))

    drafts = []
    for scheme in schemes:
        reference = _reference(code, anchor, scheme, wording)
        draft = Draft(
            talk=talk,
            task=TASKS[code],
            language=wording.language,
            fact=repr((anchor.speaker, anchor.line and anchor.line.segment.span)),
            scheme=scheme,
            question=wording.ask(label, who=reference.text, turn=reference.text),
            answer=option(value),
            distractors=tuple(Decoy(option(w), WRONG_SPEAKER if w in theirs else HALLUCINATION) for w in wrong),
            evidence=(reference.evidence,),
            clips=reference.clips,
            clips_only=bool(reference.clips) and TASKS[code].hears,
            labels=_PROFILE if code == "SP" else (label,),
        )
        drafts.append(draft)
    return drafts
