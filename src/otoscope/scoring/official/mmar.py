"""MMAR's official rule, which is MMAU's."""

from otoscope.scoring.official.mmau import WordSets

RULES = WordSets("mmar")
