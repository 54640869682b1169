"""Noticing text that is burnt into a video's picture, which would answer questions without the sound."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from otoscope.core.video import Video
from otoscope.media.frames import Picture, read_pictures

_FRAMES = 40
_CONTRAST, _REACH = 80, 3
"""A letter's stroke is this much lighter, or darker, than something within 3 pixels on each side."""
_STROKES, _WIDTH = 9, 96
"""A row of pixels through a few words crosses this many strokes within this many pixels."""
_LINE_HEIGHT = (4, 30)
_SHARE = 0.2
"""Of the frames. A title or the credits alone are not subtitles."""


def has_burnt_in_text(video: Video) -> bool:
    found = [_has_text(picture) for picture in read_pictures(video.capped(_FRAMES))]
    return sum(found) >= _SHARE * len(found)


def _has_text(picture: Picture) -> bool:
    # Red and green, so that yellow is as light as white.
    light = np.minimum(picture[..., 0], picture[..., 1]).astype(np.int16)
    return _has_line(light) or _has_line(255 - light)


def _has_line(light: NDArray[np.int16]) -> bool:
    """Whether some band, as high as a line of text, is crossed by many thin, light strokes."""
    padded = np.pad(light, ((0, 0), (_REACH, _REACH)), "edge")
    darkest = reduce(np.minimum, (padded[:, at : at + light.shape[1] + _REACH + 1] for at in range(_REACH)))
    stroke = light - np.maximum(darkest[:, : -_REACH - 1], darkest[:, _REACH + 1 :]) > _CONTRAST
    crossed = np.pad(stroke[:, 1:] & ~stroke[:, :-1], ((0, 0), (_WIDTH, 0))).cumsum(axis=1)
    dense = (crossed[:, _WIDTH:] - crossed[:, :-_WIDTH]).max(axis=1) >= _STROKES
    edges = np.flatnonzero(np.diff(dense, prepend=False, append=False))
    lowest, highest = _LINE_HEIGHT
    return any(lowest <= height <= highest for height in edges[1::2] - edges[::2])
