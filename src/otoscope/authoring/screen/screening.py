"""Screening a suite, and the marks that it leaves on each item."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from otoscope.authoring.screen.duplicates import Duplicate, find_duplicates
from otoscope.authoring.screen.giveaways import WordingCheck, check_wording
from otoscope.authoring.screen.length import LengthCheck, check_lengths
from otoscope.authoring.screen.marked_copy import MarkedCopy
from otoscope.authoring.screen.needs import Needs, needs_of
from otoscope.authoring.screen.trials import Trials, hold_trials, run_settings_by_model
from otoscope.authoring.screen.verdicts import ItemScreening, judge
from otoscope.conditions.catalogue import find_procedure
from otoscope.core.errors import InputError
from otoscope.core.score import Outcome
from otoscope.core.suite import Suite
from otoscope.pipeline.suite_checks import check_for, require_valid
from otoscope.report.progress import Progress
from otoscope.settings.authoring import ScreenSettings
from otoscope.suites.kinds import Kind, refuse_kinds
from otoscope.suites.read import read_suite
from otoscope.suites.withheld import require_answers

STATES = ("repair", "too_easy", "unchecked", "passed")
_TAGS = ("screen", "screen_reasons", "screen_difficulty", "screen_like", "screen_hint")


@dataclass(frozen=True)
class Screening:
    suite: Suite
    models: tuple[str, ...]
    needs: Mapping[str, Needs]
    trials: Trials
    verdicts: Mapping[str, ItemScreening]
    duplicates: Mapping[str, Duplicate]
    lengths: LengthCheck
    wording: WordingCheck
    record: Path | None

    @cached_property
    def reasons(self) -> dict[str, list[str]]:
        """Why each item needs repair."""
        given_away = {item_id for leak in self.lengths.leaks for item_id in leak.ids}
        return {
            item_id: [f"shortcut:{condition}" for condition in verdict.shortcuts]
            + ([self.duplicates[item_id].kind] if item_id in self.duplicates else [])
            + ["length"] * (item_id in given_away)
            + ["wording"] * (item_id in self.wording.hints)
            for item_id, verdict in self.verdicts.items()
        }

    def state(self, item_id: str) -> str:
        verdict = self.verdicts[item_id]
        if self.reasons[item_id]:
            return "repair"
        return "too_easy" if verdict.difficulty == "all_right" else "unchecked" if verdict.undecided else "passed"

    @property
    def failed_calls(self) -> int:
        return sum(self.trials.of(*key).count(Outcome.ERROR) for key in self.trials.outcomes)


def screen(settings: ScreenSettings, progress: Progress) -> Screening:
    """Without a model, only duplicates, lengths and wording are checked."""
    by_model, out = run_settings_by_model(settings), settings.out
    if by_model and out is None:
        raise InputError("--out is missing; name a .jsonl file for the marked suite, beside which the runs are kept")
    suite, copy = read_suite(settings.suite), out and MarkedCopy(out, "screen", _TAGS)
    require_answers(suite, "screening")
    refuse_kinds(suite, "screening", *(kind for kind in Kind if kind is not Kind.FORM))
    if copy:
        copy.require_free(suite)
    checked = check_for(suite, [find_procedure("blind")], progress)
    require_valid(checked.problems, progress)

    needs = {item.id: needs_of(item, checked.media[item.id]) for item in suite}
    trials = hold_trials(suite, needs, by_model, out.with_suffix(".runs"), progress) if out else Trials()
    wording = check_wording(suite.items)
    found = Screening(
        suite,
        tuple(by_model),
        needs,
        trials,
        {item_id: judge(item_id, own, trials, twin=item_id in wording.twins) for item_id, own in needs.items()},
        {each.id: each for each in find_duplicates(suite.items, checked.media)},
        check_lengths(suite.items, checked.media),
        wording,
        copy.record if copy else None,
    )
    if copy:
        copy.write(suite, {item.id: _marks(found, item.id) for item in suite}, _findings(found))
    return found


def _marks(found: Screening, item_id: str) -> dict[str, str]:
    like = found.duplicates.get(item_id)
    values = (
        found.state(item_id),
        ", ".join(found.reasons[item_id]),
        found.verdicts[item_id].difficulty,
        like.of if like else None,
        found.wording.hints.get(item_id),
    )
    return {tag: value for tag, value in zip(_TAGS, values, strict=True) if value}


def _findings(found: Screening) -> dict[str, object]:
    items = [
        {
            "id": item_id,
            "screen": found.state(item_id),
            "reasons": found.reasons[item_id],
            "difficulty": found.verdicts[item_id].difficulty,
            "undecided": found.verdicts[item_id].undecided,
            "length_tested": item_id in found.lengths.tested,
            "wording_tested": item_id in found.wording.tested,
            "hint": found.wording.hints.get(item_id),
            "outcomes": {each: found.trials.outcomes.get((item_id, each), {}) for each in (own.whole, *own.lesser)},
        }
        for item_id, own in found.needs.items()
    ]
    return {
        "complete": not found.failed_calls,
        "models": found.models,
        "left_out": [dict(zip(("model", "condition", "why"), each, strict=True)) for each in found.trials.left_out],
        "duplicates": [asdict(each) for each in found.duplicates.values()],
        "length": {"tests": found.lengths.tests, "leaks": [asdict(leak) for leak in found.lengths.leaks]},
        "wording": {"leaks": [asdict(leak) for leak in found.wording.leaks]},
        "items": items,
    }
