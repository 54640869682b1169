"""The data of the page's item browser. Items refer to texts, transcripts and comparisons by their position."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from otoscope.analysis.breakdowns import reported_tags
from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.proofs import Proofs, proofs
from otoscope.analysis.recognition import heard_in
from otoscope.analysis.rubrics import verdicts as criteria_verdicts
from otoscope.analysis.summary import Summary
from otoscope.analysis.transcription import transcript_figures
from otoscope.core.assessment import Assessor
from otoscope.core.condition import Effect
from otoscope.core.item import Evidence, Item
from otoscope.core.result import Attempt, Result
from otoscope.core.score import Basis, Outcome
from otoscope.core.span import Span, support
from otoscope.core.target import Choice, Transcription
from otoscope.core.transcript import Transcript
from otoscope.report.html.dialogue import dialogue_json, wrong_field_json
from otoscope.report.html.media import Absence, Playlist
from otoscope.report.html.proof import located_evidence, proof_json
from otoscope.report.html.word_diff import differences, turn_starts
from otoscope.report.json_values import Json
from otoscope.report.language import say, term
from otoscope.report.sections.base import ItemFilter
from otoscope.scoring.error_rate import ErrorCounts
from otoscope.scoring.own_rules import default_modality
from otoscope.scoring.text.citation import read_citation

T = TypeVar("T", bound=Hashable)


class _Interned(Generic[T]):
    """Values that many items share, each kept once."""

    def __init__(self) -> None:
        self.places: dict[T, int] = {}

    def __call__(self, value: T) -> int:
        return self.places.setdefault(value, len(self.places))


def browser_data(
    summary: Summary, filters: Sequence[ItemFilter], playlist: Playlist, meanings: Mapping[str, str]
) -> Json:
    own, lead = summary.own, lead_condition(summary)
    verdicts = {item_id: place for place, each in enumerate(filters) if each.verdict for item_id in each.ids}
    proved = own.figures(proofs)
    rows: dict[str, list[tuple[Result, Result]]] = defaultdict(list)
    for result, ours in zip((*summary.results, *summary.variants), (*own.results, *own.variants), strict=True):
        rows[result.item.id].append((result, ours))
    failed = {
        result.item.id
        for result in summary.results
        if result.attempt.condition.name == lead and result.outcome.scored and not result.correct
    }
    counts = {
        (key, name): each.aligned.counts
        for name, found in summary.figures(transcript_figures).items()
        for key, each in found.heard.items()
    }
    errors = {key: each.errors for (key, name), each in counts.items() if name == lead}
    order = sorted(rows, key=lambda item_id: (item_id not in failed, -errors.get(item_id, 0)))
    packer = _Packer(playlist, proved, counts)
    items = [packer.item(rows[item_id], verdicts.get(item_id)) for item_id in order]
    places = {item_id: place for place, item_id in enumerate(order)}
    texts = list(packer.texts.places)
    transcripts = [transcript.spoken() for transcript in packer.transcripts.places]
    return {
        "items": items,
        "texts": texts,
        "transcripts": [[[turn.text, turn.speaker, _times(turn.span)] for turn in each.turns] for each in transcripts],
        "comparisons": [_comparison(transcripts[said], texts[heard]) for said, heard in packer.comparisons.places],
        "conditions": list(summary.conditions),
        "lead": lead,
        "tags": summary.figures(reported_tags),
        "sets": [_set(each, places) for each in filters],
        "example": _example(items[: len(failed)] or items, proved.main.ids if proved and proved.main else ()),
        "terms": {name: term(name) for name in _names(summary) if term(name) != name},
        "meanings": dict(meanings),
        "words": _words(),
    }


class _Packer:
    def __init__(
        self, playlist: Playlist, proved: Proofs | None, counts: Mapping[tuple[str, str], ErrorCounts]
    ) -> None:
        self.playlist, self.proved, self.counts = playlist, proved, counts
        self.texts, self.transcripts, self.comparisons = (
            _Interned[str](),
            _Interned[Transcript](),
            _Interned[tuple[int, int]](),
        )

    def item(self, pairs: Sequence[tuple[Result, Result]], verdict: int | None) -> Json:
        first = pairs[0][0]
        # The player has the recording as it is, so times are taken back from any change of speed.
        item = first.item if first.attempt.stretch == 1 else first.item.stretched(1 / first.attempt.stretch)
        said = self.transcripts(item.transcript) if item.transcript else None
        lengths = (result.attempt.seconds / result.attempt.stretch for result, _ in pairs if result.attempt.seconds)
        located = located_evidence(self.proved, item.id) if self.proved else ()
        return _present(
            id=item.id,
            question=item.title,
            answer=None if isinstance(item.target, Transcription) else item.answer,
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
            answer_spans=[_times(span) for span in support([*item.evidence.audio, *item.evidence.video] or located)],
            proof=self.proved and proof_json(self.proved, item.id, self.texts),
            clips=[_times(clip.span) for clip in item.clips],
            dialogue=dialogue_json(item, self.playlist, self.texts),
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
        counts = self.counts.get((result.item.id, attempt.condition.name))
        return _present(
            condition=attempt.condition.name,
            variant=attempt.variant,
            outcome=score.outcome,
            own=ours.outcome if ours.outcome is not score.outcome else None,
            rate=counts and _rate(counts),
            basis=ours.score.basis if ours.outcome.scored and not counts else None,
            grader=self.texts(words) if (words := _grader_words(ours)) else None,
            extracted=None if counts else score.extracted,
            kind=score.error_kind,
            criteria=_criteria(ours),
            wrong=[wrong_field_json(result.item, each) for each in score.wrong_fields],
            reply=self.texts(attempt.said) if reply else None,
            thinking=self.texts(reply.thinking) if reply and reply.thinking else None,
            rotations=[self.texts(each.text) for each in attempt.rotations],
            reason=self.texts(reason) if (reason := attempt.error or attempt.skipped) else None,
            # By paragraph, since the questions on one recording repeat its transcript and the instruction.
            prompt=[self.texts(part) for part in attempt.prompt.split("\n\n")] if attempt.prompt else None,
            windows=None if counts else attempt.windows or None,
            heard=heard,
            heard_earlier=[self.texts(words) for words in attempt.heard_earlier],
            comparison=None if said is None or heard is None else self.comparisons((said, heard)),
            cited=_evidence(_cited(result), attempt.stretch),
            grounding=score.grounding
            and {name: f"{getattr(score.grounding, name):.0%}" for name in ("cg", "bg", "iou")},
            **self._changed_sound(attempt),
        )

    def _changed_sound(self, attempt: Attempt) -> Json:
        """`sound` is false where it was changed and there is no copy."""
        if address := self.playlist.changed.get(attempt.changed_sound or ""):
            return {"sound": self.texts(address), "stretch": attempt.stretch}
        condition = attempt.condition
        changed = any(each.effect is not Effect.KEEPS for each in condition.modifications)
        return {"sound": False} if changed and attempt.prompt and (condition.hears or condition.recognises) else {}


def _rate(counts: ErrorCounts) -> str:
    share = f"{counts.errors / counts.reference_units:.0%} " if counts.reference_units else ""
    return f"{counts.metric.upper()} {share}({counts.errors}/{counts.reference_units})"


def _grader_words(result: Result) -> str | None:
    assessments = result.attempt.assessed_by(Assessor.GRADER)
    return next(
        (each.text or each.error or "\n\n".join(part.text for part in each.parts) for each in assessments), None
    )


def _criteria(result: Result) -> list[list[str]]:
    """Each with the outcome whose colour it takes, and its verdict in words."""
    marks = {
        True: [Outcome.CORRECT, say("met")],
        False: [Outcome.WRONG, say("not met")],
        None: [Outcome.UNREADABLE, say("unreadable verdict")],
    }
    return [[criterion, *marks[met]] for criterion, met in criteria_verdicts(result)]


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
    return {name: value for name, value in fields.items() if value is not None and value not in ((), [], {})}


def _comparison(said: Transcript, heard: str) -> list[object]:
    turns = [turn.text for turn in said.turns]
    return [*differences(" ".join(turns), heard), turn_starts(turns, heard)]


def _set(found: ItemFilter, places: Mapping[str, int]) -> Json:
    def placed(ids: Sequence[str]) -> list[int]:
        return sorted(places[key] for key in ids)

    under = {name: placed(ids) for name, ids in (found.conditions or {}).items()}
    return _present(key=found.key, group=found.group, label=found.label, items=placed(found.ids), conditions=under)


def _example(items: Sequence[Json], of_main_cause: Collection[str]) -> int | None:
    """The place of an item that can be played: one of the main cause, or else with the commonest verdict."""
    sizes = Counter(item["verdict"] for item in items if "verdict" in item)
    ranks = {
        place: (item["id"] in of_main_cause, sizes[item.get("verdict")], "answer_spans" in item)
        for place, item in enumerate(items)
        if {"sound", "video"} & item.keys()
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def item_terms(summary: Summary, filters: Sequence[ItemFilter]) -> list[str]:
    """The names that the list and its items may show."""
    outcomes = {result.outcome for result in summary.results}
    names = [name for name in _names(summary) if name in outcomes or name not in set(Outcome)]
    cites = ["C.G. B.G. IoU"] * any(result.score.grounding for result in summary.results)
    return [*summary.conditions, *(each.label for each in filters), *map(term, names), say("evidence"), *cites]


def _names(summary: Summary) -> list[str]:
    names: set[str] = {*Outcome, *Basis}
    for result in summary.results:
        names.update(result.item.tags, result.item.tags.values(), _option_kinds(result.item))
        names.update([result.score.error_kind or ""], (wrong.kind for wrong in result.score.wrong_fields))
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
        "unplayable": say("The recording does not play. Keep the folder media next to this page, and unzip both."),
        "no_item": say("No item has the id {id}."),
        "play_evidence": say("Play the evidence ({times})"),
        "play_this": say("Play"),
        "play_changed": say("Hear it under this condition"),
        "not_kept": say("The changed audio of this condition was not kept. The player above has the original."),
        "close_up": say("Close-up"),
        "evidence_legend": say("Green turns contain the evidence."),
        "marks_legend": say("Marked words differ. The recogniser's transcript is shown next to the matching turn."),
        "kind": say("kind of error: {kind}"),
        "grounding": say("C.G. {cg}, B.G. {bg}, IoU {iou}"),
        "cause": say("{label}: {meaning}."),
        "misheard": say("Heard, and what was said:"),
        "own_transcript": say("The model's own transcript"),
        "text_read": say("The text that it read"),
        "luck": say("This cause is not established, so the item may have changed by chance."),
        "strip_legend": say("Each strip shows the audio in the order in which the model got it."),
        "green_legend": say("The evidence is green."),
        "limit_legend": say("The model does not hear the hatched part, after about {seconds} s."),
        "trials": say("All {n} experiments and controls on this item"),
        "role_system": say("System"),
        "role_user": say("User"),
        "role_assistant": say("Assistant"),
        "role_tool": say("Tool"),
        "turn": say("turn {n}"),
        "play_turn": say("Play turn {n}"),
        "play_said": say("Play where it was said ({times})"),
        "wrong_field": say("expected {expected}, given {given}"),
        "speech": say("speech"),
        "clips": say("voice samples"),
        "reference_audio": say("evidence"),
        "reference_video": say("evidence (video)"),
        "cited_audio": say("cited: {condition}"),
        "cited_video": say("cited: {condition} (video)"),
        "click": say("Click the timeline or a turn to play from there."),
        "reference": say("Reference transcript"),
        "heard": say("Recognised under"),
        "nothing": say("(empty)"),
        "read_as": say("read as: {answer}"),
        "own": say("by Otoscope's rules: {outcome}"),
        "basis_rules": say("decided by the scoring rules"),
        "basis_unsure": say("unsure: this is the scoring rules' best guess"),
        "basis_grader": say("decided by the grader"),
        "basis_person": say("decided by a person"),
        "grader": say("The grader's words"),
        "prompt": say("Prompt"),
        "last_prompt": say("Last prompt, after notes on {n} windows"),
        "thinking": say("Thinking"),
        "rotations": say("Replies with the options rotated"),
    }
