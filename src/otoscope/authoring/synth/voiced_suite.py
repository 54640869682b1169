"""Turning scripts into the files of a suite: recordings, SegLST transcripts and rows."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from otoscope.authoring.synth.dialogue import Dialogue, even_out, lay_out
from otoscope.authoring.synth.script import Script
from otoscope.authoring.synth.small_talk import talk_around
from otoscope.authoring.synth.speech_synthesis import SpeechSynthesis
from otoscope.core.audio import RATE
from otoscope.core.span import Span
from otoscope.media.encode import encode
from otoscope.settings.authoring import Codec
from otoscope.storage.files import to_json


@dataclass(frozen=True)
class Voiced:
    """One script."""

    files: dict[str, bytes]
    rows: list[dict[str, object]]
    seconds: float


def voice_take(
    scripts: Sequence[Script], synthesis: SpeechSynthesis, tags: Mapping[str, str], *, seed: int, codec: Codec
) -> Iterator[Voiced]:
    """One script, or a pair. A pair's recordings have the same length, turn times, small talk and noise."""
    spoken = [synthesis.say(script.lines) for script in scripts]
    if len(spoken) == 2:
        spoken = [list(lines) for lines in zip(*map(even_out, *spoken), strict=True)]
    seed = zlib.crc32((scripts[0].pair or scripts[0].name).encode()) + (seed << 32)
    before, after = talk_around(scripts[0], spoken[0], synthesis, seed=seed)
    for script, lines in zip(scripts, spoken, strict=True):
        dialogue = lay_out([*before, *lines, *after], script.noise, seed=seed)
        audio, transcript = f"{script.name}.{codec}", f"{script.name}.seglst.json"
        files = {audio: encode(dialogue.samples, codec), transcript: to_json(_segments(script, dialogue), indent=1)}
        spans = [turn.span for turn in dialogue.turns[len(before) :]]
        rows = [row | {"audio": audio, "transcript": transcript} for row in _rows(script, spans, tags)]
        yield Voiced(files, rows, len(dialogue.samples) / RATE)


def _segments(script: Script, dialogue: Dialogue) -> list[dict[str, object]]:
    segments: list[dict[str, object]] = []
    for turn in dialogue.turns:
        start, end = _seconds(turn.span)
        who = {"session_id": script.name, "speaker": turn.speaker}
        segments.append({**who, "start_time": start, "end_time": end, "words": turn.text})
    return segments


def _rows(script: Script, spans: Sequence[Span], tags: Mapping[str, str]) -> Iterator[dict[str, object]]:
    noise = {"noise": f"{script.noise.snr:g} dB"} if script.noise else {}
    for number, question in enumerate(script.questions, 1):
        yield {
            "id": f"{script.name}-{number}",
            **question.model_dump(mode="json", exclude_defaults=True, exclude={"evidence", "tags"}),
            "evidence": {"audio": [_seconds(spans[at]) for at in script.supporting_lines(question)]},
            **({"pair": f"{script.pair}-{number}", "cluster": script.pair} if script.pair else {}),
            # A script cannot vouch for sound that did not exist when it was written.
            "tags": {**tags, **noise, **question.tags, "review": "unreviewed"},
        }


def _seconds(span: Span) -> tuple[float, float]:
    return round(span.start, 2), round(span.end, 2)
