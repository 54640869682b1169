"""People's answers in a human baseline, as replies. They have a journal, so that an answer rewrites no record."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from otoscope.core.item import Item
from otoscope.core.manifest import SettingValues
from otoscope.core.request import Reply
from otoscope.core.result import Attempt
from otoscope.core.target import LETTERS, Form, TextTarget
from otoscope.scoring.official import OWN
from otoscope.storage.files import digest_of, from_json
from otoscope.storage.journal import Entry, standing

HUMAN: SettingValues = {"model": "human"}
UNANSWERED = "no one has answered yet"


def asked(item: Item, media: str | None) -> str:
    """A hash of all that the person was shown. `media` is the digest of the item's recordings."""
    clips = [(clip.label, clip.span.start, clip.span.end) for clip in item.clips]
    fields = sorted(from_json(item.answer)) if isinstance(item.target, Form) else None
    context = [item.system, [turn.said for turn in item.history if not turn.audio], list(map(repr, item.tools)), fields]
    return digest_of([item.question, item.options, clips, item.clips_only, media, *filter(None, context)])[:16]


def latest_answers(entries: Sequence[Entry], subjects: Mapping[str, str]) -> dict[str, Entry]:
    """The last on each item, unless what was asked has changed since."""
    return {each["id"]: each for each in standing(entries) if subjects.get(each["id"]) == each["subject"]}


def with_answers(items: Sequence[Item], attempts: Sequence[Attempt], entries: Sequence[Entry]) -> list[Attempt]:
    by_id = {item.id: item for item in items}
    subjects = {attempt.id: asked(by_id[attempt.id], attempt.media) for attempt in attempts}
    answers = latest_answers(entries, subjects)
    undone = {each["id"] for each in entries if "undoes" in each}
    # All or none: evidence that is scored only where it was marked would flatter.
    cites = any(any(each["evidence"].values()) for each in answers.values())

    def answered(attempt: Attempt) -> Attempt:
        if attempt.skipped or not (attempt.id in answers or attempt.id in undone):
            return attempt
        new = replace(attempt, reply=None, error=UNANSWERED, cites=False, prediction=False, assessments=())
        if answer := answers.get(attempt.id):
            new = _answered(by_id[attempt.id], new, answer, cites)
        # A grader's verdict holds for as long as the reply does.
        return attempt if new.reply == attempt.reply else new

    return list(map(answered, attempts))


def _answered(item: Item, attempt: Attempt, answer: Entry, cites: bool) -> Attempt:
    cites = isinstance(item.target, TextTarget) and (cites or bool(item.evidence.video))
    attempt = replace(attempt, error=None, cites=cites, prediction=cites)
    if (option := answer["option"]) is None:
        return _with_reply(attempt, answer["text"], answer)
    # A letter can itself be an option's text, so the spelling is one that the scorer reads as meant.
    letter, text = LETTERS[option], item.options[option]
    spelt = [_with_reply(attempt, each, answer) for each in (letter, f"{letter}. {text}", text)]
    return next((each for each in spelt if OWN.score(item, each).extracted == letter), spelt[0])


def _with_reply(attempt: Attempt, text: str, answer: Entry) -> Attempt:
    """With evidence it takes EvaOmni's prediction form, which our rules and the official ones both read."""
    if attempt.cites:
        marks = answer["evidence"]
        fields = {"answer": text, "audio_evidence": marks["audio"], "visual_evidence": marks["video"]}
        text = json.dumps(fields, ensure_ascii=False)
    return replace(attempt, reply=Reply(text))
