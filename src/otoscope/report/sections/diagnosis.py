"""Each item's verdict and flags, and whether hearing is the bottleneck."""

from collections.abc import Iterator

from otoscope.analysis.causes import Cause, Method
from otoscope.analysis.deafness import deafness
from otoscope.analysis.deltas import deltas
from otoscope.analysis.diagnosis import Diagnosis, diagnose
from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.run_setup import has_text_model
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.report.charts import svg
from otoscope.report.charts.flow import Destination, flow_chart
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import count
from otoscope.report.json_values import (
    Json,
)
from otoscope.report.language import say, term
from otoscope.report.sections.base import ItemFilter, Section
from otoscope.report.tables import Table

_COLOURS = {
    Cause.SOLVED: svg.GREEN,
    Cause.ACOUSTIC_GAIN: svg.TEAL,
    Cause.NO_ANSWER: svg.GREY,
    Cause.PERCEPTION: svg.RED,
    Cause.MISSED_TONE: svg.BLUE,
    Cause.UNDERSTANDING: svg.AMBER,
    Cause.REASONING: svg.PURPLE,
}
"""In the order in which no two bands cross."""


def meanings() -> dict[Cause, str]:
    return {
        Cause.SOLVED: say("correct from both audio and transcript"),
        Cause.PERCEPTION: say("wrong from the audio, correct from the transcript"),
        Cause.UNDERSTANDING: say("wrong from both audio and transcript, on a question about meaning"),
        Cause.REASONING: say("wrong from both audio and transcript, on any other question"),
        Cause.ACOUSTIC_GAIN: say("correct from the audio, where the words were not enough"),
        Cause.MISSED_TONE: say("wrong where only the voice gives the answer"),
        Cause.NO_ANSWER: say("unreadable, refused or truncated"),
        Cause.WRONG_SPEAKER: say("correct only with speaker labels"),
        Cause.ASR_LOSS: say("correct from the reference transcript, wrong from the recogniser's"),
        Cause.MISHEARD: say("the recogniser's transcript lacks the answer"),
        Cause.ASR_RECOVERED: say("correct from the audio, wrong from the recogniser's transcript"),
        Cause.GUESSABLE: say("correct with no recording at all"),
        Cause.WINDOWED: say("answered from notes on windows"),
    }


def _json(summary: Summary) -> Json:
    """Keys:
    - `diagnosis.VERDICT`, `flags.FLAG`: How many items have each `verdict`, and each of the `flags`, in
      `results.jsonl`.
    - `bottleneck`: `perception` if the model is significantly worse from the audio than from the transcript. Otherwise
      null.
    """
    found = summary.figures(diagnose)
    return {
        "diagnosis": {each.key: len(each.ids) for each in found.verdicts.values()},
        "flags": {each.key: len(each.ids) for each in found.flags.values()},
        "bottleneck": Method.ORACLE.keys[Cause.PERCEPTION] if found.bottleneck else None,
    }


def _result_json(summary: Summary, result: Result) -> Json:
    """Keys:
    - `verdict`: What the item's results under `audio` and `oracle` suggest: `solved` (both correct), `perception` (only
      `oracle` correct), `acoustic_gain` (only `audio` correct), `understanding` or `reasoning` (both wrong),
      `paralinguistic` (wrong, and the words cannot give the answer) or `no_answer`.
    - `flags`: What its other results suggest: `needs_speakers` (wrong without speaker labels), `asr_loss` (wrong from
      the recogniser's text), `answer_misheard` (that text lacks the answer), `asr_recovered` (`audio` correct, `asr`
      wrong), `guessable` (`blind` correct) and `windowed` (answered in parts).
    """
    found = summary.figures(diagnose)
    verdict = found.verdict_of.get(result.item.id)
    return {
        "verdict": verdict and Method.ORACLE.keys[verdict],
        "flags": [Method.CONDITIONS.keys[cause] for cause in found.flags_of[result.item.id]],
    }


def _tables(summary: Summary) -> Iterator[Table]:
    if summary.trials:
        return
    found = summary.own.figures(diagnose)
    for title, noun, causes in (
        (say("Diagnosis"), say("item verdict"), found.verdicts),
        (say("Flags"), say("flag"), found.flags),
    ):
        rows = [[term(each.key), str(len(each.ids)), meanings()[cause]] for cause, each in causes.items()]
        yield Table(title, [noun, say("items"), say("meaning")], rows)


def _sentences(summary: Summary) -> list[str]:
    return _before_score(summary) + _after_score(summary)


def _before_score(summary: Summary) -> list[str]:
    """Where the failures are shown to come from is the page's headline. A diagnosis by experiment says it better."""
    if summary.trials:
        return []
    own = summary.own
    return list(filter(None, (_beyond_hearing(own), _gap(own) if own.figures(diagnose).bottleneck else None)))


def _after_score(summary: Summary) -> list[str]:
    if summary.trials:
        return []
    own = summary.own
    return list(filter(None, (_failures(own), None if own.figures(diagnose).bottleneck else _gap(own))))


