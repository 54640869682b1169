"""The report in headless Chromium, opened from disk."""

import pytest
from support.films import write_film
from support.sound import tone, write_encoded, write_wav

MEDIA = "document.querySelector('.detail [controls]')"
ROW = {"id": "a", "question": "Q", "answer": "yes"}


def ids(page):
    return [text.split()[-1] for text in page.locator(".item > summary small").all_inner_texts()]


def plays_past(page, seconds):
    page.wait_for_function(f"() => {MEDIA}.currentTime > {seconds} && !{MEDIA}.error")


def sought(page, click):
    """Where playing starts after `click`, however slow the machine."""
    page.evaluate(
        f"() => {{ window.at = null; {MEDIA}.onseeking = ({{ target }}) => window.at ??= target.currentTime }}"
    )
    click()
    page.wait_for_function("() => window.at !== null")
    return page.evaluate("window.at")


def test_filters_search_and_links_narrow_the_list(everything, visit):
    page = visit()
    assert page.inner_text("#matching") == "60 of 60 items" and ids(page)[0] == "q36"
    page.click(".chip[data-set=perception]")
    assert ids(page) == [f"q{n}" for n in range(36, 54)] and page.locator(".detail").count() == 1
    page.select_option("#condition", "asr")
    page.select_option("#outcome", "wrong")
    assert ids(page) == [f"q{n}" for n in range(45, 54)]
    page.select_option("#tag", label="logical_reasoning")
    assert ids(page) == ["q47", "q50", "q53"]
    page.fill("#search", "DOOR 50")
    assert ids(page) == ["q50"]
    page.click(".patterns [data-set=retracted_number]")
    assert page.inner_text("#matching") == f"{everything['patterns']['retracted_number']['count']} of 60 items"
    page.select_option("#set", "")
    for words, number in (("nine thirty", 60), ("drawer", 60), ("elephant", 0)):
        page.fill("#search", words)
        assert page.inner_text("#matching") == f"{number} of 60 items"


def test_a_result_shows_its_basis_and_the_graders_words(project, serve, visit):
    rows = [{**ROW, "id": reply, "answer": "green", "reply": reply} for reply in ("green", "emerald", "jade")]
    server = serve(lambda call: "A shade of it.\nVerdict: correct" if "emerald" in call.text else "Hard to say")
    grader = "--grader", "openai:grader", "--grader-base-url", server.url
    project.otoscope("score", project.write("replies.jsonl", rows), "--out", "out", *grader)
    page = visit()
    for basis, found in (("rules", "green"), ("unsure", "jade"), ("grader", "emerald")):
        page.select_option("#basis", basis)
        assert ids(page) == [found]
    page.click(".item > summary")
    assert "settled by the grader" in page.inner_text(".result") and "A shade of it." in page.text_content(".result")


def test_one_click_plays_an_example_and_the_timeline_seeks(everything, visit):
    page = visit()
    page.click("#example")
    plays_past(page, 0.1)
    assert "perception" in page.inner_text(".item[open] small")
    assert page.locator(".lane-name").all_inner_texts()[:4] == ["Ann", "Bo", "evidence", "cited: audio"]
    assert sought(page, page.locator(".speaker-1 .span").click) == pytest.approx(6, abs=0.2)
    track = page.locator(".track.evidence")
    spot = {"x": track.bounding_box()["width"] * 10 / 12, "y": 5}
    assert sought(page, lambda: track.click(position=spot)) == pytest.approx(10, abs=0.2)
    assert sought(page, page.locator(".turn").last.click) == pytest.approx(6, abs=0.2)
    assert sought(page, page.locator(".evidence .span").click) == pytest.approx(1, abs=0.2)
    page.wait_for_function(f"() => {MEDIA}.paused")
    assert 3 <= page.evaluate(f"{MEDIA}.currentTime") < 12
    assert (page.locator("del").all_inner_texts(), page.locator("ins").all_inner_texts()) == (["door"], ["drawer"])


