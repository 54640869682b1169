"""Video on the vision-language and Omni families, from the command line through their real classes."""

import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest
from support.films import write_film

torch = pytest.importorskip("torch")

from otoscope.models.hf.torchvision_check import set_aside_if_broken  # noqa: E402

SEES = not set_aside_if_broken() and all(map(find_spec, ("torchvision", "PIL", "num2words")))
transformers = pytest.importorskip("transformers")

from support import tiny_models as tiny  # noqa: E402

from otoscope.core.errors import MissingExtra  # noqa: E402
from otoscope.models.base import ModelOptions  # noqa: E402
from otoscope.models.hf import audio as hf_audio  # noqa: E402
from otoscope.models.hf import frames as hf_frames  # noqa: E402
from otoscope.models.hf import video as hf_video  # noqa: E402
from otoscope.models.registry import open_model  # noqa: E402

VISION = [tiny.smolvlm, tiny.qwen2_vl, tiny.qwen2_5_vl, tiny.qwen3_vl, tiny.llava_onevision]
OMNI = {tiny.qwen2_5_omni: ("<|AUDIO|>", 25), tiny.qwen3_omni: ("<|audio_pad|>", 13)}
"""The token for sound, and how many of them make a second."""
sees = pytest.mark.skipif(not SEES, reason="transformers needs torchvision for video: pip install '.[video]'")


def families(*builds):
    return pytest.mark.parametrize("family", builds)


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    return tiny.Zoo(tmp_path_factory.mktemp("zoo"))


@pytest.fixture
def model(zoo, project, family):
    return zoo.copy(family, project.folder / "model", context=8192)


@pytest.fixture
def spy(monkeypatch):
    return tiny.Spy().watch(monkeypatch, hf_audio).watch(monkeypatch, hf_video)


def run(project, conditions, *more, out="out"):
    named = ["--model", "hf:model", "--conditions", conditions, "--out", out, "--max-tokens", 4]
    return project.otoscope("run", "suite.jsonl", *named, *more)


def write_suite(project, seconds, *flashes, **fields):
    films = [write_film(project.folder / f"{at}.mp4", seconds, flash=flash) for at, flash in enumerate(flashes)]
    rows = [{"id": film.name, "video": film.name, "question": "When?", "answer": "late"} | fields for film in films]
    project.write("suite.jsonl", rows)


def where(spy, model, mark):
    """Which tokens of the first prompt are `mark`."""
    token = transformers.AutoTokenizer.from_pretrained(model).convert_tokens_to_ids(mark)
    return spy.inputs[0]["input_ids"][0] == token


def assert_unanswered(project, done, words):
    [row] = project.rows()
    assert done.status == 3 and row["outcome"] == "error" and not row["reply"]
    assert words in row["reason"]


@sees
@families(*VISION, *OMNI)
def test_the_first_and_the_last_frame_are_seen_and_no_sound_is_heard(project, model, spy):
    write_suite(project, 5, None, 0, 4)
    assert run(project, "video").status == 0
    assert len(set(spy.prompts)) == 1 and not any("input_features" in inputs for inputs in spy.inputs)
    assert not any(torch.allclose(spy.scores[at - 1], spy.scores[at], atol=1e-5) for at in range(3))


@sees
@families(tiny.smolvlm, tiny.qwen2_5_vl, tiny.qwen3_vl, tiny.qwen2_5_omni)
def test_a_video_of_one_frame_is_seen(project, model):
    write_suite(project, 1, None)
    assert run(project, "video").status == 0


@families(*VISION)
def test_text_alone_is_answered_with_its_parts_kept_apart(project, model, spy):
    project.tones(1)
    spy.script = "200<|im_end|>"
    assert run(project, "oracle,blind", "--system", "Be brief.").status == 0
    assert [row["outcome"] for row in project.rows()] == ["correct"] * 2
    assert all(prompt.startswith("<|im_start|>system\nBe brief.<|im_end|>") for prompt in spy.prompts)
    assert sum("the pitch is 200\n\n" in prompt for prompt in spy.prompts) == 1


@sees
@families(tiny.qwen2_5_vl, tiny.qwen2_5_omni)
def test_a_video_leaves_nothing_behind_for_the_next_request(project, model, spy):
    write_suite(project, 4, 1)
    run(project, "video,blind")
    run(project, "blind", "--no-cache", out="alone")
    assert "pixel_values_videos" in spy.inputs[0] and torch.equal(spy.scores[1], spy.scores[2])


