"""What the server refuses, and what it serves."""

import pytest
from support.films import write_film

from otoscope.review.launch import listen


@pytest.fixture
def page(project, rows, review):
    project.write("suite.jsonl", rows)
    return review()


def test_it_listens_on_loopback():
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use_is_bad_usage(project):
    with listen(0) as listener:
        done = project.otoscope("review", ".", "--port", listener.getsockname()[1])
    assert done.status == 2 and "--port" in done.err


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example:8377"},
        {"Host": "localhost.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_other_origins_and_host_names_are_refused(page, headers):
    task = page.item("q1")
    paths = ["/", "/api/overview", f"/media/{task['media']}/sound"]
    assert {page.send("GET", path, **headers).status for path in paths} == {403}
    assert page.post(f"drafts/{task['key']}", {"revision": 0, "draft": {}}, **headers).status == 403


def test_only_json_is_taken(page):
    path = f"/api/tasks/{page.item('q1')['key']}"
    assert page.send("POST", path, "{}", Content_Type="text/plain").status == 415
    for body in ("[", "[]", '{"action": 3}', b"\xff"):
        assert page.send("POST", path, body, Content_Type="application/json", X_Session=page.session).status == 400


def test_only_the_suites_media_is_served_and_in_ranges(project, page):
    media = page.item("q1")["media"]
    part = page.send("GET", f"/media/{media}/sound", Range="bytes=100-199")
    assert (part.status, part.body) == (206, (project.folder / "call.wav").read_bytes()[100:200])
    assert part.headers["Cross-Origin-Resource-Policy"] == "same-origin" and "call" not in media
    for path in ("/suite.jsonl", "/media/call.wav/sound", f"/media/{media}/..%2Fsuite.jsonl", "/static/..%2Fserver.py"):
        assert page.send("GET", path).status == 404


def test_a_file_that_is_no_recording_is_not_served_because_a_row_names_it(project, rows, review):
    project.write("suite.jsonl", [rows[0] | {"audio": "suite.jsonl"}, rows[1] | {"video": "suite.jsonl"}])
    page = review()
    for task in page.tasks():
        assert {page.send("GET", f"/media/{task['media']}/{track}").status for track in ("sound", "picture")} == {400}


def test_a_video_that_browsers_do_not_play_is_converted(project, review):
    write_film(project.folder / "film.mkv", 2)
    project.write("suite.jsonl", [{"id": "v", "video": "film.mkv", "question": "When?", "answer": "now"}])
    page = review()
    assert page.send("GET", f"/media/{page.item('v')['media']}/picture").body[4:8] == b"ftyp"
