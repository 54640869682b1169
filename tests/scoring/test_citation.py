import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otoscope.core.span import Span
from otoscope.scoring.text.citation import read_citation
from otoscope.scoring.text.markup import unwrap


def read(text, *arguments, **options):
    """The answer as the scorer sees it, the audio and video intervals, and the count of bad ones."""
    citation = read_citation(text, *arguments, **options)
    audio, video = (
        [(span.start, span.end) for span in spans] for spans in (citation.evidence.audio, citation.evidence.video)
    )
    return unwrap(citation.answer).text.strip(" .。,，"), audio, video, citation.bad


@pytest.mark.parametrize(
    "time", ["02:05,250", "00:02:05.250", "125.25s", "2分5.25秒", "2m5.25s", "125250 ms", "2:05.25"]
)
@pytest.mark.parametrize(
    "form",
    [
        "B\nAudio: {} - 200s",
        "B [{}, 03:20]",
        "B, from {} to 03:20",
        '{{"answer": "B", "audio_evidence": [{{"time": "[{},03:20]"}}]}}',
        '{{"answer": "B", "audio_evidence": [{{"start": "{}", "end": 200}}]}}',
    ],
)
def test_every_spelling_of_a_time_has_one_value(time, form):
    assert read(form.format(time)) == ("B", [(125.25, 200)], [], 0)


@pytest.mark.parametrize(
    "text",
    [
        '{"answer": "B", "audio_evidence": [{"time": "[00:04,00:08]"}],"visual_evidence":[{"time": "[00:05,00:09]"}]}',
        '```json\n{"video_evidence": [[5, 9]], "audio_evidence": [[4.0, 8.0]], "answer": "B"}\n```',
        '{"answer": "B", "evidence": {"audio": [{"start": 4, "end": 8}], "visual": ["00:05-00:09"]}}',
        "{'answer': 'B', 'audio_evidence': ['00:04', '00:08'], 'visual_evidence': '5s-9s',}",
        '{"answer": "B", "audio_evidence": [{"time": "00:04,00:08"}, "visual_evidence": [5, 9]}',
        '{"answer":"B","evidence":[{"type":"audio","start":4,"end":8},{"time":"5-9","modality":"video"}]}',
        '{"answer":"B","audio_evidence":[{"time":"[00:04,00:08]","description":"video: 0:20-0:30"}],"visual":[[5,9]]}',
        '{"answer":"B","why":"nothing at 00:20-00:30","audio_evidence":[[4,8]],"visual_evidence":[[5,9]]}',
        json.dumps(
            {"answer": "B", "audio_evidence": [[4, 8]], "visual_evidence": [{"start_time": 5, "end_time": 9}]}, indent=4
        ),
        "B\nAudio: 00:04-00:08\nVideo: 00:05-00:09",
        "B. Audio: 4-8; Visual: 5-9.",
        "B\r\nAudio:\r\n- 4-8\r\nVideo: 5-9\r\n",
        "B. The audio, from 00:04 to 00:08. The video, at 00:05-00:09.",
        "<answer>B</answer><audio>00:04-00:08</audio><video>5-9</video>",
        '{"answer": "B", "evidence": "Audio: 00:04-00:08; Video: 00:05-00:09"}',
        '{"answer": "B", "audio": [{"end": 8, "start": 4}], "video": [{"start": 5, "text": "a lift", "end": 9}]}',
        "**Audio evidence:** 4.0–8.0 seconds\n**Visual evidence:** from 5 s to 9 s\nB",
        "B\nAudio:\n- 00:04 --> 00:08\n\nVideo:\n- [00:05, 00:09]",
        "B\nEvidence: 00:04-00:08 (audio), 00:05-00:09 (video)",
        "B (audio 00:04-00:08, video 00:05-00:09)",
        "B\n音频证据：4秒到8秒\n画面证据：00:05至00:09",
        "B。音频：第4~8秒；视频：5～9秒",
        "<think>Audio: 00:30-00:40?</think>B\nAudio: between 4 and 8 seconds\nVideo: (5, 9)",
    ],
)
def test_labels_decide_the_modality(text):
    assert read(text) == ("B", [(4, 8)], [(5, 9)], 0)


