"""Each remote back end gets every frame to its model at the right time, with sound only under `av`."""

import pytest
from support.dialects import DashScopeServer, OpenAIServer, VllmServer
from support.films import beep_start, flashes, write_film
from support.gemini_server import GeminiServer, refusal
from support.server import completion, error

from otoscope.media import mp4

ROW = {"id": "a", "video": "a.mp4", "question": "When?", "answer": "yes"}
SERVERS = {"openai": OpenAIServer, "vllm": VllmServer, "dashscope": DashScopeServer, "gemini": GeminiServer}
OMNI = ["openai:stand-in", "vllm:Qwen/Qwen2.5-Omni-7B", "dashscope:qwen3-omni-flash", "gemini:stand-in"]
DEAF_TO_TRACKS = ["vllm:stand-in", "dashscope:stand-in"]


@pytest.fixture
def run(project, serve):
    """Runs the suite against a new server of the model's dialect, and returns that server."""

    def run(model, conditions, *more, answer=lambda call: "yes", status=0):
        server = serve(answer, kind=SERVERS[model.partition(":")[0]])
        server.done = project.run(server, *more, model=model, conditions=conditions)
        assert server.done.status == status, server.done.err + server.done.out
        return server

    return run


def film(project, seconds, flash=None, **fields):
    write_film(project.folder / "a.mp4", seconds, flash=flash)
    project.write("suite.jsonl", [ROW | fields])


def viewings(server):
    return [call for call in server.calls if hasattr(call, "seen")]


def flash_times(call):
    return [call.seen.times[at] for at in flashes(call.seen.pictures)]


def heard(call):
    """The video's sound, which must reach the model once and not be sent where it is ignored."""
    assert call.seen.track is None or call.seen.hears_track
    (sound,) = call.audio if call.seen.track is None else [*call.audio, call.seen.track]
    return sound


@pytest.mark.parametrize("model", OMNI + DEAF_TO_TRACKS)
def test_every_frame_arrives_and_only_av_has_sound(project, run, model):
    film(project, 37, flash=35, asr_transcript=[{"start": 35, "end": 36, "text": "beep"}])
    calls = run(model, "video,av,video+asr").calls
    assert len(calls) == 3
    for call in calls:
        assert call.seen.times[:37] == list(range(37)) and flash_times(call) == [35]
    (sounding,) = [call for call in calls if call.audio or call.seen.track is not None]
    assert beep_start(heard(sounding)) == pytest.approx(35, abs=0.1) and "beep" not in sounding.text
    assert [row["outcome"] for row in project.rows()] == ["correct"] * 3


@pytest.mark.parametrize("model", OMNI + DEAF_TO_TRACKS)
def test_thinned_frames_keep_their_times_against_the_sound(project, run, model):
    film(project, 120, flash=90)
    (call,) = run(model, "av", "--max-frames", 32).calls
    assert len(call.seen.pictures) == 32 and flash_times(call) == pytest.approx([90], abs=0.1)
    assert beep_start(heard(call)) == pytest.approx(90, abs=0.1)
    assert project.rows()[0]["fps"] == pytest.approx(0.267, abs=0.001)


def test_images_in_a_window_carry_their_times_in_the_whole_video(project, run):
    film(project, 50, flash=45)
    calls = viewings(run("openai:stand-in", "av", "--max-audio-seconds", 30))
    assert len(calls) > 1 and [time for call in calls for time in flash_times(call)] == [45]


def test_a_held_last_frame_goes_on_in_time(project, run):
    write_film(project.folder / "a.mp4", 5, times=[0, 0.5, 1, 1.5])
    project.write("suite.jsonl", [ROW])
    assert run("openai:stand-in", "av").calls[0].seen.times[:5] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("model", OMNI[1:])
def test_a_video_is_encoded_once_for_all_its_questions(project, run, monkeypatch, model):
    film(project, 3)
    project.write("suite.jsonl", [ROW | {"id": f"q{n}", "question": f"When, {n}?"} for n in range(5)])
    encoded, encode = [], mp4._encode
    monkeypatch.setattr(mp4, "_encode", lambda video: encoded.append(1) or encode(video))
    assert len(run(model, "av").calls) == 5 and len(encoded) == 1


def test_vllm_answers_for_two_pictures_that_share_a_sound(project, run):
    film(project, 4)
    write_film(project.folder / "b.mp4", 4, flash=2, sound=False)
    project.write("suite.jsonl", [ROW, ROW | {"id": "b", "video": "b.mp4", "audio": "a.mp4"}])
    first, second = run(OMNI[1], "av").calls
    assert (heard(first) == heard(second)).all() and flash_times(first) != flash_times(second)


def test_beside_voice_samples_vllm_gets_the_sound_as_a_clip_and_says_so(project, run):
    film(project, 4, flash=2, clips=[{"label": "Voice 1", "start": 0, "end": 1}])
    (call,) = run(OMNI[1], "av").calls
    assert call.seen.track is None and beep_start(call.audio[1]) == pytest.approx(2, abs=0.1)
    assert "interleave" in project.rows()[0]["warnings"][0]