@sees
@families(tiny.smolvlm)
def test_the_checkpoints_cap_thins_the_frames_and_each_keeps_its_time(project, model, spy):
    write_suite(project, 40, 30)
    assert run(project, "video").status == 0
    times = [int(second) for second in re.findall(r"Frame from 00:(\d\d)", spy.prompts[0])]
    assert times == [int(2.5 * at + 0.5) for at in range(16)] and "sixteen frames from a 0:00:40" in spy.prompts[0]
    assert times[spy.inputs[0]["pixel_values"][0].flatten(1).mean(1).argmax()] == 30


@sees
@families(tiny.qwen3_vl)
def test_each_pair_of_thinned_frames_is_stamped_with_its_time(project, model, spy):
    write_suite(project, 12, None)
    assert run(project, "video", "--max-frames", 4).status == 0
    assert re.findall(r"<([\d.]+) seconds>", spy.prompts[0]) == ["1.5", "7.5"]


@sees
@families(tiny.qwen2_5_vl)
def test_the_positions_of_thinned_frames_follow_their_times(project, model, spy):
    write_suite(project, 12, None)
    assert run(project, "video", "--max-frames", 6).status == 0
    times = spy.positions[0][-3, 0, where(spy, model, "<|video_pad|>")].unique()
    a_second = json.loads((model / "config.json").read_text())["vision_config"]["tokens_per_second"]
    assert ((times - times[0]) / a_second).tolist() == [0, 4, 8]


