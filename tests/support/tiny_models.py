"""Real transformers classes with a few thousand random weights, saved as their families are published.

They know nothing, but what they compute depends on every input, which is enough to show what reached them.
"""

import json
import shutil
from base64 import b64encode
from dataclasses import dataclass, field, replace

import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from otoscope.models.hf import packing
from otoscope.models.hf.vision_tower import leave_out_vision_tower

WIDTH = 16
CHAT = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
THINKING = ["<think>", "</think>", "[THINK]", "[/THINK]", "<|channel|>", "<|message|>", "<|start|>", "<|end|>"]
QWEN2_SOUND = ["<|audio_bos|>", "<|AUDIO|>", "<|audio_eos|>"]
QWEN3_SOUND = ["<|audio_start|>", "<|audio_pad|>", "<|audio_end|>"]
PICTURES = {
    "image_token": "<|IMAGE|>",
    "video_token": "<|VIDEO|>",
    "vision_bos_token": "<|vision_bos|>",
    "vision_eos_token": "<|vision_eos|>",
}


def chat_template(body="{{ turn.content }}", opening=""):
    return (
        "{% for turn in messages %}<|im_start|>{{ turn.role }}{{ '\\n' }}" + body + "<|im_end|>{{ '\\n' }}{% endfor %}"
        "{% if add_generation_prompt %}<|im_start|>assistant{{ '\\n' }}" + opening + "{% endif %}"
    )


def sound_in_place(marks, video="<|vision_bos|><|VIDEO|><|vision_eos|>"):
    shown = f"'{''.join(marks)}' if 'audio' in part else '{video}' if 'video' in part else part.text"
    return chat_template("{% for part in turn.content %}{{ " + shown + " }}{% endfor %}")


# Audio Flamingo's has one mark however many clips there are, and puts it before all the text.
SOUND_FIRST = chat_template(
    "{{ '<sound>' if turn.content | selectattr('type', 'eq', 'audio') | list }}"
    "{{ turn.content | selectattr('type', 'eq', 'text') | map(attribute='text') | join }}"
)


def write_json(path, **fields):
    """Add to a JSON file, or make it."""
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | fields))


def edit_weights(folder, edit):
    weights = load_file(folder / "model.safetensors")
    save_file({name: each.clone() for name, each in edit(weights).items()}, folder / "model.safetensors")


def _tokenizer(folder, special=(), **settings):
    """A token for each byte. Its `eos_token` is not the one that ends a turn."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens([*CHAT, *special])
    # Some published tokenizers were saved while set to cut their input.
    tokenizer.enable_truncation(100)
    folder.mkdir(parents=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    named = {"eos_token": CHAT[0], "pad_token": CHAT[0], "tokenizer_class": "Qwen2Tokenizer"}
    write_json(folder / "tokenizer_config.json", **named | settings)
    return tokenizer.get_vocab()


def _layers(vocabulary, context, **more):
    return {
        "vocab_size": len(vocabulary),
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "max_position_embeddings": context,
        "tie_word_embeddings": False,
        **more,
    }


def _save(folder, model, published=lambda name: name):
    """The default weights are so small that every input would get the same reply."""
    random = torch.Generator().manual_seed(5)
    with torch.no_grad():
        for weight in model.parameters():
            if weight.dim() > 1:
                weight.copy_(torch.randn(weight.shape, generator=random) / weight[0].numel() ** 0.5)
    model.save_pretrained(folder)
    edit_weights(folder, lambda weights: {published(name): each for name, each in weights.items()})
    return folder


def causal(folder, context=2048, opening=""):
    vocabulary = _tokenizer(folder, THINKING, chat_template=chat_template(opening=opening))
    return _save(folder, transformers.Qwen2ForCausalLM(transformers.Qwen2Config(**_layers(vocabulary, context))))


def encoder_decoder(folder, context=2048):
    vocabulary = _tokenizer(folder, model_max_length=context)
    ends = dict.fromkeys(("eos_token_id", "pad_token_id", "decoder_start_token_id"), vocabulary[CHAT[0]])
    config = transformers.T5Config(
        vocab_size=len(vocabulary), d_model=WIDTH, d_kv=8, d_ff=WIDTH, num_layers=1, num_heads=2, **ends
    )
    return _save(folder, transformers.T5ForConditionalGeneration(config))


def t5(folder, **settings):
    """With T5's own kind of tokenizer: a token for each letter, at the start of a word and within one."""
    letters = [
        (start + letter, -1.0 - len(start))
        for letter in "abcdefghijklmnopqrstuvwxyz0123456789.,?'"
        for start in ("", "▁")
    ]
    vocabulary = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), ("▁", -2.0), *letters]
    tokenizer = transformers.T5Tokenizer(vocab=vocabulary, extra_ids=2, model_max_length=512)
    tokenizer.save_pretrained(folder)
    sizes = {"d_model": WIDTH, "d_kv": 4, "d_ff": 2 * WIDTH, "num_layers": 2, "num_heads": 3}
    config = transformers.T5Config(vocab_size=len(tokenizer) + 3, decoder_start_token_id=0, **sizes | settings)
    return _save(folder, transformers.T5ForConditionalGeneration(config))


