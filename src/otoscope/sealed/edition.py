"""What a sealed folder's encrypted file holds, and opening it."""

from collections import deque
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.runs.formats.items import StoredItem
from otoscope.sealed.protocol import QuestionSet
from otoscope.sealed.vault import Part, Vault

VAULT = "suite.sealed"


class HeldOutItem(BaseModel):
    id: str
    """Its question's, in the question set."""
    stored: StoredItem = Field(alias="item")
    """Its files are named as in `Edition.originals`."""
    seconds: float | None

    @cached_property
    def item(self) -> Item:
        return self.stored.load()


class Edition(BaseModel):
    paper: QuestionSet
    """Format 1 stores it under this name."""
    held: list[HeldOutItem]
    """In the suite's own order."""
    by: str | None
    """The one tag that scores are broken down by."""
    served: dict[str, Part]
    originals: dict[str, Part]
    """The owner's files as they were, by their path in the opened folder."""


def vault_in(folder: Path) -> Path:
    if not (folder / VAULT).is_file():
        raise InputError(f"{folder} holds no sealed suite; name the --out of otoscope build seal")
    return folder / VAULT


def open_edition(folder: Path, passphrase: str) -> tuple[Edition, Vault]:
    """Reads the whole file, so that damage is found now and not in the middle of someone's run."""
    vault = Vault(vault_in(folder), passphrase)
    try:
        edition = Edition.model_validate_json(vault.index())
    except ValidationError:
        raise InputError(f"{folder} was sealed by a later version; upgrade Otoscope") from None
    for part in (*edition.served.values(), *edition.originals.values()):
        deque(vault.read(part), maxlen=0)
    return edition, vault
