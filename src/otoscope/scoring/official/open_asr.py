"""The Open ASR Leaderboard's rule: each set's pooled WER, with split compounds forgiven, and the mean of the sets.

It follows huggingface/open_asr_leaderboard, on GitHub.
"""

from collections.abc import Iterator, Sequence

from otoscope.core.item import Item
from otoscope.core.manifest import Manifest
from otoscope.core.result import Attempt
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Transcription
from otoscope.scoring.error_rate import count_errors
from otoscope.scoring.rules import Rules
from otoscope.scoring.scorers.transcription import transcript_in
from otoscope.scoring.spelling.open_asr import leaderboard_words

_UNSCORED = ("", "ignore time segment in scoring")


class OpenAsr(Rules):
    name = "open-asr"
    version = "1"
    normaliser = "open-asr"
    mean_over = "set"

    def leaves_out(self, item: Item) -> str | None:
        said = item.transcript.words if isinstance(item.target, Transcription) and item.transcript else ""
        return (
            "the reference has no words once it is normalised"
            if " ".join(leaderboard_words(said)) in _UNSCORED
            else None
        )

    def departures(self, manifest: Manifest, items: Sequence[Item]) -> Iterator[str]:
        yield "the leaderboard's own tables of spellings, hesitations and clock times are not used"
        yield "the leaderboard's mean also has sets that are released apart, such as Earnings22"

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        if attempt.reply is None or item.transcript is None:
            return Score(Outcome.ERROR)
        words = transcript_in(attempt.reply).words
        right = not count_errors(item.transcript.words, words, normaliser=self.normaliser).errors
        return Score(Outcome.CORRECT if right else Outcome.WRONG, words, exact=right)


RULES = OpenAsr()