def test_intervals_without_a_label_go_to_the_default():
    assert read("B (00:04-00:08)", default="video") == ("B", [], [(4, 8)], 0)
    assert read("B\nEvidence: 4-8, 10-12", default="both") == ("B", [(4, 8), (10, 12)], [(4, 8), (10, 12)], 0)
    assert read("B at 00:04-00:08\nVideo: 00:05-00:09", default="both") == ("B", [(4, 8)], [(5, 9)], 0)
    assert read("B\nAudio: 00:04-00:08\nVideo: none", default="both") == ("B", [(4, 8)], [], 0)


@pytest.mark.parametrize(
    "answer",
    [
        "9:30 am",
        "9:30",
        "135",
        "3-5",
        "3 to 5 minutes",
        "9:30-10:30 am",
        "9:30 to 10:30",
        "555-1234",
        "45 seconds",
        "三千",
    ],
)
@pytest.mark.parametrize(
    "form",
    ["{}\nAudio: 00:04-00:08", '{{"answer": "{}", "audio_evidence": [[4, 8]]}}', "Audio: 00:04-00:08\nAnswer: {}"],
)
def test_an_answer_that_is_a_time_or_a_range_survives(answer, form):
    found, *rest = read(form.format(answer))
    assert (found.removeprefix("Answer: "), *rest) == (answer, [(4, 8)], [], 0)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("135 [00:04,00:08]", "135"),
        ("9:30 am (00:04-00:08)", "9:30 am"),
        ("Audio: 00:04-00:08\n9:30", "9:30"),
        ("Audio: 00:04-00:08\n3-5", "3-5"),
        ("Five, from 4 s to 8 s.\nAudio: 00:04-00:08", "Five"),
        ("It opens from 9:30 to 10:30.\nAudio: 00:04-00:08", "It opens from 9:30 to 10:30"),
        ("According to the audio: 9:30 [4, 8]", "According to the audio: 9:30"),
        ("Evidence: 00:04-00:08. He wants 3-5 tickets", "He wants 3-5 tickets"),
    ],
)
def test_the_numbers_of_an_interval_leave_the_answer_and_no_others_do(text, answer):
    assert read(text) == (answer, [(4, 8)], [], 0)


@pytest.mark.parametrize(
    "entry",
    [
        "[40, 30]",
        "[5, 5]",
        "[-1, 2]",
        "[1, 2, 3]",
        "[1, null]",
        '"00:20"',
        '{"time": "[mm:ss,mm:ss]"}',
        '{"time": "[00:75,00:80]"}',
        '{"time": ""}',
        '{"start": 4}',
        '{"start": "soon", "end": "later"}',
    ],
)
def test_a_bad_interval_in_json_costs_only_itself(entry):
    assert read(f'{{"audio_evidence": [{entry}, [4, 8]], "answer": "B"}}') == ("B", [(4, 8)], [], 1)


@pytest.mark.parametrize("entry", ["00:40-00:30", "00:20", "00:75-00:80", "mm:ss-mm:ss", "[00:20,?]", "20s", "[-1, 2]"])
def test_a_bad_interval_in_prose_costs_only_itself(entry):
    assert read(f"B\nAudio: {entry}, 00:04-00:08") == ("B", [(4, 8)], [], 1)


@pytest.mark.parametrize(
    "text",
    [
        '{"answer": "B", "audio_evidence": [{"time": "[00:04,00:08]"}, {"time": "[00:10,00:1',
        '{"answer": "B", "audio_evidence": [[4, 8], [1, 2',
        '{"answer": "B", "audio_evidence": [{"start": 4, "end": 8}, {"start": 1, "end": 2',
        "B\nAudio: 00:04-00:08, 00:10-00:1",
    ],
)
def test_an_interval_that_was_cut_off_is_not_guessed(text):
    assert read(text) == ("B", [(4, 8)], [], 1)


