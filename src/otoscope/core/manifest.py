"""How a run's replies were obtained."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

SettingValues = Mapping[str, str | bool | int | float | None]


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Reuse:
    """The replies that other runs obtained, and when the oldest and the newest of them were stored, in ISO 8601."""

    replies: int
    oldest: str
    newest: str


@dataclass(frozen=True, kw_only=True)
class Manifest:
    suite: str
    """The suite file's name."""
    suite_digest: str = ""
    """Of the items and the bytes of their recordings."""
    conditions: tuple[str, ...] = ()
    models: Mapping[str, SettingValues] = field(default_factory=dict)
    """The identity of each model, under the option that named it. Empty where replies were only scored."""
    settings: SettingValues = field(default_factory=dict)
    """Whatever else shaped the requests."""
    prompts: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    """The full wording of each prompt, the headline's first."""
    rules: str | None = None
    """The benchmark whose official rule gives the headline figures."""
    grader: SettingValues = field(default_factory=dict)
    """The identity of the model that settles unsure replies. Empty where the rules' best guess stands."""
    authors_files: SettingValues = field(default_factory=dict)
    """By name, a hash of each prompt and scorer of the benchmark's authors that its rule was given."""
    normaliser: str | None = None
    """What error rates are counted after, if it was named."""
    by: tuple[str, ...] = ()
    weights: Mapping[str, float] = field(default_factory=dict)
    stopped: str | None = None
    """Why the run ended early."""
    reused: Reuse | None = None
    time: str | None = None
    """When the last command that added replies began, in ISO 8601."""
    stated_revision: str | None = None

    @property
    def revision(self) -> str | None:
        """`--revision`, or else the one that the model has of its own."""
        return self.stated_revision or str(self.models.get("model", {}).get("revision") or "") or None

    @property
    def grader_name(self) -> str:
        """As `--grader` spells it."""
        return str(self.grader.get("model", "rules"))

    @property
    def model_name(self) -> str | None:
        stages = [self.models[stage]["model"] for stage in ("cascade", "model") if stage in self.models]
        return "+".join(map(str, stages)) or None
