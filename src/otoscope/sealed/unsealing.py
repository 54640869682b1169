"""Giving the owner the held-out items back, as an ordinary suite with the original files."""

from dataclasses import replace
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.sealed.edition import open_edition
from otoscope.storage.files import replacing
from otoscope.suites.write import write_suite


def unseal(sealed: Path, out: Path, passphrase: str) -> Path:
    """Returns the suite file."""
    if out.resolve().is_relative_to(sealed.resolve()) or (out.exists() and (not out.is_dir() or any(out.iterdir()))):
        raise InputError(f"give --out a new or empty folder outside {sealed}")
    edition, vault = open_edition(sealed, passphrase)
    # Whoever sealed the file chose these names, and may not be who opens it.
    if not all((out / name).resolve().is_relative_to(out.resolve()) for name in edition.originals):
        raise InputError(f"{sealed} names files outside its folder; seal the suite again")
    out.mkdir(parents=True, exist_ok=True, mode=0o700)
    for name, part in edition.originals.items():
        with replacing(out / name) as file:
            file.writelines(vault.read(part))
    items = [
        replace(item, audio=item.audio and out / item.audio, video=item.video and out / item.video)
        for item in (held.item for held in edition.held)
    ]
    write_suite(out / "suite.jsonl", items)
    return out / "suite.jsonl"