@pytest.mark.parametrize(
    "shape",
    [
        "It starts at 12.0 seconds and ends at 18.5 seconds.", "It starts at about 12 s. It stops near 18.5 s.",
        "It begins at 0:12 and lasts until 0:18.5", "It starts at 12 seconds and lasts 6.5 seconds", "12.0-18.5",
        "**Start time:** 12.0 seconds\n**End time:** 18.5 seconds", "- Start: 12\n- End: 18.5", "(12, 18.5)",
        "from the 12-second mark to the 18.5-second mark", "从12秒开始，到18.5秒结束。", "在12秒和18.5秒之间",
        "<glue>[(12.0, 18.5)]</glue>", "[(12, 18.5)]", "<time>12 - 18.5</time>", "<start>12</start><end>18.5</end>",
        "<|12.00|>a bark<|18.50|>", "<12.0><18.5>", "<12 seconds> - <18.5 seconds>", "[00:12] - [00:18.5]",
        "**00:12** to **00:18.5**", "[12.0 - 18.5]", "{12, 18.5}", '{"onset": 12, "offset": 18.5}',
        '{"evidence": [{"start": 12, "duration": 6.5}]}', '{"evidence": [{"start_ms": 12000, "end_ms": 18500}]}',
    ],
)  # fmt: skip
def test_an_interval_is_read_in_each_usual_shape(shape):
    answer, *cited = read(f"B.\n{shape}")
    assert (answer[0], *cited) == ("B", [(12, 18.5)], [], 0)


def test_a_described_interval_keeps_its_label_and_its_neighbours():
    text = "B.\nAudio: starts at 4 and ends at 8\nVideo: starts at 5 and ends at 9"
    assert read(text)[1:] == ([(4, 8)], [(5, 9)], 0)
    assert read("<answer>B</answer><glue>[(4, 8), (10, 12)]</glue>") == ("B", [(4, 8), (10, 12)], [], 0)


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("It starts at 9 and ends at 11", []),
        ("It went from 1.5 to 2.5 million", []),
        ("It starts at 9:30 am and ends at 10:30 am", []),
        ("It starts at 4 seconds and ends at 8 seconds. It is loud", [(4, 8)]),
    ],
)
def test_an_answer_that_describes_a_range_stays_whole(text, cited):
    assert read(text) == (text, cited, [], 0)


def test_citing_nothing_is_no_fault():
    assert read('{"answer": "B", "audio_evidence": [], "visual_evidence": null}') == ("B", [], [], 0)
    assert read("B") == ("B", [], [], 0)


def test_an_interval_past_the_end_is_counted_and_clipped_or_dropped():
    assert read("B\nAudio: [40, 30], [50, 500], [300, 310]", 200) == ("B", [(50, 200)], [], 3)


def test_rounding_up_the_end_is_no_fault():
    assert read("B\nAudio: 00:11-00:13", 12.4) == ("B", [(11, 13)], [], 0)


@pytest.mark.parametrize(
    "loop", ["1", "[", " ", "\n", "1:", '"audio": [', "Audio: 1-2\n", "00:04-00:08 ", '"', "answer: "]
)
def test_a_reply_stuck_in_a_loop_is_still_read(loop):
    assert Span(20, 30) in read_citation("Audio: 20-30; " + loop * (100_000 // len(loop))).evidence.audio


PIECES = [
    "Audio",
    "video",
    '"audio"',
    "evidence",
    "answer",
    ":",
    " ",
    "\n",
    *'[]{}(),"-.',
    "00:04",
    "8",
    "s",
    "分",
    "start",
    "end",
]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_whatever_is_cited_lies_in_the_recording(text):
    evidence = read_citation(text, 6, default="both").evidence
    assert all(0 <= span.start < span.end <= 7 for span in (*evidence.audio, *evidence.video))
