"""MMAU's test split: 9,000 questions whose answers only its leaderboard has."""

from dataclasses import replace

from otoscope.suites.importers import mmau

IMPORTER = replace(
    mmau.IMPORTER,
    name="mmau-test",
    repo="gamma-lab-umd/MMAU-test",
    files=(*mmau.TEST_LAYOUTS[:2], *mmau.TEST_ARCHIVES),
    read=mmau.read_test,
    scoring="Its answers are withheld: otoscope run writes submission.json, which you upload to MMAU's leaderboard",
)
