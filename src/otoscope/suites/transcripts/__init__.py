"""Transcripts and speaker labels, from a suite's cell or from files. Each format has its module."""

from otoscope.suites.transcripts.reader import TranscriptReader, read_speaker_turns, read_transcript

__all__ = ["TranscriptReader", "read_speaker_turns", "read_transcript"]
