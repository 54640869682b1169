"""Models that hear, and may see, on transformers. They reply in text; an Omni model's talker is never loaded."""

from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

from otoscope.core.audio import RATE
from otoscope.core.request import Reply, Request, one_message
from otoscope.media.wav import read_samples
from otoscope.models.base import Identity, LocalModel, ModelOptions
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.hf.audio_check import check_features, count_placeholders, encoder_must_run
from otoscope.models.hf.families import Family, Inputs
from otoscope.models.hf.frames import frames_a_step, load_video_processor, video_arguments
from otoscope.models.hf.prompt import Content, apply_whole, as_blocks, as_string
from otoscope.models.hf.runtime import complete, load_template, load_tokenizer, load_weights, quieten_transformers
from otoscope.models.hf.template import places_sound, with_template_abilities
from otoscope.models.hf.torchvision_check import require_video_packages
from otoscope.models.hf.video_check import check_frames, pictures_must_arrive
from otoscope.models.hf.vision_tower import leave_out_vision_tower


class AudioModel(LocalModel):
    def __init__(self, checkpoint: Checkpoint, family: Family, options: ModelOptions) -> None:
        super().__init__(f"hf:{checkpoint.name}")
        self._checkpoint, self._family, self._device = checkpoint, family, options.device
        self.accepts = family.capabilities(checkpoint)
        if family.max_clips != 1:
            content = as_string if family.marks_in_text else as_blocks
            self.accepts = with_template_abilities(self.accepts, checkpoint, content)
        self._model: Any = None
        self._processor: Any = None

    def identity(self) -> Identity:
        return {"model": self.name, "revision": self._checkpoint.revision}

    def require_video(self) -> None:
        require_video_packages(self._checkpoint)

    def load(self) -> None:
        quieten_transformers()
        import transformers

        folder = str(self._checkpoint.folder)
        self._processor = self._open_processor()
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.model_type == "gemma3n":
            leave_out_vision_tower(config)
        self._model = load_weights(
            getattr(transformers, self._family.model_class),
            getattr(config, "thinker_config", config),
            self._processor.tokenizer,
            folder,
            self._device,
        )
        # An adapter beside the weights was loaded with them, and Granite Speech switches its own on and off.
        if self._switches_adapter:
            self._model.load_adapter(str(self._checkpoint.adapter), adapter_name="speech")
            self._model.eval()
        # The Qwen classes score every position of the prompt, which takes gigabytes for minutes of sound.
        self._model.get_output_embeddings().register_forward_pre_hook(lambda _, hidden: hidden[0][:, -1:])

    def generate(self, request: Request) -> Reply:
        clips, video, config = request.audio, request.video, self._model.config
        inputs = self._inputs(request)
        if clips:
            check_features(inputs, clips, self._family)
        if self._switches_adapter:
            (self._model.enable_adapters if clips else self._model.disable_adapters)()
        tokens = inputs["input_ids"][0].tolist()
        if video:
            check_frames(inputs, video, frames_a_step(self._video_processor))
            # The processor does not pass this on, and without it the model gives the sound wrong positions.
            inputs = {**inputs, "use_audio_in_video": video.sound is not None}
            # Only frames part the tokens of a sound track.
            tokens = [token for token in tokens if token != config.video_token_id]
        # The model's id and not the tokenizer's: where the two differ, the sound is put nowhere.
        placeholder = (config if hasattr(config, "audio_token_id") else config.audio_config).audio_token_id
        audio_tokens = count_placeholders(tokens, placeholder, clips, self._family)
        with (
            encoder_must_run(attrgetter(self._family.encoder)(self._model)) if clips else nullcontext(),
            pictures_must_arrive(self._model, inputs["input_ids"][0]) if video else nullcontext(),
        ):
            reply = complete(self._model, self._processor.tokenizer, inputs, request, self)
        hears_with_adapter = config.model_type == "phi4_multimodal" or getattr(config, "has_lora_adapter", False)
        if clips and hears_with_adapter and not self._checkpoint.adapter:
            reply = replace(reply, warning=f"{self.name} lacks its speech adapter; add it, unless it was merged in")
        return replace(reply, usage=replace(reply.usage, audio_tokens=audio_tokens))

    def _open_processor(self) -> Any:
        folder = str(self._checkpoint.folder)
        processor = _load_processor(folder, self._family)
        processor.chat_template = processor.chat_template or load_template(folder, processor.tokenizer)
        return processor

    def _inputs(self, request: Request) -> Inputs:
        processor = self._video_processor if request.video else self._processor
        prompt, start = self._prompt(request), processor.tokenizer.bos_token
        inputs: Inputs = processor(
            text=[prompt],
            audio=[read_samples(clip) for clip in request.audio] or None,
            **video_arguments(request.video, processor) if request.video else {},
            **self._interleaving(request),
            sampling_rate=RATE,
            return_tensors="pt",
            # A length that was saved with the tokenizer would also be applied to the samples.
            max_length=None,
            text_kwargs={"truncation": False, "add_special_tokens": not (start and prompt.startswith(start))},
            audio_kwargs=dict(self._family.audio_settings),
        )
        return inputs

    @cached_property
    def _switches_adapter(self) -> bool:
        """Phi-4-multimodal hears with an adapter in a subfolder, and reads without it."""
        return self._checkpoint.adapter not in (None, self._checkpoint.folder)

    @cached_property
    def _content(self) -> Content:
        """Where the template is a text model's and takes only strings, a clip's mark is written in the text."""
        mark = str(self._processor.audio_token)
        own_place = not self._family.marks_in_text or places_sound(self._processor.apply_chat_template, mark)
        return as_blocks if own_place else partial(as_string, mark=mark)

    @cached_property
    def _video_processor(self) -> Any:
        return load_video_processor(self._checkpoint, self._processor.tokenizer)

    def _prompt(self, request: Request) -> str:
        if self._family.max_clips == 1:
            # Such a template puts the sound first, and runs the texts around it together with no space.
            request = replace(request, messages=one_message(*request.audio, request.text))
        return str(apply_whole(self._processor.apply_chat_template, request, self._content, self.name, tokenize=False))

    def _interleaving(self, request: Request) -> dict[str, Any]:
        """Has the processor weave a video's sound track between its frames, by the model's own clock."""
        if not (request.video and request.video.sound):
            return {}
        config = self._model.config
        clock = ("position_id_per_seconds", "seconds_per_chunk")
        media = [part for part in request.parts if not isinstance(part, str)]
        return {
            "load_audio_from_video": True,
            "audio_from_video_indices": [0 if part is request.video else None for part in media],
            **{name: float(getattr(config, name)) for name in clock if hasattr(config, name)},
        }


def _load_processor(folder: str, family: Family) -> Any:
    import transformers

    processor_class = getattr(transformers, family.processor_class)
    tokenizer = load_tokenizer(folder)
    if not (pictures := {"image_processor", "video_processor"} & {*processor_class.get_attributes()}):
        return processor_class.from_pretrained(folder, tokenizer=tokenizer)

    class SoundOnly(processor_class):  # type: ignore[misc, valid-type]
        """The real processor without its parts for pictures, which need torchvision and touch no sound."""

        def check_argument_for_proper_class(self, name: str, part: object) -> object:
            return None if part is None else super().check_argument_for_proper_class(name, part)

        def __repr__(self) -> str:
            return str(processor_class.__name__)

    [extractor] = {"feature_extractor", "audio_processor"} & {*processor_class.get_attributes()}
    settings, _ = processor_class.get_processor_dict(folder)
    return SoundOnly.from_dict(
        settings,
        **dict.fromkeys(pictures),
        **{extractor: transformers.AutoFeatureExtractor.from_pretrained(folder, trust_remote_code=False)},
        tokenizer=tokenizer,
    )
