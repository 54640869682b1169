"""The fields by which a row states its target, and back from a target to those fields."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import BeforeValidator, Field, PlainValidator

from otoscope.core.calls import as_json, describe_calls
from otoscope.core.request import ToolCall
from otoscope.core.target import (
    LETTERS,
    Calls,
    Choice,
    Decoy,
    Form,
    Rubric,
    Target,
    TextTarget,
    Transcription,
    Withheld,
    text_target,
    withheld_target,
)
from otoscope.storage.files import from_json
from otoscope.suites.answers import accepted_answers, as_answer, as_answers, written_answer
from otoscope.suites.cells import FieldGroup, Text, Texts, not_json, unpack, with_decimal_point
from otoscope.suites.options import as_options, named_option
from otoscope.suites.tools import as_calls, calls_row, json_object


class _Report(Protocol):
    def __call__(self, message: str, *, warning: bool = False) -> None: ...


@dataclass(frozen=True)
class RowContext:
    report: _Report
    """Notes a fault of the row, or a warning."""
    delimiter: str | None = None
    """Of the file, where it is CSV or TSV."""
    published: bool = False
    """Whether the row has a `published_key`."""
    in_cells: bool = False
    """Whether it is from a spreadsheet."""


class TargetFields(FieldGroup):
    """One way to state a target. To add one, subclass this and list it in `FORMS`."""

    key: ClassVar[str]
    """The field that marks a row as having this form."""
    kind: ClassVar[type[Target]]
    takes_tools: ClassVar[bool] = False
    """Whether its row may offer `tools`. In any other row, that column is a tag."""
    needs_question: ClassVar[bool] = True

    @classmethod
    def columns(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @abstractmethod
    def target(self, row: RowContext) -> Target: ...

    @staticmethod
    @abstractmethod
    def row(target: Any) -> dict[str, Any]:
        """The fields, as JSON values, that read back as `target`."""

    def identity(self) -> dict[str, Any]:
        """What the id of a row without one is made from, beside its question and recording."""
        return self.model_dump()


class _DecoyFields(FieldGroup):
    text: Text
    kind: Text = "decoy"


def _as_decoys(value: Any) -> Any:
    return [entry if isinstance(entry, dict) else {"text": entry} for entry in as_answers(value)]


class AnswerFields(TargetFields):
    """A short answer, or with `options` a choice."""

    key = "answer"
    kind = TextTarget

    answer: Annotated[str, BeforeValidator(as_answer)]
    """The correct answer: text, or an option's text or letter. A list, such as `Robert|Bob`, accepts each entry."""
    aliases: Annotated[tuple[Text, ...], BeforeValidator(as_answers)] = ()
    """Other accepted answers."""
    options: Annotated[tuple[Text, ...], BeforeValidator(as_options)] = ()
    """2 to 26 texts, which make the item multiple choice."""
    option_kinds: Texts = ()
    """A label for each option, such as `correct` or `wrong_speaker`. It becomes the `error_kind` of a wrong pick."""
    decoys: Annotated[tuple[_DecoyFields, ...], BeforeValidator(_as_decoys)] = ()
    """Tempting wrong short answers, as a list of `{text, kind}`. The kind becomes the `error_kind`."""

    def target(self, row: RowContext) -> Target:
        decoys = tuple(Decoy(decoy.text, decoy.kind) for decoy in self.decoys)
        answer, *aliases = self._accepted(row)
        target = text_target(answer, self.options, self.option_kinds, aliases=tuple(aliases), decoys=decoys)
        if both := {text.casefold() for text in target.accepted} & {decoy.text.casefold() for decoy in decoys}:
            row.report(f"'{both.pop()}' is both accepted and a decoy; remove one")
        if self.option_kinds and len(self.option_kinds) != len(self.options):
            row.report(f"has {len(self.option_kinds)} option_kinds for {len(self.options)} options; give one each")
            return target
        return _with_option_as_answer(target, row) if isinstance(target, Choice) else target

    @staticmethod
    def row(target: TextTarget) -> dict[str, Any]:
        choice = target if isinstance(target, Choice) else None
        return {
            "options": choice and _lettered_if_needed(choice.options),
            "answer": target.answer if choice and target.answer in choice.options else written_answer(target.answer),
            "aliases": list(target.aliases),
            "option_kinds": choice and list(choice.option_kinds),
            "decoys": [{"text": decoy.text, "kind": decoy.kind} for decoy in target.decoys],
        }

    def identity(self) -> dict[str, Any]:
        return self.model_dump(include={"answer", "options"})

    def _accepted(self, row: RowContext) -> list[str]:
        """The answer, then its aliases."""
        try:
            answer, *others = (
                [self.answer]
                if named_option(self.answer, self.options)
                else accepted_answers(self.answer, in_cell=row.in_cells and not self.options)
            )
        except ValueError as error:
            raise ValueError(f"answer {error}") from None
        if others and self.options:
            raise ValueError(f"the answer '{self.answer}' names several options, and only one can be right; keep one")
        aliases = [*others, *filter(None, self.aliases)]
        if not row.delimiter or self.options:
            return [answer, *aliases]
        # A spreadsheet saves 3.5 as 3,5 in much of the world, and a model may write either.
        if row.delimiter == ";" and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", answer):
            whole, decimal = answer.replace(",", ""), answer.replace(",", ".")
            row.report(f"the answer {answer} could be {whole} or {decimal}; write the one that is meant")
        return [answer, *dict.fromkeys([*aliases, *filter(None, map(with_decimal_point, (answer, *aliases)))])]


