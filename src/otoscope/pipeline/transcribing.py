"""What differs in a transcription run: the settings that apply, and transcripts that were made elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from otoscope.conditions.catalogue import Procedure, find_procedure, parse_condition
from otoscope.conditions.modifiers.perturbations import Speed
from otoscope.conditions.views.transcription import Transcribing
from otoscope.core.condition import Effect
from otoscope.core.errors import BadFile, InputError, Problem
from otoscope.core.item import Item
from otoscope.core.request import Reply
from otoscope.core.result import Attempt
from otoscope.core.suite import Suite
from otoscope.core.target import wants_transcripts
from otoscope.core.transcript import Transcript
from otoscope.scoring.official import OWN, find_rules
from otoscope.settings.evaluation import ReportSettings
from otoscope.suites.excerpts import cut_to_excerpt
from otoscope.suites.recording_folder import RecordingFolder
from otoscope.suites.transcription import corpora_among, naming
from otoscope.suites.transcripts import TranscriptReader
from otoscope.suites.transcripts.contents import some_of

_FOR_ANSWERS = ("asr", "text_model", "evidence", "judge", "bertscore", "weights")
_CORPUS_FILES = (".stm", ".ctm", ".seglst", ".seglst.json")


def require_applicable(settings: ReportSettings, items: Sequence[Item]) -> None:
    """A setting that would do nothing is refused, and so are rules for the other kind of item."""
    rules, given = find_rules(settings.rules) if settings.rules else OWN, settings.given
    if not wants_transcripts(item.target for item in items):
        if rules.normaliser:
            raise InputError(f"the rules of {rules.name} score transcripts; add --task transcribe, or leave them out")
        return
    unusable = [f"--{name.replace('_', '-')}" for name in _FOR_ANSWERS if given.get(name)]
    unusable += ["--repeats"] * (given.get("repeats", 1) > 1) + ["a second --prompt"] * (
        len(given.get("prompt", ())) > 1
    )
    unusable += [f"--rules {rules.name}"] * (rules is not OWN and not rules.normaliser)
    if unusable:
        raise InputError(f"{unusable[0]} is for questions, and does not apply to transcription; leave it out")


def transcribing(conditions: Sequence[str]) -> list[Procedure]:
    procedures = {each.name: each for each in map(find_procedure, conditions or ["audio"])}
    for name, each in procedures.items():
        audible = all(own.effect is Effect.DEGRADES or isinstance(own, Speed) for own in each.modifiers)
        if each.condition.view != "audio" or not audible:
            raise InputError(
                f"the condition {name} does not apply to transcription; "
                "use audio, alone or with a change of sound such as audio@noise:5"
            )
    return [replace(each, view=Transcribing()) for each in procedures.values()]


def holds_transcripts(path: Path) -> bool:
    """Whether it is a folder of them or a corpus in one file, and not a table of replies."""
    return path.is_dir() or path.name == "text" or path.name.lower().removesuffix(".gz").endswith(_CORPUS_FILES)


def read_transcripts(suite: Suite, path: Path) -> tuple[list[Attempt], list[Problem]]:
    """With warnings. Each item's is the file that is named after it or its recording, or its part of a corpus."""
    names = {
        item.id: [item.id, *([item.recording.name, item.recording.stem] if item.recording else [])] for item in suite
    }
    folder = RecordingFolder(path, {name for own in names.values() for name in own}) if path.is_dir() else None
    corpora, reader = corpora_among(folder.unmatched if folder else [path]), TranscriptReader(Path.cwd())
    if not (folder or corpora):
        raise InputError(f"{path} does not name the recording of each line; give STM, CTM, SegLST or Kaldi's text")
    found, used, problems = {}, set(), []
    for item in suite:
        # The reference itself may lie in the same folder.
        source = suite.transcripts.get((item.id, "transcript"))
        own = {(suite.path / name).resolve() for name in source.files} if source else set()
        recording = item.recording or Path(item.id)
        files = [*(folder.transcripts(*names[item.id]) if folder else ()), *naming(recording.name, corpora)]
        if file := next((each for each in files if each.resolve() not in own), None):
            used.add(file)
            try:
                found[item.id] = _within(
                    item, reader.read([str(file.absolute())], recording, recognised=True).transcript, file
                )
            except ValueError as error:
                problems.append(Problem(str(file), str(error).removeprefix(f"{file.absolute()}: ")))
    if problems or not found:
        raise BadFile(problems or [Problem(str(path), f"has no transcript of {some_of(names)}; check the names")])
    unused = [each.name for each in folder.unmatched if each not in used] if folder else []
    warnings = [Problem(str(path), f"no item goes with {some_of(unused)}", warning=True)] if unused else []
    return list(as_attempts((item, found.get(item.id)) for item in suite)), warnings


def _within(item: Item, transcript: Transcript, file: Path) -> Transcript:
    """A file that is named after the recording covers all of it."""
    if not item.excerpt or file.name.startswith(f"{item.id}.") or not transcript.turns:
        return transcript
    if not transcript.timed:
        raise ValueError(f"has no times, so it cannot be cut to the stretch of '{item.id}'; give a file for each item")
    return (
        cut_to_excerpt(replace(item, transcript=transcript, asr_transcript=None), lambda _: None).transcript
        or transcript
    )


def as_attempts(transcripts: Iterable[tuple[Item, Transcript | None]]) -> Iterator[Attempt]:
    for item, transcript in transcripts:
        attempt = Attempt(id=item.id, condition=parse_condition("audio"))
        if transcript is None:
            yield replace(attempt, error="no transcript was given")
        else:
            yield replace(attempt, reply=Reply(transcript.words, turns=transcript.spoken().turns))


def without_references(suite: Suite, attempts: Iterable[Attempt]) -> list[Attempt]:
    """With the items that have no reference skipped, as a run skips them."""
    lacking = {item.id for item in suite if item.transcript is None}
    return [
        replace(each, error=None, skipped="no reference transcript") if each.id in lacking else each
        for each in attempts
    ]
