"""Strict stand-ins for the chat dialects. Each rejects the others' forms, and samples a video as its service does."""

import io
import json
import math
import re
from dataclasses import dataclass

import av
import numpy as np

from support.films import open_mp4
from support.server import Calls, ChatServer, Raw, demand, from_base64, wav_samples


@dataclass
class Seen:
    """A video as the model gets it."""

    times: list
    """When the model takes each picture to be."""
    pictures: list
    track: np.ndarray | None = None
    """The file's sound."""
    hears_track: bool = False


def show(call, seen):
    """Put `seen` on the call, and return the text that stands for it among the parts."""
    demand(not hasattr(call, "seen"), "more than one video")
    call.seen = seen
    return "<video>"


def from_data_url(url, mime_type):
    demand(url.startswith(f"data:{mime_type};base64,"), f"not a data URL of {mime_type}")
    return from_base64(url.partition(",")[2])


def spread(pictures, count):
    return [pictures[at] for at in np.linspace(0, len(pictures) - 1, count, dtype=int)]


class OpenAIServer(ChatServer):
    """Takes images too. All that it knows of a frame's time is the text before it."""

    def read_media(self, part, call):
        if part["type"] != "image_url":
            return super().read_media(part, call)
        demand(set(part) == {"type", "image_url"} and set(part["image_url"]) == {"url"}, "bad image")
        jpeg = from_data_url(part["image_url"]["url"], "image/jpeg")
        (frame,) = av.CodecContext.create("mjpeg", "r").decode(av.Packet(jpeg))
        minutes, seconds = re.fullmatch(r"\[(\d\d):(\d\d)\]", call.parts[-1]).groups()
        if not hasattr(call, "seen"):
            show(call, Seen([], []))
        call.seen.times.append(60 * int(minutes) + int(seconds))
        call.seen.pictures.append(frame.to_ndarray(format="rgb24"))
        return "<image>"


def flac_samples(content):
    demand(content.startswith(b"fLaC"), "not a FLAC file")
    with av.open(io.BytesIO(content)) as container:
        frames = list(container.decode(audio=0))
    demand({(frame.sample_rate, frame.format.name) for frame in frames} == {(16000, "s16")}, "not 16k and 16 bit")
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


class _Dialect(ChatServer):
    prefix = ""
    video_fields = frozenset()
    tool_fields = frozenset({"tools", "parallel_tool_calls"})
    limit = None
    """The bytes of a request. A test fails if more are sent."""

    def handle(self, method, path, headers, body):
        demand(self.limit is None or len(body) <= self.limit, "the request is too large")
        return super().handle(method, path, headers, body)

    def check(self, body):
        fields = set(body) - self.video_fields
        demand(fields == self.fields, f"unknown or missing fields {fields ^ self.fields}")
        demand(body["modalities"] == ["text"] and type(body["max_tokens"]) is int, "needs text output and a limit")

    def read_media(self, part, call):
        if part["type"] == "video_url":
            demand(set(part["video_url"]) == {"url"}, "settings go beside video_url, not in it")
            call.files.append(from_data_url(part["video_url"]["url"], "video/mp4"))
            return show(call, self.watch(part, call.body, *open_mp4(call.files[-1])))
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
    video_fields = frozenset({"media_io_kwargs", "mm_processor_kwargs"})

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._pictures_of = {}
        """The first picture that came with each cached sound."""

    def watch(self, part, body, times, pictures, track):
        demand(set(part) <= {"type", "video_url", "uuid"}, "unknown fields in the part")
        loader, processor = body.get("media_io_kwargs", {}).get("video", {}), body.get("mm_processor_kwargs", {})
        count = min(len(pictures), loader.get("num_frames", 32))
        if loader.get("video_backend") != "opencv":
            # Qwen's own loader ignores `num_frames` and keeps an even count.
            count = len(pictures) // 2 * 2
        demand(loader.get("fps", -1) == -1 and processor.get("do_sample_frames") is False, "would be sampled again")
        if interleaved := processor.get("use_audio_in_video", False):
            kinds = [each["type"] for each in body["messages"][-1]["content"]]
            demand("Omni" in body["model"] and track is not None, "the video has no audio track")
            demand("input_audio" not in kinds, "needs equal numbers of audio and video items")
            url, cached_as = part["video_url"]["url"], part.get("uuid") or track.tobytes()
            demand(self._pictures_of.setdefault(cached_as, url) == url, "the sound is cached with another picture")
        rate = processor.get("fps", 2)
        return Seen([at / rate for at in range(count)], spread(pictures, count), track, interleaved)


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

    def watch(self, part, body, times, pictures, track):
        demand(set(part) == {"type", "video_url", "fps"} and 0.1 <= part["fps"] <= 10, "needs a rate from 0.1 to 10")
        seconds = times[-1] + (times[1] if len(times) > 1 else 1)
        longest = {"qwen-omni-turbo": 40, "qwen3-omni-flash": 150}.get(body["model"], math.inf)
        demand(len(pictures) >= 4 and 2 <= seconds <= longest + 1e-6, "the video is too short or too long")
        count = math.floor(seconds * part["fps"] + 1e-9) // 2 * 2
        return Seen([at / part["fps"] for at in range(count)], spread(pictures, count), track, "omni" in body["model"])

    def complete(self, reply):
        usage = {"prompt_tokens": 40, "completion_tokens": 3, "prompt_tokens_details": {"audio_tokens": 25}}
        reply = reply if isinstance(reply, Calls) else Calls([], reply)
        events = list(map(delta, reply.text or ""))
        for index, made in enumerate(reply.in_openai_form()):
            function = made["function"]
            pieces = [made | {"function": function | {"arguments": ""}}]
            pieces += [{"id": "", "function": {"name": None, "arguments": letter}} for letter in function["arguments"]]
            events += [delta(tool_calls=[piece | {"index": index}]) for piece in pieces]
        last = delta("", "tool_calls" if reply.made else "stop")
        return stream(*events, last, {"choices": [], "usage": usage}, "[DONE]")
