"""Vision-language models on transformers: they see a video or read text, and are given no sound."""

from functools import cached_property, partial
from typing import Any

from otoscope.core.errors import InputError
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.core.video import Video
from otoscope.models.base import Identity, LocalModel, ModelOptions
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.hf.frames import frame_cap, frames_a_step, load_video_processor, video_arguments
from otoscope.models.hf.prompt import apply_whole, as_blocks
from otoscope.models.hf.runtime import complete, load_template, load_tokenizer, load_weights, quieten_transformers
from otoscope.models.hf.template import with_template_abilities
from otoscope.models.hf.thinking import thinks
from otoscope.models.hf.torchvision_check import require_video_packages
from otoscope.models.hf.video_check import check_frames, pictures_must_arrive


class VideoModel(LocalModel):
    def __init__(self, checkpoint: Checkpoint, options: ModelOptions) -> None:
        super().__init__(f"hf:{checkpoint.name}")
        self._checkpoint, self._device = checkpoint, options.device
        accepts = Capabilities(
            frozenset({"text", "video"}), max_frames=frame_cap(checkpoint), thinks=thinks(checkpoint), takes_seed=True
        )
        self.accepts = with_template_abilities(accepts, checkpoint, as_blocks)
        self._model: Any = None
        self._tokenizer: Any = None
        self._template: Any = None

    def identity(self) -> Identity:
        return {"model": self.name, "revision": self._checkpoint.revision}

    def require_video(self) -> None:
        require_video_packages(self._checkpoint)

    def load(self) -> None:
        quieten_transformers()
        from transformers import AutoConfig, AutoModelForImageTextToText

        folder = str(self._checkpoint.folder)
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self._tokenizer = load_tokenizer(folder)
        self._template = load_template(folder, self._tokenizer)
        self._model = load_weights(AutoModelForImageTextToText, config, self._tokenizer, folder, self._device)

    def generate(self, request: Request) -> Reply:
        if request.audio:
            raise InputError(f"{self.name} takes no audio here; use the condition video or video+asr")
        return self._watch(request, request.video) if request.video else self._read(request)

    @cached_property
    def _processor(self) -> Any:
        return load_video_processor(self._checkpoint, self._tokenizer)

    def _watch(self, request: Request, video: Video) -> Reply:
        processor = self._processor
        prompt = apply_whole(processor.apply_chat_template, request, as_blocks, self.name, tokenize=False)
        inputs = processor(
            text=[prompt], **video_arguments(video, processor), text_kwargs=self._whole(prompt), return_tensors="pt"
        )
        check_frames(inputs, video, frames_a_step(processor))
        with pictures_must_arrive(self._model, inputs["input_ids"][0]):
            return complete(self._model, self._tokenizer, inputs, request, self)

    def _read(self, request: Request) -> Reply:
        """With the processor's template and without the processor, so that text needs no torchvision."""
        apply_template = partial(self._tokenizer.apply_chat_template, chat_template=self._template)
        prompt = apply_whole(apply_template, request, as_blocks, self.name, tokenize=False)
        inputs = self._tokenizer(prompt, **self._whole(prompt), return_tensors="pt")
        return complete(self._model, self._tokenizer, inputs, request, self)

    def _whole(self, prompt: str) -> dict[str, bool]:
        """The tokenizer's settings for a prompt that is neither cut nor begun twice."""
        begun = bool(self._tokenizer.bos_token) and prompt.startswith(self._tokenizer.bos_token)
        return {"truncation": False, "add_special_tokens": not begun, "return_token_type_ids": False}
