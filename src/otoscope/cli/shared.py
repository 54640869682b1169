"""The exit statuses, and the flags that several verbs take."""

from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from otoscope.pipeline.outputs import Run
    from otoscope.sealed.outputs import SealedRun


class Status(IntEnum):
    COMPLETE = 0
    CHECK_FAILED = 1
    BAD_INPUT = 2
    INCOMPLETE = 3


def finish(run: "Run | SealedRun") -> None:
    from otoscope.report.terminal import print_summary
    from otoscope.sealed.outputs import SealedRun

    if isinstance(run, SealedRun):
        run.show()
    else:
        print_summary(run.analysis)
        typer.echo(f"Report: {run.report}")
    raise typer.Exit(Status.COMPLETE if run.complete else Status.INCOMPLETE)


def text(metavar: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=help, show_default=False)  # type: ignore[no-any-return]


By = Annotated[list[str] | None, text("TAG", "Also print accuracy by this tag, however many values it has.")]
Weights = Annotated[list[str] | None, text("DIMENSION=W,...", "Weights of the dimensions' total. [default: equal]")]
Lang = Annotated[str | None, text("en|zh", "The language of report.html. [default: the folder's last, or en]")]
NoMedia = Annotated[
    bool | None,
    typer.Option("--no-media/--media", help="Keep recordings and text out of report.html. The folder remembers it."),
]
Rules = Annotated[str | None, text("NAME", "Score by a benchmark's official rule, with ours beside it.")]
Evidence = Annotated[bool | None, typer.Option("--evidence", help="Ask every item for the intervals that support it.")]
Judge = Annotated[str | None, text("MODEL", "Judges the replies that the rules cannot settle; reported apart.")]
JudgeBaseUrl = Annotated[str | None, text("URL", "The judge's server.")]
BertScore = Annotated[str | None, text("ENCODER", "Add BERTScore, such as FacebookAI/roberta-base.")]
Map = Annotated[list[str] | None, text("FIELD=COLUMN,...", "The columns that hold fields, as in question=Frage.")]
Confine = Annotated[bool | None, typer.Option("--confine", help="Keep a downloaded suite's paths inside its folder.")]
Config = Annotated[Path | None, text("FILE", "A TOML file of these settings; flags win over it.")]
Model = Annotated[str | None, text("MODEL", "BACKEND:NAME, such as openai:gpt-audio-1.5, or RECOGNISER+MODEL.")]
BaseUrl = Annotated[str | None, text("URL", "The model's server, such as http://localhost:8000/v1.")]
AsrBaseUrl = Annotated[str | None, text("URL", "The recogniser's server. [default: --base-url]")]
Concurrency = Annotated[int | None, text("N", "Requests in flight at once. [default: 8]")]
Retries = Annotated[int | None, text("N", "Attempts after the first. [default: 8]")]
Timeout = Annotated[float | None, text("S", "Seconds that one call may take. [default: 120]")]
MaxAudioSeconds = Annotated[float | None, text("S", "Split longer recordings at pauses, and answer from notes.")]
MaxClips = Annotated[int | None, text("N", "Clips that the model takes in one request.")]
InlineLimit = Annotated[float | None, text("MB", "The largest request that the service takes.")]
MaxTokens = Annotated[int | None, text("N", "Tokens a reply may use. [default: 64; 256 past 2 minutes]")]
Temperature = Annotated[float | None, text("T", "Sampling temperature. [default: 0]")]
Prompt = Annotated[list[str] | None, text("NAME", "direct, intent, bare or a template file. [default: direct]")]
System = Annotated[str | None, text("TEXT", "A system prompt.")]
Language = Annotated[str | None, text("CODE", "The language for recognisers, such as zh. [default: detected]")]
Hotwords = Annotated[str | None, text("TEXT", "Names and terms for recognisers to expect.")]
Device = Annotated[str | None, text("NAME", "Where local models run: cpu, cuda or cuda:N. [default: auto]")]
