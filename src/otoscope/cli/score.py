"""`otoscope score`."""

from otoscope.cli import shared
from otoscope.cli.options import command_of
from otoscope.settings.evaluation import ScoreSettings


@command_of(ScoreSettings)
def score(settings: ScoreSettings) -> None:
    """Score replies that you already have. This needs neither the model nor the recordings."""
    from otoscope.pipeline.scoring import score_replies
    from otoscope.report.progress import Progress

    shared.finish(score_replies(settings, Progress()))
