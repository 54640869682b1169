"""The audio families, from the command line through their real processors and model classes."""

import json
import subprocess
import sys
from importlib.util import find_spec
from itertools import combinations

import numpy as np
import pytest
from support.project import hears_pitch
from support.sound import tone, write_wav

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from support import tiny_models as tiny  # noqa: E402

from otoscope.models.hf import audio as hf_audio  # noqa: E402
from otoscope.models.hf.families import FAMILIES  # noqa: E402

SECONDS = {tiny.qwen2_audio: 30, tiny.qwen2_5_omni: 40, tiny.qwen3_omni: 50, tiny.audio_flamingo: 60}
"""The longest clip that each tiny checkpoint takes."""
MANY_CLIPS = [tiny.qwen2_audio, tiny.qwen2_5_omni, tiny.qwen3_omni]
every_family = pytest.mark.parametrize("family", SECONDS)


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    return tiny.Zoo(tmp_path_factory.mktemp("zoo"))


@pytest.fixture
def family():
    return tiny.qwen2_5_omni


@pytest.fixture
def model(zoo, project, family):
    return zoo.copy(family, project.folder / "model")


@pytest.fixture
def spy(monkeypatch):
    return tiny.Spy().watch(monkeypatch, hf_audio)


def run(project, *more, conditions="audio", out="out", tokens=4):
    named = ["--model", "hf:model", "--conditions", conditions, "--out", out, "--max-tokens", tokens]
    return project.otoscope("run", "suite.jsonl", *named, *more)


def write_suite(project, *recordings, **fields):
    names = [write_wav(project.folder / f"{at}.wav", sound).name for at, sound in enumerate(recordings)]
    rows = [{"id": name, "audio": name, "question": "Which pitch?", "answer": "high"} | fields for name in names]
    project.write("suite.jsonl", rows)


def tokens_a_second(family):
    return 13 if family is tiny.qwen3_omni else 25


def assert_unanswered(project, done, words):
    [row] = project.rows()
    assert done.status == 3 and row["outcome"] == "error" and not row["reply"]
    assert words in row["reason"]


@every_family
def test_replies_follow_the_sound(project, model, spy, family):
    write_suite(project, tone(200, 4), tone(3000, 4), np.zeros(64000), np.random.default_rng(0).uniform(-1, 1, 64000))
    assert run(project, tokens=12).status == 0
    rows = project.rows()
    assert len(set(spy.prompts)) == 1
    assert not any(torch.allclose(*pair, atol=1e-3) for pair in combinations(spy.scores, 2))
    assert len({row["reply"] for row in rows}) > 1
    assert all(row["audio_tokens"] == 4 * tokens_a_second(family) < row["input_tokens"] for row in rows)


@every_family
def test_the_last_second_of_the_longest_clip_is_heard(project, model, spy, family):
    # The ends are quieter, since a clip's loudest moment sets the floor of all its features.
    start = tone(200, SECONDS[family] - 1)
    write_suite(project, np.r_[start, tone(200) / 2], np.r_[start, tone(3000) / 2])
    assert run(project).status == 0
    assert not any(row.get("windows") for row in project.rows())
    assert len(spy.scores) == 2 and not torch.allclose(*spy.scores, atol=1e-5)


@every_family
def test_a_longer_recording_is_heard_in_windows(project, model, spy, family):
    seconds = SECONDS[family] + 0.5
    write_suite(project, tone(200, seconds))
    spy.script = "a hum<|im_end|>"
    assert run(project).status == 0
    [row] = project.rows()
    assert row["windows"] == 2
    assert row["audio_tokens"] == pytest.approx(seconds * tokens_a_second(family), abs=2)


@every_family
def test_text_alone_is_answered_with_the_system_prompt(project, model, spy):
    project.tones(1)
    spy.script = "200<|im_end|>and another turn"
    assert run(project, "--system", "Be brief.", conditions="audio,oracle,blind", tokens=20).status == 0
    assert [row["outcome"] for row in project.rows()] == ["correct"] * 3
    assert [row["reply"] for row in project.rows()] == ["200"] * 3
    assert [bool(row["audio_tokens"]) for row in project.rows()] == [True, False, False]
    assert all(prompt.startswith("<|im_start|>system\nBe brief.<|im_end|>") for prompt in spy.prompts)
    assert sum("the pitch is 200" in prompt for prompt in spy.prompts) == 1


