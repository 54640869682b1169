"""`summary.json`: what says which run it is, around the keys that the sections give."""

from otoscope.analysis.summary import Summary
from otoscope.core.manifest import Manifest
from otoscope.report.json_values import Json, merged
from otoscope.report.layout import Layout

FORMAT = 1


def summary_json(summary: Summary) -> Json:
    manifest, figures = summary.manifest, _figures(summary)
    if summary.own_rules:
        figures["own_rules"] = own = _figures(summary.own_rules)
        for name, condition in own["conditions"].items():
            figures["conditions"][name]["own_rules"] = condition
    identity = run_identity(manifest, len(summary.rows) + len(summary.copies))
    return merged({"format": FORMAT, "complete": summary.complete}, figures, Layout(summary).run_keys(), identity)


def run_identity(manifest: Manifest, items: int) -> Json:
    return {
        "revision": manifest.revision,
        "time": manifest.time,
        "stopped": manifest.stopped,
        "suite": {"name": manifest.suite, "digest": manifest.suite_digest, "items": items},
        "models": {option: dict(identity) for option, identity in manifest.models.items()},
        "settings": dict(manifest.settings),
        "prompts": dict(manifest.prompts),
    }


def _figures(summary: Summary) -> Json:
    layout = Layout(summary)
    conditions = {name: layout.condition_keys(name) for name in summary.conditions}
    return merged({"signature": summary.signature, "conditions": conditions}, layout.figure_keys())
