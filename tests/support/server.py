"""A loopback HTTP server for tests, and on it a strict stand-in for chat completions."""

import base64
import io
import json
import re
import threading
import time
import wave
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


@dataclass
class Raw:
    """A response as it goes on the wire. `cut` breaks the connection after that many bytes of the body."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    cut: int | None = None


class Malformed(Exception):
    pass


def demand(condition, complaint):
    if not condition:
        raise Malformed(complaint)


def error(status, message="something went wrong", code=None, **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Raw(status, {"error": {"message": message, "type": code, "code": code}}, headers)


def completion(content, finish="stop", usage=None, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return Raw(200, {"choices": [choice], "usage": usage or {"prompt_tokens": 10, "completion_tokens": 2}})


@dataclass
class Calls:
    """What `answer` returns to call tools, on any chat stand-in: `Calls([("pay", {"amount": 5})])`.

    Arguments that are a string are sent as they are.
    """

    made: list
    text: str | None = None

    def in_openai_form(self):
        functions = ({"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)} for name, a in self.made)
        return [{"id": f"call_{at}", "type": "function", "function": each} for at, each in enumerate(functions)]


def check_function(name, schema):
    demand(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name), f"the name {name} does not match the pattern")
    demand(schema["type"] == "object" and "properties" in schema, "parameters must be the schema of an object")


def wav_samples(content):
    """The samples of a WAV file, which must be 16 kHz, mono, 16 bit and whole."""
    try:
        with wave.open(io.BytesIO(content)) as file:
            demand((file.getframerate(), file.getnchannels(), file.getsampwidth()) == (16000, 1, 2), "not 16k mono")
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
            demand(0 < len(samples) == file.getnframes(), "the WAV is empty or cut short")
            return samples
    except (wave.Error, EOFError) as fault:
        raise Malformed(f"not a WAV file: {fault}") from None


def from_base64(text):
    try:
        return base64.b64decode(text, validate=True)
    except ValueError:
        raise Malformed("not bare base64") from None


class Loopback:
    """Subclasses implement `handle(method, path, headers, body) -> Raw` and raise `Malformed` for a 400."""

    def __init__(self):
        self.rejected = []
        self.in_flight = self.most_in_flight = 0
        self._lock = threading.Lock()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.origin}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def serve(self, *request):
        with self._lock:
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            return self.handle(*request)
        except (Malformed, KeyError, TypeError, ValueError) as fault:
            self.rejected.append(repr(fault))
            return error(400, f"malformed request: {fault!r}")
        finally:
            with self._lock:
                self.in_flight -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, address):
        """Clients that a test kills leave broken pipes."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            self.close_connection = True
            return
        raw = self.server.owner.serve(self.command, self.path, self.headers, body)
        content = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **raw.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content[: raw.cut])
        self.close_connection = raw.cut is not None

    do_GET = do_POST = do_PUT = do_DELETE = respond

    def log_message(self, *_):
        pass


@dataclass
class Call:
    """One well-formed request, as the model behind the server would see it."""

    body: dict
    headers: object
    parts: list
    """Texts and arrays of samples, in order."""
    files: list = field(default_factory=list)
    at: float = field(default_factory=time.monotonic)
    turns: list = field(default_factory=list)
    """Each message's role (user, assistant or tool) and parts. A call among them is a pair of name and arguments."""
    tools: list = field(default_factory=list)
    """Their names."""

    @property
    def text(self):
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def audio(self):
        return [part for part in self.parts if not isinstance(part, str)]


class ChatServer(Loopback):
    """`answer(call)` returns the reply's text, `Calls`, or a `Raw` response."""

    fields = frozenset({"model", "messages", "modalities", "max_completion_tokens", "temperature"})
    tool_fields = frozenset({"tools"})

    def __init__(self, answer=lambda call: "yes"):
        super().__init__()
        self.answer = answer
        self.calls = []

    def handle(self, method, path, headers, body):
        demand((method, path) == ("POST", "/v1/chat/completions"), f"no route {method} {path}")
        demand(headers["Content-Type"] == "application/json", "not JSON")
        call = Call(json.loads(body), headers, [])
        self.check({name: value for name, value in call.body.items() if name not in self.tool_fields})
        self._read_tools(call)
        self._read_messages(call)
        self.calls.append(call)
        reply = self.habit(call) or self.answer(call)
        return reply if isinstance(reply, Raw) else self.complete(reply)

    def _read_tools(self, call):
        given = self.tool_fields & set(call.body)
        demand(not given or (given == self.tool_fields and call.body["tools"]), "tools are empty, or lack a setting")
        for tool in call.body.get("tools", ()):
            function = tool["function"]
            demand(tool["type"] == "function" and set(function) <= {"name", "description", "parameters"}, "bad tool")
            check_function(function["name"], function["parameters"])
            demand(function["name"] not in call.tools, "two tools have one name")
            call.tools.append(function["name"])

    def _read_messages(self, call):
        messages, unanswered = call.body["messages"], set()
        for message in messages[messages[0]["role"] == "system" :]:
            role, content, start = message["role"], message["content"], len(call.parts)
            own = {"user": set(), "assistant": {"tool_calls"}, "tool": {"tool_call_id"}}[role]
            demand(set(message) <= {"role", "content", *own}, "unknown fields in a message")
            demand(role == "user" or isinstance(content, str), "only the user's content may be parts")
            if role == "tool":
                unanswered.remove(message["tool_call_id"])
            else:
                demand(not unanswered, "each tool call must be followed by its result")
            for part in [{"type": "text", "text": content}] if isinstance(content, str) else content:
                call.parts.append(part["text"] if part["type"] == "text" else self.read_media(part, call))
            call.turns.append((role, call.parts[start:] if content else []))
            for made in message.get("tool_calls", ()):
                demand(made["type"] == "function" and made["id"] and made["id"] not in unanswered, "bad tool call")
                demand(re.fullmatch(r"[a-zA-Z0-9_-]+", made["function"]["name"]), "bad name in a tool call")
                unanswered.add(made["id"])
                call.turns[-1][1].append((made["function"]["name"], json.loads(made["function"]["arguments"])))
        demand(role != "assistant" and not unanswered, "the model has nothing to reply to")

    def check(self, body):
        demand(set(body) <= self.fields, f"unknown fields {set(body) - self.fields}")
        if re.match(r"gpt-[4-9](?!.*audio)|o\d", body["model"]):
            demand("modalities" not in body, "Unknown parameter: 'modalities'")
        else:
            demand(body["model"] and body["modalities"] == ["text"], "needs a model and text output")
        demand(not (re.match(r"gpt-[5-9]|o\d", body["model"]) and "temperature" in body), "takes no temperature")
        demand(type(body["max_completion_tokens"]) is int, "needs a token limit")

    def habit(self, call):
        """What OpenAI's audio models are reported to do before they listen."""
        if not call.body["model"].startswith("gpt-audio"):
            return None
        demand(call.audio, "This model requires that either input content or output modality contain audio")
        return None if isinstance(call.parts[0], str) else "I'm sorry, but I can't listen to audio."

    def read_media(self, part, call):
        demand(set(part) == {"type", "input_audio"} and part["type"] == "input_audio", "unknown part")
        demand(set(part["input_audio"]) == {"data", "format"} and part["input_audio"]["format"] == "wav", "bad audio")
        call.files.append(from_base64(part["input_audio"]["data"]))
        return wav_samples(call.files[-1])

    def complete(self, reply):
        if isinstance(reply, Calls):
            return completion(reply.text, "tool_calls", tool_calls=reply.in_openai_form())
        return completion(reply)
