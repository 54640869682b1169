"""The replies of a run that a reviewer is asked to judge, and the verdicts on them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from otoscope.analysis.spot_check import SpotCheckLine, subject_of
from otoscope.analysis.summary import summarise
from otoscope.core.assessment import Stratum
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.request import Reply
from otoscope.core.score import Basis
from otoscope.core.target import wants_transcripts
from otoscope.pipeline.outputs import republish
from otoscope.pipeline.run import Run
from otoscope.review.state.publishing import publishing
from otoscope.runs.folder import Record, RunFolder
from otoscope.settings.evaluation import RescoreSettings
from otoscope.storage.files import digest_of
from otoscope.storage.journal import Conflict, Entry, Journal, standing

_EMPHASIS = {Basis.RULES: 1, Basis.GRADER: 3, Basis.UNSURE: 3}
"""How heavily each basis is sampled. An item has the last of these that any of its replies has."""


@dataclass(frozen=True)
class Case:
    item: Item
    reply: Reply
    subject: str
    conditions: tuple[str, ...]
    """All under which the model said this."""
    strata: Mapping[str, Stratum] = field(default_factory=dict)
    """By condition, what its item was drawn from."""

    @property
    def key(self) -> tuple[str, str]:
        return self.item.id, self.subject


def draw(record: Record, size: int, seed: int, conditions: Sequence[str]) -> list[Case]:
    """The distinct replies to `size` items. Whole items are drawn, so both sides of a delta are corrected alike."""
    if unknown := set(conditions) - set(record.manifest.conditions):
        raise InputError(f"--conditions {min(unknown)}: the run has {', '.join(record.manifest.conditions)}")
    items = {item.id: item for item in record.items}
    cases: dict[str, dict[str, Case]] = defaultdict(dict)
    bases: dict[str, Basis] = {}
    for result in summarise(record.manifest, record.items, record.attempts).own.results:
        item, attempt = items[result.item.id], result.attempt
        wanted = result.outcome.replied and (not conditions or attempt.condition.name in conditions)
        if wanted and attempt.reply and (subject := subject_of(item, attempt)):
            case = cases[item.id].get(subject, Case(item, attempt.reply, subject, ()))
            cases[item.id][subject] = replace(case, conditions=(*case.conditions, attempt.condition.name))
            # Without people's verdicts, or the sample would change as it is judged.
            basis = result.automatic.basis
            bases[item.id] = max(basis, bases.get(item.id, basis), key=list(_EMPHASIS).index)
    sizes = Counter(
        (bases[key], name) for key, own in cases.items() for case in own.values() for name in case.conditions
    )

    def placed(case: Case) -> Case:
        basis = bases[case.item.id]
        return replace(case, strata={name: Stratum(basis, sizes[basis, name]) for name in case.conditions})

    # By hash within an item too, or a reply's place would tell its condition.
    return [placed(cases[key][subject]) for key in sampling_order(bases, seed)[:size] for subject in sorted(cases[key])]


def sampling_order(bases: Mapping[str, Basis], seed: int) -> list[str]:
    """The ids, at random within each basis, and with the bases taking turns.

    Any start of the order is a fair sample of each basis, and a larger sample extends a smaller one.
    """
    sizes, taken, turns = Counter(bases.values()), Counter[Basis](), {}
    for key in sorted(bases, key=lambda key: digest_of([seed, key])):
        basis = bases[key]
        turns[key] = taken[basis] / (sizes[basis] * _EMPHASIS[basis])
        taken[basis] += 1
    return sorted(turns, key=turns.__getitem__)


class Sample:
    def __init__(self, path: Path, reviewer: str, size: int, seed: int, conditions: Sequence[str]) -> None:
        self.folder, self.reviewer = RunFolder(path), reviewer
        (record := self.folder.read()).require_answers(self.folder.path, "a spot check")
        if wants_transcripts(item.target for item in record.items):
            raise InputError(
                "a spot check does not take transcription, whose errors are counted; "
                f"{path / 'report.html'} plays each recording beside its errors"
            )
        self.cases = draw(record, size, seed, conditions)
        if not self.cases:
            raise InputError(f"{path} has no replies to check")
        self._journal = Journal(self.folder.spot_checks)
        self._journal.read()

    @contextmanager
    def current(self) -> Iterator[None]:
        with self._journal.locked():
            yield

    def verdicts(self) -> dict[tuple[str, str], Entry]:
        """This reviewer's last on each case, by its `key`, and the newest last."""
        wanted, found = {case.key: set(case.conditions) for case in self.cases}, dict[tuple[str, str], Entry]()
        for each in standing(self._journal.entries):
            key, own = (each["id"], each["subject"]), each["reviewer"].casefold() == self.reviewer.casefold()
            if own and key in wanted and wanted[key] <= set(each["conditions"]):
                found.pop(key, None)
                found[key] = each
        return found

    def judge(self, case: Case, version: int, *, correct: bool, satisfied: bool) -> None:
        """`version` is the `seq` of the verdict that this replaces, or 0."""
        if version != self.verdicts().get(case.key, {"seq": 0})["seq"]:
            raise Conflict("this reply was judged in another tab")
        ruling = SpotCheckLine(
            id=case.item.id,
            subject=case.subject,
            conditions=case.conditions,
            reviewer=self.reviewer,
            correct=correct,
            satisfied=satisfied,
            strata=case.strata,
        )
        self._journal.append(**asdict(ruling), reply=case.reply.text)

    def undo(self) -> tuple[str, str] | None:
        """Withdraw this reviewer's last verdict, and return the `key` of its case."""
        if not (verdicts := self.verdicts()):
            return None
        key, last = verdicts.popitem()
        self._journal.append(undoes=last["seq"], reviewer=self.reviewer)
        return key

    def publish(self) -> Run | None:
        if not self._journal.entries:
            return None
        with publishing(self.folder):
            return republish(RescoreSettings(self.folder.path))
