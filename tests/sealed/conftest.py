import http.client
import json
from urllib.parse import urlsplit

import pytest
from support.project import with_defaults
from support.sealed_server import Served
from support.watcher import NAME

from otoscope.report.progress import Progress
from otoscope.sealed.routes import Routes

PASSPHRASE = "four words of nonsense"


class Owner:
    """Seals and serves in the project's folder, and holds the latest token."""

    def __init__(self, project, monkeypatch):
        self.project, self._monkeypatch, self.servers = project, monkeypatch, []
        self.vault = project.folder / "sealed" / "suite.sealed"

    def seal(self, *more, share=0):
        return self.project.otoscope(
            "build", "seal", "suite.jsonl", *with_defaults(more, out="sealed", sample_share=share)
        )

    def open(self, out="opened"):
        return self.project.otoscope("build", "seal", "sealed", "--open", "--out", out)

    def issue(self, name="ada", cap=10):
        self.token = self.project.otoscope("serve", "sealed", "--issue", name, "--submissions", cap).out.strip()
        self._monkeypatch.setenv("OTOSCOPE_TOKEN", self.token)

    def serve(self):
        self.servers.append(Served(Routes(self.vault.parent, PASSPHRASE, Progress(shown=False))))
        self.url, self.paths = self.servers[-1].url, self.servers[-1].paths

    def publish(self, rows, *more, cap=10):
        self.project.write("suite.jsonl", rows)
        sealed = self.seal(*more)
        assert sealed.status == 0, sealed.err
        self.issue(cap=cap)
        self.serve()

    def run(self, *more, conditions="audio", out="out", url=None):
        named = ["--model", NAME, "--conditions", conditions, "--out", out]
        return self.project.otoscope("run", url or self.url, *named, *more)

    def call(self, route, body=None, *, token=None, url=None):
        """The status, and the body: parsed, if it is JSON."""
        connection = http.client.HTTPConnection(urlsplit(url or self.url).netloc)
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.token if token is None else token}"}
        connection.request("GET" if body is None else "POST", f"/v1/{route}", content, headers)
        answer = connection.getresponse()
        content = answer.read()
        connection.close()
        return answer.status, json.loads(content) if "json" in answer.headers["Content-Type"] else content

    def submission(self, answer=lambda question: "nothing", condition="audio"):
        paper = self.call("suite")[1]
        replies = {question["id"]: [{"text": answer(question)}] for question in paper["questions"]}
        return {"edition": paper["edition"], "condition": condition, "replies": replies}

    @property
    def left(self):
        return self.call("allowance")[1]["left"]


@pytest.fixture
def owner(project, monkeypatch):
    monkeypatch.setenv("OTOSCOPE_PASSPHRASE", PASSPHRASE)
    monkeypatch.delenv("OTOSCOPE_TOKEN", raising=False)
    monkeypatch.setattr("otoscope.sealed.vault.COST", 10)
    owner = Owner(project, monkeypatch)
    yield owner
    for server in owner.servers:
        server.close()


@pytest.fixture
def rows(project):
    """Makes `count` numbered questions on the pitch of a recording, `each` to a recording."""

    def make(count=20, each=4):
        tones = project.tone_rows(-(-count // each), 0.2)
        return [
            tones[at // each] | {"id": f"private-{at}", "question": f"Which pitch, asks number {at}?"}
            for at in range(count)
        ]

    return make
