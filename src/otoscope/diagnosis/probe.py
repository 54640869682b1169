"""Giving a model the hearing test."""

from pathlib import Path
from tempfile import TemporaryDirectory

from otoscope.conditions.catalogue import find_procedure
from otoscope.conditions.preflight import require_fit
from otoscope.conditions.prompts import DEFAULT, find_prompt
from otoscope.core.suite import Suite
from otoscope.diagnosis.code_words import CodeWords
from otoscope.diagnosis.finding import Finding
from otoscope.diagnosis.hearing_test import CHECKS, HearingTest
from otoscope.pipeline.models import open_models
from otoscope.report.progress import Progress
from otoscope.runs.context import RunContext
from otoscope.runs.dispatch import Traffic
from otoscope.settings.evaluation import RunSettings
from otoscope.storage.cache import Cache


def probe_model(settings: RunSettings, progress: Progress) -> list[Finding]:
    """No stored reply is used: the test is of the server as it is now."""
    models = open_models(settings, hears=True)
    setup = models.setup(settings, find_prompt((*settings.prompt, DEFAULT)[0]))
    require_fit(Suite(Path(), ()), [find_procedure("audio")], setup, settings.model, {})
    findings: list[Finding] = []
    with (
        TemporaryDirectory(prefix="otoscope-probe-") as folder,
        RunContext(concurrency=settings.concurrency, retries=settings.retries, no_cache=True) as context,
        progress.stage("Probing", len(CHECKS)) as advance,
    ):
        context.add(models.roles, journal=None)
        context.mark_complete()
        test = HearingTest(context.ask, setup, CodeWords(Path(folder), Cache.default()))

        async def examine() -> None:
            async for finding in test.findings():
                findings.append(finding)
                advance(False)

        context.round([examine])
    if context.stop:
        raise context.stop
    traffic = sum(context.ask.traffic.values(), Traffic())
    progress.say(f"Requests: {traffic.sent}, with {traffic.audio_seconds / 60:.1f} minutes of audio")
    return findings
