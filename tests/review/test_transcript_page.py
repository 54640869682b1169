"""Correcting a transcript by keyboard, in a real browser."""

import pytest
from review.client import lines
from review.test_review_page import chromium, expect, press, visit  # noqa: F401

from otoscope.suites.read import read_suite

TURNS = [
    {"speaker": "s1", "start": 0, "end": 0.5, "text": "<b>hello</b> there"},
    {"speaker": "s1", "start": 1, "end": 1.5, "text": "the code is tambourine", "doubtful": True},
    {"speaker": "s2", "start": 2, "end": 3, "text": "thanks bye", "doubtful": True},
]


def shows(page, *turns):
    expect(page.locator(".line b")).to_have_text([speaker for speaker, _ in turns])
    expect(page.locator(".line .words")).to_have_text([text for _, text in turns])
    expect(page.locator("#saved")).not_to_have_text("Saving…")


def enter(page, key, text, *keys):
    press(page, key, *keys)
    page.keyboard.type(text)
    press(page, "Enter")


def test_a_transcript_is_corrected_by_keyboard_across_two_tabs(project, rows, review, visit):  # noqa: F811
    suite = project.write("suite.jsonl", [rows[0] | {"transcript": None, "asr_transcript": TURNS}])
    client = review()
    client.vote("q1")
    page, other = visit(client), visit(client, refusal="409")
    hello, code = TURNS[0]["text"], "the code is tangerine"
    expect(page.locator(".line[aria-current]")).to_contain_text("tambourine")
    enter(page, "Enter", "ngerine", *["Backspace"] * 8)
    press(page, "2")
    shows(page, ("s1", hello), ("s2", code), ("s2", "thanks byedoubtful"))
    expect(page.locator(".line[aria-current]")).to_contain_text(code)
    press(page, "d", "y")
    expect(page.locator("#notice")).to_contain_text("No doubtful turn is left")
    press(page, "Enter", *["ArrowLeft"] * 3, "Shift+Enter")
    shows(page, ("s1", hello), ("s2", code), ("s2", "thanks"), ("s2", "bye"))
    enter(page, "s", "s1")
    shows(page, ("s1", hello), ("s2", code), ("s2", "thanks"), ("s1", "bye"))
    enter(page, "r", "agent")
    press(page, "ArrowUp", "m")
    shows(page, ("agent", hello), ("s2", code), ("s2", "thanks bye"))
    press(page, "Control+z")
    final = [("agent", hello), ("s2", code), ("s2", "thanks"), ("agent", "bye")]
    shows(page, *final)
    enter(page, "n", "um")
    expect(page.locator(".line[aria-current] .words")).to_have_text("um")
    press(page, "Delete")
    shows(page, *final)

    enter(other, "Enter", "!")
    expect(other.locator("#notice")).to_contain_text("changed elsewhere")
    shows(other, *final)
    expect(other.locator(".typing textarea")).to_have_value("the code is tambourine!")
    press(other, "Escape")

    press(page, "a")
    expect(page.locator("#state")).to_have_text("Checked by reviewer-1")
    expect(page.locator("#filter [value=all]")).to_have_text("All (2)")
    assert [(turn.speaker, turn.text) for turn in read_suite(suite).items[0].transcript.turns] == final
    press(page, "g")
    expect(page.locator("#outdated")).to_contain_text("A turn in its evidence was changed.")
    expect(page.locator("#outdated ins").first).to_have_text(code)
    press(page, "w")
    expect(page.locator(".line[aria-current]")).to_contain_text(code)
    assert lines(suite)["q1"]["tags"]["review"] == "unreviewed"


@pytest.mark.parametrize(
    ("keys", "chosen"), [(["ArrowDown"], "thanks bye"), (["Enter", *["ArrowLeft"] * 10, "Shift+Enter"], "tambourine")]
)
def test_playing_one_turn_does_not_run_on_and_move_the_selection(project, rows, review, visit, keys, chosen):  # noqa: F811
    last = {"speaker": "s1", "start": 3.2, "end": 4, "text": "bye"}
    project.write("suite.jsonl", [rows[0] | {"transcript": None, "asr_transcript": [*TURNS, last]}])
    client = review()
    client.vote("q1")
    page, held = visit(client), []
    page.goto("about:blank")
    # The turn counts as playing for as long as its sound is held back.
    page.route("**/sound", lambda route: held.append(route), times=1)
    with page.expect_request("**/sound"):
        page.goto(client.url)
    expect(page.locator("button.play")).to_contain_text("Play")
    press(page, "p", *keys)
    expect(page.locator(".line[aria-current] .words")).to_have_text(f"{chosen}doubtful")
    expect(page.locator("button.play")).to_contain_text("Pause")
    held[0].continue_()
    expect(page.locator("button.play")).to_contain_text("Play")
    expect(page.locator(".line[aria-current] .words")).to_have_text(f"{chosen}doubtful")
