"""The recordings of the items that flipped, copied beside the comparison's page so that its folder can be shared."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from otoscope.core.item import Item
from otoscope.report.html.media import FOLDER, Absence, Played, copies_in, gather
from otoscope.report.state import ReportState
from otoscope.storage.shared_copies import link_or_copy

Copies = Mapping[str, Mapping[str, str | Absence]]
"""By item and kind: the address from the page, or why there is none."""
HOME = "comparison-items"
"""Its own, since `--out` may be a run folder with a `media/` of its own."""


def copy_recordings(out: Path, runs: Mapping[Path, Sequence[Item]], ids: Collection[str]) -> Copies:
    """Each comes from the first run folder that can give it. Copies that the page no longer plays are removed."""
    home, copies = out / HOME, dict[str, dict[str, str | Absence]]()
    for folder, items in runs.items():
        wanted = [item for item in items if item.id in ids and not _plays(copies.get(item.id))]
        sources, there = ReportState.read(folder).sources, copies_in(folder / FOLDER)
        for played in {played for item in wanted for played in Played.of(item)}:
            source = sources.get(str(played.path))
            path = there.get(played.stem(source.digest)) if source and source.digest else None
            # Copies are named by their content, so one that is there is the same.
            if path and not (home / FOLDER / path.name).exists():
                link_or_copy(path, home / FOLDER / path.name)
        playlist = gather(home, wanted, sources)
        for item in wanted:
            found = playlist.of(item).items()
            own = {kind: f"{HOME}/{each}" if isinstance(each, str) else each for kind, each in found}
            copies[item.id] = own if _plays(own) else copies.get(item.id) or own
    played_now = {out / each for own in copies.values() for each in own.values() if isinstance(each, str)}
    for path in set(copies_in(home / FOLDER).values()) - played_now:
        path.unlink()
    for empty in (home / FOLDER, home):
        if empty.is_dir() and not empty.is_symlink() and not any(empty.iterdir()):
            empty.rmdir()
    return copies


def _plays(found: Mapping[str, str | Absence] | None) -> bool:
    return bool(found) and all(isinstance(each, str) for each in (found or {}).values())
