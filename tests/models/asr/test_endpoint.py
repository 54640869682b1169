"""A server's transcription endpoint as the recogniser."""

import numpy as np
import pytest
from support.project import hears_pitch
from support.server import Raw, error
from support.sound import pitch, tone, write_wav
from support.transcription_server import TranscriptionServer

from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.models.asr.timed_text import aligned_turns, timed_turns


@pytest.fixture
def ears(serve):
    return serve(lambda call: f"the pitch is {pitch(call.audio[0])}", kind=TranscriptionServer)


@pytest.fixture
def reader(serve):
    return serve(hears_pitch)


@pytest.fixture
def run(project, ears, reader):
    def run(*more, asr="openai:whisper-1", conditions="asr", **named):
        return project.run(reader, "--asr", asr, "--asr-base-url", ears.url, *more, conditions=conditions, **named)

    return run


def stereo(project):
    project.tones(1)
    write_wav(project.folder / "clip0.wav", np.stack([tone(200, 8), tone(300, 8)]))


def timed(key, *pieces):
    return [{key: text, "start": start, "end": start + 0.4} for text, start in pieces]


@pytest.mark.parametrize("asr", ["openai:whisper-1", "openai:gpt-transcribe", "vllm:openai/whisper-large-v3"])
def test_the_asr_condition_reads_what_the_endpoint_wrote(project, ears, run, asr):
    project.tones(2)
    assert run(asr=asr).status == 0
    assert project.summary()["conditions"]["asr"]["outcomes"] == {"correct": 2}
    assert [call.body["response_format"] for call in ears.calls] == [["json"]] * 2


def test_the_endpoint_can_be_the_front_of_a_cascade(project, ears, reader):
    project.tones(2)
    done = project.run(reader, "--asr-base-url", ears.url, model="vllm:openai/whisper-large-v3+openai:reader")
    assert done.status == 0 and [row["outcome"] for row in project.rows()] == ["correct"] * 2
    assert not any(call.audio for call in reader.calls)


@pytest.mark.parametrize(("asr", "field"), [("openai:whisper-1", "language"), ("openai:gpt-transcribe", "languages[]")])
def test_language_and_hotwords_are_sent_and_other_ones_miss_the_cache(project, ears, run, asr, field):
    project.tones(1)
    run("--language", "zh", "--hotwords", "耳镜, Otoscope", asr=asr)
    assert (ears.calls[0].body[field], ears.calls[0].body["prompt"]) == (["zh"], ["耳镜, Otoscope"])
    run("--language", "zh", asr=asr, out="plain")
    assert len(ears.calls) == 2


@pytest.mark.parametrize("failure", [Raw(200, {}), Raw(200, {"text": None}), Raw(200, "the pitch"), error(503)])
def test_a_response_without_text_is_an_error_and_nothing_is_answered_from_it(project, ears, reader, run, failure):
    project.tones(1)
    ears.answer = lambda call: failure
    assert run("--retries", 1).status == 3
    assert project.rows()[0]["outcome"] == "error" and len(ears.calls) == 2 and reader.calls == []


def test_an_empty_text_is_a_transcript(project, ears, run):
    project.tones(1)
    ears.answer = lambda call: ""
    assert run().status == 0 and project.summary()["conditions"]["asr"]["wer"] == 1


def test_a_recording_over_the_limit_is_transcribed_in_parts(project, ears, run):
    project.tones(1, seconds=20)
    ears.limit = 300_000
    assert run("--inline-limit", 0.3).status == 0
    assert len(ears.calls) > 2 and sum(len(call.audio[0]) for call in ears.calls) == 20 * 16000


def test_a_transcript_that_stopped_at_the_token_limit_is_not_used(project, ears, reader, run):
    project.tones(1)
    ears.answer = lambda call: Raw(200, {"text": "the pitch", "usage": {"output_tokens": 2000}})
    assert run(asr="openai:gpt-4o-transcribe").status == 3 and reader.calls == []


@pytest.mark.parametrize(
    "times",
    [
        {"words": timed("word", ("Is", 0), ("it", 0.4), ("3", 0.8), ("50", 1.2), ("Thanks", 6))},
        {"words": None, "segments": timed("text", (" Is it $3.50?", 0), ("Thanks.", 6))},
        {"words": timed("word", ("Is", 0)), "segments": timed("text", (" Is it $3.50?", 0), (" Thanks.", 6))},
    ],
)
def test_channels_are_interleaved_by_time_with_their_spaces_and_signs(project, ears, reader, run, times):
    stereo(project)
    said = {200: {"text": "Is it $3.50? Thanks.", **times}, 300: {"text": "Yes.", "words": timed("word", ("Yes", 3))}}
    ears.answer = lambda call: Raw(200, said[pitch(call.audio[0])])
    assert run(conditions="asr@channels").status == 0
    places = [reader.calls[0].text.index(words) for words in ("Is it $3.50?", "Yes.", "Thanks.")]
    assert places == sorted(places)


def test_a_transcript_without_the_times_asked_for_is_kept_with_a_warning(project, reader, run):
    stereo(project)
    done = run(conditions="asr@channels")
    assert done.status == 0 and "no usable times" in done.out and "the pitch is 300" in reader.calls[0].text


def test_words_that_vllm_drops_from_a_timed_transcript_are_kept_in_their_place(project, ears, reader, run):
    stereo(project)
    segments = {200: timed("text", (" Hello there.", 0), (" Goodbye.", 6)), 300: timed("text", (" Yes.", 3))}
    whole = {200: "Hello, there. It is $3.50. Goodbye.", 300: "Yes. See you."}

    def transcribe(call):
        listed = segments[hertz := pitch(call.audio[0])]
        short = Raw(200, {"text": "".join(each["text"] for each in listed), "segments": listed})
        return whole[hertz] if call.body["response_format"] == ["json"] else short

    ears.answer = transcribe
    assert run(asr="vllm:openai/whisper-large-v3", conditions="asr@channels").status == 0
    said = ("Hello, there.", "It is $3.50.", "Yes.", "See you.", "Goodbye.")
    places = [reader.calls[0].text.index(words) for words in said]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("name", "field"),
    [("Voxtral-Mini-3B", None), ("GLM-ASR-Nano", None), ("Fun-ASR-Nano", "hotwords"), ("Qwen3-ASR-1.7B", "prompt")],
)
def test_hotwords_go_where_vllm_reads_them_or_the_report_says_that_it_does_not(project, ears, run, name, field):
    project.tones(1)
    done = run("--hotwords", "Maria", asr=f"vllm:{name}")
    assert [each for each, value in ears.calls[0].body.items() if value == ["Maria"]] == [field] * bool(field)
    assert ("--hotwords had no effect" in done.out) is (field is None)


def test_chinese_words_gain_no_spaces():
    turns = timed_turns("我要三张票，OK 吗？", [Turn(word) for word in ("我要", "三张票", "ok", "吗")])
    assert [turn.text for turn in turns] == ["我要", "三张票，", "OK", " 吗？"]
    aligned = aligned_turns("我要三张票，好吗？", [Turn("我要3张票", span=Span(1, 2))], 5)
    assert aligned == (Turn("我要三张票，", span=Span(1, 2)), Turn("好吗？", span=Span(2, 5)))
