"""`otoscope run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from otoscope.cli import shared
from otoscope.cli.shared import text


def run(
    suite: Annotated[str | None, typer.Argument(help="A file of questions, or a URL.", show_default=False)] = None,
    model: shared.Model = None,
    out: Annotated[Path | None, text("DIR", "The run folder. Naming it again resumes.")] = None,
    conditions: Annotated[
        list[str] | None, text("A,B", "What the model is shown. [default: audio,oracle,asr, where possible]")
    ] = None,
    asr: Annotated[str | None, text("MODEL", "The recogniser of the asr conditions.")] = None,
    text_model: Annotated[str | None, text("MODEL", "Answers the conditions without sound, if --model cannot.")] = None,
    base_url: Annotated[
        list[str] | None, text("URL", "The model's server, such as http://localhost:8000/v1. Repeat it for replicas.")
    ] = None,
    asr_base_url: Annotated[list[str] | None, text("URL", "The recogniser's servers. [default: --base-url]")] = None,
    text_base_url: Annotated[list[str] | None, text("URL", "The text model's servers. [default: --base-url]")] = None,
    executor: Annotated[str | None, text("local|ray", "Where local models and decoding run. [default: local]")] = None,
    ray_address: Annotated[str | None, text("HOST:PORT", "The Ray cluster to join. [default: start one here]")] = None,
    replicas: Annotated[int | None, text("N", "Ray actors. [default: one a GPU, or else one a node]")] = None,
    concurrency: shared.Concurrency = None,
    retries: shared.Retries = None,
    timeout: shared.Timeout = None,
    limit: Annotated[int | None, text("N", "Run only the first N items.")] = None,
    map: shared.Map = None,
    confine: shared.Confine = None,
    skip_faulty: Annotated[
        bool | None, typer.Option("--skip-faulty", help="Skip items with a missing or damaged recording.")
    ] = None,
    max_audio_seconds: shared.MaxAudioSeconds = None,
    max_clips: shared.MaxClips = None,
    max_frames: Annotated[int | None, text("N", "Frames that the model takes; more are thinned evenly.")] = None,
    inline_limit: shared.InlineLimit = None,
    max_tokens: shared.MaxTokens = None,
    temperature: shared.Temperature = None,
    prompt: shared.Prompt = None,
    system: shared.System = None,
    repeats: Annotated[int | None, text("N", "Ask everything N times, to see how far the score moves.")] = None,
    seed: Annotated[int | None, text("N", "Seeds noise and random masks. [default: 0]")] = None,
    noise: Annotated[list[Path] | None, text("PATH", "Recordings for @noise, or their folder. [default: pink]")] = None,
    language: shared.Language = None,
    hotwords: shared.Hotwords = None,
    device: shared.Device = None,
    rules: shared.Rules = None,
    evidence: shared.Evidence = None,
    judge: shared.Judge = None,
    judge_base_url: shared.JudgeBaseUrl = None,
    bertscore: shared.BertScore = None,
    by: shared.By = None,
    weights: shared.Weights = None,
    lang: shared.Lang = None,
    no_media: shared.NoMedia = None,
    config: shared.Config = None,
    no_cache: Annotated[bool | None, typer.Option("--no-cache", help="Use no reply from another run.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count what would be sent, and send nothing.")] = False,
) -> None:
    """Ask a model a suite's questions under several conditions, and diagnose its failures."""
    settings = {name: value for name, value in locals().items() if name != "dry_run"}
    from otoscope.api import run as api

    if dry_run:
        _print_traffic(api.dry_run(**settings))
    else:
        shared.finish(api.run(**settings))


def _print_traffic(traffic: dict[str, Any]) -> None:
    from otoscope.report.tables import Table
    from otoscope.report.terminal import plain_console, print_tables

    rows = [
        [name, str(each.sent), f"{each.audio_seconds / 60:.1f}", str(each.from_cache + each.from_folder)]
        for name, each in traffic.items()
    ]
    header = ["model", "requests to send", "audio minutes to send", "cache hits"]
    print_tables(plain_console(), [Table("Dry run: nothing was sent", header, rows)])
    typer.echo("\nRetries, and transcripts that prove too long for the model, would add requests.")
