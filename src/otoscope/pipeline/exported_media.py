"""The recordings of exported items, copied into `export/media/` so that the folder can be moved."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.span import Span
from otoscope.media.container import Undecodable
from otoscope.media.digest import stretch_digest
from otoscope.report.html.media import FOLDER, Played, ScoredFile, absence, copies_in, store_playable
from otoscope.storage.cache import Cache
from otoscope.storage.shared_copies import copy, link_or_copy, share

_HASH = re.compile(rf"{FOLDER}/([0-9a-f]{{64}})")


class ExportedMedia:
    """Each copy is named by the hash that `build overlap` looks for."""

    def __init__(self, run_folder: Path, exports: Path, sources: Mapping[str, ScoredFile]) -> None:
        self.exports, self._sources, self._played = exports, sources, copies_in(run_folder / FOLDER)
        self._made: dict[Path, Path] = {}

    def digest(self, item: Item) -> str | None:
        source = self._sources.get(str(item.recording))
        return stretch_digest(source.digest, item.excerpt) if source and source.digest else None

    def with_copies(self, item: Item, *, cut: bool) -> Item:
        """`cut` gives a stretch a file of its own. A recording that the run never saw is named where it was."""
        if not item.spoken_turns:
            return self._with_own_copies(item, cut)
        turns = (replace(item, audio=turn.audio, video=None, excerpt=turn.excerpt) for turn in item.history)
        copies = (self._with_own_copies(turn, cut) for turn in turns)
        history = (replace(t, audio=c.audio, excerpt=c.excerpt) for t, c in zip(item.history, copies, strict=True))
        return replace(self._with_own_copies(item, cut), history=tuple(history))

    def _with_own_copies(self, item: Item, cut: bool) -> Item:
        files = [each for each in Played.of(item) if str(each.path) in self._sources]
        if any(absence(each.path, self._sources[str(each.path)]) for each in files):
            copies = {each.kind: self._from_report(item, each) for each in files}
        elif cut and item.excerpt:
            copies = {each.kind: self._cut(item, each) for each in files}
        else:
            copies = {each.kind: self._whole(each.path) for each in files}
            return replace(item, audio=copies.get("sound", item.audio), video=copies.get("video", item.video))
        return replace(item, audio=copies.get("sound"), video=copies.get("video"), excerpt=None) if files else item

    def clip(self, item: Item, span: Span) -> Path:
        assert item.recording
        if absence(item.recording, self._sources[str(item.recording)]):
            raise _gone(item, item.recording)
        start = item.excerpt.start if item.excerpt else 0
        return self._cut(item, Played(item.recording, "sound", Span(start + span.start, start + span.end)))

    def unused(self) -> list[Path]:
        """The recordings that no file of items in the folder names. One that was moved away may still need them."""
        texts = (path.read_text("utf-8", "replace") for path in self.exports.glob("*.jsonl"))
        named = {digest for text in texts for digest in _HASH.findall(text)}
        return [path for path in (self.exports / FOLDER).glob("*") if path.name[:64] not in named]

    def _stem(self, played: Played) -> Path:
        digest = stretch_digest(self._sources[str(played.path)].digest or "", played.excerpt)
        return self.exports / FOLDER / f"{digest}-{played.kind}"

    def _whole(self, path: Path) -> Path:
        target = self.exports / FOLDER / f"{self._sources[str(path)].digest}{path.suffix}"
        if target not in self._made:
            copy(path, target)
            share(target, Cache.default(), original=path)
        return self._made.setdefault(target, target)

    def _cut(self, item: Item, played: Played) -> Path:
        if (stem := self._stem(played)) not in self._made:
            try:
                self._made[stem] = store_playable(played, stem)
            except Undecodable as error:
                raise InputError(f"item '{item.id}': {played.path} {error}") from None
        return self._made[stem]

    def _from_report(self, item: Item, played: Played) -> Path:
        """The original is gone or has changed, so the copy that the page plays stands in."""
        kept = self._played.get(played.stem(self._sources[str(played.path)].digest or ""))
        if kept is None:
            raise _gone(item, played.path)
        link_or_copy(kept, target := self._stem(played).with_suffix(kept.suffix))
        return target


def _gone(item: Item, path: Path) -> InputError:
    return InputError(f"item '{item.id}': {path} is missing or has changed since the run; put it back, or run again")
