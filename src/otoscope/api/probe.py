"""A hearing test to run before trusting a model's results."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from otoscope.api.bundled import CodeWords
from otoscope.api.cast import open_cast
from otoscope.api.hearing_test import CHECKS, HearingTest
from otoscope.api.settings import RunSettings
from otoscope.conditions.catalogue import find_condition
from otoscope.conditions.preflight import require_fit
from otoscope.conditions.prompts import DEFAULT, find_prompt
from otoscope.core.finding import Finding
from otoscope.core.suite import Suite
from otoscope.report.progress import Progress
from otoscope.runs.dispatch import Dispatcher, Traffic
from otoscope.runs.loop import drive
from otoscope.runs.store import Store
from otoscope.storage.cache import Cache


def probe(
    model: str | None = None, *, config: str | Path | None = None, progress: bool = True, **settings: Any
) -> list[Finding]:
    """Test whether `model` hears, how far, and how it answers. `settings` and `config` are as for `run`.

    No stored reply is used: the test is of the server as it is now.
    """
    chosen, shown = RunSettings.of(settings | {"model": model}, config), Progress(shown=progress)
    cast = open_cast(chosen)
    setup = cast.setup(chosen, find_prompt((*chosen.prompt, DEFAULT)[0]))
    require_fit(Suite(Path(), ()), [find_condition("audio")], setup, chosen.model)
    dispatcher = Dispatcher(cast.roles, Store(None, None), concurrency=chosen.concurrency, retries=chosen.retries)

    async def examine(words: CodeWords) -> list[Finding]:
        findings = []
        try:
            with shown.stage("Probing", len(CHECKS)) as advance:
                async for finding in HearingTest(dispatcher, setup, words).findings():
                    findings.append(finding)
                    advance(False)
        finally:
            await dispatcher.close(complete=True)
        return findings

    with TemporaryDirectory(prefix="otoscope-probe-") as folder:
        findings = drive(examine(CodeWords(Path(folder), Cache.default())))
    traffic = sum(dispatcher.traffic.values(), Traffic())
    shown.say(f"Requests: {traffic.sent}, with {traffic.audio_seconds / 60:.1f} minutes of audio")
    return findings
