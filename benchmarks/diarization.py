"""How well `build annotate --diarize` tells speakers apart, and what it costs. Needs pyannote.metrics.

python benchmarks/diarization.py words FOLDER...   recognised words that go to the right speaker
python benchmarks/diarization.py der FOLDER...     the diarization error rate and the count of speakers
python benchmarks/diarization.py hour FOLDER       time and memory for an hour of these recordings, joined

A folder holds NAME.flac beside NAME.seglst.json. Replies are cached, so that each file is heard once.
"""

import argparse
import json
import sys
import wave
from collections import Counter
from functools import partial
from itertools import cycle
from pathlib import Path

from harness import measure, scratch

from otoscope.authoring.annotate.diarizing import diarize, spoken_turns
from otoscope.authoring.asking import ask_all
from otoscope.conditions.recognition import Recogniser, recognise_sentences
from otoscope.core.audio import RATE
from otoscope.core.request import Role
from otoscope.core.span import Span
from otoscope.core.transcript import Transcript, Turn
from otoscope.media.decode import decode
from otoscope.media.wav import read_samples
from otoscope.models.base import ModelOptions
from otoscope.models.diarization.registry import open_diarizer
from otoscope.models.registry import open_recogniser
from otoscope.report.progress import Progress
from otoscope.settings.authoring import AnnotateSettings
from otoscope.storage.cache import Cache


def reference(path: Path) -> tuple[Turn, ...]:
    """The turns that hold words."""
    rows = json.loads(path.with_suffix(".seglst.json").read_bytes())
    turns = (Turn(row["words"], row["speaker"], Span(row["start_time"], row["end_time"])) for row in rows)
    return Transcript(tuple(turns)).spoken().turns


def hear(paths: list[Path], options: argparse.Namespace) -> list:
    models = {Role.DIARIZER: open_diarizer(options.diarizer, options.speakers, "cpu")}
    if options.what == "words":
        models[Role.RECOGNISER] = open_recogniser(options.asr, ModelOptions())

    async def job(path, ask):
        audio = decode(path, Cache.default()).audio
        who = await diarize(ask, audio)
        if options.what != "words":
            return who, audio.seconds
        return who, await recognise_sentences(Recogniser(ask, Role.RECOGNISER, models[Role.RECOGNISER].accepts), audio)

    with scratch() as folder:
        settings, jobs = AnnotateSettings(folder, out=folder), [partial(job, path) for path in paths]
        return ask_all("Hearing", jobs, models, folder / "replies.jsonl", settings, Progress())


def words(paths: list[Path], options: argparse.Namespace) -> None:
    """A word is truly of the reference turn that it overlaps most, or else lies nearest to."""
    from scipy.optimize import linear_sum_assignment

    total: Counter[str] = Counter()
    for path, (who, sentences) in zip(paths, hear(paths, options), strict=True):
        truth, turns = reference(path), [turn for turn in spoken_turns(sentences, who) if turn.spoken]
        letters = iter([turn for turn in turns for char in turn.text if char.isalnum()])
        pairs = [
            (held[0], min(truth, key=lambda turn: turn.span.distance(word.span)).speaker)
            for sentence in sentences
            for word in sentence
            if (held := [next(letters) for char in word.text if char.isalnum()])
        ]
        both = Counter((turn.speaker, true) for turn, true in pairs)
        ours, theirs = sorted({turn.speaker for turn in turns}), sorted({turn.speaker for turn in truth})
        best = linear_sum_assignment([[both[one, other] for other in theirs] for one in ours], maximize=True)
        match = {ours[row]: theirs[column] for row, column in zip(*best, strict=True)}
        wrong = [turn for turn, true in pairs if match.get(turn.speaker) != true]
        counts = {
            "words": len(pairs),
            "wrong": len(wrong),
            "doubtful": sum(turn.doubtful for turn, _ in pairs),
            "wrong and doubtful": sum(turn.doubtful for turn in wrong),
            "right counts": int(len(ours) == len(theirs)),
        }
        total.update(counts)
        print(path.stem, f"{len(ours)} of {len(theirs)} speakers", counts)
    print(f"{1 - total['wrong'] / total['words']:.1%} of words are the right speaker's", dict(total))


def der(paths: list[Path], options: argparse.Namespace) -> None:
    """Overlap is scored, over the whole file. pyannote's collar of 0.5 s is 0.25 s on each side of an edge."""
    from pyannote.core import Annotation, Segment, Timeline
    from pyannote.metrics.diarization import DiarizationErrorRate
    from pyannote.metrics.identification import IdentificationErrorRate

    def annotation(turns) -> Annotation:
        found = Annotation()
        for track, turn in enumerate(turns):
            found[Segment(turn.span.start, turn.span.end), track] = turn.speaker
        return found.support()

    metrics = [DiarizationErrorRate(collar=collar) for collar in (0, 0.5)]
    doubtful = IdentificationErrorRate()
    for path, (who, seconds) in zip(paths, hear(paths, options), strict=True):
        truth, found = annotation(reference(path)), annotation(who.turns)
        rates = [f"{metric(truth, found, uem=Timeline([Segment(0, seconds)])):.1%}" for metric in metrics]
        if who.unsure:
            named = found.rename_labels(metrics[0].optimal_mapping(truth, found))
            doubtful(truth, named, uem=Timeline([Segment(span.start, span.end) for span in who.unsure]))
        print(path.stem, f"{len(found.labels())} of {len(truth.labels())} speakers", *rates)
    for metric in metrics:
        parts = {
            name: f"{metric[name] / metric['total']:.1%}" for name in ("missed detection", "false alarm", "confusion")
        }
        print(f"DER {abs(metric):.1%} with a collar of {metric.collar} s", parts)
    shares = {name: f"{doubtful[name] / (metrics[0][name] or 1):.1%}" for name in ("total", "confusion")}
    print("In doubtful time:", shares)


def hour(paths: list[Path], options: argparse.Namespace) -> None:
    """The whole command, with a transcript that names no speaker in place of a recogniser."""
    with scratch() as folder:
        (folder / "calls").mkdir()
        rows = []
        with wave.open(str(folder / "calls/hour.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            for path in cycle(paths):
                if (clock := file.tell() / RATE) >= 3600:
                    break
                for turn in reference(path):
                    span = turn.span.shift(clock)
                    rows.append(
                        {"session_id": "hour", "start_time": span.start, "end_time": span.end, "words": turn.text}
                    )
                file.writeframes((read_samples(decode(path, Cache.default()).audio) * 32767).astype("<i2").tobytes())
        (folder / "calls/hour.seglst.json").write_text(json.dumps(rows))
        command = [sys.executable, "-m", "otoscope", "build", "annotate", "calls", "--diarize", "--clips", "none"]
        cost = measure(
            [*command, "--out", "notes", *(["--diarizer", options.diarizer] if options.diarizer else [])], folder
        )
        found = {row.get("speaker") for row in json.loads((folder / "notes/transcripts/hour.seglst.json").read_bytes())}
        print(f"{clock / 60:.0f} minutes, {len(found - {None})} speakers: {cost}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["words", "der", "hour"])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--asr", default="whisper:openai/whisper-base")
    parser.add_argument("--diarizer")
    parser.add_argument("--speakers", type=int)
    given = parser.parse_args()
    recordings = [path for each in given.folders for path in sorted(each.glob("*.flac"))]
    {"words": words, "der": der, "hour": hour}[given.what](recordings, given)
