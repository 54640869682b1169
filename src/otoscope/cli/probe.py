"""`otoscope probe`."""

import typer

from otoscope.cli import shared
from otoscope.cli.shared import Status
from otoscope.core.finding import Grade


def probe(
    model: shared.Model = None,
    base_url: shared.BaseUrl = None,
    asr_base_url: shared.AsrBaseUrl = None,
    concurrency: shared.Concurrency = None,
    retries: shared.Retries = None,
    timeout: shared.Timeout = None,
    max_audio_seconds: shared.MaxAudioSeconds = None,
    max_clips: shared.MaxClips = None,
    inline_limit: shared.InlineLimit = None,
    max_tokens: shared.MaxTokens = None,
    temperature: shared.Temperature = None,
    prompt: shared.Prompt = None,
    system: shared.System = None,
    language: shared.Language = None,
    hotwords: shared.Hotwords = None,
    device: shared.Device = None,
    precision: shared.Precision = None,
    config: shared.Config = None,
) -> None:
    """Test in about 30 requests whether a model hears its audio, and all of it."""
    settings = dict(locals())
    from otoscope.api import probe as api
    from otoscope.report.terminal import printable

    findings = api.probe(**settings)
    for finding in findings:
        typer.echo(printable(f"{finding.grade.upper():8}{finding.check}: {finding.observed}"))
        if finding.remedy:
            typer.echo(f"{'':8}remedy: {finding.remedy}")
    grades = {finding.grade for finding in findings}
    if Grade.FAIL in grades:
        raise typer.Exit(Status.CHECK_FAILED)
    raise typer.Exit(Status.INCOMPLETE if Grade.ERROR in grades else Status.COMPLETE)
