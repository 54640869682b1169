"""Captions that show the same words in several cues: to highlight each word in turn, or to roll up a line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from otoscope.core.language import HAN
from otoscope.core.span import Span
from otoscope.suites.transcripts.names import Cue, label_of

_STYLE = re.compile(r"</?(?:[biuc]|font|lang|ruby|span)(?:[. ][^<>]{0,200})?>|\{\\[^{}]{0,200}\}|<[\d:.]{5,14}>", re.I)
_HIGHLIGHT_END = re.compile(r"</(?:[biuc]|font|span)>|\{\\(?:[biu]0|r|c)\}", re.I)
_WORD_TIME = re.compile(r"<[\d:.]{9,14}>")
_PIECE = re.compile(rf"[{HAN}\u3040-\u30ff]|[^\s{HAN}\u3040-\u30ff]+")
_BLINK = 0.05
"""Seconds. A cue this short only redraws the screen, and a gap this short is none."""
_PHRASE = 3
"""Words. Fewer are often said twice in a row."""
_LONGEST_CUE = 200
"""Words. No screen shows more."""


def said_once(cues: Sequence[Cue]) -> list[Cue]:
    """The cues without their styles, and without what an earlier cue has shown."""
    cues = _without_highlights(cues)
    plain = [replace(cue, lines=[text for line in cue.lines if (text := _unstyled(line).strip())]) for cue in cues]
    timed_words = [bool(_WORD_TIME.search(" ".join(cue.lines))) for cue in cues]
    unrolled = [
        *plain[:1],
        *(_unrolled(*pair, new) for pair, new in zip(pairwise(plain), timed_words[1:], strict=True)),
    ]
    youtube = any(re.search(_WORD_TIME.pattern + "<c>", line) for cue in cues for line in cue.lines)
    return unrolled if youtube or _rolls(plain, unrolled) else plain


def _unstyled(text: str) -> str:
    return _STYLE.sub("", text)


def _follows(before: Cue, cue: Cue) -> bool:
    return bool(before.span and cue.span and cue.span.start - before.span.end <= _BLINK)


def _without_highlights(cues: Sequence[Cue]) -> list[Cue]:
    """A line that is said again starts its highlight again."""
    kept: list[Cue] = []
    shown, reached, moved = None, 0, False
    for cue in cues:
        text = " ".join(cue.lines)
        end = _HIGHLIGHT_END.search(text)
        position = len(_unstyled(text[: end.start()])) if end else 0
        same = shown == (shown := _unstyled(text).split())
        moves = same and 0 < reached < position
        # Between two words, the line is shown with no highlight.
        if moves or (same and not (position and reached) and _follows(kept[-1], cue)):
            assert kept[-1].span and cue.span
            kept[-1] = replace(kept[-1], span=Span(kept[-1].span.start, max(kept[-1].span.end, cue.span.end)))
            reached, moved = position or reached, moved or moves
        else:
            kept.append(cue)
            reached = position
    return kept if moved else list(cues)


def _unrolled(before: Cue, cue: Cue, has_new_words: bool) -> Cue:
    """`cue` without the beginning that `before` ends on."""
    old, new = "\n".join(before.lines), "\n".join(cue.lines)
    may_repeat = not has_new_words and _follows(before, cue)
    rest = _after_overlap(old, new, may_repeat)
    first, second = label_of(old), label_of(new)
    # Some tools begin every cue with its speaker's name.
    if rest is None and first and second and first.name == second.name:
        rest = _after_overlap(first.rest, second.rest, may_repeat)
    return cue if rest is None else replace(cue, lines=rest.splitlines())


def _after_overlap(old: str, new: str, may_repeat: bool) -> str | None:
    earlier, later = list(_PIECE.finditer(old))[-_LONGEST_CUE:], list(_PIECE.finditer(new))
    words, next_words = ([piece[0] for piece in pieces] for pieces in (earlier, later))
    lengths = list(range(min(len(earlier), len(later) - 1), 0, -1))
    if may_repeat and 0 < len(later) <= len(earlier):
        # A cue may add nothing. But "no / no" after "no / no" has rolled up, and adds a line.
        rolled = "\n" in new and len(set(new.splitlines())) == 1
        lengths.insert(len(lengths) if rolled else 0, len(later))
    for length in lengths:
        start = earlier[-length].start()
        if words[-length:] == next_words[:length] and (length >= _PHRASE or old[start - 1 : start] in ("", "\n")):
            return new[later[length - 1].end() :].strip()
    return None


def _rolls(cues: Sequence[Cue], unrolled: Sequence[Cue]) -> bool:
    """Whether repeating is the file's habit, rather than a speaker's."""
    signs = others = longest = 0
    for (before, cue), left in zip(pairwise(cues), unrolled[1:], strict=True):
        if left is cue:
            others += bool(before.lines and cue.lines)
        elif left.lines or (cue.span and cue.span.duration <= _BLINK):
            signs += 1
            longest = max(longest, len(_PIECE.findall(cue.lines[0])) if cue.lines[0] in before.lines else 0)
    return signs > others / 2 and (signs > 1 or (longest >= _PHRASE and not others))
