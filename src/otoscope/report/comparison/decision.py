"""The sentence that says which model to take, or what it would take to know."""

import re
from collections.abc import Iterator

from otoscope.analysis.comparison import Comparison
from otoscope.analysis.decision import WORTH_FINDING
from otoscope.analysis.leaderboard import board_items
from otoscope.analysis.transcription import transcript_figures
from otoscope.analysis.usage import usage_figures
from otoscope.report.charts.scatter import three_digits
from otoscope.report.comparison.topic import Topic
from otoscope.report.comparison.wording import contrast_json, in_points, roughly, size_of
from otoscope.report.json_values import Json
from otoscope.report.language import listed, say

_WORD = re.compile(r"\w+")


def closing_sentence(comparison: Comparison) -> str:
    decision = comparison.decision
    if decision.leader is None:
        return say("No run has a reply under {condition}, so none can be chosen.", condition=decision.condition)
    if decision.decided and (lead := next(iter(decision.leads.values()))):
        return say(
            "Choose {leader}: under {condition} it leads {runner_up} by {lead}, and {cost}.",
            leader=_with_model(comparison, lead.run),
            condition=decision.condition,
            runner_up=lead.against,
            lead=size_of(lead.difference),
            cost=_cost(comparison, lead.run, lead.against),
        )
    return say(
        "No model is shown to be best under {condition}: any of {runs} could be; {remedies}.",
        condition=decision.condition,
        runs=listed(_briefly(comparison, run) for run in (decision.leader, *decision.rivals)),
        remedies=say("; ").join(_remedies(comparison)),
    )


def _json(comparison: Comparison) -> Json:
    """Keys:
    - `decision`: The `.condition` that decides, its `.leader`, and whether that is `.decided`: it beats every other
      run. If not, `.in_the_running` lists the runs that may be best, and `.more_recordings` is about how many more
      would settle it. `.leads[]` (difference) sets the leader against each other run. `.sentence` says it in words.
    """
    decision = comparison.decision
    return {
        "decision": {
            "condition": decision.condition,
            "leader": decision.leader,
            "decided": decision.decided,
            "in_the_running": list(filter(None, [decision.leader, *decision.rivals])),
            "more_recordings": decision.more_recordings,
            "leads": [contrast_json(lead) for lead in decision.leads.values() if lead],
            "sentence": closing_sentence(comparison),
        }
    }


def _with_model(comparison: Comparison, run: str) -> str:
    """A folder's name may not say which model it holds. Where all hold the same, the model's name says nothing."""
    models = {name: summary.manifest.model_name for name, summary in comparison.runs.items()}
    return f"{run} ({models[run]})" if models[run] not in (None, run) and len(set(models.values())) > 1 else run


def _briefly(comparison: Comparison, run: str) -> str:
    """A folder that is named after its model says enough."""
    model = comparison.runs[run].manifest.model_name or ""
    return run if set(_WORD.findall(run)) <= set(_WORD.findall(model)) else _with_model(comparison, run)


def _cost(comparison: Comparison, leader: str, runner_up: str) -> str:
    condition = comparison.decision.condition
    money = [comparison.costs.get(run, {}).get(condition) for run in (leader, runner_up)]
    time = [comparison.runs[run].per_condition(usage_figures)[condition].median_latency for run in (leader, runner_up)]

    def beside(figures: list[float | None], unit: str) -> str:
        own, other = (None if each is None else three_digits(each) + unit for each in figures)
        return say("{own} (against {other})", own=own, other=other) if other else str(own)

    if money[0] is not None:
        return say("an hour of audio costs {cost}", cost=beside(money, ""))
    if comparison.transcribes:
        speeds = [comparison.runs[run].figures(transcript_figures)[condition].speed for run in (leader, runner_up)]
        if speeds[0]:
            return say(
                "it works at {speed} real time", speed=beside([each.rtfx if each else None for each in speeds], "x")
            )
    elif time[0] is not None:
        return say("it takes {time} per item", time=beside(time, " s"))
    return say("its cost is unknown, since the run has no times or token counts")


def _remedies(comparison: Comparison) -> Iterator[str]:
    decision = comparison.decision
    columns = comparison.scores[decision.condition]
    keys = board_items(columns)

    def lacks_replies(run: str) -> bool:
        column = columns.get(run, {})
        return decision.leads.get(run, True) is None or any(key not in column or column[key].missing for key in keys)

    unfinished = [run for run in (decision.leader, *decision.rivals) if run and lacks_replies(run)]
    if unfinished:
        yield say("first get the missing replies of {runs}", runs=listed(unfinished))
    if any(lead.difference.awaits_grader for lead in decision.open_leads):
        yield say("grade the unsure replies with otoscope report DIR --grader local")
    if decision.more_recordings and decision.tied:
        more, size = roughly(decision.more_recordings, "more recording"), in_points(WORTH_FINDING)
        yield say("about {more} would decide it, if those that tie differ by {size}", more=more, size=size)
    elif decision.more_recordings:
        yield say("about {more} would decide it", more=roughly(decision.more_recordings, "more recording"))


TOPIC = Topic(json=_json, sentences=lambda comparison: [] if comparison.trends else [closing_sentence(comparison)])
