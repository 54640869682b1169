"""A hearing test to run before trusting a model's results."""

from otoscope.diagnosis.finding import Finding
from otoscope.diagnosis.probe import probe_model
from otoscope.report.progress import Progress
from otoscope.settings.base import takes
from otoscope.settings.evaluation import ProbeSettings


@takes(ProbeSettings)
def probe(settings: ProbeSettings) -> list[Finding]:
    """Test whether `model` hears, how far, and how it answers. The keywords and `config` are as for `run`.

    No stored reply is used: the test is of the server as it is now.
    """
    return probe_model(settings.as_run(), Progress(shown=settings.progress))
