"""A strict stand-in for Gemini's `generateContent` and Files API."""

import itertools
import json
import math
import re

from support.dialects import Seen, show
from support.films import open_mp4
from support.server import Call, Calls, Loopback, Raw, check_function, demand, from_base64, wav_samples


def generated(*parts, finish="STOP", **usage):
    """A part is a text or a whole object."""
    content = {"role": "model", "parts": [{"text": part} if isinstance(part, str) else part for part in parts]}
    candidate = {"content": content if parts else {"role": "model"}, "finishReason": finish}
    return Raw(200, {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "gemini-stand-in-001"})


def refusal(code, status, message, *details):
    return Raw(code, {"error": {"code": code, "status": status, "message": message, "details": list(details)}})


def _no_such_file(name):
    return refusal(
        403, "PERMISSION_DENIED", f"You do not have permission to access the File {name} or it may not exist"
    )


def _watch(content, fps):
    """The frame that is on screen at each step."""
    demand(0 < fps <= 24, "fps is out of range")
    times, pictures, track = open_mp4(content)
    steps = [at / fps for at in range(math.floor(times[-1] * fps + 0.01) + 1)]
    shown = [pictures[sum(time <= step + 0.001 for time in times) - 1] for step in steps]
    return Seen(steps, shown, track, hears_track=True)