@pytest.mark.parametrize("family", MANY_CLIPS)
def test_each_of_several_clips_is_heard_in_its_place(project, model, spy, family):
    clips = [{"label": "Ann:", "start": 0, "end": 1}, {"label": "Bob:", "start": 1, "end": 3}]
    write_suite(project, tone(200, 3), np.r_[tone(200), tone(900, 2)], clips=clips, clips_only=True)
    assert run(project).status == 0
    mark = "<|audio_pad|>" if family is tiny.qwen3_omni else "<|AUDIO|>"
    ann, bob = spy.prompts[0].split("Ann:")[1].split("Bob:")
    assert (ann.count(mark), bob.count(mark)) == (tokens_a_second(family), 2 * tokens_a_second(family))
    assert not torch.allclose(*spy.scores, atol=1e-3)


@pytest.mark.parametrize("family", [tiny.audio_flamingo])
def test_a_model_of_one_clip_refuses_two_before_it_loads_and_keeps_texts_apart(project, model, spy):
    clips = [{"label": "Ann:", "start": 0, "end": 1}]
    write_suite(project, tone(200, 2), clips=clips)
    done = run(project)
    assert done.status == 2 and "takes 1 clip" in done.err and spy.loads == 0
    write_suite(project, tone(200, 2), clips=clips, clips_only=True)
    assert run(project).status == 0
    assert "<sound>Ann:\n\n" in spy.prompts[0]


@every_family
def test_half_precision_weights_get_half_precision_features(project, model, monkeypatch):
    monkeypatch.setattr("otoscope.models.hf.runtime._precision", lambda device: "bfloat16")
    write_suite(project, tone(200, 1.2345))
    assert run(project).status == 0


@every_family
def test_a_processor_that_ignores_the_sound_gets_no_answer(project, model, spy, monkeypatch):
    load = hf_audio._load_processor

    def load_deaf(*arguments):
        processor = load(*arguments)
        monkeypatch.setattr(
            type(processor), "__call__", lambda self, text, **_: self.tokenizer(text, return_tensors="pt")
        )
        return processor

    monkeypatch.setattr(hf_audio, "_load_processor", load_deaf)
    write_suite(project, tone(200))
    assert_unanswered(project, run(project), "no audio features")
    assert spy.prompts == []


@every_family
def test_an_extractor_that_cuts_the_sound_gets_no_answer(project, model, monkeypatch):
    extract = transformers.WhisperFeatureExtractor.__call__

    def cut(self, clips, **others):
        return extract(self, [clip[:32000] for clip in clips], **others)

    monkeypatch.setattr(transformers.WhisperFeatureExtractor, "__call__", cut)
    write_suite(project, tone(200, 2.1))
    assert_unanswered(project, run(project), "cover 2.00 s of 2.10 s")


def needs(package, *values):
    missing = pytest.mark.skipif(not find_spec(package), reason=f"needs {package}: pip install '.[audio]'")
    return pytest.param(*values, marks=missing)


@pytest.mark.parametrize(
    ("family", "tokens"),
    [
        (tiny.glm_asr, 25),
        (tiny.qwen3_asr, 26),
        (tiny.gemma_3n, 188),
        (tiny.gemma_4, 50),
        needs("peft", tiny.phi_4, 25),
        needs("torchaudio", tiny.granite_speech, 21),
        needs("mistral_common", tiny.voxtral, 375),
    ],
)
def test_each_further_family_hears_to_the_end_and_reads_through_its_own_template(project, model, spy, family, tokens):
    start = tone(200, 1.8)
    write_suite(project, np.r_[start, tone(200, 0.2) / 2], np.r_[start, tone(3000, 0.2) / 2], transcript="It is high.")
    spy.script = "high"
    done = run(project, "--system", "Be brief.", conditions="audio,oracle")
    assert done.status == 0, done.out + done.err
    rows = project.results()
    assert [rows[name, "audio"]["audio_tokens"] for name in ("0.wav", "1.wav")] == [tokens] * 2
    assert {row["reply"] for row in rows.values()} == {"high"}
    heard = [at for at, prompt in enumerate(spy.prompts) if "It is high." not in prompt]
    assert len(spy.prompts) == 3 and not torch.allclose(*(spy.scores[at] for at in heard), atol=1e-6)
    assert all("Be brief." in each and "Which pitch?" in each and "'type'" not in each for each in spy.prompts)
    assert all(prompt.count("<bos>") <= 1 for prompt in spy.prompts)


@pytest.mark.parametrize("family", [tiny.gemma_4])
def test_gemma_hears_a_longer_recording_in_windows(project, model, spy):
    write_suite(project, tone(200, 30.5))
    spy.script = "hum<|im_end|>"
    assert run(project).status == 0
    assert project.rows()[0]["windows"] == 2 and project.rows()[0]["audio_tokens"] == pytest.approx(30.5 * 25, abs=2)


