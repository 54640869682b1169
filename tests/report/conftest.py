import json
import shutil

import pytest
from support.sound import tone, write_wav

TURNS = [
    {"start": 0.5, "end": 3, "speaker": "Ann", "text": "The code is five, and the door is green."},
    {"start": 6, "end": 9, "speaker": "Bo", "text": "Thank you, I'll come at nine thirty."},
]


@pytest.fixture
def scored(project):
    """Scores `replies`, which are `{condition: {id: reply}}`, against the suite `rows`."""

    def score(rows, replies, *more):
        lines = [
            {"id": key, "condition": name, "reply": reply}
            for name, own in replies.items()
            for key, reply in own.items()
        ]
        suite, replies = project.write("suite.jsonl", rows), project.write("replies.jsonl", lines)
        done = project.otoscope("score", suite, replies, "--out", "out", *more)
        assert done.status in (0, 3), done.err
        return project.summary()

    return score


@pytest.fixture
def everything(project, scored):
    """A run of 60 items with the data of nearly every chart. Under each condition, the first few are right."""
    write_wav(project.folder / "a.wav", tone(300, 12))
    dimensions = ["acoustic_perception", "language_reference", "logical_reasoning"]
    rows = [
        {
            "id": f"q{n}",
            "audio": "a.wav",
            "cluster": f"c{n}",
            "question": f"Which colour is door {n}?",
            "answer": "green",
            "decoys": [{"text": "blue", "kind": "superseded"}, "red"],
            "transcript": TURNS,
            "asr_transcript": "the code is 5 and the drawer is green thank you I'll come at 9:30",
            "evidence": {"audio": [[1, 3]]},
            "pair": f"fact{n % 30}",
            "tags": {"dimension": dimensions[n % 3], "scheme": "speaker_index" if n < 30 else "time_index"},
        }
        for n in range(60)
    ]
    right = {"audio": 36, "oracle": 54, "asr": 45, "blind": 6, "audio@only-evidence": 48, "audio@no-evidence": 9}
    right |= {"audio@noise:10": 33, "audio@noise:0": 24, "audio@noise:-10": 9}

    def reply(n, count):
        return json.dumps({"answer": "green" if n < count else ["blue", "red"][n % 2], "audio_evidence": [[2, 5]]})

    return scored(rows, {name: {f"q{n}": reply(n, k) for n in range(60)} for name, k in right.items()}, "--evidence")


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        pytest.skip("no chromium on PATH")
    api = pytest.importorskip("playwright.sync_api", reason="no playwright: install the extra dev")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def visit(project, chromium):
    """Opens the report as a colleague would: zipped, and unpacked elsewhere with no originals in reach.

    The test fails on any console error, and on any request that leaves the folder.
    """
    faults, context = [], chromium.new_context(offline=True)

    def open_report(width=1280):
        archive = shutil.make_archive("sent", "zip", project.folder / "out")
        received = project.folder / "a colleague's 文件夹 #1"
        shutil.unpack_archive(archive, received)
        shutil.rmtree(project.folder / "out")
        for path in project.folder.glob("*.*"):
            path.unlink()
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((received / "report.html").as_uri())
        inside.append(page.url.removesuffix("report.html"))
        return page

    requests, inside = [], ["data:"]
    yield open_report
    context.close()
    assert faults + [url for url in requests if not url.startswith(tuple(inside))] == []
