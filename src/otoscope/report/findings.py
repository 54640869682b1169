"""Sentences drawn from the figures. They claim only what the intervals support."""

from collections.abc import Iterator

from otoscope.analysis.accuracy import aligned
from otoscope.analysis.diagnosis import Verdict
from otoscope.analysis.summary import Summary
from otoscope.core.request import Finish
from otoscope.core.score import Outcome
from otoscope.report.figures import count, with_interval
from otoscope.report.language import listed, say, term

_MOST_REASONS = 3


def bottleneck(summary: Summary) -> str | None:
    """`perception` where audio trails the oracle beyond chance, also among the replies that were answers."""
    gaps = (summary.delta_oracle, summary.delta_oracle_answered)
    return "perception" if all(gap and gap.ci95[1] < 0 for gap in gaps) else None


def findings(summary: Summary) -> list[str]:
    return [*filter(None, [incompleteness(summary)]), *diagnosis(summary)]


def diagnosis(summary: Summary) -> list[str]:
    # An official rule may count a failed call or a misread reply as wrong, which is no ground for a diagnosis.
    own = summary.own_rules or summary
    return [sentence for sentence in (_failures(own), _gap(own)) if sentence]


def incompleteness(summary: Summary) -> str | None:
    if summary.complete:
        return None
    results = (*summary.results, *summary.variants)
    if summary.errors:
        state = say("Incomplete: {n} of {total} results have no reply.", n=summary.errors, total=len(results))
    else:
        unjudged = sum(result.attempt.assessment_failed for result in results)
        state = say("Incomplete: the judge gave no reply on {results}.", results=count(unjudged, "result"))
    cause = say(" The run stopped: {cause}.", cause=summary.manifest.stopped) if summary.manifest.stopped else ""
    if summary.manifest.models or not summary.errors:
        return state + cause + say(" Mend any cause that is named; the same command then asks only those.")
    return state + cause + say(" Add their replies.")


def _failures(summary: Summary) -> str | None:
    verdicts = summary.verdicts
    if not verdicts or "text_model" in summary.manifest.models:
        return None
    sentence = say(
        "Of {items}, {perception} failed at perception, {understanding} at understanding and {reasoning} at reasoning.",
        items=count(sum(verdicts.values()), "item"),
        perception=verdicts.get(Verdict.PERCEPTION, 0),
        understanding=verdicts.get(Verdict.UNDERSTANDING, 0),
        reasoning=verdicts.get(Verdict.REASONING, 0),
    )
    if missed := verdicts.get(Verdict.PARALINGUISTIC):
        sentence += say(" In {n} the model missed what only the voice carries.", n=missed)
    if unanswered := verdicts.get(Verdict.NO_ANSWER):
        sentence += say(" In {n} it gave no usable answer.", n=unanswered)
    return sentence


def _gap(summary: Summary) -> str | None:
    gap = summary.delta_oracle
    if gap is None:
        if not {"audio", "oracle"} & summary.conditions.keys():
            return None
        if not {"audio", "oracle"} <= summary.conditions.keys():
            return say("To learn whether failures come from hearing or from reasoning, run both audio and oracle.")
        if "text_model" in summary.manifest.models:
            return None
        return say("No item was scored under both audio and oracle, so there is no Delta-Oracle and no diagnosis.")
    if bottleneck(summary):
        columns = (
            [each for each in summary.results if each.attempt.condition.name == name] for name in ("audio", "oracle")
        )
        recovered = [oracle.correct for audio, oracle in aligned(*columns) if not audio.correct]
        return say(
            "Hearing is a bottleneck: of {failures} failures under audio, {recovered} are answered from the "
            "reference transcript, and the gap is beyond chance.",
            failures=len(recovered),
            recovered=sum(recovered),
        )
    if gap.ci95[1] < 0:
        return say("Audio trails the oracle, but not beyond chance once replies that were no answer are left out.")
    if gap.ci95[0] > 0:
        return say("The model does better from the sound than from the reference transcript, beyond chance.")
    return say("The interval of Delta-Oracle includes zero, so these items do not show that hearing limits the model.")


def notes(summary: Summary) -> list[str]:
    """What a reader must know to read the figures rightly."""
    return [
        *_setup_notes(summary),
        *(
            say("{condition}: {note}", condition=name, note=note)
            for name in summary.conditions
            for note in _condition_notes(summary, name)
        ),
    ]


