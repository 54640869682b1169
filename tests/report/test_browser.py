"""The report in headless Chromium, opened from disk."""

import planted_faults
import pytest
from listeners import Listener
from support.calls import write_calls
from support.films import write_film
from support.sound import tone, write_encoded, write_wav

import otoscope

MEDIA = "document.querySelector('.listen [controls]')"
ROW = {"id": "a", "question": "Q", "answer": "yes"}


def ids(page):
    return [text.split()[-1] for text in page.locator(".item > summary small").all_inner_texts()]


def plays_past(page, seconds):
    page.wait_for_function(f"() => {MEDIA}.currentTime > {seconds} && !{MEDIA}.error")


def sought(page, click, stretches=1):
    """Where playing starts after `click`, however slow the machine."""
    page.evaluate(f"() => {{ window.at = []; {MEDIA}.onseeking = ({{ target }}) => at.push(target.currentTime) }}")
    click()
    page.wait_for_function(f"() => at.length >= {stretches}")
    return pytest.approx(page.evaluate("at")[:stretches], abs=0.2)


def found(page):
    return int(page.inner_text("#matching").split()[0])


def test_filters_count_what_the_results_hold(project, everything, visit):
    rows = project.rows()
    page = visit()
    assert found(page) == 60 and ids(page)[0] == "q36"
    page.select_option("#outcome", "wrong")
    assert found(page) == sum((row["condition"], row["outcome"]) == ("audio", "wrong") for row in rows) == 24
    page.click("svg [data-set=perception] text")
    assert ids(page) == [f"q{n}" for n in range(36, 54)] and page.locator(".detail").count() == 1
    page.select_option("#condition", "asr")
    page.select_option("#outcome", "wrong")
    page.select_option("#tag", label="logical_reasoning")
    assert ids(page) == ["q47", "q50", "q53"]
    page.fill("#search", "DOOR 50")
    assert ids(page) == ["q50"]

    pattern = everything["patterns"]["retracted_number"]
    page.click(".patterns [data-set=retracted_number]")
    assert found(page) == pattern["count"]
    page.select_option("#condition", "oracle")
    assert ids(page) == pattern["conditions"]["oracle"] == ["q54", "q56", "q58"]
    page.select_option("#set", "")
    page.fill("#search", "superseded")
    assert found(page) == sum((row["condition"], row["error_kind"]) == ("oracle", "superseded") for row in rows) == 3
    page.select_option("#condition", "")
    for words, number in (("nine thirty", 60), ("drawer", 60), ("I’ll", 60), ("understanding", 2), ("elephant", 0)):
        page.fill("#search", words)
        assert found(page) == number, words


def test_a_result_shows_its_basis_and_the_graders_words(project, serve, visit):
    rows = [{**ROW, "id": reply, "answer": "green", "reply": reply} for reply in ("green", "emerald", "jade")]
    server = serve(lambda call: "A shade of it.\nVerdict: correct" if "emerald" in call.text else "Hard to say")
    grader = "--grader", "openai:grader", "--grader-base-url", server.url
    project.otoscope("score", project.write("replies.jsonl", rows), "--out", "out", *grader)
    page = visit()
    for basis, only in (("rules", "green"), ("unsure", "jade"), ("grader", "emerald")):
        page.select_option("#basis", basis)
        assert ids(page) == [only]
    page.click(".item > summary")
    assert "decided by the grader" in page.inner_text(".result") and "A shade of it." in page.text_content(".result")


def test_the_address_keeps_the_filters_and_the_open_item(everything, visit):
    def state():
        opened = page.locator(".item[open] > summary small").all_inner_texts()
        return page.input_value("#set"), page.input_value("#search"), found(page), opened

    page = visit()
    start = page.url
    page.click(".chip[data-set=perception]")
    page.locator("#search").press_sequentially("door 4")
    page.locator(".item > summary").nth(1).click()
    page.click("nav [href='#tables']")
    last, link = ("perception", "door 4", 10, ["perception · q41"]), page.url
    page.reload()
    assert state() == last
    earlier = [last, ("perception", "door 4", 10, []), ("perception", "", 18, ["perception · q36"]), ("", "", 60, [])]
    for expected in earlier:
        page.go_back()
        assert state() == expected
    page.go_forward()
    assert state() == earlier[2]
    page.goto(link)
    assert state() == last and page.evaluate("document.querySelector('.item[open]').getBoundingClientRect().top") < 50
    page.goto(f"{start}#set=gone&page=99&item=gone")
    assert page.inner_text("#matching") == "60 of 60 items No item has the id gone." and len(ids(page)) == 20


@pytest.mark.parametrize("width", [1280, 360])
def test_one_click_plays_the_evidence_of_a_long_call_and_shows_both_transcripts(project, scored, visit, width):
    write_wav(project.folder / "a.wav", tone(300, 200))
    turns = [{"start": at, "end": at + 1, "speaker": "AB"[at % 2], "text": f"Room {at} is open."} for at in range(200)]
    heard = " ".join(turn["text"] for turn in turns[3:]).replace("150 is open", "150 is broken")
    row = {"audio": "a.wav", "transcript": turns, "asr_transcript": heard, "evidence": {"audio": [[150, 151]]}}
    scored([ROW | row], {"asr": {"a": "no"}})
    page = visit(width)
    page.click(".item .play")
    page.wait_for_function(f"() => {MEDIA}.currentTime >= 151 && {MEDIA}.paused")
    turn, box = page.locator(".turn.evidence"), page.locator(".words").bounding_box()
    assert turn.locator("p").all_inner_texts() == ["Room 150 is open.", "Room 150 is broken."]
    assert turn.locator("del, ins").all_inner_texts() == ["open", "broken"]
    assert 0 <= box["y"] < turn.bounding_box()["y"] < box["y"] + box["height"] <= 800

    assert page.locator(".ruler span").all_inner_texts() == ["2:10", "2:40", "3:10"]
    assert sought(page, page.locator(".span[title^='171.0']").click) == [171]
    page.wait_for_function("() => document.querySelector('.turn.now').dataset.start >= 171")
    assert page.locator(".turn.now").bounding_box()["y"] < page.locator(".words").bounding_box()["y"] + box["height"]
    page.uncheck(".zoom input")
    assert page.locator(".ruler span").all_inner_texts() == ["0:00", "1:40", "3:20"]
    assert sought(page, page.locator(".turn").nth(20).click) == [20]


