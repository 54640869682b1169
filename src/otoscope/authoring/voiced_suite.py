"""Turning scripts into a suite: recordings, SegLST transcripts and rows."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from otoscope.authoring.dialogue import Dialogue, Voice, voice_script
from otoscope.authoring.script import Script, ScriptBook
from otoscope.core.span import Span
from otoscope.media.encode import encode
from otoscope.storage.files import replacing, to_json


def write_voiced_suite(book: ScriptBook, voices: Mapping[str, Voice], folder: Path) -> Path:
    """Write `suite.jsonl` and the files that it names into `folder`, and return the suite's path."""
    files: dict[str, bytes] = {}
    rows: list[dict[str, object]] = []
    for script in book.scripts:
        dialogue = voice_script(script, voices)
        audio, transcript = f"{script.name}.opus", f"{script.name}.seglst.json"
        files[audio] = encode(dialogue.samples, "opus")
        files[transcript] = to_json(_segments(script, dialogue), indent=1)
        rows += [
            row | {"audio": audio, "transcript": transcript} for row in _rows(script, dialogue, book.tags)
        ]
    files["suite.jsonl"] = b"".join(map(to_json, rows))

    # Only now, so that a line that cannot be voiced leaves no new sound beside old labels.
    for name, content in files.items():
        with replacing(folder / name) as file:
            file.write(content)
    return folder / "suite.jsonl"


def _segments(script: Script, dialogue: Dialogue) -> list[dict[str, object]]:
    segments: list[dict[str, object]] = []
    for turn in dialogue.turns:
        start, end = _seconds(turn.span)
        who = {"session_id": script.name, "speaker": turn.speaker}
        segments.append({**who, "start_time": start, "end_time": end, "words": turn.text})
    return segments


def _rows(script: Script, dialogue: Dialogue, tags: Mapping[str, str]) -> Iterator[dict[str, object]]:
    noise = {"noise": f"{script.noise.snr:g} dB"} if script.noise else {}
    for number, question in enumerate(script.questions, 1):
        yield {
            "id": f"{script.name}-{number}",
            **question.model_dump(mode="json", exclude_defaults=True, exclude={"evidence", "tags"}),
            "evidence": {
                "audio": [_seconds(dialogue.turns[at].span) for at in script.supporting_lines(question)]
            },
            "tags": {**tags, **noise, **question.tags},
        }


def _seconds(span: Span) -> tuple[float, float]:
    return round(span.start, 2), round(span.end, 2)
