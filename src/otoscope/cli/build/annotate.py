"""`otoscope build annotate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from otoscope.cli import shared
from otoscope.cli.shared import Status, text

if TYPE_CHECKING:
    from otoscope.authoring.annotate.annotation import Annotation

_HEADER = ["clip", "seconds", "speakers", "words by", "information", "coherence", "flags"]


def annotate(
    folder: Annotated[Path, typer.Argument(help="Recordings, with any transcripts and RTTM files beside them.")],
    out: Annotated[Path, text("DIR", "The folder to write. Naming it again resumes, and keeps your edits.")],
    asr: Annotated[
        str | None, text("MODEL", "Transcribes what has no transcript: whisper:openai/whisper-base.")
    ] = None,
    model: Annotated[str | None, text("MODEL", "An audio model, for speakers, attributes and ratings.")] = None,
    transcripts: Annotated[Path | None, text("FILE", "One transcript file for all the recordings.")] = None,
    rttm: Annotated[Path | None, text("FILE", "One RTTM file for all the recordings.")] = None,
    machine_made: Annotated[bool, typer.Option("--machine-made", help="A machine wrote your files.")] = False,
    no_channels: Annotated[bool, typer.Option("--no-channels", help="Never take channels for speakers.")] = False,
    clips: Annotated[list[str] | None, text("A,B", "short (1-2 min), long (2-5), none. [default: short,long]")] = None,
    base_url: shared.BaseUrl = None,
    asr_base_url: shared.AsrBaseUrl = None,
    language: shared.Language = None,
    hotwords: shared.Hotwords = None,
    max_audio_seconds: Annotated[float | None, text("S", "The most that --model hears at once.")] = None,
    max_tokens: Annotated[int | None, text("N", "Tokens a reply may use. [default: by the number of turns]")] = None,
    concurrency: shared.Concurrency = None,
    retries: shared.Retries = None,
    timeout: shared.Timeout = None,
    device: shared.Device = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Use no reply from another run.")] = False,
) -> None:
    """Give recordings timed, speaker-labelled transcripts, and cut long ones into rated clips."""
    given = dict(locals())
    from otoscope.authoring.annotate import build
    from otoscope.report.figures import count
    from otoscope.report.progress import Progress
    from otoscope.report.tables import Table
    from otoscope.report.terminal import plain_console, print_tables

    progress = Progress()
    done = build.annotate(build.AnnotateSettings.of(given), progress)
    for name, why in done.unlabelled.items():
        progress.say(f"{name} has none of the model's labels: {why}")
    for why, labels in done.refused.items():
        progress.say(f"{count(labels, 'label')} not taken: {why}")
    for name in done.kept:
        progress.say(f"{name} was edited and is kept; delete its .annotation.json to annotate it again")
    for recording, why in done.failed.items():
        progress.say(f"{recording} is not annotated, and the same command resumes: {why}")
    if done.clips:
        print_tables(plain_console(), [Table("Clips", _HEADER, [_row(clip) for clip in done.clips])])
    changes = {"kept as edited": len(done.kept), "no longer made and removed": done.removed, "failed": len(done.failed)}
    told = "".join(f"; {number} {what}" for what, number in changes.items() if number)
    typer.echo(f"\n{out}: {count(len(done.clips), 'clip')} annotated{told}")
    raise typer.Exit(Status.INCOMPLETE if done.failed else Status.CHECK_FAILED if done.unlabelled else Status.COMPLETE)


def _row(clip: "Annotation") -> list[str]:
    speakers = {segment.speaker for segment in clip.segments if segment.spoken} - {None}
    ratings = [str(clip.rating.information), str(clip.rating.coherence)] if clip.rating else ["-", "-"]
    words_by = clip.words_by or ("given" if clip.segments else "-")
    return [clip.name, f"{clip.seconds:.0f}", str(len(speakers) or "-"), words_by, *ratings, ", ".join(clip.flags)]
