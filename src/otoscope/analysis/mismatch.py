"""All that differs between runs beside their replies."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from otoscope.analysis.summary import Summary
from otoscope.core.target import Choice
from otoscope.storage.files import digest_of

_NAMED = 5


def edited_items(runs: Mapping[str, Summary]) -> set[str]:
    """The ids that stand for another question, answer, transcript, evidence or recording in one run than in another."""
    versions: dict[tuple[str, object], set[object]] = defaultdict(set)
    sources: dict[str, set[str | None]] = defaultdict(set)
    for summary in runs.values():
        for result in summary.results:
            item, attempt = result.item, result.attempt
            # The kinds of the options only label errors.
            target = replace(item.target, option_kinds=()) if isinstance(item.target, Choice) else item.target
            versions[item.id, "text"].add((item.question, target, item.transcript))
            if attempt.media:
                versions[item.id, "media"].add(attempt.media)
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


def mismatches(runs: Mapping[str, Summary], withheld: Collection[str] = ()) -> Iterator[str]:
    """A sentence for each setting or set of items that is not the same in all. `withheld` settings are only named."""
    yield from (f"{name} has no run of this suite" for name, summary in runs.items() if not summary.items)
    runs = {name: summary for name, summary in runs.items() if summary.items}
    settings = {name: _settings(summary) for name, summary in runs.items()}
    for setting in dict.fromkeys(setting for own in settings.values() for setting in own):
        values = {name: own.get(setting) for name, own in settings.items()}
        if len(set(values.values())) > 1:
            # A model's setting stands after its option, as in "asr hotwords".
            private = setting.split()[-1] in withheld
            yield f"{setting} differs: " + ", ".join(
                f"{'not set' if v is None else 'withheld' if private else repr(v)} in {n}" for n, v in values.items()
            )
    if len({summary.manifest.rules for summary in runs.values()}) > 1:
        yield "the runs were scored by different rules, so all are compared by Otoscope's own"
        runs = {name: summary.own for name, summary in runs.items()}
    holders: dict[frozenset[str], list[str]] = defaultdict(list)
    for name, summary in runs.items():
        holders[frozenset(summary.rows)].append(name)
    for held, names in holders.items():
        if extra := held - held.intersection(*holders):
            have = "have" if len(names) > 1 else "has"
            yield f"the item sets differ: {', '.join(names)} {have} {_listed(extra)} that not every run has"
    for name, summary in runs.items():
        for condition, ids in _skipped_alone(summary, runs.values()).items():
            yield f"under {condition}, {name} skips {_listed(ids)} that another run scored, and gets no credit for them"
        if overruled := sum(result.correct != result.automatic.correct for result in summary.results):
            yield f"a spot check changed {overruled} of the outcomes of {name}; check every run alike"
    if edited := edited_items(runs):
        yield f"{_listed(edited)} changed between the runs and cannot be compared"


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
            "normaliser": manifest.normaliser or "otoscope",
            "the list of conditions": ",".join(sorted(manifest.conditions)),
            "the list of further prompts": ",".join(list(manifest.prompts)[1:]) or None,
            "asr_transcript": digest_of(given)[:8] if given else None,
        }
    )


def _listed(ids: Collection[str]) -> str:
    names = ", ".join(sorted(ids)[:_NAMED]) + (", ..." if len(ids) > _NAMED else "")
    return f"{len(ids)} item{'s' * (len(ids) > 1)} ({names})"
