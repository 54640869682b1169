"""The part of an item that a reviewer edits."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from otoscope.core.calls import as_json
from otoscope.core.errors import InputError
from otoscope.core.item import Evidence, Item
from otoscope.core.span import Span
from otoscope.core.target import LETTERS, Calls, Choice, Decoy, Rubric, ShortAnswer, TextTarget, text_target
from otoscope.review.state.lines import Values, parse, with_field, with_tags
from otoscope.storage.files import digest_of
from otoscope.suites.excerpts import excerpt_fields
from otoscope.suites.history import history_row
from otoscope.suites.tables.rows import field_name
from otoscope.suites.targets import target_row
from otoscope.suites.tools import tools_row
from otoscope.suites.write import as_row

Text = Annotated[str, StringConstraints(strip_whitespace=True)]
Time = Annotated[float, Field(ge=0)]

_SLACK = 1.0
"""Seconds by which evidence may pass the end, as in a suite's check."""


class PageInput(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Marks(PageInput):
    audio: list[tuple[Time, Time]] = []
    video: list[tuple[Time, Time]] = []

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        audio, video = ([(span.start, span.end) for span in spans] for spans in (evidence.audio, evidence.video))
        return cls(audio=audio, video=video)

    @property
    def evidence(self) -> Evidence:
        return Evidence(*(tuple(Span(*ends) for ends in spans) for spans in (self.audio, self.video)))

    def require_within(self, seconds: float) -> None:
        for start, end in (*self.audio, *self.video):
            if not start < min(end, seconds) or end > seconds + _SLACK:
                raise InputError(f"evidence [{start:g}, {end:g}] is empty or outside the recording ({seconds:.1f} s)")


class Option(PageInput):
    text: Text
    kind: Text = ""


class Form(PageInput):
    question: Text = ""
    options: list[Option] = Field(default=[], max_length=len(LETTERS))
    right: int | None = Field(default=None, ge=0)
    """The position of the answer among the options."""
    answer: Text = ""
    """Where there are no options."""
    aliases: list[Text] = []
    decoys: list[Text] = []
    evidence: Marks = Marks()
    dimension: Text = ""
    task: Text = ""

    @classmethod
    def of(cls, item: Item) -> Self:
        target = _editable(item)
        kinds = _kinds(item) or [""] * len(item.options)
        answers = [at for at, option in enumerate(item.options) if option == item.answer]
        right = max(answers, key=lambda at: kinds[at] == "correct", default=None)
        return cls(
            question=item.question,
            options=[
                Option(text=text, kind="" if kind == "correct" else kind)
                for text, kind in zip(item.options, kinds, strict=True)
            ],
            right=right,
            answer="" if item.options else _typed_answer(item),
            aliases=list(target.aliases),
            decoys=[decoy.text for decoy in target.decoys],
            evidence=Marks.of(item.evidence),
            dimension=item.tags.get("dimension", ""),
            task=item.tags.get("task", ""),
        )


def text_of(item: Item) -> str:
    """A hash of what a vote is about. It is the same wherever the suite lies, and whatever else it is tagged."""
    media = [*(path and path.name for path in (item.audio, item.video)), *excerpt_fields(item.excerpt).items()]
    clips = [(clip.label, clip.span.start, clip.span.end) for clip in item.clips]
    context = [history_row(item, lambda path: path.name), tools_row(item.tools)]
    return digest_of([Form.of(item).model_dump(), media, clips, item.clips_only, *filter(None, context)])[:16]


def stated_as(item: Item) -> str | None:
    """The field of a form, calls or a rubric, whose value the page edits as text."""
    return None if isinstance(item.target, TextTarget) else next(iter(target_row(item.target)), None)


def _typed_answer(item: Item) -> str:
    if not (name := stated_as(item)):
        return item.answer
    return (
        "\n".join(item.target.criteria) if isinstance(item.target, Rubric) else as_json(target_row(item.target)[name])
    )


def _stated_value(item: Item, typed: str) -> object:
    if isinstance(item.target, Rubric):
        if not typed:
            raise InputError("write at least one criterion")
        return [line.strip() for line in typed.splitlines() if line.strip()]
    try:
        return parse(f'{{"value": {typed}}}')["value"]
    except ValueError:
        if isinstance(item.target, Calls):
            raise InputError(
                'write the calls as [{"name": "pay", "arguments": {"amount": 5}}], or [] for none'
            ) from None
        raise InputError('write the fields as {"caller": "Ann", "amount": null}') from None


def filled(values: Values, item: Item, form: Form) -> Values:
    """The row `values`, which reads as `item`, with the fields in which `form` differs."""
    before, edited = Form.of(item), _edited(item, form)
    row = as_row(replace(edited, audio=None, video=None), Path())
    for name in ("question", "aliases", "decoys", "evidence"):
        if getattr(form, name) != getattr(before, name):
            values = with_field(values, name, row.get(name))
    # The answer's own cell may list aliases.
    if form.aliases != before.aliases and not form.options:
        values = with_field(values, "answer", row.get("answer"), ["standard_answer"])
    if stated := stated_as(item):
        if form.answer != before.answer:
            # Set twice, since an empty list is a value here: no call is right.
            values = with_field(values, stated, True) | {stated: _stated_value(item, form.answer)}
    elif (form.options, form.right, form.answer) != (before.options, before.right, before.answer):
        values = with_field(values, "aliases", row["aliases"]) if "aliases" in row else values
        values = with_field(values, "options", row.get("options"), ["choices", *_option_columns(values, item)])
        values = with_field(values, "answer", row.get("answer"), ["standard_answer"])
        values = with_field(values, "option_kinds", row.get("option_kinds"))
        # An official rule would go on reading the key that was just corrected.
        values = with_field(values, "published_key", None)
    tags = {name: getattr(form, name) for name in ("dimension", "task") if getattr(form, name) != getattr(before, name)}
    return with_tags(values, tags) if tags else values


def _edited(item: Item, form: Form) -> Item:
    if stated_as(item):
        return replace(item, question=form.question, evidence=form.evidence.evidence)
    options, answer = tuple(option.text for option in form.options), form.answer
    kinds: tuple[str, ...] = ()
    if options:
        if len(options) < 2 or not all(options):
            raise InputError("give two options or more, none of them empty; or remove them all")
        if form.right is None or form.right >= len(options):
            raise InputError("mark the correct option")
        answer = options[form.right]
    if options and (_kinds(item) or any(option.kind for option in form.options)):
        kinds = tuple("correct" if at == form.right else option.kind for at, option in enumerate(form.options))
    known = {decoy.text: decoy for decoy in _editable(item).decoys}
    decoys = tuple(known.get(text, Decoy(text)) for text in form.decoys)
    target = text_target(answer, options, kinds, aliases=tuple(form.aliases), decoys=decoys)
    return replace(item, question=form.question, target=target, evidence=form.evidence.evidence)


def _editable(item: Item) -> TextTarget:
    """The form shows any other kind of target as its text."""
    return item.target if isinstance(item.target, TextTarget) else ShortAnswer(item.answer)


def _kinds(item: Item) -> tuple[str, ...]:
    return item.target.option_kinds if isinstance(item.target, Choice) else ()


def _option_columns(values: Values, item: Item) -> list[str]:
    """The columns A, B and so on, if the options were read from them."""
    names = {field_name(typed) for typed in values}
    for prefix in ("", "option_", "choice_"):
        columns = [f"{prefix}{letter}" for letter in LETTERS[: len(item.options)].lower()]
        if columns and names.issuperset(columns) and item.tags.keys().isdisjoint(columns):
            return columns
    return []
