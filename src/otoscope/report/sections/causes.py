"""What `otoscope diagnose` found: each cause with its cost and its proof, and the remedies that were tested."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from itertools import islice

from otoscope.analysis.causes import Cause
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.listening import listening
from otoscope.analysis.misheard_values import broken_turns, misheard_values
from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.proofs import FLIPS, CauseFigures, proofs
from otoscope.analysis.remedies import TestedRemedy, tested_remedies
from otoscope.analysis.spoken_values import has_values
from otoscope.analysis.summary import Summary
from otoscope.analysis.untested import Lack, untested
from otoscope.core.result import Result
from otoscope.report.cause_wording import advice, change, finding, key_of, label, meaning
from otoscope.report.charts import svg
from otoscope.report.charts.bars import Bar, points_chart
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import count
from otoscope.report.json_values import Json
from otoscope.report.language import listed, say
from otoscope.report.sections.base import ItemFilter, Section
from otoscope.report.tables import Table

_ENOUGH_RECORDINGS = 6
_MOST_FINDINGS = 20
"""In the table. Each item on the page has its own."""


def _json(summary: Summary) -> Json:
    """Keys:
    - `main_cause`: From `diagnose`: the established cause that costs most, or null.
    - `causes[]`: From `diagnose`: each `.cause` with its `.items`. `.points` is the share of all items that it costs,
      with `.ci95`. `.established` says whether it passed its statistical test. For `cut_off`, `.seconds` is where
      hearing ends.
    - `causes[].proof`: For a cause that has a control: the `.experiment`, how many items it `.tried`, how many of those
      it `.mended`, and how many of those were correct under the control too (`.by_control`).
    - `remedies[]`: From `diagnose`: the `.flags` that were tested for a `.cause`, their `.gain` in accuracy with
      `.ci95`, and the items that got `.better` and `.worse`.
    - `untested.CAUSE`: From `diagnose`: each cause that could not be tested, with what the test needs.
    """
    if not (found := summary.own.figures(proofs)):
        return {}
    remedies = [
        {"cause": each.cause, "flags": list(each.flags), "gain": each.gain.value, "ci95": list(each.gain.ci95)}
        | {"better": list(each.better), "worse": list(each.worse)}
        for each in summary.own.figures(tested_remedies)
    ]
    lacks = summary.own.figures(untested)
    return {
        "main_cause": found.main and key_of(found.main.cause),
        "causes": list(map(_cause_json, found.causes)),
        "remedies": remedies,
        "untested": {key_of(cause): _needs(lack) for lack, causes in lacks.items() for cause in causes},
    }


def _cause_json(each: CauseFigures) -> Json:
    figures = {"points": each.points.value, "ci95": list(each.points.ci95), "established": each.established}
    proof = {
        "experiment": str(each.experiment),
        "tried": each.tried,
        "mended": each.mended,
        "by_control": each.by_control,
    }
    seconds = {"seconds": each.seconds} if each.cause is Cause.CUT_OFF else {}
    return (
        {"cause": key_of(each.cause), "items": list(each.ids)}
        | figures
        | seconds
        | ({"proof": proof} if each.tried else {})
    )


def _result_json(summary: Summary, result: Result) -> Json:
    """Keys:
    - `cause`: From `diagnose`: why the item failed. It is on each of the item's lines.
    - `broken_turns`: From `diagnose`, for a dialogue: the user's turns, counted from 1, whose transcripts make the
      reply correct.
    - `misheard[]`: From `diagnose`, for a call or a form: each `.field` with what the model `.heard` and what was
      `.said`.
    """
    found = summary.own.figures(proofs)
    proof = found and found.of_item.get(result.item.id)
    if not (found and proof):
        return {}
    structured = has_values(result.item.target)
    further = {
        "broken_turns": broken_turns(found, result.item.id),
        "misheard": [asdict(each) for each in misheard_values(found, result.item.id) if structured],
    }
    return {"cause": key_of(proof.cause)} | {name: value for name, value in further.items() if value}


def _story(summary: Summary, *, private: bool = False) -> Iterator[str]:
    own = summary.own
    if not (found := own.figures(proofs)):
        return
    if not (main := found.main):
        failures = count(len(found.of_item), "failure")
        yield (
            say(
                "No cause is established: no experiment explains the {failures} better than chance.",
                failures=failures,
            )
            if found.of_item
            else say("No item failed, so there is no cause to find.")
        )
        if unsure := sum(found.items[key].base.unsure for key in found.of_item):
            yield say(
                "The scorer is unsure of {n} of them, and unsure replies count against a cause. Diagnose again with "
                "--grader local, or --grader MODEL.",
                n=unsure,
            )
        recordings = len({item.base.item.cluster for item in found.items.values()})
        if found.of_item and recordings < _ENOUGH_RECORDINGS:
            yield say(
                "The suite has only {recordings}, and proving a cause takes several. Add more.",
                recordings=count(recordings, "recording"),
            )
        return
    yield say("Main cause: {meaning}. It costs {points}.", meaning=meaning(main), points=_points(main.points))
    yield _proof(own, main)
    examples = ((key, finding(found, key)) for key in main.ids if not private)
    for key, words in islice(filter(all, examples), 1):
        yield say("For example, in {item}: {finding}", item=key, finding=words)
    yield from _remedy(own, main, private)
    for each in found.causes:
        if each.established and each is not main:
            yield say("Also: {meaning}. It costs {points}.", meaning=meaning(each), points=_points(each.points))


def _remedy(summary: Summary, main: CauseFigures, private: bool) -> Iterator[str]:
    best = next((each for each in summary.figures(tested_remedies) if each.cause == key_of(main.cause)), None)
    helps = bool(best and best.gain.value > 0)
    if best and helps:
        yield (
            say("Tested fix: {flags} gains {points}.", flags=_flags(best, private), points=_points(best.gain))
            + ("" if best.gain.decided else say(" With so few items, this may be chance."))
            + (say(" {items} got worse.", items=count(len(best.worse), "item")) if best.worse else "")
        )
    elif best:
        yield say(
            "Tried, with no gain: {flags} changes accuracy by {points}.",
            flags=_flags(best, private),
            points=_points(best.gain),
        )
    if not (best and helps and best.gain.decided):
        yield say("What to change: {advice}", advice=advice(main.cause))


def _proof(summary: Summary, main: CauseFigures) -> str:
    items, heard = count(len(main.ids), "item"), summary.figures(listening)
    if main.experiment in FLIPS:
        return say(
            "Proof: {mended} of {tried} became correct when {change}. Under a control, {lucky} of those did too.",
            mended=main.mended,
            tried=count(main.tried, "failed item"),
            change=change(main.experiment),
            lucky=main.by_control,
        )
    if main.cause is Cause.NOT_LISTENING and heard and heard.over_none:
        return say("Proof: the audio adds {points} to the accuracy without audio.", points=_points(heard.over_none))
    return {
        Cause.NO_ANSWER: say("Proof: for {items} the reply was empty, refused, cut short or a recital.", items=items),
        Cause.MISSED_TONE: say("Proof: it failed on {items} that the words alone cannot answer.", items=items),
        Cause.NOT_SEEN: say("Proof: for {items} it cited the audio evidence but not the video evidence.", items=items),
    }.get(main.cause) or say(
        "Proof: it failed on {items} from the transcript too, in two attempts.",
        items=items,
    )


def _closing(summary: Summary) -> Iterator[str]:
    yield from _story(summary)
    lead = lead_condition(summary)
    failed = lead in ("audio", "av") and any(each.outcome.scored and not each.correct for each in summary.columns[lead])
    if failed and summary.manifest.settings and not summary.trials:
        yield say("To find out why items failed and to test a fix, repeat the command with otoscope diagnose.")


def _tables(summary: Summary, *, private: bool = False) -> Iterator[Table]:
    if not (found := summary.own.figures(proofs)):
        return
    rows = [
        [
            label(each.cause),
            str(len(each.ids)),
            _figure(each.points),
            say("yes") if each.established else say("no"),
            meaning(each),
        ]
        for each in found.causes
    ]
    yield Table(
        say("Causes"), [say("cause"), say("items"), say("points lost"), say("established"), say("meaning")], rows
    )
    findings = ([key, words] for key in found.of_item if not private and (words := finding(found, key)))
    yield Table(say("The words that broke an item"), [say("item"), say("finding")], [*islice(findings, _MOST_FINDINGS)])
    rows = [
        [_flags(each, private), _figure(each.gain), str(len(each.better)), str(len(each.worse))]
        for each in summary.own.figures(tested_remedies)
    ]
    yield Table(
        say("Fixes, run on the whole suite"), [say("flags"), say("points gained"), say("better"), say("worse")], rows
    )


def _charts(summary: Summary) -> Iterator[Chart]:
    if (found := summary.own.figures(proofs)) and found.causes:
        rows = {
            label(each.cause): Bar(each.points, svg.RED if each.established else svg.GREY, _filter_key(each))
            for each in found.causes
        }
        caption = say(
            "A point is 1% of the items. Red causes are established; grey ones may be chance. Lines are 95% "
            "confidence intervals."
        )
        yield points_chart(say("Points lost to each cause"), rows, caption)


def _filters(summary: Summary) -> Iterator[ItemFilter]:
    for each in found.causes if (found := summary.own.figures(proofs)) else ():
        yield ItemFilter(_filter_key(each), say("Causes"), label(each.cause), each.ids, verdict=True, featured=True)


def _filter_key(found: CauseFigures) -> str:
    return f"cause-{key_of(found.cause)}"


def _notes(summary: Summary) -> Iterator[str]:
    for lack, causes in summary.own.figures(untested).items():
        yield say(
            "Not tested: {causes}. {needs}", causes=listed(label(cause).lower() for cause in causes), needs=_needs(lack)
        )


def _needs(lack: Lack) -> str:
    return {
        Lack.TRANSCRIPT: say("That needs a transcript for each recording, or --asr to make one."),
        Lack.TEXT_INPUT: say("That needs the model itself to answer from text alone."),
        Lack.SPEAKERS: say("That needs transcripts that name their speakers."),
        Lack.ONE_RECORDING: say("That needs one recording for each item, and these are dialogues."),
        Lack.EVIDENCE: say(
            "That needs evidence times or a timed transcript, in recordings longer than their evidence."
        ),
    }[lack]


def _flags(remedy: TestedRemedy, private: bool) -> str:
    """Hotwords are names from the recordings."""
    return remedy.flags[0] if private and remedy.flags[0] == "--hotwords" else shlex.join(remedy.flags)


def _points(estimate: Estimate) -> str:
    value, low, high = (round(100 * each) for each in (estimate.value, *estimate.ci95))
    return say("{value} points ({low} to {high})", value=value, low=low, high=high)


def _figure(estimate: Estimate) -> str:
    return "{} [{}, {}]".format(*(round(100 * each) for each in (estimate.value, *estimate.ci95)))


SECTION = Section(
    run_keys={5: _json},
    result_keys={15: _result_json},
    tables={15: _tables},
    sentences={5: _story},
    closing_lines={10: _closing},
    notes={15: _notes},
    lead_charts={10: _charts},
    filters={5: _filters},
)
FIGURES_ONLY = replace(
    SECTION, tables={15: partial(_tables, private=True)}, sentences={5: partial(_story, private=True)}
)
