"""Recordings as telephone systems, browsers, screen recorders and cameras store them."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from support.films import beep_start, flashes, write_film
from support.sound import pitch, tone, write_encoded, write_wav
from support.watcher import NAME

import otoscope
from otoscope import read_samples
from otoscope.analysis.mismatch import edited_items
from otoscope.core.span import Span
from otoscope.media import decode as decoding
from otoscope.media import wav
from otoscope.media.container import Undecodable
from otoscope.media.decode import decode
from otoscope.media.frames import prepare_frames, read_pictures
from otoscope.media.noise import rms
from otoscope.storage.cache import Cache


def decoded(path, **options):
    return decode(path, Cache.default(), **options)


def heard(path):
    return read_samples(decoded(path).audio)


def pictures(path, excerpt=None):
    return list(read_pictures(prepare_frames(path, Cache.default(), excerpt)))


def write_tracks(path, tracks, codec="flac", *, muxer=None, rate=16000, muted=(0, 0), languages=None):
    """`tracks` holds a start in seconds and samples for each. Nothing is stored of the seconds `muted`."""
    with av.open(str(path), "w", muxer, container_options={"page_duration": "20000"}) as container:
        streams = [container.add_stream(codec, rate=rate, layout="mono") for _ in tracks]
        for stream, language in zip(streams, languages or (), strict=False):
            stream.metadata["language"] = language
        for stream, (start, samples) in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = rate, round(start * rate), Fraction(1, rate)
            packets = [*stream.encode(frame), *stream.encode(None)]
            container.mux([each for each in packets if not muted[0] <= (each.pts or 0) * each.time_base < muted[1]])
    return path


@pytest.mark.parametrize("rate", [8000, 16000])
@pytest.mark.parametrize("size", [2_000_000_000, 999_999_964, 0x3FFFFFFF, 0x7FFFF000, 0x7FFFFFDB, 0xFFFFFFFE])
def test_a_placeholder_for_the_length_is_no_cut(tmp_path, rate, size):
    content = (path := write_wav(tmp_path / "a.wav", tone(300, 1, rate), rate)).read_bytes()
    sizes = [struct.pack("<I", each) for each in (min(size + 36, 2**32 - 1), size)]
    path.write_bytes(content[:4] + sizes[0] + content[8:40] + sizes[1] + content[44:])
    assert (len(heard(path)), pitch(heard(path))) == (16000, 300)


@pytest.mark.parametrize(
    ("suffix", "muxer", "codec", "rate"),
    [
        ("ulaw", "mulaw", "pcm_mulaw", 8000),
        ("UL", "mulaw", "pcm_mulaw", 8000),
        ("al", "alaw", "pcm_alaw", 8000),
        ("sln", "s16le", "pcm_s16le", 8000),
        ("sln16", "s16le", "pcm_s16le", 16000),
        ("g722", "g722", "g722", 16000),
        ("ulaw", "wav", "pcm_s16le", 22050),
        ("pcm", "wav", "pcm_s16le", 22050),
    ],
)
def test_telephone_sound_is_read_by_its_suffix_unless_it_has_a_header(tmp_path, suffix, muxer, codec, rate):
    samples = heard(write_tracks(tmp_path / f"a.{suffix}", [(0, tone(440, 2, rate))], codec, muxer=muxer, rate=rate))
    assert (len(samples), pitch(samples)) == (32000, 440) and rms(samples) == pytest.approx(0.283, abs=0.02)


def test_the_same_bytes_under_another_suffix_are_another_sound(tmp_path):
    for name in ("a.sln", "a.sln16"):
        (tmp_path / name).write_bytes(wav.to_pcm(tone(440)))
    assert [pitch(heard(tmp_path / name)) for name in ("a.sln", "a.sln16")] == [220, 440]


@pytest.mark.parametrize(
    ("name", "start", "cause"), [("a.raw", b"", "rename it"), ("a.sw", b"", "rate"), ("a.amr", b"\2#!SILK_V3", "SILK")]
)
def test_what_cannot_be_known_or_decoded_is_refused_by_name(tmp_path, name, start, cause):
    (tmp_path / name).write_bytes(start + wav.to_pcm(tone(440)))
    with pytest.raises(Undecodable, match=cause):
        decoded(tmp_path / name)


@pytest.mark.parametrize("rate", [8000, 16000])
def test_a_recording_past_the_limit_is_refused_from_its_header(tmp_path, monkeypatch, rate):
    size = 2 * rate * 13 * 3600
    header = write_wav(tmp_path / "a.wav", tone(300, 1, rate), rate).read_bytes()[:40] + struct.pack("<I", size)
    with (tmp_path / "a.wav").open("wb") as file:
        file.write(header)
        file.truncate(44 + size)
    monkeypatch.delattr(decoding, "media_digest")
    monkeypatch.delattr(wav, "media_digest")
    with pytest.raises(Undecodable, match="more than 12 hours"):
        decoded(tmp_path / "a.wav")


@pytest.mark.parametrize(("suffix", "codec"), [("webm", "libopus"), ("ogg", "libopus"), ("m4a", "aac")])
def test_what_follows_a_muted_stretch_keeps_its_time(tmp_path, suffix, codec):
    sound = np.r_[tone(200, 4) / 20, tone(1000)]
    samples = heard(write_tracks(tmp_path / f"a.{suffix}", [(0, sound)], codec, muted=(1, 3)))
    assert (len(samples) / 16000, beep_start(samples)) == pytest.approx((5, 4), abs=0.07)
    assert not samples[20000:44000].any()


@pytest.mark.parametrize(
    ("start", "speech", "pause"), [(b"#!AMR\n", b"\x3c" * 32, b"\x44" * 6), (b"#!AMR-WB\n", b"\x44" * 61, b"\x4c" * 6)]
)
def test_the_pauses_of_a_mobile_call_are_no_damage(tmp_path, start, speech, pause):
    (tmp_path / "a.amr").write_bytes(start + speech * 50 + pause + b"\x7c" * 49 + speech * 50)
    assert decoded(tmp_path / "a.amr").audio.seconds == 3


@pytest.mark.parametrize("inverted", [[0, 1, 2], [1]])
def test_a_voice_that_is_inverted_in_one_channel_is_heard(tmp_path, inverted):
    voices = [tone(hertz, 1.5) for hertz in (300, 500, 700)]
    right = np.concatenate([-voice if at in inverted else voice for at, voice in enumerate(voices)])
    samples = heard(write_wav(tmp_path / "a.wav", [np.concatenate(voices), right]))
    assert [(pitch(part), round(rms(part), 2)) for part in np.split(samples, 3)] == [(300, 0.2), (500, 0.2), (700, 0.2)]


def test_channels_that_do_not_cancel_are_averaged(tmp_path):
    left, right = np.r_[tone(300), tone(50) / 1000], np.r_[tone(500), -tone(50) / 1000]
    assert heard(write_wav(tmp_path / "a.wav", [left, right])) == pytest.approx((left + right) / 2, abs=1e-4)


def test_every_speakers_track_is_heard_at_its_time(tmp_path):
    path = write_tracks(tmp_path / "a.mka", [(0, tone(300, 2)), (3, tone(700, 2))], muxer="matroska")
    recording = decoded(path, split_channels=True)
    samples = read_samples(recording.audio)
    assert (len(samples), pitch(samples[:32000]), pitch(samples[48000:])) == (80000, 300, 700)
    assert [pitch(read_samples(each)) for each in recording.channels] == [300, 700] and not recording.warnings


def test_a_track_that_repeats_the_main_one_is_not_mixed_in(tmp_path):
    sound = np.random.default_rng(0).normal(0, 0.1, 32000)
    path = write_tracks(tmp_path / "a.mkv", [(0, sound), (0.03, sound), (0, 0 * sound)])
    assert heard(path) == pytest.approx(sound, abs=1e-4)


def test_tracks_in_several_languages_are_not_mixed(tmp_path):
    path = write_tracks(tmp_path / "a.mkv", [(0, tone(300)), (0, tone(700))], languages=["eng", "deu"])
    with pytest.raises(Undecodable, match=r"deu, eng.*-map"):
        decoded(path)


def test_a_track_that_cannot_be_decoded_is_not_dropped(tmp_path):
    path = write_tracks(tmp_path / "a.mkv", [(0, tone(300)), (0, tone(700))])
    path.write_bytes(b"A_NONE".join(path.read_bytes().rsplit(b"A_FLAC", 1)))
    with pytest.raises(Undecodable, match=r"further audio track.*-map"):
        decoded(path)


def test_sound_that_an_earlier_release_cached_is_decoded_again(tmp_path, monkeypatch):
    path = write_encoded(tmp_path / "a.flac", tone(300), 16000, "flac")
    with monkeypatch.context() as earlier:
        earlier.setattr(decoding, "CHECKS", 2)
        earlier.setattr(decoding, "read_tracks", lambda *_: [[tone(900)[None]]])
        assert pitch(heard(path)) == 900
    assert pitch(heard(path)) == 300


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize(("sound", "last", "shown"), [(True, 3, [3, 4, 5]), (True, 3.4, [4, 5]), (False, 3.4, [4])])
def test_a_screen_recordings_last_frame_is_shown(tmp_path, suffix, sound, last, shown):
    path = write_film(tmp_path / f"a.{suffix}", 6, flash=last, times=[0, 0.03, 0.06, 1, last], sound=sound)
    assert flashes(pictures(path)) == shown


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_the_frames_of_a_stretch_count_from_its_start(tmp_path, suffix):
    path = write_film(tmp_path / f"a.{suffix}", 8, flash=4.5)
    assert [flashes(pictures(path, Span(*ends))) for ends in ((2.6, 6.6), (4.6, 6), (1, 4.4))] == [[2], [0], []]
    assert len(pictures(path, Span(2.6, 6.6))) == 4


def write_still(path, pixels, *, matrix=None, **options):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=1, options={"video_size": "64x32", "qp": "1", **options})
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
        frame = frame.reformat(format="yuv420p", dst_colorspace="BT2020" if options else None)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    if matrix:
        content, (a, b, c, d) = path.read_bytes(), (each << 16 for each in matrix)
        at = content.index(b"tkhd") + 44
        path.write_bytes(content[:at] + struct.pack(">5i", a, b, 0, c, d) + content[at + 20 :])
    return path


@pytest.mark.parametrize(
    ("matrix", "corner", "upright"),
    [
        ((1, 0, 0, 1), (0, 0), False),
        ((-1, 0, 0, 1), (0, -1), False),
        ((1, 0, 0, -1), (-1, 0), False),
        ((0, 1, -1, 0), (0, -1), True),
        ((0, 1, 1, 0), (0, 0), True),
        ((0, -1, -1, 0), (-1, -1), True),
    ],
)
def test_a_picture_is_turned_and_mirrored_as_a_player_would(tmp_path, matrix, corner, upright):
    pixels = np.zeros((32, 64, 3), np.uint8)
    pixels[:16, :16] = 255
    (picture,) = pictures(write_still(tmp_path / "a.mp4", pixels, matrix=matrix))
    assert picture[corner].min() > 200 and (picture.shape[0] > picture.shape[1]) == upright


# BT.709's red and a white page, at the levels that ITU-R BT.2408 gives them.
@pytest.mark.parametrize(
    ("transfer", "red", "white"), [("smpte2084", (136, 83, 56), 148), ("arib-std-b67", (181, 68, 33), 191)]
)
def test_high_dynamic_range_gets_ordinary_colours(tmp_path, transfer, red, white):
    pixels = np.full((32, 64, 3), white, np.uint8)
    pixels[:, :32] = red
    path = write_still(tmp_path / "a.mp4", pixels, color_trc=transfer, color_primaries="bt2020", colorspace="bt2020nc")
    (picture,) = pictures(path)
    assert picture[9, 9, 0] > 220 and picture[9, 9, 1:].max() < 50 and picture[9, -9].min() > 225


def test_a_file_that_another_decoder_reads_otherwise_is_still_compared(project, watcher, monkeypatch):
    write_encoded(project.folder / "a.m4a", tone(300), 16000, "aac")
    project.write("suite.jsonl", [{"id": "a", "audio": "a.m4a", "question": "Q", "answer": "yes"}])

    def run(out):
        return otoscope.run("suite.jsonl", NAME, conditions="audio", out=out, progress=False).analysis

    old = run("old")
    with monkeypatch.context() as newer:
        newer.setattr(decoding, "CHECKS", None)
        newer.setattr(decoding, "read_tracks", lambda *_: [[tone(300, 0.99)[None]]])
        new = run("new")
    write_encoded(project.folder / "a.m4a", tone(900), 16000, "aac")
    assert len({len(read_samples(each.audio[0])) for each in watcher.requests}) == 2
    assert (edited_items({"1": old, "2": new}), edited_items({"1": old, "2": run("edited")})) == (set(), {"a"})
