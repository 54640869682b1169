"""A proxy carries an https connection without learning the credentials that are sent through it."""

import os
import socketserver
import threading

import pytest

SECRET = "not-for-the-proxy-0123456789"
ADDRESS = "https://service.test"


class _Refuser(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.seen.append(b"".join(iter(self.rfile.readline, b"\r\n")).decode())
        self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")


@pytest.fixture
def proxy(monkeypatch):
    """The heads of the requests that a loopback proxy was sent. It opens no tunnel, so no name is looked up."""
    with socketserver.TCPServer(("127.0.0.1", 0), _Refuser) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{server.server_address[1]}")
        yield server.seen
        server.shutdown()


@pytest.mark.parametrize(
    ("variable", "suite", "model"),
    [
        ("OPENAI_API_KEY", "suite.jsonl", "openai:stand-in"),
        ("OPENAI_API_KEY", "suite.jsonl", "openai:whisper-1+openai:stand-in"),
        ("VLLM_API_KEY", "suite.jsonl", "vllm:stand-in"),
        ("DASHSCOPE_API_KEY", "suite.jsonl", "dashscope:qwen3-omni-flash"),
        ("GEMINI_API_KEY", "suite.jsonl", "gemini:stand-in"),
        ("OTOSCOPE_TOKEN", ADDRESS, "vllm:stand-in"),
    ],
)
def test_a_proxy_is_not_shown_the_key(project, proxy, monkeypatch, variable, suite, model):
    project.tones(1)
    monkeypatch.setenv(variable, SECRET)
    flags = ["--base-url", ADDRESS, "--conditions", "audio", "--retries", 0, "--out", "out"]
    project.otoscope("run", suite, "--model", model, *flags)
    assert proxy and all(head.startswith("CONNECT service.test:443 ") for head in proxy)
    assert SECRET not in "".join(proxy)


@pytest.mark.parametrize("address", [f"https://ada:{SECRET}@service.test", f"{ADDRESS}/v1?api-key={SECRET}"])
def test_a_proxy_is_not_shown_a_secret_in_the_address(project, proxy, address):
    project.tones(1)
    flags = ["--base-url", address, "--conditions", "audio", "--retries", 0, "--out", "out"]
    project.otoscope("run", "suite.jsonl", "--model", "vllm:stand-in", *flags)
    assert proxy and all(head.startswith("CONNECT service.test:443 ") for head in proxy)
    assert SECRET not in "".join(proxy) and "authorization" not in "".join(proxy).lower()
