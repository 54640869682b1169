"""Picture and sound reach the model, in step."""

import av
import numpy as np
import pytest
from support.films import beep_start, flashes, open_mp4, write_film
from support.sound import tone, write_wav

from otoscope import read_pictures, read_samples
from otoscope.media import frames
from otoscope.media.container import Undecodable
from otoscope.media.decode import decode
from otoscope.media.frames import prepare_frames
from otoscope.media.mp4 import mp4_bytes
from otoscope.storage.cache import Cache

ROW = {"id": "a", "video": "a.mp4", "question": "When?", "answer": "yes"}


def prepared(path):
    return prepare_frames(path, Cache.default()).with_sound(decode(path, Cache.default()).audio)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.mov"])
@pytest.mark.parametrize(
    "oddity",
    [{}, {"times": [0, 0.1, 0.2, 0.3, 0.4, 0.5, 6.9, 7, 8, 11.5]}, {"sound_starts": 3}],
    ids=["plain", "variable frame rate", "late sound"],
)
def test_flash_and_beep_stay_together(tmp_path, name, oddity):
    video = prepared(write_film(tmp_path / name, 12, flash=7, **oddity))
    assert (video.width, video.height) == (480, 320) and len(video.frames) in (12, 13)
    assert flashes(read_pictures(video)) == [7]
    assert beep_start(read_samples(video.sound)) == pytest.approx(7, abs=0.1)


def test_a_rotated_video_is_upright(tmp_path):
    video = prepared(write_film(tmp_path / "a.mp4", 2, flash=0, rotation=90))
    picture = next(read_pictures(video))
    # A quarter turn anticlockwise takes the left half to the bottom.
    assert picture.shape == (480, 320, 3) and picture[400].min() > 200 > picture[80].max()


def test_bt709_colours_are_true(tmp_path):
    red = av.VideoFrame(64, 64, "yuv420p")
    for plane, level in zip(red.planes, (63, 102, 240), strict=True):
        plane.update(bytes([level]) * plane.buffer_size)
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=1, options={"colorspace": "bt709", "video_size": "64x64"})
        container.mux([*stream.encode(red), *stream.encode(None)])
    picture = next(read_pictures(prepare_frames(tmp_path / "a.mp4", Cache.default())))
    assert picture[100, 100].tolist() == pytest.approx([255, 0, 0], abs=6)


def test_a_picture_in_an_unknown_codec_is_refused_and_its_sound_is_read(tmp_path):
    path = write_film(tmp_path / "a.mkv", 2)
    path.write_bytes(path.read_bytes().replace(b"V_MPEG4/ISO/AVC", b"V_NO/SUCH/CODEC"))
    with pytest.raises(Undecodable, match="codec that cannot be decoded"):
        prepare_frames(path, Cache.default())
    assert decode(path, Cache.default()).audio.seconds == pytest.approx(2, abs=0.2)


def test_a_frame_cap_thins_the_whole_video_and_keeps_true_times(project, watcher):
    write_film(project.folder / "a.mp4", 120, flash=90)
    project.write("suite.jsonl", [ROW])
    watcher.run("av", "--max-frames", 32)
    (row,), video = project.rows(), watcher.requests[0].video
    assert row["fps"] == pytest.approx(0.267, abs=0.001) and len(row["frame_times"]) == 32
    assert [row["frame_times"][at] for at in flashes(read_pictures(video))] == [90]
    times, pictures, samples = open_mp4(mp4_bytes(video, Cache.default()))
    assert [times[at] for at in flashes(pictures)] == pytest.approx([90], abs=0.1)
    assert beep_start(samples) == pytest.approx(90, abs=0.05)


def test_video_holds_no_sound_and_av_holds_it(project, watcher):
    write_film(project.folder / "a.mp4", 4, flash=2)
    turns = [{"start": 2, "end": 3, "text": "beep"}]
    project.write("suite.jsonl", [ROW | {"asr_transcript": turns}])
    assert watcher.run("video,av,video+asr").status == 0
    silent, sounding, captioned = watcher.requests
    assert silent.audio == captioned.audio == () and len(sounding.audio) == 1
    assert open_mp4(mp4_bytes(silent.video, Cache.default()))[2] is None
    assert captioned.text == f"Transcript:\n[00:02-00:03] beep\n\n{silent.text}" and silent.text == sounding.text


def test_a_video_without_a_sound_track_is_reported_and_skipped_where_sound_is_needed(project, watcher):
    write_film(project.folder / "a.mp4", 2, sound=False)
    project.write("suite.jsonl", [ROW])
    done = watcher.run("video,av,audio")
    assert done.status == 0 and "has no audio track" in done.err
    assert [row["outcome"] for row in project.rows()] == ["correct", "skipped", "skipped"]


def test_a_separate_audio_file_is_the_sound_and_may_outlast_the_picture(project, watcher):
    write_film(project.folder / "a.mp4", 2, sound=False)
    write_wav(project.folder / "a.wav", tone(300, 5))
    project.write("suite.jsonl", [ROW | {"audio": "a.wav"}])
    watcher.run("av")
    video = watcher.requests[0].video
    assert video.frames == (0, 1, 1, 1, 1) and video.sound.seconds == 5


def test_sound_past_the_models_limit_is_heard_in_a_window_with_its_own_pictures(project, watcher):
    write_film(project.folder / "a.mp4", 360, flash=330)
    project.write("suite.jsonl", [ROW])
    watcher.reset(max_audio_seconds=300)
    watcher.run("av")
    videos = [request.video for request in watcher.requests if request.video]
    assert max(video.sound.seconds for video in videos) <= 300
    assert sum(video.sound.seconds for video in videos) == pytest.approx(360, abs=0.1)
    last = videos[-1]
    assert flashes(read_pictures(last)) == [round(beep_start(read_samples(last.sound)))]


def test_a_video_is_prepared_once(tmp_path, monkeypatch):
    path = write_film(tmp_path / "a.mp4", 2)
    first = prepare_frames(path, Cache.default())
    monkeypatch.delattr(frames, "_each_second")
    assert prepare_frames(path, Cache.default()) == first


def test_a_model_without_eyes_and_a_file_without_pictures_are_refused(project, watcher):
    write_wav(project.folder / "a.wav", tone(300))
    project.write("suite.jsonl", [ROW | {"video": "a.wav"}])
    assert "has no video track" in project.otoscope("check", "suite.jsonl").out
    write_film(project.folder / "a.mp4", 2)
    project.write("suite.jsonl", [ROW])
    watcher.accepts = type(watcher.accepts)()
    done = watcher.run("video")
    assert done.status == 2 and "takes no video" in done.err


def test_of_several_streams_the_main_picture_and_sound_are_used(shared):
    video = prepared(shared / "data/video/nasa_13013.mp4")
    assert (video.width, video.height) == (480, 270) and video.sound.seconds == pytest.approx(13, abs=0.1)
    assert np.ptp(next(read_pictures(video))) > 100
