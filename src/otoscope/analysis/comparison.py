"""Several runs of one suite side by side. Each topic's figures come from a file beside this one."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from otoscope.analysis.accuracy import grouped
from otoscope.analysis.contrast import Contrast, Measure, contrast_of, corrected
from otoscope.analysis.cost import Costs
from otoscope.analysis.decision import Decision, decide
from otoscope.analysis.fields import ComparedFields, compared_fields
from otoscope.analysis.gate import Gate, GateInput, GateRules, gate_runs
from otoscope.analysis.item_scores import Columns, metrics_of, score_table
from otoscope.analysis.leaderboard import LeaderboardRow, board_items, leaderboard
from otoscope.analysis.mismatch import Mismatch, edited_items, mismatches
from otoscope.analysis.outcomes import lead_among
from otoscope.analysis.paper_tables import PaperTables, paper_tables
from otoscope.analysis.published import Published
from otoscope.analysis.series import Trend, trends
from otoscope.analysis.summary import Summary
from otoscope.core.score import Outcome


@dataclass(frozen=True)
class Comparison:
    runs: dict[str, Summary]
    scores: dict[str, Columns]
    """By condition: what all the figures here are computed from."""
    leaderboards: dict[str, list[LeaderboardRow]]
    decision: Decision
    gate: Gate
    gated: bool
    """The user asked what the gate finds."""
    trends: list[Trend]
    """Empty unless the runs are a series: gated, and more than two or tested against the previous or the best."""
    contrasts: list[Contrast]
    """The later less the earlier: of every two runs, or with a moving baseline of neighbours and the gated pair."""
    by_dimension: list[Contrast]
    tables: PaperTables
    fields: ComparedFields
    always_right: dict[str, tuple[str, ...]]
    """For each condition, the items that tell no run from another because all get them right."""
    mismatches: list[Mismatch]
    costs: Costs
    private: bool
    """Some run is `--no-media`, so no question, reply or prompt may be shown."""

    @property
    def transcribes(self) -> bool:
        """Whether the runs are compared by error rate."""
        return any(run.transcribes for run in self.runs.values())


def compare_runs(
    runs: Mapping[str, Summary],
    rules: GateRules,
    *,
    on: str | None,
    gated: bool,
    costs: Costs,
    remarks: Sequence[Mismatch],
    withheld: Collection[str],
    published: Sequence[Published] = (),
) -> Comparison:
    """`on` is the deciding condition, if the user named it. `withheld` are the settings that must not be quoted."""
    noted, edited, names = [*remarks, *mismatches(runs, withheld)], edited_items(runs), list(runs)
    if len({summary.manifest.rules for summary in runs.values()}) > 1:
        runs = {name: summary.own for name, summary in runs.items()}
    scores = score_table(runs, edited)
    # Guessing worse is no regression.
    blind = {name for run in runs.values() for name, condition in run.conditions.items() if condition.blind} - {on}
    tested = _without(blind, scores)
    # An item that only some older run has otherwise is still fit for the gate.
    at_gate = {name: runs[name] for name in (*rules.earlier(names), *rules.candidates(names))}
    if edited and len(at_gate) < len(runs):
        edited = edited_items(at_gate)
        table = _without(blind, score_table(at_gate, edited))
    else:
        table = tested
    conditions = [name for name in _tried_conditions(runs.values()) if name not in blind]
    gate = gate_runs(_gate_input(at_gate, rules, table, on, conditions, edited), rules)
    boards = {name: board for name, columns in scores.items() if len(columns) > 1 and (board := leaderboard(columns))}
    # By what was asked, not answered: a run whose calls fail must not move the choice to a condition that suits it.
    shared = [name for name in conditions if all(name in run.conditions for run in runs.values())]
    deciding = on or lead_among(shared) or gate.condition or lead_among(scores) or "audio"
    decision = decide(deciding, scores.get(deciding, {}), names)
    moving = rules.against != "first"
    tried = [(gate.baseline, each.run) for each in gate.candidates]
    pairs = list(dict.fromkeys([*pairwise(names), *tried]) if moving else combinations(names, 2))
    totals = {name: Measure(name, metrics_of(columns)[0]) for name, columns in scores.items()}
    whole = [each for name, columns in scores.items() for each in _contrasts([totals[name]], columns, pairs)]
    parts = [
        each
        for name, columns in scores.items()
        for each in _contrasts(_dimensions(totals[name], runs.values()), columns, tried if moving else pairs)
    ]
    return Comparison(
        runs=dict(runs),
        scores=scores,
        leaderboards=boards,
        decision=decision,
        gate=gate,
        gated=gated,
        trends=trends(tested, gate) if gated and (moving or len(runs) > 2) else [],
        contrasts=[_as_decided(each, decision) for each in corrected(whole)],
        # Corrected together with the totals, so that looking at dimensions too costs what it should.
        by_dimension=corrected([*parts, *whole])[: len(parts)],
        tables=paper_tables(runs, scores, deciding, by=rules.by, published=published, private=bool(withheld)),
        fields=compared_fields(runs, scores),
        always_right={name: _always_right(scores[name]) for name in boards},
        mismatches=noted,
        costs=costs,
        private=bool(withheld),
    )


def _without(conditions: Collection[str | None], table: Mapping[str, Columns]) -> dict[str, Columns]:
    return {name: columns for name, columns in table.items() if name not in conditions}


def _tried_conditions(runs: Iterable[Summary]) -> list[str]:
    """Those under which some call was made."""
    attempts = (result.attempt for run in runs for result in run.results)
    return list(dict.fromkeys(each.condition.name for each in attempts if each.reply or each.error))


def _gate_input(
    runs: Mapping[str, Summary],
    rules: GateRules,
    tested: Mapping[str, Columns],
    on: str | None,
    conditions: Sequence[str],
    edited: Collection[str],
) -> GateInput:
    """The baseline says which condition decides, so a candidate cannot pass by leaving that one out."""
    earlier = [runs[run] for run in rules.earlier(list(runs))]
    condition = on or lead_among([name for name in conditions if any(name in run.conditions for run in earlier)])
    left_out = {
        name: [each.item for each in run.columns.get(condition or "", ()) if each.item.id in edited]
        for name, run in runs.items()
    }
    # Under a rule that rests on a judge, the judge's failure leaves a result without a score too.
    failed = {
        name: run.errors or sum(r.outcome is Outcome.ERROR or r.score.awaits_verdict for r in run.results)
        for name, run in runs.items()
    }
    return GateInput(list(runs), condition, tested, failed, left_out)


def _contrasts(measures: Sequence[Measure], columns: Columns, pairs: Sequence[tuple[str, str]]) -> Iterator[Contrast]:
    for measure in measures:
        own = measure.of(columns)
        yield from filter(None, (contrast_of(measure, own, run, against) for against, run in pairs))


def _dimensions(total: Measure, runs: Collection[Summary]) -> list[Measure]:
    results = (result for run in runs for result in run.columns.get(total.condition, ()))
    return [replace(total, tag="dimension", value=value) for value in grouped(results, "dimension")]


def _as_decided(contrast: Contrast, decision: Decision) -> Contrast:
    """The leader's own tests are the decision's, which nothing else that is looked at may weaken."""
    for lead in decision.leads.values():
        if lead and lead.measure == contrast.measure and {lead.run, lead.against} == {contrast.run, contrast.against}:
            p = min(lead.adjusted_p, contrast.adjusted_p)
            return replace(contrast, adjusted_p=p, exploratory=False, more_recordings=lead.more_recordings)
    return contrast


def _always_right(columns: Columns) -> tuple[str, ...]:
    return tuple(
        key for key in board_items(columns) if all(key in own and own[key].mean() == 1 for own in columns.values())
    )
