"""The replies of a run that a reviewer is asked to judge, and the verdicts on them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from otoscope.analysis.spot_check import SpotCheckLine, subject_of
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.request import Reply
from otoscope.core.result import Purpose
from otoscope.pipeline.outputs import republish
from otoscope.pipeline.run import Run
from otoscope.runs.folder import Record, RunFolder
from otoscope.scoring.official import OWN
from otoscope.settings.evaluation import RescoreSettings
from otoscope.storage.files import digest_of
from otoscope.storage.journal import Conflict, Entry, Journal


@dataclass(frozen=True)
class Case:
    item: Item
    reply: Reply
    subject: str
    conditions: tuple[str, ...]
    """All under which the model said this."""


def draw(record: Record, size: int, seed: int, conditions: Sequence[str]) -> list[Case]:
    """The distinct replies to `size` items. Whole items are drawn, so both sides of a delta are corrected alike.

    The order is by a hash of the seed and the id: any start of it is a fair sample, and a larger one extends it.
    """
    if unknown := set(conditions) - set(record.manifest.conditions):
        raise InputError(f"--conditions {min(unknown)}: the run has {', '.join(record.manifest.conditions)}")
    items = {item.id: item for item in record.items}
    cases: dict[str, dict[str, Case]] = defaultdict(dict)
    for attempt in record.attempts:
        item = items[attempt.id]
        wanted = attempt.purpose is Purpose.HEADLINE and (not conditions or attempt.condition.name in conditions)
        if wanted and attempt.reply and not OWN.leaves_out(item) and (subject := subject_of(item, attempt)):
            case = cases[item.id].get(subject, Case(item, attempt.reply, subject, ()))
            cases[item.id][subject] = replace(case, conditions=(*case.conditions, attempt.condition.name))
    drawn = sorted(cases, key=lambda item_id: digest_of([seed, item_id]))[:size]
    # By hash within an item too, or a reply's place would tell its condition.
    return [cases[item_id][subject] for item_id in drawn for subject in sorted(cases[item_id])]


class Sample:
    def __init__(self, path: Path, reviewer: str, size: int, seed: int, conditions: Sequence[str]) -> None:
        self.folder, self.reviewer = RunFolder(path), reviewer
        self.cases = draw(self.folder.read(), size, seed, conditions)
        if not self.cases:
            raise InputError(f"{path} has no replies to check")
        self._journal = Journal(self.folder.spot_checks)

    @contextmanager
    def current(self) -> Iterator[None]:
        with self._journal.locked():
            yield

    def verdict(self, case: Case) -> Entry | None:
        """This reviewer's last."""
        own = (
            each
            for each in reversed(self._journal.entries)
            if (each["id"], each["subject"]) == (case.item.id, case.subject)
            and each["reviewer"].casefold() == self.reviewer.casefold()
            and set(case.conditions) <= set(each["conditions"])
        )
        return next(own, None)

    def judge(self, case: Case, version: int, *, correct: bool, satisfied: bool) -> None:
        """`version` is the `seq` of the verdict that this replaces, or 0."""
        if version != (self.verdict(case) or {"seq": 0})["seq"]:
            raise Conflict("this reply was judged in another tab")
        ruling = SpotCheckLine(
            id=case.item.id,
            subject=case.subject,
            conditions=case.conditions,
            reviewer=self.reviewer,
            correct=correct,
            satisfied=satisfied,
        )
        self._journal.append(**asdict(ruling), reply=case.reply.text)

    def publish(self) -> Run | None:
        with self._journal.locked():
            return republish(RescoreSettings(self.folder.path)) if self._journal.entries else None
