"""Getting the owner's passphrase. It is never a flag's value, which other users of the machine could read."""

import os
import sys
import unicodedata
from getpass import getpass
from pathlib import Path

from otoscope.core.errors import InputError

VARIABLE = "OTOSCOPE_PASSPHRASE"
_SHORTEST = 12


def read_passphrase(file: Path | None, *, new: bool = False) -> str:
    """From `file`, else the environment, else the terminal."""
    typed = _from_file(file) if file else os.environ.get(VARIABLE) or _from_terminal(confirm=new)
    # Systems differ in how they compose accents, and editors in how they end a file.
    passphrase = unicodedata.normalize("NFC", typed.rstrip("\r\n"))
    if new and len(passphrase) < _SHORTEST:
        raise InputError(f"the passphrase is too easily guessed; choose one of {_SHORTEST} characters or more")
    return passphrase


def _from_file(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError):
        # The name is left out, as it may be the passphrase itself.
        raise InputError("--passphrase-file cannot be read; name a UTF-8 file that holds the passphrase") from None


def _from_terminal(*, confirm: bool) -> str:
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError(f"no passphrase; set {VARIABLE}, give --passphrase-file, or run this in a terminal")
    try:
        typed = getpass("Passphrase: ")
        if confirm and getpass("Again: ") != typed:
            raise InputError("the two passphrases differ; run the command again")
    except EOFError:
        raise InputError("no passphrase was typed; run the command again") from None
    return typed
