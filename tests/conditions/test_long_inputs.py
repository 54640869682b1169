"""Nothing past a limit is cut: it is split, and answered from notes."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.server import completion, error
from support.sound import tone, write_wav

from otoscope.conditions.text_input import TextInput
from otoscope.core.transcript import Turn

TOO_LONG = error(400, "This model's maximum context length is 300 tokens", code="context_length_exceeded")


@pytest.fixture
def long_item(project):
    """100 s whose last second alone is loud, and a transcript whose last line alone holds the answer."""
    samples = np.concatenate([tone(200, 99) / 10, tone(200)])
    write_wav(project.folder / "long.wav", samples)
    turns = [{"start": n, "end": n + 1, "speaker": n % 2, "text": f"Line {n} says little."} for n in range(99)]
    turns.append({"start": 99, "end": 100, "speaker": 1, "text": "It is walnut."})
    project.write(
        "suite.jsonl", [{"id": "a", "audio": "long.wav", "question": "Word?", "answer": "walnut", "transcript": turns}]
    )
    return np.rint(samples * 32767)


def attentive(call):
    return "walnut" if "walnut" in call.text or any(clip.max() > 5000 for clip in call.audio) else "nothing"


def windows_sent(server):
    calls = [call for call in server.calls if call.audio]
    return sorted(calls, key=lambda call: int(re.search(r"Part (\d+)", call.text)[1]))


def test_every_sample_is_sent_in_windows_with_the_whole_recordings_times(project, serve, long_item):
    server = serve(attentive)
    done = project.run(server, "--max-audio-seconds", 30)
    calls = windows_sent(server)
    assert max(len(call.audio[0]) for call in calls) <= 30 * 16000
    assert np.array_equal(np.concatenate([call.audio[0] for call in calls]), long_item)
    assert "(00:00-" in calls[0].text and "-01:40)" in calls[-1].text
    (row,) = project.rows()
    assert (row["outcome"], row["windows"], row["flags"]) == ("correct", len(calls), ["windowed"])
    assert "-01:40): walnut" in row["prompt"] and "answered from notes" in done.out


def test_a_failed_window_fails_the_item_and_is_all_that_a_resume_repeats(project, serve, long_item):
    server = serve(lambda call: error(500) if "Part 2 " in call.text else attentive(call))
    assert project.run(server, "--max-audio-seconds", 30, "--retries", 0, "--revision", "1").status == 3
    assert all(call.audio for call in server.calls) and project.rows()[0]["outcome"] == "error"
    sent, server.answer = len(server.calls), attentive
    assert project.run(server, "--max-audio-seconds", 30, "--revision", "1").status == 0
    assert len(server.calls) == sent + 2 and project.rows()[0]["outcome"] == "correct"


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [(completion(None, refusal="No."), "refused"), (completion("<think>hm", "length"), "truncated")],
)
def test_an_item_is_not_answered_from_partial_notes(project, serve, long_item, reply, outcome):
    server = serve(lambda call: reply if "Part 2 " in call.text else attentive(call))
    project.run(server, "--max-audio-seconds", 30)
    assert project.rows()[0]["outcome"] == outcome and all(call.audio for call in server.calls)


def test_a_transcript_past_the_context_is_split_once_and_for_all(project, serve, long_item):
    server = serve(lambda call: TOO_LONG if len(call.text) > 1200 else attentive(call))
    assert project.run(server, conditions="oracle").status == 0
    read = " ".join(call.text for call in server.calls if len(call.text) <= 1200)
    assert sorted(map(int, re.findall(r"Line (\d+) says little\.", read))) == list(range(99))
    (row,), sent = project.rows(), len(server.calls)
    assert row["outcome"] == "correct" and row["windows"] > 2
    project.run(server, conditions="oracle")
    assert len(server.calls) == sent and project.rows() == [row]


def test_sound_that_a_server_refuses_as_too_long_is_split(project, serve, long_item):
    server = serve(lambda call: TOO_LONG if sum(map(len, call.audio)) > 40 * 16000 else attentive(call))
    project.run(server)
    assert project.rows()[0]["outcome"] == "correct" and project.rows()[0]["windows"] >= 3


def test_a_server_that_refuses_every_size_gives_an_error_soon_and_is_asked_again(project, serve, long_item):
    server = serve(lambda call: TOO_LONG)
    done = project.run(server, conditions="audio,oracle")
    assert done.status == 3 and "even in small windows" in done.out and len(server.calls) < 16
    server.answer = attentive
    project.run(server, conditions="audio,oracle")
    assert [(row["outcome"], row["windows"]) for row in project.rows()] == [("correct", 0)] * 2


def test_a_model_that_refuses_bare_text_still_answers_from_its_own_notes(project, serve, long_item):
    listener, reader = serve(attentive), serve(attentive)
    more = ["--max-audio-seconds", 30, "--text-model", "openai:reader", "--text-base-url", reader.url]
    project.run(listener, *more)
    assert all(call.audio for call in listener.calls) and reader.calls == []
    assert project.rows()[0]["outcome"] == "correct"


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.text("ab .?。，中", min_size=1, max_size=300), min_size=1, max_size=8), st.integers(2, 9))
def test_splitting_a_passage_keeps_every_character_with_its_speaker(texts, count):
    def spoken(*passages):
        return [(line.speaker, char) for each in passages for line in each.lines for char in line.text if char != " "]

    passage = TextInput("", tuple(Turn(text, str(number)) for number, text in enumerate(texts)))
    assert spoken(*passage.split(count)) == spoken(passage)


def test_an_item_is_not_answered_from_notes_that_are_all_empty(project, serve, long_item):
    server = serve(lambda call: "" if call.audio else "walnut")
    project.run(server, "--max-audio-seconds", 30)
    assert project.rows()[0]["outcome"] == "unreadable" and all(call.audio for call in server.calls)
