"""What a run folder remembers of its report, in `record/report.json`."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from otoscope.core.errors import InputError
from otoscope.report.html.media import ScoredFile
from otoscope.storage.files import replacing, to_json


class ReportState(BaseModel):
    lang: Literal["en", "zh"] = "en"
    no_media: bool = False
    """Remembered, so that a later command without the flag cannot put private recordings back."""
    suite_digest: str = ""
    """Of the record that `sources` belong to."""
    sources: dict[str, ScoredFile] = {}
    exported: list[str] = []
    """The files that were written to `export/`."""
    export_digests: dict[str, str] = {}
    """Of each as it was written. Only a file that still matches is ours to rewrite and remove."""
    item_export_digests: dict[str, str] = {}
    """The same for the exports of items, which are only ever replaced by another such export."""

    @classmethod
    def read(cls, run_folder: Path) -> Self:
        path = _path(run_folder)
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise InputError(
                f"{path} is damaged; delete it and run the command again, with --no-media if the recordings are private"
            ) from None

    def write(self, run_folder: Path) -> None:
        unused = {name for name in ("export_digests", "item_export_digests") if not getattr(self, name)}
        with replacing(_path(run_folder)) as file:
            file.write(to_json(self.model_dump(mode="json", exclude=unused)))


def _path(run_folder: Path) -> Path:
    return run_folder / "record" / "report.json"
