"""`otoscope build questions`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli import shared
from otoscope.cli.shared import Status, text


def questions(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="What annotate wrote, or recordings beside transcripts.")
    ],
    out: Annotated[Path, text("SUITE", "The .jsonl file to write. Edited and reviewed items in it are kept.")],
    tasks: Annotated[list[str] | None, text("A,B", "Tasks, or speaker, spoken or av. [default: all]")] = None,
    language: Annotated[list[str] | None, text("en,zh", "Of the questions. [default: each recording's]")] = None,
    seed: Annotated[int | None, text("N", "Chooses lines, distractors and positions. [default: 0]")] = None,
    unbalanced: Annotated[bool, typer.Option("--unbalanced", help="Also keep what would tilt the answers.")] = False,
    per_recording: Annotated[int | None, text("N", "Keep at most N items a recording, drawn at random.")] = None,
    min_rating: Annotated[int | None, text("N", "Leave out clips that are rated lower, of 5. [default: 1]")] = None,
    machine_made: Annotated[bool, typer.Option("--machine-made", help="A machine wrote the transcripts.")] = False,
    model: Annotated[str | None, text("MODEL", "Writes the tasks that no rule can.")] = None,
    base_url: shared.BaseUrl = None,
    per_task: Annotated[
        int | None, text("N", "Questions that it is asked for, a recording and task. [default: 2]")
    ] = None,
    text_only: Annotated[bool, typer.Option("--text-only", help="Send the model no sound or picture.")] = False,
    max_tokens: Annotated[int | None, text("N", "Tokens a reply may use. [default: 384 a question]")] = None,
    concurrency: shared.Concurrency = None,
    retries: shared.Retries = None,
    timeout: shared.Timeout = None,
    device: shared.Device = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Use no reply from another run.")] = False,
) -> None:
    """Write a suite from annotated recordings. The status is 1 if a recording had to be left out."""
    given = dict(locals())
    from otoscope.authoring.questions.build import QuestionSettings, build_questions
    from otoscope.authoring.questions.merge import work_folder
    from otoscope.authoring.questions.tables import tables
    from otoscope.report.figures import count
    from otoscope.report.progress import Progress
    from otoscope.report.terminal import plain_console, print_tables

    progress = Progress()
    built = build_questions(QuestionSettings.of(given), progress)
    for recording, why in built.left_out.items():
        progress.say(f"{recording} is left out: {why}")
    for why, calls in built.failed.items():
        progress.say(f"{count(calls, 'call')} failed, and the same command resumes: {why}")
    print_tables(plain_console(), tables(built))
    if model:
        listed = f", listed in {work_folder(out) / 'rejected.jsonl'}" if built.rejected else ""
        typer.echo(
            f"\n{model}: {count(built.accepted, 'question')} accepted, {built.rejected.total()} rejected{listed}"
        )
    if merged := built.merged:
        changes = {
            "kept as edited or reviewed": merged.kept,
            "deleted earlier and not put back": merged.deleted,
            "no longer made and removed": merged.removed,
        }
        told = "".join(f"; {number} {what}" for what, number in changes.items() if number)
        typer.echo(f"\n{out}: {count(merged.items, 'item')}{told}")
    else:
        progress.say(f"no question could be made, so {out} was not written; the reasons are above")
    if built.failed:
        raise typer.Exit(Status.INCOMPLETE)
    raise typer.Exit(Status.CHECK_FAILED if built.left_out or not merged else Status.COMPLETE)
