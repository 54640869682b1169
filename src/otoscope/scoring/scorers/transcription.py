"""A transcript is correct if it has no error. What a run reports is its error rate: see `analysis/transcription.py`."""

import re
from dataclasses import replace

from otoscope.core.item import Item
from otoscope.core.language import Bilingual
from otoscope.core.request import Finish, Reply
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Transcription
from otoscope.core.transcript import Transcript, Turn
from otoscope.scoring.error_rate import count_errors
from otoscope.scoring.scorers.base import Scorer
from otoscope.scoring.text.recognised import read_recognised, words_of

_LABELLED_LINE = re.compile(r"\**([^\W\d][\w.-]*(?: [\w.-]+)?)\**[:：]\**(.*)")
_BRACKETED_SPEAKER = re.compile(r"\[(?:speaker|spk|s)[ _]?(\d{1,2})\]:?", re.I)


def transcript_in(reply: Reply) -> Transcript:
    """With its speakers, where it names any. A refusal holds no words."""
    if reply.finish in (Finish.REFUSAL, Finish.BLOCKED):
        return Transcript(())
    if any(turn.speaker for turn in reply.turns) or not reply.text.strip():
        return Transcript(reply.turns)
    turns = read_recognised(text := _BRACKETED_SPEAKER.sub(r"Speaker \1:", reply.text))
    if "\n" in text and not any(turn.speaker for turn in turns):
        # In a dialogue whose every line begins with a name or a role, those are labels.
        lines = [_LABELLED_LINE.fullmatch(words) for words in map(words_of, text.splitlines()) if words]
        if len(lines) > 1 and all(lines):
            turns = [Turn(line[2], line[1]) for line in lines if line]
    return Transcript(tuple(replace(turn, speaker=turn.speaker and turn.speaker.casefold()) for turn in turns))


class TranscriptionScorer(Scorer[Transcription]):
    kind = Transcription
    instruction = Bilingual(
        en="Write the transcript of the recording and nothing else.", zh="只写录音的转写文本，不要写别的内容。"
    )
    placeholder = Bilingual(en="the transcript", zh="转写文本")

    def score(self, item: Item, target: Transcription, reply: Reply) -> Score:
        if item.transcript is None:
            return Score(Outcome.SKIPPED)
        words = transcript_in(reply).words
        if not count_errors(item.transcript.words, words, item.language).errors:
            return Score(Outcome.CORRECT, words, exact=True)
        return Score(Outcome.TRUNCATED if reply.finish is Finish.LENGTH else Outcome.WRONG, words)


SCORER = TranscriptionScorer()
