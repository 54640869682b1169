"""From records to items: a short answer for each fact, and a form for each recording."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from otoscope.analysis.spoken_values import says
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.draft import Draft, as_items
from otoscope.authoring.questions.tasks import QuestionType
from otoscope.authoring.records.finding import Finding, Search
from otoscope.authoring.records.table import Record, RecordTable
from otoscope.authoring.records.wording import FORM, question
from otoscope.core.calls import as_json
from otoscope.core.item import Item
from otoscope.core.target import Form
from otoscope.report.progress import Progress
from otoscope.scoring.structured.values import value_key
from otoscope.scoring.text.yes_no import polarity
from otoscope.settings.authoring import QuestionSettings
from otoscope.storage.files import digest_of
from otoscope.suites.set_aside import TAG

FAMILY = "records"
"""What `--tasks` calls these items."""
GUESSABLE = "most rows have this value; --unbalanced keeps it"
IN_QUESTION = "the question would hold its answer"

_FACT, _FORM = (QuestionType(code=code, family="spoken", tags={"task": code}) for code in ("fact", "form"))
_FEWEST_TO_GUESS = 4
_MOST_CATEGORIES = 30


@dataclass(frozen=True)
class Fact:
    column: str
    recorded: str
    """As the table has it."""
    finding: Finding


@dataclass
class FromRecords:
    items: list[Item] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    asking: dict[str, Fact] = field(default_factory=dict)
    """What each short-answer item asks, by its id."""
    passed_over: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By column and reason."""


def from_records(
    table: RecordTable, talks: Sequence[Conversation], settings: QuestionSettings, progress: Progress
) -> FromRecords:
    clips: dict[Path, list[Conversation]] = defaultdict(list)
    for talk in talks:
        clips[Path(os.path.abspath(talk.annotation.source))].append(talk)  # noqa: PTH100 - a link keeps its name
    records, made = table.records(clips.keys(), progress.say), FromRecords()
    records = {source: records[source] for source in clips if source in records}
    for column in (columns := list(table.columns.values())):
        _spell_yes_and_no(column, records)
        for source in () if settings.unbalanced else _guessable(column, records):
            del records[source][column]
            made.passed_over[column, GUESSABLE] += 1
    for source in progress.track("Finding facts", list(records)):
        made.facts += _facts(records[source], clips[source])
    categories = {column: _categories(column, made.facts) for column in columns}
    by_clip: dict[Conversation, list[Fact]] = defaultdict(list)
    for fact in list(made.facts):
        if any(_is_given_away(fact, language) for language in settings.language or [fact.finding.talk.language]):
            made.facts.remove(fact)
            made.passed_over[fact.column, IN_QUESTION] += 1
        else:
            by_clip[fact.finding.talk].append(fact)
    for talk, facts in by_clip.items():
        for language in settings.language or [talk.language]:
            for fact in facts:
                made.items.append(item := _short_answer(fact, language))
                made.asking[item.id] = fact
            made.items += _form([fact for fact in facts if not fact.finding.why], categories, language)
    # A column that is itself a question reads the same in each language.
    made.items = list({item.id: item for item in made.items}.values())
    return made


def _spell_yes_and_no(column: str, records: Mapping[Path, Record]) -> None:
    """In a column of 0 and 1, or of Y and N."""
    filled = [record for record in records.values() if column in record]
    if {record[column][0].lower() for record in filled} in ({"0", "1"}, {"y", "n"}):
        for record in filled:
            record[column] = ("yes" if record[column][0][0] in "1yY" else "no",)


def _guessable(column: str, records: Mapping[Path, Record]) -> list[Path]:
    """Where most rows have one value, all but as many of them as have the next commonest."""
    groups: dict[object, list[Path]] = defaultdict(list)
    for source, record in records.items():
        if column in record:
            groups[value_key(record[column][0])].append(source)
    most, second, *others = sorted([*groups.values(), [], []], key=len, reverse=True)
    if len(most) < _FEWEST_TO_GUESS or len(most) <= len(second) + sum(map(len, others)):
        return []
    return sorted(most, key=lambda source: digest_of([column, source.stem]))[len(second) :]