def _beyond_hearing(summary: Summary) -> str | None:
    """Said where it holds for most failures beyond chance, or where hearing would be blamed for fewer."""
    found = summary.figures(diagnose)
    if not (share := found.beyond_hearing) or has_text_model(summary.manifest):
        return None
    number = round(share.value * share.n)
    lead = number - _perception(found)
    if (share.ci95[0] > 0.5 and lead > 2 * found.unsure) or (found.bottleneck and lead > 0):
        return say(
            "Understanding and reasoning cost more than hearing: of {failures} items that failed from the audio, {n} "
            "are wrong from the reference transcript too.",
            failures=share.n,
            n=number,
        )
    return None


def _perception(found: Diagnosis) -> int:
    return list(found.verdict_of.values()).count(Cause.PERCEPTION)


def _failures(summary: Summary) -> str | None:
    verdicts = {cause: len(each.ids) for cause, each in summary.figures(diagnose).verdicts.items()}
    if not verdicts or has_text_model(summary.manifest):
        return None
    sentence = say(
        "Of {items} scored under both audio and oracle, {perception} failed at perception, {understanding} at "
        "understanding and {reasoning} at reasoning.",
        items=count(sum(verdicts.values()), "item"),
        perception=verdicts.get(Cause.PERCEPTION, 0),
        understanding=verdicts.get(Cause.UNDERSTANDING, 0),
        reasoning=verdicts.get(Cause.REASONING, 0),
    )
    if missed := verdicts.get(Cause.MISSED_TONE):
        sentence += say(" In {n} the model missed what only the voice shows.", n=missed)
    if unanswered := verdicts.get(Cause.NO_ANSWER):
        sentence += say(" In {n} it gave no usable answer.", n=unanswered)
    if unsure := summary.figures(diagnose).unsure:
        sentence += say(" The item verdict of {items} depends on an unsure reply.", items=count(unsure, "item"))
    return sentence


def _gap(summary: Summary) -> str | None:
    gap = summary.figures(deltas).oracle
    if gap is None:
        if lead_condition(summary) not in ("audio", "oracle") and not {"audio", "oracle"} <= summary.conditions.keys():
            return None
        if "oracle" not in summary.conditions and not any(item.transcript for item in summary.items):
            return say("To learn whether failures come from hearing or from reasoning, add reference transcripts.")
        if not {"audio", "oracle"} <= summary.conditions.keys():
            return say("To learn whether failures come from hearing or from reasoning, run both audio and oracle.")
        if has_text_model(summary.manifest):
            return None
        return say("No item was scored under both audio and oracle, so there is no Delta-Oracle and no diagnosis.")
    if (found := summary.figures(diagnose)).bottleneck:
        return say(
            "Hearing is a bottleneck: of {failures} items that failed from the audio, {n} are wrong from the audio "
            "but correct from the reference transcript. The gap is significant.",
            failures=sum(share.wrong for share in found.shares.values()),
            n=_perception(found),
        )
    if gap.awaits_grader:
        return say("Whether hearing limits the model depends on the unsure replies.")
    if gap.ci95[1] < 0:
        return say(
            "Accuracy is lower from the audio than from the reference transcript, but not significantly once replies "
            "with no answer are left out."
        )
    if gap.ci95[0] > 0:
        return say("The model does significantly better from the audio than from the reference transcript.")
    if summary.figures(deafness):
        return None
    return say(
        "The confidence interval of Delta-Oracle includes zero, so these items do not show that hearing limits the "
        "model."
    )


def _charts(summary: Summary) -> Iterator[Chart]:
    found = summary.own.figures(diagnose)
    if summary.trials or not found.verdicts:
        return
    destinations = [
        Destination(term(key), colour, share.estimate, (share.right, share.wrong), key)
        for cause, colour in _COLOURS.items()
        if (share := found.shares.get(cause)) and (key := found.verdicts[cause].key)
    ]
    caption = say(
        "{items} scored under both audio and oracle. One item verdict is only a hint: a model that guesses among "
        "four options gets 19% perception.",
        items=count(len(found.verdict_of), "item"),
    )
    if has_text_model(summary.manifest):
        caption += say(" Another model answered the oracle condition, so these item verdicts compare two models.")
    title = say("From audio to verdicts")
    if summary.own_rules:
        title = say("{title} by Otoscope's rules", title=title)
    yield flow_chart(title, (say("correct"), say("not correct")), destinations, caption)


def _verdict_filters(summary: Summary) -> Iterator[ItemFilter]:
    for cause, each in () if summary.trials else summary.own.figures(diagnose).verdicts.items():
        featured = cause is not Cause.SOLVED
        yield ItemFilter(each.key, say("Diagnosis"), term(each.key), each.ids, verdict=True, featured=featured)


def _flag_filters(summary: Summary) -> Iterator[ItemFilter]:
    for each in () if summary.trials else summary.own.figures(diagnose).flags.values():
        yield ItemFilter(each.key, say("Flags"), term(each.key), each.ids)


SECTION = FIGURES_ONLY = Section(
    figure_keys={20: _json},
    result_keys={10: _result_json},
    tables={100: _tables},
    sentences={10: _before_score, 30: _after_score},
    terminal_sentences={10: _sentences},
    overview_charts={20: _charts},
    filters={10: _verdict_filters, 30: _flag_filters},
)
