"""`audio` in a transcription run: the model writes down the sound, a window at a time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from otoscope.conditions.recognition import in_windows
from otoscope.conditions.state import Setup, TaskOutput, TaskState
from otoscope.conditions.views.audio import Sound
from otoscope.core.audio import Audio
from otoscope.core.item import Item
from otoscope.core.language import Bilingual
from otoscope.core.request import Finish, Reply, Request, Role, one_message
from otoscope.core.video import Media
from otoscope.scoring.scorers.transcription import transcript_in

NO_REFERENCE = "no reference transcript"
_LONGEST_FOR_CHAT = 300
"""Seconds. A language model that is sent more tends to summarise, or to stop early."""
_TOKENS_A_SECOND, _SPARE_TOKENS = 12, 128
"""Twice what fast speech takes in English, for labels and other scripts."""
_LABEL_SPEAKERS = Bilingual(
    en="Begin each turn on a new line with its speaker, as in 'Speaker 1:'.",
    zh="每个话轮另起一行，并以说话人开头，例如“说话人1：”。",
)


class Transcribing(Sound):
    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return super().obstacle(item, media, setup) if item.transcript else NO_REFERENCE

    async def answer(self, state: TaskState) -> TaskOutput:
        limit, step = state.setup.audio_limit(Role.LISTENER), _recognised
        if "text" in state.setup.accepts[Role.LISTENER].modalities:
            longest = state.setup.max_audio_seconds or _LONGEST_FOR_CHAT
            limit, step = min(limit or longest, longest), _asked
        exchanges = [exchange for _, exchange in await in_windows(partial(step, state), state.audio, limit)]
        request, reply = exchanges[-1]
        output = TaskOutput(request, reply, state.media.seconds, state.stretch)
        if len(exchanges) == 1:
            return output
        reply, warnings = _joined([each for _, each in exchanges])
        return replace(output, reply=reply, windows=len(exchanges), warnings=warnings)


async def _recognised(state: TaskState, window: Audio) -> tuple[Request, Reply]:
    """The request is the one that a cascade sends, so the two share their transcripts."""
    request = Request(Role.LISTENER, one_message(window))
    return request, await state.ask(request)


async def _asked(state: TaskState, window: Audio) -> tuple[Request, Reply]:
    item, wording = state.item, state.wording
    if item.transcript and len({turn.speaker for turn in item.transcript.turns}) > 1:
        item = replace(item, question=f"{item.question} {_LABEL_SPEAKERS[wording.language]}".strip())
    prompt = replace(state.setup.prompt, budget=_SPARE_TOKENS + round(_TOKENS_A_SECOND * window.seconds))
    roomy = replace(state, setup=replace(state.setup, prompt=prompt))
    return await roomy.put(Role.LISTENER, [window, wording.question(item)])


def _joined(replies: Sequence[Reply]) -> tuple[Reply, tuple[str, ...]]:
    """With what a reader should know of the joins."""
    parts = [transcript_in(reply).spoken() for reply in replies]
    turns = tuple(replace(turn, span=None) for part in parts for turn in part.turns)
    finishes, shares = {reply.finish for reply in replies}, [reply.busy for reply in replies if reply.busy is not None]
    finish = next(iter(finishes)) if len(finishes) == 1 else Finish.LENGTH if Finish.LENGTH in finishes else Finish.STOP
    labelled = any(turn.speaker for turn in turns)
    warnings = {
        "speakers were labelled separately in each window, and cpWER does not match them up": labelled,
        "a window was declined, and its words count as left out": len(finishes) > 1
        and not finishes <= {Finish.STOP, Finish.LENGTH},
    }
    reply = Reply(
        " ".join(turn.text for turn in turns),
        finish,
        turns=turns if labelled else (),
        served_by=replies[-1].served_by,
        busy=sum(shares) if len(shares) == len(replies) else None,
    )
    return reply, tuple(warning for warning, applies in warnings.items() if applies)