_EXTRACTOR = {"feature_extractor_type": "WhisperFeatureExtractor", "feature_size": 16, "sampling_rate": 16000}
_ENCODER = {
    "num_mel_bins": 16,
    "d_model": WIDTH,
    "encoder_layers": 1,
    "encoder_attention_heads": 2,
    "encoder_ffn_dim": WIDTH,
}
_EYES = {"depth": 1, "hidden_size": WIDTH, "intermediate_size": WIDTH, "num_heads": 2, "out_hidden_size": WIDTH}
# Large patches keep the tokens of a frame few.
_PATCHES = {"patch_size": 56}
_EYES |= _PATCHES
_WINDOWS = {"fullatt_block_indexes": [0], "window_size": 224}
_DEEP = {"deepstack_visual_indexes": [0], "num_position_embeddings": 4}
_ROPE = {"rope_type": "default", "rope_theta": 10000.0, "mrope_section": [2, 1, 1]}


def _as_published(name):
    """Checks that transformers still saves under the names in the hub's files, which are older than its own."""
    assert name.startswith(("audio_tower.", "multi_modal_projector.", "language_model.")), name
    return name


def qwen2_audio(folder, context=8192):
    """Its template is the one that the processor class brings."""
    vocabulary = _tokenizer(folder, QWEN2_SOUND)
    write_json(folder / "preprocessor_config.json", **_EXTRACTOR, chunk_length=30)
    config = transformers.Qwen2AudioConfig(
        audio_config=dict(_ENCODER), text_config=_layers(vocabulary, context), audio_token_index=vocabulary["<|AUDIO|>"]
    )
    return _save(folder, transformers.Qwen2AudioForConditionalGeneration(config), _as_published)


def audio_flamingo(folder, context=8192):
    """75 s are two and a half of its windows, of which the processor keeps two."""
    vocabulary = _tokenizer(folder, ["<sound>"])
    write_json(folder / "processor_config.json", feature_extractor=_EXTRACTOR, max_audio_len=75)
    (folder / "chat_template.jinja").write_text(SOUND_FIRST)
    encoder = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.AudioFlamingo3Config(
        audio_config=encoder | {"num_mel_bins": 16},
        text_config=_layers(vocabulary, context, use_cache=False),
        audio_token_id=vocabulary["<sound>"],
    )
    return _save(folder, transformers.AudioFlamingo3ForConditionalGeneration(config), _as_published)


