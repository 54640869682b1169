"""The suite that comes with Otoscope."""

from pathlib import Path

STARTER_SUITE = Path(__file__).parents[1] / "data" / "starter" / "suite.jsonl"
