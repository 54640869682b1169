"""What a run on a sealed suite leaves behind: its replies, and the server's scores. Nothing is scored here."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from otoscope.core.manifest import Manifest
from otoscope.core.result import Attempt
from otoscope.report.tables import Table
from otoscope.report.terminal import plain_console, print_tables, printable
from otoscope.sealed.protocol import Figure, Scores
from otoscope.storage.files import digest_of, replacing, to_json


@dataclass(frozen=True, repr=False)
class SealedRun:
    folder: Path
    address: str
    edition: str
    manifest: Manifest
    attempts: Sequence[Attempt]
    scores: Mapping[str, Scores]
    """By condition; empty until the run is complete."""
    submissions_left: int
    notes: Sequence[str]

    @property
    def complete(self) -> bool:
        return self.scores.keys() == set(self.manifest.conditions)

    @property
    def signature(self) -> str:
        manifest = self.manifest
        parts = {
            "edition": self.edition,
            "prompt": ",".join(f"{name}-{digest_of(wording)[:8]}" for name, wording in manifest.prompts.items()),
            "scorer": ",".join(sorted({scores.scorer for scores in self.scores.values()})),
            "media": manifest.settings.get("media"),
            "settings": digest_of(dict(manifest.settings))[:8],
        }
        return "|".join(f"{name}:{value}" for name, value in parts.items() if value)

    @property
    def summary(self) -> dict[str, Any]:
        """As in `summary.json`."""
        return {
            "format": 1,
            "complete": self.complete,
            "signature": self.signature,
            "model": self.manifest.model_name,
            "sealed": {"address": self.address, "edition": self.edition, "submissions_left": self.submissions_left},
            "conditions": {name: _scores_json(scores) for name, scores in self.scores.items()},
            "errors": dict(Counter(attempt.error for attempt in self.attempts if attempt.error)),
            "notes": list(self.notes),
        }

    @property
    def replies(self) -> list[dict[str, Any]]:
        """As in `replies.jsonl`."""
        return [
            {"id": each.id, "condition": each.condition.name, "windows": each.windows}
            | ({"reply": each.reply.text, "finish_reason": each.reply.finish} if each.reply else {})
            | ({"error": each.error} if each.error else {})
            for each in self.attempts
        ]

    def write(self) -> None:
        with replacing(self.folder / "summary.json") as summary, replacing(self.folder / "replies.jsonl") as replies:
            summary.write(to_json(self.summary, indent=2))
            replies.writelines(map(to_json, self.replies))

    def show(self) -> None:
        console = plain_console()
        console.print(printable(f"{self.manifest.model_name} on {self.address}, edition {self.edition}"), style="bold")
        rows = [[name, *row] for name, scores in self.scores.items() for row in _rows(scores)]
        header = ["condition", "figure", "score", "95% interval", "n", "rounded to"]
        print_tables(console, [Table("Scores from the server", header, rows)] if rows else [])
        console.print()
        for note in [*self.notes, f"The access token has {self.submissions_left} submission(s) left."]:
            console.print(printable(f"- {note}"))
        console.print(f"Signature: {self.signature}", style="dim", soft_wrap=True)
        console.print(printable(f"Summary: {self.folder / 'summary.json'}"), soft_wrap=True)

    def __repr__(self) -> str:
        return f"SealedRun({str(self.folder)!r}, complete={self.complete})"


def _scores_json(scores: Scores) -> dict[str, Any]:
    found = _accuracy_json(scores.accuracy)
    for name, figure in (("cg", scores.cg), ("bg", scores.bg)):
        if figure:
            found |= {name: figure.value, f"{name}_n": figure.n, f"{name}_ci95": list(figure.ci95)}
    by = {tag: {value: _accuracy_json(each) for value, each in cells.items()} for tag, cells in scores.by.items()}
    return found | {"by": by}


def _accuracy_json(figure: Figure) -> dict[str, Any]:
    return {"n": figure.n, "accuracy": figure.value, "ci95": list(figure.ci95), "rounded_to": figure.step}


def _rows(scores: Scores) -> Iterator[list[str]]:
    cells = [(f"{tag}: {value}", each) for tag, own in scores.by.items() for value, each in own.items()]
    for name, figure in [("accuracy", scores.accuracy), ("C.G.", scores.cg), ("B.G.", scores.bg), *cells]:
        if figure:
            interval = "[{:.0f}, {:.0f}]".format(*(100 * end for end in figure.ci95))
            yield [name, f"{figure.value:.0%}", interval, str(figure.n), f"{figure.step:.0%}"]