class WithheldFields(TargetFields):
    """A question whose answer the suite does not have. `suites.withheld` adds the key where no row has an answer."""

    key = "answer_withheld"
    kind = Withheld

    answer_withheld: Text
    """`true` in every row of a suite without answers. It is needed only if another column might hold them."""
    options: Annotated[tuple[Text, ...], BeforeValidator(as_options)] = ()
    leaderboard: Text | None = None
    """In a suite without answers: the benchmark for which `submission.json` is written."""

    def target(self, row: RowContext) -> Target:
        if self.answer_withheld.lower() != "true":
            row.report("answer is missing or empty; add it, or set answer_withheld to true")
        return withheld_target(self.options, self.leaderboard)

    @staticmethod
    def row(target: Withheld) -> dict[str, Any]:
        options = _lettered_if_needed(target.options) if isinstance(target, Choice) else None
        fields = {"options": options, "answer_withheld": True, "leaderboard": target.leaderboard}
        return {name: value for name, value in fields.items() if value}


def _as_fields(value: Any) -> dict[str, Any]:
    if not (fields := json_object(value, '{"caller": "Ann Clark", "amount": 135}')):
        raise ValueError("names no field; add one")
    return fields


def _as_schema(value: Any) -> dict[str, Any]:
    """Also from within OpenAI's `response_format`."""
    schema = json_object(value, '{"type": "object", "properties": {"amount": {"type": "number"}}}')
    for key in ("json_schema", "schema"):
        schema = schema[key] if isinstance(schema.get(key), dict) else schema
    return schema


class FormFields(TargetFields):
    key = "fields"
    kind = Form
    takes_tools = True

    fields: Annotated[dict[str, Any], BeforeValidator(_as_fields)]
    """In place of `answer`: an object of expected values. A list accepts each entry, and null means "not said"."""
    json_schema: Annotated[dict[str, Any] | None, BeforeValidator(_as_schema)] = Field(None, alias="schema")
    """With `fields`: a JSON Schema of the whole object, or a JSON file of one. The model is shown it."""

    def target(self, row: RowContext) -> Target:
        return Form(as_json(self.fields), as_json(self.json_schema) if self.json_schema else None)

    @staticmethod
    def row(target: Form) -> dict[str, Any]:
        return {"fields": from_json(target.answer)} | ({"schema": from_json(target.schema)} if target.schema else {})


