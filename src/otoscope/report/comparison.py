"""A comparison of runs as sentences, tables and JSON."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from otoscope.analysis.comparison import Comparison, Contrast
from otoscope.analysis.usage import UsageFigures, usage_figures
from otoscope.report.charts.forest import Chart, forest
from otoscope.report.exports import export_files
from otoscope.report.figures import ABSENT, compact, count, points
from otoscope.report.html.page import render_page
from otoscope.report.json_values import figure
from otoscope.report.tables import Table
from otoscope.storage.files import to_json

FORMAT = 1
Costs = Mapping[str, Mapping[str, float | None]]
"""By run and condition, for the runs that were given prices."""
_NAMED = 8


def sentences(comparison: Comparison) -> Iterator[str]:
    overall, by_dimension = ([c for c in own if c.decided] for own in (comparison.contrasts, comparison.by_dimension))
    if not overall:
        yield f"No {'overall ' * bool(by_dimension)}difference between these runs is beyond chance."
    for each in [*overall, *by_dimension]:
        size = f"{abs(100 * each.difference.value):.1f} points"
        better, worse = (each.run, each.against) if each.difference.value > 0 else (each.against, each.run)
        within = f" in {each.dimension}" if each.dimension else ""
        yield f"{each.condition}: {better} beats {worse}{within} by {size}, beyond chance."
    for condition, standings in comparison.leaderboards.items():
        for standing in standings:
            if len(set(standing.ranks.values())) > 1:
                places = "{accuracy} by accuracy, {cg} by C.G. and {bg} by B.G.".format(**standing.ranks)
                yield f"{condition}: {standing.run} ranks {places}"


def remarks(comparison: Comparison) -> Iterator[str]:
    yield from (f"{mismatch}." for mismatch in comparison.mismatches)
    for condition, ids in comparison.always_right.items():
        if ids and not comparison.is_blind(condition):
            yield f"{condition}: every run gets {count(len(ids), 'item')} right; consider harder ones."


def tables(comparison: Comparison, costs: Costs) -> list[Table]:
    found = [
        _leaderboard(comparison, costs),
        _differences("Paired differences", comparison.contrasts),
        _differences("Paired differences by dimension", comparison.by_dimension),
        Table(
            "Items that flipped",
            ["condition", "runs", "gained", "lost"],
            [
                [c.condition, _pair(c), _listed(c.gained), _listed(c.lost)]
                for c in comparison.contrasts
                if c.gained or c.lost
            ],
        ),
    ]
    return [table for table in found if table.rows]


def charts(comparison: Comparison) -> list[Chart]:
    boards = {name: {each.run: each.accuracy for each in own} for name, own in comparison.leaderboards.items()}
    gaps = {f"{each.condition}: {_pair(each)}": each.difference for each in comparison.contrasts}
    return [
        *(forest(f"Accuracy under {name}", rows) for name, rows in boards.items()),
        forest("Differences", gaps, differences=True),
    ]


def comparison_files(comparison: Comparison, costs: Costs, formats: Iterable[str]) -> dict[str, bytes]:
    """By their paths within the comparison's folder."""
    shown, drawn = tables(comparison, costs), charts(comparison)
    title = " against ".join(comparison.runs)
    page = render_page(title, list(sentences(comparison)), shown, charts=drawn, notes=list(remarks(comparison)))
    return {
        "comparison.json": to_json(comparison_json(comparison, costs), indent=2),
        "comparison.html": page.encode("utf-8", "replace"),
        **{f"comparison-export/{name}": content for name, content in export_files(formats, shown, drawn).items()},
    }


def _leaderboard(comparison: Comparison, costs: Costs) -> Table:
    rows = []
    for condition, standings in comparison.leaderboards.items():
        for standing in standings:
            own, evidence = _usage(comparison, standing.run, condition), standing.evidence
            cost = costs.get(standing.run, {}).get(condition)
            rows.append(
                {
                    "condition": condition,
                    "rank": str(standing.ranks["accuracy"]),
                    "run": standing.run,
                    "accuracy": compact(standing.accuracy),
                    "C.G.": compact(evidence.cg if evidence else None),
                    "B.G.": compact(evidence.bg if evidence else None),
                    "median latency": ABSENT if own.median_latency is None else f"{own.median_latency:.2f} s",
                    "95th percentile": ABSENT if own.p95_latency is None else f"{own.p95_latency:.2f} s",
                    "cost an audio hour": f"{cost:.4g}"
                    if cost is not None
                    else "unknown"
                    if standing.run in costs
                    else ABSENT,
                }
            )
    header = [name for name in (rows[0] if rows else ()) if any(row[name] != ABSENT for row in rows)]
    return Table("Leaderboard", header, [[row[name] for name in header] for row in rows])


def _differences(title: str, contrasts: Sequence[Contrast]) -> Table:
    def verdict(contrast: Contrast) -> str:
        if contrast.decided:
            return "better" if contrast.difference.value > 0 else "worse"
        # Two digits: it rests on the observed difference, which is far less sure than that.
        more = contrast.more_recordings and round(float(f"{contrast.more_recordings:.2g}"))
        return f"undecided: needs about {count(more, 'more recording')}" if more else "no difference seen"

    rows = [
        [
            " ".join(filter(None, [c.condition, c.dimension])),
            _pair(c),
            points(c.difference),
            f"{c.adjusted_p:.3f}",
            verdict(c),
        ]
        for c in contrasts
    ]
    return Table(title, ["condition", "runs", "difference and 95% interval", "corrected p", "verdict"], rows)


def _usage(comparison: Comparison, run: str, condition: str) -> UsageFigures:
    return comparison.runs[run].per_condition(usage_figures)[condition]


def _pair(contrast: Contrast) -> str:
    return f"{contrast.run} - {contrast.against}"


def _listed(ids: Sequence[str]) -> str:
    return f"{len(ids)}: {', '.join(ids[:_NAMED])}{', ...' if len(ids) > _NAMED else ''}" if ids else "0"


def comparison_json(comparison: Comparison, costs: Costs) -> dict[str, Any]:
    def contrast(each: Contrast) -> dict[str, Any]:
        names = ("condition", "run", "against", "dimension", "clusters", "adjusted_p", "decided", "more_recordings")
        flipped = {"gained": list(each.gained), "lost": list(each.lost)}
        return {name: getattr(each, name) for name in names} | (figure(each.difference) or {}) | flipped

    return {
        "format": FORMAT,
        "runs": {
            name: {"model": run.manifest.model_name, "signature": run.signature, "complete": run.complete}
            for name, run in comparison.runs.items()
        },
        "leaderboards": {
            condition: [
                {
                    "run": standing.run,
                    "ranks": standing.ranks,
                    "accuracy": figure(standing.accuracy),
                    "cg": figure(standing.evidence.cg if standing.evidence else None),
                    "bg": figure(standing.evidence.bg if standing.evidence else None),
                    "median_latency": _usage(comparison, standing.run, condition).median_latency,
                    "p95_latency": _usage(comparison, standing.run, condition).p95_latency,
                    "cost_per_audio_hour": costs.get(standing.run, {}).get(condition),
                }
                for standing in standings
            ]
            for condition, standings in comparison.leaderboards.items()
        },
        "differences": list(map(contrast, comparison.contrasts)),
        "by_dimension": list(map(contrast, comparison.by_dimension)),
        "regressions": list(map(contrast, comparison.regressions)),
        "always_right": {condition: list(ids) for condition, ids in comparison.always_right.items()},
        "mismatches": comparison.mismatches,
    }
