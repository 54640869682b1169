"""Every figure of a run, from its items and raw attempts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from otoscope.analysis.ablation import Ablation, ablations
from otoscope.analysis.accuracy import difference
from otoscope.analysis.condition import ConditionSummary, summarise_condition
from otoscope.analysis.diagnosis import Diagnosis, Flag, Verdict, diagnose
from otoscope.analysis.intervals import Difference
from otoscope.analysis.robustness import Audiogram, audiograms
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest, Settings
from otoscope.core.result import Attempt, Purpose, Result
from otoscope.core.score import Score
from otoscope.scoring.official import OWN, Rules, find_rules
from otoscope.scoring.result import score_attempt
from otoscope.storage.files import digest_of

MOST_TAG_VALUES = 30
_CONTRASTS = (
    ("asr", "oracle"),
    ("audio", "asr"),
    ("oracle@plain", "oracle"),
    ("asr@channels", "asr"),
    ("audio", "blind"),
    ("av", "video"),
    ("av", "audio"),
    ("av", "video+asr"),
    ("av", "blind"),
)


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
    ablations: dict[str, Ablation]
    audiograms: dict[str, Audiogram]
    audio_is_asr: int
    """The items whose `audio` and `asr` were one and the same request."""
    own_rules: "Summary | None" = None
    """The same run by Otoscope's rules, where this one is by a benchmark's."""

    @property
    def disagreements(self) -> list[tuple[Result, Result]]:
        """The official result and our own, where they differ."""

        def marks(score: Score) -> object:
            return score.outcome, score.grounding and (score.grounding.cg, score.grounding.bg, score.grounding.iou)

        pairs = zip(self.results, (self.own_rules or self).results, strict=True)
        return [(official, own) for official, own in pairs if marks(official.score) != marks(own.score)]

    @property
    def errors(self) -> int:
        return sum(result.attempt.error is not None for result in (*self.results, *self.variants))

    @property
    def complete(self) -> bool:
        return not self.errors and not any(
            result.attempt.assessment_failed for result in (*self.results, *self.variants)
        )

    @property
    def verdicts(self) -> dict[Verdict, int]:
        counts = Counter(diagnosis.verdict for diagnosis in self.diagnoses.values())
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}

    @property
    def flags(self) -> dict[Flag, int]:
        counts = Counter(flag for diagnosis in self.diagnoses.values() for flag in diagnosis.flags)
        return {flag: counts[flag] for flag in Flag if counts[flag]}


def summarise(manifest: Manifest, items: Sequence[Item], attempts: Sequence[Attempt]) -> Summary:
    own = _summarise(manifest, items, attempts, OWN)
    rules = find_rules(manifest.rules) if manifest.rules else OWN
    return own if rules is OWN else replace(_summarise(manifest, items, attempts, rules), own_rules=own)


def _summarise(manifest: Manifest, items: Sequence[Item], attempts: Sequence[Attempt], rules: Rules) -> Summary:
    by_id = {item.id: item for item in items}
    everything = [score_attempt(by_id[attempt.id], attempt, rules) for attempt in attempts]
    results = [result for result in everything if result.attempt.purpose is Purpose.HEADLINE]
    every_variant: dict[str, list[Result]] = {name: [] for name in manifest.conditions}
    columns: dict[str, list[Result]] = {name: [] for name in manifest.conditions}
    rows: dict[str, dict[str, Result]] = defaultdict(dict)
    variants = [result for result in everything if result.attempt.purpose is Purpose.VARIANT]
    for result in [*results, *variants]:
        every_variant[result.attempt.condition.name].append(result)
    for result in results:
        columns[result.attempt.condition.name].append(result)
        rows[result.item.id][result.attempt.condition.name] = result
    tags, weights = _reported_tags(items, manifest.by), _weights(items, manifest.weights)
    modified = [(name, name.rpartition("@")[0]) for name in columns]

    # Changed sound goes to the run's recogniser, so a transcript that came with the suite is no baseline for it.
    like_for_like = columns | {
        name: [result for result in columns[name] if not result.item.asr_transcript]
        for name in {"asr", "video+asr"} & columns.keys()
    }
    if "text_model" in manifest.models:
        like_for_like.pop("blind", None)

    def contrast(first: str, second: str, *, answered: bool = False) -> Difference | None:
        # A gap between two models says nothing of what either one heard.
        if "text_model" in manifest.models and _shows_media(first) != _shows_media(second):
            return None
        changed = first.startswith(f"{second}@") and not first.endswith(("@rotate", "@afresh", "@channels"))
        source = like_for_like if changed else columns
        kept = ([r for r in source.get(name, ()) if r.outcome.answered or not answered] for name in (first, second))
        return difference(*kept)

    return Summary(
        manifest=manifest,
        signature=_signature(manifest, rules),
        results=tuple(results),
        variants=tuple(variants),
        conditions={name: summarise_condition(own, tags, weights) for name, own in every_variant.items()},
        weights=weights,
        delta_oracle=contrast("audio", "oracle"),
        delta_oracle_answered=contrast("audio", "oracle", answered=True),
        contrasts={pair: gap for pair in dict.fromkeys([*_CONTRASTS, *modified]) if (gap := contrast(*pair))},
        diagnoses={item_id: diagnose(row) for item_id, row in rows.items()},
        ablations=ablations(like_for_like),
        audiograms=audiograms(like_for_like),
        audio_is_asr=sum(_one_request(row.get("audio"), row.get("asr")) for row in rows.values()),
    )


def answered_by(manifest: Manifest, condition: str) -> str | None:
    """The model's name, where two shared a run's conditions."""
    if "text_model" not in manifest.models:
        return None
    return str(manifest.models["model" if _shows_media(condition) else "text_model"]["model"])


def models_behind(names: Iterable[tuple[str, str]]) -> dict[str, Settings]:
    """The reverse of `answered_by`, from conditions and its names for them."""
    models: dict[str, Settings] = {
        "model" if _shows_media(each) else "text_model": {"model": name} for each, name in names
    }
    return models if len(models) > 1 else {}


def _shows_media(condition: str) -> bool:
    return condition.partition("@")[0] in ("audio", "av", "video", "video+asr")


def _reported_tags(items: Sequence[Item], forced: Sequence[str]) -> list[str]:
    values: dict[str, set[str]] = defaultdict(set)
    for item in items:
        for tag, value in item.tags.items():
            values[tag].add(value)
    tags = [tag for tag in values if len(values[tag]) <= MOST_TAG_VALUES]
    return list(dict.fromkeys([*tags, *["tier/scheme"] * ({"tier", "scheme"} <= set(tags)), *forced]))


def _weights(items: Sequence[Item], chosen: Mapping[str, float]) -> dict[str, float]:
    dimensions = [(item.tags["dimension"], item.dimension_weight) for item in items if "dimension" in item.tags]
    stated = {dimension: weight for dimension, weight in dimensions if weight is not None} | dict(chosen)
    return {dimension: stated.get(dimension, 1.0) for dimension, _ in dimensions}


def _one_request(audio: Result | None, asr: Result | None) -> bool:
    return bool(audio and asr and audio.attempt.key and audio.attempt.key == asr.attempt.key)


def _signature(manifest: Manifest, rules: Rules) -> str:
    parts = {
        "suite": manifest.suite_digest[:12],
        "prompt": ",".join(f"{name}-{digest_of(wording)[:8]}" for name, wording in manifest.prompts.items()),
        "scorer": f"{rules.name}-{rules.version}",
        "media": manifest.settings.get("media"),
        "settings": manifest.settings and digest_of(dict(manifest.settings))[:8],
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items() if value)
