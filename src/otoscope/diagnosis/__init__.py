"""Experiments on a model: the hearing test."""
