"""A question before its options have an order, and the item that it becomes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from random import Random

from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.tasks import QuestionType
from otoscope.authoring.questions.wording import WORDINGS
from otoscope.core.item import Clip, Evidence, Item
from otoscope.core.span import Span, crop
from otoscope.core.target import Decoy, text_target
from otoscope.storage.files import digest_of

RULES = "rules"
CORRECT, WRONG_SPEAKER, HALLUCINATION, UNKNOWN = "correct", "wrong_speaker", "hallucination", "unknown"


@dataclass(frozen=True, kw_only=True)
class Draft:
    talk: Conversation
    task: QuestionType
    language: str
    fact: str
    """Equal for the drafts of a recording and task that ask one thing under several schemes."""
    scheme: str | None = None
    question: str
    answer: str
    distractors: tuple[Decoy, ...] = ()
    """The wrong options that could be answers, or a short answer's decoys."""
    aliases: tuple[str, ...] = ()
    evidence: tuple[Span, ...]
    seen: tuple[Span, ...] = ()
    """Evidence in the picture."""
    clips: tuple[Clip, ...] = ()
    clips_only: bool = False
    labels: tuple[str, ...] = ()
    """The kinds of label that the answer rests on."""
    made_by: str = RULES
    block: str | None = None
    """Equal for the drafts that balance each other, whose options must stand in one order."""

    @property
    def answerable(self) -> tuple[str, ...]:
        """The answer comes first."""
        return (self.answer, *(distractor.text for distractor in self.distractors))

    @cached_property
    def id(self) -> str:
        """By content, so that a stored reply or a review never meets another question."""
        clips = [[clip.span.start, clip.span.end] for clip in self.clips]
        content = [self.question, self.answer, sorted(self.answerable), clips, self.made_by]
        return f"{self.talk.name}-{self.task.code}-{digest_of(content)[:10]}"


def as_items(
    drafts: Sequence[Draft], random: Random, earlier: Mapping[str, tuple[str, ...]] | None = None
) -> list[Item]:
    """Each task's answers are spread evenly over the positions. `earlier` has, by id, orders of options that stay."""
    used: Counter[object] = Counter()
    blocks: dict[str, list[Draft]] = defaultdict(list)
    for draft in random.sample(drafts, len(drafts)):
        blocks[draft.block or draft.id].append(draft)
    orders = {name: _order(block, used, random, earlier or {}) for name, block in blocks.items()}
    facts = Counter(map(_fact, drafts))
    return [_item(d, orders[d.block or d.id], _fact(d) if facts[_fact(d)] > 1 else None) for d in drafts]


def _fact(draft: Draft) -> str:
    return digest_of([draft.talk.name, draft.task.code, draft.language, draft.made_by, draft.fact])[:12]


def _order(
    block: Sequence[Draft], used: Counter[object], random: Random, earlier: Mapping[str, tuple[str, ...]]
) -> tuple[str, ...]:
    task, unknown = block[0].task, WORDINGS[block[0].language].unknown
    if task.short_answer:
        return ()
    options = [*block[0].answerable, *[unknown] * task.offers_unknown]

    def places(order: Sequence[str]) -> Iterator[object]:
        # A guesser may count positions with or without the option that is never right, or take the one after it.
        answerable = [option for option in order if option in block[0].answerable]
        for right in (draft.answer for draft in block):
            yield task.code, len(order), "letter", order.index(right)
            yield task.code, len(order), "answerable", answerable.index(right)
            if task.offers_unknown:
                yield task.code, len(order), "after", (order.index(right) - order.index(unknown)) % len(order)

    orders = list(permutations(options))
    random.shuffle(orders)
    orders = [earlier[draft.id] for draft in block if earlier.get(draft.id) in orders] or orders
    best = min(orders, key=lambda order: sum(map(used.__getitem__, places(order))))
    used.update(places(best))
    return best


def _item(draft: Draft, options: tuple[str, ...], pair: str | None) -> Item:
    kinds = {each.text: each.kind for each in draft.distractors} | {draft.answer: CORRECT}
    annotation = draft.talk.annotation
    machine_words = annotation.words_by is not None
    whole = Span(0, annotation.seconds)
    return Item(
        id=draft.id,
        question=draft.question,
        target=text_target(
            draft.answer,
            options,
            tuple(kinds.get(option, UNKNOWN) for option in options),
            aliases=draft.aliases,
            decoys=() if options else draft.distractors,
        ),
        audio=None if draft.task.sees else annotation.recording,
        video=annotation.recording if draft.task.sees else None,
        transcript=None if machine_words else draft.talk.transcript,
        asr_transcript=draft.talk.transcript if machine_words else None,
        cluster=draft.talk.cluster,
        pair=pair,
        text_sufficient=not (draft.task.hears or draft.task.sees),
        clips=draft.clips,
        clips_only=draft.clips_only,
        evidence=Evidence(_tidy(draft.evidence, whole), _tidy(draft.seen, whole)),
        language=draft.language,
        tags=_tags(draft),
    )


def _tidy(spans: Iterable[Span], whole: Span) -> tuple[Span, ...]:
    return tuple(sorted({Span(round(span.start, 3), round(span.end, 3)) for span in crop(spans, whole)}))


def _tags(draft: Draft) -> Mapping[str, str]:
    annotation = draft.talk.annotation
    labellers = [annotation.labels_by.get(label) for label in draft.labels]
    machines = sorted({each for each in (annotation.words_by, annotation.speakers_by, *labellers) if each})
    tags = {
        **draft.task.tags,
        "scheme": draft.scheme,
        "language": draft.language,
        "made_by": draft.made_by,
        "review": "unreviewed",
        "annotations": "machine" if machines else "given",
        "annotated_by": ", ".join(machines),
        "labels": "model-labelled" if machines or draft.made_by != RULES else None,
    }
    return {name: value for name, value in tags.items() if value}
