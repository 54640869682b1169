"""The tokens and the time that each condition took."""

from dataclasses import asdict

from otoscope.analysis.summary import Summary
from otoscope.analysis.usage import usage_figures
from otoscope.report.json_values import (
    Json,
)
from otoscope.report.sections.base import Section


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `tokens`: The sums of `.input_tokens`, `.output_tokens`, `.audio_tokens` and `.thinking_tokens`, as if no items
      shared a request.
    - `median_latency`, `p95_latency`: The median and the 95th percentile of `latency`, in seconds.
    """
    found = summary.per_condition(usage_figures)[name]
    return {"tokens": asdict(found.tokens), "median_latency": found.median_latency, "p95_latency": found.p95_latency}


SECTION = FIGURES_ONLY = Section(for_transcripts=True, condition_keys={60: _json})
