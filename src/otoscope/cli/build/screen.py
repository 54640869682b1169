"""`otoscope build screen`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli import shared
from otoscope.cli.shared import Status, text


def screen(
    suite: Annotated[Path, typer.Argument(help="The file of questions.")],
    out: Annotated[Path | None, text("SUITE", "A .jsonl copy to write, with the findings as tags.")] = None,
    model: Annotated[list[str] | None, text("MODEL", "A model to screen with; name two or more.")] = None,
    base_url: Annotated[list[str] | None, text("URL", "The server of all models, or of each in turn.")] = None,
    repeats: Annotated[int | None, text("N", "Times that each model is asked. [default: 2]")] = None,
    seed: Annotated[int | None, text("N", "Seeds the noise of a row's own condition. [default: 0]")] = None,
    temperature: shared.Temperature = None,
    max_tokens: shared.MaxTokens = None,
    max_audio_seconds: shared.MaxAudioSeconds = None,
    max_frames: Annotated[int | None, text("N", "Frames that the models take; more are thinned evenly.")] = None,
    concurrency: shared.Concurrency = None,
    retries: shared.Retries = None,
    timeout: shared.Timeout = None,
    device: shared.Device = None,
) -> None:
    """Find shortcuts, duplicates, easy items and telling lengths. The status is 1 if an item needs repair."""
    settings = {name: value for name, value in locals().items() if name != "suite"}
    from otoscope.authoring.screen import screening
    from otoscope.authoring.screen.display import print_screening

    found = screening.screen(suite, **settings)
    print_screening(found)
    if found.failed_calls:
        raise typer.Exit(Status.INCOMPLETE)
    raise typer.Exit(Status.CHECK_FAILED if any(found.reasons.values()) else Status.COMPLETE)
