"""The data of the page's item browser. Items refer to texts, transcripts and comparisons by their position."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from otoscope.analysis.breakdowns import reported_tags
from otoscope.analysis.causes import Method
from otoscope.analysis.diagnosis import diagnose
from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.recognition import heard_in
from otoscope.analysis.summary import Summary
from otoscope.core.assessment import Assessor
from otoscope.core.item import Evidence, Item
from otoscope.core.result import Result
from otoscope.core.score import Basis, Outcome
from otoscope.core.span import Span
from otoscope.core.target import Choice
from otoscope.core.transcript import Transcript
from otoscope.report.html.media import Absence, Playlist
from otoscope.report.html.word_diff import differences
from otoscope.report.json_values import Json
from otoscope.report.language import say, term
from otoscope.report.sections.base import ItemFilter
from otoscope.report.sections.diagnosis import meanings
from otoscope.scoring.own_rules import default_modality
from otoscope.scoring.text.citation import read_citation

T = TypeVar("T", bound=Hashable)


class _Interned(Generic[T]):
    """Values that many items share, each kept once."""

    def __init__(self) -> None:
        self.places: dict[T, int] = {}

    def __call__(self, value: T) -> int:
        return self.places.setdefault(value, len(self.places))


def browser_data(summary: Summary, filters: Sequence[ItemFilter], playlist: Playlist) -> Json:
    own, lead = summary.own, lead_condition(summary)
    diagnosis = own.figures(diagnose)
    verdicts = {item_id: Method.ORACLE.keys[cause] for item_id, cause in diagnosis.verdict_of.items()}
    rows: dict[str, list[tuple[Result, Result]]] = defaultdict(list)
    for result, ours in zip((*summary.results, *summary.variants), (*own.results, *own.variants), strict=True):
        rows[result.item.id].append((result, ours))
    failed = {
        result.item.id
        for result in summary.results
        if result.attempt.condition.name == lead and result.outcome.scored and not result.correct
    }
    order = sorted(rows, key=lambda item_id: item_id not in failed)
    packer = _Packer(playlist)
    items = [packer.item(rows[item_id], verdicts.get(item_id)) for item_id in order]
    places = {item_id: place for place, item_id in enumerate(order)}
    texts = list(packer.texts.places)
    transcripts = [transcript.spoken() for transcript in packer.transcripts.places]
    return {
        "items": items,
        "texts": texts,
        "transcripts": [[[turn.text, turn.speaker, _times(turn.span)] for turn in each.turns] for each in transcripts],
        "comparisons": [
            differences(" ".join(turn.text for turn in transcripts[said].turns), texts[heard])
            for said, heard in packer.comparisons.places
        ],
        "conditions": list(summary.conditions),
        "tags": summary.figures(reported_tags),
        "sets": [
            {
                "key": each.key,
                "group": each.group,
                "label": each.label,
                "items": sorted(places[key] for key in each.ids),
            }
            for each in filters
        ],
        "example": _example(
            Counter(verdicts.values()), order[: len(failed)] or order, dict(zip(order, items, strict=True))
        ),
        "terms": {name: term(name) for name in _names(summary) if term(name) != name},
        "meanings": {each.key: meanings()[cause] for cause, each in diagnosis.verdicts.items()},
        "words": _words(),
    }


class _Packer:
    def __init__(self, playlist: Playlist) -> None:
        self.playlist = playlist
        self.texts, self.transcripts, self.comparisons = (
            _Interned[str](),
            _Interned[Transcript](),
            _Interned[tuple[int, int]](),
        )

    def item(self, pairs: Sequence[tuple[Result, Result]], verdict: str | None) -> Json:
        first = pairs[0][0]
        # The player has the recording as it is, so times are taken back from any change of speed.
        item = first.item if first.attempt.stretch == 1 else first.item.stretched(1 / first.attempt.stretch)
        said = self.transcripts(item.transcript) if item.transcript else None
        lengths = (result.attempt.seconds / result.attempt.stretch for result, _ in pairs if result.attempt.seconds)
        return _present(
            id=item.id,
            question=item.question,
            answer=item.answer,
            aliases=item.target.accepted[1:],
            options=item.options,
            kinds=_option_kinds(item),
            right=sorted(item.target.right_options) if isinstance(item.target, Choice) else None,
            tags=dict(item.tags),
            language=item.language,
            verdict=verdict,
            transcript=said,
            seconds=next(lengths, None),
            evidence=_evidence(item.evidence, 1),
            clips=[_times(clip.span) for clip in item.clips],
            results=[self._result(result, ours, said) for result, ours in pairs],
            **self._media(item),
        )

    def _media(self, item: Item) -> Json:
        found = self.playlist.of(item)
        absences = [each for each in found.values() if isinstance(each, Absence)]
        addresses = {kind: self.texts(each) for kind, each in found.items() if isinstance(each, str)}
        if absences and absences[0] is found.get("sound"):
            # The video's own track is not what the model heard.
            addresses = {}
        return {**addresses, "absent": absences[0].name.lower() if absences else None}

    def _result(self, result: Result, ours: Result, said: int | None) -> Json:
        attempt, reply, score = result.attempt, result.attempt.reply, result.score
        heard = None if attempt.skipped or (text := heard_in(result)) is None else self.texts(text)
        return _present(
            condition=attempt.condition.name,
            variant=attempt.variant,
            outcome=score.outcome,
            own=ours.outcome if ours.outcome is not score.outcome else None,
            basis=ours.score.basis if ours.outcome.scored else None,
            grader=self.texts(words) if (words := _grader_words(ours)) else None,
            extracted=score.extracted,
            kind=score.error_kind,
            reply=self.texts(reply.text) if reply else None,
            thinking=self.texts(reply.thinking) if reply and reply.thinking else None,
            rotations=[self.texts(each.text) for each in attempt.rotations],
            reason=self.texts(reason) if (reason := attempt.error or attempt.skipped) else None,
            # By paragraph, since the questions on one recording repeat its transcript and the instruction.
            prompt=[self.texts(part) for part in attempt.prompt.split("\n\n")] if attempt.prompt else None,
            windows=attempt.windows or None,
            heard=heard,
            comparison=None if said is None or heard is None else self.comparisons((said, heard)),
            cited=_evidence(_cited(result), attempt.stretch),
        )


def _grader_words(result: Result) -> str | None:
    return next((each.text or each.error for each in result.attempt.assessed_by(Assessor.GRADER)), None)


def _cited(result: Result) -> Evidence:
    attempt = result.attempt
    if result.score.grounding:
        return result.score.grounding.cited
    if not (attempt.cites and attempt.reply):
        return Evidence()
    default = default_modality(result.item, attempt.condition)
    return read_citation(attempt.reply.text, attempt.seconds, default=default).evidence


def _evidence(evidence: Evidence, stretch: float) -> Json:
    return _present(
        audio=[_times(span.scale(1 / stretch)) for span in evidence.audio],
        video=[_times(span.scale(1 / stretch)) for span in evidence.video],
    )


def _times(span: Span | None) -> list[float] | None:
    return [round(span.start, 3), round(span.end, 3)] if span else None


def _option_kinds(item: Item) -> tuple[str, ...]:
    return item.target.option_kinds if isinstance(item.target, Choice) else ()


def _present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value not in (None, (), [], {})}


def _example(sizes: Mapping[str, int], candidates: Sequence[str], items: Mapping[str, Json]) -> int | None:
    """The place of a failure that can be played, with the commonest verdict of any."""
    playable = [(at, items[key]) for at, key in enumerate(candidates) if {"sound", "video"} & items[key].keys()]
    return max(playable, key=lambda pair: sizes.get(pair[1].get("verdict", ""), 0))[0] if playable else None


def _names(summary: Summary) -> list[str]:
    names: set[str] = {*Outcome, *Basis, *Method.ORACLE.keys.values()}
    for result in summary.results:
        names.update(result.item.tags, result.item.tags.values(), _option_kinds(result.item))
        names.add(result.score.error_kind or "")
    return sorted(names)


def _words() -> dict[str, str]:
    """The messages of the page's scripts."""
    return {
        "matching": say("{n} of {total} items"),
        "answer": say("Answer"),
        "aliases": say("also accepted: {aliases}"),
        "missing": say("No player: the recording was not found when the report was written."),
        "edited": say("No player: the recording has been edited since it was scored."),
        "unreadable": say("No player: the recording could not be read or copied."),
        "unplayable": say("The recording does not play. Keep the folder media beside this page, and unzip both."),
        "unmodified": say("This is the recording before any modifier. Cited times are given on its clock."),
        "speech": say("speech"),
        "clips": say("voice samples"),
        "reference_audio": say("evidence"),
        "reference_video": say("evidence (picture)"),
        "cited_audio": say("cited: {condition}"),
        "cited_video": say("cited: {condition} (picture)"),
        "click": say("Click the timeline or a turn to play from there."),
        "reference": say("Reference transcript"),
        "heard": say("Recognised under"),
        "nothing": say("(empty)"),
        "read_as": say("read as: {answer}"),
        "own": say("by Otoscope's rules: {outcome}"),
        "basis_rules": say("settled by the rules"),
        "basis_unsure": say("unsure: this is the rules' best guess"),
        "basis_grader": say("settled by the grader"),
        "basis_person": say("settled by a person"),
        "grader": say("The grader's words"),
        "prompt": say("Prompt"),
        "last_prompt": say("Last prompt, after notes on {n} parts"),
        "thinking": say("Thinking"),
        "rotations": say("Replies with the options moved on"),
    }
