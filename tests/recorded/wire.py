"""Stand-in services under fixed names. A reply's key holds the server's address, and a loopback port is never the same.

The command is given addresses under `.test`, and this loopback server as its proxy, so no name is ever looked up.
"""

import base64
import json
import os
import re
from urllib.parse import urlsplit

import av
from recorded.golden import digest
from support.dialects import flac_samples
from support.films import open_mp4
from support.server import Loopback, Raw, demand, wav_samples

_UNRECORDED = {"host", "content-length", "user-agent", "accept", "accept-encoding", "proxy-authorization"}


class Wire(Loopback):
    def __init__(self, monkeypatch):
        super().__init__()
        for name in list(os.environ):
            if name.lower().endswith("_proxy"):
                monkeypatch.delenv(name)
        monkeypatch.setenv("http_proxy", self.origin)
        self.services = {}
        """By host name."""
        self.requests = []

    def handle(self, method, path, headers, body):
        url = urlsplit(path)
        lines = [f"{name}: {value}" for name, value in headers.items() if name.lower() not in _UNRECORDED]
        text = "\n".join([f"{method} {path}", *sorted(lines), _without_media(body)])
        if boundary := headers.get_boundary():
            text = text.replace(boundary, "<boundary>")
        self.requests.append(text)
        return self.services[url.netloc].serve(method, path.partition(url.netloc)[2], headers, body)


class SpeechServer(Loopback):
    """Says everything with one sound, which is the content of a WAV file."""

    def __init__(self, sound):
        super().__init__()
        self.sound = sound

    def handle(self, method, path, headers, body):
        demand((method, path) == ("POST", "/v1/audio/speech") and json.loads(body)["input"], "nothing to say")
        return Raw(200, _Bytes(self.sound.decode("latin-1")), {"Content-Type": "audio/wav"})


class _Bytes(str):
    def encode(self):
        return super().encode("latin-1")


def _without_media(body):
    if (start := body.find(b"RIFF")) >= 0 and body[start + 8 : start + 12] == b"WAVE":
        end = start + 8 + int.from_bytes(body[start + 4 : start + 8], "little")
        return body[:start].decode() + _described(body[start:end]) + body[end:].decode()
    return re.sub(r'(?<=[",])[A-Za-z0-9+/]{200,}=*', lambda data: _described(base64.b64decode(data[0])), body.decode())


def _described(content):
    """A WAV file by its bytes. What an encoder made, by what it decodes to."""
    if content.startswith(b"RIFF"):
        return f"<wav of {len(wav_samples(content))} samples, {digest(content)}>"
    if content.startswith(b"fLaC"):
        return f"<flac of {digest(flac_samples(content).tobytes())}>"
    if content.startswith(b"\xff\xd8"):
        (frame,) = av.CodecContext.create("mjpeg", "r").decode(av.Packet(content))
        return f"<jpeg of {frame.width}x{frame.height}, shade {round(frame.to_ndarray(format='rgb24').mean() / 50)}>"
    times, pictures, track = open_mp4(content)
    shades = {round(time, 2): round(picture.mean() / 50) for time, picture in zip(times, pictures, strict=True)}
    sound = "no" if track is None else f"{round(len(track) / 16000)} s of"
    return f"<mp4 of {pictures[0].shape}, shades {shades}, {sound} sound>"
