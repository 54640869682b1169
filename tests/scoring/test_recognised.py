import json

import pytest

from otoscope.core.span import Span
from otoscope.core.transcript import Transcript, Turn
from otoscope.scoring.text.recognised import as_spoken, read_recognised, words_of

TURNS = [
    {"Start": 1, "End": 2.5, "Speaker": 0, "Content": "It's late."},
    {"Start": 3, "End": 4, "Speaker": 1, "Content": "Go home."},
]


@pytest.mark.parametrize(
    "text",
    [
        "<|en|><|NEUTRAL|><|Speech|><|woitn|>It's late. Go home.",
        "<|startoftranscript|><|en|><|0.00|> It's late.<|2.50|><|3.00|> Go home.<|4.00|><|endoftext|>",
        "language English<asr_text>It's late. language English<asr_text>Go home.",
        "The original content of this audio is:'It's late. Go home.'",
        "Sure! Here's the transcription of the audio:\n\n\"It's late. Go home.\"",
        "**Transcript:** It's late. Go home.",
        "The speaker says, “It's late. Go home.”",
        "这段音频的原始内容是：“It's late. Go home.”",
        "<think>\nTwo sentences.\n</think>\n<transcription>It's late. Go home.</transcription>",
        "[00:01.000 --> 00:02.500] It's late.\n[00:03.000 --> 00:04.000] Go home.",
        "1\r\n00:00:01,000 --> 00:00:02,500\r\nIt's late.\n\n2\n00:00:03,000 --> 00:00:04,000\nGo home.",
        "[00:01] **Speaker 1:** It's late. [00:03] Speaker 2: Go home.",
        json.dumps(TURNS),
        f"assistant\n{json.dumps(TURNS)}<|im_end|>",
        f"Here it is:\n```json\n{json.dumps({'summary': 'A talk.', 'segments': TURNS}, indent=2)}\n```",
        "\n".join(map(json.dumps, TURNS)),
        str({"text": "It's late. Go home.", "language": "en"}),
        json.dumps({"results": [{"alternatives": [{"transcript": "It's late. Go home."}, {"transcript": "No."}]}]}),
    ],
)
def test_only_the_spoken_words_are_kept(text):
    assert words_of(text) == "It's late. Go home."
    assert as_spoken(Transcript(tuple(map(Turn, text.splitlines())))).words == "It's late. Go home."


@pytest.mark.parametrize(
    "text",
    [
        "The transcript is on your desk.",
        "Here is the plan: we leave at 4:30.",
        "The speaker says nothing new.",
        "language English is hard",
        "Hello. User: that is my name.",
        "录音是昨天的。",
    ],
)
def test_speech_that_looks_like_a_preamble_stays(text):
    assert words_of(text) == text


@pytest.mark.parametrize("text", ["[]", '{"text": ""}', "language None<asr_text>", "<|nospeech|>"])
def test_silence_has_no_words(text):
    assert words_of(text) == ""


def test_speakers_and_times_are_kept():
    turns = [Turn("It's late.", "0", Span(1, 2.5)), Turn("Go home.", "1", Span(3, 4))]
    assert read_recognised(json.dumps(TURNS)) == turns