def test_llama_cpps_answer_about_a_video_file_is_not_scored(project, run):
    film(project, 2)
    reply = completion("yes")
    reply.headers["Server"] = "llama.cpp"
    run(OMNI[1], "av,audio", answer=lambda call: reply, status=3)
    seen, heard_only = project.results()["a", "av"], project.results()["a", "audio"]
    assert (seen["outcome"], heard_only["outcome"]) == ("error", "correct") and "openai:" in seen["reason"]


def test_dashscope_gets_a_long_video_in_windows_that_it_takes(project, run):
    film(project, 90, flash=85)
    calls = viewings(run("dashscope:qwen-omni-turbo", "av"))
    assert len(calls) == project.rows()[0]["windows"] > 2
    assert sum(len(heard(call)) for call in calls) / 16000 == pytest.approx(90, abs=0.5)
    (call,) = filter(flash_times, calls)
    assert flash_times(call) == pytest.approx([beep_start(heard(call))], abs=0.6)


@pytest.mark.parametrize(("seconds", "most"), [(1, 32), (120, 4), (40, 5)], ids=["too short", "too slow", "odd count"])
def test_dashscope_is_never_sent_too_few_frames_or_too_low_a_rate(project, run, seconds, most):
    film(project, seconds)
    calls = viewings(run("dashscope:qwen-omni-turbo" if most == 5 else OMNI[2], "av", "--max-frames", most))
    assert sum(len(heard(call)) for call in calls) / 16000 == pytest.approx(seconds, abs=0.5)


def test_a_video_past_dashscopes_inline_limit_is_shown_in_windows(project, run):
    film(project, 60)
    calls = viewings(run(OMNI[2], "av", "--inline-limit", 0.2))
    assert len(calls) > 1 and max(int(call.headers["Content-Length"]) for call in calls) <= 200_000
    assert sum(len(heard(call)) for call in calls) / 16000 == pytest.approx(60, abs=0.7)


def test_an_older_dashscope_model_is_not_sent_voice_samples_beside_a_video(project, run):
    film(project, 4, clips=[{"label": "Voice 1", "start": 0, "end": 1}])
    assert run(OMNI[2], "av", status=3).calls == [] and "voice samples" in project.rows()[0]["reason"]


def test_gemini_gets_a_large_video_as_one_upload_that_is_then_deleted(project, run):
    film(project, 6, flash=3)
    project.write("suite.jsonl", [ROW | {"id": f"q{n}", "question": f"When, {n}?"} for n in range(4)])
    server = run("gemini:stand-in", "av", "--inline-limit", 0.01)
    assert len(server.uploaded) == 1 and server.files == {}
    assert [(flash_times(call), round(beep_start(heard(call)))) for call in server.calls] == [([3], 3)] * 4
    assert {row["transport"] for row in project.rows()} == {"upload"}


@pytest.mark.parametrize(
    ("name", "processing"),
    [
        ("2.5-pro", None),
        ("3-flash-preview", None),
        ("3.1-pro", None),
        ("3.7-flash", "STATIC"),
        ("flash-latest", "STATIC"),
    ],
)
def test_a_gemini_that_could_skim_is_told_to_take_every_frame(project, run, name, processing):
    film(project, 2)
    (call,) = run(f"gemini:gemini-{name}", "video").calls
    assert call.body["contents"][0]["parts"][0].get("mediaProcessing") == processing


@pytest.mark.parametrize(
    "model",
    [
        "openai:gpt-audio-1.5",
        "openai:gpt-4o-mini-audio-preview",
        "openai:Qwen/Qwen2-Audio-7B-Instruct",
        "vllm:moonshotai/Kimi-Audio-7B-Instruct",
        "vllm:XiaomiMiMo/MiMo-Audio-7B-Instruct",
        "vllm:google/gemma-3n-E4B-it",
        "dashscope:qwen-audio-turbo",
    ],
)
def test_a_model_known_to_take_no_video_is_refused_before_any_call(project, run, model):
    film(project, 2)
    server = run(model, "av", status=2)
    assert server.calls == [] and "takes no video" in server.done.err


@pytest.mark.parametrize(
    ("scheme", "refused", "words"),
    [
        ("openai", error(400, "Invalid content type. image_url is only supported by certain models."), "image_url"),
        ("openai", error(404, "No endpoints found that support image input"), "image input"),
        ("openai", error(500, "image input is not supported - hint: provide the mmproj"), "mmproj"),
        ("openai", error(400, "At most 1 image(s) may be provided in one prompt."), "--max-frames"),
        ("vllm", error(400, "At most 0 video(s) may be provided in one prompt."), "0 video"),
        ("vllm", error(400, "Start the server with --trust-request-mm-kwargs"), "--trust-request-mm-kwargs"),
        ("vllm", error(500, "unsupported content[].type"), "unsupported"),
        ("dashscope", error(400, "Invalid video file.", "invalid_parameter_error"), "Invalid video"),
        ("gemini", refusal(400, "INVALID_ARGUMENT", "Image input modality is not enabled"), "not enabled"),
    ],
)
def test_a_server_that_takes_no_pictures_gives_an_error_at_once(project, run, scheme, refused, words):
    film(project, 2)
    server = run(f"{scheme}:stand-in", "video", answer=lambda call: refused, status=3)
    (row,) = project.rows()
    assert row["outcome"] == "error" and words in row["reason"] and len(server.calls) == 1
