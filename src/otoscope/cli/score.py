"""`otoscope score`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli import shared
from otoscope.cli.shared import text


def score(
    suite: Annotated[Path, typer.Argument(help="The file of questions.")],
    out: Annotated[Path, text("DIR", "The folder for the results.")],
    replies: Annotated[Path | None, typer.Argument(help="Rows of id and reply. [default: those in SUITE]")] = None,
    reply_field: Annotated[str, typer.Option(metavar="NAME", help="The field that holds the reply.")] = "reply",
    map: shared.Map = None,
    confine: shared.Confine = None,
    rules: shared.Rules = None,
    evidence: shared.Evidence = None,
    judge: shared.Judge = None,
    judge_base_url: shared.JudgeBaseUrl = None,
    bertscore: shared.BertScore = None,
    by: shared.By = None,
    weights: shared.Weights = None,
    lang: shared.Lang = None,
    no_media: shared.NoMedia = None,
) -> None:
    """Score replies that you already have, with no model and no media."""
    settings = dict(locals())
    from otoscope.api import score as api

    shared.finish(api.score(**settings))