def test_prompts_and_replies_are_shown_exactly_and_stay_text(project, watcher, visit):
    question = "</template></script><script>alert(1)</script> &amp;\n\n\n😀  你好?"
    reply = "<img src=x onerror=alert(2)>\r\n  <!-- &lt;"
    row = project.tone_rows(1)[0] | {"question": question, "tags": {"dimension": "<svg onload=alert(3)>"}}
    project.write("suite.jsonl", [row | {"transcript": "😀 <b> 我要三千块", "asr_transcript": "我要5000块"}])
    watcher.reset(lambda request: reply)
    watcher.run("audio,oracle,asr")
    prompts = [each["prompt"] for each in project.rows()]
    page = visit()
    page.click(".item > summary")
    assert page.locator(".result details pre").all_text_contents() == prompts
    assert page.locator(".reply").all_text_contents() == [reply] * 3
    assert page.locator("img, svg[onload]").count() == 0 and page.inner_text("del") == "三千"


def test_every_kind_of_recording_plays(project, scored, visit):
    for name, codec in (("a.flac", "flac"), ("a.mp3", "mp3"), ("a.opus", "libopus"), ("a.m4a", "aac")):
        write_encoded(project.folder / name, tone(300, 3, 48000), 48000, codec)
    write_encoded(project.folder / "law.wav", tone(300, 3, 8000), 8000, "pcm_mulaw")
    for name in ("a.mp4", "a.mkv"):
        write_film(project.folder / name, 3)
    files = [{"audio": name} for name in ("a.flac", "a.mp3", "a.opus", "a.m4a", "law.wav")]
    files += [{"video": "a.mp4"}, {"video": "a.mkv"}, {"video": "a.mp4", "audio": "a.flac"}]
    rows = [ROW | each | {"id": n, "evidence": {"audio": [[1, 2]]}} for n, each in enumerate(files)]
    scored(rows, {"audio": dict.fromkeys(range(len(rows)), "yes")})
    page = visit()
    for at, row in enumerate(rows):
        page.locator(".item > summary").nth(at).click()
        page.click(".evidence .span")
        plays_past(page, 1.1)
        if "video" in row:
            page.wait_for_function(
                "() => { const v = document.querySelector('video'); return v.videoWidth && v.currentTime }"
            )


def test_cited_times_under_another_speed_are_on_the_clock_of_the_player(project, watcher, visit):
    write_wav(project.folder / "a.wav", tone(300, 8))
    project.write("suite.jsonl", [ROW | {"audio": "a.wav", "evidence": {"audio": [[4, 6]]}}])
    watcher.reset(lambda request: '{"answer": "yes", "audio_evidence": [[1, 3]]}')
    watcher.run("audio@speed:2", "--evidence")
    page = visit()
    page.click(".item > summary")
    assert [span.get_attribute("title")[:7] for span in page.locator(".span").all()] == ["4.0-6.0", "2.0-6.0"]


def test_ten_thousand_results_are_rendered_a_page_at_a_time(project, scored, visit):
    story = "A long and winding story about a zebra. " * 20
    rows = [ROW | {"id": n, "question": f"Q{n}?", "cluster": n // 10, "transcript": story} for n in range(2500)]
    names = ("audio", "oracle", "oracle@plain", "blind")
    scored(rows, {name: {n: "yes" if n % (2 + at) else "no" for n in range(2500)} for at, name in enumerate(names)})
    text = (project.folder / "out/report.html").read_text("utf-8")
    assert text.count(story.strip()) == 1 and len(text) < 2_000_000
    page = visit()
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
    page.click("#more")
    assert len(ids(page)) == 40
    page.fill("#search", "q2499? zebra")
    assert ids(page) == ["2499"] and page.is_hidden("#more")
    page.click(".item > summary")
    assert page.locator(".result").count() == 4


@pytest.mark.parametrize("language", ["en", "zh"])
def test_nothing_is_wider_than_a_phone(project, everything, visit, language):
    project.otoscope("report", "out", "--lang", language)
    page = visit(width=360)
    page.click("#example")
    page.evaluate("document.querySelectorAll('.table').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
