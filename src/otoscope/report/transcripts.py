"""How a suite's transcripts were read, for a person to compare with the files."""

from collections.abc import Iterator

from otoscope.core.span import Span
from otoscope.core.suite import Suite
from otoscope.core.transcript import Transcript, TranscriptSource
from otoscope.report.figures import count

_SPEAKERS_SHOWN = 6
_LETTERS_SHOWN = 80


def transcript_lines(suite: Suite) -> Iterator[str]:
    """One for each transcript in a file. Those that stand in the rows get one for each way in which they were read."""
    alike: dict[object, list[tuple[str, str, TranscriptSource]]] = {}
    for (item_id, name), source in suite.transcripts.items():
        turns = source.transcript.turns
        way = (name, source.form, any(turn.speaker for turn in turns), any(turn.span for turn in turns))
        alike.setdefault((id(source.transcript) if source.files else way, id(source.corrected)), []).append(
            (item_id, name, source)
        )
    for (item_id, name, source), *others in alike.values():
        where = "|".join(source.files) or f"{suite.places[item_id]} ({name})"
        more = f" (and {count(len(others), 'more row')} in this form)" if others and not source.files else ""
        more += ", and shown as it stands after review" if source.corrected else ""
        yield f"{where}: read as {source.form}{more}: {_summary(source.corrected or source.transcript)}"


def _summary(transcript: Transcript) -> str:
    if not (turns := transcript.spoken().turns):
        return "no words"
    names = list(dict.fromkeys(turn.speaker for turn in turns if turn.speaker))
    shown = "; ".join([*names[:_SPEAKERS_SHOWN], *["..."] * (len(names) > _SPEAKERS_SHOWN)])
    parts = [count(len(turns), "turn"), f"{count(len(names), 'speaker')} ({shown})" if names else "no speakers"]
    if names and (unnamed := sum(not turn.speaker for turn in turns)):
        parts.append(f"{count(unnamed, 'turn')} without one")
    spans = [turn.span for turn in turns if turn.span]
    parts.append(str(Span(min(spans).start, max(span.end for span in spans))) if spans else "no times")
    first = turns[0]
    text = first.text[:_LETTERS_SHOWN] + "..." * (len(first.text) > _LETTERS_SHOWN)
    line = " ".join(
        filter(None, [f"[{first.span}]" if first.span else None, first.speaker and f"{first.speaker}:", text])
    )
    return f"{', '.join(parts)}\n  first line: {line}"
