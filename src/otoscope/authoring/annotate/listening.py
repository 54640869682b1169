"""Having an audio model label a clip's turns: who speaks, how, and over what."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from otoscope.authoring.annotate.annotation import LABELS, Annotation, Rating, Segment, has_speakers, labels_in
from otoscope.authoring.asking import Unusable, json_in, token_budget
from otoscope.conditions.fitting import ask_fitted
from otoscope.conditions.gather import all_of
from otoscope.core.audio import Audio
from otoscope.core.request import Ask, Capabilities, Request, Role, one_message
from otoscope.media.speech import windows
from otoscope.settings.authoring import AskSettings

# Closed lists, because "happy" beside "joyful" would make a question with two right options.
_CHOICES = {
    "gender": ("female", "male"),
    "age": ("child", "teenager", "young adult", "middle-aged", "senior"),
    "emotion": ("neutral", "happy", "sad", "angry", "fearful", "surprised", "disgusted", "bored"),
    "dialogue_act": (
        *("greeting", "question", "answer", "request", "statement", "agreement"),
        *("disagreement", "thanks", "apology", "farewell", "backchannel"),
    ),
}
_ASKS = {
    "speaker": "S1, S2 and so on, the same for the same voice",
    "name": "the speaker's name, only if it is said in the recording",
    "role": "the speaker's role in the conversation, in one or two words",
    "accent": "the speaker's accent, as one adjective",
    "sound_events": "a list of the sounds other than speech during the turn",
    "paralinguistics": "a list of such things as laughter, sighs, whispering or hesitation",
    **{name: f"one of {', '.join(choices)}" for name, choices in _CHOICES.items()},
}
_PROMPT = """\
Listen to the recording. These are its turns, with their times in seconds:

{turns}

Reply with one JSON object and nothing else:
{{"information": N, "coherence": N, "turns": [{{"turn": 1, ...}}, ...]}}

"information" is how much the recording says that a question could be asked about, and "coherence" is how well it \
can be followed on its own, each from 1 (poor) to 5 (very good).
"turns" has one object for each numbered turn, with these fields. Write null for what you cannot hear.
{fields}"""
_TOKENS, _TOKENS_A_TURN = 256, 120


@dataclass(frozen=True)
class Listener:
    name: str
    accepts: Capabilities
    settings: AskSettings
    max_seconds: float | None

    async def label(self, ask: Ask, clip: Annotation, audio: Audio) -> tuple[Annotation, list[str]]:
        """The clip with the labels that it lacked, and a reason for each that was refused. Raises `Unusable`."""
        has = {name for segment in clip.segments for name in segment.labels}
        diarise = not has_speakers(clip.segments)
        wanted = ["speaker"] * diarise + [name for name in LABELS if name not in has]
        limits = (self.max_seconds, self.accepts.max_audio_seconds, self.accepts.max_request_seconds)
        parts = await asyncio.to_thread(windows, audio, min(filter(None, limits), default=audio.seconds + 1))
        if diarise and len(parts) > 1:
            raise Unusable("the model cannot hear the whole clip at once, so cannot tell its speakers; give an RTTM")
        heard = await all_of(self._ask(ask, clip, part, audio, wanted) for part in parts)
        records = {at: record for turns, _ in heard for at, record in turns.items()}
        refused: list[str] = []
        segments = [_labelled(s, records.get(at), wanted, refused) for at, s in enumerate(clip.segments)]
        added = {name for segment in segments for name in segment.labels} - has
        ratings = [rating for turns, rating in heard if turns]
        if not all(ratings):
            refused.append("a rating that is not from 1 to 5")
        labelled = replace(
            clip,
            segments=tuple(segments),
            speakers_by=self.name if diarise else clip.speakers_by,
            labels_by={**clip.labels_by, **dict.fromkeys(sorted(added), self.name)},
            rating=self._mean(ratings) or clip.rating,
        )
        return labelled, refused

    async def _ask(
        self, ask: Ask, clip: Annotation, part: Audio, whole: Audio, wanted: Sequence[str]
    ) -> tuple[dict[int, Mapping[str, Any]], tuple[int, int] | None]:
        """The model's record of each turn whose middle is in `part`, by its place in the clip; and its rating."""
        span = part.span.shift(-whole.span.start)
        places = [
            at
            for at, s in enumerate(clip.segments)
            if s.spoken and span.start <= (s.span.start + s.span.end) / 2 < span.end
        ]
        if not places:
            return {}, None
        # Neutral labels: "agent" or a name would be copied back as if it had been heard.
        order = list(dict.fromkeys(segment.speaker for segment in clip.segments if segment.spoken and segment.speaker))
        lines = []
        for number, at in enumerate(places, 1):
            segment = clip.segments[at]
            time = segment.span.shift(-span.start)
            who = f"S{order.index(segment.speaker) + 1}: " if segment.speaker and "speaker" not in wanted else ""
            lines.append(f"{number}. [{max(0, time.start):.1f}-{time.end:.1f}] {who}{segment.text}")
        prompt = _PROMPT.format(turns="\n".join(lines), fields="\n".join(f'"{n}": {_ASKS[n]}' for n in wanted))
        budget = token_budget(self.settings, _TOKENS + _TOKENS_A_TURN * len(places), self.accepts)
        request = Request(Role.LISTENER, one_message(part, prompt), max_tokens=budget)
        _, reply = await ask_fitted(ask, request, self.accepts, fixed_budget=bool(self.settings.max_tokens))
        content = json_in(reply)
        turns = content.get("turns") if isinstance(content, dict) else None
        if not isinstance(turns, list) or not all(isinstance(turn, dict) for turn in turns):
            raise Unusable("the reply has no list of turns")
        # One that skips or repeats a number may have shifted every label after it.
        if [str(turn.get("turn")) for turn in turns] != [str(number) for number in range(1, len(places) + 1)]:
            raise Unusable("the reply's turns are not those that were listed")
        scores = content.get("information"), content.get("coherence")
        sound = all(type(score) is int and 1 <= score <= 5 for score in scores)
        return dict(zip(places, turns, strict=True)), scores if sound else None

    def _mean(self, ratings: Sequence[tuple[int, int] | None]) -> Rating | None:
        if not ratings or not all(ratings):
            return None
        information, coherence = (round(sum(each[at] for each in ratings if each) / len(ratings)) for at in (0, 1))
        return Rating(information, coherence, self.name)


def _labelled(segment: Segment, record: Mapping[str, Any] | None, wanted: Sequence[str], refused: list[str]) -> Segment:
    if record is None:
        return replace(segment, speaker=None) if "speaker" in wanted else segment
    labels = {name: value for name, value in labels_in(record).items() if name in wanted}
    for name in [name for name in _CHOICES if name in labels]:
        labels[name] = labels[name].casefold()
        if labels[name] not in _CHOICES[name]:
            refused.append(f"a value of {name} that was not offered")
            del labels[name]
    speaker = labels_in({"name": record.get("speaker")}).get("name") if "speaker" in wanted else segment.speaker
    if "speaker" in wanted and speaker:
        digits = "".join(filter(str.isdecimal, speaker))
        speaker = f"S{int(digits[:4])}" if digits else speaker.upper()
    return replace(segment, speaker=speaker, labels={**segment.labels, **labels})
