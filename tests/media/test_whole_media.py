"""Every format is read whole, and one that is cut short or damaged is noticed."""

import numpy as np
import pytest
from support.films import write_film
from support.project import hears_pitch
from support.sound import pitch, tone, write_encoded, write_wav

from otoscope import read_samples
from otoscope.media.container import Undecodable
from otoscope.media.decode import decode
from otoscope.media.frames import prepare_frames
from otoscope.storage.cache import Cache

CODECS = {
    **dict.fromkeys(["wav", "w64", "caf"], "pcm_s16le"),
    **dict.fromkeys(["aiff", "au"], "pcm_s16be"),
    **dict.fromkeys(["opus", "webm"], "libopus"),
    **dict.fromkeys(["m4a", "mov", "mp4", "aac"], "aac"),
    **dict.fromkeys(["flac", "mkv"], "flac"),
    "mp3": "libmp3lame",
}


def decoded(path):
    return decode(path, Cache.default())


def recording(folder, kind):
    """Six seconds. AMR, for which there may be no encoder, is frames of noise; the others are a tone."""
    path = folder / f"a.{kind}"
    if kind == "amr":
        random = np.random.default_rng(0)
        path.write_bytes(b"#!AMR\n" + b"".join(b"\x3c" + random.bytes(31) for _ in range(300)))
    elif kind == "sph":
        fields = "sample_count -i 48000\nsample_n_bytes -i 2\nchannel_count -i 1\nsample_rate -i 8000\n"
        header = f"NIST_1A\n   1024\n{fields}sample_byte_format -s2 01\nsample_coding -s3 pcm\nend_head\n"
        path.write_bytes(header.encode().ljust(1024) + (tone(440, 6, 8000) * 32767).astype("<i2").tobytes())
    else:
        write_encoded(path, tone(440, 6), 16000, CODECS[kind])
    return path


def changed(path, change):
    path.write_bytes(change(path.read_bytes()))
    return path


@pytest.mark.parametrize("kind", [*CODECS, "amr", "sph"])
def test_a_whole_file_passes_and_a_cut_one_does_not(tmp_path, kind):
    whole = decoded(path := recording(tmp_path, kind))
    assert whole.audio.seconds == pytest.approx(6, abs=0.15) and whole.warnings == ()
    assert kind == "amr" or pitch(read_samples(whole.audio)) == 440
    content = path.read_bytes()
    for share in (0.9, 0.51, 0.2):
        with pytest.raises(Undecodable, match="again"):
            decoded(changed(path, lambda _, share=share: content[: int(len(content) * share) | 1]))


@pytest.mark.parametrize("kind", ["flac", "mp3", "m4a", "opus", "webm", "mkv"])
def test_a_hole_in_the_middle_is_noticed(tmp_path, kind):
    def holed(content):
        third = len(content) // 3
        return content[:third] + bytes(third) + content[2 * third :]

    with pytest.raises(Undecodable):
        decoded(changed(recording(tmp_path, kind), holed))


@pytest.mark.parametrize("kind", ["mp4", "mov", "mkv"])
def test_a_cut_film_gives_no_frames(tmp_path, kind):
    path = write_film(tmp_path / f"a.{kind}", 6, sound=False)
    assert prepare_frames(path, Cache.default()).seconds == 6
    with pytest.raises(Undecodable, match="cut short"):
        prepare_frames(changed(path, lambda content: content[: len(content) * 3 // 4]), Cache.default())


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "opus", "m4a", "webm"])
def test_a_tag_after_the_sound_is_no_damage(tmp_path, kind):
    found = decoded(changed(recording(tmp_path, kind), lambda content: content + b"TAG" + b"title".ljust(125)))
    assert found.audio.seconds == pytest.approx(6, abs=0.15) and found.warnings == ()


def test_mp3_files_that_were_joined_are_heard_to_the_end(tmp_path):
    assert decoded(changed(recording(tmp_path, "mp3"), lambda content: content * 2)).audio.seconds > 11.9


def test_a_browser_s_webm_without_a_length_is_checked_by_its_blocks(tmp_path):
    def streamed(content):
        size = content.index(b"\x18\x53\x80\x67") + 4
        return content[:size] + b"\x01" + b"\xff" * 7 + content[size + 8 :]

    path = changed(recording(tmp_path, "webm"), streamed)
    assert decoded(path).audio.seconds == pytest.approx(6, abs=0.05)
    with pytest.raises(Undecodable, match="within a block"):
        decoded(changed(path, lambda content: content[: len(content) // 2]))


def test_an_end_that_may_be_a_stream_s_is_warned_of(tmp_path):
    ogg = changed(recording(tmp_path, "opus"), lambda content: content[: content.rindex(b"OggS")])
    mp3 = changed(recording(tmp_path, "mp3"), lambda content: content.replace(b"Info", bytes(4))[:-1001])
    assert all("may be cut short" in decoded(path).warnings[0] for path in (ogg, mp3))


def test_a_wav_whose_header_covers_part_of_its_sound_is_refused(tmp_path):
    path = write_wav(tmp_path / "a.wav", tone(300, 3))
    with pytest.raises(Undecodable, match="covers only 33%"):
        decoded(changed(path, lambda content: content[:40] + (32000).to_bytes(4, "little") + content[44:]))


def test_silence_that_is_not_zero_is_silence_and_a_whisper_is_not(tmp_path):
    assert decoded(write_encoded(tmp_path / "a.wav", np.zeros(8000), 8000, "pcm_alaw")).warnings == ("is silent",)
    assert decoded(write_wav(tmp_path / "b.wav", np.r_[np.zeros(160000), tone(300, 0.3) / 200])).warnings == ()


def test_the_result_on_a_silent_recording_says_so(project, serve):
    project.tones(2)
    write_wav(project.folder / "clip0.wav", np.zeros(16000))
    assert "clip0.wav is silent" in project.otoscope("check", "suite.jsonl").out
    project.run(serve(hears_pitch), conditions="audio,oracle")
    warned = {key: row["warnings"] for key, row in project.results().items() if row.get("warnings")}
    assert warned == {("q0", "audio"): ["the recording is silent"]}


def test_faulty_recordings_stop_a_run_unless_they_are_to_be_skipped(project, serve):
    project.tones(4)
    whole = (project.folder / "clip1.wav").read_bytes()
    (project.folder / "clip1.wav").write_bytes(whole[:9000])
    server = serve(hears_pitch)
    refused = project.run(server)
    assert refused.status == 2 and "--skip-faulty" in refused.err and server.most_in_flight == 0
    assert project.run(server, "--skip-faulty", "--limit", "3", conditions="audio,oracle").status == 0
    for condition in ("audio", "oracle"):
        assert project.summary()["conditions"][condition]["outcomes"] == {"correct": 2, "skipped": 1}
    assert "cut short" in project.results()["q1", "audio"]["reason"]
    (project.folder / "clip1.wav").write_bytes(whole)
    project.run(server, "--skip-faulty")
    assert project.summary()["conditions"]["audio"]["outcomes"] == {"correct": 4}


def test_a_fault_of_the_suite_itself_is_not_skipped(project, serve):
    project.write("suite.jsonl", [*project.tone_rows(2), {"audio": "absent.wav", "question": "Who?"}])
    assert project.run(serve(), "--skip-faulty").status == 2


def test_real_recordings_raise_no_alarm(shared):
    folder = shared / "data" / "annotations"
    for path in [*folder.glob("lhotse/stereo.*"), *folder.glob("*/*.wav"), *folder.glob("elan/*.ogg")]:
        assert decoded(path).warnings == ()
