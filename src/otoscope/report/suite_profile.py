"""The page and the JSON of `check --report`."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from otoscope.analysis.suite_profile import Group, SuiteProfile
from otoscope.core.errors import InputError
from otoscope.report.charts.distributions import box_plot, histogram
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import ABSENT, count
from otoscope.report.html.page import render_page
from otoscope.report.language import say, speaking, term
from otoscope.report.tables import Table
from otoscope.storage.files import replacing, to_json, write_failure

T = TypeVar("T")
FORMAT = 1
_BY_TAG = ("seconds", "evidence_count", "evidence_seconds")
"""The measures that are drawn for each tag."""


def page_path(suite: Path, named: Path | None) -> Path:
    """`named` is a page or a folder. By default the page lies beside the suite."""
    suite = suite if suite.name not in ("", "..") else suite.resolve()
    name = f"{suite.stem}.report.html"
    if named is None:
        return suite.with_name(name)
    if named.is_dir() or not (named.suffix or named.exists()):
        return named / name
    if named.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report writes a page, and {named} is none; name an .html file or a folder")
    return named


def json_path(page: Path) -> Path:
    """Never NAME.json, which may be the suite."""
    return page.with_name(f"{page.stem.removesuffix('.report')}.report.json")


def write_profile(page: Path, name: str, found: SuiteProfile, *, faults: int, language: str) -> None:
    figures = {"format": FORMAT, "suite": name, "problems": faults, **_json(found.all)}
    figures["by"] = {tag: {value: _json(each) for value, each in own.items()} for tag, own in found.by.items()}
    with speaking(language):
        title = say("What {suite} is made of", suite=name)
        html = render_page(title, _sentences(found.all, faults), _tables(found), charts=_charts(found), notes=_notes())
    for path, content in ((page, html.encode("utf-8", "replace")), (json_path(page), to_json(figures, indent=1))):
        try:
            with replacing(path) as file:
                file.write(content)
        except OSError as error:
            raise InputError(write_failure(path, error)) from None


def _names() -> dict[str, str]:
    return {
        "seconds": say("Duration (s)"),
        "evidence_count": say("Evidence intervals"),
        "evidence_seconds": say("Evidence length (s)"),
        "audio_evidence_count": say("Audio evidence intervals"),
        "audio_evidence_seconds": say("Audio evidence (s)"),
        "video_evidence_count": say("Video evidence intervals"),
        "video_evidence_seconds": say("Video evidence (s)"),
        "turns": say("User turns in a dialogue"),
    }


def _json(group: Group) -> dict[str, object]:
    spreads = {measure: group.spread(measure) for measure in _names()}
    return {"items": group.items, "recordings": group.recordings, "total_seconds": round(group.total_seconds, 3)} | {
        measure: spread and {name: round(value, 3) for name, value in asdict(spread).items()}
        for measure, spread in spreads.items()
    }


def _shown(group: Group) -> dict[str, str]:
    """Sound and picture are told apart only where some evidence is in the picture."""
    apart = "video_evidence_count" in group.values
    return {key: name for key, name in _names().items() if key in group.values and (apart or "audio" not in key)}


def _sentences(whole: Group, faults: int) -> list[str]:
    sizes = {"items": count(whole.items, "item"), "recordings": count(whole.recordings, "recording")}
    found = [say("{items} on {recordings}, {minutes:.1f} minutes in all.", minutes=whole.total_seconds / 60, **sizes)]
    if length := whole.spread("seconds"):
        lasts = say("The median item lasts {median:.1f} s; the shortest {min:.1f} s and the longest {max:.1f} s.")
        found.append(lasts.format(**asdict(length)))
    if unheard := whole.items - (length.n if length else 0):
        found.append(say("Items without a recording that can be read, and so without a duration: {n}.", n=unheard))
    if (number := whole.spread("evidence_count")) and (seconds := whole.spread("evidence_seconds")):
        marked = say(
            "Evidence is marked for {n} of them: on average {number:.1f} time intervals, {seconds:.1f} s in all."
        )
        found.append(marked.format(n=number.n, number=number.mean, seconds=seconds.mean))
    else:
        found.append(say("No item has evidence. Mark it in otoscope review."))
    if faults:
        found.append(say("Problems that check found: {n}. Rows that could not be read are not counted.", n=faults))
    return found


def _is_whole(measure: str) -> bool:
    return not measure.endswith("seconds")


def _charts(found: SuiteProfile) -> list[Chart]:
    names = _shown(found.all)
    charts = [
        histogram(name, values, whole=_is_whole(key), caption=say("Number of items, of {n}.", n=len(values)))
        for key, name in names.items()
        if (values := found.all.values[key])
    ]
    for tag, groups in _varied(found).items():
        for key in _BY_TAG:
            if spreads := {value: spread for value, group in groups.items() if (spread := group.spread(key))}:
                title = say("{measure}, by {tag}", measure=names[key], tag=term(tag))
                charts.append(box_plot(title, _translated(spreads), whole=_is_whole(key)))
    return charts


def _varied(found: SuiteProfile) -> dict[str, Mapping[str, Group]]:
    """A tag with one value has nothing to compare."""
    return {tag: own for tag, own in found.by.items() if len(own) > 1}


def _translated(by_value: Mapping[str, T]) -> Mapping[str, T]:
    """Unless two values would get one name."""
    named = {term(value): each for value, each in by_value.items()}
    return named if len(named) == len(by_value) else by_value


def _tables(found: SuiteProfile) -> list[Table]:
    names = _shown(found.all)
    header = [say("Items"), say("Recordings"), say("Minutes"), *names.values()]

    def cell(group: Group, measure: str) -> str:
        if (spread := group.spread(measure)) is None:
            return ABSENT
        low, high = (f"{end:.{0 if _is_whole(measure) else 1}f}" for end in (spread.min, spread.max))
        return f"{spread.mean:.1f} ({low}–{high})" + f" n={spread.n}" * (spread.n != group.items)

    def table(title: str, first: str, groups: Mapping[str, Group]) -> Table:
        rows = [
            [value, str(each.items), str(each.recordings), f"{each.total_seconds / 60:.1f}"]
            + [cell(each, measure) for measure in names]
            for value, each in groups.items()
        ]
        return Table(title, [first, *header], rows)

    by_tag = [table(say("By {tag}", tag=term(tag)), term(tag), _translated(own)) for tag, own in _varied(found).items()]
    return [table(say("The whole suite"), "", {say("All items"): found.all}), *by_tag]


def _notes() -> list[str]:
    return [
        say("A box covers the middle half of the items and is marked at the median. Its line spans them all."),
        say("A cell has the mean, the least and the most. Its n is given where some items lack the measure."),
        say("A dialogue's duration is that of all its spoken turns. Minutes count shared audio once."),
        say("An item's evidence length is the time that any of its time intervals covers."),
    ]
