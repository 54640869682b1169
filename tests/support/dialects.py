"""Strict stand-ins for the chat dialects of vLLM and DashScope. Each rejects the others' forms."""

import io
import json

import av
import numpy as np

from support.server import ChatServer, Raw, demand, from_base64, wav_samples


def flac_samples(content):
    demand(content.startswith(b"fLaC"), "not a FLAC file")
    with av.open(io.BytesIO(content)) as container:
        frames = list(container.decode(audio=0))
    demand({(frame.sample_rate, frame.format.name) for frame in frames} == {(16000, "s16")}, "not 16k and 16 bit")
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


class _Dialect(ChatServer):
    prefix = ""
    limit = None
    """The bytes of a request. A test fails if more are sent."""

    def handle(self, method, path, headers, body):
        demand(self.limit is None or len(body) <= self.limit, "the request is too large")
        return super().handle(method, path, headers, body)

    def check(self, body):
        demand(set(body) == self.fields, f"unknown or missing fields {set(body) ^ self.fields}")
        demand(body["modalities"] == ["text"] and type(body["max_tokens"]) is int, "needs text output and a limit")

    def read_media(self, part, call):
        sound = part["input_audio"]
        demand(set(part) == {"type", "input_audio"} and part["type"] == "input_audio", "unknown part")
        demand(set(sound) == {"data", "format"} and sound["data"].startswith(self.prefix), "bad audio")
        call.files.append(from_base64(sound["data"].removeprefix(self.prefix)))
        return {"wav": wav_samples, "flac": flac_samples}[sound["format"]](call.files[-1])


class VllmServer(_Dialect):
    fields = frozenset(
        {"model", "messages", "modalities", "max_tokens", "temperature", "top_p", "top_k", "min_p"}
        | {"repetition_penalty", "presence_penalty", "frequency_penalty"}
    )


def delta(content=None, finish=None, **more):
    return {"choices": [{"index": 0, "delta": {"content": content, **more}, "finish_reason": finish}], "usage": None}


def stream(*events, cut=None, line_end="\n"):
    lines = (event if isinstance(event, str) else json.dumps(event, ensure_ascii=False) for event in events)
    body = "".join(f"data: {line}{line_end * 2}" for line in lines)
    return Raw(200, body, {"Content-Type": "text/event-stream"}, cut)


class DashScopeServer(_Dialect):
    fields = frozenset({"model", "messages", "modalities", "max_tokens", "temperature", "stream", "stream_options"})
    prefix = "data:;base64,"
    limit = 10**7

    def check(self, body):
        super().check(body)
        demand(body["stream"] is True and body["stream_options"] == {"include_usage": True}, "must stream")

    def complete(self, text):
        usage = {"prompt_tokens": 40, "completion_tokens": 3, "prompt_tokens_details": {"audio_tokens": 25}}
        return stream(*map(delta, text), delta("", "stop"), {"choices": [], "usage": usage}, "[DONE]")
