"""Finding why a model fails."""

from otoscope.diagnosis.diagnose import diagnose_all
from otoscope.pipeline.batch import Batch
from otoscope.pipeline.run import Run
from otoscope.report.progress import Progress
from otoscope.settings.base import takes
from otoscope.settings.batch import DiagnoseBatchSettings


@takes(DiagnoseBatchSettings)
def diagnose(settings: DiagnoseBatchSettings) -> Run | Batch:
    """Run the suite, prove by experiment why each item failed, and test the flags that could fix it.

    It takes the keywords of `run`. The summary gains `main_cause`, `causes` and `remedies`, and each failed item's
    results gain `cause`. Several models or suites give a `Batch`.
    """
    return diagnose_all(settings, Progress(shown=settings.progress))
