"""How many frames a checkpoint takes, and handing them to its processor with their true times."""

import math
from typing import Any

import numpy as np

from otoscope.core.errors import InputError, RunStopped
from otoscope.core.video import Video
from otoscope.media.frames import read_pictures
from otoscope.models.checkpoint import Checkpoint
from otoscope.models.hf.runtime import load_template
from otoscope.models.hf.torchvision_check import require_video_packages

_OLDER_THAN_VIDEO_PROCESSORS = {"smolvlm", "qwen2_vl", "qwen2_5_vl", "llava_onevision", "llava_next_video"}
"""Types whose checkpoints may hold only the settings for still pictures, which transformers then uses."""
_QWEN_FRAMES = 768
"""What the Qwen processors assume where a checkpoint does not say."""
_TICKS = 512


def takes_video(checkpoint: Checkpoint) -> bool:
    config = checkpoint.read("config.json")
    older = config.get("model_type") in _OLDER_THAN_VIDEO_PROCESSORS
    return older or ("vision_config" in config and bool(_video_settings(checkpoint)))


def frame_cap(checkpoint: Checkpoint) -> int | None:
    """The most frames that its processor would choose if it were left to sample."""
    settings = _video_settings(checkpoint) or checkpoint.read("preprocessor_config.json")
    stated = [settings.get("video_sampling", {}).get("max_frames"), *map(settings.get, ("num_frames", "max_frames"))]
    is_qwen = str(checkpoint.read("config.json").get("model_type")).startswith("qwen")
    return next((int(cap) for cap in stated if cap), _QWEN_FRAMES if is_qwen else None)


def _video_settings(checkpoint: Checkpoint) -> dict[str, Any]:
    nested = checkpoint.read("processor_config.json").get("video_processor")
    return dict(nested or checkpoint.read("video_preprocessor_config.json"))


def load_video_processor(checkpoint: Checkpoint, tokenizer: Any) -> Any:
    """Loaded at the first video, so that other requests need nothing of the extra `video`."""
    from transformers import AutoProcessor

    folder = str(checkpoint.folder)
    try:
        require_video_packages(checkpoint)
        processor = AutoProcessor.from_pretrained(folder, tokenizer=tokenizer, trust_remote_code=False)
    except InputError as error:
        raise RunStopped(str(error)) from error
    except Exception as error:  # transformers raises errors of every type
        raise RunStopped(f"the video processor of hf:{checkpoint.name} could not be loaded ({error})") from error
    if getattr(processor, "video_processor", None) is None:
        raise RunStopped(f"hf:{checkpoint.name} has no video processor; save the processor beside the model")
    processor.chat_template = load_template(folder, tokenizer)
    return processor


def frames_a_step(processor: Any) -> int:
    """The Qwen encoders take frames in pairs."""
    return int(getattr(processor.video_processor, "temporal_patch_size", None) or 1)


def video_arguments(video: Video, processor: Any) -> dict[str, Any]:
    """Left alone, a processor samples again, and takes what it keeps for 2 or 24 frames a second."""
    from transformers.video_utils import VideoMetadata

    step = frames_a_step(processor)
    # Processors repeat the last frame to fill a pair, but Qwen3-VL's refuses a video of one.
    spare = max(0, step - len(video.frames))
    pictures, times = list(read_pictures(video)), [*video.frames, *video.frames[-1:] * spare]
    # Each family reads the time from another place: the indices, the share of all frames that they are, or `fps`.
    metadata = VideoMetadata(
        total_num_frames=len(times) if video.fps == 1 else len(times) / video.fps,
        fps=1.0,
        frames_indices=times,
        duration=video.span.end,
        width=video.width,
        height=video.height,
    )
    return {
        "videos": [np.stack(pictures + pictures[-1:] * spare)],
        "videos_kwargs": {
            "do_sample_frames": False,
            "video_metadata": [metadata],
            "fps": step / _clear_of_ties(step / video.fps) if video.sound and video.fps != 1 else video.fps,
            "input_data_format": "channels_last",
        },
    }


def _clear_of_ties(seconds: float) -> float:
    """A step's length, moved by 2 ms at most so that no multiple of it falls on an audio token's time.

    An Omni processor orders sound and picture in float64, and the model orders their positions in float32.
    Where the two round a tie differently, sound gets the picture's positions.
    """
    return (math.floor(seconds * _TICKS) | 1) / _TICKS
