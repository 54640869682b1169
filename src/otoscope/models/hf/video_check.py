"""Proof, on each request, that a transformers model gets every frame, at the right rate."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from otoscope.core.errors import CallFailed
from otoscope.core.video import Video
from otoscope.models.hf.runtime import STEP_SECONDS

_ROUNDING = 0.002
"""Seconds by which a step of the video may be off."""


class FramesDropped(CallFailed):
    def __init__(self, fault: str) -> None:
        super().__init__(f"the video would not reach the model as it is, so it gave no answer: {fault}")


def check_frames(inputs: Mapping[str, Any], video: Video, step: int) -> None:
    """`step` is the frames that the encoder takes together."""
    pixels = inputs.get("pixel_values_videos", inputs.get("pixel_values"))
    if pixels is None:
        raise FramesDropped("the processor returned no pixels")
    if (grid := inputs.get("video_grid_thw")) is not None:
        frames = int(grid[:, 0].sum()) * step
    elif pixels.ndim > 3:
        frames = math.prod(pixels.shape[:-3])
    else:
        raise FramesDropped("the frames in this processor's output cannot be counted; serve the model with vLLM")
    if frames != math.ceil(len(video.frames) / step) * step:
        raise FramesDropped(f"the processor made {frames} frames of {len(video.frames)}")
    for name in STEP_SECONDS:
        if name in inputs and abs((seconds := float(inputs[name][0])) - step / video.fps) > _ROUNDING:
            raise FramesDropped(f"the processor took {video.fps:.3g} frames a second for {step / seconds:.3g}")


@contextmanager
def pictures_must_arrive(model: Any, tokens: Any) -> Iterator[None]:
    """`generate` chooses which of its inputs to pass on, so look at what the language model is given.

    transformers itself refuses features that outnumber their places in the prompt.
    """
    # SmolVLM and InternVL show a video as a row of still pictures.
    marks = {getattr(model.config, name, None) for name in ("video_token_id", "image_token_id")}
    places = [at for at, token in enumerate(tokens.tolist()) if token in marks]
    if not places:
        raise FramesDropped("the prompt has no place for the frames")
    empty: list[int] = []

    def look(_: Any, __: Any, given: Mapping[str, Any]) -> None:
        if not empty:
            bare = model.get_input_embeddings()(tokens[places].to(model.device))
            empty.append(int((given["inputs_embeds"][0, places] == bare).all(-1).sum()))

    with model.get_decoder().register_forward_pre_hook(look, with_kwargs=True):
        yield
    if empty != [0]:
        raise FramesDropped(
            f"{empty[0] if empty else 'all'} of the prompt's {len(places)} places for frames stayed empty"
        )
