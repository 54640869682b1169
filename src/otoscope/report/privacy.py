"""A run's settings without the free text that could quote a recording, for a report of figures only.

`sections/__init__.py` says what such a report shows of the sections.
"""

from dataclasses import replace

from otoscope.core.manifest import Manifest, SettingValues
from otoscope.report.language import say

WORDING = ("system", "hotwords", "extra_body")
"""The settings that hold free text."""


def without_text(manifest: Manifest) -> Manifest:
    """Why the run stopped goes too, since a server's error message may repeat the request."""
    return replace(
        manifest,
        models={option: _unworded(identity) for option, identity in manifest.models.items()},
        settings=_unworded(manifest.settings),
        stopped=manifest.stopped and say("see summary.json"),
    )


def _unworded(settings: SettingValues) -> SettingValues:
    return {name: say("withheld") if value and name in WORDING else value for name, value in settings.items()}