def glm_asr(folder, context=8192):
    vocabulary = _tokenizer(folder, ["<|pad|>"])
    write_json(folder / "processor_config.json", feature_extractor=_EXTRACTOR, max_audio_len=75)
    (folder / "chat_template.jinja").write_text(sound_in_place(["<|pad|>"]))
    # Its projector takes four frames of the encoder at once, and is as wide as the encoder's feed-forward layer.
    encoder = {"hidden_size": WIDTH, "intermediate_size": 4 * WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.GlmAsrConfig(
        audio_config=encoder | {"num_mel_bins": 16},
        text_config=_layers(vocabulary, context, eos_token_id=vocabulary[CHAT[0]]),
        audio_token_id=vocabulary["<|pad|>"],
    )
    return _save(folder, transformers.GlmAsrForConditionalGeneration(config))


# Like the published one, it takes only the sound from the user's turn.
TRANSCRIBES = chat_template(
    "{% for part in turn.content %}{% if part.type == 'audio' %}" + "".join(QWEN3_SOUND) + "{% elif turn.role != "
    "'user' %}{{ part.text }}{% endif %}{% endfor %}"
)


def qwen3_asr(folder, context=8192):
    named = dict(zip(("audio_bos_token", "audio_token", "audio_eos_token"), QWEN3_SOUND, strict=True))
    vocabulary = _tokenizer(folder, QWEN3_SOUND, extra_special_tokens=named)
    extractor = _EXTRACTOR | {"feature_extractor_type": "Qwen3ASRFeatureExtractor"}
    write_json(folder / "processor_config.json", feature_extractor=extractor)
    (folder / "chat_template.jinja").write_text(sound_in_place(QWEN3_SOUND))
    config = transformers.Qwen3ASRConfig(
        audio_config=_ENCODER | {"output_dim": WIDTH, "downsample_hidden_size": 4},
        text_config=_layers(vocabulary, context, head_dim=8),
        audio_token_id=vocabulary[QWEN3_SOUND[1]],
        **dict.fromkeys(("pad_token_id", "eos_token_id"), vocabulary[CHAT[0]]),
    )
    return _save(folder, transformers.Qwen3ASRForConditionalGeneration(config))


def _gemma_tokenizer(folder, extractor):
    """The template writes the start token, which the tokenizer would add too. Marks for pictures come first."""
    names = ("boi_token", "boa_token", "eoi_token", "image_token", "eoa_token", "audio_token")
    named = {name: f"<{name}>" for name in names}
    vocabulary = _tokenizer(
        folder, ["<bos>", *named.values()], extra_special_tokens=named, bos_token="<bos>", add_bos_token=True
    )
    write_json(folder / "processor_config.json", feature_extractor=_EXTRACTOR | {"feature_extractor_type": extractor})
    (folder / "chat_template.jinja").write_text("<bos>" + sound_in_place(["<audio_token>"]))
    return vocabulary, {f"{name}_id": vocabulary[token] for name, token in named.items()}


def gemma_3n(folder, context=8192):
    """Saved with a vision tower that only timm could build."""
    vocabulary, ids = _gemma_tokenizer(folder, "Gemma3nAudioFeatureExtractor")
    text = {"head_dim": 8, "hidden_size_per_layer_input": 4, "num_kv_shared_layers": 0, "laurel_rank": 2}
    ears = {"input_feat_size": 16, "conf_num_attention_heads": 2, "conf_num_hidden_layers": 1}
    sizes = {"hidden_size": WIDTH, "vocab_size": 2}
    config = transformers.Gemma3nConfig(
        text_config=_layers(vocabulary, context, vocab_size_per_layer_input=ids["eoi_token_id"], **text),
        audio_config=sizes | ears | {"sscp_conv_channel_size": [4, 4], "vocab_offset": ids["eoa_token_id"]},
        vision_config=sizes | {"vocab_offset": ids["eoi_token_id"]},
        **ids,
    )
    published = config.to_dict()
    leave_out_vision_tower(config)
    _save(folder, transformers.Gemma3nForConditionalGeneration(config))
    edit_weights(folder, lambda weights: weights | {"model.vision_tower.timm_model.stem.weight": torch.ones(1)})
    write_json(folder / "config.json", vision_config=published["vision_config"])
    return folder


def gemma_4(folder, context=8192):
    vocabulary, ids = _gemma_tokenizer(folder, "Gemma4AudioFeatureExtractor")
    text = {"head_dim": 8, "global_head_dim": 8, "hidden_size_per_layer_input": 4}
    ears = {"hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2, "output_proj_dims": WIDTH}
    config = transformers.Gemma4Config(
        text_config=_layers(vocabulary, context, vocab_size_per_layer_input=len(vocabulary), **text),
        audio_config=ears | {"subsampling_conv_channels": [16, 4]},
        **ids,
    )
    return _save(folder, transformers.Gemma4ForConditionalGeneration(config))


def _add_adapter(folder, model, targets):
    from peft import LoraConfig, get_peft_model

    torch.manual_seed(5)
    get_peft_model(model, LoraConfig(r=2, target_modules=targets, init_lora_weights=False)).save_pretrained(folder)


def phi_4(folder, context=8192):
    """Its template takes only strings, and it hears with an adapter in a subfolder."""
    named = {"image_token": "<|image|>", "audio_token": "<|audio|>"}
    vocabulary = _tokenizer(folder, named.values(), extra_special_tokens=named, chat_template=chat_template())
    extractor = _EXTRACTOR | {"feature_extractor_type": "Phi4MultimodalFeatureExtractor"}
    write_json(folder / "preprocessor_config.json", **extractor)
    widths = ("hidden_size", "intermediate_size", "ext_pw_out_channel", "depthwise_separable_out_channel")
    ears = dict.fromkeys((*widths, "input_size"), WIDTH) | {"num_blocks": 1, "num_attention_heads": 2}
    config = transformers.Phi4MultimodalConfig(
        **_layers(vocabulary, context),
        audio_config=ears | {"nemo_conv_channels": 4, "audio_token_id": vocabulary["<|audio|>"]},
        vision_config=_STILL_EYES | {"crop_size": 32, "image_token_id": vocabulary["<|image|>"]},
        **dict.fromkeys(("bos_token_id", "pad_token_id", "eos_token_id"), vocabulary[CHAT[0]]),
    )
    _save(folder, model := transformers.Phi4MultimodalForCausalLM(config))
    _add_adapter(folder / "speech-lora", model, r"model.layers.\d+.self_attn.qkv_proj")
    return folder


def granite_speech(folder, context=8192):
    """Its template takes only strings, and it hears with an adapter beside its weights."""
    vocabulary = _tokenizer(folder, ["<|audio|>"], chat_template=chat_template())
    write_json(folder / "preprocessor_config.json", feature_extractor_type="GraniteSpeechFeatureExtractor")
    projector = {"hidden_size": WIDTH, "encoder_hidden_size": WIDTH, "intermediate_size": WIDTH}
    config = transformers.GraniteSpeechConfig(
        text_config=_layers(vocabulary, context, model_type="granite"),
        encoder_config={"num_layers": 2, "hidden_dim": WIDTH, "num_heads": 2},
        projector_config=projector | {"num_hidden_layers": 1, "num_attention_heads": 2},
        audio_token_index=vocabulary["<|audio|>"],
    )
    _save(folder, model := transformers.GraniteSpeechForConditionalGeneration(config))
    _add_adapter(folder, model, ["q_proj", "v_proj"])
    return folder


def voxtral(folder, context=8192):
    """Its tokenizer is Mistral's `tekken.json`, here with a token for each byte."""
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    marks = {each["rank"]: each["token_str"].value for each in Tekkenizer.DEPRECATED_SPECIAL_TOKENS}
    marks |= {24: "[AUDIO]", 25: "[BEGIN_AUDIO]", 34: "[TRANSCRIBE]"}
    special = [{"rank": at, "token_str": marks.get(at, f"<SPECIAL_{at}>"), "is_control": True} for at in range(40)]
    letters = [{"rank": at, "token_bytes": b64encode(bytes([at])).decode(), "token_str": None} for at in range(256)]
    sizes = {"num_vocab_tokens": 256, "default_vocab_size": 296, "default_num_special_tokens": 40}
    spectrum = {"num_mel_bins": 16, "hop_length": 160, "window_size": 400}
    sound = {"sampling_rate": 16000, "frame_rate": 12.5, "chunk_length_s": 30.0, "audio_encoding_config": spectrum}
    folder.mkdir(parents=True)
    settings = sizes | {"pattern": r"\S+|\s+", "version": "v7"}
    write_json(folder / "tekken.json", config=settings, vocab=letters, special_tokens=special, audio=sound)
    write_json(folder / "preprocessor_config.json", **_EXTRACTOR)
    encoder = {"hidden_size": WIDTH, "intermediate_size": 4 * WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.VoxtralConfig(
        audio_config=encoder | {"num_mel_bins": 16},
        text_config=_layers(range(296), context, head_dim=8),
        audio_token_id=24,
    )
    return _save(folder, transformers.VoxtralForConditionalGeneration(config))


def whisper(folder):
    """Like a fine-tuned large-v3 that transformers saved: 128 mel bins, named only in `processor_config.json`."""
    marks = ["<|startoftranscript|>", "<|en|>", "<|translate|>", "<|transcribe|>", "<|startoflm|>", "<|startofprev|>"]
    vocabulary = _tokenizer(
        folder, [*marks, "<|nospeech|>", "<|notimestamps|>"], tokenizer_class="WhisperTokenizer", bos_token=CHAT[0]
    )
    write_json(folder / "processor_config.json", feature_extractor=_EXTRACTOR | {"feature_size": 128})
    decoder = {"decoder_layers": 1, "decoder_attention_heads": 2, "decoder_ffn_dim": WIDTH}
    ends = dict.fromkeys(("bos_token_id", "pad_token_id", "eos_token_id"), vocabulary[CHAT[0]])
    config = transformers.WhisperConfig(
        **_ENCODER | {"num_mel_bins": 128} | decoder | ends,
        vocab_size=len(vocabulary),
        decoder_start_token_id=vocabulary[marks[0]],
        begin_suppress_tokens=[],
        suppress_tokens=[],
    )
    return _save(folder, transformers.WhisperForConditionalGeneration(config))


def _omni_tokenizer(folder, marks):
    named = dict(zip(("audio_bos_token", "audio_token", "audio_eos_token"), marks, strict=True)) | PICTURES
    vocabulary = _tokenizer(folder, named.values(), extra_special_tokens=named)
    write_json(folder / "chat_template.json", chat_template=sound_in_place(marks))
    ids = {
        "audio_start_token_id": marks[0],
        "audio_token_id": marks[1],
        "audio_end_token_id": marks[2],
        "image_token_id": "<|IMAGE|>",
        "video_token_id": "<|VIDEO|>",
        "vision_start_token_id": "<|vision_bos|>",
    }
    return vocabulary, {name: vocabulary[token] for name, token in ids.items()}


def _save_omni(folder, thinker, model_type):
    """The whole model's layout: the thinker under a prefix, beside a talker, and no end token for either."""

    def published(name):
        name = name.removeprefix("thinker.")
        assert name.startswith(("audio_tower.", "visual.", "lm_head.", "model.layers.", "model.embed", "model.norm"))
        return f"thinker.{name}"

    _save(folder, thinker, published)
    edit_weights(folder, lambda weights: weights | {"talker.model.norm.weight": torch.ones(WIDTH)})
    config = {"model_type": model_type, "thinker_config": json.loads((folder / "config.json").read_text())}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "generation_config.json").write_text(json.dumps({"talker_temperature": 0.9}))
    write_json(folder / "preprocessor_config.json", **_EXTRACTOR, image_processor_type="Qwen2VLImageProcessor")
    return folder


def qwen2_5_omni(folder, context=8192):
    vocabulary, ids = _omni_tokenizer(folder, QWEN2_SOUND)
    write_json(folder / "preprocessor_config.json", chunk_length=40, processor_class="Qwen2_5OmniProcessor", **_PATCHES)
    config = transformers.Qwen2_5OmniThinkerConfig(
        audio_config=_ENCODER | {"output_dim": WIDTH},
        vision_config=_EYES | _WINDOWS,
        text_config=_layers(vocabulary, context, rope_parameters=dict(_ROPE)),
        **ids,
    )
    return _save_omni(folder, transformers.Qwen2_5OmniThinkerForConditionalGeneration(config), "qwen2_5_omni")


def qwen3_omni(folder, context=1300):
    """Its extractor has `n_samples` and no `chunk_length`, so transformers takes it for one of 30 s."""
    vocabulary, ids = _omni_tokenizer(folder, QWEN3_SOUND)
    write_json(folder / "preprocessor_config.json", n_samples=4_800_000, nb_max_frames=30_000)
    write_json(folder / "preprocessor_config.json", processor_class="Qwen3OmniMoeProcessor", **_PATCHES)
    experts = {"num_experts": 2, "num_experts_per_tok": 2, "moe_intermediate_size": WIDTH}
    config = transformers.Qwen3OmniMoeThinkerConfig(
        audio_config=_ENCODER | {"output_dim": WIDTH, "downsample_hidden_size": 4},
        vision_config=_EYES | _DEEP,
        position_id_per_seconds=13,
        text_config=_layers(vocabulary, context, rope_parameters=dict(_ROPE), **experts),
        **ids,
    )
    return _save_omni(folder, transformers.Qwen3OmniMoeThinkerForConditionalGeneration(config), "qwen3_omni_moe")


def _qwen_vl(folder, config_class, eyes, context, settings, **layers):
    marks = ["<|vision_start|>", "<|video_pad|>", "<|vision_end|>", "<|image_pad|>"]
    vocabulary = _tokenizer(folder, marks)
    write_json(folder / "chat_template.json", chat_template=sound_in_place([], "".join(marks[:3])))
    write_json(folder / "preprocessor_config.json", image_processor_type="Qwen2VLImageProcessor", **_PATCHES)
    if settings:
        write_json(folder / "video_preprocessor_config.json", **settings, **_PATCHES)
    names = ("vision_start_token_id", "video_token_id", "vision_end_token_id", "image_token_id")
    config = config_class(
        vision_config=eyes,
        text_config=_layers(vocabulary, context, rope_parameters=dict(_ROPE), **layers),
        **{name: vocabulary[mark] for name, mark in zip(names, marks, strict=True)},
    )
    return _save(folder, transformers.AutoModelForImageTextToText.from_config(config))


def qwen2_vl(folder, context=8192):
    eyes = {"depth": 1, "embed_dim": WIDTH, "hidden_size": WIDTH, "num_heads": 2, **_PATCHES}
    return _qwen_vl(folder, transformers.Qwen2VLConfig, eyes, context, None)


def qwen2_5_vl(folder, context=8192):
    return _qwen_vl(folder, transformers.Qwen2_5_VLConfig, _EYES | _WINDOWS, context, None)


def qwen3_vl(folder, context=8192):
    """Its processor samples 2 frames a second unless told not to."""
    settings = {"size": {"shortest_edge": 4096, "longest_edge": 25_165_824}}
    return _qwen_vl(folder, transformers.Qwen3VLConfig, _EYES | _DEEP, context, settings, head_dim=8)


_STILL_EYES = {
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 8,
}


def smolvlm(folder, context=8192):
    """Its processor brings its own template for video. It takes 16 frames."""
    vocabulary = _tokenizer(folder, ["<image>", "<fake_token_around_image>", "<global-img>", "<end_of_utterance>"])
    write_json(folder / "chat_template.json", chat_template=sound_in_place([], ""))
    write_json(folder / "processor_config.json", image_seq_len=4)
    size = {"longest_edge": 32}
    write_json(
        folder / "preprocessor_config.json",
        image_processor_type="SmolVLMImageProcessor",
        size=size,
        max_image_size=size,
        video_sampling={"fps": 1, "max_frames": 16, "video_size": size},
    )
    config = transformers.SmolVLMConfig(
        vision_config=dict(_STILL_EYES), text_config=_layers(vocabulary, context), image_token_id=vocabulary["<image>"]
    )
    return _save(folder, transformers.SmolVLMForConditionalGeneration(config))


def llava_onevision(folder, context=8192):
    """Its tokenizer has a template of its own, for plain text."""
    vocabulary = _tokenizer(folder, ["<image>", "<video>"], chat_template=chat_template())
    write_json(folder / "chat_template.json", chat_template=sound_in_place([], "<video>"))
    write_json(folder / "processor_config.json", num_image_tokens=16)
    write_json(folder / "preprocessor_config.json", size={"height": 32, "width": 32})
    config = transformers.LlavaOnevisionConfig(
        vision_config=_STILL_EYES | {"model_type": "siglip_vision_model", "vision_use_head": False},
        text_config=_layers(vocabulary, context),
        image_token_index=vocabulary["<image>"],
        video_token_index=vocabulary["<video>"],
    )
    return _save(folder, transformers.LlavaOnevisionForConditionalGeneration(config))


class Zoo:
    """Builds each model once, and hands out copies that a test may spoil."""

    def __init__(self, folder):
        self._folder = folder

    def copy(self, build, target, **settings):
        original = self._folder / f"{build.__name__}{sorted(settings.items())}"
        if not original.exists():
            build(original, **settings)
        return shutil.copytree(original, target)


@dataclass
class Spy:
    """What the models of a run were given and computed."""

    loads: int = 0
    prompts: list = field(default_factory=list)
    scores: list = field(default_factory=list)
    """Of each reply's first token."""
    inputs: list = field(default_factory=list)
    positions: list = field(default_factory=list)
    """Of each prompt's tokens, as the language model was given them."""
    script: str | None = None
    """What the model is made to write, in place of its own choice."""

    def watch(self, monkeypatch, back_end):
        load, decode = back_end.load_weights, packing.decode

        def load_and_watch(model_class, config, tokenizer, *more):
            self.loads += 1
            model = load(model_class, config, tokenizer, *more)
            generate = model.generate

            def generate_and_watch(**inputs):
                step, known = self._steer(tokenizer, inputs["input_ids"][0]), len(self.scores)

                def note_positions(_, __, given):
                    if len(self.scores) == known:
                        self.positions.append(given.get("position_ids"))

                self.inputs.append(inputs)
                processors = [*inputs["logits_processor"], lambda _, scores: step(scores)]
                with model.get_decoder().register_forward_pre_hook(note_positions, with_kwargs=True):
                    return generate(**inputs | {"logits_processor": processors})

            def decode_and_watch(model, groups, *, choose, **options):
                """One prompt at a time, so that a row of scores belongs to a known reply."""
                for number, prompt in enumerate(prompt for group in groups for prompt in group.prompts):
                    step = self._steer(tokenizer, prompt)
                    alone = [packing.PromptGroup([prompt])]

                    def steered(scores, rows, step=step, number=number):
                        return choose(step(scores), [number] * len(rows))

                    [done] = decode(model, alone, choose=steered, **options)
                    yield replace(done, number=number)

            model.generate = generate_and_watch
            monkeypatch.setattr(packing, "decode", decode_and_watch)
            return model

        monkeypatch.setattr(back_end, "load_weights", load_and_watch)
        return self

    def _steer(self, tokenizer, prompt):
        """What each step's scores for the reply to `prompt` pass through."""
        self.prompts.append(tokenizer.decode(prompt))
        script, steps = tokenizer.encode(self.script or "", add_special_tokens=False), []

        def step(scores):
            scores = scores.clone()
            for row in scores:
                if not steps:
                    self.scores.append(row.clone())
                if len(steps) < len(script):
                    row[script[len(steps)]] = 1e9
                steps.append(None)
            return scores

        return step
