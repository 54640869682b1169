"""Which items somebody has begun to edit in the review page, and has not yet decided on."""

from collections.abc import Iterable
from pathlib import Path

from otoscope.storage.files import digest_of
from otoscope.storage.journal import Journal


def task_key(mode: str, *names: str) -> str:
    """What the page, and so a draft, calls a task."""
    return digest_of([mode, *names])[:16]


def with_drafts(suite: Path, item_ids: Iterable[str]) -> set[str]:
    """Those of which any reviewer has a draft."""
    latest = {
        (entry.get("reviewer"), entry.get("key")): entry.get("draft")
        for folder in (suite.with_suffix(".review"), suite.with_name(f"{suite.name}.review"))
        for entry in Journal(folder / "drafts.jsonl").read()
    }
    keys = {key for (_, key), draft in latest.items() if draft is not None}
    return {item_id for item_id in item_ids if task_key("suite", "item", item_id) in keys}
