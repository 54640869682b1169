"""Every figure of a run, from its items and raw attempts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median

from otoscope.analysis.accuracy import LAYERS, accuracy, breakdown, difference, tag_of, weighted_total
from otoscope.analysis.diagnosis import Diagnosis, Flag, Verdict, diagnose
from otoscope.analysis.intervals import Difference, Estimate, proportion
from otoscope.analysis.recognition import ErrorRate, error_rate
from otoscope.analysis.stability import Stability, stability
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest
from otoscope.core.request import Usage
from otoscope.core.result import Attempt, Result
from otoscope.core.score import Outcome, Score
from otoscope.scoring import reply as scorer
from otoscope.storage.files import digest_of

MOST_TAG_VALUES = 30
_CONTRASTS = (
    ("asr", "oracle"),
    ("audio", "asr"),
    ("oracle@plain", "oracle"),
    ("asr@channels", "asr"),
    ("audio", "blind"),
)


@dataclass(frozen=True)
class ConditionSummary:
    accuracy: Estimate | None
    exact: Estimate | None
    errors_as_wrong: Estimate | None
    """Accuracy with failed calls counted as wrong, where there are any."""
    outcomes: dict[Outcome, int]
    error_kinds: dict[str, int]
    reasons: dict[Outcome, dict[str, int]]
    """Why items failed or were skipped."""
    warnings: dict[str, int]
    by: dict[str, dict[str, Estimate]]
    layers: dict[str, Estimate]
    weighted_total: Estimate | None
    error_rate: ErrorRate | None
    windowed: int
    usage: Usage
    median_latency: float | None
    stability: Stability | None


@dataclass(frozen=True)
class Summary:
    manifest: Manifest
    signature: str
    results: tuple[Result, ...]
    """One for each item and condition."""
    variants: tuple[Result, ...]
    """Those of further prompts and repeats."""
    conditions: dict[str, ConditionSummary]
    weights: dict[str, float]
    delta_oracle: Difference | None
    delta_oracle_answered: Difference | None
    """The same without the items to which either reply was no answer at all."""
    contrasts: dict[tuple[str, str], Difference]
    diagnoses: dict[str, Diagnosis]
    audio_is_asr: int
    """The items whose `audio` and `asr` were one and the same request."""

    @property
    def errors(self) -> int:
        return sum(result.outcome is Outcome.ERROR for result in (*self.results, *self.variants))

    @property
    def complete(self) -> bool:
        return not self.errors

    @property
    def verdicts(self) -> dict[Verdict, int]:
        counts = Counter(diagnosis.verdict for diagnosis in self.diagnoses.values())
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}

    @property
    def flags(self) -> dict[Flag, int]:
        counts = Counter(flag for diagnosis in self.diagnoses.values() for flag in diagnosis.flags)
        return {flag: counts[flag] for flag in Flag if counts[flag]}


def summarise(manifest: Manifest, items: Sequence[Item], attempts: Iterable[Attempt]) -> Summary:
    by_id = {item.id: item for item in items}
    everything = [Result(by_id[attempt.id], attempt, _score(by_id[attempt.id], attempt)) for attempt in attempts]
    results = [result for result in everything if result.attempt.variant is None]
    columns: dict[str, list[Result]] = defaultdict(list)
    rows: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in results:
        columns[result.attempt.condition].append(result)
        rows[result.item.id][result.attempt.condition] = result
    tags, weights = _reported_tags(items, manifest.by), _weights(items, manifest.weights)

    def contrast(first: str, second: str, *, answered: bool = False) -> Difference | None:
        # A gap between two models says nothing of what either one heard.
        if "text_model" in manifest.models and first.startswith("audio") != second.startswith("audio"):
            return None
        kept = ([r for r in columns.get(name, ()) if r.outcome.answered or not answered] for name in (first, second))
        return difference(*kept)

    return Summary(
        manifest,
        _signature(manifest),
        tuple(results),
        tuple(result for result in everything if result.attempt.variant is not None),
        {
            name: _condition([result for result in everything if result.attempt.condition == name], tags, weights)
            for name in manifest.conditions
        },
        weights,
        contrast("audio", "oracle"),
        contrast("audio", "oracle", answered=True),
        {pair: gap for pair in _CONTRASTS if (gap := contrast(*pair))},
        {item_id: diagnose(row) for item_id, row in rows.items()},
        sum(_one_request(row.get("audio"), row.get("asr")) for row in rows.values()),
    )


def _score(item: Item, attempt: Attempt) -> Score:
    if attempt.reply is None:
        return Score(Outcome.SKIPPED if attempt.skipped else Outcome.ERROR)
    return scorer.score_reply(item, attempt.reply)


def _condition(every_variant: list[Result], tags: Sequence[str], weights: Mapping[str, float]) -> ConditionSummary:
    results = [result for result in every_variant if result.attempt.variant is None]
    attempts = [result.attempt for result in results]
    outcomes = Counter(result.outcome for result in results)
    asked = [result for result in results if result.outcome is not Outcome.SKIPPED]
    latencies = [attempt.latency for attempt in attempts if attempt.latency is not None]
    reasons = {
        Outcome.ERROR: _counted(attempt.error for attempt in attempts),
        Outcome.SKIPPED: _counted(attempt.skipped for attempt in attempts),
    }
    return ConditionSummary(
        accuracy=accuracy(results),
        exact=accuracy(results, lambda result: result.score.exact),
        errors_as_wrong=(
            proportion([float(result.correct) for result in asked], [result.item.cluster for result in asked])
            if outcomes[Outcome.ERROR]
            else None
        ),
        outcomes={outcome: outcomes[outcome] for outcome in Outcome if outcomes[outcome]},
        error_kinds=_counted(result.score.error_kind for result in results),
        reasons={outcome: counts for outcome, counts in reasons.items() if counts},
        warnings=_counted(warning for attempt in attempts for warning in attempt.warnings),
        by={tag: breakdown(results, partial(tag_of, tag=tag)) for tag in tags},
        layers=breakdown(results, lambda item: LAYERS.get(item.tags.get("dimension", ""))),
        weighted_total=weighted_total(results, weights),
        error_rate=error_rate(results),
        windowed=sum(bool(attempt.windows) for attempt in attempts),
        usage=sum((attempt.usage for attempt in attempts), Usage()),
        median_latency=median(latencies) if latencies else None,
        stability=stability(every_variant),
    )


def _counted(values: Iterable[str | None]) -> dict[str, int]:
    return dict(Counter(value for value in values if value).most_common())


def _reported_tags(items: Sequence[Item], forced: Sequence[str]) -> list[str]:
    values: dict[str, set[str]] = defaultdict(set)
    for item in items:
        for tag, value in item.tags.items():
            values[tag].add(value)
    return list(dict.fromkeys([*(tag for tag in values if len(values[tag]) <= MOST_TAG_VALUES), *forced]))


def _weights(items: Sequence[Item], chosen: Mapping[str, float]) -> dict[str, float]:
    dimensions = [(item.tags["dimension"], item.dimension_weight) for item in items if "dimension" in item.tags]
    stated = {dimension: weight for dimension, weight in dimensions if weight is not None} | dict(chosen)
    return {dimension: stated.get(dimension, 1.0) for dimension, _ in dimensions}


def _one_request(audio: Result | None, asr: Result | None) -> bool:
    return bool(audio and asr and audio.attempt.key and audio.attempt.key == asr.attempt.key)


def _signature(manifest: Manifest) -> str:
    parts = {
        "suite": manifest.suite_digest[:12],
        "prompt": ",".join(f"{name}-{digest_of(wording)[:8]}" for name, wording in manifest.prompts.items()),
        "scorer": scorer.VERSION,
        "media": manifest.settings.get("media"),
        "settings": manifest.settings and digest_of(dict(manifest.settings))[:8],
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items() if value)
