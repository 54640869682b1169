"""MMAR's official rule, which is MMAU's.

It follows ddlBoJack/MMAR, on GitHub.
"""

from otoscope.scoring.official.mmau import WordSets

RULES = WordSets("mmar")
