"""Fitting a video to DashScope, which samples every file again."""

import math
from dataclasses import replace

from otoscope.core.errors import TooLong
from otoscope.core.span import Span
from otoscope.core.video import Video

_FEWEST_FRAMES = 4
"""The largest minimum of any model. It also lifts a video over the 2 seconds below which one is refused."""
_SLOWEST_RATE = 0.1


def fitted(video: Video, longest: float | None) -> Video:
    """`video` in a form from which the service takes every frame once. Raises `TooLong` if there is none.

    Frames are taken in pairs, and any other count is resampled, so the last frame is held to make it up.
    """
    if sampling_rate(video) < _SLOWEST_RATE:
        raise TooLong("DashScope takes no less than a frame in 10 s", excess=_SLOWEST_RATE / video.fps)
    count = max(_FEWEST_FRAMES, 2 * math.ceil(len(video.frames) / 2))
    if count == len(video.frames):
        return video
    seconds = count / video.fps
    if longest and seconds > longest:
        raise TooLong(f"{count} frames last {seconds:.0f} s, and the model takes {longest:g}", excess=seconds / longest)
    frames = video.frames + video.frames[-1:] * (count - len(video.frames))
    return replace(video, frames=frames, span=Span(video.span.start, video.span.start + seconds))


def sampling_rate(video: Video) -> float:
    """Rounded up: length times rate must not come out just short of the count of frames."""
    return math.ceil(round(video.fps * 10_000, 6)) / 10_000