@sees
@families(*OMNI)
@pytest.mark.parametrize(("frames", "precision"), [(28, "float32"), (12, "float32"), (24, "bfloat16")])
def test_sound_and_picture_stay_in_step(project, model, spy, family, monkeypatch, frames, precision):
    monkeypatch.setattr("otoscope.models.hf.runtime._precision", lambda device: precision)
    write_suite(project, 28, 21)
    assert run(project, "av", "--max-frames", frames).status == 0
    mark, a_second = OMNI[family]
    sound, picture, times = where(spy, model, mark), where(spy, model, "<|VIDEO|>"), spy.positions[0][-3, 0]
    assert project.rows()[0]["audio_tokens"] == sound.sum() == pytest.approx(28 * a_second, abs=2)
    start = times[sound][0]
    assert (times[sound] - start).tolist() == list(range(sound.sum()))
    steps = (times[picture] - start).reshape(frames // 2, -1) / a_second
    assert torch.allclose(steps, torch.arange(frames // 2)[:, None] * 56 / frames, atol=0.1)
    heard_before = sound.cumsum(0)[picture].reshape(frames // 2, -1)[:, -1] / a_second
    assert torch.allclose(heard_before, steps[:, 0], atol=2)


@sees
@families(*OMNI)
def test_a_voice_sample_goes_before_the_video_and_is_not_woven_in(project, model, spy, family):
    write_suite(project, 4, 2, clips=[{"label": "Ann:", "start": 0, "end": 1}])
    assert run(project, "av").status == 0
    mark, a_second = OMNI[family]
    before, within = spy.prompts[0].split("<|vision_bos|>")
    assert before.count(mark) == a_second and within.count(mark) == pytest.approx(4 * a_second, abs=2)


@sees
@families(tiny.qwen2_5_omni)
def test_a_video_that_outlasts_the_longest_clip_keeps_all_its_sound(project, model, spy):
    write_suite(project, 44, 42)
    spy.script = "ok<|im_end|>"
    assert run(project, "av").status == 0
    [row] = project.rows()
    assert row["windows"] == 2 and row["audio_tokens"] == pytest.approx(44 * 25, abs=3)


@sees
def test_frames_that_overflow_the_context_are_shown_in_windows_with_their_own_times(project, zoo, spy):
    zoo.copy(tiny.qwen3_vl, project.folder / "model", context=650)
    write_suite(project, 40, None)
    spy.script = "ok<|im_end|>"
    assert run(project, "video").status == 0
    times = sorted(float(time) for time in re.findall(r"<([\d.]+) seconds>", "".join(spy.prompts)))
    assert project.rows()[0]["windows"] > 1 and len(times) >= 20 and times[0] == 0.5 and times[-1] >= 38.5


@sees
@pytest.mark.parametrize(
    ("family", "dropped", "words"),
    [
        (tiny.qwen2_5_omni, "fps", "took 1 frames a second for 2"),
        (tiny.qwen2_5_vl, "video_metadata", "took 1 frames a second for 24"),
        (tiny.qwen3_vl, "do_sample_frames", "made 4 frames of 6"),
    ],
)
def test_a_processor_that_ignores_an_argument_gets_no_answer(project, model, spy, monkeypatch, dropped, words):
    def without(video, processor):
        processor.video_processor.max_frames = 4
        arguments = hf_frames.video_arguments(video, processor)
        del arguments["videos_kwargs"][dropped]
        return arguments

    for back_end in (hf_audio, hf_video):
        monkeypatch.setattr(back_end, "video_arguments", without)
    write_suite(project, 6, None)
    assert_unanswered(project, run(project, "video"), words)
    assert spy.prompts == []


@sees
@families(tiny.smolvlm, tiny.llava_onevision, tiny.qwen2_5_omni)
def test_pixels_that_generate_drops_get_no_answer(project, model, monkeypatch):
    generate = transformers.GenerationMixin.generate

    def blind(self, **inputs):
        return generate(self, **{name: each for name, each in inputs.items() if not name.startswith("pixel")})

    monkeypatch.setattr(transformers.GenerationMixin, "generate", blind)
    write_suite(project, 2, None)
    assert_unanswered(project, run(project, "video"), "places for frames stayed empty")


@sees
@families(tiny.llava_onevision)
def test_a_model_that_looks_for_another_placeholder_gets_no_answer(project, model):
    tiny.write_json(model / "config.json", video_token_index=9999)
    write_suite(project, 2, None)
    assert_unanswered(project, run(project, "video"), "no place for the frames")


@families(tiny.smolvlm)
def test_a_model_that_only_sees_is_refused_sound_before_it_loads(project, model, spy):
    write_suite(project, 2, None)
    done = run(project, "av")
    assert done.status == 2 and "takes no audio" in done.err and spy.loads == 0


@families(tiny.qwen2_vl, tiny.qwen2_5_omni)
def test_without_torchvision_video_gets_one_line_and_no_answer(project, model, spy, monkeypatch):
    monkeypatch.setattr("otoscope.models.base.find_spec", lambda name: None if name == "torchvision" else name)
    monkeypatch.setattr("otoscope.models.hf.torchvision_check.set_aside_if_broken", lambda: None)
    with pytest.raises(MissingExtra, match="torchvision"):
        open_model("hf:model", ModelOptions()).require_video()
    write_suite(project, 2, None)
    done = run(project, "video")
    assert done.status in (2, 3) and "pip install '.[video]'" in done.err and spy.prompts == []


@families(tiny.qwen2_5_omni)
def test_a_broken_torchvision_stops_video_and_nothing_else(project, model):
    (project.folder / "broken/torchvision").mkdir(parents=True)
    (project.folder / "broken/torchvision/__init__.py").write_text("raise RuntimeError('no operator nms')")
    write_suite(project, 2, None)
    script = """
import otoscope
for condition in ("audio", "video"):
    try:
        otoscope.run("suite.jsonl", model="hf:model", conditions=[condition], out=condition, max_tokens=2)
    except otoscope.OtoscopeError as error:
        print(error)
"""
    path = os.pathsep.join([str(project.folder / "broken"), *sys.path])
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True
    )
    assert project.rows("audio")[0]["audio_tokens"]
    assert "(no operator nms): install a matching pair" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("model_type", "file_name", "settings", "modalities", "cap"),
    [
        ("smolvlm", "preprocessor_config.json", {"video_sampling": {"max_frames": 64}}, "text video", 64),
        ("qwen2_5_vl", "preprocessor_config.json", {}, "text video", 768),
        ("qwen3_vl", "video_preprocessor_config.json", {"num_frames": None, "max_frames": 96}, "text video", 96),
        ("llava_onevision", "preprocessor_config.json", {}, "text video", None),
        ("internvl", "processor_config.json", {"video_processor": {"num_frames": 32}}, "text video", 32),
        ("qwen2_5_omni", "preprocessor_config.json", {"chunk_length": 300}, "audio text video", 768),
        ("qwen2_audio", "preprocessor_config.json", {"chunk_length": 30}, "audio text", None),
        ("paligemma", "preprocessor_config.json", {"size": 224}, "text", None),
    ],
)
def test_what_a_checkpoint_takes_is_read_from_its_files(tmp_path, model_type, file_name, settings, modalities, cap):
    tiny.write_json(tmp_path / "config.json", model_type=model_type, vision_config={})
    tiny.write_json(tmp_path / file_name, **settings)
    accepts = open_model(f"hf:{tmp_path}", ModelOptions()).accepts
    assert (sorted(accepts.modalities), accepts.max_frames) == (modalities.split(), cap)
