"""The suite, calls and labels that come with Otoscope, for trying it without recordings of one's own."""

from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.storage.files import replacing
from otoscope.suites.starter import STARTER_SUITE

EXAMPLE = Path(__file__).parents[1] / "data" / "example"


def copy_example(folder: Path) -> list[Path]:
    """Writes `starter/`, `calls/` and `labels.csv` in `folder`, and returns the calls. It replaces nothing."""
    calls = {folder / "calls" / path.name: path.read_bytes() for path in sorted((EXAMPLE / "calls").iterdir())}
    files = calls | {folder / "labels.csv": (EXAMPLE / "labels.csv").read_bytes()}
    files |= {folder / "starter" / path.name: path.read_bytes() for path in STARTER_SUITE.parent.iterdir()}
    # Among a user's own calls, these would go into the user's suite.
    for path in (*files, *(folder / "calls").glob("[!.]*")):
        if path.exists() and not (path.is_file() and path in files and path.read_bytes() == files[path]):
            raise InputError(f"{path} is not the example's; name another folder with --out")
    for path, content in files.items():
        with replacing(path, durable=False) as file:
            file.write(content)
    return list(calls)
