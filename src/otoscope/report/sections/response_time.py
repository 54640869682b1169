"""The time from the end of the user's speech to a streaming model's first text or sound."""

from collections.abc import Iterator

from otoscope.analysis.response_time import Seconds, earliest, response_times, times_of
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.report.json_values import Json
from otoscope.report.language import say
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _seconds_json(found: Seconds | None) -> Json:
    if not found:
        return {"n": 0, "median": None, "p95": None, "median_ci95": None}
    interval = found.median_ci95 and list(found.median_ci95)
    return {"n": found.n, "median": found.median, "p95": found.p95, "median_ci95": interval}


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `first_response_latency`: For a realtime model: the seconds from the end of speech to the first text or audio, as
      `.n`, `.median`, `.median_ci95` and `.p95`. `.text`, `.audio` (object) have the same four keys for each alone.
      `.untimed` counts the replies without a time.
    """
    if not (found := summary.per_condition(response_times).get(name)):
        return {}
    apart = {kind: _seconds_json(each) for kind, each in (("text", found.text), ("audio", found.audio)) if each}
    return {"first_response_latency": {**_seconds_json(found.first), "untimed": found.untimed, **apart}}


def _result_json(_: Summary, result: Result) -> Json:
    """Keys:
    - `first_text`, `first_audio`, `first_response_latency`: For a realtime model: the seconds from the end of speech to
      the first text, to the first audio, and to whichever came first.
    """
    if not (times := times_of(result.attempt)):
        return {}
    keys = {"first_response_latency": earliest(times), "first_text": times.first_text, "first_audio": times.first_audio}
    return {name: seconds for name, seconds in keys.items() if seconds is not None}


def _tables(summary: Summary) -> Iterator[Table]:
    conditions, rows = summary.per_condition(response_times), []
    for name, found in conditions.items():
        kinds = {say("text or audio"): found.first}
        kinds |= {say("text only"): found.text, say("audio only"): found.audio} if found.text and found.audio else {}
        for kind, each in kinds.items():
            if each:
                interval = " [{:.2f}, {:.2f}]".format(*each.median_ci95) if each.median_ci95 else ""
                rows.append([name, kind, f"{each.median:.2f} s{interval}", f"{each.p95:.2f} s", str(each.n)])
    transports = {name for found in conditions.values() for name in found.transports}
    notes = [say("From the end of the user's speech or text, with the network's delay.")]
    if "stream" in transports:
        notes.append(
            say(
                "Audio was sent faster than real time, so a model that works as it listens would be quicker in a live "
                "conversation."
            )
        )
    if "server-vad" in transports:
        notes.append(say("The server ended each turn itself, and its wait for silence is included."))
    header = [say("condition"), say("first output"), say("median latency"), say("95th percentile"), "n"]
    yield Table(say("Time to first response"), header, rows, note=" ".join(notes))


def _notes(summary: Summary, name: str) -> Iterator[str]:
    if (found := summary.per_condition(response_times).get(name)) and found.untimed:
        yield say(
            "Replies with no time to first response: {n}. They were empty, began before the speech ended, "
            "or followed a recogniser or windows.",
            n=found.untimed,
        )


SECTION = FIGURES_ONLY = Section(
    condition_keys={62: _json}, result_keys={95: _result_json}, tables={145: _tables}, condition_notes={45: _notes}
)
