"""Models that hear, on transformers. They reply in text; an Omni model's talker is never loaded."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from otoscope.core.audio import RATE, Audio
from otoscope.core.errors import CallFailed
from otoscope.core.request import Part, Reply, Request
from otoscope.media.wav import read_samples
from otoscope.models.base import Identity, LocalModel, ModelOptions
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.hf_families import Family
from otoscope.models.hf_hearing import check_features, count_placeholders, encoder_must_run
from otoscope.models.hf_runtime import complete, load_tokenizer, load_weights, quieten_transformers


class AudioModel(LocalModel):
    def __init__(self, checkpoint: Checkpoint, family: Family, options: ModelOptions) -> None:
        super().__init__(f"hf:{checkpoint.name}")
        self._checkpoint, self._family, self._device = checkpoint, family, options.device
        self.accepts = family.capabilities(checkpoint)
        self._model: Any = None
        self._processor: Any = None

    def identity(self) -> Identity:
        return {"model": self.name, "revision": self._checkpoint.revision}

    def load(self) -> None:
        import transformers

        quieten_transformers()
        folder = str(self._checkpoint.folder)
        self._processor = _load_processor(folder, self._family)
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self._model = load_weights(
            getattr(transformers, self._family.model_class),
            getattr(config, "thinker_config", config),
            self._processor.tokenizer,
            folder,
            self._device,
        )
        # The Qwen classes score every position of the prompt, which takes gigabytes for minutes of sound.
        self._model.get_output_embeddings().register_forward_pre_hook(lambda _, hidden: hidden[0][:, -1:])

    def generate(self, request: Request) -> Reply:
        processor, clips = self._processor, request.audio
        inputs = processor(
            text=[self._prompt(request)],
            audio=[read_samples(clip) for clip in clips] or None,
            sampling_rate=RATE,
            return_tensors="pt",
            # A length that was saved with the tokenizer would also be applied to the samples.
            max_length=None,
            text_kwargs={"truncation": False},
        )
        if clips:
            check_features(inputs, clips, self._family, processor.feature_extractor.hop_length)
        # The model's id and not the tokenizer's: where the two differ, the sound is put nowhere.
        placeholder = self._model.config.audio_token_id
        audio_tokens = count_placeholders(inputs["input_ids"][0].tolist(), placeholder, clips, self._family)
        with encoder_must_run(self._model.model.audio_tower) if clips else nullcontext():
            reply = complete(self._model, processor.tokenizer, inputs, request, self)
        return replace(reply, usage=replace(reply.usage, audio_tokens=audio_tokens))

    def _prompt(self, request: Request) -> str:
        parts = request.parts
        if self._family.max_clips == 1:
            # Such a template puts the sound first, and runs the texts around it together with no space.
            parts = (*request.audio, request.text)
        messages = [{"role": "system", "content": [_block(request.system)]}] if request.system else []
        messages.append({"role": "user", "content": [_block(part) for part in parts]})
        prompt: str = self._processor.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        if any(isinstance(text, str) and text.strip() not in prompt for text in (request.system, *parts)):
            raise CallFailed(f"the chat template of {self.name} leaves out the system prompt or some of the text")
        return prompt


def _block(part: Part) -> dict[str, str]:
    """A part as chat templates expect it. Some look at `type` and some at the key; none reads the sound."""
    return {"type": "audio", "audio": ""} if isinstance(part, Audio) else {"type": "text", "text": part}


def _load_processor(folder: str, family: Family) -> Any:
    import transformers

    processor_class = getattr(transformers, family.processor_class)
    tokenizer = load_tokenizer(folder)
    if not family.sees:
        return processor_class.from_pretrained(folder, tokenizer=tokenizer)

    class SoundOnly(processor_class):  # type: ignore[misc, valid-type]
        """The real processor without its parts for pictures, which need torchvision and touch no sound."""

        def check_argument_for_proper_class(self, name: str, part: object) -> object:
            return None if part is None else super().check_argument_for_proper_class(name, part)

    settings, _ = processor_class.get_processor_dict(folder)
    return SoundOnly(
        feature_extractor=transformers.AutoFeatureExtractor.from_pretrained(folder, trust_remote_code=False),
        tokenizer=tokenizer,
        chat_template=settings.get("chat_template") or tokenizer.chat_template,
    )
