"""`otoscope probe`."""

import typer

from otoscope.cli.options import command_of
from otoscope.cli.shared import Status
from otoscope.settings.evaluation import ProbeSettings


@command_of(ProbeSettings)
def probe(settings: ProbeSettings) -> None:
    """Test whether a model hears all of its audio. This takes about 30 requests."""
    from otoscope.diagnosis.display import print_findings
    from otoscope.diagnosis.finding import Grade
    from otoscope.diagnosis.probe import probe_model
    from otoscope.report.progress import Progress

    findings = probe_model(settings.as_run(), Progress())
    print_findings(findings)
    grades = {finding.grade for finding in findings}
    if Grade.FAIL in grades:
        raise typer.Exit(Status.CHECK_FAILED)
    raise typer.Exit(Status.INCOMPLETE if Grade.ERROR in grades else Status.COMPLETE)
