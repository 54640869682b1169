"""All that differs between runs beside their replies."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from otoscope.analysis.summary import Summary
from otoscope.core.target import Choice
from otoscope.storage.files import digest_of


@dataclass(frozen=True)
class Mismatch:
    kind: Literal["absent", "setting", "rules", "items", "skipped", "spot check", "edited", "graders"]
    runs: Sequence[str] = ()
    subject: str = ""
    """The setting, or the condition."""
    ids: Collection[str] = ()
    values: Mapping[str, str | None] = field(default_factory=dict)
    """By run: `None` where it is not set, and empty where it is withheld."""
    commands: Sequence[str] = ()
    """Those that make the runs alike."""


def edited_items(runs: Mapping[str, Summary]) -> set[str]:
    """The ids that stand for another question, answer, transcript, evidence or recording in one run than in another."""
    versions: dict[tuple[str, object], set[object]] = defaultdict(set)
    sources: dict[str, set[str | None]] = defaultdict(set)
    for summary in runs.values():
        for result in summary.results:
            item, attempt = result.item, result.attempt
            # The kinds of the options only label errors.
            target = replace(item.target, option_kinds=()) if isinstance(item.target, Choice) else item.target
            history = tuple(replace(turn, audio=None, recognised=None) for turn in item.history)
            versions[item.id, "text"].add((item.question, target, item.transcript, history, item.system, item.tools))
            if attempt.media:
                # A run keeps the start of the digest, and a human baseline the whole.
                versions[item.id, "media"].add(attempt.media[:16])
                sources[item.id].add(attempt.source)
            # A change of speed moves these times, so only those at one speed can be set side by side.
            versions[item.id, ("clips", attempt.stretch)].add((item.clips, item.clips_only))
            if result.score.grounding:
                versions[item.id, ("evidence", attempt.stretch)].add(item.evidence)
    for item_id, files in sources.items():
        # Two versions of a decoder can give other samples for one file.
        if len(files) == 1 and None not in files:
            del versions[item_id, "media"]
    return {item_id for (item_id, _), found in versions.items() if len(found) > 1}


def mismatches(runs: Mapping[str, Summary], withheld: Collection[str] = ()) -> Iterator[Mismatch]:
    """One for each setting or set of items that is not the same in all. `withheld` settings are only named."""
    yield from (Mismatch("absent", [name]) for name, summary in runs.items() if not summary.items)
    runs = {name: summary for name, summary in runs.items() if summary.items}
    settings = {name: _settings(summary) for name, summary in runs.items()}
    for setting in dict.fromkeys(setting for own in settings.values() for setting in own):
        values = {name: own.get(setting) for name, own in settings.items()}
        if len(set(values.values())) > 1:
            # A model's setting stands after its option, as in "asr hotwords".
            private = setting.split()[-1] in withheld
            shown = {run: None if v is None else "" if private else repr(v) for run, v in values.items()}
            yield Mismatch("setting", subject=setting, values=shown)
    if len({summary.manifest.rules for summary in runs.values()}) > 1:
        yield Mismatch("rules")
        runs = {name: summary.own for name, summary in runs.items()}
    holders: dict[frozenset[str], list[str]] = defaultdict(list)
    for name, summary in runs.items():
        holders[frozenset(summary.rows)].append(name)
    for held, names in holders.items():
        if extra := held - held.intersection(*holders):
            yield Mismatch("items", names, ids=extra)
    for name, summary in runs.items():
        for condition, ids in _skipped_alone(summary, runs.values()).items():
            yield Mismatch("skipped", [name], condition, ids)
        if overruled := [result.item.id for result in summary.results if result.correct != result.automatic.correct]:
            yield Mismatch("spot check", [name], ids=overruled)
    if edited := edited_items(runs):
        yield Mismatch("edited", ids=edited)


def _skipped_alone(summary: Summary, runs: Iterable[Summary]) -> dict[str, list[str]]:
    """By condition."""
    scored = {
        (each.item.id, each.attempt.condition.name) for run in runs for each in run.results if each.outcome.scored
    }
    skipped = defaultdict(list)
    for result in summary.results:
        if result.attempt.skipped is not None and (result.item.id, result.attempt.condition.name) in scored:
            skipped[result.attempt.condition.name].append(result.item.id)
    return skipped


def _settings(summary: Summary) -> dict[str, object]:
    manifest = summary.manifest
    models = {
        option if name == "model" else name if option == "model" else f"{option} {name}": value
        for option, identity in manifest.models.items()
        for name, value in identity.items()
    }
    prompt = next((f"{name}-{digest_of(wording)[:8]}" for name, wording in manifest.prompts.items()), None)
    given = sorted({(r.item.id, r.item.asr_transcript.words) for r in summary.results if r.item.asr_transcript})
    return (
        models
        | dict(manifest.settings)
        | {
            "prompt": prompt,
            "rules": manifest.rules,
            "authors_files": ",".join(f"{name}-{each}" for name, each in manifest.authors_files.items()) or None,
            "normaliser": manifest.normaliser or "otoscope",
            "conditions": ",".join(sorted(manifest.conditions)),
            "prompts": ",".join(list(manifest.prompts)[1:]) or None,
            "asr_transcript": digest_of(given)[:8] if given else None,
        }
    )
