"""The conversations in the folders that `questions` is given: annotated ones, or recordings beside transcripts."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from otoscope.authoring.annotate.annotation import Annotation
from otoscope.authoring.annotate.sidecars import Sidecars, require_folder
from otoscope.authoring.annotate.source import open_sources
from otoscope.authoring.annotate.stored import ClipFiles, annotation_files
from otoscope.authoring.questions.conversation import Conversation
from otoscope.core.errors import InputError
from otoscope.core.span import Span
from otoscope.report.progress import Progress


def read_folders(
    folders: Sequence[Path], *, machine_made: bool, progress: Progress
) -> tuple[list[Conversation], dict[str, str]]:
    """With why each recording that was left out was. Raises one `InputError` that lists every fault."""
    found: list[tuple[Path, Annotation]] = []
    left_out: dict[str, str] = {}
    faults: list[str] = []
    # In one order however they were typed, which the seed then shuffles alike.
    for real, folder in sorted({Path(os.path.realpath(folder)): folder for folder in folders}.items()):
        try:
            require_folder(folder)
            annotations = _annotated(folder, faults) or _plain(folder, machine_made, left_out, progress)
            found += [(real, annotation) for annotation in annotations]
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    return _named(found), left_out


def _annotated(folder: Path, faults: list[str]) -> list[Annotation]:
    annotations, files = [], annotation_files(folder)
    for path in files:
        try:
            annotations.append(ClipFiles(path).read())
        except InputError as error:
            faults.append(str(error))
    if files and not annotations:
        raise InputError(faults.pop())
    return annotations


def _plain(folder: Path, machine_made: bool, left_out: dict[str, str], progress: Progress) -> list[Annotation]:
    sidecars = Sidecars(folder, machine=machine_made)
    if not sidecars.recordings:
        raise InputError(f"{folder} holds no recording and no annotation; name the folder that has the files")
    for subfolder in sidecars.subfolders:
        progress.say(f"{subfolder}: a subfolder is not read; name it too if you want it")
    annotations = []
    for source in open_sources(sidecars, progress.track("Reading", sidecars.recordings), split_channels=False):
        given = source.given
        for note in given.notes:
            progress.say(f"{source.path}: {note}")
        if given.segments is None:
            left_out[str(source.path)] = "it has no timed transcript; run otoscope build annotate on its folder"
        else:
            annotations.append(
                source.clip(source.name, source.path, Span(0, source.seconds), given.segments, given.words_by)
            )
    return annotations


def _named(found: Sequence[tuple[Path, Annotation]]) -> list[Conversation]:
    """Clips of one source are one cluster, and recordings that are named alike get their folder's name too."""
    names = Counter(annotation.name for _, annotation in found)
    clusters: dict[str, str] = {}
    used: Counter[str] = Counter()
    talks = []
    for folder, annotation in found:
        name = annotation.name if names[annotation.name] == 1 else f"{folder.name}-{annotation.name}"
        used[name] += 1
        name += f"-{used[name]}" * (used[name] > 1)
        if (source := os.path.realpath(annotation.source)) not in clusters:
            stem = annotation.source.stem
            clusters[source] = f"{stem}-{len(clusters)}" if stem in clusters.values() else stem
        talks.append(Conversation(replace(annotation, name=name), clusters[source]))
    return talks
