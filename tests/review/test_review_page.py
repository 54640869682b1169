"""The page, in a real browser."""

import re
import shutil
from importlib.resources import files
from urllib.parse import urlsplit

import pytest
from review.client import lines
from support.films import write_film
from support.sound import tone, write_wav

import otoscope
from otoscope.suites.set_aside import Why

api = pytest.importorskip("playwright.sync_api", reason="no playwright: install the extra dev")
expect = api.expect


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        pytest.skip("no chromium on PATH")
    expect.set_options(timeout=30_000)
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def visit(review, chromium):
    """The test fails on any console error but a refusal that it names."""
    faults, contexts = [], []

    def open_page(client, locale="en-GB", refusal="none"):
        contexts.append(chromium.new_context(locale=locale))
        page = contexts[-1].new_page()
        page.on("console", lambda said: said.type == "error" and refusal not in said.text and faults.append(said.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(client.url)
        expect(page.locator("#work .card").first).to_be_visible()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def hear(page):
    expect(page.locator("#heard")).to_be_visible()
    press(page, "p")
    expect(page.locator("#heard")).to_have_class("chip accepted")


def drag(page, start, end, lane="audio", seconds=4):
    # Found and measured in one step, since each redrawing replaces the lanes.
    measure = f"document.querySelector('.lane.{lane}')?.getBoundingClientRect().toJSON()"
    box = page.wait_for_function(f"() => {measure}").json_value()
    page.mouse.move(box["x"] + box["width"] * start / seconds, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * end / seconds, box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()


def test_items_are_accepted_edited_and_rejected_by_keyboard(project, rows, review, visit):
    markup = '<img src="x"> What is the code?'
    suite = project.write("suite.jsonl", [rows[0] | {"question": markup}, rows[1], rows[0] | {"id": "q3"}])
    page = visit(review(), refusal="403")
    press(page, "a")
    expect(page.locator("#notice")).to_contain_text("Listen first")
    expect(page.locator("nav a span").first).to_have_text(markup)
    hear(page)
    press(page, "a", "e", "Control+a")
    page.keyboard.type("a 是谁先挂断的？")
    press(page, "Escape", "a", "r")
    expect(page.locator("#notice")).to_contain_text("Nothing is left")
    assert [row["tags"]["review"] for row in lines(suite).values()] == ["accepted", "edited"]
    assert lines(suite)["q2"]["question"] == "a 是谁先挂断的？"
    press(page, "k", "?")
    expect(page.locator("#state")).to_have_text("edited")
    expect(page.locator("#help")).to_be_visible()


def test_what_lies_before_the_evidence_is_not_heard_when_it_is_played_before_it_loads(project, rows, review, visit):
    write_wav(project.folder / "other.wav", tone(400, 4))
    tags = {"set_aside": "similar words are said", "nearest": '"a tambourine" at 00:03-00:04', "by": "many words " * 50}
    late = {"id": "q2", "audio": "other.wav", "evidence": {"audio": [[3, 3.4]]}, "tags": tags}
    project.write("suite.jsonl", rows[:1])
    project.write("suite.set-aside.jsonl", [rows[0] | late])
    page, held = visit(client := review(), locale="zh-CN"), []
    page.set_viewport_size({"width": 1366, "height": 768})
    expect(page.locator("#heard")).to_be_visible()
    sound = f"**/{client.item('q2')['media']}/sound"
    page.route(sound, lambda route: held.append(route), times=1)
    with page.expect_request(sound):
        press(page, "g")
    expect(page.locator("#aside")).to_contain_text('录音中只有相近的说法最接近的话 00:03-00:04"a tambourine"')
    assert page.locator("[name=question]").bounding_box()["y"] - page.locator("#work").bounding_box()["y"] < 80
    press(page, "p")
    held[0].continue_()
    expect(page.locator("#heard")).to_have_class("chip accepted")
    assert client.get(f"media/{client.item('q2')['media']}")["heard"][0][0] == pytest.approx(3, abs=0.04)


def test_evidence_is_drawn_resized_moved_and_removed_and_a_reload_loses_none(project, rows, review, visit):
    suite = project.write("suite.jsonl", rows[:1])
    page = visit(review())
    drag(page, 1.5, 1.8)
    drag(page, 2.4, 2)
    drag(page, 2.2, 3.2)
    drag(page, 0.1, 0.5)
    press(page, "Delete")
    expect(page.locator("#saved")).to_contain_text("Draft kept")
    page.reload()
    expect(page.locator(".span")).to_have_count(2)
    hear(page)
    press(page, "a")
    first, second = lines(suite)["q1"]["evidence"]["audio"]
    assert first + second == pytest.approx([1, 1.8, 3, 3.4], abs=0.03)


def test_an_edit_undone_while_it_is_being_saved_stays_undone(project, rows, review, visit):
    project.write("suite.jsonl", rows[:1])
    page, held = visit(review()), []
    drag(page, 2, 2.4)
    expect(page.locator("#saved")).to_contain_text("Draft kept")
    page.route("**/drafts/*", lambda route: held.append(route), times=1)
    with page.expect_request("**/drafts/*"):
        drag(page, 0.1, 0.5)
    press(page, "Delete")
    held[0].continue_()
    expect(page.locator("#saved")).to_contain_text("Draft kept")
    page.reload()
    expect(page.locator(".span")).to_have_count(2)


def test_an_item_on_a_video_is_written_in_chinese(project, review, visit):
    (project.folder / "films").mkdir()
    write_film(project.folder / "films/门口.mp4", 2, flash=0.5)
    page = visit(review("films"), locale="zh-CN")
    expect(page.locator("#work h2")).to_have_text("新题目")
    page.wait_for_selector("video")
    drag(page, 0.5, 1, "video", seconds=2)
    press(page, "v", "0", "i", "ArrowRight", "o")
    hear(page)
    assert page.locator("video").evaluate("video => video.videoWidth") == 96
    press(page, "e")
    page.keyboard.type("哪边亮了？")
    for position, text in enumerate(["右边", "左边"]):
        page.locator("[name=option]").nth(position).fill(text)
    page.locator("[name=right]").nth(1).check()
    press(page, "Escape", "f")
    assert page.locator("video").bounding_box()["width"] > 800
    press(page, "Control+Enter")
    (item,) = otoscope.load_suite(project.folder / "films/suite.jsonl")
    assert (item.id, item.answer, item.options, item.video.name) == ("门口-q1", "左边", ("右边", "左边"), "门口.mp4")
    assert [item.evidence.video[0].end, item.evidence.audio[0].end] == pytest.approx([1, 2], abs=0.1)


def test_an_edit_that_comes_second_is_kept_beside_the_first(project, rows, review, visit):
    suite = project.write("suite.jsonl", rows[:1])
    page = visit(review(), refusal="409")
    hear(page)
    page.locator("[name=answer]").fill("mine")
    review(reviewer="reviewer-2").vote("q1", answer="theirs")
    press(page, "Control+Enter")
    expect(page.locator(".standing")).to_contain_text("theirs")
    expect(page.locator("[name=answer]")).to_have_value("mine")
    assert lines(suite)["q1"]["answer"] == "theirs"


def test_a_baseline_is_taken_and_spot_checked_by_keyboard(project, rows, review, visit):
    project.write("suite.jsonl", rows[:2])
    person = review(reviewer="reviewer-2", baseline=project.folder / "people")
    page = visit(person)
    expect(page.locator("#waveform")).to_be_visible()
    press(page, "Space")
    expect(page.locator(".time")).not_to_contain_text("0:00.0")
    page.keyboard.type("a small orange")
    press(page, "Enter", "2", "Enter")
    assert person.server.finish().summary["conditions"]["audio"]["accuracy"] == 0.5
    checker = review("people")
    page = visit(checker)
    page.get_by_role("button", name="Correct, satisfying").dblclick(delay=100)
    expect(page.locator("#progress")).to_have_text("1 left of 2")
    expect(page.locator(".span")).to_have_count(1)
    press(page, "2")
    audio = checker.server.finish().summary["conditions"]["audio"]
    assert (audio["accuracy"], audio["spot_check"]["satisfaction"]["value"]) == (1, 0.5)


def test_a_review_of_a_long_recording_goes_on_across_a_restart(project, rows, review, visit):
    write_wav(project.folder / "call.wav", tone(300, 120))
    turns = [{"start": at, "end": at + 2, "text": f"turn {at}"} for at in range(0, 120, 2)]
    late = rows[0] | {"transcript": turns, "evidence": {"audio": [[100, 100.3]]}}
    early = late | {"id": "q3", "evidence": {"audio": [[10, 10.3]]}}
    suite = project.write("suite.jsonl", [late, late | {"id": "q2", "question": "Who’s late?"}, early])
    client = review()
    page = visit(client, refusal="ERR_CONNECTION")
    expect(page.locator(".time")).to_contain_text("1:40.0")
    press(page, "t")
    expect(page.locator(".turn.cited")).to_be_in_viewport()
    hear(page)
    client.server.close()
    review(port=urlsplit(client.url).port)
    press(page, "a", "/")
    page.keyboard.type("who's")
    expect(page.locator("nav a:visible")).to_have_count(1)
    press(page, "Enter", "e")
    drag(page, 0.2, 0.6)
    page.keyboard.type("ar")
    expect(page.locator("[name=question]")).to_have_value(re.compile("ar"))
    expect(page.locator("nav a:visible")).to_contain_text("draft")
    press(page, "Escape", "Control+z")
    page.keyboard.type("hr")
    expect(page.locator("#notice")).to_contain_text("To type")
    page.locator("[name=end]").fill("1:40.25")
    press(page, "Control+Enter")
    assert lines(suite)["q2"]["evidence"] == {"audio": [[100, 100.25]]}
    expect(page.locator("#notice")).to_contain_text("Nothing that is listed is left")
    expect(page.locator("#work h2")).to_have_text("q2")
    page.locator("#search").fill("")
    press(page, "Escape", "Alt+ArrowDown")
    expect(page.locator("#work h2")).to_have_text("q3")
    expect(page.locator(".turn.cited")).to_have_text("0:10.0turn 10")
    expect(page.locator(".turn.cited")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#history del").first).to_have_text("Who’s late?")
    expect(page.locator("#history ins").first).to_have_text(lines(suite)["q2"]["question"])
    press(page, "Control+z")
    assert [row["tags"]["review"] for row in lines(suite).values()] == ["accepted", "unreviewed", "unreviewed"]


def test_a_call_and_a_form_are_given_in_a_baseline(project, agent_rows, review, visit):
    project.write("suite.jsonl", agent_rows[:2])
    person = review(baseline=project.folder / "people")
    page = visit(person)
    with page.expect_request("**/sound"):
        page.locator("#dialogue button").click()
    for task in person.tasks():
        person.listen(task["media"])
    page.get_by_role("button", name="Use").click()
    page.keyboard.type("5")
    press(page, "End", "ArrowLeft", "ArrowLeft", "A", "n", "n", "Enter", "A", "n", "n", "Enter", "5", "Enter")
    assert [row["outcome"] for row in person.server.finish().results] == ["correct", "correct"]


def test_every_message_has_a_chinese_wording():
    scripts = {each.name: each.read_text("utf-8") for each in (files("otoscope.review") / "static").iterdir()}
    used = {message for text in scripts.values() for message in re.findall(r'\bsay\("(.*?)"', text)}
    assert used | set(Why) <= set(re.findall(r'^  "(.*?)":', scripts["words.js"], re.M))


def test_a_silent_film_and_one_with_a_sound_file_of_its_own_both_play(project, rows, review, visit):
    write_film(project.folder / "film.mp4", 2, sound=False)
    silent = rows[1] | {"audio": None, "video": "film.mp4", "evidence": {"video": [[1, 1.4]]}}
    suite = project.write("suite.jsonl", [rows[0] | {"video": "film.mp4"}, silent])
    page = visit(review())
    for _ in range(2):
        hear(page)
        assert page.locator("video").evaluate("video => video.currentTime") > 0.9
        press(page, "a")
        page.wait_for_selector("#heard.check, #notice.good")
    assert [row["tags"]["review"] for row in lines(suite).values()] == ["accepted", "accepted"]
