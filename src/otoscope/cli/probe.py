"""`otoscope probe`."""

import textwrap

import typer

from otoscope.cli import shared
from otoscope.cli.shared import Status
from otoscope.diagnosis.finding import Grade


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
    config: shared.Config = None,
) -> None:
    """Test in about 30 requests whether a model hears its audio, and all of it."""
    settings = dict(locals())
    from otoscope.api import probe as api
    from otoscope.report.terminal import plain_console, printable

    def show(grade: str, text: str) -> None:
        lines = textwrap.wrap(printable(text), plain_console().width - 8, break_on_hyphens=False)
        typer.echo(f"{grade:8}" + f"\n{'':8}".join(lines))

    findings = api.probe(**settings)
    for finding in findings:
        show(finding.grade.upper(), f"{finding.check}: {finding.observed}")
        if finding.remedy:
            show("", f"remedy: {finding.remedy}")
    grades = {finding.grade for finding in findings}
    if Grade.FAIL in grades:
        raise typer.Exit(Status.CHECK_FAILED)
    raise typer.Exit(Status.INCOMPLETE if Grade.ERROR in grades else Status.COMPLETE)
