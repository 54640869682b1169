"""A strict stand-in for the `audio/transcriptions` endpoint."""

from email import message_from_bytes

from support.server import Call, Loopback, Raw, demand, wav_samples


class TranscriptionServer(Loopback):
    """`answer(call)` returns the transcript, or a `Raw` response. `call.body` has a list of values for each field."""

    fields = frozenset(
        {"model", "response_format", "language", "languages[]", "prompt", "hotwords", "timestamp_granularities[]"}
    )

    def __init__(self, answer):
        super().__init__()
        self.answer = answer
        self.calls = []
        self.limit = 25 * 2**20

    def handle(self, method, path, headers, body):
        demand((method, path) == ("POST", "/v1/audio/transcriptions"), f"no route {method} {path}")
        demand(headers["Content-Type"].startswith("multipart/form-data"), "not multipart")
        demand(len(body) <= self.limit, "the request is too large")
        call = Call({}, headers, [])
        for part in message_from_bytes(
            f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body
        ).get_payload():
            name, content = part.get_param("name", header="Content-Disposition"), part.get_payload(decode=True)
            if name == "file":
                demand(part.get_filename() == "audio.wav", "the file's name says too much or has no extension")
                call.parts.append(wav_samples(content))
            else:
                call.body.setdefault(name, []).append(content.decode())
        (model,), (form,) = call.body["model"], call.body["response_format"]
        demand(len(call.parts) == 1 and set(call.body) <= self.fields, "needs one file and known fields")
        demand(form == "json" or (form == "verbose_json" and "whisper" in model), "unsupported format")
        demand("timestamp_granularities[]" not in call.body or form == "verbose_json", "times need verbose_json")
        demand(("language" if model == "gpt-transcribe" else "languages[]") not in call.body, "wrong language field")
        self.calls.append(call)
        reply = self.answer(call)
        return reply if isinstance(reply, Raw) else Raw(200, {"text": reply})
