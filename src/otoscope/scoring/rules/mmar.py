"""MMAR's official rule, which is MMAU's."""

from otoscope.scoring.rules.mmau import WordSets

RULES = WordSets("mmar")
