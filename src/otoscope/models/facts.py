"""What is known of a model by its name: `data/models.toml`, and after it the user's own file of the same form."""

import math
import os
import re
import tomllib
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from otoscope.core.errors import InputError
from otoscope.core.request import Capabilities

FACTS_VARIABLE = "OTOSCOPE_MODELS"
_BUILT_IN = Path(__file__).parents[1] / "data" / "models.toml"


class Facts(BaseModel):
    """The defaults are those of a model that no entry names. Those that `Capabilities` has are described there."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    max_audio_seconds: float = Field(math.inf, ge=1)
    max_request_seconds: float = Field(math.inf, ge=1)
    max_video_seconds: float = Field(math.inf, ge=1)
    max_clips: int | None = Field(None, ge=1)
    max_frames: int | None = Field(None, ge=1)
    needs_audio: bool = False
    text_first: bool = False
    thinks: bool = False
    takes_temperature: bool = True
    takes_seed: bool = True
    takes_dialogue: bool = True
    takes_tools: bool = True
    takes_modalities: bool = True
    """The field of a chat request that asks for text alone. Without it, vllm-omni speaks its reply too."""
    real_time: bool = False
    """Sound is streamed to it at the pace at which it was spoken."""
    takes_history_config: bool = True
    """Gemini Live is told that earlier turns will come first."""

    takes_video: bool = True
    hears_video_track: bool = False
    """It takes the sound from a video file, in step with the frames."""
    takes_clips_beside_video: bool = True
    may_skim_video: bool = False
    """It chooses which frames to look at, unless it is told to see them all."""

    chats: bool = False
    """To transcribe, it is asked in words. Any other model of a back end that has recognisers is taken for one."""
    gives_times: bool = False
    may_drop_timed_words: bool = False
    hotwords: Literal["prompt", "hotwords", "ignored", "refused"] = "prompt"
    """The field that carries them, or what the server does with them."""
    language_field: str = "language"
    max_transcript_tokens: int | None = Field(None, ge=1)
    needs_chunking: bool = False

    def capabilities(self, *, within: float | None = None) -> Capabilities:
        """`within` is the longest clip that the server takes of any model, in seconds."""
        known: dict[str, Any] = self.model_dump(include={field.name for field in fields(Capabilities)})
        known["max_audio_seconds"] = min(self.max_audio_seconds, within or math.inf)
        known["takes_dialogue"] &= self.max_clips != 1
        modalities = Capabilities().modalities | ({"video"} if self.takes_video else set())
        return Capabilities(modalities, **{name: _plain(value) for name, value in known.items()})


class _Entry(Facts):
    name: str
    back_ends: list[str] | None = None

    @field_validator("name")
    @classmethod
    def _compiles(cls, name: str) -> str:
        try:
            return re.compile(name).pattern
        except re.error as error:
            raise ValueError(f"it is no regular expression ({error})") from None

    def matches(self, scheme: str, name: str) -> bool:
        spellings = (name.lower(), re.sub("[^a-z0-9]", "", name.lower()))
        found = any(re.search(self.name, spelling, re.I) for spelling in spellings)
        return found and (self.back_ends is None or scheme in self.back_ends)


def facts_of(scheme: str, name: str) -> Facts:
    return Facts(**_stated(_built_in(), scheme, name) | _stated(_own(), scheme, name))


def overrides(scheme: str, name: str) -> dict[str, str]:
    """For a model's identity: the facts that the user's file changes, since they change what the model is sent."""
    usual = Facts(**_stated(_built_in(), scheme, name))
    changed = [f"{fact}={value}" for fact, value in facts_of(scheme, name) if value != getattr(usual, fact)]
    return {"overrides": ", ".join(changed)} if changed else {}


def how_to_state(fact: str) -> str:
    """The remedy for a model that proves to differ from the table."""
    return f"give the model an entry with `{fact}` in the file that {FACTS_VARIABLE} names (see docs/models.md)"


def _stated(entries: list[_Entry], scheme: str, name: str) -> dict[str, Any]:
    stated: dict[str, Any] = {}
    for entry in entries:
        if entry.matches(scheme, name):
            stated |= entry.model_dump(exclude_unset=True, exclude={"name", "back_ends"})
    return stated


def _plain(value: Any) -> Any:
    """Whole seconds are written without a point in identities, and so in the keys of stored replies."""
    if not isinstance(value, float):
        return value
    return None if math.isinf(value) else int(value) if value.is_integer() else value


@cache
def _built_in() -> list[_Entry]:
    return _read(_BUILT_IN)


def _own() -> list[_Entry]:
    path = os.environ.get(FACTS_VARIABLE, "").strip()
    return _read(Path(path).expanduser()) if path else []


def _read(path: Path) -> list[_Entry]:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read ({error}); fix it, or unset {FACTS_VARIABLE}") from None
    if table.keys() - {"models"} or not isinstance(rows := table.get("models", []), list):
        raise InputError(f"{path} must hold only entries that begin with [[models]]; see docs/models.md")
    entries = []
    for number, row in enumerate(rows, 1):
        try:
            entries.append(_Entry.model_validate(row))
        except ValidationError as error:
            fault = error.errors()[0]
            words = (
                "there is no such fact"
                if fault["type"] == "extra_forbidden"
                else fault["msg"].lower().removeprefix("value error, ")
            )
            place = ", ".join([f"entry {number}", *map(str, fault["loc"][:1])])
            raise InputError(f"{path}, {place}: {words}; docs/models.md lists the facts and their values") from None
    return entries
