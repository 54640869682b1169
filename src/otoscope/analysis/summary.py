"""A run's scored results, from which each module beside this one computes its figures."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from otoscope.analysis.duplicates import clustered_by_sound, find_copies
from otoscope.conditions.catalogue import parse_condition
from otoscope.core.condition import Condition
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest
from otoscope.core.result import Attempt, Purpose, Result
from otoscope.core.target import Withheld, wants_transcripts
from otoscope.scoring.benchmark_judge import JudgedRules
from otoscope.scoring.error_rate import find_normaliser
from otoscope.scoring.official import OWN, Rules, find_rules
from otoscope.scoring.result import score_attempt
from otoscope.storage.files import digest_of

T = TypeVar("T")
ByCondition = Mapping[str, Sequence[Result]]
ItemResults = Mapping[str, Result]
"""One item's, by condition."""


@dataclass(frozen=True)
class Summary:
    manifest: Manifest
    signature: str
    items: tuple[Item, ...]
    all_results: tuple[Result, ...]
    """The headline's: one for each item and condition. No others count towards accuracy."""
    all_variants: tuple[Result, ...]
    """Those of further prompts and repeats."""
    own_rules: "Summary | None" = None
    """The same run by Otoscope's rules, where this one is by a benchmark's."""
    copies: Mapping[str, str] = field(default_factory=dict)
    """The items that only repeat an earlier one, each with the id of that one. They count in no figure."""
    trials: tuple[Result, ...] = ()
    """The experiments of a diagnosis, and their controls. They are always scored by Otoscope's rules."""
    _computed: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def figures(self, analyse: Callable[["Summary"], T]) -> T:
        """What `analyse` makes of the run. It is computed once, however many outputs show it."""
        if analyse not in self._computed:
            self._computed[analyse] = analyse(self)
        found: T = self._computed[analyse]
        return found

    def per_condition(self, analyse: Callable[[Sequence[Result]], T | None]) -> dict[str, T]:
        """The same for each condition's results. A condition is left out where `analyse` gives `None`."""
        if analyse not in self._computed:
            self._computed[analyse] = {name: analyse(column) for name, column in self.columns.items()}
        return {name: found for name, found in self._computed[analyse].items() if found is not None}

    @cached_property
    def results(self) -> tuple[Result, ...]:
        return tuple(result for result in self.all_results if result.item.id not in self.copies)

    @cached_property
    def variants(self) -> tuple[Result, ...]:
        return tuple(result for result in self.all_variants if result.item.id not in self.copies)

    @property
    def own(self) -> "Summary":
        """The run by Otoscope's rules. An official rule may count a failed call or a misread reply as wrong."""
        return self.own_rules or self

    @cached_property
    def rules(self) -> Rules:
        """Those that its results are scored by."""
        return find_rules(self.manifest.rules) if self.own_rules and self.manifest.rules else OWN

    @property
    def normaliser(self) -> str | None:
        return self.rules.normaliser or self.manifest.normaliser

    @cached_property
    def transcribes(self) -> bool:
        """Whether its figures are error rates, and not accuracies."""
        return wants_transcripts(item.target for item in self.items)

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        return {name: parse_condition(name) for name in self.manifest.conditions}

    @cached_property
    def columns(self) -> ByCondition:
        columns: dict[str, list[Result]] = {name: [] for name in self.conditions}
        for result in self.results:
            columns[result.attempt.condition.name].append(result)
        return columns

    @cached_property
    def rows(self) -> Mapping[str, ItemResults]:
        """By the item's id."""
        rows: dict[str, dict[str, Result]] = defaultdict(dict)
        for result in self.results:
            rows[result.item.id][result.attempt.condition.name] = result
        return dict(rows)

    @property
    def asked(self) -> tuple[Result, ...]:
        return (*self.results, *self.variants, *self.trials)

    @property
    def errors(self) -> int:
        return sum(result.attempt.error is not None for result in self.asked)

    @property
    def complete(self) -> bool:
        return not self.errors and not any(r.attempt.assessment_failed or r.awaits_verdict for r in self.asked)


def summarise(
    manifest: Manifest, items: Sequence[Item], attempts: Sequence[Attempt], at_hand: Sequence[Result] = ()
) -> Summary:
    """Attempts are told apart by their purpose here alone, so that no experiment or control can reach a figure.

    A result `at_hand`, by Otoscope's rules, is used where it is of the very same item and attempt.
    """
    if any(isinstance(item.target, Withheld) for item in items):
        raise InputError(f"{manifest.suite} has items without answers, so nothing can be scored; add the answers")
    items = clustered_by_sound(items, {each.id: each.media for each in attempts if each.media})
    by_id = {item.id: item for item in items}
    known = {(id(result.item), id(result.attempt)): result for result in at_hand}

    def result_of(attempt: Attempt, rules: Rules) -> Result:
        item = by_id[attempt.id]
        return (rules is OWN and known.get((id(item), id(attempt)))) or score_attempt(item, attempt, rules)

    trials = tuple(result_of(each, OWN) for each in attempts if each.trial)

    def scored(rules: Rules, own_rules: Summary | None = None) -> Summary:
        results, variants = (
            tuple(result_of(each, rules) for each in attempts if each.purpose is purpose)
            for purpose in (Purpose.HEADLINE, Purpose.VARIANT)
        )
        return Summary(
            manifest, _signature(manifest, rules, items), tuple(items), results, variants, own_rules, trials=trials
        )

    rules = find_rules(manifest.rules) if manifest.rules else OWN
    if rules is not OWN:
        # A benchmark's authors count every row, and so must a figure that is set beside theirs.
        return scored(rules, scored(OWN))
    whole = scored(OWN)
    if whole.transcribes:  # Many utterances are "yes", and every one counts.
        return whole
    return replace(whole, copies=find_copies(items, (*whole.all_results, *whole.all_variants)))


def on_same_rows(runs: Mapping[str, Summary]) -> dict[str, Summary]:
    """For comparing: a row that is no mere copy in one run counts in all."""
    counted = {key for summary in runs.values() for key in summary.rows}
    return {
        name: replace(summary, copies={key: first for key, first in summary.copies.items() if key not in counted})
        for name, summary in runs.items()
    }


def _signature(manifest: Manifest, rules: Rules, items: Sequence[Item]) -> str:
    parts = {
        "suite": manifest.suite_digest[:12],
        "prompt": ",".join(f"{name}-{digest_of(wording)[:8]}" for name, wording in manifest.prompts.items()),
        "scorer": f"{rules.name}-{rules.version}",
        "grader": rules is OWN and not wants_transcripts(item.target for item in items) and _grader(manifest),
        "judge": isinstance(rules, JudgedRules) and _judge(manifest),
        "normaliser": any(item.transcript for item in items)
        and find_normaliser(rules.normaliser or manifest.normaliser).signature,
        "tools": manifest.settings.get("tools"),
        "dialogue": manifest.settings.get("dialogue"),
        "media": manifest.settings.get("media"),
        "settings": manifest.settings and digest_of(dict(manifest.settings))[:8],
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items() if value)


def _judge(manifest: Manifest) -> str:
    judge = dict(manifest.models.get("judge", {}))
    return f"{judge.get('model', 'none')}-{digest_of([judge, dict(manifest.authors_files)])[:8]}"


def _grader(manifest: Manifest) -> str:
    return f"{manifest.grader_name}-{digest_of(dict(manifest.grader))[:8]}" if manifest.grader else "rules"