def _facts(record: Record, clips: Sequence[Conversation]) -> Iterator[Fact]:
    """Each is asked once, of the clip that says most of the record."""
    searches = [Search(talk) for talk in clips]
    said = [{column: found for column in record if (found := each.said(column, record[column]))} for each in searches]
    said.sort(key=lambda own: (-len(own), -max((each.talk.annotation.seconds for each in own.values()), default=0)))
    for column, values in record.items():
        finding = next((own[column] for own in said if column in own), None) or max(
            (each.unsaid(column, values) for each in searches),
            key=lambda each: (each.likeness, each.talk.annotation.seconds),
        )
        yield Fact(column, values[0], finding)


def _categories(column: str, facts: Sequence[Fact]) -> list[str]:
    """The column's values, if they are a few that recur, and that speakers often put in other words."""
    own = [fact for fact in facts if fact.column == column]
    values = sorted({fact.recorded for fact in own})
    few = 1 < len(values) <= min(_MOST_CATEGORIES, 0.75 * len(own)) and not re.search(r"\d", "".join(values))
    return (
        values if few and 4 * sum(bool(fact.finding.why or fact.finding.reworded) for fact in own) >= len(own) else []
    )


def _question(fact: Fact, language: str) -> str:
    return question(fact.column, language, yes_or_no=polarity(fact.recorded) is not None)


def _holds(text: str, fact: Fact) -> bool:
    return any(says(value, text) for value in fact.finding.accepted if polarity(value) is None)


def _is_given_away(fact: Fact, language: str) -> bool:
    return _holds(_question(fact, language), fact)


def _item(task: QuestionType, finding: Finding, asked: str, language: str) -> Item:
    answer, *aliases = finding.accepted
    draft = Draft(
        talk=finding.talk,
        task=task,
        language=language,
        fact=asked,
        question=asked,
        answer=answer,
        aliases=tuple(aliases),
        evidence=finding.evidence,
    )
    return as_items([draft], Random(0))[0]


def _short_answer(fact: Fact, language: str) -> Item:
    finding, annotation = fact.finding, fact.finding.talk.annotation
    item = _item(_FACT, finding, _question(fact, language), language)
    recorded = fact.recorded if finding.why and fact.recorded != item.answer else None
    tags = {"fact": fact.column, TAG: finding.why, "nearest": finding.nearest, "record": recorded}
    if not finding.evidence and annotation.source != annotation.recording and annotation.source.exists():
        # Nothing says which clip might hold it.
        item = replace(item, audio=annotation.source, transcript=None, asr_transcript=None)
    return replace(item, tags={name: str(tag) for name, tag in tags.items() if tag} | dict(item.tags))


def _form(facts: Sequence[Fact], categories: Mapping[str, list[str]], language: str) -> list[Item]:
    """It has no null: an empty cell says that the record has no value, and not that none was said."""
    names = ", ".join(fact.column for fact in facts)
    if not (facts := [fact for fact in facts if not _holds(names, fact)]):
        return []
    fields = {fact.column: each[0] if len(each := fact.finding.accepted) == 1 else list(each) for fact in facts}
    # A field is compared whole, so a model must be told the team's own words for a category.
    listed = {name: {"enum": categories[name]} for name in fields if categories[name]}
    fields |= {fact.column: fact.recorded for fact in facts if fact.column in listed}
    schema = {"type": "object", "properties": {name: listed.get(name, {}) for name in fields}}
    target = Form(as_json(fields), as_json(schema) if listed else None)
    whole = Finding(facts[0].finding.talk, (target.answer,), tuple(s for each in facts for s in each.finding.evidence))
    return [replace(_item(_FORM, whole, FORM["zh" if language == "zh" else "en"], language), target=target)]
