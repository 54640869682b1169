"""Asking about transcripts as people have corrected them in review, and keeping the rows tied to those corrections."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from otoscope.authoring.annotate.annotation import SPEAKER_LABELS, Annotation, Segment
from otoscope.authoring.questions.conversation import Conversation
from otoscope.core.errors import InputError
from otoscope.core.item import CorrectionsLink, Item
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.storage.files import file_digest
from otoscope.suites.corrections import FOLDER, Corrections, read_corrections, stored_turns, write_corrections, writing
from otoscope.suites.paths import real
from otoscope.suites.read import read_suite
from otoscope.suites.write import relative_path


class CorrectedTalks:
    """Each machine's transcript gets a file of corrections, which tells the review page its doubtful turns."""

    def __init__(self, talks: Sequence[Conversation], suite: Path, say: Callable[[str], None]) -> None:
        self._suite, self._say, self._linked = suite, say, _linked_in(suite)
        self._originals: dict[Path, tuple[Conversation, CorrectionsLink]] = {}
        self.talks = [self._corrected(talk) for talk in talks]

    def linked(self, item: Item) -> Item:
        """A row holds the original, so that the error rate is that of the machine's own words."""
        if item.recording is None or item.recording not in self._originals:
            return item
        talk, link = self._originals[item.recording]
        given, heard = (None, talk.transcript) if talk.annotation.words_by else (talk.transcript, None)
        return replace(item, transcript=given, asr_transcript=heard, corrections=link)

    def _corrected(self, talk: Conversation) -> Conversation:
        annotation = talk.annotation
        path, linked = annotation.corrections, self._linked.get(real(annotation.recording.absolute()))
        # One in a folder of annotations is named after its sound, and is not that of a recording which has changed.
        path = linked if linked and (path is None or linked.parent.name != FOLDER) else path
        if not (annotation.words_by or annotation.speakers_by or (path and path.exists())):
            return talk
        if path is None or not (_writable(path) or (path.exists() and read_corrections(path).touched)):
            name = f"{annotation.name}-{file_digest(annotation.recording)[:8]}.corrections.json"
            path = self._suite.with_suffix(".transcripts") / name
        with writing(path) if _writable(path) else nullcontext():
            found, fresh = read_corrections(path) if path.exists() else None, _untouched(annotation, path)
            if found is None or not (found.touched or found.model_copy(update={"steps": ()}) == fresh):
                write_corrections(path, found := fresh)
        self._originals[annotation.recording] = talk, CorrectionsLink(path, len(found.steps))
        if not found.touched:
            return talk
        if path == annotation.corrections and found.original != fresh.original:
            self._say(
                f"warning: {annotation.name}: the transcript has changed since it was corrected; "
                f"{path} is used until you delete it"
            )
        if not all(turn.span for turn in found.turns):
            self._say(f"warning: {path} has turns without times, so the questions come from the uncorrected transcript")
            return talk
        self._say(
            f"{annotation.name}: the transcript is used as {'checked' if found.checked_by else 'corrected'} in review"
        )
        return Conversation(_with(annotation, found), talk.cluster)


def _writable(path: Path) -> bool:
    return os.access(next(folder for folder in path.absolute().parents if folder.exists()), os.W_OK)


def _linked_in(suite: Path) -> dict[Path | None, Path]:
    """By recording, the corrections that the suite's rows name already."""
    with suppress(InputError):
        return {
            item.recording: item.corrections.path
            for item in read_suite(suite, join_rows=False)
            if item.corrections and not item.excerpt and item.corrections.path.exists()
        }
    return {}


def _untouched(annotation: Annotation, path: Path) -> Corrections:
    turns = stored_turns(Turn(each.text, each.speaker, each.span, each.doubtful) for each in annotation.segments)
    return Corrections(
        format=1,
        recording=relative_path(Path(os.path.realpath(annotation.recording)), path.parent),
        words_by=annotation.words_by,
        speakers_by=annotation.speakers_by,
        turns=turns,
        original=turns,
    )


def _with(annotation: Annotation, corrections: Corrections) -> Annotation:
    """A turn's labels come from the original turn at its time, and a speaker's from the one whom it mostly was."""
    pairs: list[tuple[Segment, Segment | None]] = []
    for turn in corrections.turns:
        assert turn.span
        segment = Segment(Span(*turn.span), turn.text, turn.speaker, doubtful=turn.doubtful)
        near = (each for each in annotation.segments if each.span.overlap(segment.span))
        was = max(near, key=lambda each: (each.span.overlap(segment.span), each.text == segment.text), default=None)
        pairs.append((segment, was))
    shared = Counter((segment.speaker, was.speaker) for segment, was in pairs if was and segment.speaker)
    of_speaker: dict[str | None, dict[str, str]] = defaultdict(dict)
    for each in annotation.segments:
        of_speaker[each.speaker] |= {name: label for name, label in each.labels.items() if name in SPEAKER_LABELS}
    # Where one of the machine's speakers was really two people, its labels are of the one who says most.
    owners: dict[str | None, str | None] = {}
    for (now, before), count in shared.most_common():
        if count == max(n for (each, _), n in shared.items() if each == now) and now not in owners.values():
            owners.setdefault(before, now)
    labels = {now: of_speaker[before] for before, now in owners.items()}
    segments = []
    for segment, was in sorted(pairs, key=lambda pair: pair[0].span.start):
        own = {name: label for name, label in was.labels.items() if name not in SPEAKER_LABELS} if was else {}
        segments.append(replace(segment, labels=own | labels.get(segment.speaker, {}), cut=bool(was and was.cut)))
    corrected = replace(annotation, segments=tuple(segments))
    return replace(corrected, words_by=None, speakers_by=None) if corrections.checked_by else corrected
