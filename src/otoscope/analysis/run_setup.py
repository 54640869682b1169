"""Which model answered which condition, and so which results can be set side by side."""

from collections import defaultdict
from collections.abc import Iterable

from otoscope.analysis.summary import ByCondition, Summary
from otoscope.conditions.catalogue import parse_condition
from otoscope.core.condition import Condition
from otoscope.core.manifest import Manifest, SettingValues


def has_text_model(manifest: Manifest) -> bool:
    """Whether a second model answered the conditions that show neither sound nor picture."""
    return "text_model" in manifest.models


def answered_by(manifest: Manifest, condition: Condition) -> str | None:
    """The model's name, where two shared a run's conditions."""
    return str(manifest.models[_option(condition)]["model"]) if has_text_model(manifest) else None


def models_behind(names: Iterable[tuple[str, str]]) -> dict[str, SettingValues]:
    """The reverse of `answered_by`, from conditions and its names for them."""
    models: dict[str, SettingValues] = {_option(parse_condition(each)): {"model": name} for each, name in names}
    return models if len(models) > 1 else {}


def one_model(manifest: Manifest, first: Condition, second: Condition) -> bool:
    return not has_text_model(manifest) or _option(first) == _option(second)


def baselines(summary: Summary) -> ByCondition:
    """Each condition's results, without those that a condition with changed sound cannot be held against."""
    # Changed sound goes to the run's recogniser, so a transcript that came with the suite is no baseline for it.
    columns = dict(summary.columns) | {
        name: [result for result in summary.columns[name] if not result.item.asr_transcript]
        for name in {"asr", "video+asr"} & summary.columns.keys()
    }
    if has_text_model(summary.manifest):
        columns.pop("blind", None)
    return columns


def shared_requests(summary: Summary) -> int:
    """The number of items whose `audio` and `asr` were one and the same request."""
    pairs = ((row["audio"].attempt, row["asr"].attempt) for row in summary.rows.values() if {"audio", "asr"} <= {*row})
    return sum(bool(audio.key) and audio.key == asr.key for audio, asr in pairs)


def blended_versions(summary: Summary) -> list[str]:
    """The versions that answered in one model's place, where an earlier release let several do so."""
    versions = defaultdict(set)
    for result in summary.results:
        if (reply := result.attempt.reply) and reply.served_by:
            versions[answered_by(summary.manifest, result.attempt.condition)].add(reply.served_by)
    return sorted(version for own in versions.values() if len(own) > 1 for version in own)


def _option(condition: Condition) -> str:
    return "model" if condition.hears or condition.sees else "text_model"
