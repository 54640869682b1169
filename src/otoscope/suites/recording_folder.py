"""The recordings of a folder, and the files that lie beside each under its name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from otoscope.media.container import is_media

# Those that can say more come first.
_WORDS = (".seglst", ".json", ".jsonl", ".eaf", ".textgrid", ".stm", ".ctm", ".vtt", ".srt", ".tsv", ".txt", ".lab")
_NOTICES = ("licence", "license", "readme", "notice", "copying")


class RecordingFolder:
    def __init__(self, folder: Path, names: Collection[str] = ()) -> None:
        """`names` are those of further recordings, whose files may lie here though they do not."""
        files = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        self.recordings = [path for path in files if is_media(path)]
        self.subfolders = [path for path in files if path.is_dir() and any(map(is_media, path.iterdir()))]
        stems = Counter(path.stem for path in self.recordings)
        self.names = {path: path.stem if stems[path.stem] == 1 else path.name for path in self.recordings}
        self.unmatched: list[Path] = []
        """The files that may be transcripts, and are named after no recording."""
        self._beside: dict[str, list[Path]] = defaultdict(list)
        known = {*stems, *(path.name for path in self.recordings), *names}
        for path in (each for each in files if each.is_file() and not each.name.endswith(".annotation.json")):
            # The longest stem, so that call.2.srt is call.2.wav's and not call.wav's.
            parts = path.name.split(".")
            if stem := next((s for n in range(len(parts) - 1, 0, -1) if (s := ".".join(parts[:n])) in known), None):
                self._beside[stem].append(path)
            elif (_suffix(path) in _WORDS or path.name == "text") and not path.name.lower().startswith(_NOTICES):
                self.unmatched.append(path)

    def transcripts(self, *names: str) -> list[Path]:
        """Of the recording with these names, with its suffix and without. The best come first, and a machine's last."""
        found = [path for path in self._named(names) if _suffix(path) in _WORDS]
        return sorted(found, key=lambda path: (named_as_machine(path, names[-1]), _WORDS.index(_suffix(path))))

    def speaker_labels(self, recording: Path) -> Path | None:
        return next((path for path in self._named([recording.name, recording.stem]) if _suffix(path) == ".rttm"), None)

    def _named(self, names: Iterable[str]) -> list[Path]:
        return [path for name in dict.fromkeys(names) for path in self._beside[name]]


def named_as_machine(path: Path, stem: str) -> bool:
    """As `call.whisper.json` is, for the stem `call`."""
    return not {"asr", "whisper", "auto"}.isdisjoint(path.name.removeprefix(stem).lower().split("."))


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
