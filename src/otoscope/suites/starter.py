"""The suites that come with Otoscope."""

from pathlib import Path

STARTER_SUITE = Path(__file__).parents[1] / "data" / "starter" / "suite.jsonl"
DEMO_SUITE = Path(__file__).parents[1] / "data" / "demo" / "suite.jsonl"
