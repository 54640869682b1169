"""A comparison's page in headless Chromium."""

from support.sound import tone, write_wav

import otoscope


def test_a_flipped_item_plays_and_keeps_its_address_on_a_phone(project, visit):
    write_wav(project.folder / "a.wav", tone(300, 3))
    row = {"audio": "a.wav", "answer": "yes", "evidence": {"audio": [[2, 3]]}, "tags": {"dimension": "knowledge"}}
    suite = project.write("suite.jsonl", [row | {"id": n, "question": f"Door {n}?"} for n in range(102)])
    for name, right in {"a": range(101), "b": [101]}.items():
        replies = project.write(
            "replies.jsonl", [{"id": n, "reply": "yes" if n in right else "no"} for n in range(102)]
        )
        otoscope.score(suite, replies, out=name, progress=False)
    otoscope.compare("a", "b", out="out")
    (project.folder / "out/comparison.html").rename(project.folder / "out/report.html")
    page = visit(width=390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.select_option("#group", label="audio: correct in b, wrong in a (1)")
    page.click(".change:visible summary")
    page.reload()
    assert page.locator(".change:visible dd").all_inner_texts() == ["yes", "no", "yes"]
    player = page.locator(".change:visible audio")
    assert player.evaluate("async (audio) => (await audio.play(), audio.currentTime)") >= 2
    page.go_back()
    page.go_back()
    page.wait_for_function("() => !document.querySelector('.change[hidden]')")