def _setup_notes(summary: Summary) -> Iterator[str]:
    models = summary.manifest.models
    if summary.own_rules:
        ids = list(dict.fromkeys(official.item.id for official, _ in summary.disagreements))
        yield say(
            "Figures are by the rules of {rules}, and the diagnosis by Otoscope's own. They differ on {items}{ids}.",
            rules=summary.manifest.rules,
            items=count(len(ids), "item"),
            ids=f": {listed(ids[:5] + ['...'] * (len(ids) > 5))}" if ids else "",
        )
    if "text_model" in models:
        yield say(
            "{reader} answered the conditions without sound, not {model}. "
            "Delta-Oracle is withheld, and verdicts and flags compare two models.",
            reader=models["text_model"]["model"],
            model=models["model"]["model"],
        )
    if summary.audio_is_asr and "cascade" in models and models["cascade"] == models.get("asr"):
        yield say(
            "For {items} audio and asr are the same computation, done once: "
            "{recogniser} is also the cascade's recogniser. They are not two pieces of evidence.",
            items=count(summary.audio_is_asr, "item"),
            recogniser=models["asr"]["model"],
        )
    if "cascade" in models and summary.delta_oracle and "oracle@plain" not in summary.conditions:
        yield say(
            "A cascade's transcript has no speaker labels, so perception here includes losing them. "
            "Add the condition oracle@plain to tell that apart from misheard words."
        )
    if limit := summary.manifest.settings.get("limit"):
        yield say("Only the suite's first {items} ran (--limit).", items=count(int(limit), "item"))
    if len({result.item.cluster for result in summary.results}) == 1 < len(summary.diagnoses):
        yield say("All items are in one cluster, so the intervals count them as one. Add recordings, or set cluster.")


def _spot_check_notes(summary: Summary, name: str) -> Iterator[str]:
    checked = (summary.own_rules or summary).conditions[name].spot_check
    if checked and (checked.to_correct or checked.to_wrong):
        yield say(
            "a spot check turned {up} right and {down} wrong in the figures by Otoscope's rules. "
            "Replies that no one checked keep the scorer's verdict.",
            up=len(checked.to_correct),
            down=len(checked.to_wrong),
        )
    if checked and checked.split:
        yield say("reviewers tie on {items}, where the scorer's verdict stands.", items=count(checked.split, "item"))
    if checked and checked.lapsed:
        yield say(
            "the spot check has lapsed on {items}, as the reply or the question changed; run otoscope review again.",
            items=count(checked.lapsed, "item"),
        )


def _chance(summary: Summary, name: str) -> float | None:
    """What guessing would score, if all items have options and the interval does not lie above that."""
    items = [each.item for each in summary.results if each.attempt.condition.name == name and each.outcome.scored]
    estimate = summary.conditions[name].accuracy
    chances = [chance for item in items if (chance := item.target.chance) is not None]
    if estimate is None or len(chances) < len(items):
        return None
    chance = sum(chances) / len(chances)
    return chance if estimate.ci95[0] <= chance else None


def _condition_notes(summary: Summary, name: str) -> Iterator[str]:
    condition = summary.conditions[name]
    replies = [
        (result.outcome, result.attempt.reply) for result in summary.results if result.attempt.condition.name == name
    ]
    for outcome, reasons in condition.reasons.items():
        wording = say("{n} failed: {reason}.") if outcome is Outcome.ERROR else say("{n} skipped: {reason}.")
        for reason, number in list(reasons.items())[:_MOST_REASONS]:
            yield wording.format(n=number, reason=reason)
        if others := sum(list(reasons.values())[_MOST_REASONS:]):
            yield say(
                "{n} more with outcome {outcome}; results.jsonl gives each reason.", n=others, outcome=term(outcome)
            )
    yield from _spot_check_notes(summary, name)
    if name in ("audio", "oracle", "av") and (chance := _chance(summary, name)) is not None:
        yield say(
            "picking an option at random gives {chance}, and this is not shown to be better.", chance=f"{chance:.0%}"
        )
    if worst := condition.errors_as_wrong:
        yield say(
            "with errors counted as wrong, accuracy is {figure}, n = {n}.", figure=with_interval(worst), n=worst.n
        )
    if truncated := condition.outcomes.get(Outcome.TRUNCATED):
        thinking = any(
            reply.thinking or reply.usage.thinking_tokens or "<think" in reply.text
            for outcome, reply in replies
            if reply and outcome is Outcome.TRUNCATED
        )
        cause = say("ran out of tokens while thinking") if thinking else say("ran out of tokens")
        yield say("{n} {cause}; raise --max-tokens, with a new --out.", n=truncated, cause=cause)
    blocked = sum(bool(reply and reply.finish is Finish.BLOCKED) for _, reply in replies)
    if blocked:
        yield say("{n} blocked by the service's safety filter, and counted as refused; review those items.", n=blocked)
    if declined := condition.outcomes.get(Outcome.REFUSED, 0) - blocked:
        yield say("{n} declined by the model; read the replies, and try another --prompt or --system.", n=declined)
    if condition.windowed:
        yield say("{n} too long to show whole, and answered from notes on each part.", n=condition.windowed)
    for warning, number in condition.warnings.items():
        yield say("in {items}, {warning}.", items=count(number, "item"), warning=warning)
    if (rate := condition.error_rate) and rate.silent_with_words:
        yield say(
            "words were found in {n} of {total} silent recordings.",
            n=rate.silent_with_words,
            total=rate.silent_recordings,
        )
