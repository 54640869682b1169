"""All that differs between runs beside their replies."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from otoscope.analysis.summary import Summary
from otoscope.storage.files import digest_of

_NAMED = 5


def edited_items(runs: Mapping[str, Summary]) -> set[str]:
    """The ids that stand for another question, answer, transcript or recording in one run than in another."""
    contents: dict[str, set[object]] = defaultdict(set)
    media: dict[str, set[object]] = defaultdict(set)
    for summary in runs.values():
        for result in summary.results:
            item = result.item
            contents[item.id].add((item.question, item.accepted, item.options, item.decoys, item.transcript))
            if result.attempt.media:
                media[item.id].add(result.attempt.media)
    return {item_id for item_id, found in (*contents.items(), *media.items()) if len(found) > 1}


def mismatches(runs: Mapping[str, Summary]) -> Iterator[str]:
    """A sentence for each setting or set of items that is not the same in all."""
    settings = {name: _settings(summary) for name, summary in runs.items()}
    for setting in dict.fromkeys(setting for own in settings.values() for setting in own):
        values = {name: own.get(setting) for name, own in settings.items()}
        if len(set(values.values())) > 1:
            yield f"{setting} differs: " + ", ".join(
                f"{'not set' if v is None else repr(v)} in {n}" for n, v in values.items()
            )
    if len({summary.manifest.rules for summary in runs.values()}) > 1:
        yield "the runs were scored by different rules, so all are compared by Otoscope's own"
    everywhere = set.intersection(*(set(summary.diagnoses) for summary in runs.values()))
    for name, summary in runs.items():
        if extra := summary.diagnoses.keys() - everywhere:
            yield f"the item sets differ: {name} has {_listed(extra)} that not every run has"
        if overruled := sum(bool(result.overruled) for result in summary.results):
            yield f"a spot check changed {overruled} of the outcomes of {name}; check every run alike"
        if summary.errors:
            yield f"{name} is incomplete: {summary.errors} of its results have no reply and are left out"
    if edited := edited_items(runs):
        yield f"{_listed(edited)} changed between the runs and cannot be compared"


def _settings(summary: Summary) -> dict[str, object]:
    manifest = summary.manifest
    models = {
        name if option in ("model", name) else f"{option} {name}": value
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
            "conditions": ",".join(sorted(manifest.conditions)),
            "asr_transcript": digest_of(given)[:8] if given else None,
        }
    )


def _listed(ids: Collection[str]) -> str:
    names = ", ".join(sorted(ids)[:_NAMED]) + (", ..." if len(ids) > _NAMED else "")
    return f"{len(ids)} item{'s' * (len(ids) > 1)} ({names})"
