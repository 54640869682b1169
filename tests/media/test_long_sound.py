"""Changes are made a block at a time, and kept in the cache."""

import numpy as np
import pytest
from support.films import write_film
from support.sound import pitch, tone, write_wav

from otoscope import read_samples, wav_bytes
from otoscope.core.errors import CallFailed
from otoscope.core.span import Span
from otoscope.media import mp4, noise, perturb, signal, wav
from otoscope.media.decode import decode
from otoscope.media.derive import derive
from otoscope.media.encode import change_tempo
from otoscope.media.frames import prepare_frames
from otoscope.media.signal import Signal
from otoscope.models.http.json_body import Base64, JsonBody
from otoscope.storage.cache import Cache

SOUND = (np.r_[tone(400, 4), tone(900, 5.01)] * 2).astype(np.float32)
SPANS = [Span(1, 6)]
CHANGES = {
    "phone": perturb.telephone,
    "reverb": lambda sound: perturb.reverberate(sound, seed=1),
    "babble": lambda sound: noise.mix(sound, noise.babble(sound, seed=1), snr=0, spans=SPANS),
    "looped": lambda sound: perturb.looped(sound, 400_000, seed=1),
    "silence": lambda sound: perturb.silence(sound, SPANS),
    "speed": lambda sound: change_tempo(sound, 1.5),
}


@pytest.fixture
def in_blocks(monkeypatch):
    """Makes blocks of a second, and gives `SOUND` with the lengths that were read of it."""

    def shrink():
        for name in ("_ONE_BLOCK", "_BLOCK"):
            monkeypatch.setattr(signal, name, 1 << 14)
        lengths = []
        return Signal(len(SOUND), lambda first, last: lengths.append(last - first) or SOUND[first:last]), lengths

    return shrink


@pytest.mark.parametrize("name", CHANGES)
def test_blocks_give_the_sound_that_the_whole_would(in_blocks, name):
    whole = np.concatenate([*CHANGES[name](Signal.of(SOUND))])
    sound, lengths = in_blocks()
    pieced = np.concatenate([*CHANGES[name](sound)])
    # One step of mu-law at this level is 0.035.
    assert np.abs(pieced - whole)[800:-800].max() < (0.04 if name == "phone" else 1e-4) and max(lengths) <= 3 << 14


def test_noise_has_its_level_in_every_block_and_does_not_repeat(in_blocks):
    sound, _ = in_blocks()
    added = noise.mix(sound.scaled(0.1), noise.pink_noise(len(sound), seed=1), snr=20, spans=SPANS).whole() - SOUND / 10
    blocks = np.split(added[: 8 << 14], 8)
    assert [noise.rms(block) for block in blocks] == pytest.approx([noise.rms(SOUND) / 100] * 8, rel=0.1)
    assert abs(np.corrcoef(blocks[0], blocks[1])[0, 1]) < 0.1


def test_a_file_is_read_and_checked_in_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(wav, "_CHUNK", 1001)
    content = write_wav(tmp_path / "a.wav", tone(300)).read_bytes()
    audio = decode(tmp_path / "a.wav", Cache.default()).audio
    assert wav_bytes(audio) == content and wav_bytes(audio.cut(Span(0.25, 0.5)))[44:] == content[8044:16044]
    write_wav(tmp_path / "a.wav", tone(500))
    with pytest.raises(CallFailed, match="changed during the run"):
        read_samples(audio.cut(Span(0.6, 0.7)))


@pytest.mark.parametrize("span", [Span(0, 20), Span(1, 19.0001)])
def test_a_long_recording_is_encoded_as_it_is_sent(tmp_path, monkeypatch, span):
    monkeypatch.setattr(wav, "_CHUNK", 100_000)
    audio = decode(write_wav(tmp_path / "a.wav", tone(300, 20)), Cache.default()).audio.cut(span)
    held, streamed = (JsonBody([Base64(file(audio))]) for file in (wav_bytes, wav.WavFile))
    assert (b"".join(streamed.pieces()), streamed.size) == (b"".join(held.pieces()), held.size)


def test_a_damaged_file_in_the_cache_is_made_again(tmp_path):
    cache = Cache.default()
    recording = decode(write_wav(tmp_path / "a.wav", tone(400)), cache)
    video = prepare_frames(write_film(tmp_path / "a.mp4", 1), cache)

    def made():
        return derive(recording, "phone", lambda audio: perturb.telephone(Signal.of(audio)), cache).audio

    first, film = made(), mp4._stored(video, cache)
    for path in (first.path, *cache.root.rglob("*.mp4")):
        path.write_bytes(path.read_bytes()[:44].ljust(path.stat().st_size, b"\0"))
    assert made() == first and pitch(read_samples(first)) == 400 and mp4._stored(video, cache) == film
