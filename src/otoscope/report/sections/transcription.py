"""The report of a transcription run: error rates, speed, and the words that were confused."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial

from otoscope.analysis.breakdowns import impersonal_tags, reported_tags
from otoscope.analysis.official import departures
from otoscope.analysis.outcomes import lead_among, outcome_figures
from otoscope.analysis.recognition import error_rates
from otoscope.analysis.summary import Summary
from otoscope.analysis.transcription import Confusion, Speed, changes_in_rate, rates_by, transcript_figures
from otoscope.core.result import Result
from otoscope.core.score import Outcome
from otoscope.report.charts.forest import Chart, forest
from otoscope.report.charts.scatter import three_digits
from otoscope.report.figures import ABSENT, count, estimate_cell, interval, percent, points, with_interval
from otoscope.report.json_values import Json, differences_json, figure, figures
from otoscope.report.language import say, term
from otoscope.report.sections.base import ItemFilter, Section, by_own_rules
from otoscope.report.sections.outcomes import reason_notes, reasons_json
from otoscope.report.sections.recognition import error_rate_json, error_rate_notes
from otoscope.report.tables import Table

_CONFUSIONS_SHOWN, _CONFUSIONS_KEPT = 10, 100


def _outcomes_json(summary: Summary, name: str) -> Json:
    """Keys:
    - `n`: How many recordings were transcribed.
    """
    found = summary.per_condition(outcome_figures)[name]
    outcomes = {str(outcome): n for outcome, n in found.counts.items()}
    return {"n": len(summary.figures(transcript_figures)[name].heard), "outcomes": outcomes, "coverage": found.coverage}


def _rates_json(summary: Summary, name: str) -> Json:
    """Keys:
    - `entity_error_rate` (estimate): The share of the reference's names and numbers that are replaced or left out. It
      counts `.errors` among `.entities`.
    - `cpwer`: Where the references name their speakers: the error rate when each word must also have the correct
      speaker.
    - `cp_error_rate` (estimate): The same. `.with_speakers` counts the replies that label their speakers.
    - `speed`: `.rtfx` is the seconds of audio for each second of work, and `.real_time_factor` its inverse. They rest
      on `.recordings` with `.audio_seconds` of audio, which took `.busy_seconds`.
    - `by.TAG.VALUE` (estimate): The error rate for each value of a tag.
    - `confusions[]`: The 100 errors that occur in most recordings: what was `.said` and `.written`, its `.count`, and
      in how many `.recordings`.
    """
    found = summary.figures(transcript_figures)[name]
    entities, speed = found.entities.values(), found.speed
    counts = {"entities": sum(each.entities for each in entities), "errors": sum(len(each.wrong) for each in entities)}
    keys: Json = error_rate_json(summary, name) or {"wer": None, "error_rate": None}
    keys["entity_error_rate"] = found.entity_rate and (figure(found.entity_rate) or {}) | counts
    if found.cpwer:
        keys["cpwer"] = found.cpwer.value
        keys["cp_error_rate"] = (figure(found.cpwer) or {}) | {"with_speakers": found.labelled}
    confusions = [
        {"said": each.said, "written": each.written, "count": each.times, "recordings": len(each.ids)}
        for each in found.confusions[:_CONFUSIONS_KEPT]
    ]
    return keys | {
        "speed": speed and {"rtfx": speed.rtfx, "real_time_factor": 1 / speed.rtfx, **asdict(speed)},
        "by": {tag: figures(rates_by(found, tag)) for tag in summary.figures(reported_tags)},
        "confusions": confusions,
    }


def _run_json(summary: Summary) -> Json:
    """Keys:
    - `task`: It is `transcribe`.
    """
    reasons = summary.figures(departures)
    official = {"official": not reasons, "departures": reasons} if summary.own_rules else {}
    return {"task": "transcribe", "rules": summary.manifest.rules} | official


def _result_json(summary: Summary, result: Result) -> Json:
    """Keys:
    - `wer`, `cpwer`: The recording's error rate; and the same when each word must also have the correct speaker.
    - `metric`, `reference_units`, `substitutions`, `deletions`, `insertions`: What is counted (`wer`, `cer` or `mer`),
      and the counts.
    - `entities`, `wrong_entities`: How many names and numbers the reference has, and those that the reply got wrong.
    - `edits`: Each error, as `[said, written]`.
    """
    found, key = summary.figures(transcript_figures)[result.attempt.condition.name], result.item.id
    if key not in found.heard:
        return {}
    aligned, entities, by_speaker = found.heard[key].aligned, found.entities[key], found.by_speaker.get(key)
    counts = aligned.counts
    keys = {"wer": counts.errors / counts.reference_units if counts.reference_units else None, **asdict(counts)}
    keys |= {"entities": entities.entities, "wrong_entities": list(entities.wrong)}
    if by_speaker and by_speaker.reference_units:
        keys["cpwer"] = by_speaker.errors / by_speaker.reference_units
    return keys | {"edits": [[edit.said, edit.written] for edit in aligned.edits]}


def _lead(summary: Summary) -> str | None:
    return lead_among([name for name, rate in summary.figures(error_rates).items() if rate.estimate])


def speed_text(speed: Speed | None) -> str:
    return f"{three_digits(speed.rtfx)}x" if speed else ABSENT


def _sentences(summary: Summary) -> Iterator[str]:
    if (lead := _lead(summary)) is None:
        yield say("No transcript was scored against a reference transcript with words, so there is no error rate.")
        return
    rate, found = summary.figures(error_rates)[lead], summary.figures(transcript_figures)[lead]
    assert rate.estimate
    values = {"condition": lead, "metric": rate.metric.upper(), "figure": with_interval(rate.estimate)}
    sentence = say(
        "Under the {condition} condition, {metric} is {figure} on {items}.",
        items=count(rate.estimate.n, "recording"),
        **values,
    )
    if (tag := summary.rules.mean_over) and (sets := rates_by(found, tag)):
        sentence += say(
            " It is the mean of {n} by {tag}, as {rules} takes it.", n=len(sets), tag=tag, rules=summary.manifest.rules
        )
    yield sentence
    if reasons := summary.figures(departures):
        yield say("These figures are not official: {reasons}.", reasons=say("; ").join(map(term, reasons)))
    if found.entity_rate:
        yield say(
            "{wrong} of the {total} names and numbers are wrong: {figure}.",
            wrong=sum(len(each.wrong) for each in found.entities.values()),
            total=sum(each.entities for each in found.entities.values()),
            figure=with_interval(found.entity_rate),
        )
    if found.cpwer and found.labelled:
        yield say(
            "When each word must also have the correct speaker, cpWER is {figure}.", figure=with_interval(found.cpwer)
        )
    if found.speed:
        yield say("The model works at {speed} real time.", speed=speed_text(found.speed))


def _tables(summary: Summary) -> Iterator[Table]:
    rows = []
    for name, rate in summary.figures(error_rates).items():
        found, estimate = summary.figures(transcript_figures)[name], rate.estimate
        cells = [f"{rate.metric.upper()} {percent(estimate)}", interval(estimate), str(len(found.heard))]
        cells.append(f"{rate.substitutions} / {rate.deletions} / {rate.insertions}")
        cpwer = found.cpwer if found.labelled else None
        others = [with_interval(each) if each else ABSENT for each in (found.entity_rate, cpwer)]
        rows.append([name, *cells, *others, speed_text(found.speed)])
    header = [say("condition"), say("error rate"), say("95% interval"), say("recordings")]
    header += [say("replaced / left out / added"), say("names and numbers"), "cpWER", say("speed")]
    shown = [at for at in range(len(header)) if any(row[at] != ABSENT for row in rows)]
    yield Table(say("Recognition"), [header[at] for at in shown], [[row[at] for at in shown] for row in rows])


def _difference_tables(summary: Summary) -> Iterator[Table]:
    rows = [[f"{first} - {second}", points(gap)] for (first, second), gap in summary.figures(changes_in_rate).items()]
    yield Table(
        say("Paired differences in the error rate"), [say("contrast"), say("difference and 95% interval")], rows
    )


def _tag_tables(summary: Summary, *, private: bool = False, asked: bool) -> Iterator[Table]:
    """`asked`: the tags that the user or the rules name. Otherwise the rest."""
    named, found = (*summary.manifest.by, summary.rules.mean_over), summary.figures(transcript_figures)
    for tag in summary.figures(impersonal_tags if private else reported_tags):
        rates = [rates_by(each, tag) for each in found.values()] if (tag in named) == asked else []
        values = sorted({value for own in rates for value in own})
        rows = [[value, *(estimate_cell(own.get(value)) for own in rates)] for value in values]
        if asked or len(rows) > 1:
            yield Table(say("Error rate by {tag}", tag=term(tag)), [term(tag), *found], rows, labels=1)


def _commonest(summary: Summary) -> list[Confusion]:
    lead = _lead(summary)
    return summary.figures(transcript_figures)[lead].confusions if lead else []


def _sides(confusion: Confusion) -> list[str]:
    return [confusion.said or say("(nothing)"), confusion.written or say("(nothing)")]


def _confusion_tables(summary: Summary) -> Iterator[Table]:
    """Words that were left out or added are mostly fillers, and would crowd out those that were misheard."""
    header, found = [say("said"), say("written"), say("times"), say("recordings")], _commonest(summary)
    titles = {True: say("Commonest confusions"), False: say("Words most often left out or added")}
    for replaced, title in titles.items():
        own = [each for each in found if bool(each.said and each.written) == replaced][:_CONFUSIONS_SHOWN]
        rows = [[*_sides(each), str(each.times), str(len(each.ids))] for each in own]
        yield Table(f"{title} ({_lead(summary)})", header, rows)


def _filters(summary: Summary) -> Iterator[ItemFilter]:
    if lead := _lead(summary):
        entities = summary.figures(transcript_figures)[lead].entities
        wrong = [key for key, each in entities.items() if each.wrong]
        yield ItemFilter(
            "wrong-entity", say("Commonest confusions"), say("a name or number is wrong"), wrong, featured=True
        )
    replaced = [each for each in _commonest(summary) if each.said and each.written][:_CONFUSIONS_SHOWN]
    for at, each in enumerate(replaced):
        label = " → ".join(_sides(each))
        yield ItemFilter(f"confusion-{at + 1}", say("Commonest confusions"), label, each.ids, featured=at < 5)


def _charts(summary: Summary) -> Iterator[Chart]:
    rows = {name: rate.estimate for name, rate in summary.figures(error_rates).items() if rate.estimate}
    if len(rows) > 1:
        yield forest(say("Error rate by condition"), rows, caption=say("Bars are 95% confidence intervals."))


def _notes(summary: Summary, name: str, *, messages: bool = True) -> Iterator[str]:
    found, outcomes = summary.figures(transcript_figures)[name], summary.per_condition(outcome_figures)[name]
    if found.cpwer and not found.labelled:
        yield say("the model names no speakers. The cpWER in summary.json gives all its words to one.")
    elif found.cpwer and (unlabelled := len(found.by_speaker) - found.labelled):
        yield say("{n} of the transcripts name no speakers, so cpWER gives all their words to one.", n=unlabelled)
    if refused := outcomes.counts.get(Outcome.REFUSED):
        yield say("{n} declined or blocked, and all their words count as left out.", n=refused)
    if truncated := outcomes.counts.get(Outcome.TRUNCATED):
        yield say("{n} ran out of tokens, and count as far as they go; see --max-tokens.", n=truncated)
    if outcomes.windowed:
        yield say("{n} too long to send whole, and transcribed in windows.", n=outcomes.windowed)
    untimed = len(found.heard) - (found.speed.recordings if found.speed else 0)
    if untimed and summary.manifest.reused:
        yield say("{n} came from the cache without a time, and are not in the speed; see --no-cache.", n=untimed)
    elif summary.manifest.reused:
        yield say("the speed of cached transcripts is as it was when they were made; --no-cache measures it again.")
    if outcomes.warnings and not messages:
        yield say("{n} warning(s); see results.jsonl.", n=sum(outcomes.warnings.values()))
    for warning, number in outcomes.warnings.items() if messages else ():
        yield say("in {items}, {warning}.", items=count(number, "item"), warning=warning)


SECTION = Section(
    for_answers=False,
    for_transcripts=True,
    figure_keys={10: lambda summary: {"deltas": differences_json(summary.figures(changes_in_rate))}},
    run_keys={10: _run_json},
    condition_keys={10: _outcomes_json, 20: _rates_json, 50: reasons_json},
    result_keys={10: _result_json},
    tables={
        10: _tables,
        20: by_own_rules(_tables),
        30: _difference_tables,
        40: partial(_tag_tables, asked=True),
        50: _confusion_tables,
    },
    page_tables={10: partial(_tag_tables, asked=False)},
    sentences={10: _sentences},
    terminal_sentences={10: _sentences},
    condition_notes={10: reason_notes, 30: _notes, 40: error_rate_notes},
    overview_charts={10: _charts},
    filters={10: _filters},
)
# Confusions quote the recordings.
FIGURES_ONLY = replace(
    SECTION,
    tables={place: each for place, each in SECTION.tables.items() if each is not _confusion_tables},
    page_tables={10: partial(_tag_tables, asked=False, private=True)},
    condition_notes={
        10: partial(reason_notes, messages=False),
        30: partial(_notes, messages=False),
        40: error_rate_notes,
    },
    filters={},
)
