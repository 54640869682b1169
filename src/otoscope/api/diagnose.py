"""Finding why a model fails."""

from otoscope.diagnosis.diagnose import diagnose_suite
from otoscope.pipeline.run import Run
from otoscope.report.progress import Progress
from otoscope.settings.base import takes
from otoscope.settings.evaluation import DiagnoseSettings


@takes(DiagnoseSettings)
def diagnose(settings: DiagnoseSettings) -> Run:
    """Run the suite, prove by experiment why each item failed, and test the flags that could mend it.

    It takes the keywords of `run`. The summary gains `main_cause`, `causes` and `remedies`, and each failed item's
    results gain `cause`.
    """
    return diagnose_suite(settings, Progress(shown=settings.progress))
