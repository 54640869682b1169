"""The headline of a run in which the model did not hear."""

import pytest
from support.project import hears_pitch
from support.server import completion


def counting(tokens, answer):
    usage = {"prompt_tokens": 20, "prompt_tokens_details": {"audio_tokens": tokens}}
    return lambda call: completion(answer(call), usage=usage)


def mishears(call):
    return str(int(hears_pitch(call)) + 5) if call.audio else "nothing"


def from_the_question(call):
    return call.text.split()[-1]


@pytest.mark.parametrize(
    ("answer", "questions", "sign"),
    [
        (counting(0, from_the_question), 6, "no_audio_tokens"),
        (lambda call: "I cannot hear any audio.", 6, "same_reply"),
        (lambda call: "200", 1, "same_reply"),
        (from_the_question, 2, "same_reply"),
        (from_the_question, 6, "same_as_blind"),
        (mishears, 1, None),
        (counting(25, mishears), 6, None),
        (counting(0, lambda call: hears_pitch(call).replace("200", "nothing")), 6, None),
        (lambda call: completion("Let me", "length"), 1, None),
    ],
)
def test_the_headline_says_that_the_model_did_not_hear(project, serve, answer, questions, sign):
    rows = project.tone_rows(6)
    project.write("suite.jsonl", [row | {"question": f"Pitch? #{at % questions}"} for at, row in enumerate(rows)])
    done = project.run(serve(answer), conditions="audio,blind")
    assert project.summary().get("did_not_hear", {}).get("sign") == sign
    for text in (done.out, (project.folder / "out/report.html").read_text("utf-8")):
        assert ("did not hear the recordings" in text and "otoscope diagnose" in text) is bool(sign)


def test_recordings_that_only_some_requests_lose_are_counted(project, serve):
    project.tones(3)
    done = project.run(serve(lambda call: counting(25 * (hears_pitch(call) != "200"), hears_pitch)(call)))
    assert "no audio tokens for 1 of the replies" in done.out and "did_not_hear" not in project.summary()
