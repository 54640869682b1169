"""Turning a published benchmark into a suite."""

from pathlib import Path

from otoscope.pipeline.importing import Imported, import_release
from otoscope.report.progress import Progress
from otoscope.storage.files import user_path


def import_benchmark(
    benchmark: str,
    folder: str | Path | None = None,
    *,
    out: str | Path,
    revision: str | None = None,
    mirror: str | None = None,
    limit: int | None = None,
    progress: bool = True,
) -> Imported:
    """Write a benchmark's release as the suite `out`. Without `folder` it is downloaded from Hugging Face.

    `limit` takes only the first questions, and fetches and unpacks only what they need.
    Raises `InputError`, and writes no suite, if no question can be read.
    """
    release = None if folder is None else user_path(folder)
    return import_release(benchmark, release, user_path(out), revision, mirror, limit, Progress(shown=progress))
