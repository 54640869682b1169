"""Scoring replies that are already there."""

from otoscope.pipeline.outputs import republish
from otoscope.pipeline.run import Run
from otoscope.pipeline.scoring import score_replies
from otoscope.report.progress import Progress
from otoscope.settings.base import takes
from otoscope.settings.evaluation import RescoreSettings, ScoreSettings


@takes(ScoreSettings)
def score(settings: ScoreSettings) -> Run:
    """Score a file of replies, or those in the suite's own rows, with no model and no media.

    The keywords are the flags of `otoscope score`. `concurrency`, `retries`, `timeout` and `no_cache` are the judge's.
    """
    return score_replies(settings, Progress(shown=settings.progress))


@takes(RescoreSettings)
def rescore(settings: RescoreSettings) -> Run:
    """Score a run's stored replies again and rewrite its outputs, with no model, suite or media.

    The keywords are the flags of `otoscope report`. To open a run and leave it as it is, use `Run.load`.
    """
    return republish(settings)
