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
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _counts_json(summary: Summary, name: str) -> Json:
    return {"error_kinds": summary.per_condition(error_kinds)[name].counts}


def _shares_json(summary: Summary, name: str) -> Json:
    tiers = summary.per_condition(error_kinds)[name].shares_by_tier
    return {"error_shares": {tier: figures(shares) for tier, shares in tiers.items()}} if tiers else {}


def _count_tables(summary: Summary) -> Iterator[Table]:
    columns = [found.counts for found in summary.per_condition(error_kinds).values()]
    kinds = dict.fromkeys(kind for counts in columns for kind in counts)
    rows = [[term(kind), *(str(counts.get(kind, 0)) for counts in columns)] for kind in kinds]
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
    # A kind that the suite never labels would read as a mistake that the model never makes.
    kinds = dict.fromkeys(kind for own in shares.values() for kind, share in own.items() if share.value)
    if kinds.keys() <= {"other"}:
        return []
    names = {"other": say("not labelled"), "format": say("no usable answer"), "unknown": say("does not know")}
    groups = {
        names.get(kind) or term(kind): {name: own[kind] for name, own in shares.items() if kind in own}
        for kind in kinds
    }
    return side_by_side(summary, say("Kinds of error"), groups, say("Shares of the replies that were not right."))


SECTION = FIGURES_ONLY = Section(
    condition_keys={20: _counts_json, 120: _shares_json},
    tables={80: _share_tables},
    page_tables={20: _count_tables},
    charts={70: _charts},
)