class GeminiServer(Loopback):
    """`answer(call)` returns the reply's text, `Calls`, or a `Raw` response."""

    def __init__(self, answer=lambda call: "yes"):
        super().__init__()
        self.url = self.upload_origin = self.origin
        self.answer = answer
        self.calls, self.uploaded = [], []
        self.files = {}
        """The content of those that exist now, by name."""
        self.states = ["PROCESSING", "PROCESSING", "ACTIVE"]
        """What a file says each time that it is described; the last stays."""
        self.expiry = "2999-01-01T00:00:00.123456789Z"
        self.on_delete = None
        """A response in place of the deletion."""
        self._numbers, self._arriving, self._looks, self._types = itertools.count(), {}, {}, {}

    def handle(self, method, path, headers, body):
        demand("Authorization" not in headers, "the key goes in x-goog-api-key")
        if method == "POST" and re.fullmatch(r"/v1beta/models/[\w.-]+:generateContent", path):
            return self._generate(Call(json.loads(body), headers, []), path)
        if (method, path) == ("POST", "/upload/v1beta/files"):
            return self._start(headers, json.loads(body))
        if method == "POST" and path.startswith("/upload/v1beta/files?upload_id="):
            return self._receive(f"files/{path.rpartition('=')[2]}", headers, body)
        demand(method in ("GET", "DELETE") and path.startswith("/v1beta/files/"), f"no route {method} {path}")
        name = path.removeprefix("/v1beta/")
        if name not in self.files:
            return _no_such_file(name)
        if method == "GET":
            self._looks[name] += 1
            return Raw(200, self._describe(name))
        if not self.on_delete:
            del self.files[name]
        return self.on_delete or Raw(200, {})

    def _generate(self, call, path):
        demand(set(call.body) - {"systemInstruction", "tools"} == {"contents", "generationConfig"}, "unknown fields")
        sampling = set() if re.search(r"gemini-(3\.[6-9]|3\.5-flash-lite|.*latest)", path) else {"temperature"}
        demand(set(call.body["generationConfig"]) == {"maxOutputTokens", *sampling}, "unknown or ignored settings")
        for tool in call.body.get("tools", ()):
            demand(tool["functionDeclarations"], "a tool declares nothing")
            for function in tool["functionDeclarations"]:
                demand(set(function) <= {"name", "description", "parametersJsonSchema"}, "unknown fields in a tool")
                check_function(function["name"], function["parametersJsonSchema"])
                call.tools.append(function["name"])
        asked = []
        for message in call.body["contents"]:
            role, parts, start = (
                {"user": "user", "model": "assistant"}[message["role"]],
                message["parts"],
                len(call.parts),
            )
            demand(parts and {"text": ""} not in parts, "a content or a text is empty")
            results = [part["functionResponse"] for part in parts if "functionResponse" in part]
            demand([(each["id"], each["name"]) for each in results] == asked, "the responses do not match the calls")
            made = [part["functionCall"] for part in parts if "functionCall" in part]
            asked = [(each["id"], each["name"]) for each in made]
            if results:
                demand(role == "user" and len(results) == len(parts), "responses need a user's turn of their own")
                demand(all(isinstance(each["response"], dict) for each in results), "a response must be an object")
                call.parts += [json.dumps(each["response"]) for each in results]
                call.turns += [("tool", [part]) for part in call.parts[start:]]
                continue
            if made:
                demand(role == "assistant" and call.turns and call.turns[-1][0] != role, "a call must follow the user")
                demand(all(part["thoughtSignature"] for part in parts if "functionCall" in part), "no signature")
                demand(all(isinstance(each["args"], dict) for each in made), "args must be an object")
            if missing := self._read_parts(call, [part for part in parts if "functionCall" not in part]):
                return missing
            call.turns.append((role, [*call.parts[start:], *((each["name"], each["args"]) for each in made)]))
        demand(role == "user", "the model has nothing to reply to")
        self.calls.append(call)
        reply = self.answer(call)
        if isinstance(reply, Calls):
            made = ({"functionCall": {"name": name, "args": arguments}} for name, arguments in reply.made)
            return generated(*filter(None, [reply.text]), *made)
        return reply if isinstance(reply, Raw) else generated(reply)

    def _read_parts(self, call, parts):
        """Returns the refusal, if a file is missing."""
        for part in parts:
            ((kind, value),) = (each for each in part.items() if each[0] not in ("videoMetadata", "mediaProcessing"))
            if kind == "text":
                call.parts.append(value)
                continue
            demand(
                kind in ("inlineData", "fileData") and value["mimeType"] in ("audio/wav", "video/mp4"), "unknown part"
            )
            if kind == "inlineData":
                call.files.append(from_base64(value["data"]))
            else:
                name = value["fileUri"].removeprefix(f"{self.origin}/v1beta/")
                if not (content := self.files.get(name)):
                    return _no_such_file(name)
                demand(self._describe(name)["state"] == "ACTIVE", "the file is not ready")
                demand(self._types[name] == value["mimeType"], "the file was uploaded as another type")
                call.files.append(content)
            if value["mimeType"] == "video/mp4":
                call.parts.append(show(call, _watch(call.files[-1], part.get("videoMetadata", {}).get("fps", 1))))
            else:
                demand(len(part) == 1, "video settings on a clip")
                call.parts.append(wav_samples(call.files[-1]))
        return None

    def _start(self, headers, body):
        demand((headers["X-Goog-Upload-Protocol"], headers["X-Goog-Upload-Command"]) == ("resumable", "start"), "start")
        demand(set(body["file"]) <= {"mimeType", "sizeBytes"}, "the file has a name")
        demand("X-Goog-Upload-File-Name" not in headers, "the file has a name")
        number = next(self._numbers)
        self._types[f"files/{number}"] = headers["X-Goog-Upload-Header-Content-Type"]
        self._arriving[f"files/{number}"] = int(headers["X-Goog-Upload-Header-Content-Length"]), bytearray()
        return Raw(200, "", {"X-Goog-Upload-URL": f"{self.upload_origin}/upload/v1beta/files?upload_id={number}"})

    def _receive(self, name, headers, body):
        size, content = self._arriving[name]
        demand(int(headers["X-Goog-Upload-Offset"]) == len(content), "wrong offset")
        content += body
        if headers["X-Goog-Upload-Command"] == "upload":
            demand(len(body) % 2**23 == 0, "a chunk is a multiple of 8 MiB")
            return Raw(200, "", {"X-Goog-Upload-Status": "active"})
        demand(headers["X-Goog-Upload-Command"] == "upload, finalize" and len(content) == size, "not whole")
        self.files[name], self._looks[name] = bytes(content), 0
        self.uploaded.append(self.files[name])
        return Raw(200, {"file": self._describe(name)}, {"X-Goog-Upload-Status": "final"})

    def _describe(self, name):
        state = self.states[min(self._looks[name], len(self.states) - 1)]
        return {"name": name, "uri": f"{self.origin}/v1beta/{name}", "state": state, "expirationTime": self.expiry}