class CallsFields(TargetFields):
    key = "calls"
    kind = Calls
    takes_tools = True
    needs_question = False

    calls: Annotated[tuple[ToolCall, ...], PlainValidator(as_calls)]
    """In place of `answer`: the expected tool calls, as a list of `{name, arguments}` in any order. `[]` means that no
    call is correct."""

    def target(self, row: RowContext) -> Target:
        calls = tuple(replace(call, id=None) for call in self.calls)
        return Calls(describe_calls((call.name, from_json(call.arguments)) for call in calls), calls)

    @staticmethod
    def row(target: Calls) -> dict[str, Any]:
        return {"calls": calls_row(target.calls)}

    def identity(self) -> dict[str, Any]:
        return {"calls": calls_row(self.calls)}


def _as_criteria(value: Any) -> Any:
    """A list, or a criterion on each line. `|` parts nothing here, since a criterion is prose."""
    if isinstance(found := unpack(value), str):
        if re.match(r"""\s*([\[［]\s*["'{“‘]|\{)""", found):
            raise ValueError(f'{not_json(found)}; write ["first criterion", "second criterion"]')
        found = [line for line in found.splitlines() if line.strip()]
    if not isinstance(found, list) or not found or not all(isinstance(each, str) and each.strip() for each in found):
        raise ValueError('must be criteria in words, as in ["Gives the balance", "Asks for no password"]')
    return found


class RubricFields(TargetFields):
    key = "rubric"
    kind = Rubric
    takes_tools = True

    rubric: Annotated[tuple[Text, ...], BeforeValidator(_as_criteria)]
    """In place of `answer`: the criteria that an open reply must all meet, as a list or one on each line."""

    def target(self, row: RowContext) -> Target:
        return Rubric.of(*self.rubric)

    @staticmethod
    def row(target: Rubric) -> dict[str, Any]:
        return {"rubric": list(target.criteria)}


class TranscriptionFields(TargetFields):
    """A recording to transcribe. `--task transcribe` adds the key to every row."""

    key = "expects_transcript"
    kind = Transcription
    needs_question = False

    expects_transcript: Text
    """In place of `question` and `answer`: `true` asks for a transcript, as `--task transcribe` does."""

    def target(self, row: RowContext) -> Target:
        if self.expects_transcript.lower() != "true":
            row.report("answer is missing or empty; add it, or set expects_transcript to true")
        return Transcription()

    @staticmethod
    def row(target: Transcription) -> dict[str, Any]:
        return {"expects_transcript": True}


def _with_option_as_answer(choice: Choice, row: RowContext) -> Choice:
    if repeated := [option for option, count in Counter(choice.options).items() if count > 1]:
        row.report(f"duplicate option '{repeated[0]}'; where it is the answer, each copy is right", warning=True)
    answer = named_option(choice.answer, choice.options)
    if answer is None and row.delimiter and (number := with_decimal_point(choice.answer)):
        answer = named_option(number, choice.options)
    if answer is None and row.published:
        row.report(f"the answer '{choice.answer}' is no option, so only the official rules score it", warning=True)
        return choice
    if answer is None:
        row.report(f"the answer '{choice.answer}' is not among the options; give an option's text or letter")
        return choice
    choice = replace(choice, answer=answer)
    marked = {at for at, kind in enumerate(choice.option_kinds) if kind == "correct"}
    if marked - choice.right_options:
        row.report("option_kinds marks as correct an option that is not the answer; fix one of them")
    return choice


def _lettered_if_needed(options: tuple[str, ...]) -> list[str] | dict[str, str]:
    """Under their letters where a list would lose what looks like a prefix, as "A. Lincoln" and "B. Franklin" do."""
    return list(options) if as_options(list(options)) == list(options) else dict(zip(LETTERS, options, strict=False))


FORMS: list[type[TargetFields]] = [
    AnswerFields,
    WithheldFields,
    CallsFields,
    FormFields,
    RubricFields,
    TranscriptionFields,
]
"""A row has the first form whose key it holds. To it, the fields of the other forms are tags."""


def form_of(names: Mapping[str, object]) -> type[TargetFields]:
    """Of a row with these filled columns. One that has no form's key lacks an answer."""
    return next((form for form in FORMS if form.key in names), AnswerFields)


def target_row(target: Target) -> dict[str, Any]:
    return next(form for kind in type(target).__mro__ for form in FORMS if form.kind is kind).row(target)
