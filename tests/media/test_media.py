from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.sound import pitch, tone, write_encoded, write_wav

from otoscope import read_samples, wav_bytes
from otoscope.core.errors import CallFailed
from otoscope.diagnosis.code_words import CodeWords
from otoscope.media import decode as decoding
from otoscope.media import speech
from otoscope.media.container import Undecodable
from otoscope.media.decode import decode
from otoscope.media.speech import utterances, windows
from otoscope.media.wav import read_blocks
from otoscope.storage.cache import Cache


def decoded(path, **options):
    return decode(path, Cache.default(), **options)


def test_stereo_with_one_silent_channel_keeps_its_pitch_and_length(tmp_path):
    sound = tone(440, 2, 48000)
    samples = read_samples(decoded(write_wav(tmp_path / "a.wav", [0 * sound, sound], 48000)).audio)
    assert (len(samples), pitch(samples)) == (32000, 440) and samples.max() == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "channels"),
    [
        ("a.wav", "pcm_u8", 8000, 1),
        ("a.wav", "pcm_mulaw", 8000, 2),
        ("a.wav", "pcm_s24le", 44100, 6),
        ("a.wav", "pcm_s32le", 96000, 8),
        ("a.wav", "pcm_f32le", 16000, 1),
        ("a.flac", "flac", 22050, 2),
        ("a.mp3", "libmp3lame", 44100, 2),
        ("a.m4a", "aac", 48000, 2),
        ("a.opus", "libopus", 48000, 1),
        ("a.webm", "libopus", 48000, 2),
        ("a.mkv", "flac", 32000, 1),
    ],
)
def test_any_container_rate_and_channel_count_is_converted(tmp_path, name, codec, rate, channels):
    audio = decoded(write_encoded(tmp_path / name, [tone(440, 9, rate)] * channels, rate, codec)).audio
    assert audio.seconds == pytest.approx(9, abs=0.06) and pitch(read_samples(audio)) == 440


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.m4a", "alac")])
def test_tags_need_not_be_utf8(tmp_path, name, codec):
    path = write_encoded(tmp_path / name, tone(440, rate=48000), 48000, codec, title="cafe noir")
    content = path.read_bytes()
    assert b"cafe noir" in content
    path.write_bytes(content.replace(b"cafe noir", "café noir".encode("latin-1")))
    assert pitch(read_samples(decoded(path).audio)) == 440


def test_a_recording_is_decoded_once(tmp_path, monkeypatch):
    path = write_wav(tmp_path / "a.wav", [tone(300, rate=8000), tone(500, rate=8000)], 8000)
    first = decoded(path, split_channels=True)
    monkeypatch.delattr(decoding, "read_tracks")
    assert decoded(path, split_channels=True) == first and decoded(path).audio == first.audio
    assert [pitch(read_samples(channel)) for channel in first.channels] == [300, 500]


def test_mono_saved_as_stereo_has_no_separate_channels(tmp_path):
    assert decoded(write_wav(tmp_path / "a.wav", [tone(300)] * 2), split_channels=True).channels == ()


@pytest.mark.parametrize("length", [b"\0\0\0\0", b"\xff\xff\xff\xff"])
def test_a_streamed_wav_without_a_length_is_read_whole(tmp_path, length):
    path = write_wav(tmp_path / "a.wav", tone(300))
    path.write_bytes(path.read_bytes()[:40] + length + path.read_bytes()[44:])
    assert decoded(path).audio.seconds == 1


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.m4a", "aac")])
def test_a_truncated_file_is_refused(tmp_path, name, codec):
    path = write_encoded(tmp_path / name, tone(440, 10), 16000, codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(Undecodable):
        decoded(path)


def test_silence_is_warned_of(tmp_path):
    assert decoded(write_wav(tmp_path / "a.wav", np.zeros(800))).warnings == ("is silent",)


def test_a_playlist_opens_nothing(tmp_path, serve):
    server = serve()
    write_wav(tmp_path / "a.wav", tone(300))
    lists = {
        "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{server.url}/a.ts\n#EXT-X-ENDLIST\n",
        "list.wav": "ffconcat version 1.0\nfile a.wav\n",
    }
    for name, text in lists.items():
        (tmp_path / name).write_text(text)
        with pytest.raises(Undecodable):
            decoded(tmp_path / name)
    assert server.most_in_flight == 0


def test_a_file_that_changes_during_a_run_is_not_sent(tmp_path):
    audio = decoded(write_wav(tmp_path / "a.wav", tone(300))).audio
    for number in range(8):
        decoded(write_wav(tmp_path / f"{number}.wav", tone(400 + number)))
    write_wav(tmp_path / "a.wav", tone(500))
    with pytest.raises(CallFailed, match="changed during the run"):
        wav_bytes(audio)


@pytest.mark.parametrize("limit", [1, 7.3, 15, 30, 99.99, 100])
def test_windows_hold_every_sample_and_none_exceeds_the_limit(tmp_path, limit):
    words = CodeWords(tmp_path, Cache.default())
    audio = words.record(words.talk(100)).audio
    parts = windows(audio, limit)
    assert max(part.seconds for part in parts) <= limit
    assert np.array_equal(np.concatenate([read_samples(part) for part in parts]), read_samples(audio))
    if limit >= 15:
        for part in parts[1:]:
            assert np.abs(read_samples(audio)[part.first - 800 : part.first + 800]).max() < 0.01


def test_questions_that_arrive_together_share_one_search_for_pauses(tmp_path, monkeypatch):
    words, read = CodeWords(tmp_path, Cache.default()), []
    audio = words.record(words.talk(100)).audio
    monkeypatch.setattr(speech, "read_blocks", lambda part, length: read.append(part) or read_blocks(part, length))
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(windows, [audio] * 8, [30] * 8))) == 1
    assert read == [audio]


def test_the_speech_found_does_not_depend_on_the_blocks_that_are_read(tmp_path, monkeypatch):
    words = CodeWords(tmp_path, Cache.default())
    audio = words.record(words.talk(20)).audio
    whole = speech._listen(audio)
    monkeypatch.setattr(speech, "_FRAMES_A_CALL", 7)
    assert speech._listen(audio) == pytest.approx(whole, abs=1e-4)


def test_utterances_are_found_where_they_are_spoken(tmp_path):
    words = CodeWords(tmp_path, Cache.default())
    audio = words.record(np.concatenate([words.talk(1), words.with_word(3)[1]] * 2 + [np.zeros(48000)])).audio
    assert [round(part.span.end) for part in utterances(audio)] == [4, 8]
