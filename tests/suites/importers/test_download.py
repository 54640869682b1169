"""Downloads, from a stand-in for Hugging Face on the loopback interface."""

import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import constants

from otoscope import load_suite

from . import releases
from .releases import eva_record, eva_release, msu_file, msu_question, put

FIRST, SECOND = "1" * 40, "2" * 40
LARGE = 48 << 20


class Hub:
    def __init__(self):
        self.commits, self.refused, self.requests, self.fetched, self.tokens = {}, set(), [], [], set()
        self.main, self.sent = None, 0
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.http.hub = self
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()

    def push(self, commit, folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        self.commits[commit] = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
        self.main = commit

    def answer(self, method, path):
        """The status, the commit and the body."""
        self.requests.append(path)
        if commit := path.partition("/tree/")[2]:
            sizes = {name: len(content) for name, content in self.commits[commit].items()}
            tree = [{"type": "file", "path": name, "size": size, "oid": FIRST} for name, size in sizes.items()]
            return 200, commit, json.dumps(tree).encode()
        if path.startswith("/api/datasets/"):
            revision = path.partition("/revision/")[2] or "main"
            commit = self.main if revision == "main" else revision
            if commit not in self.commits:
                return 404, "", b"{}"
            files = [{"rfilename": name} for name in self.commits[commit]]
            return 200, commit, json.dumps({"id": "a/b", "sha": commit, "siblings": files}).encode()
        commit, _, name = path.partition("/resolve/")[2].partition("/")
        if name in self.refused or name not in self.commits.get(commit, ()):
            return 403, "", b"{}"
        if method == "GET":
            self.fetched.append(name)
        return 200, commit, self.commits[commit][name]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.hub.tokens.add(self.headers.get("Authorization"))
        status, commit, body = self.server.hub.answer(self.command, unquote(urlsplit(self.path).path))
        if status == 200 and (wanted := self.headers.get("Range")):
            first, last = map(int, wanted.removeprefix("bytes=").split("-"))
            status, body = 206, body[first : last + 1]
        self.send_response(status)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.server.hub.sent += len(body)
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        """Nothing."""


@pytest.fixture
def hub(monkeypatch, tmp_path):
    hub = Hub()
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    monkeypatch.setenv("HF_TOKEN", "stand-in")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    # The library reads its environment once, when it is imported.
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    look_up = socket.getaddrinfo

    def only_the_stand_in(host, port, *more, **options):
        assert (host, port) == ("127.0.0.1", hub.http.server_port), f"a request was about to go to {host}:{port}"
        return look_up(host, port, *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_the_stand_in)
    yield hub
    hub.http.shutdown()
    hub.http.server_close()


def download(project, *more, name="evaomni"):
    return project.otoscope("import", name, "--out", "suite.jsonl", *more)


def revision(project):
    return json.loads((project.folder / "suite.source.json").read_bytes())["revision"]


def test_only_the_needed_files_of_one_commit_are_fetched(project, hub, release):
    put(eva_release(release, [eva_record()]) / "rawvideo/007.mp4", "large")
    hub.push(FIRST, release)
    done = download(project)
    assert (done.status, FIRST in done.out, revision(project)) == (0, True, FIRST)
    assert sorted(hub.fetched) == ["resized_video/007.mp4", "test_file.json"]
    assert load_suite("suite.jsonl")[0].video.read_text() == "picture"


def test_a_tree_with_chinese_names_imports_through_the_links_of_the_cache(project, hub, release):
    for view in ("cn", "en"):
        msu_file(release, [msu_question()], view=view)
    put(release / "bench_en/prompts/task.txt", "unused")
    hub.push(FIRST, release)
    assert download(project, name="msu-bench").status == 0
    assert [(item.audio.read_text(), len(item.transcript.turns)) for item in load_suite("suite.jsonl")] == [
        ("sound", 2)
    ] * 2
    assert not any("prompts" in path for path in hub.requests)


def test_a_broken_download_resumes_at_its_commit_though_the_branch_has_moved(project, hub, release):
    hub.push(FIRST, eva_release(release, [eva_record()]))
    hub.commits[FIRST] = dict(sorted(hub.commits[FIRST].items(), reverse=True))
    hub.refused.add("resized_video/007.mp4")
    done = download(project)
    assert (done.status, "007.mp4" in done.err, "hf download" in done.err) == (2, True, True)
    assert not (project.folder / "suite.jsonl").exists()
    hub.refused.clear()
    hub.push(SECOND, eva_release(release, [eva_record(), eva_record(2)]))
    assert (download(project).status, revision(project)) == (0, FIRST)
    assert hub.fetched == ["test_file.json", "resized_video/007.mp4"]


def test_a_finished_download_needs_no_server(project, hub, release):
    hub.push(FIRST, eva_release(release, [eva_record()]))
    download(project)
    hub.requests.clear()
    assert (download(project).status, hub.requests) == (0, [])


def test_a_revision_overrides_the_pin(project, hub, release):
    hub.push(FIRST, eva_release(release, [eva_record()]))
    download(project)
    hub.push(SECOND, eva_release(release, [eva_record(), eva_record(2)]))
    assert "2 items" in download(project, "--revision", "main").out
    assert (revision(project), "1 item" in download(project, "--revision", FIRST).out) == (SECOND, True)
    done = download(project, "--revision", "v9")
    assert (done.status, "at v9" in done.err) == (2, True)


def test_a_mirror_is_used_and_is_not_sent_the_token(project, hub, release, monkeypatch):
    hub.push(FIRST, eva_release(release, [eva_record()]))
    monkeypatch.setenv("HF_ENDPOINT", f"{hub.url}/unused")
    assert download(project, "--mirror", f"{hub.url}/").status == 0
    assert (hub.tokens, any("unused" in path for path in hub.requests)) == ({None}, False)
    assert "is no address" in download(project, "--mirror", "mirror").err


def test_a_listing_that_leaves_the_data_set_is_refused(project, hub, release):
    hub.push(FIRST, eva_release(release, [eva_record()]))
    hub.commits[FIRST]["resized_video/../../escaped.mp4"] = b"x"
    done = download(project)
    assert (done.status, "lies outside" in done.err, hub.fetched) == (2, True, [])


@pytest.mark.parametrize("name", ["/subtitles.zip", "C:\\subtitles.zip", "..\\subtitles.zip"])
def test_a_listing_with_an_absolute_name_is_refused(project, hub, release, name):
    releases.worldsense_release(release)
    hub.push(FIRST, release)
    hub.commits[FIRST][name] = b"x"
    done = download(project, name="worldsense")
    assert (done.status, "lies outside" in done.err, hub.fetched) == (2, True, [])


@pytest.mark.parametrize(
    ("name", "build"),
    [
        ("mmau", releases.mmau_release),
        ("mmar", releases.mmar_release),
        ("mmsu", releases.mmsu_release),
        ("big-bench-audio", releases.big_bench_release),
        ("daily-omni", releases.daily_release),
        ("worldsense", releases.worldsense_release),
    ],
)
def test_each_benchmark_fetches_what_it_needs_and_no_more(project, hub, release, name, build):
    build(release)
    put(release / "audio/copy.wav", "unused")
    hub.push(FIRST, release)
    done = download(project, name=name)
    assert (done.status, "1 item imported, 0 left out, 0 warnings" in done.out) == (0, True), done.err
    assert set(hub.commits[FIRST]) - set(hub.fetched) == {"audio/copy.wav"}
    assert load_suite("suite.jsonl")[0].recording.is_relative_to(project.folder / "suite.media")


def test_a_limit_fetches_only_the_recordings_of_its_questions(project, hub, release):
    releases.air_release(release, [releases.air_record(number) for number in range(5)])
    hub.push(FIRST, release)
    done = download(project, "--limit", "2", name="air-bench-foundation")
    assert (done.status, "2 items imported, 0 left out" in done.out, revision(project)) == (0, True, FIRST)
    assert [name.rpartition("/")[2] for name in hub.fetched] == ["Foundation_meta.json", "clip0.wav", "clip1.wav"]
    assert "5 items" in download(project, name="air-bench-foundation").out
    assert len(hub.fetched) == 6
    assert "--limit must be 1 or more" in download(project, "--limit", "0").err


@pytest.fixture
def large_zip(hub, release):
    releases.worldsense_release(release)
    releases.put_archive(release / "videos_chunk_001.zip", {"videos/Vx.mp4": "picture", "videos/Vy.mp4": "x" * LARGE})
    hub.push(FIRST, release)


def test_a_limit_reads_only_its_part_of_a_zip_file(project, hub, large_zip):
    done = download(project, "--limit", "1", name="worldsense")
    assert (done.status, load_suite("suite.jsonl")[0].video.read_text()) == (0, "picture"), done.err
    assert hub.sent < LARGE / 8
    assert not list(project.folder.glob("suite.media/**/Vy.mp4"))


def test_a_zip_file_that_cannot_be_fetched_stops_a_limited_import(project, hub, release):
    releases.worldsense_release(release)
    hub.push(FIRST, release)
    hub.refused.add("videos_chunk_001.zip")
    done = download(project, "--limit", "1", name="worldsense")
    assert (done.status, "videos_chunk_001.zip of" in done.err, "resumes" in done.err) == (2, True, True)
