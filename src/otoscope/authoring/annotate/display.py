"""What was annotated, on the terminal."""

import shlex
from pathlib import Path

from otoscope.authoring.annotate.annotation import Annotation, has_speakers
from otoscope.authoring.annotate.build import Annotated
from otoscope.report.figures import count
from otoscope.report.progress import Progress
from otoscope.report.tables import Table
from otoscope.report.terminal import plain_console, print_tables

_HEADER = ["clip", "seconds", "speakers", "doubtful turns", "words by", "information", "coherence", "flags"]


def print_annotated(done: Annotated, out: Path, progress: Progress) -> None:
    for name, why in done.unlabelled.items():
        progress.say(f"{name} has none of the model's labels: {why}")
    for why, labels in done.refused.items():
        progress.say(f"{count(labels, 'label')} not taken: {why}")
    for name in done.kept:
        progress.say(f"{name} was edited and is kept; delete its .annotation.json to annotate it again")
    for recording, why in done.failed.items():
        progress.say(f"{recording} is not annotated, and the same command resumes: {why}")
    spoken = [clip for clip in done.clips if any(segment.spoken for segment in clip.segments)]
    if unnamed := [clip for clip in spoken if not (clip.speakers_by or has_speakers(clip.segments))]:
        progress.say(
            f"Nothing says who speaks in {count(len(unnamed), 'clip')}, such as {unnamed[0].name}, and most questions "
            "need that; run the same command with --diarize"
        )
    if done.clips:
        print_tables(plain_console(), [Table("Clips", _HEADER, [_row(clip) for clip in done.clips])])
    changes = {"kept as edited": len(done.kept), "no longer made and removed": done.removed, "failed": len(done.failed)}
    told = "".join(f"; {number} {what}" for what, number in changes.items() if number)
    print(f"\n{out}: {count(len(done.clips), 'clip')} annotated{told}")
    if not done.failed:
        print(f"Next: {shlex.join(['otoscope', 'build', 'questions', str(out), '--out', 'suite.jsonl'])}")


def _row(clip: Annotation) -> list[str]:
    speakers = {segment.speaker for segment in clip.segments if segment.spoken} - {None}
    ratings = [str(clip.rating.information), str(clip.rating.coherence)] if clip.rating else ["-", "-"]
    words_by = clip.words_by or ("given" if clip.segments else "-")
    counts = [str(number or "-") for number in (len(speakers), sum(segment.doubtful for segment in clip.segments))]
    return [clip.name, f"{clip.seconds:.0f}", *counts, words_by, *ratings, ", ".join(clip.flags)]
