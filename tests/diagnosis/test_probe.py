"""`otoscope probe` against stand-in servers with known faults."""

import itertools

import pytest
from support.server import error

from otoscope.diagnosis.code_words import CodeWords
from otoscope.media.wav import to_pcm
from otoscope.storage.cache import Cache


@pytest.fixture
def hears(tmp_path):
    """A model that finds a code word by its exact samples, or in the notes that it is given."""
    source = CodeWords(tmp_path, Cache.default())
    spoken = {word: to_pcm(samples) for word, samples in (source.with_word(0) for _ in range(16))}

    def answer(call, seconds=10**6, clips=slice(None)):
        sound = b"".join(clip[: seconds * 16000].tobytes() for clip in call.audio[clips])
        return next((word for word, pcm in spoken.items() if word in call.text or pcm in sound), "nothing")

    return answer


def probed(project, server, *more):
    done = project.otoscope("probe", "--model", "openai:x", "--base-url", server.url, *more)
    lines = [line for line in done.out.splitlines() if not line.startswith(" ")]
    done.grades = {line[8:].split(":")[0]: line[:8].strip() for line in lines}
    return done


def test_a_sound_server_passes_in_about_30_requests_and_is_asked_afresh_each_time(project, serve, hears):
    server = serve(hears)
    done = probed(project, server)
    assert done.status == 0 and "up to 600 s" in done.out and 20 <= len(server.calls) <= 35
    assert {done.grades[check] for check in ("follows audio", "two clips", "repeatable", "direct")} == {"PASS"}
    assert "self-corrections: 0 of 5" in done.out and "noise: 0 of 5" in done.out
    server.answer = lambda call: "banana"
    assert probed(project, server).status == 1


def test_a_server_that_drops_the_audio_is_caught(project, serve, hears):
    done = probed(project, serve(lambda call: hears(call, seconds=0)))
    assert done.status == 1 and done.grades["follows audio"] == "FAIL" and "seems to be dropped" in done.out


def test_a_model_that_needs_its_text_first_is_told_from_a_deaf_one(project, serve, hears):
    done = probed(project, serve(lambda call: hears(call) if isinstance(call.parts[0], str) else "I cannot listen"))
    said = " ".join(done.out.split())
    assert done.status == 1 and "text first it named 3" in said and "text_first = true" in said
    assert "seems to be dropped" not in said


@pytest.mark.parametrize("cut", [30, 300])
def test_a_server_that_cuts_silently_is_caught_and_the_remedy_works(project, serve, hears, cut):
    server = serve(lambda call: hears(call, seconds=cut))
    done = probed(project, server)
    assert done.status == 1 and "silently cut" in done.out and f"--max-audio-seconds {cut}\n" in done.out
    mended = probed(project, server, "--max-audio-seconds", cut)
    assert mended.status == 0 and "in windows" in mended.out


def test_lesser_faults_are_warnings_with_remedies(project, serve, hears):
    count = itertools.count()

    def rambling(call):
        return f"Take {next(count)}: in this recording a voice can be heard saying {hears(call, clips=slice(1))}"

    done = probed(project, serve(rambling))
    assert done.status == 0
    assert {done.grades[check] for check in ("two clips", "repeatable", "direct")} == {"WARN"}
    for remedy in ("--max-clips 1", "--repeats", "--system"):
        assert remedy in done.out


@pytest.mark.parametrize("failure", [error(400, "invalid audio"), error(401, "invalid key")])
def test_failed_calls_are_not_mistaken_for_deafness(project, serve, failure):
    done = probed(project, serve(lambda call: failure))
    assert done.status == 3 and "invalid" in done.out + done.err and "dropped" not in done.out


def test_a_server_that_goes_down_part_way_is_an_error_and_not_a_cut(project, serve, hears):
    server = serve(lambda call: error(503) if len(call.audio[0]) == 30 * 16000 else hears(call))
    done = probed(project, server, "--retries", 0)
    assert done.status == 3 and done.grades["hears to the end"] == "ERROR"