def test_a_cause_opens_its_items_and_each_shows_its_proof(project, visit):
    """The suite has no evidence times, so the page shows those that the diagnosis found."""
    (folder := project.folder / "calls").mkdir()
    planted_faults.CURRENT[:] = [Listener(write_calls(folder), ("cut", "garbles"), seed=1, errors=0, hears=20)]
    run = otoscope.diagnose(folder / "no-times.jsonl", "python:planted_faults:ask", out="out", progress=False)
    page = visit()
    assert page.inner_text("main h3") == "Points lost to each cause"
    assert page.locator("#set optgroup").first.get_attribute("label") == "Causes"
    assert page.locator("#patterns, [value=perception], [data-set=perception]").count() == 0
    for cause in run.summary["causes"]:
        page.click(f"svg [data-set=cause-{cause['cause']}]")
        assert ids(page) == cause["items"]

    page.click(".chip[data-set=cause-cut_off]")
    assert page.locator(".side .mark").all_inner_texts() == ["wrong", "correct", "wrong"]
    assert page.inner_text(".worked .reply") == "borisville" and "borisville" in page.inner_text(".turn.evidence")
    page.evaluate(f"{MEDIA}.playbackRate = 4")
    first, second = sought(page, page.locator(".worked .play").click, stretches=2).expected
    assert 24 < first <= 26.2 and second < 0.5

    page.click(".chip[data-set=cause-misheard]")
    failed, worked, _ = (
        side.locator(".read ins, .read mark").all_inner_texts() for side in page.locator(".side").all()
    )
    assert (" ".join(failed), " ".join(worked)) == ("two six eleven", "one five nine")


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
        page.click(".listen .play")
        plays_past(page, 1.1)
        if "video" in row:
            page.wait_for_function(
                "() => { const v = document.querySelector('video'); return v.videoWidth && v.currentTime }"
            )


def test_changed_sound_is_heard_and_cited_times_are_on_the_original_clock(project, watcher, visit):
    write_wav(project.folder / "a.wav", tone(300, 8))
    project.write("suite.jsonl", [ROW | {"audio": "a.wav", "evidence": {"audio": [[4, 6]]}}])
    watcher.reset(lambda request: '{"answer": "yes", "audio_evidence": [[1, 3]]}')
    watcher.run("audio@speed:2", "--evidence")
    page = visit()
    page.click(".item > summary")
    assert [span.get_attribute("title")[:7] for span in page.locator(".span").all()] == ["4.0-6.0", "2.0-6.0"]
    assert "B.G. 50%, IoU 50%" in page.inner_text(".result")
    page.click(".changed .play")
    page.wait_for_function("() => document.querySelector('.changed audio').currentTime > 0.1")
    assert page.evaluate("document.querySelector('.changed audio').duration") == 4


def test_ten_thousand_results_are_rendered_a_page_at_a_time(project, scored, visit):
    story = "A long and winding story about a zebra. " * 20
    rows = [ROW | {"id": n, "question": f"Q{n}?", "cluster": n // 10, "transcript": story} for n in range(2500)]
    names = ("audio", "oracle", "oracle@plain", "blind")
    scored(rows, {name: {n: "yes" if n % (2 + at) else "no" for n in range(2500)} for at, name in enumerate(names)})
    text = (project.folder / "out/report.html").read_text("utf-8")
    assert text.count(story.strip()) == 1 and len(text) < 2_000_000
    page = visit()
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
    assert max(map(len, page.locator("td").all_text_contents())) < 200
    first = ids(page)
    page.click("#next")
    assert len({*first, *ids(page)}) == 40
    page.goto(f"{page.url}&item=2499")
    assert page.inner_text("#rows") == "2481–2500" and page.inner_text(".item[open] .question") == "Q2499?"
    page.fill("#search", "q2499? zebra")
    assert ids(page) == ["2499"] and page.is_hidden("#pager")
    page.click(".item > summary")
    assert page.locator(".result").count() == 4


@pytest.mark.parametrize("language", ["en", "zh"])
def test_on_a_phone_nothing_is_cut_or_too_small(project, everything, visit, language):
    project.otoscope("report", "out", "--lang", language)
    page = visit(width=360)
    page.click("#example")
    page.evaluate("document.querySelectorAll('.table').forEach(each => each.open = true)")
    boxes = "[...document.querySelectorAll('html, .scroll')]"
    assert page.evaluate(f"{boxes}.filter(each => each.scrollWidth > each.clientWidth).length") == 0
    texts = "[...document.querySelectorAll('svg text')]"
    assert page.evaluate(f"Math.min(...{texts}.map(text => 12 * text.getScreenCTM().a))") >= 12
    overprinted = f"""{texts}.map(text => [text.textContent, text.getBoundingClientRect()])
        .filter(([, a], at, all) => all.slice(0, at)
            .some(([, b]) => a.left < b.right && b.left < a.right && Math.abs(a.top - b.top) < 10))"""
    assert page.evaluate(overprinted) == []
