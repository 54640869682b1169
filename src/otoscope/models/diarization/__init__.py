"""Diarizers: models that say who speaks when.

A reply's turns have no words, and may overlap. A turn without a speaker marks time in which the others are doubtful.
"""
