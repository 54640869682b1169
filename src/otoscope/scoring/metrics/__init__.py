"""Figures for one reply beside its outcome. Analysis and the report loop over `METRICS`."""

from otoscope.scoring.metrics import bertscore, rouge

METRICS = (
    rouge.ROUGE_L,
    bertscore.BERTSCORE,
)
