"""`summary.json`: what says which run it is, around the keys that the sections give."""

from otoscope.analysis.summary import Summary
from otoscope.core.manifest import Manifest
from otoscope.report.json_values import Json, merged
from otoscope.report.layout import Layout

FORMAT = 1


def summary_json(summary: Summary) -> Json:
    """Keys:
    - `format`: The version of the format of this file and of the other outputs.
    - `complete`: False if a reply or a needed verdict is missing. Run the same command again to finish.
    - `signature`: Hashes of the items, prompts and settings, with the versions of the scoring rules. Two runs' figures
      are comparable where it is equal.
    - `conditions.NAME`: The figures for each condition. The next table has its keys.
    - `notes`: What you need to know to read the figures, as sentences.
    - `own_rules`, `conditions.NAME.own_rules` (object): With `--rules`: the same figures by Otoscope's own scoring
      rules.
    """
    manifest, figures = summary.manifest, _figures(summary)
    if summary.own_rules:
        figures["own_rules"] = own = _figures(summary.own_rules)
        for name, condition in own["conditions"].items():
            figures["conditions"][name]["own_rules"] = condition
    identity = run_identity(manifest, len(summary.rows) + len(summary.copies))
    return merged({"format": FORMAT, "complete": summary.complete}, figures, Layout(summary).run_keys(), identity)


def run_identity(manifest: Manifest, items: int) -> Json:
    """Keys:
    - `revision`: The value of `--revision`, or else the revision of local weights or of a function. Null if unknown.
    - `time`: When the last command that added replies began, in ISO 8601 and UTC.
    - `stopped`: Why the run ended early, or null.
    - `suite`: The file's `.name`, a `.digest` of its items and recordings, and the number of `.items`.
    - `models` (object): The identity of each model, under the flag that named it.
    - `settings`, `prompts` (object): The settings that shaped the requests, and the full wording of each prompt.
    """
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