@pytest.mark.parametrize("family", [needs("peft", tiny.phi_4), needs("torchaudio", tiny.granite_speech)])
def test_a_speech_adapter_is_used_for_sound_and_not_for_text(project, model, spy):
    write_suite(project, tone(200))
    for condition in ("audio", "blind"):
        run(project, conditions=condition, out=f"{condition}-with")
    [weights] = model.rglob("adapter_model.safetensors")
    tiny.save_file({name: 0 * each for name, each in tiny.load_file(weights).items()}, weights)
    for condition in ("audio", "blind"):
        run(project, conditions=condition, out=f"{condition}-without")
    assert [torch.allclose(spy.scores[at], spy.scores[at + 2]) for at in (0, 1)] == [False, True]
    tiny.edit_weights(model, lambda weights: {name: each for name, each in weights.items() if "encoder." not in name})
    assert "the checkpoint lacks" in run(project, out="damaged").err


@pytest.mark.parametrize("family", [tiny.qwen3_asr, tiny.glm_asr])
def test_a_model_that_transcribes_is_a_recogniser_too(project, model, spy, serve, family):
    project.tones(1)
    if family is tiny.qwen3_asr:
        (model / "chat_template.jinja").write_text(tiny.TRANSCRIBES)
        refused = run(project)
        assert refused.status == 2 and "only transcribes" in refused.err and "model+hf:" in refused.err
    spy.script = "language English<asr_text>" * (family is tiny.qwen3_asr) + "the pitch is 200<|im_end|>"
    done = project.run(serve(hears_pitch), "--language", "en", model="hf:model+openai:reader")
    assert done.status == 0 and project.rows()[0]["outcome"] == "correct", done.out
    assert project.summary()["conditions"]["audio"]["wer"] == 0


def test_sound_that_does_not_fit_the_gpus_memory_is_heard_in_windows(project, model, spy, monkeypatch):
    thinker = transformers.Qwen2_5OmniThinkerForConditionalGeneration
    generate = thinker.generate

    def generate_in_little_memory(self, **inputs):
        if (inputs["input_ids"] == self.config.audio_token_id).sum() > 200:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
        return generate(self, **inputs)

    monkeypatch.setattr(thinker, "generate", generate_in_little_memory)
    write_suite(project, tone(200, 12))
    spy.script = "hum<|im_end|>"
    assert run(project).status == 0 and project.rows()[0]["windows"] > 1


def test_weights_are_loaded_straight_onto_the_gpu(project, model, monkeypatch):
    thinker, devices = transformers.Qwen2_5OmniThinkerForConditionalGeneration, []
    load = thinker.from_pretrained

    def load_on_cpu(*arguments, device_map, **others):
        devices.append(device_map)
        return load(*arguments, device_map="cpu", **others)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(thinker, "from_pretrained", load_on_cpu)
    write_suite(project, tone(200))
    assert run(project, "--device", "cuda:1").status == 0 and devices == ["cuda:1"]


def test_a_template_without_a_place_for_sound_gets_no_answer(project, model):
    tiny.write_json(model / "chat_template.json", chat_template=tiny.sound_in_place([]))
    write_suite(project, tone(200))
    assert_unanswered(project, run(project), "<|AUDIO|>")


def test_a_system_prompt_that_the_template_drops_opens_the_users_turn(project, model, spy):
    template = tiny.sound_in_place(tiny.QWEN2_SOUND).replace("in messages", "in messages[-1:]")
    tiny.write_json(model / "chat_template.json", chat_template=template)
    write_suite(project, tone(200))
    assert run(project, "--system", "Be brief.").status == 0
    assert spy.prompts[0].startswith("<|im_start|>user\nBe brief.")


def test_a_model_that_looks_for_another_placeholder_gets_no_answer(project, model):
    thinker = json.loads((model / "config.json").read_text())["thinker_config"]
    tiny.write_json(model / "config.json", thinker_config=thinker | {"audio_token_index": 9999})
    write_suite(project, tone(200))
    assert_unanswered(project, run(project), "0 place(s) for audio")


def test_features_that_generate_drops_get_no_answer(project, model, monkeypatch):
    thinker = transformers.Qwen2_5OmniThinkerForConditionalGeneration
    generate = thinker.generate
    monkeypatch.setattr(thinker, "generate", lambda self, input_features, **others: generate(self, **others))
    write_suite(project, tone(200))
    assert_unanswered(project, run(project), "audio encoder was not called")


@pytest.mark.parametrize("family", [tiny.qwen3_omni])
def test_sound_that_overflows_the_context_beside_its_question_is_split_and_not_cut(project, model, spy):
    write_suite(project, tone(200, 49), question="Which pitch? " * 48)
    spy.script = "a hum<|im_end|>"
    assert run(project).status == 0
    [row] = project.rows()
    assert row["windows"] > 1 and row["audio_tokens"] == pytest.approx(49 * 13, abs=row["windows"])


