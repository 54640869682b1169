"""A key goes to its own server, and from there to nothing."""

import html
import json
from base64 import b64encode
from urllib.parse import quote, quote_plus

import pytest
from support.dialects import VllmServer
from support.server import error
from support.transcription_server import TranscriptionServer

from otoscope.models.http.endpoint import Endpoint

KEY = "Zm9v+YmFy/c2VjcmV0MTIz&=="
ONCE = quote(KEY, safe="")


@pytest.mark.parametrize(
    "echo",
    [
        *(KEY, ONCE, quote(KEY), quote(ONCE), ONCE.replace("%2B", "%2b"), html.escape(KEY), KEY.replace("+", " ")),
        *(quote_plus(KEY.replace("+", " ")), KEY.replace("/", "\\/").replace("=", "\\u003d")),
    ],
)
def test_a_key_is_struck_out_however_it_was_given_and_is_spelt(echo):
    given = [(f"http://host/v1?{name}={ONCE}", None) for name in ("api-key", "x")] + [("http://host/v1", KEY)]
    given += [(f"http://{ONCE}@host/v1", None), (f"http://ada:{ONCE}@host/v1", None)]
    for address, key in given:
        endpoint = Endpoint(address, key, {}, 1)
        assert endpoint.address == "http://host/v1" and endpoint.redact(f"<{echo}>") == "<[redacted]>"


def test_a_login_is_struck_out_as_its_header_and_a_version_stays_in_the_address():
    endpoint = Endpoint("http://ada:pw@host/v1?api-version=2025-04-01-preview", None, {}, 1)
    assert endpoint.address.endswith("?api-version=2025-04-01-preview")
    header = b64encode(b"ada:pw").decode()
    assert endpoint.redact(f"Basic {header}") == "Basic [redacted]"


def test_an_encoded_key_in_an_error_reaches_no_output(project, serve, monkeypatch):
    project.tones(1)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    done = project.run(serve(lambda call: error(400, f"bad request: {quote(call.headers['Authorization'], safe='')}")))
    written = b"".join(path.read_bytes() for path in (project.folder / "out").rglob("*") if path.is_file())
    assert "[redacted]" in done.out and b"c2VjcmV0" not in written + (done.out + done.err).encode()


def test_a_key_follows_no_model_to_the_address_of_another_back_end(project, serve, monkeypatch):
    project.tones(1)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ears = serve(lambda call: error(401, "no key"), kind=TranscriptionServer)
    done = project.run(ears, "--asr", "openai:whisper-1", model="vllm:stand-in", conditions="asr")
    assert "Authorization" not in ears.calls[0].headers and "--asr-base-url" in done.err
    named = ("--asr", "openai:whisper-1", "--asr-base-url", ears.url)
    project.run(serve(kind=VllmServer), *named, model="vllm:stand-in", conditions="asr", out="named")
    assert KEY in json.dumps(ears.calls[1].headers["Authorization"])
