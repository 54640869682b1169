"""Voxtral, whose chat template is code in mistral-common and gives tokens, not text."""

from base64 import b64encode
from dataclasses import replace
from typing import Any

from otoscope.core.audio import Audio
from otoscope.core.request import Message, MessageRole, Part, Request
from otoscope.media.wav import wav_bytes
from otoscope.models.base import ModelOptions
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.dialogue import alternating, text_of, with_calls_as_text
from otoscope.models.hf.audio import AudioModel
from otoscope.models.hf.families import Family, Inputs
from otoscope.models.hf.prompt import with_texts_joined


class VoxtralModel(AudioModel):
    def __init__(self, checkpoint: Checkpoint, family: Family, options: ModelOptions) -> None:
        super().__init__(checkpoint, family, options)
        self.accepts = replace(self.accepts, takes_dialogue=True, takes_tools=False)

    def _open_processor(self) -> Any:
        from transformers import VoxtralProcessor

        return VoxtralProcessor.from_pretrained(str(self._checkpoint.folder))

    def _inputs(self, request: Request) -> Inputs:
        # The template refuses a system message beside sound. Under every condition it opens the user's turn instead.
        system = [Message(MessageRole.USER, (request.system,))] if request.system else []
        turns = [
            {"role": "user", "content": list(map(_block, with_texts_joined(turn.parts)))}
            if turn.role is MessageRole.USER
            else {"role": "assistant", "content": text_of(turn)}
            for turn in alternating([*system, *with_calls_as_text(request.messages)])
        ]
        return dict(self._processor.apply_chat_template(turns))


def _block(part: Part) -> dict[str, object]:
    if isinstance(part, Audio):
        return {"type": "audio", "base64": b64encode(wav_bytes(part)).decode()}
    return {"type": "text", "text": part}