@every_family
def test_a_checkpoint_without_its_ears_stops_the_run(project, model):
    tiny.edit_weights(
        model, lambda weights: {name: each for name, each in weights.items() if "audio_tower" not in name}
    )
    write_suite(project, tone(200))
    done = run(project)
    assert done.status == 3 and "the checkpoint lacks" in done.err


def test_a_thinker_saved_alone_answers_as_the_whole_model_does(project, model, spy):
    write_suite(project, tone(200))
    run(project)
    thinker = json.loads((model / "config.json").read_text())["thinker_config"]
    (model / "config.json").write_text(json.dumps(thinker))
    tiny.edit_weights(model, lambda weights: {name.removeprefix("thinker."): each for name, each in weights.items()})
    assert run(project, out="alone").status == 0
    assert torch.allclose(*spy.scores, atol=1e-5)


@every_family
def test_scores_are_those_of_the_model_called_by_hand(project, model, spy, family):
    """Our processor, hook and decoding settings add nothing to what transformers computes."""
    write_suite(project, np.r_[tone(200), tone(700)])
    run(project)
    kind = FAMILIES[json.loads((model / "config.json").read_text())["model_type"]]
    by_hand = getattr(transformers, kind.model_class).from_pretrained(model)
    sound = np.rint(np.r_[tone(200), tone(700)] * 32767).astype(np.float32) / 32768
    padding = True if family is tiny.qwen3_omni else "max_length"
    features = transformers.WhisperFeatureExtractor.from_pretrained(model)(
        sound, sampling_rate=16000, padding=padding, return_attention_mask=True, return_tensors="pt"
    )
    prompt = transformers.AutoTokenizer.from_pretrained(model)(spy.prompts, return_tensors="pt")
    mask = "input_features_mask" if family is tiny.audio_flamingo else "feature_attention_mask"
    logits = by_hand(**prompt, input_features=features.input_features, **{mask: features.attention_mask}).logits
    assert torch.allclose(logits[0, -1], spy.scores[0], atol=1e-5)


@pytest.mark.parametrize("model_type", ["voxtral_realtime", "gemma4", "qwen2_vl"])
def test_another_multimodal_family_is_never_given_sound(project, model_type):
    (project.folder / "model").mkdir()
    tiny.write_json(project.folder / "model/config.json", model_type=model_type, audio_config={})
    write_suite(project, tone(200))
    done = run(project)
    assert done.status == 2 and "audio" in done.err and not (project.folder / "out/results.jsonl").exists()


def test_a_checkpoint_without_its_processor_is_bad_input(project, model):
    (model / "preprocessor_config.json").unlink()
    write_suite(project, tone(200))
    done = run(project)
    assert done.status == 2 and "save the processor" in done.err


def test_limits_are_known_without_torch_or_weights(project):
    published = {
        "Qwen2-Audio-7B-Instruct": ("qwen2_audio", 8192, {"chunk_length": 30}),
        "Qwen2.5-Omni-7B": ("qwen2_5_omni", 32768, {"chunk_length": 300}),
        "Qwen3-Omni-30B-A3B-Instruct": ("qwen3_omni_moe", 65536, {"n_samples": 4_800_000}),
        "Qwen3-Omni-30B-A3B-Thinking": ("qwen3_omni_moe", 65536, {"n_samples": 4_800_000}),
        "audio-flamingo-3-hf": ("audioflamingo3", 32768, {"chunk_length": 30}),
    }
    for name, (model_type, context, extractor) in published.items():
        folder, config = project.folder / name, {"text_config": {"max_position_embeddings": context}}
        folder.mkdir()
        config = {"thinker_config": config} if "omni" in model_type else config
        tiny.write_json(folder / "config.json", model_type=model_type, **config)
        tiny.write_json(folder / "preprocessor_config.json", **extractor)
    script = """
import json, sys
from otoscope.models.base import ModelOptions
from otoscope.models.registry import open_model
found = [open_model(f"hf:{name}", ModelOptions()).accepts for name in sys.argv[1:]]
assert not {"torch", "transformers"} & set(sys.modules)
print(json.dumps([[each.max_audio_seconds, each.max_request_seconds, each.max_clips, each.thinks] for each in found]))
"""
    assert json.loads(subprocess.check_output([sys.executable, "-c", script, *published])) == [
        [30, 163, None, False],
        [300, 655, None, False],
        [None, 2520, None, False],
        [None, 2520, None, True],
        [600, 655, 1, False],
    ]
