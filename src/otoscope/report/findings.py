"""Sentences drawn from the figures. They claim only what the intervals support."""

from collections.abc import Iterator

from otoscope.analysis.diagnosis import Verdict
from otoscope.analysis.summary import Summary
from otoscope.core.request import Finish
from otoscope.core.score import Outcome
from otoscope.report.figures import count, interval, percent

_MOST_REASONS = 3


def bottleneck(summary: Summary) -> str | None:
    """`perception` where audio trails the oracle beyond chance, also among the replies that were answers."""
    gaps = (summary.delta_oracle, summary.delta_oracle_answered)
    return "perception" if all(gap and gap.ci95[1] < 0 for gap in gaps) else None


def findings(summary: Summary) -> list[str]:
    # An official rule may count a failed call or a misread reply as wrong, which is no ground for a diagnosis.
    own = summary.own_rules or summary
    return [sentence for sentence in (_completeness(summary), _failures(own), _gap(own)) if sentence]


def _completeness(summary: Summary) -> str | None:
    if summary.complete:
        return None
    total = len(summary.results) + len(summary.variants)
    cause = f" The run stopped: {summary.manifest.stopped}." if summary.manifest.stopped else ""
    remedy = "Run the same command again to ask only those." if summary.manifest.models else "Add their replies."
    return f"Incomplete: {summary.errors} of {total} results have no reply.{cause} {remedy}"


def _failures(summary: Summary) -> str | None:
    verdicts = summary.verdicts
    if not verdicts or "text_model" in summary.manifest.models:
        return None
    stages = [f"{verdicts.get(v, 0)} at {v}" for v in (Verdict.PERCEPTION, Verdict.UNDERSTANDING, Verdict.REASONING)]
    sentence = f"Of {count(sum(verdicts.values()), 'item')}, {stages[0].replace(' at', ' failed at')}, "
    sentence += f"{stages[1]} and {stages[2]}."
    if missed := verdicts.get(Verdict.PARALINGUISTIC):
        sentence += f" In {missed} the model missed what only the voice carries."
    if unanswered := verdicts.get(Verdict.NO_ANSWER):
        sentence += f" In {unanswered} it gave no usable answer."
    return sentence


def _gap(summary: Summary) -> str | None:
    gap = summary.delta_oracle
    if gap is None:
        if not {"audio", "oracle"} & summary.conditions.keys():
            return None
        if not {"audio", "oracle"} <= summary.conditions.keys():
            return "To learn whether failures come from hearing or from reasoning, run both audio and oracle."
        if "text_model" in summary.manifest.models:
            return None
        return "No item was scored under both audio and oracle, so there is no Delta-Oracle and no diagnosis."
    if bottleneck(summary):
        return "Hearing is a bottleneck: the model does better from the reference transcript, beyond chance."
    if gap.ci95[1] < 0:
        return "Audio trails the oracle, but not beyond chance once replies that were no answer are left out."
    if gap.ci95[0] > 0:
        return "The model does better from the sound than from the reference transcript, beyond chance."
    return "The interval of Delta-Oracle includes zero, so these items do not show that hearing limits the model."


def notes(summary: Summary) -> list[str]:
    """What a reader must know to read the figures rightly."""
    return [
        *_setup_notes(summary),
        *(note for name in summary.conditions for note in _condition_notes(summary, name)),
    ]


def _setup_notes(summary: Summary) -> Iterator[str]:
    models = summary.manifest.models
    if summary.own_rules:
        ids = list(dict.fromkeys(official.item.id for official, _ in summary.disagreements))
        named = f": {', '.join(ids[:5])}{', ...' if len(ids) > 5 else ''}" if ids else ""
        yield (
            f"Figures are by the rules of {summary.manifest.rules}, and the diagnosis by Otoscope's own. "
            f"They differ on {count(len(ids), 'item')}{named}."
        )
    if "text_model" in models:
        yield (
            f"{models['text_model']['model']} answered the conditions without sound, not {models['model']['model']}. "
            "Delta-Oracle is withheld, and verdicts and flags compare two models."
        )
    if summary.audio_is_asr and "cascade" in models and models["cascade"] == models.get("asr"):
        yield (
            f"For {count(summary.audio_is_asr, 'item')} audio and asr are the same computation, done once: "
            f"{models['asr']['model']} is also the cascade's recogniser. They are not two pieces of evidence."
        )
    if "cascade" in models and summary.delta_oracle and "oracle@plain" not in summary.conditions:
        yield (
            "A cascade's transcript has no speaker labels, so perception here includes losing them. "
            "Add the condition oracle@plain to tell that apart from misheard words."
        )
    if limit := summary.manifest.settings.get("limit"):
        yield f"Only the suite's first {count(int(limit), 'item')} ran (--limit)."
    if len({result.item.cluster for result in summary.results}) == 1 < len(summary.diagnoses):
        yield "All items are in one cluster, so the intervals count them as one. Add recordings, or set cluster."


def _condition_notes(summary: Summary, name: str) -> Iterator[str]:
    condition = summary.conditions[name]
    replies = [(result.outcome, result.attempt.reply) for result in summary.results if result.attempt.condition == name]
    for outcome, reasons in condition.reasons.items():
        for reason, number in list(reasons.items())[:_MOST_REASONS]:
            yield f"{name}: {number} {'failed' if outcome is Outcome.ERROR else 'skipped'}: {reason}."
        if others := sum(list(reasons.values())[_MOST_REASONS:]):
            yield f"{name}: {others} more with outcome {outcome}; results.jsonl gives each reason."
    if worst := condition.errors_as_wrong:
        yield f"{name}: with errors counted as wrong, accuracy is {percent(worst)} {interval(worst)}, n = {worst.n}."
    if truncated := condition.outcomes.get(Outcome.TRUNCATED):
        thinking = any(
            reply.thinking or reply.usage.thinking_tokens or "<think" in reply.text
            for outcome, reply in replies
            if reply and outcome is Outcome.TRUNCATED
        )
        cause = "ran out of tokens while thinking" if thinking else "ran out of tokens"
        yield f"{name}: {truncated} {cause}; raise --max-tokens, with a new --out."
    blocked = sum(bool(reply and reply.finish is Finish.BLOCKED) for _, reply in replies)
    if blocked:
        yield f"{name}: {blocked} blocked by the service's safety filter, and counted as refused; review those items."
    if declined := condition.outcomes.get(Outcome.REFUSED, 0) - blocked:
        yield f"{name}: {declined} declined by the model; read the replies, and try another --prompt or --system."
    if condition.windowed:
        yield f"{name}: {condition.windowed} too long to show whole, and answered from notes on each part."
    for warning, number in condition.warnings.items():
        yield f"{name}: in {count(number, 'item')}, {warning}."
    if (rate := condition.error_rate) and rate.silent_with_words:
        yield f"{name}: words were found in {rate.silent_with_words} of {rate.silent_recordings} silent recordings."
