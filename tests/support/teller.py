"""Dialogues in which each spoken turn is a tone, and a teller who knows what each tone says."""

import json
import re
from dataclasses import replace

import numpy as np

from otoscope.core.audio import Audio
from otoscope.core.request import Capabilities, Reply, Role, ToolCall
from otoscope.media.wav import read_samples
from otoscope.models.base import Model
from support.sound import pitch, tone, write_wav

NAME = "python:support.teller:teller"
CASCADE = f"python:support.teller:recognise+{NAME}"
PAY = {
    "name": "pay",
    "description": "Pay a bill.",
    "parameters": {
        "type": "object",
        "properties": {"zip": {"type": "string"}, "amount": {"type": "number"}},
        "required": ["zip", "amount"],
    },
}
ASKED = ["What is the zip code?", "And the amount?"]


def words(number):
    return ["please pay my bill", f"the zip code is 4191{number}", f"send {20 + number} dollars"]


def dialogue_rows(folder, count):
    """One file a dialogue, with a second for each of the user's three turns."""
    rows = []
    for number in range(count):
        file = f"call{number}.wav"
        write_wav(folder / file, np.concatenate([tone(300 + 30 * number + 10 * at) for at in range(3)]))
        first, second, last = (
            {"audio": file, "audio_start": at, "audio_end": at + 1, "transcript": said}
            for at, said in enumerate(words(number))
        )
        history = [{"role": "user"} | first, {"role": "assistant", "text": ASKED[0]}]
        history += [{"role": "user"} | second, {"role": "assistant", "text": ASKED[1]}]
        call = {"name": "pay", "arguments": {"zip": f"4191{number}", "amount": 20 + number}}
        rows.append({"id": f"d{number}", "history": history, **last, "tools": [PAY], "calls": [call]})
    return rows


def recognise(request):
    return teller.hear(request.audio[0])


class Teller(Model):
    """It pays once it has a zip code and an amount. `misheard` maps words that were said to what it hears."""

    def __init__(self):
        self.reset()

    def reset(self, misheard=None, **accepts):
        self.accepts = replace(Capabilities(takes_dialogue=True, takes_tools=True), **accepts)
        self.requests, self.misheard = [], misheard or {}

    def identity(self):
        return {"model": NAME}

    def hear(self, audio):
        samples = read_samples(audio)
        number, at = divmod(round(pitch(samples) / 10) - 30, 3)
        said = words(number)[at] if samples.any() else ""
        for right, wrong in self.misheard.items():
            said = said.replace(right, wrong)
        return said

    async def reply(self, request):
        self.requests.append(request)
        text = " ".join(self.hear(part) if isinstance(part, Audio) else part for part in request.parts)
        if request.role is Role.LISTENER and "Transcribe" in text:
            return Reply(self.hear(request.audio[0]))
        code, amount = re.search(r"zip code is (\d+)", text), re.search(r"(\d+) dollars", text)
        if not (code and amount):
            return Reply("What else can you tell me?")
        arguments = {"zip": code[1], "amount": int(amount[1])}
        if request.tools:
            return Reply(tool_calls=(ToolCall("pay", json.dumps(arguments)),))
        return Reply(f"<tool_call>{json.dumps([{'name': 'pay', 'arguments': arguments}])}</tool_call>")


teller = Teller()
