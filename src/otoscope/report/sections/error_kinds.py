"""What kind of wrong answer was given, as the suite labels its options and decoys."""

from collections.abc import Iterator

from otoscope.analysis.error_kinds import error_kinds
from otoscope.analysis.summary import Summary
from otoscope.report.charts.conditions import main_conditions, side_by_side
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import compact
from otoscope.report.json_values import (
    Json,
    figures,
)
from otoscope.report.language import say, term
from otoscope.report.sections.base import ItemFilter, Section
from otoscope.report.tables import Table


def _counts_json(summary: Summary, name: str) -> Json:
    """Keys:
    - `error_kinds.KIND`: How many results have each `error_kind`.
    """
    return {"error_kinds": summary.per_condition(error_kinds)[name].counts}


def _shares_json(summary: Summary, name: str) -> Json:
    """Keys:
    - `error_shares.TIER.KIND` (estimate): Each kind's share of the errors, for each value of the tag `tier`.
    """
    tiers = summary.per_condition(error_kinds)[name].shares_by_tier
    return {"error_shares": {tier: figures(shares) for tier, shares in tiers.items()}} if tiers else {}


def _name(kind: str) -> str:
    return say("not labelled") if kind == "other" else term(kind)


def _kinds(summary: Summary) -> list[str]:
    """Those that occur. A suite that labels none has no kinds to show."""
    kinds = {kind for found in summary.per_condition(error_kinds).values() for kind in found.ids}
    return [] if kinds == {"other"} else sorted(kinds, key=lambda kind: (kind == "other", kind))


def _count_tables(summary: Summary) -> Iterator[Table]:
    columns = summary.per_condition(error_kinds).values()
    rows = [[_name(kind), *(str(len(found.ids.get(kind, ()))) for found in columns)] for kind in _kinds(summary)]
    yield Table(say("Kinds of error"), [say("kind"), *summary.conditions], rows)


def _share_tables(summary: Summary) -> Iterator[Table]:
    tiers = [
        (name, tier, shares)
        for name, each in summary.per_condition(error_kinds).items()
        for tier, shares in each.shares_by_tier.items()
    ]
    kinds = dict.fromkeys(kind for _, _, shares in tiers for kind in shares)
    rows = [[name, tier, *(compact(shares.get(kind)) for kind in kinds)] for name, tier, shares in tiers]
    yield Table(say("Shares of the errors, by tier"), [say("condition"), say("tier"), *map(term, kinds)], rows)


def _charts(summary: Summary) -> list[Chart]:
    shares = {name: summary.per_condition(error_kinds)[name].shares for name in main_conditions(summary)}
    groups = {
        _name(kind): rows
        for kind in _kinds(summary)
        if (rows := {name: own[kind] for name, own in shares.items() if kind in own})
    }
    caption = say("Shares of the replies that were not correct. n is their number under each condition.")
    return side_by_side(summary, say("Kinds of error"), groups, caption)


def _filters(summary: Summary) -> Iterator[ItemFilter]:
    columns = summary.per_condition(error_kinds)
    for kind in _kinds(summary):
        under = {name: found.ids[kind] for name, found in columns.items() if kind in found.ids}
        ids = list(dict.fromkeys(key for own in under.values() for key in own))
        yield ItemFilter(f"kind-{kind}", say("Kinds of error"), _name(kind), ids, under)


SECTION = FIGURES_ONLY = Section(
    condition_keys={20: _counts_json, 120: _shares_json},
    tables={80: _share_tables},
    page_tables={20: _count_tables},
    charts={70: _charts},
    filters={50: _filters},
)
