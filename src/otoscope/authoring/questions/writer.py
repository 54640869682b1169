"""Having a model write the questions that no rule can."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random

from otoscope.authoring.annotate.annotation import BURNT_IN_TEXT, NO_SOUND, Segment
from otoscope.authoring.asking import Unusable, json_in, token_budget
from otoscope.authoring.questions.attributes import is_labelled
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.draft import Draft
from otoscope.authoring.questions.prompt import prompt_for, shown_labels
from otoscope.authoring.questions.proposal import SPEAKER, Proposal, checked, gist, speakers_in
from otoscope.authoring.questions.references import Reference, draw_anchor, shared_schemes
from otoscope.authoring.questions.tasks import QuestionType
from otoscope.authoring.questions.wording import WORDINGS, capitalised
from otoscope.authoring.questions.words import holds, plain
from otoscope.conditions.fitting import ask_fitted
from otoscope.core.errors import TooLong
from otoscope.core.request import Ask, Capabilities, Part, Request, Role, one_message
from otoscope.core.span import Span
from otoscope.media.decode import decode
from otoscope.media.frames import prepare_frames
from otoscope.settings.authoring import AskSettings
from otoscope.storage.cache import Cache

_TOKENS_A_QUESTION = 384


@dataclass
class Written:
    drafts: list[Draft] = field(default_factory=list)
    accepted: int = 0
    rejected: list[tuple[str, object]] = field(default_factory=list)
    """Each reason, with what the model wrote."""
    passed_over: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Writer:
    name: str
    accepts: Capabilities
    settings: AskSettings
    count: int
    seed: int
    text_only: bool

    def obstacle(self, talk: Conversation, task: QuestionType) -> str | None:
        """Why the model is not asked, if it is not."""
        annotation, accepts = talk.annotation, self.accepts
        longest = min(filter(None, (accepts.max_audio_seconds, accepts.max_request_seconds)), default=None)
        hears = "audio" in accepts.modalities and not self.text_only
        if task.sees and not annotation.video:
            return "the recording is not a video"
        if task.sees and (flags := {NO_SOUND, BURNT_IN_TEXT}.intersection(annotation.flags)):
            return f"the video is flagged {min(flags)}"
        if task.sees and ("video" not in accepts.modalities or self.text_only):
            return "the model is not shown video"
        if not (talk.spoken or (task.sees and annotation.segments)):
            return "nothing is said"
        if task.family == "speaker" and len(talk.speakers) < (1 if task.one_speaker or task.code == "BI" else 2):
            return "too few speakers are labelled"
        if is_labelled(talk, task.code):
            return "it is labelled, so rules write it"
        if annotation.seconds < task.shortest:
            return f"the recording is shorter than {task.shortest:g} s"
        if task.hears and not hears:
            return "it is not labelled, and the model is not given the audio"
        if self._sends_sound(task) and longest and annotation.seconds > longest:
            return "the recording is longer than the model hears"
        if task.sees and accepts.max_video_seconds and annotation.seconds > accepts.max_video_seconds:
            return "the video is longer than the model takes"
        return None

    def _sends_sound(self, task: QuestionType) -> bool:
        """Only where the words are not enough: it costs more, and the recording is private."""
        helps = task.hears or task.sees or task.code in ("EIR", "pragmatics") or self.accepts.needs_audio
        return helps and "audio" in self.accepts.modalities and not self.text_only

    async def write(self, talk: Conversation, task: QuestionType, language: str, ask: Ask) -> Written:
        media = await asyncio.to_thread(self._media, talk, task)
        budget = token_budget(self.settings, _TOKENS_A_QUESTION * self.count, self.accepts)
        request = Request(
            Role.LISTENER, one_message(*media, prompt_for(talk, task, language, self.count)), max_tokens=budget
        )
        written = Written()
        try:
            _, reply = await ask_fitted(ask, request, self.accepts, fixed_budget=bool(self.settings.max_tokens))
        except TooLong:
            written.passed_over["the recording does not fit the model's context; cut it with annotate"] += 1
            return written
        try:
            content = json_in(reply)
        except Unusable as reason:
            written.rejected.append((str(reason), reply.text))
            return written
        values = content.get("questions", [content]) if isinstance(content, dict) else content
        if values == []:
            written.passed_over["the model found nothing to ask"] += 1
        random = Random(f"{self.seed} {talk.name} {task.code}")
        for value in values if isinstance(values, list) else [values]:
            try:
                proposal, cited = checked(value, talk, task, language)
                if any(draft.fact == gist(proposal.question) for draft in written.drafts):
                    raise Unusable("it repeats an earlier question")
                written.drafts += list(self._drafts(proposal, cited, talk, task, language, random))
                written.accepted += 1
            except Unusable as reason:
                written.rejected.append((str(reason), value))
        return written

    def _media(self, talk: Conversation, task: QuestionType) -> tuple[Part, ...]:
        path, cache = talk.annotation.recording, Cache.default()
        sound = decode(path, cache).audio if self._sends_sound(task) else None
        if task.sees:
            video = prepare_frames(path, cache)
            return ((video.with_sound(sound) if sound else video).capped(self.accepts.max_frames),)
        return (sound,) if sound else ()

    def _drafts(
        self,
        proposal: Proposal,
        cited: Sequence[Segment],
        talk: Conversation,
        task: QuestionType,
        language: str,
        random: Random,
    ) -> Iterator[Draft]:
        """The model says who; the words that point at them are the rules', so each picks out one speaker."""
        draft = Draft(
            talk=talk,
            task=task,
            language=language,
            fact=gist(proposal.question),
            question=proposal.question,
            answer=proposal.answer,
            aliases=tuple(proposal.aliases) if task.short_answer else (),
            distractors=proposal.distractors(task),
            evidence=tuple(segment.span for segment in cited),
            seen=tuple(Span(each.start, each.end) for each in proposal.seen) if task.sees else (),
            labels=shown_labels(talk),
            made_by=self.name,
        )
        numbers = sorted({number for text in (draft.question, *draft.answerable) for number in speakers_in(text)})
        if not numbers:
            yield draft
            return
        # Quoting the evidence in order to name a speaker would hand over the answer.
        telling = [
            line for line in talk.lines if line.segment in cited or holds(plain(line.segment.text), proposal.answer)
        ]
        random.shuffle(numbers)
        anchors = {number: draw_anchor(talk, talk.speakers[number - 1], random, avoid=telling) for number in numbers}
        if not (schemes := shared_schemes(list(anchors.values()))):
            raise Unusable("nothing picks out a speaker whom it names")
        for scheme in schemes:
            named = {
                number: anchor.to_speaker(scheme, WORDINGS[language], at if len(anchors) > 1 else None)
                for at, (number, anchor) in enumerate(anchors.items(), 1)
            }
            fill = partial(_filled, named)
            yield replace(
                draft,
                scheme=scheme,
                question=fill(draft.question),
                answer=fill(draft.answer),
                distractors=tuple(replace(each, text=fill(each.text)) for each in draft.distractors),
                evidence=(*draft.evidence, *(named[number].evidence for number in speakers_in(draft.question))),
                clips=tuple(clip for reference in named.values() for clip in reference.clips),
            )


def _filled(named: dict[int, Reference], text: str) -> str:
    text = re.sub(r"(?i)\b(the )?speaker (?=<)|\bthe (?=<|speaker \d)", "", text)
    return capitalised(SPEAKER.sub(lambda match: named[int(match[1] or match[2])].text, text))
