"""Whisper's error rate and speed on a folder of `NAME.flac` recordings with `NAME.seglst.json` transcripts.

python benchmarks/recognition.py FOLDER [CHECKPOINT]
"""

import asyncio
import sys
import time
from pathlib import Path

from otoscope.analysis.intervals import Estimate, ratio
from otoscope.core.audio import Audio
from otoscope.core.request import Reply, Request, Role, one_message
from otoscope.media.decode import decode
from otoscope.models.asr.whisper import Whisper
from otoscope.models.base import ModelOptions
from otoscope.scoring.error_rate import count_errors
from otoscope.suites.transcripts import TranscriptReader


def measure(folder: Path, checkpoint: str) -> tuple[Estimate, float, float]:
    """The pooled error rate, the seconds of sound, and the seconds that recognition took."""
    options = ModelOptions()
    whisper = Whisper(checkpoint, options)
    paths = sorted(folder.glob("*.flac"))
    recordings = [decode(path, options.cache).audio for path in paths]

    async def hear(some: list[Audio]) -> list[Reply]:
        return await asyncio.gather(*(whisper.reply(Request(Role.RECOGNISER, one_message(audio))) for audio in some))

    asyncio.run(hear(recordings[:1]))  # loads the model
    started = time.perf_counter()
    heard = [reply.text for reply in asyncio.run(hear(recordings))]
    elapsed = time.perf_counter() - started
    references = [TranscriptReader(folder).read_files([f"{path.stem}.seglst.json"], path).words for path in paths]
    counts = [count_errors(*pair, normaliser="whisper") for pair in zip(references, heard, strict=True)]
    rate = ratio([each.errors for each in counts], [each.reference_units for each in counts], [p.name for p in paths])
    return rate, sum(audio.seconds for audio in recordings), elapsed


if __name__ == "__main__":
    rate, seconds, elapsed = measure(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "openai/whisper-base")
    low, high = rate.ci95
    print(
        f"WER {rate.value:.1%} [{low:.1%}, {high:.1%}] on {rate.n} recordings: {seconds:.0f} s heard in {elapsed:.0f} s"
    )
