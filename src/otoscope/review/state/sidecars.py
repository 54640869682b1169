"""The transcripts that lie beside a folder's recordings, for the items that are written on them."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.review.state.lines import Values
from otoscope.review.state.suite_files import SuiteFiles
from otoscope.suites.excerpts import excerpt_fields
from otoscope.suites.recording_folder import RecordingFolder
from otoscope.suites.transcription import corpora_among, transcript_files
from otoscope.suites.transcripts.contents import Corpus
from otoscope.suites.write import relative_path


class Sidecars:
    """They are found as `--task transcribe` finds them, and read when their recording is opened."""

    def __init__(self, files: SuiteFiles, recordings: Sequence[Path], say: Callable[[str], None]) -> None:
        self._files, self._say = files, cache(say)
        self._named = {path.resolve(): path.parent.resolve() / path.name for path in recordings}
        """A link's transcripts lie beside the link."""
        self._listing = cache(self._list)

    def of(self, media: Item) -> tuple[Values, Item]:
        """The fields that name the transcripts of the recording of `media`, and an item that has them read."""
        if media.recording is None or (recording := self._named.get(media.recording)) is None:
            return {}, media
        folder, corpora = self._listing(recording.parent)
        home = self._files.suite.absolute().parent
        values: Values = {}
        for field, paths in transcript_files(folder, recording, corpora)[0].items():
            names = [relative_path(path, home) for path in paths]
            values[field] = names if len(names) > 1 else names[0]
        row = {"audio": relative_path(recording, home), "question": "?", "answer": "?"} | excerpt_fields(media.excerpt)
        try:
            return values, self._files.line(row | values).item
        except InputError as error:
            self._say(f"warning: new items on {recording.name} get no transcript: {error}")
            return {}, media

    def _list(self, path: Path) -> tuple[RecordingFolder, dict[Path, Corpus]]:
        folder = RecordingFolder(path)
        own = (self._files.suite.name, self._files.rejected.name)
        return folder, corpora_among([each for each in folder.unmatched if each.name not in own])
