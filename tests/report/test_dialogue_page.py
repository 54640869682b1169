"""A diagnosed dialogue in the report."""

from support.teller import NAME, dialogue_rows, teller, words

import otoscope


def diagnose(project, **more):
    project.write("suite.jsonl", dialogue_rows(project.folder, 2))
    teller.reset({"4191": "4192"})
    otoscope.diagnose("suite.jsonl", NAME, out="out", progress=False, **more)


def test_the_page_names_the_argument_plays_its_turn_and_shows_the_proof(project, visit):
    diagnose(project)
    page = visit()
    page.click(".item:has-text('d1') > summary .question")
    assert page.inner_text(".finding").startswith(
        "zip: heard 41921 for 41911; with that fixed, the tool call is correct. With the user's turn 2 as text"
    )
    assert words(1)[1] in page.inner_text(".spoken.broke")
    page.click(".proof .fields button")
    page.wait_for_function("() => document.querySelector('.spoken.broke audio').currentTime > 0")
    page.click("#example")
    assert words(0)[1] in page.inner_text(".spoken.broke")
    page.wait_for_function("() => document.querySelector('.spoken.broke audio').currentTime > 0")


def test_a_page_of_figures_quotes_no_value(project):
    diagnose(project, no_media=True)
    page = (project.folder / "out/report.html").read_text("utf-8")
    assert "Misheard" in page and "4192" not in page and "4191" not in page
