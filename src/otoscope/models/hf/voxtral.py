"""Voxtral, whose chat template is code in mistral-common and gives tokens, not text."""

from base64 import b64encode
from typing import Any

from otoscope.core.audio import Audio
from otoscope.core.request import Request
from otoscope.media.wav import wav_bytes
from otoscope.models.hf.audio import AudioModel
from otoscope.models.hf.families import Inputs
from otoscope.models.hf.prompt import with_texts_joined


class VoxtralModel(AudioModel):
    def _open_processor(self) -> Any:
        from transformers import VoxtralProcessor

        return VoxtralProcessor.from_pretrained(str(self._checkpoint.folder))

    def _inputs(self, request: Request) -> Inputs:
        # The template refuses a system message beside sound. Under every condition it opens the user's turn instead.
        parts = with_texts_joined([*filter(None, [request.system]), *request.parts])
        content = [
            {"type": "audio", "base64": b64encode(wav_bytes(part)).decode()}
            if isinstance(part, Audio)
            else {"type": "text", "text": part}
            for part in parts
        ]
        return dict(self._processor.apply_chat_template([{"role": "user", "content": content}]))
